"""The rules of a racetrack, from Sutton & Barto's exercise 5.12.

The car begins at rest on the start line. It has a speed up and a speed right, each from 0 to 4, and
an action changes each by -1, 0 or +1. A change that would stop the car is ignored, and with chance
`noise` there is no change. The car then moves by its speeds. The first finish square on its way
ends the episode. If it leaves the track before that, it is put at rest on the start line again.
Every step earns -1.
"""

from dataclasses import dataclass

import numpy as np

from mcplay.games.restarts import table_with_restarts
from mcplay.games.space import Space
from mcplay.games.table import END, Event, OutcomeTable

SPEEDS = 5
CHANGES = tuple((action // 3 - 1, action % 3 - 1) for action in range(9))  # up, right
COAST = CHANGES.index((0, 0))


@dataclass(frozen=True)
class Track:
    rows: tuple[str, ...]  # . track, # off it, S the start line, G the finish line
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
