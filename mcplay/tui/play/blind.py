"""A blind match. All that is drawn here comes from the person's own steps, and never the map."""

from dataclasses import replace
from typing import ClassVar

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.message import Message

from mcplay.errors import McplayError
from mcplay.jobs import Job
from mcplay.match.blind import RECORD_KEY, BlindMatch, BlindTerms, Glimpse, Rivals
from mcplay.match.preparation import preparing
from mcplay.mdp.outcomes import END
from mcplay.mdp.panels import Panel
from mcplay.storage.record import Record
from mcplay.tui.page import Page
from mcplay.tui.pictures.board import Board, board_on
from mcplay.tui.pictures.facts import draw_facts
from mcplay.tui.pictures.sheet import Box, Part, Sheet
from mcplay.tui.pictures.walkers import PERSON, Walker, draw_walkers
from mcplay.tui.play.blind_form import HIDDEN, BlindForm
from mcplay.tui.play.blind_result import BlindResult
from mcplay.tui.shared import SharedApp
from mcplay.tui.surface import Bindings, quiet_key
from mcplay.tui.views import view_of
from mcplay.tui.widgets.canvas import Canvas
from mcplay.tui.widgets.dialog import Question
from mcplay.words import number, plural

_BUTTONS = 34  # columns
_NOTES = {
    "unknown": ("?", "muted"),
    "floor": ("·", "on ground/primary/0.25"),
    "blocked": ("#", "bold on faint"),
    "hurt": ("×", "bold error on chasm"),
    "goal": ("★", "bold on ground/success/0.5"),
}


def show(app: SharedApp, terms: BlindTerms | None = None) -> None:
    """Agree on the terms, unless they are given, and play."""

    def begin(agreed: BlindTerms | None) -> None:
        if agreed:
            app.push_screen(Blind(agreed))

    if terms:
        begin(terms)
    else:
        app.push_screen(BlindForm(BlindTerms()), begin)


