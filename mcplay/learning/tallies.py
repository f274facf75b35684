"""What prediction's compiled core works on. Making these does not load numba."""

from typing import NamedTuple

import numpy as np

TALLY = np.dtype(
    [
        # Sums over episodes of d, w and their products, which give a mean and its spread.
        *((name, "f8") for name in ("d", "w", "dd", "dw", "ww")),
        ("pivot", "f8"),
        ("open_x", "f8"),  # the sums of the episode in hand, until its first visit closes them
        ("open_w", "f8"),
        ("doublings", "i4"),  # d and w are in units of 2**doublings
        ("first_visit", "i4"),  # scratch, for the episode in hand
        ("samples", "i8"),  # episodes that visited
        ("revisits", "i8"),  # later visits that counted
    ]
)
"""One predicted value, Σx / Σw, where an episode gives the weighted return x and the weight w.

x is kept as d = x - pivot · w, with the first return as the pivot. Otherwise a small spread
around a large value would be lost to rounding.
"""

UPDATE = np.dtype([(name, "f8") for name in ("G", "W", "weighted_G", "before", "after")])
"""What prediction did to V with one step."""


class Estimator(NamedTuple):
    """One of the five estimators of a target policy's values; see `kernels.prediction.evaluate`."""

    target: np.ndarray  # (observations, actions) π
    gamma: float
    stop: float
    weighted: bool
    every_visit: bool

    @classmethod
    def named(cls, name: str, target: np.ndarray, gamma: float, visits: str) -> "Estimator":
        stop = 1 - gamma if name.startswith("discount-aware") else float(name == "per-decision")
        return cls(target, gamma, stop, name.endswith("weighted"), visits == "every")


class Tallies(NamedTuple):
    """What prediction has seen."""

    v: np.ndarray  # (observations + 1,) of TALLY; the last is for the start of an episode
    q: np.ndarray  # (observations, actions) of TALLY
    returns: np.ndarray  # (2,) the least and the greatest, of episodes that were played elsewhere

    @classmethod
    def empty(cls, n_observations: int, n_actions: int) -> "Tallies":
        v, q = np.zeros(n_observations + 1, TALLY), np.zeros((n_observations, n_actions), TALLY)
        return cls(v, q, np.array([np.inf, -np.inf]))

    def copy(self) -> "Tallies":
        return Tallies(*(array.copy() for array in self))


def means(tally: np.ndarray) -> np.ndarray:
    """Σx / Σw of each tally. NaN where there is no weight."""
    with np.errstate(invalid="ignore", divide="ignore"):
        # Dividing last rounds once, as a sum done by hand does. Equal returns come back exactly.
        mean = (tally["pivot"] * tally["w"] + tally["d"]) / tally["w"]
    return np.where((tally["d"] == 0) & (tally["w"] > 0), tally["pivot"], mean)
