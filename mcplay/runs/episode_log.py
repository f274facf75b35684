"""Each training episode's return and length, for a run that is asked to keep them."""

import copy
from collections.abc import Sequence

import numpy as np

from mcplay.errors import McplayError

MAX_LOGGED = 50_000_000
"""The most episodes in a log, at 24 bytes each."""

_ROW = np.dtype([("return", "f8"), ("length", "i8"), ("discounted", "f8")])


def discounted_sum(rewards: Sequence[float], gamma: float) -> float:
    if gamma == 1:
        return sum(rewards)
    G = 0.0
    for reward in reversed(rewards):
        G = gamma * G + reward
    return G


class EpisodeLog:
    def __init__(self) -> None:
        self.rows = np.zeros(0, _ROW)  # by episode; some spare

    def reserve(self, episodes: int) -> None:
        """Make room for that many in all."""
        if episodes > MAX_LOGGED:
            raise McplayError(
                f"A log holds at most {MAX_LOGGED:,} episodes. The curve has no such limit."
            )
        if episodes > len(self.rows):
            rows = np.zeros(min(max(episodes, 2 * len(self.rows)), MAX_LOGGED), self.rows.dtype)
            rows[: len(self.rows)] = self.rows
            self.rows = rows

    def copy(self) -> "EpisodeLog":
        return copy.deepcopy(self)
