"""The rules of a racetrack, from Sutton & Barto's exercise 5.12.

The car begins at rest on the start line. It has a speed up and a speed right, each from 0 to 4, and
an action changes each by -1, 0 or +1. A change that would stop the car is ignored, and with chance
`noise` there is no change. The car then moves by its speeds. The first finish square on its way
ends the episode. If it leaves the track before that, it is put at rest on the start line again.
Every step earns -1.
"""

from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import ClassVar

import numpy as np

from mcplay.errors import McplayError
from mcplay.games.grid import table_with_restarts
from mcplay.mdp.episode import aimed_paths
from mcplay.mdp.game import Game
from mcplay.mdp.outcomes import END, Event, OutcomeTable
from mcplay.mdp.panels import Panel, Slices
from mcplay.mdp.space import Space
from mcplay.schemas import convert

LETTERS = ".SG#"  # track, the start line, the finish line, and off the track
SPEEDS = 5
CHANGES = tuple((action // 3 - 1, action % 3 - 1) for action in range(9))  # up, right
COAST = CHANGES.index((0, 0))
_SYMBOLS = "↙↓↘←○→↖↑↗"


@dataclass(frozen=True)
class Track:
    rows: tuple[str, ...]  # in `LETTERS`
    noise: float = 0.1

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.rows[0])

    @property
    def observations(self) -> Space:
        """Row, column, speed up and speed right."""
        return Space.of(*self.shape, SPEEDS, SPEEDS)

    def table(self) -> OutcomeTable:
        tiles = np.array(list("".join(self.rows)))
        start = np.zeros((len(tiles), SPEEDS**2))
        start[tiles == "S", 0] = 1 / np.count_nonzero(tiles == "S")

        # Two outcomes for each square, speed and action: without the change, and with it.
        changed = _changed_speeds()
        speeds = np.stack([np.broadcast_to(changed[:, [COAST]], changed.shape), changed], axis=-1)
        chances = np.where(speeds[..., :1] == speeds[..., 1:], [0, 1], [self.noise, 1 - self.noise])
        squares = np.flatnonzero((tiles == ".") | (tiles == "S"))
        square, entry = np.divmod(np.arange(len(squares) * speeds.size), speeds.size)
        square, speed = squares[square], speeds.ravel()[entry]
        drives = [self._drive(tiles, *divmod(new, SPEEDS)) for new in range(SPEEDS**2)]
        place, event = (np.array(part)[speed, square] for part in zip(*drives, strict=True))
        outcomes = {
            "pair": square * changed.size + entry // 2,
            "chance": chances.ravel()[entry].astype(np.float64),
            "next": np.where(event == Event.ARRIVED, END, place * SPEEDS**2 + speed),
            "reward": np.full(len(entry), -1.0),
            "event": (event | np.where(entry % 2, 0, Event.SLIPPED)).astype(np.uint8),
            "place": place,
        }
        return table_with_restarts(len(CHANGES), start.ravel(), event == Event.CRASHED, outcomes)

    def _drive(self, tiles: np.ndarray, up: int, right: int) -> tuple[np.ndarray, np.ndarray]:
        """From each square at that speed: the square where the move ends, and its event."""
        place, event = np.arange(len(tiles)), np.zeros(len(tiles), np.int64)
        row, column = np.divmod(place, self.shape[1])
        n = max(up, right)
        for k in range(1, n + 1):  # k/n of the way, with halves rounded away from the car
            at = row - (2 * k * up + n) // (2 * n), column + (2 * k * right + n) // (2 * n)
            there = np.ravel_multi_index(at, self.shape, "clip")
            off = (at[0] < 0) | (at[1] >= self.shape[1]) | (tiles[there] == "#")
            met = np.select([off, tiles[there] == "G"], [Event.CRASHED, Event.ARRIVED], 0)
            place, event = np.where(event, place, there), np.where(event, event, met)
        return place, event


def _changed_speeds() -> np.ndarray:
    """(speeds, actions) the next speed, where a speed is numbered 5 × up + right."""
    speed = np.arange(SPEEDS**2)[:, None]
    up, right = np.clip(np.array(np.divmod(speed, SPEEDS)) + np.transpose(CHANGES)[:, None], 0, 4)
    return np.where(up + right == 0, speed, up * SPEEDS + right)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Racetrack(Game):
    """The observation is (row, column, speed up, speed right)."""

    map: Track

    family: ClassVar[str] = "racetrack"
    state_parts: ClassVar[tuple[str, ...]] = ("row", "column", "speed_up", "speed_right")
    episode_noun: ClassVar[str] = "lap"
    table_is_saved: ClassVar[bool] = False  # it can take a hundred megabytes, and the map is enough

    @classmethod
    def of(cls, name: str, track: Track) -> "Racetrack":
        names = tuple(
            " ".join(f"{way}{by:+}" for way, by in (("up", up), ("right", right)) if by) or "coast"
            for up, right in CHANGES
        )
        actions = Space.of(len(CHANGES))
        return cls(name, track.observations, actions, track.table(), action_names=names, map=track)

    def saved_details(self) -> object:
        return asdict(self.map)

    @classmethod
    def restored(cls, game: Game, details: object) -> "Racetrack":
        track = convert(details, Track, "the map")
        is_drawn = len(set(map(len, track.rows))) == 1 and set("".join(track.rows)) <= set(LETTERS)
        if not (is_drawn and 0 <= track.noise <= 1 and track.observations == game.observations):
            raise McplayError("its map does not fit its table")
        return replace(cls.of(game.name, track), recipe=game.recipe, time_limit=game.time_limit)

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
