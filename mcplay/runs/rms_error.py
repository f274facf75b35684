"""How far a learner's estimates are from the true values, as a root mean square."""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from mcplay.mdp.game import Game
from mcplay.solver import evaluation
from mcplay.solver.optimum import Solution, solution_if_any


@dataclass(frozen=True, eq=False)
class ErrorMeasure:
    """A learner that values a given `policy` is held to its values, and any other to Q*.

    Every entry counts alike, however seldom it is visited.
    """

    game: Game
    gamma: float = 1.0
    chooses_starts: bool = False
    policy: np.ndarray | None = None  # (observations, actions)
    of_v: bool = False  # and else of Q

    @property
    def about(self) -> str:
        """What follows "the RMS error of"."""
        truth = "the optimal Q" if self.policy is None else "its policy's true values"
        return f"{'V' if self.of_v else 'Q'} from {truth}"

    @property
    def predicts(self) -> bool:
        """Whether no better policy is sought, so that this error is all that can improve."""
        return self.policy is not None or self.game.actions.size == 1

    def of(self, estimates: np.ndarray) -> float:
        """`estimates` has a row for each of `game.live`. NaN if no true value is known."""
        known = np.isfinite(self._truth)
        if not known.any():
            return math.nan
        return math.sqrt(np.mean((estimates[known] - self._truth[known]) ** 2))

    @cached_property
    def _truth(self) -> np.ndarray:
        if self.policy is None:
            return optimal_q(self.game, self.gamma, self.chooses_starts)[self.game.live]
        v, q = _values_of(self.game, self.policy, self.gamma)
        return (v if self.of_v else q)[self.game.live]


def optimal_q(game: Game, gamma: float, chooses_starts: bool) -> np.ndarray:
    """(observations, actions). NaN where it is not known."""
    solution = solution_if_any(game, gamma)
    if solution is None:
        return np.broadcast_to(np.nan, game.shape)
    return _q_from_any_start(solution) if chooses_starts else solution.flat_q


@lru_cache(maxsize=8)
def _q_from_any_start(solution: Solution) -> np.ndarray:
    """Q* as exploring starts would find it: the share of soft 21s that are naturals differs."""
    first = np.zeros_like(solution.state_q)
    entries = list(solution.table.entries.values())
    first[entries] = solution.table.legal[entries]
    return solution.observed_q(first / first.sum())


def _values_of(game: Game, policy: np.ndarray, gamma: float) -> tuple[np.ndarray, np.ndarray]:
    """V and Q with no time limit. NaN where the policy never goes."""
    table, n = game.require_table("A true value"), game.observations.size
    by_state = policy[table.observed]
    v = evaluation.state_values(table, by_state, gamma, None)
    q = evaluation.action_values(table, v, gamma)
    reached = np.zeros(n, bool)
    first = table.start[:, None] * by_state
    reached[table.observed[evaluation.reachable(table, by_state, first)]] = True
    met = evaluation.look_alike_weights(table, by_state)
    return (
        np.where(reached, evaluation.by_observation(table, n, v, met.sum(axis=1)), np.nan),
        np.where(
            reached[:, None] & (policy > 0), evaluation.by_observation(table, n, q, met), np.nan
        ),
    )
