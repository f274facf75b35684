"""A whole copy of a run at one moment, with the truth laid beside it."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from mcplay.games import layout
from mcplay.games.game import Game
from mcplay.learning.settings import CHOOSES_STARTS
from mcplay.solver.optimum import NoOptimumError, Solution, solve
from mcplay.solver.scoring import NEAR_TIE, Score, expected_visits
from mcplay.training.history import Curve
from mcplay.training.insights import insights
from mcplay.training.run import Run
from mcplay.words import number


@dataclass(frozen=True, eq=False)
class Snapshot:
    run: Run
    score: Score | None  # None while it would take sampling to find out
    curve: Curve
    insights: list[str]
    solution: Solution | None  # at the run's own γ
    met: np.ndarray  # (observations,) how often in an episode the greedy policy is there

    @classmethod
    def of(cls, run: Run, sample: bool = False) -> "Snapshot":
        score = run.score() if run.game.table or sample else run.known_score
        curve = run.curve()
        try:
            solution = solve(run.game, run.settings.gamma) if run.game.table else None
        except NoOptimumError:
            solution = None
        met = expected_visits(run.game, run.policy)[0].sum(axis=1) if solution else np.zeros(0)
        return cls(run.copy(), score, curve, insights(run), solution, met)

    @property
    def game(self) -> Game:
        return self.run.game

    @property
    def true_q(self) -> np.ndarray:
        """(observations, actions) NaN where it is not known."""
        if self.solution is None:
            return np.broadcast_to(np.nan, self.game.shape)
        return _true_q(self.solution, self.run.method in CHOOSES_STARTS)

    @property
    def values(self) -> np.ndarray:
        """(observations,) the greedy action's Q. NaN where the agent has never been."""
        return np.where(self.run.visited, self.run.q.max(axis=1), np.nan)

    @property
    def regrets(self) -> np.ndarray:
        """At each point of the curve. NaN where it is not known, and inf where the policy loops."""
        best = self.score.optimal_value if self.score else None
        return np.round((np.nan if best is None else best) - self.curve.value, 9)

    @cached_property
    def losses(self) -> np.ndarray:
        """(observations,) what the greedy action costs each time that it is taken there."""
        if self.solution is None:
            return np.zeros(self.game.observations.size)
        return np.take_along_axis(self.solution.gaps, self.run.actions[:, None], axis=1)[:, 0]

    @cached_property
    def path(self) -> list[int]:
        return layout.greedy_path(self.game, self.run.actions) if self.game.board else []

    def wrong_cells(self) -> list[int]:
        """Visited observations where the greedy action is not optimal, the costliest first."""
        wrong = np.flatnonzero((self.losses > 0) & self.run.visited)
        losses = np.minimum(self.losses[wrong], 1e18)  # an action that never finishes loses inf
        return wrong[np.lexsort((-losses, -losses * self.met[wrong]))].tolist()

    def verdict(self, observation: int) -> str:
        """Whether the greedy action is right there, and how much that matters."""
        if self.solution is None:
            return "The true values are not known for this game."
        name, gaps = self.game.action_name, self.solution.gaps[observation]
        chosen, best = int(self.run.actions[observation]), int(self.solution.actions[observation])
        if not self.run.visited[observation]:
            return (
                f"Never visited, so the agent knows nothing here. The best action is {name(best)}."
            )
        if not gaps[chosen]:
            rivals = [action for action in np.argsort(gaps).tolist() if action != chosen]
            return f"Right: {name(chosen)} is best." + "".join(
                _runner_up(name(rival), gaps[rival]) for rival in rivals[:1]
            )
        gap, met = float(gaps[chosen]), float(self.met[observation])
        text = f"Wrong: {name(best)} is better, by {number(gap)} each time."
        if gap < NEAR_TIE:
            text = f"A near tie: {name(best)} is better, but only by {number(gap)}."
        if not met:
            return f"{text} The greedy policy never comes here, so it costs nothing."
        if not (self.score and self.score.finishes):
            return text
        often = f"once in {1 / met:,.0f} episodes" if met < 0.5 else f"{met:.2g} times an episode"
        return f"{text} It comes up {often}, so it costs {small(gap * met)} an episode."


def _runner_up(action: str, gap: float) -> str:
    if not gap:
        return f" So is {action}."
    if gap < NEAR_TIE:
        return f" It is a near tie, though: {action} is worse by only {number(gap)}."
    return f" Choosing {action} would cost {number(gap)} each time."


def small(cost: float) -> str:
    """Two significant digits, however many zeros come first."""
    return (
        np.format_float_positional(cost, 2, fractional=False, trim="-")
        if cost < 2
        else number(cost)
    )


@lru_cache(maxsize=8)
def _true_q(solution: Solution, exploring_starts: bool) -> np.ndarray:
    """Q* as this learner would find it: how many soft 21s are naturals depends on its starts."""
    if not exploring_starts:
        return solution.flat_q
    first = np.zeros_like(solution.state_q)
    first[list(solution.table.entries.values())] = 1
    return solution.observed_q(first / first.sum())
