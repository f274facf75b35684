"""The exact quantities that a prediction's estimates close in on.

When episodes are cut, a state is worth less or more according to the time left on arriving. Its
estimate then averages those values over the times at which the behaviour's counted visits come.
States that look alike share an estimate in the same way.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mcplay.mdp.game import Game
from mcplay.mdp.outcomes import END, OutcomeTable
from mcplay.solver import evaluation, rounding

_MOST_STEPS = 10_000  # to follow one at a time
_MOST_CELLS = 10_000_000  # of an array by time and pair
_MOST_WORK = 3e9  # multiplications, to tell first visits from later ones


class Timed(NamedTuple):
    """Exact values, and the chances of the counted visits that they average over."""

    v: np.ndarray  # (observations,)
    q: np.ndarray  # (observations, actions)
    start: float  # of episodes that are cut at the cap
    states: np.ndarray  # (times, states)
    pairs: np.ndarray  # (times, states, actions)


@dataclass(frozen=True, eq=False)
class Estimands:
    """Policies here are indexed by the table's states."""

    game: Game
    table: OutcomeTable
    target: np.ndarray
    behavior: np.ndarray
    gamma: float
    every_visit: bool
    start: np.ndarray  # (states,) where the episodes that the start's estimate is about begin
    first_pairs: np.ndarray  # (states, actions) the chance of each first pair, over all episodes
    explored: np.ndarray  # (states,) the chance that an episode is an exploring start there
    cap: int

    @property
    def steps(self) -> int:
        """The most that an episode can have."""
        return min(self.cap, self.table.longest or self.cap)

    @cached_property
    def of_start(self) -> float:
        """The policy's value in the game, of which a time limit is a part and a cap is not."""
        steps = evaluation.horizon(self.table, self.game.time_limit)
        v = evaluation.state_values(self.table, self.target, self.gamma, steps)
        return float(self._tidy(self.start[self.start > 0] @ v[self.start > 0]))

    def of_states(self, any_cut: bool) -> tuple[np.ndarray, np.ndarray]:
        """V by observation and Q by observation and action. NaN where it is out of reach."""
        if self.timed:
            return self.timed.v, self.timed.q
        v, q = self._untimed
        return (np.full_like(v, np.nan), np.full_like(q, np.nan)) if any_cut else (v, q)

    @cached_property
    def _untimed(self) -> tuple[np.ndarray, np.ndarray]:
        later = evaluation.state_values(self.table, self.target, self.gamma, None)
        q = evaluation.action_values(self.table, later, self.gamma)
        met = np.ones_like(q)
        if len(self.table.entries) < self.table.n_states:
            met, _ = evaluation.visits(self.table, self.behavior, None, self.first_pairs)
        return self._by_observation(self._v(q), met.sum(axis=1)), self._by_observation(q, met)

    @cached_property
    def timed(self) -> Timed | None:
        """None if following the episodes step by step would take too long."""
        table, steps = self.table, self.steps
        if steps > _MOST_STEPS or (pairs := self._visits_by_time(steps)) is None:
            return None
        times, states = len(pairs), pairs.sum(axis=2)

        q, later = np.zeros_like(pairs), np.zeros(table.n_states)
        for t in range(steps - 1, -1, -1):  # past `times`, the behaviour has all but surely ended
            q[min(t, times - 1)] = evaluation.action_values(table, later, self.gamma)
            later = self._v(q[min(t, times - 1)])
        q[:, ~table.legal] = 0
        v = self._v(q)

        time_matters = not np.allclose(q, q[0], rtol=1e-10, atol=rounding.tie(table) / 10)
        if time_matters and table.has_cycles and not self.every_visit:
            work = times * table.n_states * (2 * len(table.pair) + times * table.n_actions)
            if work > _MOST_WORK:
                return None
            states, pairs = self._first_visits(states, pairs)
        v, q = _average(v, states), np.where(table.legal, _average(q, pairs), np.nan)
        v, q = self._by_observation(v, states.sum(0)), self._by_observation(q, pairs.sum(0))
        return Timed(v, q, float(self.start @ later), states, pairs)

    def _visits_by_time(self, steps: int) -> np.ndarray | None:
        """(times, states, actions) the chance that the behaviour is at that pair at that time."""
        table, visits = self.table, [self.first_pairs]
        while len(visits) < steps and visits[-1].sum() > 1e-13:
            if len(visits) * table.legal.size > _MOST_CELLS:
                return None
            leaving = visits[-1].ravel()[table.pair] * table.chance
            arriving = np.bincount(table.next - END, leaving, table.n_states + 1)[1:]
            visits.append(arriving[:, None] * self.behavior)
        return np.array(visits)

    def _first_visits(self, states: np.ndarray, pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Visits by time, less those that come back from a first visit at an earlier time."""
        back = self._returning(len(pairs))
        state_back, pair_back = (back * self.behavior).sum(axis=2), back * self.behavior
        # An episode's first action need not be the behaviour's, so it comes back in its own way.
        states, pairs = states - (back * self.first_pairs).sum(axis=2), pairs.copy()
        for t in range(1, len(pairs)):
            states[t] -= np.einsum("ks,ks->s", states[1:t], state_back[t - 1 : 0 : -1])
            pairs[t] -= np.einsum("ksa,ksa->sa", pairs[:t], pair_back[t:0:-1])
        return np.maximum(states, 0), np.maximum(pairs, 0)

    def _returning(self, times: int) -> np.ndarray:
        """(times, states, actions) the chance of being in a pair's state that long after it."""
        from scipy.sparse import csr_array

        table, n = self.table, self.table.n_states
        on = table.next != END
        pair, state, following = table.pair[on], table.state[on], table.next[on]
        chance = table.chance[on]
        move = csr_array((chance * self.behavior.ravel()[pair], (state, following)), shape=(n, n))
        move.eliminate_zeros()
        back, between = np.zeros((times, table.legal.size)), np.eye(n)
        for k in range(1, times):
            back[k] = np.bincount(pair, chance * between[following, state], table.legal.size)
            between = move @ between
        return back.reshape(times, *table.legal.shape)

    def _v(self, q: np.ndarray) -> np.ndarray:
        return (self.target * np.where(self.target > 0, q, 0)).sum(axis=-1)

    def _by_observation(self, values: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return self._tidy(
            evaluation.by_observation(self.table, self.game.shape[0], values, weights)
        )

    def _tidy(self, values: np.ndarray) -> np.ndarray:
        decimals = rounding.decimals(rounding.tie(self.table))
        return np.where(np.isfinite(values), values, math.nan).round(decimals)


def _average(values: np.ndarray, visits: np.ndarray) -> np.ndarray:
    """Over time. What is never visited gets its value with all the time left."""
    total = visits.sum(axis=0)
    return np.divide((values * visits).sum(axis=0), total, out=values[0].copy(), where=total > 0)
