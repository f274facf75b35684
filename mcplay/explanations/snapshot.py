"""A whole copy of a run at one moment, with the truth laid beside it."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from mcplay.explanations.commentary import about_stretches
from mcplay.explanations.insights import insights
from mcplay.games.game import Game
from mcplay.games.policy import is_policy
from mcplay.solver.optimum import Solution, solution_if_any
from mcplay.solver.scoring import Losses, Score, expected_visits, losses
from mcplay.training.finished_table import FinishedTable, Learned
from mcplay.training.history import Curve


@dataclass(frozen=True, eq=False)
class Snapshot:
    run: Learned
    score: Score | None  # None while it would take sampling to find out
    curve: Curve
    insights: list[str]
    solution: Solution | None  # at the run's own γ
    met: np.ndarray  # (observations,) how often in an episode the greedy policy is there
    lost: Losses  # by the greedy policy, at the run's own γ

    @classmethod
    def of(cls, run: Learned, sample: bool = False) -> "Snapshot":
        score = run.score() if run.game.table or sample else run.known_score
        curve = run.curve()
        solution = solution_if_any(run.game, run.gamma)
        met = expected_visits(run.game, run.policy)[0].sum(axis=1) if solution else np.zeros(0)
        lost = losses(solution, run.policy) if solution else Losses(*np.zeros((2, *run.game.shape)))
        remarks = [] if isinstance(run, FinishedTable) else insights(run)
        return cls(run.copy(), score, curve, remarks, solution, met, lost)

    @property
    def game(self) -> Game:
        return self.run.game

    @property
    def caveat(self) -> str:
        """How the run departs from the method whose name it bears, if it does."""
        run = self.run
        if isinstance(run, FinishedTable) or not run.learner.compiled:
            return ""
        return about_stretches(run.settings)

    @property
    def true_q(self) -> np.ndarray:
        """(observations, actions) NaN where it is not known."""
        if self.solution is None:
            return np.broadcast_to(np.nan, self.game.shape)
        return _true_q(self.solution, self.run.chooses_starts)

    @cached_property
    def has_values(self) -> bool:
        """An imported strategy chart has none: its table only marks each choice with a 1."""
        return not (isinstance(self.run, FinishedTable) and is_policy(self.game, self.run.q))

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
        return np.take_along_axis(self.lost.gaps, self.run.actions[:, None], axis=1)[:, 0]

    @cached_property
    def costs(self) -> np.ndarray:
        """(observations,) what the greedy action there costs in an episode."""
        return self.lost.costs.sum(axis=1)

    def wrong_cells(self) -> list[int]:
        """Visited observations where the greedy action is not optimal, the costliest first."""
        wrong = np.flatnonzero((self.losses > 0) & self.run.visited)
        return wrong[np.lexsort((-self.losses[wrong], -self.costs[wrong]))].tolist()


@lru_cache(maxsize=8)
def _true_q(solution: Solution, exploring_starts: bool) -> np.ndarray:
    """Q* as this learner would find it: how many soft 21s are naturals depends on its starts."""
    if not exploring_starts:
        return solution.flat_q
    first = np.zeros_like(solution.state_q)
    entries = list(solution.table.entries.values())
    first[entries] = solution.table.legal[entries]
    return solution.observed_q(first / first.sum())
