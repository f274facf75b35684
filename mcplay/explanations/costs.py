"""A cost in words, which must not round to nothing."""

import numpy as np

from mcplay.words import number


def small(cost: float) -> str:
    """Two significant digits, however many zeros come first."""
    if cost >= 2:
        return number(cost)
    return np.format_float_positional(cost, 2, fractional=False, trim="-")
