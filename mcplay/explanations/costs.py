"""A cost in words, which must not round to nothing."""

import numpy as np

from mcplay.words import number


def small(cost: float) -> str:
    """At least two significant digits, however small it is."""
    if not 1e-6 <= cost < 2:
        return number(cost)
    return np.format_float_positional(cost, 2, fractional=False, trim="-")
