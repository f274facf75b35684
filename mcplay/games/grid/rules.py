"""The rules of a grid.

A move goes one square up, right, down or left. With chance `slip` it goes to one side of its aim
instead, each side alike. A wall or the edge leaves the walker in place. Then the wind of the column
that was left pushes up, square by square, until a wall or the edge. Only the square where all this
ends counts: a goal or a hole ends the episode, and a cliff puts the walker back on a start.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mcplay.games.restarts import table_with_restarts
from mcplay.games.table import END, Event, OutcomeTable

HEADINGS = {"up": (-1, 0), "right": (0, 1), "down": (1, 0), "left": (0, -1)}
ACTIONS = tuple(HEADINGS)


class Rewards(NamedTuple):
    """What a move earns, by the square where it ends."""

    step: float = -1
    goal: float = -1
    cliff: float = -100
    hole: float = -100


@dataclass(frozen=True)
class GridMap:
    rows: tuple[str, ...]  # in the letters of `panels.TILES`
    slip: float = 0
    wind: tuple[int, ...] = ()  # for each column
    rewards: Rewards = Rewards()  # noqa: RUF009 - a tuple

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.rows[0])

    def table(self, actions: tuple[str, ...] = ACTIONS) -> OutcomeTable:
        """`actions` go round the compass, so that an action's neighbours are its slips."""
        tiles = np.array(list("".join(self.rows)))
        turns = (-1, 0, 1)
        chances = np.array([self.slip / 2, 1 - self.slip, self.slip / 2])

        # One outcome for each square, action and turn.
        ends = np.column_stack([self._ends(tiles, HEADINGS[action]) for action in actions])
        place = ends[:, (np.arange(4)[:, None] + turns) % 4].ravel()
        pair = np.arange(len(place)) // len(turns)
        turn = np.arange(len(place)) % len(turns)
        goal, hole, cliff = ((tiles == letter)[place] for letter in "GHC")
        rewards = self.rewards
        outcomes = {
            "pair": pair,
            "chance": chances[turn],
            "next": np.where(goal | hole, END, place),
            "reward": np.select(
                [goal, hole, cliff], [rewards.goal, rewards.hole, rewards.cliff], rewards.step
            ).astype(np.float64),
            "event": (
                np.where(turn != 1, Event.SLIPPED, 0)
                | np.where(hole | cliff, Event.FELL, 0)
                | np.where(goal, Event.ARRIVED, 0)
            ).astype(np.uint8),
            "place": place,
        }
        start = (tiles == "S") / np.count_nonzero(tiles == "S")
        return table_with_restarts(len(actions), start, cliff, outcomes)

    def _ends(self, tiles: np.ndarray, heading: tuple[int, int]) -> np.ndarray:
        """(squares,) where a move that goes that way ends, wind included."""
        ends = self._neighbours(tiles, heading)
        wind = np.resize(self.wind or (0,), len(tiles))
        above = self._neighbours(tiles, HEADINGS["up"])
        for pushed in range(min(wind.max(), len(self.rows))):
            ends = np.where(wind > pushed, above[ends], ends)
        return ends

    def _neighbours(self, tiles: np.ndarray, heading: tuple[int, int]) -> np.ndarray:
        """(squares,) the next square that way, or the same one at a wall or the edge."""
        here = np.arange(len(tiles))
        row, column = np.divmod(here, self.shape[1])
        there = np.ravel_multi_index((row + heading[0], column + heading[1]), self.shape, "clip")
        return np.where(tiles[there] == "#", here, there)
