"""Estimates from tallies, with a standard error only where the sample supports one.

Nothing here sees an exact value, so the judgement is as good in a game that cannot be solved.
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np

from mcplay.learning.tallies import Estimator, means
from mcplay.words import number

# benchmarks/coverage.py measures what these give, on other games than they were chosen on.
LEAST_EPISODES = 20  # of equal weight
MOST_SKEW = 0.3  # of the estimate; a rare return passes once it has come about ten times
MANY_EPISODES = 200  # with fewer, a reward that was met elsewhere may well have been missed here
MOST_MISSING = 0.15  # of the sum that the importance ratios should have
MOST_DRIFT = 0.75  # near 1, the ratios' variance becomes infinite
SETTLED_PEAK, MOST_PEAK = 0.15, 0.8  # the highest ratio, over the root of the sum of squares
_ROUNDING = 1e-11


class Doubt(IntEnum):
    """Why an estimate has no standard error."""

    NONE = 0
    NO_WEIGHT = 1
    CAPPED = 2
    FEW = 3
    MISSING = 4
    UNEVEN = 5
    ALL_EQUAL = 6
    SKEWED = 7
    LONG = 8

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
        advice = "Raise the cap." if self == Doubt.CAPPED else "Play more episodes."
        if self in (Doubt.MISSING, Doubt.UNEVEN, Doubt.LONG):
            advice = "Behave more like the target, or play more."
        return f"The estimate is unsupported: {self.reason}. {advice}"


_WORDS = {
    Doubt.NONE: ("", ""),
    Doubt.NO_WEIGHT: ("–", "no episode has any weight"),
    Doubt.CAPPED: ("cut", "the step cap biases it, by cutting off later rewards"),
    Doubt.FEW: ("too few", f"it rests on fewer than {LEAST_EPISODES} episodes"),
    Doubt.MISSING: (
        "missed",
        "the importance ratios average less than 1, so episodes that matter have not come up",
    ),
    Doubt.UNEVEN: ("uneven", "a few episodes carry nearly all the weight"),
    Doubt.ALL_EQUAL: ("all same", "every return so far was the same, so no spread can be measured"),
    Doubt.SKEWED: ("rare", "it hangs on rare returns, which have come too seldom"),
    Doubt.LONG: ("too long", "the long episodes are too rarely on target to be weighed"),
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


def judge(
    tally: np.ndarray,
    how: Estimator,
    rewards: np.ndarray,
    cannot_vary: np.ndarray,
    capped: bool = False,
) -> tuple[np.ndarray, np.ndarray]:
    """Standard errors, NaN where unsupported, and each one's `Doubt`.

    `rewards` are the least and the greatest in the whole sample. `cannot_vary` is where
    the game's rules allow the target policy one return only.
    """
    with np.errstate(all="ignore"):
        # An episode's residual is x - estimate · w, which is d - shift · w.
        shift = tally["d"] / tally["w"]
        squares = tally["dd"] - 2 * shift * tally["dw"] + shift**2 * tally["ww"]
        cubes = tally["ddd"] - 3 * shift * tally["ddw"] + 3 * shift**2 * tally["dww"]
        cubes -= shift**3 * tally["www"]
        noise = _ROUNDING * (tally["dd"] + _ROUNDING * tally["pivot"] ** 2 * tally["ww"])
        no_spread = squares <= noise
        effective = tally["w"] ** 2 / tally["ww"]  # how many equal weights would do as well
        error = np.sqrt(squares * effective / (effective - 1)) / tally["w"]

        missed, uneven, too_long, shortfall = _faults_of_the_ratios(tally)
        # Skew is understated just when the ratios fall short, as both lack the same episodes.
        skew = np.abs(cubes) / squares**1.5 * (1 + shortfall)
        weighed = np.minimum(effective, tally["visits"] ** 2 / tally["excess_squared"])
        one_surprise = (rewards[1] - rewards[0]) / weighed
        fragile = (weighed < MANY_EPISODES) & (one_surprise > error)
        certain = cannot_vary & no_spread & _gives_a_fixed_return_back(tally, how)
        checks = [
            (~(tally["w"] > 0), Doubt.NO_WEIGHT),
            (np.full(tally.shape, capped), Doubt.CAPPED),
            (certain, Doubt.NONE),
            (tally["samples"] < LEAST_EPISODES, Doubt.FEW),
            (missed, Doubt.MISSING),
            (uneven | (effective < LEAST_EPISODES - 1e-6), Doubt.UNEVEN),
            (too_long, Doubt.LONG),
            (no_spread, Doubt.ALL_EQUAL),
            (fragile | ~(skew <= MOST_SKEW), Doubt.SKEWED),
        ]
    doubt = np.select([found for found, _ in checks], [int(doubt) for _, doubt in checks])
    return np.where(doubt == Doubt.NONE, np.where(certain, 0.0, error), np.nan), doubt


def _faults_of_the_ratios(tally: np.ndarray) -> tuple[np.ndarray, ...]:
    """Where the importance ratios fall short, are too uneven, and have too heavy a tail; and by
    how many standard errors they fall short while they have not settled.

    The tail is told from the lengths of all episodes, with weight or without. The weights cannot
    tell it, as a sample that has missed the tail is the one that looks best.
    """
    missing = -tally["excess"] / tally["visits"]
    noise = np.sqrt(tally["excess_squared"]) / tally["visits"]
    peak = tally["peak"] / tally["visits"] / noise
    settled = ~(peak > SETTLED_PEAK)  # the highest ratios have come up many times
    mean_drift = tally["drift"] / tally["samples"]
    drift_variance = tally["drift_squared"] / tally["samples"] - mean_drift**2

    missed = missing > np.minimum(MOST_MISSING, np.where(settled, 4, 2.5) * noise)
    uneven = (noise**-2 < LEAST_EPISODES) | (peak > MOST_PEAK)
    too_long = (drift_variance > MOST_DRIFT**2) & ~settled
    off_policy = ~_on_policy(tally)
    shortfall = np.where(off_policy & ~settled, np.maximum(missing / noise, 0), 0)
    return missed & off_policy, uneven & off_policy, too_long & off_policy, shortfall


def _on_policy(tally: np.ndarray) -> np.ndarray:
    """Where every ratio was 1."""
    return tally["excess_squared"] <= 1e-18 * tally["visits"] ** 2


def _gives_a_fixed_return_back(tally: np.ndarray, how: Estimator) -> np.ndarray:
    """Where, if every return is the same, the estimate is that return whatever the weights."""
    # Flat partial returns give weight to an episode that never got as far as its reward.
    weighed = (tally["excess"] > -tally["visits"]) & (min(how.stop, 1 - how.gamma) == 0)
    return _on_policy(tally) | (how.weighted and not how.stop) | (weighed & (means(tally) == 0))
