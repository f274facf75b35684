"""Estimates from tallies, and their standard errors.

A sample's own spread is too small when it has missed a rare return. The exact spread is too small
when the sample has met one too soon. An error bar is the larger of the two. Whatever the shape of
the returns, the chance of lying z such bars from the truth then falls off about as exp(-z² / 2).
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np

from mcplay.words import number

LEAST_EPISODES = 20  # of equal weight
LEAST_WITHOUT_TABLE = 1_000
LEAST_VARIANCE_SEEN = 0.1  # as a share of the exact one
_UNSEEN = 3  # what has not come up in n episodes may still have a chance of 3 / n
_ROUNDING = 1e-11


class Doubt(IntEnum):
    """Why an estimate has no standard error."""

    NONE = 0
    NO_WEIGHT = 1
    CAPPED = 2
    INFINITE = 3
    UNKNOWN = 4
    FEW = 5
    RARE = 6
    ALL_EQUAL = 7

    @property
    def label(self) -> str:
        """For a column of a table."""
        return _WORDS[self][0]

    @property
    def reason(self) -> str:
        return _WORDS[self][1]

    @property
    def note(self) -> str:
        """The reason as a sentence about the start's estimate, with what to try."""
        if self == Doubt.NO_WEIGHT:
            return "No episode followed the target policy to the end, so none has weight."
        if self == Doubt.ALL_EQUAL:
            return f"No standard error: {self.reason}."
        return f"The estimate is unsupported: {self.reason}. {_WORDS[self][2]}".rstrip()


_WORDS = {
    Doubt.NONE: ("", "", ""),
    Doubt.NO_WEIGHT: ("–", "no episode has any weight", ""),
    Doubt.CAPPED: ("cut", "the step cap biases it, by cutting off later rewards", "Raise the cap."),
    Doubt.INFINITE: ("infinite", "its variance is infinite", "Behave more like the target."),
    Doubt.UNKNOWN: ("unknown", "its variance cannot be worked out, and may be huge", ""),
    Doubt.FEW: (
        "too few",
        f"it rests on fewer than {LEAST_EPISODES} episodes of equal weight",
        "Play more episodes.",
    ),
    Doubt.RARE: ("rare", "rare returns that matter may not have come up", "Play more episodes."),
    Doubt.ALL_EQUAL: (
        "all same",
        "every return so far was the same, so no spread can be measured",
        "",
    ),
}


@dataclass(frozen=True)
class Estimates:
    """Arrays of one shape, with NaN for what is not known."""

    estimate: np.ndarray
    standard_error: np.ndarray
    exact: np.ndarray
    samples: np.ndarray  # episodes that visited
    doubt: np.ndarray  # of `Doubt`

    def __repr__(self) -> str:
        return f"Estimates({', '.join(vars(self))}: arrays of shape {self.estimate.shape})"

    @property
    def unsupported(self) -> np.ndarray:
        """Why there is no standard error, in words; "" where there is one."""
        return np.array([doubt.reason for doubt in Doubt], dtype=object)[self.doubt]

    def map(self, function: Callable[[np.ndarray], np.ndarray]) -> "Estimates":
        return Estimates(*map(function, vars(self).values()))

    def cells(self, at: Any) -> list[str]:
        """One estimate, its standard error or in a word why it has none, and its exact value."""
        error = Doubt(self.doubt[at]).label or number(self.standard_error[at])
        return [number(self.estimate[at]), error, number(self.exact[at])]


@np.errstate(all="ignore")
def judge(tally: np.ndarray, variance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Standard errors, NaN where there is none, and each one's `Doubt`.

    `variance` is the exact one of what a visit adds, and NaN if that is not known.
    """
    own, effective = _own_error(tally)
    visits = tally["samples"] + tally["revisits"]
    if_independent = np.sqrt(variance * visits) / np.ldexp(tally["w"], tally["doublings"])
    # One rare event changes all of an episode's visits, so they count as one.
    exact = if_independent * np.sqrt(visits / tally["samples"])
    return _unless(
        np.where(variance == 0, 0.0, np.maximum(own, exact)),
        (~(tally["w"] > 0), Doubt.NO_WEIGHT),
        (variance == 0, Doubt.NONE),
        (np.isinf(variance), Doubt.INFINITE),
        (np.isnan(variance), Doubt.UNKNOWN),
        (effective < LEAST_EPISODES, Doubt.FEW),
        (~(own**2 >= LEAST_VARIANCE_SEEN * if_independent**2), Doubt.RARE),
    )


@np.errstate(all="ignore")
def judge_without_table(
    tally: np.ndarray, on_policy: bool, swing: float
) -> tuple[np.ndarray, np.ndarray]:
    """As `judge`. In the place of the exact spread stands the `swing` of all the returns so far."""
    own, effective = _own_error(tally)
    return _unless(
        np.maximum(own, _UNSEEN * swing / effective),
        (~(tally["w"] > 0), Doubt.NO_WEIGHT),
        (effective < LEAST_EPISODES, Doubt.FEW),
        (own == 0, Doubt.ALL_EQUAL),
        (np.full(tally.shape, not on_policy), Doubt.UNKNOWN),
        (tally["samples"] < LEAST_WITHOUT_TABLE, Doubt.RARE),
    )


def _own_error(tally: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The standard error by the sample alone, and how many equal weights would do as well."""
    # An episode's residual is x - estimate · w, which is d - shift · w.
    shift = tally["d"] / tally["w"]
    squares = tally["dd"] - 2 * shift * tally["dw"] + shift**2 * tally["ww"]
    noise = _ROUNDING * (tally["dd"] + _ROUNDING * tally["pivot"] ** 2 * tally["ww"])
    effective = (tally["w"] ** 2 / tally["ww"]).round(6)
    error = np.sqrt(squares * effective / (effective - 1)) / tally["w"]
    return np.where(squares <= noise, 0.0, error), effective


def _unless(error: np.ndarray, *checks: tuple[np.ndarray, Doubt]) -> tuple[np.ndarray, np.ndarray]:
    """The error, unless the first check that applies has a doubt."""
    doubt = np.select([found for found, _ in checks], [int(doubt) for _, doubt in checks])
    return np.where(doubt == Doubt.NONE, error, np.nan), doubt
