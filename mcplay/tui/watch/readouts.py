"""Words and tables that change many times a second, and so do nothing when they have not."""

from collections.abc import Sequence
from typing import NamedTuple

from rich.cells import cell_len
from rich.text import Text
from textual import events
from textual.content import Content
from textual.widgets import DataTable, Static

from mcplay.tui.pictures.sheet import Part, clip
from mcplay.tui.widgets.canvas import Perform
from mcplay.tui.widgets.text import styled
from mcplay.words import printable


class Readout(Static):
    """A click on it runs its action, if it has one."""

    ALLOW_SELECT = False

    def __init__(self, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(id=id, classes=classes)
        self._paragraphs: Sequence[Sequence[Part]] = ()
        self._action = ""

    def show(self, *paragraphs: Sequence[Part], action: str = "") -> None:
        """With no words it takes no room."""
        paragraphs = tuple(parts for parts in paragraphs if parts)
        self._action, self.display = action, bool(paragraphs)
        if paragraphs != self._paragraphs:
            self._paragraphs = paragraphs
            text = Content("\n").join([styled(*parts) for parts in paragraphs])
            self.update(text, layout=self.styles.is_auto_height)

    def on_click(self, event: events.Click) -> None:
        if self._action:
            event.stop()
            self.post_message(Perform(self._action))


class Rows(NamedTuple):
    """The first `names` columns are words, and the others figures."""

    header: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    actions: Sequence[str] = ()  # that a click on each row runs
    names: int = 1
    inks: Sequence[str] = ()  # of each row, as "bold" or "dim"
    widths: Sequence[int] = ()  # the least of each column, so that they need not keep changing


class Table(DataTable[Text], can_focus=False):
    """It leaves the keys to the grid."""

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id, cursor_type="none", cell_padding=0)
        self._shown = Rows()

    def show(self, rows: Rows) -> None:
        if rows != self._shown:
            self._shown = rows
            self._fill()

    def on_resize(self) -> None:
        self._fill()

    def _fill(self) -> None:
        shown, widths = self._shown, self._widths()

        def cells(row: Sequence[str], ink: str = "") -> list[Text]:
            texts = [
                Text(clip(printable(cell), width - 1), ink)
                for cell, width in zip(row, widths, strict=True)
            ]
            for column, text in enumerate(texts):
                if column >= shown.names:
                    text.align("right", widths[column] - 1)
            return texts

        self.clear(columns=True)
        for label, width in zip(cells(shown.header), widths, strict=True):
            self.add_column(label, width=width)
        for row, ink in zip(shown.rows, shown.inks or [""] * len(shown.rows), strict=True):
            self.add_row(*cells(row, ink))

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
