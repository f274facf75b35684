"""The exact variance of what one visit adds to an estimate, from the outcome table.

A visit gives a weighted return X and a weight W, by the backward pass of `kernels.prediction`. Its
error D is X - v·W for a weighted estimator and X - v for the others, and U is W - 1. Both average
0. Like values, their second moments follow from those of the next step.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from mcplay.mdp.outcomes import ways_to
from mcplay.runs.estimands import Estimands
from mcplay.solver import evaluation, linear, rounding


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
def exact_variances(of: Estimands, stop: float, weighted: bool) -> Variances:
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
    def __init__(self, of: Estimands, stop: float, weighted: bool) -> None:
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
