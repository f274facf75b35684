"""How someone's environment is written: what `step` takes and returns, and where the state is."""

import itertools
import numbers
import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from mcplay.checking.own_words import Parts, parts_of
from mcplay.errors import McplayError, shortened, unknown

Order = tuple[str, ...]

GYMNASIUMS: Order = ("state", "reward", "done", "truncated", "info")
STATE_ALONE = slice(1), slice(0)  # the places of a step that takes a state and no action
BY_HAND = (
    "use log = mcplay.Recorder(), and call log.add(state, action, reward, next_state, done) "
    "after each step"
)
_ROLES = {role: role for role in GYMNASIUMS} | {
    "next_state": "state",
    "new_state": "state",
    "observation": "state",
    "obs": "state",
    "terminated": "done",
    "terminal": "done",
    "_": "info",
}

_PLACES = (
    *("_get_obs", "get_obs", "_get_observation", "_observation", "_obs", "get_state", "getState"),
    *("state", "State", "current_state", "s"),
)
_TRIAL = 200  # observations that a place must agree with
_MOST_PARTS = 1_000  # that are read of an attribute, which may hold a whole table

Place = Callable[[], Any]


def stated_order(returns: Any) -> Order:
    """From text such as "reward, state, done". A state in several values is named for each."""
    words = re.findall(r"\w+", returns.lower()) if isinstance(returns, str) else []
    for word in words:
        if word not in _ROLES:
            raise unknown("returned value", word, _ROLES)
    order = tuple(_ROLES[word] for word in words)
    if order.count("reward") != 1:
        raise McplayError('returns names what step gives, as in returns="reward, state, done".')
    return order


def values_of(result: Any) -> Sequence[Any]:
    """What `step` returned, as a sequence. A dict names its values, which go in the usual order."""
    if not isinstance(result, Mapping):
        return result if isinstance(result, tuple | list) else (result,)
    # By the order of the names, `next_state` overrides `state`.
    named = {role: result[name] for name, role in _ROLES.items() if name in result}
    if not {"state", "reward"} <= named.keys():
        keys = shortened(", ".join(map(str, result)), 80)
        raise McplayError(
            f"step returned a dict of {keys}. Call the keys state, reward and done, or {BY_HAND}."
        )
    # A cut without `done` is found as any other is: the next step begins somewhere else.
    roles = itertools.takewhile(named.__contains__, GYMNASIUMS[:4])
    return [named[role] for role in roles]


def in_gymnasiums_order(result: Sequence[Any], order: Order) -> tuple[Any, ...]:
    """With None for what is not returned."""
    found = dict(zip(order, result, strict=True))
    if order.count("state") > 1:
        found["state"] = tuple(v for v, role in zip(result, order, strict=True) if role == "state")
    return tuple(map(found.get, GYMNASIUMS))


def order_of(values: Sequence[Any], before: Parts, stated: Order | None) -> Order:
    """The usual order if what `step` returned fits it, or else the only one that it fits."""
    usual = [stated] if stated else _usual_orders(len(values), len(before))
    for order in usual:
        if _fits(values, order, before) and (stated or not _looks_swapped(values, before)):
            return order
    others = set(itertools.permutations(usual[0])) if 2 <= len(values) <= 4 and not stated else ()
    fitting = [order for order in others if _fits(values, order, before, strictly=True)]
    if len(fitting) == 1:
        return fitting[0]
    shown = shortened(" ".join(repr(values[0] if len(values) == 1 else values).split()), 80)
    fault = f'That is not "{", ".join(stated)}"' if stated else "It is not clear which is which"
    raise McplayError(
        f"step returned {shown}, and a Recorder needs the reward, and a next state like the one "
        f'before. {fault}. Name the values, as in returns="reward, state, done", or {BY_HAND}.'
    )


def outgrows(values: Sequence[Any], before: Parts) -> bool:
    """Whether `step` returned a state of several parts, after what was taken for one of one."""
    sequences = (value for value in values if isinstance(value, tuple | list | np.ndarray))
    return len(before) == 1 and any(len(parts_of(value)) > 1 for value in sequences)


