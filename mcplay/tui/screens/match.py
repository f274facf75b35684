"""A match against an agent."""

import random
from collections.abc import Sequence
from typing import ClassVar

from mcplay.match.contest import Contest
from mcplay.match.opponent import Opponent
from mcplay.match.round import Round
from mcplay.match.terms import Terms
from mcplay.tui.dialogs.dialog import Question
from mcplay.tui.dialogs.opponent import OpponentForm
from mcplay.tui.dialogs.result import Result
from mcplay.tui.pictures.facts import draw_facts
from mcplay.tui.pictures.sheet import Sheet
from mcplay.tui.screens import play
from mcplay.tui.screens.playing import Playing
from mcplay.tui.shared import SharedApp
from mcplay.tui.surface import Bindings, key
from mcplay.words import number


def show(app: SharedApp, terms: Terms, at_once: bool = False) -> None:
    """Agree on the terms, unless told to begin `at_once`, and play."""

    def begin(agreed: tuple[Terms, Opponent] | None) -> None:
        if agreed:
            app.push_screen(Match(*agreed))

    if at_once and (opponent := terms.ready_opponent()):
        begin((terms, opponent))
    else:
        app.push_screen(OpponentForm(terms, at_once), begin)


class Match(Playing):
    ABOUT = (
        "You and the agent get the same cards, or the same slips. It moves only after you, so it "
        "gives nothing away. The result says how much was skill and how much was luck."
    )
    BINDINGS: ClassVar[Bindings] = [
        key("o", "opponent", "Opponent", "Choose another opponent, strength or length."),
    ]
    sitting: Contest

    def __init__(self, terms: Terms, opponent: Opponent) -> None:
        super().__init__(terms.game)
        self._rng = random.Random(terms.seed)
        self._begin(terms, opponent)

    def heading(self) -> list[str]:
        return ["Match", self.game.name, f"against {self.sitting.opponent.name}"]

    @property
    def agent(self) -> Round:
        return self.sitting.agent

    @property
    def next_label(self) -> str:
        last = len(self.sitting.rounds) == self.sitting.length
        return "Result" if last else f"Next {self.game.episode_noun}"

    def go_on(self) -> None:
        if self.sitting.over:
            self.app.push_screen(Result(self.sitting), self.perform)
        else:
            self.sitting.next_round()

    async def may_leave(self) -> bool:
        contest = self.sitting
        if contest.over or not contest.rounds[0][0].decisions:
            return True
        answers = [("y", "Leave"), *([("r", "Result so far")] if contest.finished else [])]
        text = "The match is not over. Your moves are in your record already."
        answer = await self.ask(Question("Leave?", text, answers, "Play on"))
        if answer == "r":
            then = await self.ask(Result(contest))
            self.perform(None if then == "back" else then)
            return then == "back"
        return answer is not None

    def action_rematch(self) -> None:
        self._begin(self.terms, self.sitting.opponent)

    def action_drill(self) -> None:
        play.show(self.app, self.game, drill=True)

    def action_opponent(self) -> None:
        form = OpponentForm(self.terms, at_once=False)
        self.app.push_screen(form, lambda agreed: self._begin(*agreed) if agreed else None)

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
        rows = [["agent", score.brief], ["perfect play", number(score.optimal_value)]]
        y = draw_facts(sheet, y, [f"Exact value, per {name.lower()}"], rows)
        latest = [
            [f"{name.lower()} {n}", *(_score([played]) for played in pair)]
            for n, pair in enumerate(contest.finished[: -1 if self.unshown else None], 1)
        ]
        if latest:
            draw_facts(sheet, y, ["Latest", "you", "agent"], latest[::-1][: sheet.height], column=7)

    def _begin(self, terms: Terms, opponent: Opponent) -> None:
        self.terms, self.sitting = terms, Contest(opponent, terms.rounds, self._rng)
        self.clear()
        self.redraw()


def _score(rounds: Sequence[Round]) -> str:
    if any(played.lost for played in rounds):
        return "lost"
    return number(sum(played.reward for played in rounds), signed=True)
