"""Figures for a narrow column."""

from typing import TYPE_CHECKING

from mcplay.words import compact

if TYPE_CHECKING:  # Home is painted before NumPy is loaded
    from mcplay.solver.scoring import Score


def percent(share: float | None) -> str:
    """Never 100% while there is a mistake."""
    return "–" if share is None else f"{int(share * 100 + 1e-9)}%"


def fixed(value: float, decimals: int, signed: bool = False) -> str:
    text = f"{value:{'+' if signed and round(value, decimals) else ''}z,.{decimals}f}"
    return text.replace("inf", "∞")  # the cost of a move that risks never finishing


def brief_value(score: "Score") -> str:
    """In eight columns."""
    if score.value is None or len(score.brief) <= 8:
        return score.brief
    return (
        ("" if score.exact else "≈") + ("-" if score.value < 0 else "") + compact(abs(score.value))
    )