class Blind(Page):
    ABOUT = (
        "Find the goal on a map that you cannot see, and then the cheapest way to it. The board "
        "only remembers what your own steps have earned. An untrained agent gets as many walks "
        "on the same map, and the higher total wins."
    )
    BINDINGS: ClassVar[Bindings] = [
        quiet_key("space,enter,n", "next", "Next", "Begin the next walk, or see the result."),
    ]

    class Advanced(Message):
        pass

    def __init__(self, terms: BlindTerms) -> None:
        super().__init__()
        self.match = BlindMatch(terms)
        self._keys = view_of(self.match.game).move_keys
        name = self.match.game.action_name
        self.bind(
            quiet_key(move.keys, f"move({move.action})", name(move.action).capitalize(), move.tip)
            for move in self._keys
        )
        self._rivals: Job[Rivals] = preparing(
            self.match.rivals, lambda: self.post_message(self.Advanced()), self.match.untrained()
        )
        self._recorded = self._awaited = False

    def body(self) -> ComposeResult:
        with Horizontal():
            with Vertical():
                yield Canvas(self._paint_stage, "stage")
                yield Canvas(self._paint_talk, "talk")
            yield Canvas(self._paint_scores, "side")

    def heading(self) -> list[str]:
        terms = self.match.terms
        return ["Blind match", terms.map, f"against untrained {terms.method}"]

    def on_mount(self) -> None:
        self.app.after_first_frame(lambda: self.app.enlist(self._rivals))

    def on_unmount(self) -> None:
        self._rivals.cancel()

    def why_not(self, action: str) -> str:
        if action == "move" and self.match.walk_over:
            return "This walk is over. Space goes on."
        if action == "next" and not self.match.walk_over:
            return "Finish this walk first."
        return ""

    async def may_leave(self) -> bool:
        if self._recorded or not self.match.seen[0]:
            return True
        text = "The match is not over, and will not be in your record."
        return await self.ask(Question("Leave?", text, [("y", "Leave")], "Play on")) is not None

    def action_move(self, action: int) -> None:
        self.match.act(action)
        self._catch_up()

    def action_next(self) -> None:
        if self.match.over:
            self._awaited = True
        else:
            self.match.next_walk()
        self._catch_up()

    def on_blind_advanced(self) -> None:
        self._catch_up()

    def action_again(self) -> None:
        terms = self.match.terms
        seed = None if terms.seed is None else (terms.seed + 1) % 2**64
        self.app.switch_screen(Blind(replace(terms, seed=seed)))

    def action_terms(self) -> None:
        def begin(terms: BlindTerms | None) -> None:
            if terms:
                self.app.switch_screen(Blind(terms))

        self.app.push_screen(BlindForm(replace(self.match.terms, seed=None)), begin)

    def _catch_up(self) -> None:
        """Once both sides have finished, record the match, and show it if it has been asked for."""
        self.redraw()
        try:
            rivals = self._rivals.result if self.match.over else None
        except McplayError as error:
            self.app.warn_once(f"The agent could not play. {error}")
            return
        if rivals and not self._recorded:
            self._recorded = True
            self.app.records.add(RECORD_KEY, Record(matches=[self.match.result(rivals)]))
        if rivals and self._awaited and self.is_active:
            self._awaited = False
            self.redraw()
            self.app.push_screen(BlindResult(self.match, rivals, self.perform))

    def _paint_stage(self, sheet: Sheet) -> None:
        match, (rows, columns) = self.match, self.match.shape
        notes = {}
        for step in (step for walk in match.seen for step in walk):
            notes[step.square] = "floor"
            if (aim := match.aimed_at(step)) is not None:
                notes[aim] = match.lesson(step)
        last = match.seen[-1][-1] if match.seen[-1] else None
        here = match.aimed_at(last) if last and match.square == END else match.square
        assert here is not None
        blank = Panel.board(("." * columns,) * rows)
        with board_on(sheet, sheet.box._replace(height=sheet.height - 1), blank, here) as board:
            for square in board.squares:
                board.put(square, *_NOTES[notes.get(square, "unknown")])
            board.put(match.start, "S", "muted on ground/accent/0.2")
            if match.square != END:
                draw_walkers(board, [Walker(PERSON, here)])
                self._offer_moves(board, here)
        legend = [("● you  ", "accent"), ("? unknown  ", "muted"), ("× cost 100  ", "error")]
        legend += [("# blocked  ", "muted"), ("★ goal", "success")]
        sheet.centre(Box(0, sheet.height - 1, sheet.width, 1), legend)

    def _offer_moves(self, board: Board, here: int) -> None:
        for move in self._keys:
            if (aim := self.match.aimed_at(Glimpse(here, move.action, 0, END))) is not None:
                board.link(aim, f"move({move.action})")

    def _news(self) -> tuple[Part, str]:
        """What just happened, and a line of help."""
        match, walk = self.match, self.match.seen[-1]
        if self._awaited:
            return ("The agent is still at work.", "bold"), self._rivals.status
        if not walk:
            aim = "Find the hidden goal. A step costs 1." if len(match.seen) == 1 else "Walk on."
            return (aim, "bold"), HIDDEN[match.terms.map]
        lesson, earned = match.lesson(walk[-1]), number(walk[-1].reward)
        score = f"{plural(len(walk), 'step')}: {number(_score(walk))}."
        if lesson == "goal":
            return (f"The goal! {score}", "bold success"), ""
        if match.square == END:
            return (f"{earned}, and the walk is over. {score}", "bold error"), ""
        if match.walk_over:
            return (f"Out of steps. {score}", "bold error"), ""
        if lesson == "hurt":
            return (f"{earned}! You are back at the start.", "bold error"), ""
        stayed = ", and you did not move" if lesson == "blocked" else ""
        return (f"That step earned {earned}{stayed}.", "bold"), ""

    def _paint_talk(self, sheet: Sheet) -> None:
        match, (news, more) = self.match, self._news()
        for y, line in enumerate([news, (more, "muted")], 1):
            sheet.centre(Box(0, y, sheet.width, 1), [line])
        x, y = max((sheet.width - _BUTTONS) // 2, 0), sheet.height - 1
        for move in self._keys:
            x = sheet.button(x, y, move.shown_as, "", f"move({move.action})", not match.walk_over)
        label = "The result" if len(match.seen) == match.terms.walks else "Next walk"
        sheet.button(x, y, "space", label, "next", match.walk_over)

    def _paint_scores(self, sheet: Sheet) -> None:
        match, seen = self.match, self.match.seen
        rows = [
            ("steps left", f"{match.limit - len(seen[-1])}"),
            ("score", number(_score(seen[-1]))),
        ]
        y = draw_facts(sheet, 0, [f"Walk {len(seen)} of {match.terms.walks}"], rows)
        rows = [("you", number(sum(map(_score, seen)))), ("agent", "hidden")]
        y = draw_facts(sheet, y, ["Total"], rows)
        done = seen if match.walk_over else seen[:-1]
        rows = [(f"walk {n}", number(_score(walk))) for n, walk in enumerate(done, 1)]
        if rows:
            draw_facts(sheet, y, ["Your walks"], rows[-max(sheet.height - y - 1, 1) :])


def _score(walk: list[Glimpse]) -> float:
    return sum(step.reward for step in walk)
