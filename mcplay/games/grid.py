"""A grid: its map, its rules, and the game that they make.

A move goes one square up, right, down or left. With chance `slip` it goes to one side of its aim
instead, each side alike. A wall or the edge leaves the walker in place. Then the wind of the column
that was left pushes up, square by square, until a wall or the edge. Only the square where all this
ends counts: a goal or a hole ends the episode, and a cliff puts the walker back on a start.
"""

import dataclasses
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np

from mcplay.errors import McplayError
from mcplay.mdp.episode import aimed_paths
from mcplay.mdp.game import Game
from mcplay.mdp.outcomes import END, MAX_OUTCOMES, Event, OutcomeTable
from mcplay.mdp.panels import TILES, Panel
from mcplay.mdp.space import Space
from mcplay.schemas import convert
from mcplay.words import number

ARROWS = {"up": "↑", "right": "→", "down": "↓", "left": "←"}

LETTERS = "".join(TILES)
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
    rows: tuple[str, ...]  # in `LETTERS`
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


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class GridGame(Game):
    """The observation is row × columns + column."""

    map: GridMap

    family: ClassVar[str] = "grid"
    episode_noun: ClassVar[str] = "walk"
    table_is_saved: ClassVar[bool] = True

    @classmethod
    def of(cls, name: str, grid: GridMap) -> "GridGame":
        squares = Space.of(grid.shape[0] * grid.shape[1])
        return cls(name, squares, Space.of(4), grid.table(), action_names=ACTIONS, map=grid)

    def saved_details(self) -> object:
        return dataclasses.asdict(self.map)

    @classmethod
    def restored(cls, game: Game, details: object) -> "GridGame":
        grid = convert(details, GridMap, "the map")
        if not _fits(game, grid.rows) or len(grid.wind) not in (0, grid.shape[1]):
            raise McplayError("its map does not fit its table")
        return cls.made_from(game, map=grid)

    def describe(self, observation: int) -> str:
        return "row {}, column {}".format(*divmod(observation, self.map.shape[1]))

    def symbol(self, action: int) -> str:
        return ARROWS[self.action_names[action]]

    @cached_property
    def panels(self) -> list[Panel]:
        return [Panel.board(self.map.rows, wind=self.map.wind)]

    def paths(self, actions: np.ndarray) -> list[list[int]]:
        slips = self.has_event(Event.SLIPPED)
        return [] if slips else aimed_paths(self.require_table("A path"), actions)

    def rule_book(self, value_of: Callable[[str], float | None]) -> list[tuple[str, str]]:
        rewards, tiles = self.map.rewards, "".join(self.map.rows)
        earnings = [f"A step {_earns(rewards.step)}."]
        if "G" in tiles and rewards.goal != rewards.step:
            earnings.append(f"One onto the goal {_earns(rewards.goal)}.")
        if "C" in tiles:
            back = "and puts you back at the start"
            earnings.append(f"One into the cliff {_earns(rewards.cliff)}, {back}.")
        if "H" in tiles:
            earnings.append(f"One into a hole {_earns(rewards.hole)}, and ends the walk.")
        rules = [
            ("Aim", "Walk from the start to the goal, for the best score that you can."),
            ("Score", " ".join(earnings)),
        ]
        if self.map.slip:
            astray = f"{self.map.slip:.0%} of steps go to one side of your aim, each side alike."
            rules.append(("Slips", astray))
        if any(self.map.wind):
            rules.append(("Wind", "After each step, the wind of the column you left blows you up."))
        return rules + super().rule_book(value_of)


def on_board(game: Game, board: tuple[str, ...]) -> Game:
    """A game from elsewhere as a grid, if its table moves just as a grid's on that board does.

    Its own chances and rewards stay. It gains the events of its outcomes, and a picture.
    """
    rows = tuple(row.upper().replace("F", ".") for row in board)
    table = game.table
    if table is None or not _fits(game, rows) or "S" not in "".join(rows):
        return game
    for slip in (0, 0.5, 1):  # the same outcomes are possible at any slip between 0 and 1
        ours = GridMap(rows, slip).table(game.action_names)
        same = (np.array_equal(getattr(ours, c), getattr(table, c)) for c in ("pair", "next"))
        if all(same) and np.array_equal(ours.observed, table.observed):
            table = dataclasses.replace(table, event=ours.event, place=ours.place)
            return GridGame.made_from(game, table=table, map=_map_behind(table, rows))
    return game


def _fits(game: Game, rows: tuple[str, ...]) -> bool:
    """Whether the game has a table, a state for each of these squares, and a grid's moves."""
    tiles = "".join(rows)
    return (
        game.table is not None
        and len(tiles) == game.observations.size
        and len(set(map(len, rows))) == 1
        and set(tiles) <= set(LETTERS)
        and sorted(game.action_names) == sorted(ACTIONS)
    )


def _map_behind(table: OutcomeTable, rows: tuple[str, ...]) -> GridMap:
    ends_on = np.array(list("".join(rows).replace("S", ".")))[table.place]
    rewards = (float(next(iter(table.reward[ends_on == letter]), 0)) for letter in ".GCH")
    slips = (table.pair == 0) & (table.event & Event.SLIPPED > 0)
    return GridMap(rows, float(table.chance[slips].sum()), (), Rewards(*rewards))


def _earns(reward: float) -> str:
    if reward == 0:
        return "is free"
    return f"{'earns' if reward > 0 else 'costs'} {number(abs(reward))}"


def table_with_restarts(
    n_actions: int, start: np.ndarray, back: np.ndarray, outcomes: dict[str, np.ndarray]
) -> OutcomeTable:
    """The table of a grid or a racetrack, on which a mishap sends the player back to a start.

    As `OutcomeTable.reached`, but each outcome marked in `back` becomes one for each start.
    """
    starts = np.flatnonzero(start)
    back = back & (outcomes["chance"] > 0)
    copies = np.where(back, len(starts), 1)
    if copies.sum() > MAX_OUTCOMES:
        raise McplayError(
            f"With {len(starts):,} starts the game has more than {MAX_OUTCOMES:,} outcomes, "
            "the limit."
        )
    outcomes = {name: np.repeat(column, copies) for name, column in outcomes.items()}
    copied = np.repeat(back, copies)
    outcomes["next"][copied] = np.tile(starts, back.sum())
    outcomes["chance"][copied] *= start[outcomes["next"][copied]]
    return OutcomeTable.reached(n_actions, start, **outcomes)
