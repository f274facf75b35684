"""A match against an agent."""

import random
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import ClassVar

from mcplay.match import levels
from mcplay.match.contest import Contest
from mcplay.match.opponent import Opponent
from mcplay.match.round import Round
from mcplay.match.terms import Terms
from mcplay.storage.record import Record
from mcplay.tui.pictures.facts import brief_value, draw_facts
from mcplay.tui.pictures.sheet import Sheet
from mcplay.tui.play import play
from mcplay.tui.play.opponent_form import Agreed, OpponentForm
from mcplay.tui.play.playing import Playing
from mcplay.tui.play.result import Result
from mcplay.tui.shared import SharedApp
from mcplay.tui.surface import Bindings, key
from mcplay.tui.views import view_of
from mcplay.tui.widgets.dialog import Question
from mcplay.words import amount, number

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


class Match(Playing):
    ABOUT = (
        "You and the agent get the same cards, or the same slips. It moves only after you, so it "
        "gives nothing away. The result judges you by score and by decisions. Choose at least as "
        "well as an opponent on the ladder, with no hints, to climb past it."
    )
    BINDINGS: ClassVar[Bindings] = [
        key("o", "opponent", "Opponent", "Choose another opponent, level or length."),
    ]
    sitting: Contest

    def __init__(self, terms: Terms, opponents: list[Opponent]) -> None:
        """There is one opponent or, on new maps, one for each round."""
        super().__init__(opponents[0].game)
        self.terms, self.record_key = terms, terms.record_key
        self._rng = random.Random(terms.seed)
        on_new_maps = opponents if terms.maps else ()
        self.sitting = Contest(opponents[0], terms.rounds, self._rng, on_new_maps)

    def heading(self) -> list[str]:
        return ["Match", self.game.name, f"against {self.sitting.opponent.name}"]

    @property
    def agent(self) -> Round:
        return self.sitting.agent

    @property
    def next_label(self) -> str:
        last = len(self.sitting.rounds) == self.sitting.length
        return "Result" if last else f"Next {self.game.episode_noun}"

    def dealt(self) -> None:
        super().dealt()
        news = self.sitting.news
        if not self.sitting.person.decisions:  # the last hand's deal may have ended the match
            self.app.records.add(self.record_key, Record(matches=news.matches))
            news.matches = []

    def go_on(self) -> None:
        if self.sitting.over:
            self._show_result()
        else:
            self.sitting.next_round()
            self.game, self.view = self.sitting.game, view_of(self.sitting.game)

    @property
    def _unfinished(self) -> bool:
        return not self.sitting.over and any(person.decisions for person, _ in self.sitting.rounds)

    async def may_leave(self) -> bool:
        contest = self.sitting
        if not self._unfinished:
            return True
        answers = [("y", "Leave"), *([("r", "Result so far")] if contest.finished else [])]
        answer = await self.ask(Question("Leave?", _NOT_OVER, answers, "Play on"))
        if answer == "r" and self.is_active:
            self._show_result()
        return answer == "y"

    def action_leave(self) -> None:
        self.dismiss()

    def action_rematch(self) -> None:
        if self.terms.maps:
            self._play_next(self.terms, at_once=True)
        else:
            self.app.switch_screen(Match(self._reseeded(self.terms), [self.sitting.opponent]))

    def action_climb(self) -> None:
        rung = levels.next_rung([self.sitting.opponent.rung])
        self._play_next(replace(self.terms, level=rung), at_once=True)

    def action_drill(self) -> None:
        play.show(self.app, self.game, drill=True)

    def action_opponent(self) -> None:
        async def choose() -> None:
            if self._unfinished:
                answers = [("y", "Choose another opponent")]
                if not await self.ask(Question("Drop this match?", _NOT_OVER, answers, "Play on")):
                    return
            self._play_next(self.terms, at_once=False)

        self.converse(choose)

    def paint_scores(self, sheet: Sheet) -> None:
        contest, name = self.sitting, self.game.episode_noun.capitalize()
        shown = contest.finished[: -1 if self.unshown else None]
        if not self.game.opponent_waits and (self.unshown or not contest.person.done):
            shown = contest.rounds  # on a board, the score so far gives nothing away
        sides = list(zip(*shown, strict=True)) or [(), ()]
        rows = [
            ["score", *map(_score, sides)],
            ["mistakes", *(f"{sum(r.mistakes for r in side):,}" for side in sides)],
        ]
        y = draw_facts(sheet, 0, [f"{name} {len(contest.rounds)} of {contest.length}"], []) - 1
        y = draw_facts(sheet, y, ["", "you", "agent"], rows, column=7)
        score = contest.opponent.score
        rows = [["agent", brief_value(score)], ["optimal play", number(score.optimal_value)]]
        y = draw_facts(sheet, y, [f"Exact value, per {name.lower()}"], rows)
        latest = [
            [f"{name.lower()} {n}", *(_score([played]) for played in pair)]
            for n, pair in enumerate(contest.finished[: -1 if self.unshown else None], 1)
        ]
        if latest:
            draw_facts(sheet, y, ["Latest", "you", "agent"], latest[::-1][: sheet.height], column=7)

    def _play_next(self, terms: Terms, at_once: bool) -> None:
        _agree(self.app, self._reseeded(terms), at_once, self.app.switch_screen)

    def _reseeded(self, terms: Terms) -> Terms:
        """New luck, which still follows from the first seed."""
        return replace(terms, seed=self._rng.getrandbits(64))

    def _show_result(self) -> None:
        beaten = self.app.records.read()[self.record_key].beaten
        self.app.push_screen(Result(self.sitting, beaten, self.perform))


def _score(rounds: Sequence[Round]) -> str:
    if any(played.lost for played in rounds):
        return "lost"
    return amount(sum(played.reward for played in rounds), signed=True)
