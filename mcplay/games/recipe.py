"""What it takes to make a game again."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Recipe:
    """The arguments of `mcplay.game`."""

    source: str  # a built-in name or a Gymnasium id
    options: Mapping[str, Any] = field(default_factory=dict)

    @property
    def name(self) -> str:
        given = ", ".join(f"{key}={value!r}" for key, value in self.options.items())
        return f"{self.source} ({given})" if given else self.source

    @property
    def arguments(self) -> list[str]:
        """GAME and its options, for a command line."""
        options = (("--game-option", f"{key}={value!r}") for key, value in self.options.items())
        return [self.source, *(word for option in options for word in option)]
