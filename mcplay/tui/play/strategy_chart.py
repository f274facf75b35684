"""The best strategy as a chart, with the present hand and the player's trouble spots on it."""

from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.containers import Horizontal, VerticalGroup
from textual.widgets import Static

from mcplay.games.registry import title_of
from mcplay.match.round import Round
from mcplay.mdp.panels import ChartTable
from mcplay.storage.record import Record
from mcplay.tui import keys
from mcplay.tui.page import Page
from mcplay.tui.pictures.sheet import Box, Inked, Sheet
from mcplay.tui.surface import Bindings
from mcplay.tui.views.plain import CURSOR, paper_of
from mcplay.tui.widgets.canvas import Canvas
from mcplay.tui.widgets.text import styled

_MARGIN = 7  # columns, for a row's label
_TROUBLE = "bold background on error"
_WIDEST_CELL = 6
_TALL = 38  # rows of a terminal in which cells may be two high


class StrategyChart(Page):
    ABOUT = (
        "The best move for each of your hands against each card that the dealer may show, worked "
        "out exactly for these rules. A move that you look up earns no credit in your record."
    )
    BINDINGS: ClassVar[Bindings] = [keys.CHART.unlisted("back")]

    def __init__(self, played: Round, record: Record) -> None:
        super().__init__()
        self.game, self._value = played.game, played.solution.value
        chart = self.game.chart(played.solution.actions.tolist())
        assert chart is not None
        # Where pairs cannot be split, a row for one would only repeat its total's.
        tables = [
            table._replace(rows=[row for row in table.rows if all(row.cells)])
            for table in chart.tables
        ]
        self.chart = chart._replace(tables=tables).shortened()
        self._now = None if played.done else played.observation
        self._advice = ""
        if not played.done:
            self._advice = f"You have {self.game.describe(played.observation)}. {played.hint()}"
        self._wrong = {observation for observation, _ in record.trouble}
        self._owed = set(record.owed)
        self._papers = {self.game.symbol(a): paper_of(a) for a in range(self.game.actions.size)}

    def body(self) -> ComposeResult:
        first, *rest = (Canvas(partial(self._paint, table)) for table in self.chart.tables)
        meanings = " · ".join(f"{code} {meaning}" for code, meaning in self.chart.key.items())
        key = Static(styled((f"{meanings} · ! your mistakes", "muted")), id="key")
        with Horizontal(id="tables"):
            yield VerticalGroup(first, key, Static(styled((self._advice, "accent")), id="advice"))
            yield VerticalGroup(*rest)

    def on_resize(self) -> None:
        """The tables on the right stand one above the other, so they settle a cell's height."""
        tables = self.chart.tables
        rows = sum(len(table.rows) for table in tables[1:])
        room = self.app.size.height - 2 - 2 * len(tables[1:])  # less title, footer and headings
        high = 1 if self.app.size.height < _TALL else min(max(room // rows, 1), 2)
        for table, canvas in zip(tables, self.query("#tables Canvas"), strict=True):
            canvas.styles.height = 1 + len(table.rows) * high

    def heading(self) -> list[str]:
        return ["Chart", title_of(self.game)]

    def status(self) -> list[Inked]:
        return [(f"house edge {self.game.house_edge(self._value)}", "muted")]

    def _paint(self, table: ChartTable, sheet: Sheet) -> None:
        wide = min(max((sheet.width - _MARGIN) // len(self.chart.columns), 3), _WIDEST_CELL)
        high = max((sheet.height - 1) // len(table.rows), 1)
        sheet.put(0, 0, table.title.rjust(_MARGIN - 1), "bold primary")
        for column, label in enumerate(self.chart.columns):
            here = any(self._now in row.cells[column] for row in table.rows)
            ink = "bold accent" if here else "muted"
            sheet.centre(Box(_MARGIN + column * wide, 0, wide, 1), [(f"{label:>2} ", ink)])
        for number, row in enumerate(table.rows):
            top, here = 1 + number * high, any(self._now in cell for cell in row.cells)
            label = (("▶" if here else "") + row.label).rjust(_MARGIN - 1)
            sheet.centre(
                Box(0, top, _MARGIN - 1, high), [(label, "bold accent" if here else "muted")]
            )
            for column, (code, cell) in enumerate(zip(row.codes, row.cells, strict=True)):
                box = Box(_MARGIN + column * wide, top, wide, high)
                ink = _TROUBLE if self._owed.intersection(cell) else self._papers[code[0]]
                ink = CURSOR if self._now in cell else ink
                text = code.rjust(2) + ("!" if self._wrong.intersection(cell) else " ")
                sheet.fill(box, ink)
                sheet.centre(box, [(text, ink)])
