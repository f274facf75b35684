"""States and actions as someone's own code has them, and numbering them when there are no spaces.

Any value is taken apart into a flat tuple of numbers and words, its parts. So `[4, 13]`, `(4, 13)`
and an object with `dealer = 4` and `player = 13` are one state, and changing one in place later
changes nothing that was recorded.
"""

import copy
import enum
import itertools
import math
import numbers
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mcplay.checking.episodes import UNKNOWN
from mcplay.errors import McplayError, shortened
from mcplay.mdp.game import MAX_PAIRS
from mcplay.mdp.space import MOST_PARTS, Space
from mcplay.words import printable

Parts = tuple[Any, ...]
Words = tuple[tuple[str, ...], ...]  # for each part of a state that is no number, what it can be

_DEEPEST = 6


def parts_of(value: Any, most: int | None = None) -> Parts:
    return tuple(itertools.islice(_parts(value, 0), most))


def _parts(value: Any, depth: int) -> Iterator[Any]:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, numbers.Real):
        yield math.trunc(value) if float(value).is_integer() else float(value)
    elif isinstance(value, enum.Enum):
        yield value.name
    elif value is None or isinstance(value, str | bytes):
        yield value
    elif depth < _DEEPEST:
        for item in _inside(value):
            yield from _parts(item, depth + 1)
    else:
        raise _not_a_state(value)


def _inside(value: Any) -> list[Any]:
    if isinstance(value, Mapping):
        return [value[key] for key in sorted(value, key=str)]
    if isinstance(value, set | frozenset):
        return sorted(value, key=repr)
    if isinstance(value, Sequence):
        return list(value)
    names = getattr(value, "__dict__", None) or getattr(value, "__slots__", None)
    if not names or callable(value):
        raise _not_a_state(value)
    return [getattr(value, name, None) for name in sorted(names)]


def _not_a_state(value: Any) -> McplayError:
    return McplayError(
        f"A {type(value).__name__} cannot be part of a state or an action. Use log = "
        "mcplay.Recorder(), and give log.add what your table is indexed by."
    )


def _is_fixed(value: Any) -> bool:
    if isinstance(value, tuple):
        return all(map(_is_fixed, value))
    return value is None or isinstance(value, int | float | str | np.generic | enum.Enum)


def text_of(parts: Parts) -> str:
    text = str(parts[0]) if len(parts) == 1 else f"({', '.join(map(str, parts))})"
    return printable(shortened(text, 200))


class Seen:
    """The distinct states, or actions, numbered in the order in which they first came."""

    def __init__(self) -> None:
        self.known: dict[Any, int] = {}  # the quick way, for values that cannot change
        self.numbers: dict[Parts, int] = {}
        self.parts: list[Parts] = []
        self.examples: list[Any] = []  # as the code had them

    def number(self, value: Any) -> int:
        fixed = _is_fixed(value)
        if fixed and value in self.known:
            return self.known[value]
        parts = parts_of(value)
        if parts not in self.numbers:
            self.numbers[parts] = len(self.parts)
            self.parts.append(parts)
            self.examples.append(value if fixed else copy.deepcopy(value))
        if fixed:
            self.known[value] = self.numbers[parts]
        return self.numbers[parts]


@dataclass(frozen=True, eq=False)
class Numbering:
    """A space for the states that were seen."""

    space: Space
    index: np.ndarray  # (seen,) each one's place in the space, or UNKNOWN
    words: Words = ()
    kept: tuple[int, ...] = ()  # the parts that the space has, unless it just counts the states


def in_space(seen: Seen, space: Space) -> np.ndarray:
    """(seen,) each one's place in a space that the environment declares, or UNKNOWN."""

    def index(value: Any) -> int:
        try:
            return space.index(value)
        except McplayError:
            return UNKNOWN

    return np.array([index(value) for value in seen.examples], np.int32)


def numbering(seen: Seen, acted_in: list[int], actions: int) -> Numbering:
    """The least space that holds the states `acted_in`, and those others that have their form."""
    live = [seen.parts[number] for number in acted_in]
    if len(set(map(len, live))) == 1 and (by_parts := _by_parts(seen, live, actions)):
        return by_parts
    words = tuple(map(text_of, seen.parts))
    return Numbering(Space.of(len(words)), np.arange(len(words), dtype=np.int32), (words,))


def _by_parts(seen: Seen, live: list[Parts], actions: int) -> Numbering | None:
    columns = [set(column) for column in zip(*live, strict=True)]
    whole = [all(isinstance(part, int) for part in column) for column in columns]
    alike = {
        number: parts
        for number, parts in enumerate(seen.parts)
        if len(parts) == len(columns)
        and all(isinstance(part, int) for part, w in zip(parts, whole, strict=True) if w)
    }
    is_record = not isinstance(seen.examples[seen.numbers[live[0]]], Sequence | np.ndarray)

    def indexes_nothing(k: int) -> bool:
        """As with a flag for the end, or the name of the game."""
        others = any(parts[k] not in columns[k] for parts in alike.values())
        return len(columns[k]) == 1 and (others or is_record or not whole[k])

    everything = range(len(columns))
    kept = [k for k in everything if not indexes_nothing(k)] or list(everything)
    values, words = [], []
    for k in kept:
        column = [parts[k] for parts in alike.values()]
        labels = [] if whole[k] else sorted(set(column), key=str)
        places = {label: place for place, label in enumerate(labels)}
        values.append(column if whole[k] else [places[part] for part in column])
        words.append(tuple(text_of((label,)) for label in labels))
    starts = tuple(map(min, values))
    shape = tuple(max(column) - min(column) + 1 for column in values)
    small = all(abs(start) < 2**31 for start in starts) and math.prod(shape) * actions <= MAX_PAIRS
    if not (small and 0 < len(kept) <= MOST_PARTS):
        return None
    index = np.full(len(seen.parts), UNKNOWN, np.int32)
    index[list(alike)] = np.ravel_multi_index(tuple(np.array(values) - np.c_[list(starts)]), shape)
    space = Space(shape, starts, len(kept) > 1)
    return Numbering(space, index, tuple(words) if any(words) else (), tuple(kept))
