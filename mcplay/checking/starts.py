"""Seeing where an episode starts, when code has put the environment there by hand.

Exploring starts are often written `env.reset(); env.unwrapped.s = start`. No observation reports
that, so the Recorder learns where the environment keeps its state, and looks there.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

_GETTERS = ("_get_obs", "get_obs", "_get_observation", "_observation", "_obs", "get_state")
_TRIAL = 200  # observations that a place must agree with, before only resets test it


class StateFinder:
    """`number` turns an observation into its index, or a negative number if it is none."""

    def __init__(self, core: Any, number: Callable[[Any], int]) -> None:
        self._core, self._number = core, number
        getters = [getattr(core, name) for name in _GETTERS if callable(getattr(core, name, None))]
        self._places: list[Callable[[], Any]] = getters
        self._trials = 0
        self._before: dict[str, Any] = {}
        self.on_trial = True

    def test(self, state: int) -> None:
        """Keep only the places that hold `state`, which the environment has just reported."""
        if self._trials == 0:
            self._places += [partial(getattr, self._core, name) for name in vars(self._core)]
        self._places = [place for place in self._places if self._read(place) == state]
        self._trials += 1
        self.on_trial = self._trials < _TRIAL and bool(self._places)
        if not self.on_trial:
            del self._places[1:]

    def remember(self, state: int) -> None:
        """Note how things stand after a reset to `state`."""
        if self._places and self._read(self._places[0]) != state:  # it agreed only by chance
            del self._places[0]
        if not self._places:
            self._before = vars(self._core).copy()

    def start(self, reported: int) -> int | None:
        """The state now, when the last one `reported` may be stale. None if it cannot be seen."""
        for place in self._places:
            state = self._read(place)
            if state != reported:
                return state if state >= 0 else None
        if self._places:
            return reported
        now = vars(self._core)
        untouched = all(now.get(name) is value for name, value in self._before.items())
        return reported if untouched and reported >= 0 else None

    def _read(self, place: Callable[[], Any]) -> int:
        try:
            value = place()
            plain = isinstance(value, int | np.integer | tuple | list | dict | np.ndarray)
            return self._number(value) if plain else -1
        except Exception:  # it is someone's own environment, and only a guess at its insides
            return -1
