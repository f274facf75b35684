"""Solving v = r + Pv, where P is given by its entries and its rows sum to at most 1."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

DENSE_UP_TO = 300  # states; below it, importing SciPy takes longer than it saves
_ELIMINATED_UP_TO = 2_000  # states
_LONGEST_TRUSTED = 1e6  # expected steps; each tenfold costs an ordinary solver one of 16 digits
_LEAK = 1e-13
_COUNTED_UP_TO = 10_000  # entries; beyond, SciPy's quicker product repays importing it

Product = Callable[[np.ndarray], np.ndarray]


class Chain(NamedTuple):
    """Where a policy goes, and what it earns."""

    rows: np.ndarray
    columns: np.ndarray
    chances: np.ndarray
    reward: np.ndarray  # (states,) expected on the next step
    ending: np.ndarray  # (states,) 1 - the row's sum, found without subtracting

    def dense(self) -> np.ndarray:
        matrix = np.zeros((len(self.reward),) * 2)
        np.add.at(matrix, (self.rows, self.columns), self.chances)
        return matrix

    def reversed(self, start: np.ndarray) -> "Chain":
        """The chain whose values are this one's visits, from `start`."""
        return self._replace(rows=self.columns, columns=self.rows, reward=start)

    def backward(self) -> Product:
        """v → Pv: what lies a step ahead of each state."""
        return product(self.rows, self.columns, self.chances, (len(self.reward),) * 2)

    def forward(self) -> Product:
        """d → dP: where play is a step later."""
        return product(self.columns, self.rows, self.chances, (len(self.reward),) * 2)


def product(
    rows: np.ndarray, columns: np.ndarray, entries: np.ndarray, shape: tuple[int, ...]
) -> Product:
    """A function that multiplies a vector by the matrix that has these entries."""
    if len(entries) <= _COUNTED_UP_TO:
        return lambda vector: np.bincount(rows, entries * vector[columns], shape[0])

    from scipy import sparse

    return sparse.csr_array((entries, (rows, columns)), shape=shape).dot


def to_the_end(chain: Chain) -> np.ndarray:
    """r + Pr + P²r + …, for a chain that ends with certainty."""
    v, steps = factorise(chain)
    longest = steps.max() if np.all(steps > 0.5) else math.inf
    if longest > _LONGEST_TRUSTED and len(v) <= _ELIMINATED_UP_TO:
        return _eliminate(chain)
    if longest > 1 / _LEAK:  # no digit is left; a slight discount keeps at least the sign right
        return factorise(chain._replace(chances=chain.chances * (1 - _LEAK)))[0]
    return v


def visits(chain: Chain, start: np.ndarray) -> np.ndarray:
    """start + start·P + start·P² + …; NaN or worse if the chain all but never ends."""
    return factorise(chain.reversed(start))[0]


def within(chain: Chain, steps: int) -> np.ndarray:
    """The first `steps` terms of that sum."""
    n = len(chain.reward)
    if n <= DENSE_UP_TO and steps > 20 * n + 1000:  # by repeated squaring
        step = np.block([[chain.dense(), chain.reward[:, None]], [np.zeros(n), 1]])
        return np.linalg.matrix_power(step, steps)[:n, n]
    v, ahead = np.zeros(n), chain.backward()
    for _ in range(steps):
        v, before = chain.reward + ahead(v), v
        if (v == before).all():
            break
    return v


def factorise(chain: Chain) -> np.ndarray:
    """(2, states) the values and the expected numbers of steps; NaN if rounding hides the end."""
    n = len(chain.reward)
    sides = np.column_stack([chain.reward, np.ones(n)])
    if n <= DENSE_UP_TO:
        try:
            return np.linalg.solve(np.eye(n) - chain.dense(), sides).T
        except np.linalg.LinAlgError:
            return np.full((2, n), math.nan)

    from scipy import sparse
    from scipy.sparse.linalg import splu

    onward = sparse.coo_array((chain.chances, (chain.rows, chain.columns)), shape=(n, n))
    try:
        return splu(sparse.csc_array(sparse.eye_array(n) - onward)).solve(sides).T
    except RuntimeError:  # it is singular
        return np.full((2, n), math.nan)


@np.errstate(all="ignore")
def _eliminate(chain: Chain) -> np.ndarray:
    """Remove one state at a time, as Grassmann, Taksar and Heyman do.

    No chance is ever subtracted from another, so a way out of 1e-20 is not lost to rounding.
    """
    p, n = np.column_stack([chain.ending, chain.dense()]), len(chain.reward)
    reward = chain.reward.copy()
    for k in reversed(range(n)):
        onward = p[k, : k + 1]  # to the end or an earlier state; the rest is coming back to k
        leaving = onward.sum()
        onward /= leaving
        reward[k] /= leaving
        arriving = np.flatnonzero(p[:k, k + 1])
        reward[arriving] += p[arriving, k + 1] * reward[k]
        p[arriving, : k + 1] += p[arriving, k + 1, None] * onward
    for k in range(1, n):
        reward[k] += p[k, 1 : k + 1] @ reward[:k]
    return reward
