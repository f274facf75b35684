"""One episode played a move at a time, with each move measured against perfect play."""

from collections.abc import Iterable
from dataclasses import dataclass

from mcplay.games.game import Game
from mcplay.games.playthrough import Playthrough
from mcplay.games.table import END
from mcplay.solver.optimum import TIE, solve
from mcplay.solver.scoring import NEAR_TIE
from mcplay.words import number


@dataclass(frozen=True)
class Decision:
    observation: int
    action: int
    best: int
    cost: float  # V*(s) - Q*(s, a)
    luck: float  # R + V*(s') - Q*(s, a)
    hinted: bool = False

    @property
    def wrong(self) -> bool:
        """The worse side of a near tie has a cost, but is no mistake."""
        return self.cost >= NEAR_TIE

    def verdict(self, game: Game) -> str:
        """What a coach would say."""
        where, best = game.describe(self.observation), game.action_name(self.best)
        chosen = game.action_name(self.action)
        if not self.cost:
            return f"Good: {chosen} is best on {where}."
        if not self.wrong:
            return f"A near tie on {where}: {best} is better by only {number(self.cost)}."
        average = "" if self.cost == round(self.cost) else " on average"
        return f"On {where}, {best} is better: {chosen} costs {number(self.cost)}{average}."


@dataclass(frozen=True)
class Account:
    """For rounds that were played to the end, exactly: score = expected - cost + luck."""

    score: float
    expected: float  # by perfect play, before any luck
    cost: float  # of the decisions
    luck: float

    @classmethod
    def of(cls, rounds: Iterable["Round"]) -> "Account":
        parts = [vars(played.account()).values() for played in rounds]
        return cls(*map(sum, zip([0.0] * 4, *parts, strict=True)))

    def in_hundredths(self) -> "Account":
        """Rounded so that the parts still add up, which luck sees to."""
        score, expected, cost, _ = (round(part, 2) for part in vars(self).values())
        return Account(score, expected, cost, score - expected + cost)


class Round:
    def __init__(self, game: Game, play: Playthrough) -> None:
        self.game, self.play = game, play
        self.solution = solve(game)
        self._first_state = play.state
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
        """The best move and its lead. Following it earns the player no credit."""
        self._hinted = True
        gaps, name = self.solution.state_gaps[self.state], self.game.action_name
        best = int(self.solution.state_actions[self.state])
        rivals = [a for a in self.play.table.legal[self.state].nonzero()[0].tolist() if a != best]
        if not rivals:
            return f"{name(best).capitalize()}: there is no other move."
        rival = min(rivals, key=lambda action: gaps[action])
        lead, q = gaps[rival], self._worth(self.state) - gaps
        if lead <= TIE:
            return f"{name(best).capitalize()} or {name(rival)}: both are worth {number(q[best])}."
        worth = f"worth {number(q[best])}, against {number(q[rival])} for {name(rival)}"
        return f"{name(best).capitalize()}: {worth}{', a near tie' if lead < NEAR_TIE else ''}."

    def act(self, action: int) -> Decision:
        assert not self.done
        observation, before = self.observation, self.state
        cost = float(self.solution.state_gaps[before, action])
        reward = self.play.move(action).reward
        onward = 0.0 if self.out_of_time else self._worth(self.state)
        luck = reward + onward - (self._worth(before) - cost)
        best = int(self.solution.state_actions[before])
        decision = Decision(observation, action, best, cost, luck, self._hinted)
        self.decisions.append(decision)
        self._hinted = False
        return decision

    def account(self) -> Account:
        expected = self.solution.value
        luck = self._worth(self._first_state) - expected + sum(d.luck for d in self.decisions)
        cost = sum(d.cost for d in self.decisions)
        return Account(self.reward, expected, cost, luck)

    def _worth(self, state: int) -> float:
        return 0.0 if state == END else float(self.solution.state_q[state].max())
