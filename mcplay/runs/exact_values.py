"""The exact values that a prediction's estimates close in on, and their exact variances.

When episodes are cut, a state is worth less or more according to the time left on arriving. Its
estimate then averages those values over the times at which the behaviour's counted visits come.
States that look alike share an estimate in the same way.

A visit gives a weighted return X and a weight W, by the backward pass of `kernels.prediction`. Its
error D is X - v·W for a weighted estimator and X - v for the others, and U is W - 1. Both average
0. Like values, their second moments follow from those of the next step.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from mcplay.mdp.game import Game
from mcplay.mdp.outcomes import END, OutcomeTable, ways_to
from mcplay.solver import evaluation, linear, rounding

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
class ExactValues:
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
        met = evaluation.look_alike_weights(self.table, self.behavior, self.first_pairs)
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


class Variances(NamedTuple):
    start: np.ndarray  # (1,)
    v: np.ndarray  # (observations,)
    q: np.ndarray  # (observations, actions)

    @classmethod
    def full(cls, shape: tuple[int, int], value: float) -> "Variances":
        return cls(np.full(1, value), np.full(shape[0], value), np.full(shape, value))


class _Moments(NamedTuple):
    """Of each state, or of each pair. NaN stands for one that is infinite."""

    value: np.ndarray
    dd: np.ndarray  # E[D²]
    du: np.ndarray  # E[D·U]
    uu: np.ndarray  # E[U²]


@lru_cache(maxsize=5)  # one for each estimator
@np.errstate(all="ignore")
def exact_variances(of: ExactValues, stop: float, weighted: bool) -> Variances:
    """Averaged, as the exact values are, over the times and states of the visits."""
    table, rule = of.table, _Recursion(of, stop, weighted)
    v, q = (exact[table.observed] for exact in of.of_states(any_cut=False))
    if of.timed:
        states, pairs, backwards = of.timed.states, of.timed.pairs, rule.step_by_step()
    else:
        pairs = evaluation.visits(table, of.behavior, None, of.first_pairs)[0][None] + 1e-100
        states, backwards = pairs.sum(axis=2), iter([(0, *rule.to_the_end())])

    v_sums, q_sums = np.zeros_like(v), np.zeros_like(q)
    for t, of_states, of_pairs in backwards:
        if t < len(pairs):
            usual = np.maximum(states[t] - (of.explored if t == 0 else 0), 0)
            v_sums += _times(usual, rule.about(of_states, v))
            q_sums += _times(pairs[t], rule.about(of_pairs, q))
    # What is left is the first step, at which an exploring start takes any action.
    any_action = table.legal / table.legal.sum(axis=1, keepdims=True)
    v_sums += _times(of.explored, rule.about(rule.of_states(of_pairs, any_action), v))
    start = _times(of.start, of_states.value).sum()

    def averaged(sums: np.ndarray, visits: np.ndarray) -> np.ndarray:
        return evaluation.by_observation(table, of.game.shape[0], sums / (visits + 1e-300), visits)

    found = (
        _times(of.start, rule.about(of_states, start)).sum(keepdims=True),
        averaged(v_sums, states.sum(axis=0)),
        averaged(q_sums, pairs.sum(axis=0)),
    )
    return Variances(*(np.where(np.isfinite(each), np.maximum(each, 0), np.inf) for each in found))


class _Recursion:
    def __init__(self, of: ExactValues, stop: float, weighted: bool) -> None:
        self.of, self.table, self.weighted = of, of.table, weighted
        self.kept = 1 - stop  # the share of the next step's weight that a pair takes over
        self.tie = rounding.tie(of.table)

    def of_pairs(self, later: _Moments) -> _Moments:
        """D = surprise + γ·D' + lever·U', and U = kept·U', where ' is of the next state."""
        table, gamma, kept = self.table, self.of.gamma, self.kept
        v, dd, du, uu = (np.append(each, 0.0)[table.next] for each in later)  # END finds the 0

        def expected(by_outcome: np.ndarray) -> np.ndarray:
            sums = np.bincount(table.pair, table.chance * by_outcome, table.legal.size)
            return sums.reshape(table.legal.shape)

        q = expected(table.reward + gamma * v)
        own = q.ravel()[table.pair]
        surprise = self._less(table.reward + gamma * v, own)
        lever = kept * table.reward
        if self.weighted:
            lever = self._less(lever + gamma * v, kept * own)
        levered = _times(lever, uu)
        return _Moments(
            q,
            expected(surprise**2 + gamma**2 * dd + _times(lever, 2 * gamma * du + levered)),
            _times(kept, expected(gamma * du + levered)),
            _times(kept**2, expected(uu)),
        )

    def of_states(self, pairs: _Moments, behavior: np.ndarray) -> _Moments:
        """D = surprise + ρ·(D' + lever·U'), and U = ρ - 1 + ρ·U', where ' is of the pair."""
        target, (q, dd, du, uu) = self.of.target, pairs
        rho = np.where(behavior > 0, target / behavior, 0)
        v = _times(target, q).sum(axis=1, keepdims=True)
        if self.weighted:
            lever = self._less(q, v)
            surprise = _times(rho, lever)
        else:
            lever, surprise = np.zeros_like(q), self._less(_times(rho, q), v)
        levered = _times(lever, uu)
        by_action = (
            surprise**2 + _times(rho**2, dd + _times(lever, 2 * du + levered)),
            surprise * (rho - 1) + _times(rho**2, du + levered),
            (rho - 1) ** 2 + _times(rho**2, uu),
        )
        return _Moments(v[:, 0], *(_times(behavior, each).sum(axis=1) for each in by_action))

    def about(self, moments: _Moments, centre: np.ndarray) -> np.ndarray:
        """The mean square of the error, where the estimate is heading for `centre` instead."""
        off = self._less(moments.value, centre)
        lever = off * self.weighted
        return moments.dd + off**2 + _times(lever, 2 * moments.du + _times(lever, moments.uu))

    def step_by_step(self) -> Iterator[tuple[int, _Moments, _Moments]]:
        """Each time, last first, with the moments of the states and of the pairs then."""
        states, settled = _Moments(*np.zeros((4, self.table.n_states))), False
        for t in reversed(range(self.of.steps)):
            if not settled:
                later, pairs = states, self.of_pairs(states)
                states = self.of_states(pairs, self.of.behavior)
                settled = np.array_equal(states, later, equal_nan=True)
            yield t, states, pairs

    def to_the_end(self) -> tuple[_Moments, _Moments]:
        """With no limit. Each moment is linear in itself, once those before it are known."""
        of = self.of
        v = evaluation.state_values(self.table, of.target, of.gamma, None)
        states = _Moments(np.where(np.isfinite(v), v, np.nan), *np.zeros((3, len(v))))
        fading = {"uu": self.kept**2, "du": self.kept * of.gamma, "dd": of.gamma**2}
        for name, factor in fading.items():
            first_term = getattr(self.of_states(self.of_pairs(states), of.behavior), name)
            states = states._replace(**{name: self._series(first_term, factor)})
        return states, self.of_pairs(states)

    def _series(self, first_term: np.ndarray, factor: float) -> np.ndarray:
        """x = first_term + factor · Σ π²/b · p · x', or NaN where that has no sum."""
        table, of = self.table, self.of
        squared = factor * np.where(of.behavior > 0, of.target**2 / of.behavior, 0)
        used = squared.ravel()[table.pair] > 0

        def leading_to(states: np.ndarray) -> np.ndarray:
            return states | (ways_to(table, used, np.flatnonzero(states)) >= 0)

        if not (first_term.any() and factor):
            return first_term
        infinite = leading_to(~np.isfinite(first_term))
        wanted = leading_to(first_term != 0) & ~infinite
        chain = evaluation.chain_of(table, squared * wanted[:, None], 1.0)
        x, length = linear.factorise(chain._replace(reward=np.where(wanted, first_term, 0)))
        # The same equations sum 1 for each step. Where they make less than 1 of it, it diverges.
        infinite |= leading_to(wanted & ~(length > 0.5))
        return np.where(infinite, np.nan, np.where(wanted, x, 0))

    def _less(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """a - b, without the rounding that a huge moment would magnify."""
        noise = np.maximum(self.tie, rounding.ROUNDING * np.abs(b))
        return np.where(np.abs(a - b) <= noise, 0, a - b)


def _times(factor: np.ndarray | float, moment: np.ndarray) -> np.ndarray:
    """0 times an infinite moment is 0."""
    return np.where(factor == 0, 0, factor * moment)
