"""Numbering of a game's observations or actions, from 0, as the tables are indexed."""

import math
import operator
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from mcplay.errors import McplayError

Value = int | tuple[int, ...]


@dataclass(frozen=True)
class Space:
    """One of Gymnasium's `Discrete` spaces, or a tuple of them, as `MultiDiscrete` also is."""

    shape: tuple[int, ...]
    starts: tuple[int, ...]
    is_tuple: bool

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
            parts = value if self.is_tuple else (value,)
            for part, start, count in zip(parts, self.starts, self.shape, strict=True):
                if part != int(part) or not start <= part < start + count:
                    raise ValueError(part)
                index = index * count + int(part) - start
        except (TypeError, ValueError, OverflowError):
            span = f"{self.value(0)} to {self.value(self.size - 1)}"
            raise McplayError(f"{value!r} is outside this game's range, {span}.") from None
        return index

    def value(self, index: int) -> Value:
        """The inverse of `index`."""
        parts = map(operator.add, np.unravel_index(index, self.shape), self.starts)
        value = tuple(map(int, parts))
        return value if self.is_tuple else value[0]

    def moves(self, space: Any) -> list[Any]:
        """Every value, in the form that an environment with this Gymnasium `space` is given it."""
        values = map(self.value, range(self.size))
        return [np.array(v, space.dtype) if hasattr(space, "nvec") else v for v in values]

    def parse(self, text: str) -> int:
        """The number of a value written as `13,2,1`, `(13, 2, True)` or `36`."""
        words = re.split(r"[\s,]+", text.lower().strip().strip("()[] "))
        try:
            parts = tuple(int({"true": "1", "false": "0"}.get(word, word)) for word in words)
        except ValueError:
            raise McplayError(f"Cannot read {text!r} as a state.") from None
        return self.index(parts if self.is_tuple or len(parts) > 1 else parts[0])

    def text(self, index: int) -> str:
        """A value as `parse` reads it."""
        value = self.value(index)
        return ",".join(map(str, value)) if isinstance(value, tuple) else str(value)


def shaped(flat: np.ndarray, *spaces: Space) -> np.ndarray:
    """A view of `flat` that is indexed by the spaces' own values: `q[observation][action]`."""
    array = flat.reshape([count for space in spaces for count in space.shape])
    starts = tuple(start for space in spaces for start in space.starts)
    plain = not any(starts) and not any(space.is_tuple for space in spaces)
    return array if plain else _ByValue.wrap(array, starts)


class _ByValue(np.ndarray):
    """An array that takes a space's values as indices.

    Whole numbers begin at `starts`, as in `Discrete(n, start=...)`. The True of `(13, 2, True)` is
    1, where NumPy would take it for a mask.
    """

    starts: tuple[int, ...] = ()

    @classmethod
    def wrap(cls, array: np.ndarray, starts: tuple[int, ...]) -> np.ndarray:
        view = array.view(cls)
        view.starts = starts
        return view

    def __getitem__(self, key: Any) -> Any:
        plain = np.asarray(self)
        given = key if isinstance(key, tuple) else (key,)
        keys: Any = tuple(int(k) if isinstance(k, bool | np.bool_) else k for k in given)
        if not all(isinstance(k, int | np.integer) for k in keys):
            return plain[keys]
        if any(self.starts):
            keys = tuple(k - self.starts[axis] for axis, k in enumerate(keys))
            if min(keys, default=0) < 0:
                raise IndexError(f"index {key} is below this table's first, {self.starts}")
        rest = self.starts[len(keys) :]
        return self.wrap(plain[keys], rest) if any(rest) or len(rest) > 1 else plain[keys]

    def copy(self, order: Any = "C") -> Any:
        return self.wrap(np.asarray(self).copy(order), self.starts)

    def __reduce_ex__(self, protocol: Any) -> Any:
        plain = np.asarray(self)  # so that a pickled table opens without mcplay, where it can
        if any(self.starts):
            return self.wrap, (plain, self.starts)
        return plain.__reduce_ex__(protocol)

    def __iter__(self) -> Iterator[Any]:
        return iter(np.asarray(self))

    def __repr__(self) -> str:
        return repr(np.asarray(self))

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return np.asarray(array)[()]
