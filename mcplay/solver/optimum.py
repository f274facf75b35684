"""The optimal policy and its values."""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from mcplay.errors import McplayError
from mcplay.games.game import Game
from mcplay.games.policy import deterministic
from mcplay.games.space import Value, shaped
from mcplay.games.table import END, OutcomeTable, ways_to
from mcplay.solver import evaluation

TIE = 1e-9
"""Values closer than this differ by rounding alone."""

_ROUNDING, _WORST_ROUNDING = 1e-12, 1e-7  # relative


class NoOptimumError(McplayError):
    """At γ = 1 with no time limit, the game has no finite best return."""


@dataclass(frozen=True, eq=False, repr=False)
class Solution:
    """A solved game. With a time limit, values are those with all of the time still to run."""

    game: Game
    table: OutcomeTable
    gamma: float
    state_q: np.ndarray  # (states, actions)
    state_actions: np.ndarray  # (states,)

    def __repr__(self) -> str:
        return f"Solution({self.game.name!r}, gamma={self.gamma:g}, value={self.value})"

    @cached_property
    def value(self) -> float:
        """The expected return of perfect play from the start."""
        return start_value(self.table, self.state_q.max(axis=1))

    @cached_property
    def actions(self) -> np.ndarray:
        """(observations,) the number of an optimal action."""
        actions = np.zeros(self.game.observations.size, dtype=np.int64)
        actions[self.table.observed] = self.state_actions
        return actions

    @cached_property
    def policy(self) -> np.ndarray:
        """(observations, actions) the optimal policy as chances."""
        return deterministic(self.actions, self.table.n_actions)

    @cached_property
    def flat_q(self) -> np.ndarray:
        """(observations, actions) Q*."""
        return self.observed_q(None)

    @cached_property
    def gaps(self) -> np.ndarray:
        """(observations, actions) what each action costs, next to the best one."""
        with np.errstate(invalid="ignore"):
            gaps = self.flat_q.max(axis=1, keepdims=True) - self.flat_q
        return np.where(gaps > TIE, gaps, 0.0)

    @property
    def q(self) -> np.ndarray:
        """Q*, indexed by Gymnasium's observation, then action. NaN where play never is."""
        return shaped(self.flat_q.copy(), self.game.observations, self.game.actions)

    @property
    def v(self) -> np.ndarray:
        """V*, indexed by Gymnasium's observation."""
        return shaped(self.flat_q.max(axis=1), self.game.observations)

    def act(self, observation: Any) -> Value:
        return self.game.actions.value(self.actions[self.game.state(observation)])

    def observed_q(self, first: np.ndarray | None) -> np.ndarray:
        """Q* by observation, with look-alike states weighed as episodes from `first` meet them."""
        table = self.table
        weights = np.ones((table.n_states, 1))
        if len(table.entries) < table.n_states:
            met, _ = evaluation.visits(table, self.policy[table.observed], None, first)
            weights = met.sum(axis=1, keepdims=True)
        q = evaluation.by_observation(table, self.game.observations.size, self.state_q, weights)
        return q.round(12)


def start_value(table: OutcomeTable, v: np.ndarray) -> float:
    starts = table.start > 0
    return round(float(table.start[starts] @ v[starts]), 10) + 0.0


def solve(game: Game, gamma: float = 1.0) -> Solution:
    return _solve(game, float(gamma))


@lru_cache(maxsize=32)
def _solve(game: Game, gamma: float) -> Solution:
    table = game.require_table("An exact solution")
    steps = evaluation.horizon(table, game.time_limit)
    q, actions = _iterate_values(table, gamma, steps) if steps else _iterate_policies(table, gamma)
    solution = Solution(game, table, gamma, q, actions)
    if not np.isfinite(solution.value):
        raise NoOptimumError(
            f"{game.name} has no optimum at γ = 1, as its best episodes need never end. "
            "Give it a time limit, or use γ below 1."
        )
    return solution


def _iterate_values(table: OutcomeTable, gamma: float, steps: int) -> tuple[np.ndarray, np.ndarray]:
    """Value iteration (section 4.4), which after k sweeps is exact for k steps to go."""
    v = np.zeros(table.n_states)
    actions = np.zeros(table.n_states, dtype=np.int64)
    for _ in range(steps):
        q = evaluation.action_values(table, v, gamma)
        actions = _improved(q, actions)
        v, before = _highest(q), v
        if (v == before).all():
            break
    return q, actions


def _iterate_policies(table: OutcomeTable, gamma: float) -> tuple[np.ndarray, np.ndarray]:
    """Policy iteration (section 4.3), from a policy that finishes wherever one can."""

    def values(actions: np.ndarray) -> np.ndarray:
        return evaluation.state_values(table, deterministic(actions, table.n_actions), gamma, None)

    actions = _finishing_actions(table)
    v, slack, scale = values(actions), _ROUNDING, np.abs(table.reward).max()
    finishing, tried = np.isfinite(v), set()
    # A round carries news only one step, so in a large game cheap sweeps carry it further.
    sweeps = math.isqrt(table.n_states) // 4
    while True:
        q = evaluation.action_values(table, v, gamma)
        better = _improved(q, actions, slack, scale)
        if (better == actions).all():
            return q, actions
        for _ in range(sweeps):
            q = evaluation.action_values(table, _highest(q), gamma)
            better = _improved(q, better, slack, scale)
        tried.add(hash(actions.tobytes()))
        after = values(better)
        if np.isfinite(after[finishing]).all() and hash(better.tobytes()) not in tried:
            actions, v = better, after
        elif sweeps:
            sweeps = 0
        elif slack < _WORST_ROUNDING:
            slack *= 10  # the gain may have been rounding's, as between two ways to dawdle
        else:
            return np.full_like(q, np.inf), actions  # improving leads into a loop: the loop pays


def _improved(
    q: np.ndarray, actions: np.ndarray, slack: float = _ROUNDING, scale: float = 0
) -> np.ndarray:
    # An action stays unless it is beaten. Among equals, another could be one that only dawdles.
    current = q[np.arange(len(q)), actions]
    best = _highest(q)
    with np.errstate(invalid="ignore"):  # where every action is -inf, none is beaten
        beaten = np.flatnonzero(best - current > slack * (np.abs(best) + scale))
    actions = actions.copy()
    actions[beaten] = q[beaten].argmax(axis=1)
    return actions


def _highest(q: np.ndarray) -> np.ndarray:
    """`q.max(axis=1)`, which NumPy is many times slower at when the rows are short."""
    return np.ascontiguousarray(q.T).max(axis=0)


def _finishing_actions(table: OutcomeTable) -> np.ndarray:
    """In each state, an action that heads for the end and risks no state that has no way out."""
    safe = np.ones(len(table.pair), dtype=bool)
    while True:
        way = ways_to(table, safe, [END])
        risky = np.append(way < 0, False)[table.next]
        still_safe = np.bincount(table.pair, risky)[table.pair] == 0
        if (still_safe == safe).all():
            return np.maximum(way, 0)
        safe = still_safe