def _usual_orders(count: int, state_parts: int) -> list[Order]:
    spread = ("state",) * state_parts
    old_gyms = ("state", "reward", "done", "info")
    return [
        old_gyms if count == 4 else GYMNASIUMS[: max(count, 2)],
        GYMNASIUMS[:4],
        (*spread, "reward", "done"),
        (*spread, "reward"),
        ("reward",),  # the environment keeps the state
    ]


def _looks_swapped(values: Sequence[Any], before: Parts) -> bool:
    """Whether a first value of -1 may well be a reward, where states are whole numbers too."""
    three = all(_is_number(value) for value in (*values[:2], before[0]))
    return three and len(values) in (2, 3) and len(before) == 1 and values[0] < 0 <= before[0]


def _fits(values: Sequence[Any], order: Order, before: Parts, strictly: bool = False) -> bool:
    if len(values) != len(order):
        return False
    state, reward, done, truncated, info = in_gymnasiums_order(values, order)
    flags = all(
        flag is None or isinstance(flag, bool | np.bool_) or (not strictly and _is_bit(flag))
        for flag in (done, truncated)
    )
    if not (flags and _is_number(reward)) or isinstance(info, numbers.Real | np.bool_):
        return False
    if isinstance(state, bool | np.bool_) or (isinstance(state, float) and len(before) == 1):
        return type(state) is float and isinstance(reward, float) and not strictly
    if state is None or isinstance(state, str):  # which may stand for the end
        return True
    compound = len(parts_of(state)) > 1
    ends = bool(done) and not strictly and not isinstance(state, float)
    return compound == (len(before) > 1) or ends


def _is_number(value: Any) -> bool:
    value = value.item() if getattr(value, "shape", None) in ((), (1,)) else value
    return isinstance(value, numbers.Real) and not isinstance(value, bool)


def _is_bit(value: Any) -> bool:
    return isinstance(value, numbers.Integral) and value in (0, 1)


def places_of(arguments: Sequence[Any], start: Parts | None) -> tuple[slice | None, slice]:
    """Where the state is among a step's arguments, if it is, and where the action is.

    `start` is the state that `reset` gave, if it gave one.
    """
    state_first, action_first = (slice(-1), slice(-1, None)), (slice(1, None), slice(1))
    first, last = parts_of(arguments[:-1]), parts_of(arguments[1:])
    if len(arguments) <= 1 or (start and len(start) not in (len(first), len(last))):
        return None, slice(None)
    if start and start in (first, last):
        return state_first if start == first else action_first
    return action_first if len(last) > len(first) else state_first


class StateFinder:
    """Sees where an episode starts, when `reset` does not say or code has moved it by hand.

    Exploring starts are often written `env.reset(); env.unwrapped.s = start`. No observation
    reports that, so this learns where the environment keeps its state, and looks there.
    """

    def __init__(self, core: Any) -> None:
        self.core = core
        # Those that have always held the state.
        self.places = [partial(self._look, name) for name in _PLACES]
        self.place: Place | None = None  # the one that is left after the trial
        self._trials = 0
        self._before: dict[str, Any] = {}
        self.on_trial = True

    def test(self, state: Parts) -> None:
        """Keep only the places that hold `state`, which the environment has just reported."""
        if self._trials == 0:
            self.places += [partial(self._look, name) for name in self._attributes()]
        self.places = [place for place in self.places if _read(place) == state]
        self._trials += 1
        self.on_trial = self._trials < _TRIAL and bool(self.places)
        if self.places and not self.on_trial:
            del self.places[1:]
            self.place = self._quickest(*self.places[0].args)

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

    def _look(self, name: str) -> Any:
        found = getattr(self.core, name)
        return found() if _is_getter(name, found) else found

    def _quickest(self, name: str) -> Place:
        """`_look` with nothing left to decide, as it is called for every episode."""
        found = getattr(self.core, name)
        return found if _is_getter(name, found) else partial(getattr, self.core, name)

    def _attributes(self) -> dict[str, Any]:
        return getattr(self.core, "__dict__", {})


def _is_getter(name: str, found: Any) -> bool:
    """`State` may also be the class of the states."""
    return name in _PLACES and callable(found) and not isinstance(found, type)


def _read(place: Place) -> Parts | None:
    try:
        value = place()
        return None if value is None else parts_of(value, _MOST_PARTS)
    except Exception:  # it is someone's own environment, and only a guess at its insides
        return None
