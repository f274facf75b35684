"""What it takes to make a game again."""

import re
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from mcplay.games.options import read_options, written

_LONGEST_OPTIONS = 60  # characters of a name; a map can have thousands


@dataclass(frozen=True)
class Recipe:
    """The arguments of `mcplay.game`."""

    source: str  # a built-in name or a Gymnasium id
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
        """Each option as KEY=VALUE, which `options.read_options` reads back exactly."""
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
