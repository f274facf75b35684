"""Numbering of a game's observations or actions, from 0, as the tables are indexed.

Those that come as arrays, dictionaries or nested tuples are first made flat. A form says how their
numbers are arranged, in plain data so that a save can hold it. A dictionary of forms stands for a
dictionary, a list for a tuple, "2,3" for an array of that shape, and "" for one number.
"""

import itertools
import json
import math
import operator
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from mcplay.errors import McplayError

Arrangement: TypeAlias = "str | list[Arrangement] | dict[str, Arrangement]"


def flattened(value: Any, form: Arrangement) -> list[Any]:
    """The numbers in `value`, in order. A ValueError or TypeError if it has another form."""
    if isinstance(form, dict):
        if set(value) != set(form):
            raise ValueError(value)
        return [number for key in form for number in flattened(value[key], form[key])]
    if isinstance(form, list):
        items = zip(value, form, strict=True)
        return [number for item, inner in items for number in flattened(item, inner)]
    array = np.asarray(value)
    if array.shape != _shape(form):
        raise ValueError(value)
    return array.ravel().tolist()


def arranged(numbers: Iterator[int], form: Arrangement) -> Any:
    """The inverse of `flattened`."""
    if isinstance(form, dict):
        return {key: arranged(numbers, inner) for key, inner in form.items()}
    if isinstance(form, list):
        return tuple(arranged(numbers, inner) for inner in form)
    taken = list(itertools.islice(numbers, math.prod(_shape(form))))
    return np.reshape(taken, _shape(form)) if form else taken[0]


def _shape(form: str) -> tuple[int, ...]:
    return tuple(map(int, form.split(","))) if form else ()


Value = int | tuple[int, ...]

MOST_PARTS = 30
"""The most numbers in one value. Each is an axis of a Q-table, and NumPy has 64."""

