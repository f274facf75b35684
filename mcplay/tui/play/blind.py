"""A blind match. All that is drawn here comes from the person's own steps, and never the map."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.message import Message

from mcplay.errors import McplayError
from mcplay.learning.methods import METHODS
from mcplay.match import levels
from mcplay.match.blind import RECORD_KEY, BlindMatch, BlindTerms, Glimpse
from mcplay.mdp.outcomes import END
from mcplay.mdp.panels import Panel
from mcplay.storage.record import Record
from mcplay.tui import keys
from mcplay.tui.page import Page
from mcplay.tui.pictures.board import Board, board_on
from mcplay.tui.pictures.sheet import Box, Inked, Sheet
from mcplay.tui.pictures.walkers import PERSON, Piece, draw_walkers
from mcplay.tui.play.blind_result import BlindResult
from mcplay.tui.play.widgets import Facts, Scrolled, Side, Talk
from mcplay.tui.shared import SharedApp
from mcplay.tui.surface import Bindings
from mcplay.tui.views import view_of
from mcplay.tui.widgets.canvas import Canvas
from mcplay.tui.widgets.dialog import Button, Question
from mcplay.tui.widgets.form import Field, Form
from mcplay.tui.widgets.text import framed
from mcplay.words import number, plural

_HIDDEN = {
    "cliffs": "A cliff costs 100, and puts you back at the start.",
    "holes": "A hole costs 100, and ends the walk.",
    "maze": "A wall leaves you where you were.",
}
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


class BlindForm(Form[BlindTerms]):
    def __init__(self, terms: BlindTerms) -> None:
        self._terms = terms
        fields = [
            Field.of("method", levels.BLIND_METHOD),
            Field.of("map", levels.BLIND_MAP),
            Field.of("size", levels.BLIND_SIZE),
            Field.of("episodes", levels.BLIND_EPISODES),
        ]
        super().__init__("Blind match", "Play", fields, {"episodes": terms.episodes})

    def defaults(self, chosen: dict[str, str]) -> Mapping[str, Any]:
        walks = levels.BLIND_WALKS[chosen.get("size", self._terms.size)]
        return asdict(self._terms) | {"episodes": walks}

    def explain(self, field: Field, value: str) -> str:
        if field.name == "method":
            unfair = " It may begin its practice anywhere." if METHODS[value].chooses_starts else ""
            return f"The agent learns by {METHODS[value].summary}.{unfair}"
        if field.name == "size":
            return "{} rows and {} columns.".format(*levels.BLIND_SIZES[value])
        return _HIDDEN[value] if field.name == "map" else field.help

    def read(self, values: dict[str, str]) -> tuple[BlindTerms, str]:
        typed = self.chosen.get("episodes")
        terms = replace(
            self._terms,
            method=values["method"],
            map=values["map"],
            size=values["size"],
            episodes=levels.BLIND_EPISODES.check("episodes", typed) if typed else None,
        )
        return terms, (
            f"You and an untrained agent each get {terms.walks} walks on one hidden map. "
            "You both see only where you are and what you earn. The higher total wins."
        )


class Blind(Page):
    ABOUT = (
        "Find the goal on a map that you cannot see, and then the cheapest way to it. The board "
        "only remembers what your own steps have earned. An untrained agent gets as many walks "
        "on the same map, and the higher total wins."
    )
    BINDINGS: ClassVar[Bindings] = [
        keys.GO_ON.does("next", "Begin the next walk, or see the result.", footer=False),
        keys.NEXT.unlisted("next"),
        keys.AGAIN.does("repeat", "Take your best walk again.", label="Repeat best walk"),
    ]

    class Advanced(Message):
        pass

    def __init__(self, terms: BlindTerms) -> None:
        super().__init__()
        self.match = BlindMatch(terms)
        self._keys = view_of(self.match.game).move_keys
        buttons = []
        for move in self._keys:
            name, action = self.match.game.action_name(move.action), f"move({move.action})"
            self.bind([keys.Key(move.keys, name.capitalize()).does(action, move.tip, footer=False)])
            buttons.append(Button(move.shown_as, "", action))
        self._talk = Talk([*buttons, Button("space", "", "next"), Button("a", "", "repeat")])
        self._walk, self._totals = Facts(classes="frame"), Facts(classes="frame")
        self._walks = Facts()
        self._rivals = self.match.rivals_job(lambda: self.post_message(self.Advanced()))
        self._recorded = self._awaited = False

    def body(self) -> ComposeResult:
        with Horizontal():
            with Vertical():
                yield Canvas(self._paint_stage, "stage")
                yield self._talk
            walks = framed("Your walks", Scrolled(self._walks), id="latest")
            yield Side(self._walk, self._totals, walks)

    def heading(self) -> list[str]:
        terms = self.match.terms
        return ["Blind match", terms.map, f"against untrained {terms.method}"]

    def on_mount(self) -> None:
        self.app.after_first_frame(lambda: self.app.enlist(self._rivals))
        self._show()

    def on_unmount(self) -> None:
        self._rivals.cancel()

    def why_not(self, action: str) -> str:
        if action == "move" and self.match.walk_over:
            return "This walk is over. Space goes on."
        if action == "next" and not self.match.walk_over:
            return "Finish this walk first."
        return self.match.why_not_repeat() if action == "repeat" else ""

    async def may_leave(self) -> bool:
        if self._recorded or not self.match.seen[0]:
            return True
        text = "The match is not over, and will not be in your record."
        return await self.ask(Question("Leave?", text, [("y", "Leave")], "Play on")) is not None

    def action_move(self, action: int) -> None:
        self.match.act(action)
        self._catch_up()

    def action_repeat(self) -> None:
        self.match.repeat_best_walk()
        self._catch_up()

    def action_next(self) -> None:
        if self.match.over:
            self._awaited = True
        else:
            self.match.next_walk()
        self._catch_up()

    def on_blind_advanced(self) -> None:
        self._catch_up()

    def action_new_map(self) -> None:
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
        self._show()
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
            self._show()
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
                draw_walkers(board, [Piece(PERSON, here)])
                self._offer_moves(board, here)
        legend = [("● you  ", "accent"), ("? unknown  ", "muted"), ("× cost 100  ", "error")]
        legend += [("# blocked  ", "muted"), ("★ goal", "success")]
        sheet.centre(Box(0, sheet.height - 1, sheet.width, 1), legend)

    def _offer_moves(self, board: Board, here: int) -> None:
        for move in self._keys:
            if (aim := self.match.aimed_at(Glimpse(here, move.action, 0, END))) is not None:
                board.link(aim, f"move({move.action})")

    def _news(self) -> tuple[Inked, str]:
        """What just happened, and a line of help."""
        match, walk = self.match, self.match.seen[-1]
        if self._awaited:
            return ("The agent is still at work.", "bold"), self._rivals.status
        if not walk:
            aim = "Find the hidden goal. A step costs 1." if len(match.seen) == 1 else "Walk on."
            return (aim, "bold"), _HIDDEN[match.terms.map]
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

    def _show(self) -> None:
        match, seen, (news, more) = self.match, self.match.seen, self._news()
        offered = {f"move({move.action})": "" for move in self._keys}
        if match.walk_over:
            offered = {"next": "The result" if match.over else "Next walk"}
        if not match.why_not_repeat():
            offered["repeat"] = f"Repeat your best: {number(_score(match.best_walk))}"
        self._talk.show([news, (more, "muted")], offered)

        now = [
            ("steps left", f"{match.limit - len(seen[-1])}"),
            ("score", number(_score(seen[-1]))),
        ]
        self._walk.show(now, f"Walk {len(seen)} of {match.terms.walks}")
        self._totals.show([("you", number(sum(map(_score, seen)))), ("agent", "hidden")], "Total")
        done = seen if match.walk_over else seen[:-1]
        rows = [(f"walk {n}", number(_score(walk))) for n, walk in enumerate(done, 1)]
        self._walks.show(rows[::-1] or [["No walk has ended yet."]])
        self.redraw()


def _score(walk: list[Glimpse]) -> float:
    return sum(step.reward for step in walk)
