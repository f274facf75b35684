"""A whole copy of a run at one moment, with the truth laid beside it."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from mcplay.games import layout
from mcplay.games.game import Game
from mcplay.learning.settings import CHOOSES_STARTS
from mcplay.solver.optimum import NoOptimumError, Solution, solve
from mcplay.solver.scoring import Score, expected_visits
from mcplay.training.history import Curve
from mcplay.training.insights import insights
from mcplay.training.run import Run


@dataclass(frozen=True, eq=False)
class Snapshot:
    run: Run
    score: Score | None  # None while it would take sampling to find out
    curve: Curve
    insights: list[str]
    solution: Solution | None  # at the run's own γ

    @classmethod
    def of(cls, run: Run, sample: bool = False) -> "Snapshot":
        score = run.score() if run.game.table or sample else run.known_score
        curve = run.curve()
        try:
            solution = solve(run.game, run.settings.gamma) if run.game.table else None
        except NoOptimumError:
            solution = None
        return cls(run.copy(), score, curve, insights(run), solution)

    @property
    def game(self) -> Game:
        return self.run.game

    @property
    def true_q(self) -> np.ndarray | None:
        return self.solution and _true_q(self.solution, self.run.method in CHOOSES_STARTS)  # type: ignore[return-value]

    @cached_property
    def losses(self) -> np.ndarray:
        """(observations,) what the greedy action costs each time that it is taken there."""
        if self.solution is None:
            return np.zeros(self.game.observations.size)
        return np.take_along_axis(self.solution.gaps, self.run.actions[:, None], axis=1)[:, 0]

    @cached_property
    def met(self) -> np.ndarray:
        """(observations,) how often in an episode the greedy policy is there."""
        return expected_visits(self.game, self.run.policy)[0].sum(axis=1)

    @cached_property
    def path(self) -> list[int]:
        return layout.greedy_path(self.game, self.run.actions) if self.game.board else []

    def wrong_cells(self) -> list[int]:
        """Visited observations where the greedy action is not optimal, the costliest first."""
        wrong = np.flatnonzero((self.losses > 0) & self.run.visited).tolist()
        return sorted(wrong, key=lambda s: (-self.losses[s] * self.met[s], -self.losses[s]))


@lru_cache(maxsize=8)
def _true_q(solution: Solution, exploring_starts: bool) -> np.ndarray:
    """Q* as this learner would find it: how many soft 21s are naturals depends on its starts."""
    if not exploring_starts:
        return solution.flat_q
    first = np.zeros_like(solution.state_q)
    first[list(solution.table.entries.values())] = 1
    return solution.observed_q(first / first.sum())
