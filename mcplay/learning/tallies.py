"""What prediction's compiled core works on. Making these does not load numba."""

from typing import NamedTuple

import numpy as np

SUMS_BY_POWER = (("d", "w"), ("dd", "dw", "ww"), ("ddd", "ddw", "dww", "www"))
"""Sums over episodes of products of d and w, which give a mean, its spread and its skew."""

TALLY = np.dtype(
    [
        *((name, "f8") for names in SUMS_BY_POWER for name in names),
        ("pivot", "f8"),
        ("visits", "f8"),  # that counted
        ("excess", "f8"),  # Σ (importance ratio - 1) over those visits, which should be near 0
        ("excess_squared", "f8"),
        ("peak", "f8"),  # the highest excess that an episode had on its way, even if it then fell
        ("drift", "f8"),  # Σ over episodes of `Estimator.drift`, summed along each
        ("drift_squared", "f8"),
        # The sums of the episode in hand, until its first visit closes them.
        *((name, "f8") for name in ("open_x", "open_w", "open_excess", "open_peak")),
        ("doublings", "i4"),  # d and w are in units of 2**doublings
        ("first_visit", "i4"),  # scratch, for the episode in hand
        ("samples", "i8"),  # episodes that visited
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
    drift: np.ndarray  # (observations,) log E[ρ²]: how much a step there spreads the weights
    gamma: float
    stop: float
    weighted: bool
    every_visit: bool

    @classmethod
    def named(
        cls,
        name: str,
        target: np.ndarray,
        gamma: float,
        visits: str,
        behavior: np.ndarray | None = None,
    ) -> "Estimator":
        """The `behavior` is needed only for judging standard errors."""
        behavior = target if behavior is None else behavior
        chi_squared = ((target - behavior) ** 2 / np.where(behavior > 0, behavior, 1)).sum(axis=1)
        stop = 1 - gamma if name.startswith("discount-aware") else float(name == "per-decision")
        weighted = name.endswith("weighted")
        return cls(target, np.log1p(chi_squared), gamma, stop, weighted, visits == "every")


class Tallies(NamedTuple):
    """What prediction has seen."""

    v: np.ndarray  # (observations + 1,) of TALLY; the last is for the start of an episode
    q: np.ndarray  # (observations, actions) of TALLY
    capped: np.ndarray  # (1,) episodes from the start that the target could play, cut at the cap
    rewards: np.ndarray  # (2,) the least and the greatest that any episode had

    @classmethod
    def empty(cls, n_observations: int, n_actions: int) -> "Tallies":
        v, q = np.zeros(n_observations + 1, TALLY), np.zeros((n_observations, n_actions), TALLY)
        return cls(v, q, np.zeros(1, np.int64), np.array([np.inf, -np.inf]))

    def copy(self) -> "Tallies":
        return Tallies(*(array.copy() for array in self))


def means(tally: np.ndarray) -> np.ndarray:
    """Σx / Σw of each tally. NaN where there is no weight."""
    with np.errstate(invalid="ignore", divide="ignore"):
        # Dividing last rounds once, as a sum done by hand does. Equal returns come back exactly.
        mean = (tally["pivot"] * tally["w"] + tally["d"]) / tally["w"]
    return np.where((tally["d"] == 0) & (tally["w"] > 0), tally["pivot"], mean)
