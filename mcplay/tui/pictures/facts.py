"""A column of labelled figures."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from mcplay.tui.pictures.sheet import Sheet
from mcplay.words import compact

if TYPE_CHECKING:  # Home is painted before NumPy is loaded
    from mcplay.solver.scoring import Score


def draw_facts(
    sheet: Sheet, y: int, title: Sequence[str], rows: Sequence[Sequence[str]], column: int = 9
) -> int:
    """A heading and its rows, each a label and its figures. Return the y for the next."""
    for line, row in enumerate([title, *rows]):
        label, *figures = row
        widths = [-(sheet.width - column * len(figures)), *[column] * len(figures)]
        sheet.row(0, y + line, row, widths, "" if line else "bold primary")
        if line:
            sheet.row(0, y + line, [label], widths, "muted")
    return y + len(rows) + 2


def percent(share: float | None) -> str:
    """Never 100% while there is a mistake."""
    return "–" if share is None else f"{int(share * 100 + 1e-9)}%"


def hundredths(value: float, signed: bool = False) -> str:
    return f"{value:{'+' if signed and abs(value) >= 0.005 else ''}z,.2f}"


def brief_value(score: "Score") -> str:
    """In eight columns. A policy that may never finish has no value."""
    if score.value is None:
        return "endless" if score.scored else "–"
    if len(score.brief) <= 8:
        return score.brief
    return (
        ("" if score.exact else "≈") + ("-" if score.value < 0 else "") + compact(abs(score.value))
    )
