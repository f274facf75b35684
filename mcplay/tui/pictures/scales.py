"""The upright axis of a chart: where a value lies on it, and which values get a label."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

_ROUND = (1, 1.5, 2, 2.5, 3, 4, 5, 6, 8)  # what a row may be worth, times a power of ten
_SLACK = 0.15  # of a row: how far a value may lie past an end, and still be drawn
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
        if is_wide(values):
            ticks = [sign * tick for tick in _tenfolds(10, max(-low, high)) for sign in (-1, 1)]
            return cls(np.arcsinh, math.asinh(low), math.asinh(high), [*ticks, 0])
        if high - low < (least := 0.02 * max(abs(high), 0.1)):
            low, high = low - least, high + least
        # Each row stands for a round value, so that the labels are evenly spaced.
        power = math.floor(math.log10((high - low) / (rows - 1)))
        for step in (size * 10.0**p for p in (power, power + 1) for size in _ROUND):
            top = math.ceil(high / step - _SLACK)
            if top - (rows - 1) <= low / step + _SLACK:
                break
        else:  # two rows, for values either side of 0
            return cls(np.asarray, low, high, [])
        levels = range(top, top - rows, -1)
        ticks = [float(f"{n * step:.12g}") for n in levels if rows <= 5 or n % 2 == 0]
        return cls(np.asarray, levels[-1] * step, top * step, ticks)

    @classmethod
    def logarithmic(cls, values: np.ndarray) -> "Scale":
        """For amounts that fall towards 0, which gets the bottom row."""
        some = values[values > 0]
        low, high = (float(some.min()), float(some.max())) if len(some) else (0.1, 1.0)
        floor = min(low / 3, high / 10) if len(some) < len(values) else min(low, high / 10)

        def bend(amounts: np.ndarray) -> np.ndarray:
            return np.log10(np.where(amounts <= 0, floor, amounts))  # NaN stays a gap

        ticks = ([0.0] if len(some) < len(values) else []) + _tenfolds(floor, high)
        return cls(bend, math.log10(floor), math.log10(high), ticks)


def is_wide(values: np.ndarray) -> bool:
    """Whether these need an axis of tenfolds."""
    if not len(values):
        return False
    return bool(np.ptp(values) > _WIDE and values.min() < -_WIDE and values.max() < _WIDE)


def _tenfolds(low: float, high: float) -> list[float]:
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    steps = (1, 3) if high > 30 * low else (1, 2, 5, 4, 3)
    return [tick for m in steps for p in powers if low <= (tick := float(f"{m}e{p}")) <= high]
