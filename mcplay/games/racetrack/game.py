"""A racetrack as a game."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar

import numpy as np

from mcplay.games.game import Game
from mcplay.games.notation import Notation
from mcplay.games.panels import Panel, Slices
from mcplay.games.playthrough import aimed_paths
from mcplay.games.racetrack.rules import CHANGES, SPEEDS, Track
from mcplay.games.space import Space

_SYMBOLS = "↙↓↘←○→↖↑↗"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Racetrack(Game):
    """The observation is (row, column, speed up, speed right)."""

    map: Track

    family: ClassVar[str] = "racetrack"
    episode_noun: ClassVar[str] = "lap"

    @classmethod
    def of(cls, name: str, track: Track) -> "Racetrack":
        names = tuple(
            " ".join(f"{way}{by:+}" for way, by in (("up", up), ("right", right)) if by) or "coast"
            for up, right in CHANGES
        )
        actions = Space.of(len(CHANGES))
        return cls(name, track.observations, actions, track.table(), action_names=names, map=track)

    @property
    def state_hint(self) -> str:
        return "Write it as 5,2,1,0: the row, the column, the speed up and the speed right."

    def describe(self, observation: int) -> str:
        row, column, up, right = np.unravel_index(observation, self.observations.shape)
        return f"{row},{column} at ↑{up} →{right}"

    def symbol(self, action: int) -> str:
        return _SYMBOLS[action]

    @cached_property
    def panels(self) -> Slices:
        board = Panel.board(self.map.rows)
        cells = board.cells * SPEEDS**2 + np.arange(SPEEDS**2)[:, None, None]
        title = "speed ↑{} →{}".format
        return Slices(cells, lambda n: replace(board, title=title(*divmod(n, SPEEDS))), "speed")

    @cached_property
    def notation(self) -> Notation:
        return Notation(self, ("row", "column", "speed_up", "speed_right"))

    def paths(self, actions: np.ndarray) -> list[list[int]]:
        """With the noise turned off, as the exercise asks."""
        return aimed_paths(self.require_table("A path"), actions, SPEEDS**2)

    def rule_book(self, value_of: Callable[[str], float | None]) -> list[tuple[str, str]]:
        rules = [
            ("Aim", "Drive from the start line to the finish line. Every step costs 1."),
            (
                "Speed",
                "The car has a speed up and a speed right, each from 0 to 4. A move changes each "
                "by at most 1, and cannot stop the car.",
            ),
            ("Crash", "Off the track, the car is put back on the start line, at rest."),
        ]
        if self.map.noise:
            rules.append(("Skids", f"In {self.map.noise:.0%} of steps the speed does not change."))
        return rules + super().rule_book(value_of)
