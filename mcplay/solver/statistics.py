"""A mean of independent samples, and how far it can be trusted."""

import math
from typing import NamedTuple

import numpy as np

from mcplay.mdp.outcomes import OutcomeTable
from mcplay.solver import rounding


def t_margin(samples: np.ndarray) -> float:
    """Half the width of Student's 95% interval for the mean of two or more samples."""
    from scipy.special import stdtrit

    n = len(samples)
    return float(stdtrit(n - 1, 0.975) * samples.std(ddof=1) / math.sqrt(n))


class Mean(NamedTuple):
    """With its 95% interval. No sample gives no mean, and one gives no interval."""

    mean: float | None = None
    low: float | None = None
    high: float | None = None

    @classmethod
    def of(
        cls,
        samples: np.ndarray,
        table: OutcomeTable | None = None,
        least: float = -math.inf,
        most: float = math.inf,
    ) -> "Mean":
        """Student's t interval, cut off at bounds that the true mean is known to keep.

        It is rounded at the scale of the game's `table`, or without one at that of the samples.
        """
        if len(samples) < 2:
            return cls(*samples.tolist())
        mean, margin = float(samples.mean()), t_margin(samples)
        low, high = max(mean - margin, min(least, mean)), min(mean + margin, max(most, mean))
        largest = float(np.abs(samples).max())
        tie = rounding.tie(table, largest) if table else rounding.ROUNDING * largest
        decimals = rounding.decimals(tie) if 0 < tie < math.inf else 0
        return cls(*(round(number, decimals) + 0.0 for number in (mean, low, high)))

    def columns(self, name: str) -> dict[str, float | None]:
        return {name: self.mean, f"{name}_low": self.low, f"{name}_high": self.high}
