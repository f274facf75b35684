"""Columns of words and figures: a short table, and a list of any number of states."""

from collections.abc import Callable, Sequence
from typing import ClassVar, NamedTuple

import numpy as np
from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from rich.text import Text
from textual import events
from textual.geometry import Region, Size
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.widgets import DataTable

from mcplay.tui import keys
from mcplay.tui.pictures.sheet import Part, clip
from mcplay.tui.surface import Bindings
from mcplay.tui.widgets.canvas import Perform, style_of
from mcplay.words import printable

LIST_CELL = 9  # columns for a figure in a list of states
_STATE_WIDTH = 16


class Rows(NamedTuple):
    """The first `names` columns are words, and the others figures."""

    header: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    actions: Sequence[str] = ()  # that a click on each row runs
    names: int = 1
    inks: Sequence[str] = ()  # of each row, as "bold" or "dim"
    widths: Sequence[int] = ()  # the least of each column, so that they need not keep changing


class Table(DataTable[Text], inherit_bindings=False):
    """Unless its rows are there to be chosen among, it leaves the keys to the screen."""

    BINDINGS: ClassVar[Bindings] = [
        keys.DOWN.does("cursor_down", "Move in the list that is lit.", label="Choose"),
        keys.UP.unlisted("cursor_up"),
        keys.PAGE_DOWN.unlisted("page_down"),
        keys.PAGE_UP.unlisted("page_up"),
        keys.FIRST.unlisted("scroll_top"),
        keys.LAST.unlisted("scroll_bottom"),
    ]

    def __init__(self, id: str | None = None, chosen_from: bool = False) -> None:
        super().__init__(id=id, cursor_type="row" if chosen_from else "none", cell_padding=0)
        self.can_focus = chosen_from
        self._shown, self._filled_for = Rows(), 0

    def show(self, rows: Rows) -> None:
        if rows != self._shown:
            self._shown = rows
            self._fill()

    def on_resize(self) -> None:
        if self.size.width != self._filled_for:
            self._fill()

    def _fill(self) -> None:
        shown, widths = self._shown, self._widths()
        self._filled_for, chosen = self.size.width, self.cursor_row

        def line(row: Sequence[str], ink: str = "") -> Text:
            """As one cell, since Textual takes about as long to draw a cell as a line."""
            cells = []
            for column, (cell, width) in enumerate(zip(row, widths, strict=True)):
                text = clip(printable(cell), width - 1)
                gap = " " * (width - 1 - cell_len(text))
                cells.append(text + gap if column < shown.names else gap + text)
            return Text(" ".join(cells), ink)

        with self.prevent(self.RowHighlighted):
            self.clear(columns=True)
            self.add_column(line(shown.header), width=max(sum(widths), self.size.width - 1, 1))
            for row, ink in zip(shown.rows, shown.inks or [""] * len(shown.rows), strict=True):
                self.add_row(line(row, ink))
            if self.can_focus:
                self.move_cursor(row=chosen)

    def _widths(self) -> list[int]:
        """Spare room is shared out. If there is too little, the longest words give way."""
        shown = self._shown
        columns = zip(shown.header, *shown.rows, strict=True)
        widths = [max(map(cell_len, column)) + 1 for column in columns]
        if not widths:
            return []
        widths = list(map(max, widths, shown.widths or widths))
        spare = self.size.width - 1 - sum(widths)  # less a scrollbar
        if spare < 0:
            longest = widths.index(max(widths[: shown.names]))
            widths[longest] = max(widths[longest] + spare, 6)
        return [width + min(max(spare, 0) // len(widths), 4) for width in widths]

    def on_click(self, event: events.Click) -> None:
        row = event.style.meta.get("row", -1)
        if 0 <= row < len(self._shown.actions):
            self.post_message(Perform(self._shown.actions[row]))


class StateList(ScrollView, can_focus=False, inherit_bindings=False):
    """A row for each state. Only those in view are made, as there may be a million that change."""

    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__()
        self._describe: Callable[[int], Sequence[Part]] = lambda _: ()
        self._states = np.empty(0, np.int64)
        self._header: Sequence[str] = ()
        self._cursor: int | None = None

    def show(
        self,
        states: np.ndarray,
        header: Sequence[str],
        describe: Callable[[int], Sequence[Part]],
        cursor: int | None = None,
    ) -> None:
        """`describe` gives a state's name, and then its figures."""
        self._states, self._header, self._describe = states, header, describe
        self.virtual_size = Size(0, len(states) + 1)
        if cursor is not None and cursor != self._cursor:
            row = int(np.searchsorted(states, cursor))
            self.scroll_to_region(Region(0, row, 1, 2), animate=False)  # one more for the header
        self._cursor = cursor
        self.refresh()

    def render_line(self, y: int) -> Strip:
        if y == 0:
            parts = self._in_columns([(label, "muted") for label in self._header])
        elif (state := self._state_at(y)) is None:
            parts = []
        else:
            parts = self._in_columns(self._describe(state))
            if state == self._cursor:
                parts = [(text, "on cool") for text, _ in parts]
        paper = self.background_colors[1]
        segments = [
            Segment(printable(text), style_of(self.app.theme, ink, paper)) for text, ink in parts
        ]
        return Strip(segments).adjust_cell_length(self.size.width, self.rich_style)

    def on_click(self, event: events.Click) -> None:
        if event.y and (state := self._state_at(event.y)) is not None:
            self.post_message(Perform(f"select({state})"))

    def _state_at(self, y: int) -> int | None:
        row = self.scroll_offset.y + y - 1
        return int(self._states[row]) if row < len(self._states) else None

    def _in_columns(self, cells: Sequence[Part]) -> list[Part]:
        """Figures that do not fit whole are left out."""
        fitting = max(self.size.width - 1 - _STATE_WIDTH, 0) // (LIST_CELL + 1)
        name = [
            (set_cell_size(clip(text, _STATE_WIDTH), _STATE_WIDTH), ink) for text, ink in cells[:1]
        ]
        return name + [
            (" " + clip(text, LIST_CELL).rjust(LIST_CELL), ink)
            for text, ink in cells[1 : 1 + fitting]
        ]