TRUTH_VALUES = dict.fromkeys(
    ("true", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar", "sant", "prawda"), "1"
) | dict.fromkeys(("false", "falsch", "faux", "falso", "onwaar", "falskt", "fałsz"), "0")
"""As Python writes them, and as a spreadsheet saves them again in its own language."""


@dataclass(frozen=True)
class Space:
    """A range of whole numbers, or a tuple of them, however an environment arranges those."""

    shape: tuple[int, ...]
    starts: tuple[int, ...]
    is_tuple: bool
    form: str = field(default="", compare=False)  # an `Arrangement` as JSON, unless just a tuple

    def __post_init__(self) -> None:
        # A form may come from a save, so see that it has a place for each number and no more.
        numbers = iter(self.starts)
        try:
            if self.form:
                arranged(numbers, self._form)
        except (TypeError, ValueError, LookupError, AttributeError, RecursionError):
            raise McplayError("The form of the game's states or actions is not valid.") from None
        if self.form and next(numbers, None) is not None:
            raise McplayError("The form of the game's states or actions is too short.")

    @cached_property
    def _form(self) -> Arrangement:
        return json.loads(self.form)

    @classmethod
    def of(cls, *shape: int) -> "Space":
        return cls(shape, (0,) * len(shape), len(shape) > 1)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def index(self, value: Any) -> int:
        """The number of a value as Gymnasium gives it, such as `(13, 2, True)` or `36`."""
        index = 0
        try:
            for part, start, count in zip(self._parts(value), self.starts, self.shape, strict=True):
                if part != int(part) or not start <= part < start + count:
                    raise ValueError(part)
                index = index * count + int(part) - start
        except (TypeError, ValueError, LookupError, OverflowError):
            _refuse_a_reset_pair(value)
            span = f"{self.native(0)} to {self.native(self.size - 1)}"
            message = f"{value!r} is outside this game's range, {span}."
            raise McplayError(" ".join(message.split())) from None
        return index

    def _parts(self, value: Any) -> Any:
        if not self.is_tuple:
            return (value,)
        if not self.form or (isinstance(value, tuple | list) and all(map(np.isscalar, value))):
            return value
        return flattened(value, self._form)

    def value(self, index: int) -> Value:
        """The inverse of `index`, as a number or a flat tuple."""
        parts = map(operator.add, np.unravel_index(index, self.shape), self.starts)
        value = tuple(map(int, parts))
        return value if self.is_tuple else value[0]

    def values(self) -> list[Value]:
        """Every `value`, in order."""
        ranges = [range(s, s + count) for s, count in zip(self.starts, self.shape, strict=True)]
        return list(itertools.product(*ranges) if self.is_tuple else ranges[0])

    def native(self, index: int) -> Any:
        """`value`, arranged as the environment has it: as an array or a dictionary, if it does."""
        value = self.value(index)
        if self.form and isinstance(value, tuple):
            return arranged(iter(value), self._form)
        return value

    def moves(self, space: Any) -> list[Any]:
        """Every value, in the form that an environment with this Gymnasium `space` is given it."""
        return [_typed(self.native(index), space) for index in range(self.size)]

    def parse(self, text: str) -> int:
        """The number of a value written as `13,2,1`, `(13, 2, True)` or `36`."""
        words = re.split(r"[\s,]+", text.lower().strip().strip("()[] "))
        try:
            parts = tuple(int(TRUTH_VALUES.get(word, word)) for word in words)
        except ValueError:
            raise McplayError(f"Cannot read {text!r} as a state.") from None
        return self.index(parts if self.is_tuple or len(parts) > 1 else parts[0])

    def text(self, index: int) -> str:
        """A value as `parse` reads it."""
        value = self.value(index)
        return ",".join(map(str, value)) if isinstance(value, tuple) else str(value)


class NumberCache(dict):
    """Remembers `Space.index`, which is slow because it checks."""

    def __init__(self, space: Space) -> None:
        self._space = space

    def __missing__(self, value: Any) -> int:
        number = self[value] = self._space.index(value)
        return number

    def of(self, value: Any) -> int:
        try:
            return self[value]
        except TypeError:  # an array or a dictionary, which cannot be a key
            return self._space.index(value)


def _typed(value: Any, space: Any) -> Any:
    """With each array in the type that its Gymnasium space has."""
    if isinstance(value, dict):
        return {key: _typed(item, space[key]) for key, item in value.items()}
    if space.shape is None:
        return tuple(map(_typed, value, space.spaces))
    return np.array(value, space.dtype) if space.shape else value


def _refuse_a_reset_pair(value: Any) -> None:
    if isinstance(value, tuple) and len(value) == 2 and isinstance(value[1], dict):
        raise McplayError(
            "That is the pair (observation, info) that reset returns, not a state. "
            "Unpack it: observation, info = env.reset()."
        ) from None


def shaped(flat: np.ndarray, *spaces: Space) -> np.ndarray:
    """A view of `flat` that is indexed by the spaces' own values: `q[observation][action]`."""
    array = flat.reshape([count for space in spaces for count in space.shape])
    starts = tuple(start for space in spaces for start in space.starts)
    plain = not any(starts) and not any(space.is_tuple for space in spaces)
    return array if plain else _ByValue.wrap(array, starts, spaces)


class _ByValue(np.ndarray):
    """An array that takes a space's values as indices.

    Whole numbers begin at `starts`, as in `Discrete(n, start=...)`. The True of `(13, 2, True)` is
    1, where NumPy would take it for a mask. An array or a dictionary that is a value of the first
    of `spaces` stands for its numbers.
    """

    starts: tuple[int, ...] = ()
    spaces: tuple[Space, ...] = ()

    @classmethod
    def wrap(
        cls, array: np.ndarray, starts: tuple[int, ...], spaces: tuple[Space, ...] = ()
    ) -> np.ndarray:
        view = array.view(cls)
        view.starts, view.spaces = starts, spaces
        return view

    def __getitem__(self, key: Any) -> Any:
        plain = np.asarray(self)
        given = self._numbers_in(key)
        keys: Any = tuple(int(k) if isinstance(k, bool | np.bool_) else k for k in given)
        if not all(isinstance(k, int | np.integer) for k in keys):
            return plain[keys]
        if any(self.starts):
            keys = tuple(k - self.starts[axis] for axis, k in enumerate(keys))
            if min(keys, default=0) < 0:
                raise IndexError(f"index {key} is below this table's first, {self.starts}")
        rest = self.starts[len(keys) :]
        whole = self.spaces and len(keys) == len(self.spaces[0].shape)
        spaces = self.spaces[1:] if whole else ()
        if any(rest) or len(rest) > 1 or any(space.form for space in spaces):
            return self.wrap(plain[keys], rest, spaces)
        return plain[keys]

    def _numbers_in(self, key: Any) -> tuple[Any, ...]:
        keys = key if isinstance(key, tuple) else (key,)
        if not self.spaces or all(map(np.isscalar, keys)):
            return keys
        if self.spaces[0].form:
            for value, rest in ((key, ()), (keys[0], keys[1:])):  # q[state] or q[state, action]
                try:
                    return (*np.ravel(self.spaces[0].value(self.spaces[0].index(value))), *rest)
                except McplayError:
                    continue
        _refuse_a_reset_pair(key)
        if isinstance(keys[0], Mapping):
            self.spaces[0].index(keys[0])  # which says what is wrong with it
        return keys

    def copy(self, order: Any = "C") -> Any:
        return self.wrap(np.asarray(self).copy(order), self.starts, self.spaces)

    def __reduce_ex__(self, protocol: Any) -> Any:
        plain = np.asarray(self)  # so that a pickled table opens without mcplay, where it can
        if any(self.starts) or any(space.form for space in self.spaces):
            return self.wrap, (plain, self.starts, self.spaces)
        return plain.__reduce_ex__(protocol)

    def __iter__(self) -> Iterator[Any]:
        return iter(np.asarray(self))

    def __repr__(self) -> str:
        return repr(np.asarray(self))

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return np.asarray(array)[()]
