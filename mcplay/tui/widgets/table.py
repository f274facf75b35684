"""Columns of words and figures: to choose among, to read, or for any number of states."""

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
from mcplay.tui.pictures.sheet import Inked, clip
from mcplay.tui.surface import Bindings
from mcplay.tui.widgets.canvas import Perform, style_of
from mcplay.tui.widgets.text import LIST_KEYS
from mcplay.words import printable

LIST_CELL = 9  # columns for a figure in a list of states
_STATE_WIDTH = 16


class Rows(NamedTuple):
    """The first `names` columns are words, and the others figures."""

    header: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    actions: Sequence[str] = ()  # that a click on each row runs
    names: int = 1
    inks: Sequence[str] = ()  # of each row, as "bold" or "muted"
    widths: Sequence[int] = ()  # the least of each column, so that they need not keep changing

    def lines(self, room: int) -> list[str]:
        """The header and then each row, lined up to fit that many columns."""
        widths = self._widths(room)

        def line(row: Sequence[str]) -> str:
            cells = []
            for column, (cell, width) in enumerate(zip(row, widths, strict=True)):
                text = clip(printable(cell), width - 1)
                gap = " " * (width - 1 - cell_len(text))
                cells.append(text + gap if column < self.names else gap + text)
            return " ".join(cells)

        return [line(row) for row in (self.header, *self.rows)]

    def _widths(self, room: int) -> list[int]:
        """Spare room is shared out. If there is too little, the longest words give way."""
        columns = zip(self.header, *self.rows, strict=True)
        widths = [max(map(cell_len, column)) + 1 for column in columns]
        if not widths:
            return []
        widths = list(map(max, widths, self.widths or widths))
        spare = room - 1 - sum(widths)  # less a scrollbar
        if spare < 0:
            longest = widths.index(max(widths[: self.names]))
            widths[longest] = max(widths[longest] + spare, 6)
        return [width + min(max(spare, 0) // len(widths), 4) for width in widths]


class RowPicker(DataTable[Text], inherit_bindings=False):
    """Rows to choose among."""

    BINDINGS: ClassVar[Bindings] = [
        *LIST_KEYS,
        keys.FIRST.unlisted("scroll_top"),
        keys.LAST.unlisted("scroll_bottom"),
    ]

    def __init__(self, id: str) -> None:
        super().__init__(id=id, cursor_type="row", cell_padding=0)
        self._shown, self._filled_for = Rows(), 0

    def show(self, rows: Rows) -> None:
        if rows != self._shown:
            self._shown = rows
            self._fill()

    def on_resize(self) -> None:
        if self.size.width != self._filled_for:
            self._fill()

    def _fill(self) -> None:
        """Each row is one cell, since Textual takes about as long to draw a cell as a line."""
        self._filled_for, chosen = self.size.width, self.cursor_row
        header, *rows = self._shown.lines(self.size.width)
        with self.prevent(self.RowHighlighted):
            self.clear(columns=True)
            self.add_column(Text(header), width=max(cell_len(header) + 1, self.size.width - 1))
            self.add_rows([Text(row)] for row in rows)
            self.move_cursor(row=chosen)


class _Listing(ScrollView, can_focus=False, inherit_bindings=False):
    """A header over rows that may all change at every frame, which a `DataTable` is too slow for.

    It scrolls by the mouse, and leaves the keys to the screen. Line 0 is the header.
    """

    def parts_of(self, line: int) -> Sequence[Inked]:
        raise NotImplementedError

    def click_on(self, line: int) -> str:
        raise NotImplementedError

    def render_line(self, y: int) -> Strip:
        line, paper = y and y + self.scroll_offset.y, self.background_colors[1]
        parts = self.parts_of(line) if line < self.virtual_size.height else ()
        segments = [
            Segment(printable(text), style_of(self.app.theme, ink, paper)) for text, ink in parts
        ]
        return Strip(segments)

    def on_click(self, event: events.Click) -> None:
        line = event.y + self.scroll_offset.y
        if event.y and line < self.virtual_size.height and (action := self.click_on(line)):
            self.post_message(Perform(action))


class Figures(_Listing):
    """Rows to read."""

    def __init__(self) -> None:
        super().__init__()
        self._shown, self._lines = Rows(), list[str]()

    def show(self, rows: Rows) -> None:
        if rows != self._shown:
            self._shown = rows
            self.on_resize()

    def on_resize(self) -> None:
        self._lines = self._shown.lines(self.size.width)
        self.virtual_size = Size(0, len(self._lines))
        self.refresh()

    def parts_of(self, line: int) -> Sequence[Inked]:
        inks = ["muted", *self._shown.inks]
        return [(self._lines[line], inks[line] if line < len(inks) else "")]

    def click_on(self, line: int) -> str:
        actions = self._shown.actions
        return actions[line - 1] if line <= len(actions) else ""


class StateList(_Listing):
    """A row for each state. Only those in view are made, as there may be a million."""

    def __init__(self) -> None:
        super().__init__()
        self._describe: Callable[[int], Sequence[Inked]] = lambda _: ()
        self._states = np.empty(0, np.int64)
        self._header: Sequence[str] = ()
        self._cursor: int | None = None

    def show(
        self,
        states: np.ndarray,
        header: Sequence[str],
        describe: Callable[[int], Sequence[Inked]],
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

    def parts_of(self, line: int) -> Sequence[Inked]:
        if line == 0:
            return self._in_columns([(label, "muted") for label in self._header])
        state = int(self._states[line - 1])
        parts = self._in_columns(self._describe(state))
        return [(text, "on cool") for text, _ in parts] if state == self._cursor else parts

    def click_on(self, line: int) -> str:
        return f"select({self._states[line - 1]})"

    def _in_columns(self, cells: Sequence[Inked]) -> list[Inked]:
        """Figures that do not fit whole are left out."""
        fitting = max(self.size.width - 1 - _STATE_WIDTH, 0) // (LIST_CELL + 1)
        name = [
            (set_cell_size(clip(text, _STATE_WIDTH), _STATE_WIDTH), ink) for text, ink in cells[:1]
        ]
        return name + [
            (" " + clip(text, LIST_CELL).rjust(LIST_CELL), ink)
            for text, ink in cells[1 : 1 + fitting]
        ]
