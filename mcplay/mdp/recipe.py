"""The options that change a game's rules, and the recipe that makes a game again from them."""

import ast
import re
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from mcplay.errors import McplayError, shown, unknown
from mcplay.options import Option

_LONGEST_OPTIONS = 60  # characters of a name; a map can have thousands
_WORDS = {"true": True, "false": False, "none": None}


@dataclass(frozen=True)
class Recipe:
    """The arguments of `mcplay.game`."""

    source: str  # a built-in name, a map file or a Gymnasium id
    options: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def named(cls, name: str) -> "Recipe":
        """The inverse of `name`. One that was shortened, or that is an object's, is all source."""
        match = re.fullmatch(r"(\S+) \((\w+=.*)\)", name)
        if not match or re.search(r"\.\.\. \w{8}$", match[2]):
            return cls(name)
        return cls(match[1], read_options(re.split(r", (?=\w+=)", match[2])))

    @property
    def pairs(self) -> list[str]:
        """Each option as KEY=VALUE, which `read_options` reads back exactly."""
        return [f"{key}={written(value)}" for key, value in self.options.items()]

    @property
    def name(self) -> str:
        given = ", ".join(self.pairs)
        all_numbers = all(isinstance(value, int | float) for value in self.options.values())
        if len(given) > _LONGEST_OPTIONS and not all_numbers:  # a checksum tells two games apart
            given = f"{given[: _LONGEST_OPTIONS - 12]}... {zlib.crc32(given.encode()):08x}"
        return f"{self.source} ({given})" if given else self.source

    @property
    def arguments(self) -> list[str]:
        """GAME and its options, for a command line."""
        return [self.source, *(word for pair in self.pairs for word in ("--game-option", pair))]


def checked_options(
    game: str, declared: Mapping[str, Option], given: Mapping[str, Any], others: bool = False
) -> dict[str, Any]:
    """Those that differ from their defaults, by name. `others` lets undeclared ones through."""
    spellings = {key.lower(): key for key in declared}
    found: dict[str, Any] = {}
    for typed, value in given.items():
        key = typed if typed in declared else spellings.get(typed.lower().replace("-", "_"), typed)
        if key in found:
            raise _twice(key)
        if key not in declared and not others:
            if not declared:
                raise McplayError(f"{game} has no options, so leave out {shown(typed)}.")
            raise unknown(f"{game} option", typed, declared)
        found[key] = declared[key].check(key, value) if key in declared else value
        if type(value) is int and type(found[key]) is float:
            found[key] = value  # a whole number stays one, as it is part of the game's name
    return {
        key: value
        for key, value in sorted(found.items())
        if key not in declared or not _same(value, declared[key].default)
    }


def read_options(pairs: Iterable[str]) -> dict[str, Any]:
    """From KEY=VALUE, where a value is a Python literal or else text. No code is run."""
    options = {}
    for pair in pairs:
        key, equals, text = (part.strip() for part in pair.partition("="))
        if not (equals and key.replace("-", "_").isidentifier() and text):
            raise McplayError(
                f"Write a game's option as KEY=VALUE, as in is_slippery=False, not {shown(pair)}."
            )
        if key in options:
            raise _twice(key)
        options[key] = _value(text)
    return options


def written(value: Any) -> str:
    """As `read_options` reads it, and without quotes if it can do without."""
    bare = isinstance(value, str) and value.isalnum() and _value(value) == value
    return value if bare else repr(value)


def can_be_written(value: Any) -> bool:
    return _same(_value(written(value)), value) and not isinstance(value, set)  # in any order


def _value(text: str) -> Any:
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    try:
        value = ast.literal_eval(text)
        repr(value)  # which fails for an integer of thousands of digits, given in hexadecimal
        return value
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return text


def _same(one: Any, other: Any) -> bool:
    if isinstance(one, int | float) and isinstance(other, int | float):
        return one == other
    return type(one) is type(other) and repr(one) == repr(other)  # an array's == is no answer


def _twice(key: str) -> McplayError:
    return McplayError(f"The game's option {key} is given twice.")
