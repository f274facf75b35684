"""A whole copy of a run at one moment, with the truth laid beside it."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from mcplay.explanations.insights import insights
from mcplay.games.game import Game
from mcplay.solver.optimum import NoOptimumError, Solution, solve
from mcplay.solver.scoring import Score, expected_visits
from mcplay.training.history import Curve
from mcplay.training.run import Run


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
        return _true_q(self.solution, self.run.settings.how.chooses_starts)

    @cached_property
    def has_values(self) -> bool:
        """An imported strategy chart has none: its table only marks each choice with a 1."""
        return self.run.imported_from is None or not np.isin(self.run.q, (0, 1)).all()

    @property
    def values(self) -> np.ndarray:
        """(observations,) the greedy action's Q. NaN where the agent has never been."""
        return np.where(self.run.visited & self.has_values, self.run.q.max(axis=1), np.nan)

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
        """Where the greedy policy walks, on a board where no move slips."""
        return [square for path in self.game.paths(self.run.actions) for square in path]

    def wrong_cells(self) -> list[int]:
        """Visited observations where the greedy action is not optimal, the costliest first."""
        wrong = np.flatnonzero((self.losses > 0) & self.run.visited)
        losses = np.minimum(self.losses[wrong], 1e18)  # an action that never finishes loses inf
        return wrong[np.lexsort((-losses, -losses * self.met[wrong]))].tolist()


@lru_cache(maxsize=8)
def _true_q(solution: Solution, exploring_starts: bool) -> np.ndarray:
    """Q* as this learner would find it: how many soft 21s are naturals depends on its starts."""
    if not exploring_starts:
        return solution.flat_q
    first = np.zeros_like(solution.state_q)
    first[list(solution.table.entries.values())] = 1
    return solution.observed_q(first / first.sum())
