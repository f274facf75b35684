"""The result of a blind match: three learning curves, and the map at last."""

from collections.abc import Callable
from typing import ClassVar

from textual.app import ComposeResult
from textual.containers import Container, Vertical

from mcplay.match.blind import LONGER, BlindMatch, Rivals, total
from mcplay.mdp.episode import Playthrough
from mcplay.mdp.outcomes import Event
from mcplay.tui.page import Page
from mcplay.tui.pictures.board import board_on
from mcplay.tui.pictures.points import Line, draw_points
from mcplay.tui.pictures.sheet import Box, Sheet
from mcplay.tui.pictures.walkers import AGENT, PERSON, Look, draw_walkers
from mcplay.tui.surface import Bindings, key, quiet_key
from mcplay.tui.views.grid import GridView
from mcplay.tui.widgets.pane import Pane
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
    DEFAULT_CSS = """
    BlindResult #outcome-pane { height: 8; }
    BlindResult #evidence { layout: horizontal; }
    BlindResult #curves-pane { width: 4fr; }
    BlindResult #maps-pane { width: 3fr; }
    BlindResult.-wide #curves-pane, BlindResult.-wide #maps-pane { width: 100%; }
    BlindResult.-wide #evidence { layout: vertical; }
    """
    BINDINGS: ClassVar[Bindings] = [
        key("r", "then('again')", "New map", "Play again, on a new hidden map."),
        key("right", "turn(1)", "Walk", "Show the next walk on the map.", "←→"),
        quiet_key("left", "turn(-1)"),
        key("down", "switch(1)", "Whose", "Show another side's walk first.", "↑↓"),
        quiet_key("up", "switch(-1)"),
        key("o", "then('terms')", "Change", "Choose another method, map or size."),
        key("b", "then('back')", "Leave", "Leave the match."),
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
        self._walk, self._first = len(match.walks) - 1, 0

    def body(self) -> ComposeResult:
        yield Vertical(Pane(self._paint_verdict, "verdict"), id="outcome-pane")
        with Container(id="evidence"):
            yield Vertical(Pane(self._paint_curves, "curves"), id="curves-pane")
            yield Vertical(Pane(self._paint_maps, "maps"), id="maps-pane")

    def heading(self) -> list[str]:
        terms = self._match.terms
        return ["Blind match", terms.map, terms.method, f"seed {self._match.seed}"]

    def action_then(self, action: str) -> None:
        if self.is_active:
            self.dismiss()
            self._then(action)

    def action_turn(self, by: int) -> None:
        self._walk = (self._walk + by) % len(self._match.walks)
        self.redraw("maps")

    def action_switch(self, by: int) -> None:
        self._first = (self._first + by) % len(self._sides)
        self.redraw("maps")

    def _paint_verdict(self, sheet: Sheet) -> None:
        match = self._match
        sheet.put(0, 0, match.verdict(self._rivals), "bold accent")
        about = ["", "untrained", f"after {LONGER * len(match.walks):,} episodes"]
        for y, ((look, walks), note) in enumerate(zip(self._sides, about, strict=True), 1):
            sheet.line(0, y, [(f"{look.sign} {look.name:<8}", look.ink)])
            sheet.line(10, y, [(f"{number(total(walks)):>7}  ", "bold"), (note, "muted")])
            x = 42
            if x + 6 * len(walks) <= sheet.width:
                sheet.row(x, y, [number(walk.reward) for walk in walks], [6] * len(walks), "muted")
        sheet.wrap(0, 4 + (sheet.width > 110), sheet.width, match.moral(self._rivals))

    def _paint_curves(self, sheet: Sheet) -> None:
        x = sheet.put(0, 0, "Score of each walk", "bold primary")
        sheet.put(x + 1, 0, "╌ best possible", "muted")
        lines = [
            Line(look.sign, look.ink, [walk.reward for walk in walks])
            for look, walks in self._sides
        ]
        labels = [str(n + 1) for n in range(len(self._match.walks))]
        box = Box(0, 1, sheet.width, sheet.height - 1)
        draw_points(sheet, box, lines, "walk", labels, lambda v: f"{v:zg}", self._match.best_score)

    def _paint_maps(self, sheet: Sheet) -> None:
        game, view = self._match.game, GridView(self._match.game)
        sheet.put(0, 0, f"The map, in walk {self._walk + 1}", "bold primary")
        count = min(max(sheet.width // _ROOM_FOR_A_MAP, 1), len(self._sides))
        width = sheet.width // count
        for place in range(count):
            look, walks = self._sides[(self._first + place) % len(self._sides)]
            walk, x = walks[self._walk], place * width
            box = Box(x, 1, width - (count > 1), sheet.height - 2)
            with board_on(sheet, box, game.panels[0]) as board:
                trail = view.walker(look._replace(name=""), walk)
                draw_walkers(board, [trail])
                if Event.ARRIVED in walk.moves[-1].event:  # or the walker would hide the goal
                    label = "GOAL" if board.size[0] >= len("GOAL") else "G"
                    board.put(trail.square, label, f"bold background on {look.ink}")
            caption = f"{look.sign} {look.name}: {walk.story()}, {number(walk.reward)}"
            sheet.centre(Box(x, sheet.height - 1, width, 1), [(caption, look.ink)])
