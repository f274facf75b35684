"""A match against an agent."""

import random
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import ClassVar

from textual.app import ComposeResult

from mcplay.games.registry import title_of
from mcplay.match import levels
from mcplay.match.opponents import Opponent
from mcplay.match.round import Round
from mcplay.match.sessions import MatchSession
from mcplay.match.terms import Terms
from mcplay.storage.record import Record
from mcplay.tui import keys
from mcplay.tui.pictures.facts import brief_value
from mcplay.tui.play import play
from mcplay.tui.play.opponents import Agreed, OpponentForm
from mcplay.tui.play.playing import MOST_LATEST, PlayingPage
from mcplay.tui.play.result import Result, score_of
from mcplay.tui.play.widgets import Facts
from mcplay.tui.shared import SharedApp
from mcplay.tui.surface import Bindings
from mcplay.tui.views import view_of
from mcplay.tui.views.plain import Scene
from mcplay.tui.widgets.dialog import Question
from mcplay.words import number

_NOT_OVER = "The match is not over. Your moves are in your record already."


def show(app: SharedApp, terms: Terms, at_once: bool = False) -> None:
    """Agree on the terms, unless told to begin `at_once`, and play."""
    _agree(app, terms, at_once, app.push_screen)


def _agree(app: SharedApp, terms: Terms, at_once: bool, begin: Callable[["Match"], object]) -> None:
    def agreed(found: Agreed | None) -> None:
        if found:
            begin(Match(*found))

    records = app.records.read()
    if at_once and not terms.trains:
        rung = terms.level or levels.next_rung(records[terms.record_key].beaten)
        terms = replace(terms, level=rung) if terms.kind == levels.LADDER else terms
        agreed((terms, terms.opponents()))
    else:
        app.push_screen(OpponentForm(terms, records, at_once), agreed)


class Match(PlayingPage):
    ABOUT = (
        "You and the agent get the same cards, or the same slips. It moves only after you, so it "
        "gives nothing away. The result judges you by score and by decisions. Choose at least as "
        "well as an opponent on the ladder, with no hints, to climb past it."
    )
    BINDINGS: ClassVar[Bindings] = [
        keys.OPTIONS.does("opponent", "Choose another opponent or length.", label="Opponent"),
    ]
    session: MatchSession

    def __init__(self, terms: Terms, opponents: list[Opponent]) -> None:
        """There is one opponent or, on new maps, one for each round."""
        super().__init__(opponents[0].game)
        self.terms, self.record_key = terms, terms.record_key
        self._rng = random.Random(terms.seed)
        on_new_maps = opponents if terms.maps else ()
        self.session = MatchSession(opponents[0], terms.rounds, self._rng, on_new_maps)
        self._totals, self._values = Facts(classes="frame"), Facts(classes="frame")

    def scores(self) -> ComposeResult:
        yield from (self._totals, self._values)

    def heading(self) -> list[str]:
        return ["Match", title_of(self.game), f"against {self.session.opponent.name}"]

    @property
    def scene(self) -> Scene:
        return Scene(self.session.person, self.session.agent, self.unshown)

    @property
    def next_label(self) -> str:
        last = len(self.session.rounds) == self.session.length
        return "Result" if last else f"Next {self.game.episode_noun}"

    def dealt(self) -> None:
        super().dealt()
        news = self.session.news
        if not self.session.person.decisions:  # the last hand's deal may have ended the match
            self.app.records.add(self.record_key, Record(matches=news.matches))
            news.matches = []

    def go_on(self) -> None:
        if self.session.over:
            self._show_result()
        else:
            self.session.next_round()
            self.game, self.view = self.session.game, view_of(self.session.game)

    async def may_leave(self) -> bool:
        session = self.session
        if not self.session.unfinished:
            return True
        answers = [("y", "Leave"), *([("enter", "Result so far")] if session.finished else [])]
        answer = await self.ask(Question("Leave?", _NOT_OVER, answers, "Play on"))
        if answer == "enter" and self.is_active:
            self._show_result()
        return answer == "y"

    def action_rematch(self) -> None:
        if self.terms.maps:
            self._play_next(self.terms, at_once=True)
        else:
            self.app.switch_screen(Match(self._reseeded(self.terms), [self.session.opponent]))

    def action_take_on(self, rung: str) -> None:
        terms = replace(self.terms, kind=levels.LADDER, level=rung, agent=None)
        self._play_next(terms, at_once=True)

    def action_drill(self) -> None:
        play.show(self.app, self.game, drill=True)

    def action_opponent(self) -> None:
        async def choose() -> None:
            if self.session.unfinished:
                answers = [("y", "Choose another opponent")]
                if not await self.ask(Question("Drop this match?", _NOT_OVER, answers, "Play on")):
                    return
            self._play_next(self.terms, at_once=False)

        self.converse(choose)

    def show_scores(self) -> None:
        session, noun = self.session, self.game.episode_noun
        ended = shown = session.finished[: -1 if self.unshown else None]
        if not self.game.opponent_waits:
            shown = session.rounds  # on a board, the score so far gives nothing away
        sides: list[Sequence[Round]] = list(zip(*shown, strict=True)) or [(), ()]
        totals = [
            ["", "you", "agent"],
            ["score", *(score_of(*side) for side in sides)],
            ["mistakes", *(f"{sum(played.mistakes for played in side):,}" for side in sides)],
        ]
        self._totals.show(totals, f"{noun.capitalize()} {len(session.rounds)} of {session.length}")
        score = session.opponent.score
        values = [["agent", brief_value(score)], ["optimal play", number(score.optimal_value)]]
        self._values.show(values, "Exact value")
        latest = [[f"{noun} {n}", *map(score_of, pair)] for n, pair in enumerate(ended, 1)]
        rows = [["", "you", "agent"], *reversed(latest[-MOST_LATEST:])]
        self.latest.show(rows if latest else [[f"No {noun} has ended yet."]])

    def _play_next(self, terms: Terms, at_once: bool) -> None:
        _agree(self.app, self._reseeded(terms), at_once, self.app.switch_screen)

    def _reseeded(self, terms: Terms) -> Terms:
        """New luck, which still follows from the first seed."""
        return replace(terms, seed=self._rng.getrandbits(64))

    def _show_result(self) -> None:
        beaten = self.app.records.read()[self.record_key].beaten
        self.app.push_screen(Result(self.session, beaten, self.perform))
