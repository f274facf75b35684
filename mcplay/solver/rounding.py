"""Telling a difference from rounding, whether a game pays in billionths or in billions."""

import math
from functools import lru_cache

import numpy as np

from mcplay.mdp.outcomes import OutcomeTable

TIE = 1e-9
"""Values closer than this many units differ by rounding alone."""

NEAR_TIE = 0.02
"""Actions closer than this many units take some 10,000 returns of ±1 unit each to tell apart."""

ROUNDING = 1e-12
"""The share of a value that the solver's arithmetic may get wrong."""


@lru_cache(maxsize=16)
def unit(table: OutcomeTable | None) -> float:
    """The game's scale: its smallest reward or, if less, their range, as a power of ten."""
    if table is None or table.reward_range == (0, 0):
        return 1.0
    low, high = table.reward_range
    if low > 0 or high < 0:
        smallest = min(abs(low), abs(high))
    else:  # a reward such as 0.1 + 0.2 - 0.3 is meant to be 0
        sizes = np.abs(table.reward)
        smallest = sizes[sizes > 5e-16 * max(-low, high)].min()
    if high - low > ROUNDING * smallest:
        smallest = min(smallest, high - low)
    return 10.0 ** max(round(math.log10(smallest)), -290)


def tie(table: OutcomeTable | None, value: float = 0.0) -> float:
    """Values of about that size, if closer than this, differ by rounding alone."""
    scale = unit(table)  # a large one still leaves 10⁹ and 10⁹ + 1 apart
    return max(TIE * min(scale, 1), ROUNDING * max(scale, abs(value)))


def near_tie(table: OutcomeTable | None) -> float:
    return NEAR_TIE * unit(table)


def decimals(tie: float) -> int:
    """How many to round to, so that noise goes and no difference above `tie` does."""
    return 1 - round(math.log10(tie))


def beyond(difference: float, tie: float) -> float:
    """The difference without its noise, and 0 if it is all noise."""
    return round(difference, decimals(tie)) if abs(difference) > tie else 0.0
