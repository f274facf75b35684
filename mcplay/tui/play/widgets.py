"""The widgets that the screens of play share."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from rich.cells import cell_len, set_cell_size
from textual.containers import HorizontalGroup, Vertical, VerticalGroup, VerticalScroll
from textual.content import Content
from textual.geometry import Size
from textual.widget import Widget
from textual.widgets import Static

from mcplay.match import levels
from mcplay.tui.pictures.sheet import Inked, clip
from mcplay.tui.widgets.dialog import Button
from mcplay.tui.widgets.text import KeyButton, lines, styled

FactRows = Sequence[Sequence[str]]

LADDER_ROWS = levels.RUNGS[::-1]

_GAP = 2  # columns between two figures
_MANY_BUTTONS = 7


class Side(Vertical):
    """The column of scores beside a board or a card table."""


class Scrolled(VerticalScroll, can_focus=False, inherit_bindings=False):
    """It scrolls by the mouse, and leaves the arrow keys to the game."""


class Facts(Widget):
    """Labels on the left, and their figures on the right. With no rows it takes no room."""

    _rows: FactRows = ()

    def show(self, rows: FactRows, title: str = "") -> None:
        if title and title != self.border_title:
            self.border_title = title
        self.display = bool(rows)
        if rows != self._rows:
            self.refresh(layout=len(rows) != len(self._rows))
            self._rows = rows

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._rows)

    def render(self) -> Content:
        widths = [max(map(cell_len, column)) + _GAP for column in zip(*self._rows, strict=True)]
        room = max(self.size.width - sum(widths[1:]) + 1, 1)
        shown = []
        for label, *figures in self._rows:
            right = "".join(map(str.rjust, figures, widths[1:]))[1:]
            shown.append(styled((set_cell_size(clip(label, room), room), "muted"), (right, "")))
        return Content("\n").join(shown)


class Talk(VerticalGroup):
    """Under a board or a card table: what has happened, and a button for each thing to do."""

    def __init__(self, buttons: Sequence[Button]) -> None:
        self._words, self._said = Static(id="said"), list[Inked]()
        self._buttons = {button.action: KeyButton(*button) for button in buttons}
        row = HorizontalGroup(*self._buttons.values())
        row.set_class(len(buttons) > _MANY_BUTTONS, "-crowded")
        super().__init__(self._words, row)

    def show(self, said: Iterable[Inked], offered: Mapping[str, str]) -> None:
        """`offered` has the label of each action whose button is to be seen."""
        if (parts := [part for part in said if part[0]]) != self._said:
            self._said = parts
            self._words.update(lines(parts), layout=False)
        for action, button in self._buttons.items():
            button.display = action in offered
            if action in offered:
                button.show(offered[action])


def rung_mark(rung: str, beaten: Collection[str]) -> Inked:
    """Where a person stands with that rung. Beating one passes all that are below it."""
    top = levels.highest(beaten)
    if rung in beaten:
        return "✓ beaten", "success"
    if top and levels.RUNGS.index(rung) < levels.RUNGS.index(top):
        return "✓", "success"
    return ("next", "accent") if rung == levels.next_rung(beaten) else ("", "")


def ladder_rows(beaten: Collection[str], values: Mapping[str, str]) -> list[list[Inked]]:
    """For a menu, with the top rung first."""
    rows = []
    for rung in LADDER_ROWS:
        value = f"{values[rung]:>9}   " if values else ""
        rows.append([(f"{rung:<10}{value}", ""), rung_mark(rung, beaten)])
    return rows
