"""The best strategy as a chart, with the present hand and the player's trouble spots on it."""

from typing import ClassVar

from textual.app import ComposeResult

from mcplay.match.round import Round
from mcplay.mdp.chart import ChartTable
from mcplay.storage.record import Record
from mcplay.tui.page import Page
from mcplay.tui.pictures.sheet import Box, Part, Sheet, wrapped
from mcplay.tui.surface import Bindings, quiet_key
from mcplay.tui.views.plain import CURSOR, paper_of
from mcplay.tui.widgets.canvas import Canvas

_MARGIN = 7  # columns, for a row's label
_TROUBLE = "bold background on error"
_ROWS_FOR_WORDS = 9


class StrategyChart(Page):
    ABOUT = (
        "The best move for each of your hands against each card that the dealer may show, worked "
        "out exactly for these rules. A move that you look up earns no credit in your record."
    )
    BINDINGS: ClassVar[Bindings] = [quiet_key("b,space,enter", "back")]

    def __init__(self, played: Round, record: Record) -> None:
        super().__init__()
        self.game, self._value = played.game, played.solution.value
        chart = self.game.chart(played.solution.actions.tolist())
        assert chart is not None
        self.chart = chart.shortened()
        self._now = None if played.done else played.observation
        self._advice = ""
        if not played.done:
            self._advice = f"You have {self.game.describe(played.observation)}. {played.hint()}"
        self._wrong = {observation for observation, _ in record.trouble}
        self._owed = set(record.owed)
        self._papers = {self.game.symbol(a): paper_of(a) for a in range(self.game.actions.size)}

    def body(self) -> ComposeResult:
        yield Canvas(self._paint, "strategy")

    def heading(self) -> list[str]:
        return ["Chart", self.game.name]

    def status(self) -> list[Part]:
        return [(f"house edge {self.game.house_edge(self._value)}", "muted")]

    def _paint(self, sheet: Sheet) -> None:
        """The tables side by side or, with less room, the last two one above the other."""
        tables, columns = self.chart.tables, len(self.chart.columns)
        abreast = sheet.width >= len(tables) * (_MARGIN + 3 * columns + 1)
        stacks = [[table] for table in tables] if abreast else [tables[:1], tables[1:]]
        share = sheet.width // len(stacks)
        wide = min(max((share - _MARGIN - 1) // columns, 3), 6)
        longest = max(len(table.rows) for table in tables)
        high = max(min((sheet.height - _ROWS_FOR_WORDS - 3) // longest, (wide + 1) // 2), 1)
        high = high if abreast else 1
        top = max(sheet.height - longest * high - _ROWS_FOR_WORDS - 2, 0) // 2 if abreast else 0
        margin, ends = (share - _MARGIN - wide * columns) // 2, []
        for place, stack in enumerate(stacks):
            y = top
            for table in stack:
                y = self._draw_table(sheet, table, Box(place * share + margin, y, wide, high)) + 1
            ends.append(y)
        if abreast:
            width = min(sheet.width - 2 * margin, 90)
            self._draw_words(sheet, (sheet.width - width) // 2, max(ends), width)
        else:
            self._draw_words(sheet, 0, ends[0], share)

    def _draw_table(self, sheet: Sheet, table: ChartTable, first: Box) -> int:
        """`first` is the table's corner and the size of a cell. Return the y just below."""
        x, y, wide, high = first
        sheet.put(x, y, table.title.rjust(_MARGIN - 1), "bold primary")
        for column, label in enumerate(self.chart.columns):
            here = any(self._now in row.cells[column] for row in table.rows)
            ink = "bold accent" if here else "muted"
            sheet.centre(Box(x + _MARGIN + column * wide, y, wide, 1), [(f"{label:<3}", ink)])
        for number, row in enumerate(table.rows):
            top, here = y + 1 + number * high, any(self._now in cell for cell in row.cells)
            label = (("▶" if here else "") + row.label).rjust(_MARGIN - 1)
            sheet.centre(
                Box(x, top, _MARGIN - 1, high), [(label, "bold accent" if here else "muted")]
            )
            for column, (code, cell) in enumerate(zip(row.codes, row.cells, strict=True)):
                box = Box(x + _MARGIN + column * wide, top, wide, high)
                ink = _TROUBLE if self._owed.intersection(cell) else self._papers[code[0]]
                ink = CURSOR if self._now in cell else ink
                text = code + ("!" if self._wrong.intersection(cell) else "")
                sheet.fill(box, ink)
                sheet.centre(box, [(f"{text:<3}", ink)])
        return y + 1 + len(table.rows) * high

    def _draw_words(self, sheet: Sheet, x: int, y: int, width: int) -> None:
        key = [((code, self._papers[code[0]]), meaning) for code, meaning in self.chart.key.items()]
        key.append((("!", _TROUBLE), "your mistakes"))
        at = x
        for code, meaning in key:
            if at + len(code[0]) + len(meaning) + 1 > x + width:
                y, at = y + 1, x
            at = sheet.line(at, y, [code, (f" {meaning}", "muted")]) + 2
        sentences = self._advice.split(". ")
        while len(wrapped(". ".join(sentences), width)) > max(sheet.height - y - 2, 1):
            sentences.pop()
        if self._advice:
            sheet.wrap(x, y + 2, width, ". ".join(sentences).rstrip(".") + ".", "accent")
