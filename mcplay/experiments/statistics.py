"""A mean over seeds, and how far it can be trusted."""

import math
from typing import NamedTuple

import numpy as np


class Mean(NamedTuple):
    """With its 95% interval. No sample gives no mean, and one gives no interval."""

    mean: float | None = None
    low: float | None = None
    high: float | None = None

    @classmethod
    def of(cls, samples: np.ndarray, least: float = -math.inf, most: float = math.inf) -> "Mean":
        """Student's t interval, cut off at bounds that the true mean is known to keep."""
        n = len(samples)
        if n < 2:
            return cls(*samples.tolist())

        from scipy.special import stdtrit

        mean = float(samples.mean())
        margin = float(stdtrit(n - 1, 0.975) * samples.std(ddof=1) / math.sqrt(n))
        low, high = max(mean - margin, min(least, mean)), min(mean + margin, max(most, mean))
        return cls(*(round(number, 10) + 0.0 for number in (mean, low, high)))

    def columns(self, name: str) -> dict[str, float | None]:
        return {name: self.mean, f"{name}_low": self.low, f"{name}_high": self.high}
