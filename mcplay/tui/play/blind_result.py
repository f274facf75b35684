"""The result of a blind match: three learning curves, and the map at last."""

from collections.abc import Callable
from typing import ClassVar

from textual.app import ComposeResult
from textual.containers import Container
from textual.widgets import Static

from mcplay.match.blind import LONGER, BlindMatch, Rivals, total
from mcplay.mdp.episode import Playthrough
from mcplay.mdp.outcomes import END, Event
from mcplay.tui import keys
from mcplay.tui.page import Page
from mcplay.tui.pictures.board import board_on
from mcplay.tui.pictures.points import Line, draw_points
from mcplay.tui.pictures.sheet import Box, Sheet
from mcplay.tui.pictures.walkers import AGENT, PERSON, Look, draw_walkers
from mcplay.tui.surface import Bindings
from mcplay.tui.views.grid import GridView
from mcplay.tui.widgets.canvas import Canvas
from mcplay.tui.widgets.table import RowPicker, Rows
from mcplay.tui.widgets.text import framed, styled
from mcplay.words import number

_BEGINNER = AGENT._replace(name="agent")
_VETERAN = Look("■", "veteran", "success", PERSON.trail)
_ROOM_FOR_A_MAP = 36  # columns


class BlindResult(Page):
    ABOUT = (
        "The chart has each walk's score. The veteran is the same agent, after a thousand times as "
        "many episodes. A method that begins its episodes anywhere is shown by a walk from the "
        "start before each of them."
    )
    AUTO_FOCUS: ClassVar[str | None] = "RowPicker"
    FOOTER = ("then", "turn")
    BINDINGS: ClassVar[Bindings] = [
        keys.NEW.does("then('new_map')", "Play again, on a new hidden map.", label="New map"),
        keys.RIGHT.does("turn(1)", "Show the next walk on the map.", label="Walk"),
        keys.LEFT.unlisted("turn(-1)"),
        keys.OPTIONS.does("then('terms')", "Choose another method, map or size."),
    ]

    def __init__(self, match: BlindMatch, rivals: Rivals, then: Callable[[str], None]) -> None:
        """`then` takes the name of the match screen's action for what comes next."""
        super().__init__()
        self._match, self._rivals, self._then = match, rivals, then
        self._sides: list[tuple[Look, list[Playthrough]]] = [
            (PERSON, match.walks),
            (_BEGINNER, rivals.beginner),
            (_VETERAN, rivals.veteran),
        ]
        self._walk = len(match.walks) - 1
        self._totals = RowPicker("sides")
        self._maps = framed("", Canvas(self._paint_maps, "maps"), id="maps-frame")

    def body(self) -> ComposeResult:
        verdict = Static(styled((self._match.verdict(self._rivals), "bold accent")))
        moral = Static(styled((self._match.moral(self._rivals), "")))
        curves = Canvas(self._paint_curves, "curves")
        yield framed("Verdict", verdict, self._totals, moral, id="outcome-frame")
        with Container(id="evidence"):
            yield framed("Score of each walk (╌ the optimum)", curves, id="curves-frame")
            yield self._maps

    def on_mount(self) -> None:
        count = len(self._match.walks)
        notes = ["", "untrained", f"the same agent, after {LONGER * count:,} episodes"]
        rows = [
            [f"{look.sign} {look.name}", note, number(total(walks))]
            for (look, walks), note in zip(self._sides, notes, strict=True)
        ]
        self._totals.show(Rows(["", "", f"total of {count} walks"], rows, names=2))
        self.action_turn(0)

    def heading(self) -> list[str]:
        terms = self._match.terms
        return ["Blind match", terms.map, terms.method, f"seed {self._match.seed}"]

    def action_then(self, action: str) -> None:
        if self.is_active:
            self.dismiss()
            self._then(action)

    def action_turn(self, by: int) -> None:
        self._walk = (self._walk + by) % len(self._match.walks)
        self._maps.border_title = f"The map, in walk {self._walk + 1}"
        self.redraw("maps")

    def on_data_table_row_highlighted(self) -> None:
        self.redraw()

    def _paint_curves(self, sheet: Sheet) -> None:
        lines = [
            Line(look.sign, look.ink, [walk.reward for walk in walks])
            for look, walks in self._sides
        ]
        lines.append(lines.pop(self._totals.cursor_row))  # the chosen one goes on top
        labels = [str(n + 1) for n in range(len(self._match.walks))]
        best = self._match.best_score
        draw_points(sheet, sheet.box, lines, "walk", labels, lambda value: f"{value:zg}", best)

    def _paint_maps(self, sheet: Sheet) -> None:
        game, view = self._match.game, GridView(self._match.game)
        count = min(max(sheet.width // _ROOM_FOR_A_MAP, 1), len(self._sides))
        width = sheet.width // count
        first = min(self._totals.cursor_row, len(self._sides) - count)
        for place, (look, walks) in enumerate(self._sides[first : first + count]):
            walk, x = walks[self._walk], place * width
            box = Box(x, 0, width - (count > 1), sheet.height - 1)
            with board_on(sheet, box, game.panels[0]) as board:
                trail = view.walker(look._replace(name=""), walk)
                draw_walkers(board, [trail])
                if Event.ARRIVED in walk.moves[-1].event:  # or the walker would hide the goal
                    label = "GOAL" if board.size[0] >= len("GOAL") else "G"
                    board.put(trail.square, label, f"bold background on {look.ink}")
            story = walk.story() if walk.state == END else "out of steps"
            caption = f"{look.sign} {look.name}: {story}, {number(walk.reward)}"
            sheet.centre(Box(x, sheet.height - 1, width, 1), [(caption, look.ink)])
