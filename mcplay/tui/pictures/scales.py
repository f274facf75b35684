"""The upright axis of a chart: where a value lies on it, and which values get a label."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

_WIDE = 60  # values beyond this, as on the cliff, span too many tenfolds for an even axis


@dataclass(frozen=True)
class Scale:
    bend: Callable[[np.ndarray], np.ndarray]
    low: float  # bent
    high: float
    ticks: list[float]  # the most wanted first

    def share(self, values: np.ndarray) -> np.ndarray:
        """0 at the top and 1 at the bottom."""
        return (self.high - self.bend(values)) / (self.high - self.low)

    @classmethod
    def fitting(cls, values: np.ndarray, rows: int) -> "Scale":
        low, high = (float(values.min()), float(values.max())) if len(values) else (-1.0, 1.0)
        if high - low > _WIDE and low < -_WIDE and high < _WIDE:
            ticks = [sign * tick for tick in _tenfolds(10, max(-low, high)) for sign in (-1, 1)]
            return cls(np.arcsinh, math.asinh(low), math.asinh(high), [*ticks, 0])
        if high - low < (least := 0.02 * max(abs(high), 0.1)):
            low, high = low - least, high + least
        rough = (high - low) / max(rows / 2, 2)
        unit = 10 ** math.floor(math.log10(rough))
        step = next(unit * m for m in (1, 2, 5, 10) if unit * m >= rough * 0.7)
        steps = range(math.ceil(low / step), math.floor(high / step) + 1)
        return cls(np.asarray, low, high, [round(n * step, 12) for n in steps])

    @classmethod
    def logarithmic(cls, values: np.ndarray) -> "Scale":
        """For amounts that fall towards 0, which gets the bottom row."""
        some = values[values > 0]
        low, high = (float(some.min()), float(some.max())) if len(some) else (0.1, 1.0)
        floor = min(low / 3, high / 10) if len(some) < len(values) else min(low, high / 10)

        def bend(amounts: np.ndarray) -> np.ndarray:
            return np.log10(np.where(amounts > 0, amounts, floor))

        ticks = [0.0] * (len(some) < len(values)) + _tenfolds(floor, high)
        return cls(bend, math.log10(floor), math.log10(high), ticks)


def _tenfolds(low: float, high: float) -> list[float]:
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    steps = (1, 3) if high > 30 * low else (1, 2, 5, 4, 3)
    return [tick for m in steps for p in powers if low <= (tick := float(f"{m}e{p}")) <= high]
