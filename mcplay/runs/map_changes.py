"""What a run remembers of the maps that it has been moved from."""

from typing import NamedTuple

import numpy as np

from mcplay.runs.history import History


class MapChange(NamedTuple):
    episode: int
    optimum_before: float  # of the map that was left; NaN if it had none


class Recovery(NamedTuple):
    """The history since the latest change, counted from there.

    A run's own checkpoints are by then so far apart that a recovery can fall between two.
    """

    totals_before: np.ndarray
    history: History

    def copy(self) -> "Recovery":
        return Recovery(self.totals_before, self.history.copy())
