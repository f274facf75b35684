"""The player's record."""

from collections.abc import Callable
from typing import ClassVar

from textual.app import ComposeResult
from textual.containers import Horizontal

from mcplay.files.record import Record
from mcplay.games.catalog import get_game
from mcplay.games.game import Game
from mcplay.games.registry import PLAYABLE
from mcplay.solver.optimum import solve
from mcplay.tui.pictures.facts import draw_facts, hundredths, percent
from mcplay.tui.pictures.sheet import Box, Part, Sheet
from mcplay.tui.pictures.tabs import draw_game_tabs
from mcplay.tui.screens.page import Page
from mcplay.tui.surface import Bindings, key, quiet_key
from mcplay.tui.views import view_of
from mcplay.tui.views.cells import draw_grid
from mcplay.tui.views.plain import UNSEEN, CellStyle
from mcplay.tui.widgets.canvas import Canvas
from mcplay.words import number


class _TroubleCells(CellStyle):
    """How often the person has gone wrong there."""

    def __init__(self, record: Record) -> None:
        self._spots = record.spots

    def cell(self, observation: int, width: int) -> Part:
        spot = self._spots.get(observation)
        if spot is None:
            return UNSEEN
        if spot.wrong:
            return f"{min(spot.wrong, 9)}×", "bold background on error" if spot.owed else "on warm"
        return "✓", "on cool"

    def legend(self, width: int) -> list[Part]:
        return [("✓ always right   2× wrong twice   · never met", "muted")]


class RecordPage(Page):
    ABOUT = (
        "Accuracy is the share of your moves that were best, or a near tie. A trouble spot "
        "stays in the drill until you have got it right twice for each time you got it wrong."
    )
    BINDINGS: ClassVar[Bindings] = [
        key("t,enter", "drill", "Drill", "Practise these trouble spots."),
        key("right", "turn(1)", "Game", "Show the next game's record.", "←→"),
        quiet_key("left", "turn(-1)"),
    ]

    def __init__(self, game: Game, drill: Callable[[Game], None]) -> None:
        super().__init__()
        self.game, self.record, self._drill = game, Record(), drill

    def body(self) -> ComposeResult:
        yield Canvas(lambda sheet: draw_game_tabs(sheet, 0, 0, self.game.name), "tabs")
        with Horizontal():
            yield Canvas(self._paint_trouble, "trouble")
            yield Canvas(self._paint_totals, "side")
        yield Canvas(self._paint_map, "preview")

    def heading(self) -> list[str]:
        return ["Record", self.game.name]

    def on_screen_resume(self) -> None:
        self.record = self.app.records.read()[self.game.name]
        self.redraw()

    def action_turn(self, by: int) -> None:
        self.action_game((PLAYABLE.index(self.game.name) + by) % len(PLAYABLE))

    def action_game(self, index: int) -> None:
        self.game = get_game(PLAYABLE[index])
        self.on_screen_resume()

    def action_drill(self) -> None:
        self._drill(self.game)

    def _paint_map(self, sheet: Sheet) -> None:
        if not self.game.panels:
            return
        style = _TroubleCells(self.record)
        sheet.centre(Box(0, 0, sheet.width, 1), style.legend(0))
        draw_grid(sheet, Box(0, 1, sheet.width, sheet.height - 1), self.game, style)
        sheet.targets.clear()

    def _paint_totals(self, sheet: Sheet) -> None:
        record = self.record
        rows = [(f"{self.game.episode_noun}s", f"{record.rounds:,}")]
        if view_of(self.game).COUNTS_WINS:
            drawn = record.rounds - record.wins - record.losses
            rows += [
                ("won", f"{record.wins:,}"),
                ("drawn", f"{drawn:,}"),
                ("lost", f"{record.losses:,}"),
            ]
        rows += [("score", number(record.score, signed=True))]
        rows += [("perfect play", hundredths(record.rounds * solve(self.game).value, True))]
        y = draw_facts(sheet, 0, ["Results"], rows)
        rows = [("moves", f"{record.decisions:,}"), ("accuracy", percent(record.accuracy))]
        draw_facts(sheet, y, ["Decisions"], [*rows, ("mistakes cost", hundredths(record.cost))])

    def _paint_trouble(self, sheet: Sheet) -> None:
        game, best = self.game, solve(self.game).actions
        trouble = [(s, spot) for s, spot in self.record.trouble if s in game.live]
        if not trouble:
            text = (
                "No mistakes so far."
                if self.record.decisions
                else "Nothing yet. Play, and it fills in."
            )
            sheet.put(0, 0, text, "accent")
            return
        widths = [35 - min(sheet.width, 60), 6, 12, 9, 8]
        sheet.row(0, 0, ["Trouble spots", "best", "wrong", "cost", "drill"], widths, "bold primary")
        for y, (s, spot) in enumerate(trouble[: max(sheet.height - 3, 0)], 1):
            row = [game.describe(s), game.action_name(best[s]), f"{spot.wrong:,} of {spot.met:,}"]
            row += [number(spot.cost), f"{spot.owed} more" if spot.owed else "✓"]
            sheet.row(0, y, row, widths, "" if spot.owed else "muted")
        owed = len(self.record.owed)
        sheet.button(0, sheet.height - 1, "t", f"Drill {owed:,}", "drill", owed > 0)
