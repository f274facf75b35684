"""Seeing where an episode starts, when `reset` does not say or code has moved it by hand.

Exploring starts are often written `env.reset(); env.unwrapped.s = start`. No observation reports
that, so the Recorder learns where the environment keeps its state, and looks there.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from mcplay.checking.own_words import Parts, parts_of

_GETTERS = ("_get_obs", "get_obs", "_get_observation", "_observation", "_obs", "get_state")
_ATTRIBUTES = ("state", "current_state", "s")
_TRIAL = 200  # observations that a place must agree with
_MOST_PARTS = 1_000  # that are read of an attribute, which may hold a whole table

Place = Callable[[], Any]


class StateFinder:
    def __init__(self, core: Any) -> None:
        self._core = core
        getters = [getattr(core, name) for name in _GETTERS if callable(getattr(core, name, None))]
        named = [partial(getattr, core, name) for name in _ATTRIBUTES]
        self.places: list[Place] = getters + named  # that have always held the state
        self.place: Place | None = None  # the one that is left after the trial
        self._trials = 0
        self._before: dict[str, Any] = {}
        self.on_trial = True

    def test(self, state: Parts) -> None:
        """Keep only the places that hold `state`, which the environment has just reported."""
        if self._trials == 0:
            self.places += [partial(getattr, self._core, name) for name in self._attributes()]
        self.places = [place for place in self.places if _read(place) == state]
        self._trials += 1
        self.on_trial = self._trials < _TRIAL and bool(self.places)
        if self.places and not self.on_trial:
            del self.places[1:]
            self.place = self.places[0]

    def note_reset(self, state: Parts | None) -> None:
        if self.on_trial and state is not None:
            self.test(state)
        if not self.places:  # then all that can be seen is whether anything is changed by hand
            self._before = self._attributes().copy()

    def is_untouched(self) -> bool:
        now = self._attributes()
        return all(now.get(name) is value for name, value in self._before.items())

    def moved_from(self, reported: Parts | None) -> Any:
        """The state now, if some place shows another than the one `reported`."""
        for place in self.places:
            if _read(place) not in (reported, None):
                return place()
        return None

    def _attributes(self) -> dict[str, Any]:
        return getattr(self._core, "__dict__", {})


def _read(place: Place) -> Parts | None:
    try:
        value = place()
        return None if value is None else parts_of(value, _MOST_PARTS)
    except Exception:  # it is someone's own environment, and only a guess at its insides
        return None
