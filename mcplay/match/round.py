"""One episode played a move at a time, with each move measured against optimal play."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from mcplay.errors import McplayError
from mcplay.mdp.episode import Playthrough
from mcplay.mdp.game import Game
from mcplay.mdp.outcomes import END
from mcplay.solver.optimum import solve
from mcplay.solver.rounding import NEAR_TIE, beyond, unit
from mcplay.solver.scoring import optimal_value
from mcplay.words import number

_MOST_ACTIONS = 9


def decimals_shown(game: Game) -> int:
    """For sums of scores and costs: hundredths, unless the game's rewards are smaller than that."""
    scale = unit(game.table)
    return 2 if scale >= 0.01 else 2 - round(math.log10(scale))


@dataclass(frozen=True)
class Decision:
    observation: int
    action: int
    best: int
    cost: float  # V*(s) - Q*(s, a)
    hinted: bool = False
    reason: str = ""  # why `best` is best, if the game can say
    near_tie: float = NEAR_TIE  # in this game

    @property
    def wrong(self) -> bool:
        """The worse side of a near tie has a cost, but is no mistake."""
        return self.cost >= self.near_tie

    def verdict(self, game: Game) -> str:
        """What a coach would say."""
        return f"{self._judgement(game)} {self.reason}".rstrip()

    def _judgement(self, game: Game) -> str:
        where, best = game.place_of(self.observation), game.action_name(self.best)
        chosen = game.action_name(self.action)
        if not self.cost:
            return f"Good: {chosen} is best on {where}."
        if not self.wrong:
            return f"A near tie on {where}: {best} is better by only {number(self.cost)}."
        if math.isinf(self.cost):
            return f"On {where}, {best} is better: {chosen} may leave no way to finish."
        average = "" if self.cost == round(self.cost) else " on average"
        return f"On {where}, {best} is better: {chosen} costs {number(self.cost)}{average}."


@dataclass(frozen=True)
class Account:
    """For rounds that were played to the end, exactly: score = expected - cost + luck."""

    score: float
    expected: float  # by optimal play, before any luck
    cost: float  # of the decisions
    luck: float

    @classmethod
    def of(cls, rounds: Iterable["Round"]) -> "Account":
        parts = [vars(played.account()).values() for played in rounds]
        return cls(*map(sum, zip([0.0] * 4, *parts, strict=True)))

    def rounded(self, decimals: int) -> "Account":
        """So that the parts still add up, which luck sees to."""
        score, expected, cost, _ = (round(part, decimals) for part in vars(self).values())
        return Account(score, expected, cost, score - expected + cost)


class Round:
    def __init__(self, game: Game, play: Playthrough) -> None:
        self.game, self.play = game, play
        self.solution = solve(game)
        self.decisions: list[Decision] = []
        self.lost = False  # stopped, for going round in circles
        self._hinted = False

    @property
    def state(self) -> int:
        return self.play.state

    @property
    def reward(self) -> float:
        return self.play.reward

    @property
    def done(self) -> bool:
        return self.state == END or self.lost or self.out_of_time

    @property
    def out_of_time(self) -> bool:
        return self.state != END and len(self.play.moves) == self.game.time_limit

    @property
    def observation(self) -> int:
        return self.play.observation

    @property
    def mistakes(self) -> int:
        return sum(decision.wrong for decision in self.decisions)

    def hint(self) -> str:
        """The best move, its lead, and the reason for it. Following it earns no credit."""
        self._hinted = True
        gaps, name = self._gaps(), self.game.action_name
        best = int(self.solution.state_actions[self.state])
        rivals = [a for a in self.play.table.legal[self.state].nonzero()[0].tolist() if a != best]
        if not rivals:
            return f"{name(best).capitalize()}: there is no other move."
        rival = min(rivals, key=lambda action: gaps[action])
        lead, q = gaps[rival], self._worth() - gaps
        if lead <= self.solution.tie:
            return f"{name(best).capitalize()} or {name(rival)}: both are worth {number(q[best])}."
        worth = f"worth {number(q[best])}, against {number(q[rival])} for {name(rival)}"
        close = ", a near tie" if lead < self.solution.near_tie else ""
        return f"{name(best).capitalize()}: {worth}{close}. {self._reason(best)}".rstrip()

    def act(self, action: int) -> Decision:
        assert not self.done
        best, cost = int(self.solution.state_actions[self.state]), float(self._gaps()[action])
        decision = Decision(
            self.observation,
            action,
            best,
            cost,
            self._hinted,
            self._reason(action),
            near_tie=self.solution.near_tie,
        )
        self.play.move(action)
        self.decisions.append(decision)
        self._hinted = False
        return decision

    def account(self) -> Account:
        """Luck is how much better the deal and each move turned out than was to be expected.

        Those amounts, R + V*(s') - Q*(s, a), sum to all that the costs do not explain. Where
        nothing is left to chance, running out of time is no bad luck but a cost.
        """
        expected, cost = self.solution.value, sum(d.cost for d in self.decisions)
        if self.out_of_time and (self.play.table.chance == 1).all():
            cost += self._worth()
        to_come = 0.0 if self.state == END or self.out_of_time else self._worth()
        luck = beyond(self.reward + to_come - (expected - cost), self.solution.tie)
        return Account(self.reward, expected, cost, luck)

    def _gaps(self) -> np.ndarray:
        return self.play.share * self.solution.state_gaps[self.state]

    def _worth(self) -> float:
        return self.play.share * float(self.solution.state_q[self.state].max())

    def _reason(self, chosen: int) -> str:
        best, q = int(self.solution.state_actions[self.state]), self._worth() - self._gaps()
        return self.game.reason(self.state, chosen, best, q)


def check_playable(game: Game) -> Game:
    if why := why_not_playable(game):
        raise McplayError(why)
    return game


def why_not_playable(game: Game) -> str:
    """Empty for a game that a person can play."""
    cause = ""
    if game.table is None:
        cause = f"moves are judged by an outcome table, and {game.why_no_table}"
    elif game.actions.size > _MOST_ACTIONS:
        cause = f"it has {game.actions.size:,} actions, and there are keys for {_MOST_ACTIONS}"
    elif optimal_value(game) is None:
        cause = "its best episodes never end, so there is no optimal play to judge moves by"
    return f"{game.name} can be watched, but not played: {cause}." if cause else ""


def new_round(game: Game, luck: int, start: int | None = None) -> Round:
    """Rounds with the same `luck` get the same cards or slips, whatever is played in them."""
    return Round(game, game.play(luck, start))
