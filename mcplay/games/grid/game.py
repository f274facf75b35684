"""A grid as a game."""

import dataclasses
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from mcplay.games.game import Game
from mcplay.games.grid.notation import GridNotation
from mcplay.games.grid.rules import ACTIONS, GridMap, Rewards
from mcplay.games.notation import ARROWS
from mcplay.games.panels import Panel
from mcplay.games.playthrough import aimed_paths
from mcplay.games.space import Space
from mcplay.games.table import Event, OutcomeTable
from mcplay.words import number


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class GridGame(Game):
    """The observation is row × columns + column."""

    map: GridMap

    family: ClassVar[str] = "grid"
    episode_noun: ClassVar[str] = "walk"

    @classmethod
    def of(cls, name: str, grid: GridMap) -> "GridGame":
        squares = Space.of(grid.shape[0] * grid.shape[1])
        return cls(name, squares, Space.of(4), grid.table(), action_names=ACTIONS, map=grid)

    def describe(self, observation: int) -> str:
        return "row {}, column {}".format(*divmod(observation, self.map.shape[1]))

    def symbol(self, action: int) -> str:
        return ARROWS[self.action_names[action]]

    @cached_property
    def panels(self) -> list[Panel]:
        return [Panel.board(self.map.rows, wind=self.map.wind)]

    @cached_property
    def notation(self) -> GridNotation:
        return GridNotation(self, self.map.rows)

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
    tiles, table = "".join(rows), game.table
    fits = len(tiles) == game.observations.size and len(set(map(len, rows))) == 1
    if table is None or not fits or "S" not in tiles or not set(tiles) <= set(".SGHC#"):
        return game
    if sorted(game.action_names) != sorted(ACTIONS):
        return game
    for slip in (0, 0.5, 1):  # the same outcomes are possible at any slip between 0 and 1
        ours = GridMap(rows, slip).table(game.action_names)
        same = (np.array_equal(getattr(ours, c), getattr(table, c)) for c in ("pair", "next"))
        if all(same) and np.array_equal(ours.observed, table.observed):
            table = dataclasses.replace(table, event=ours.event, place=ours.place)
            return GridGame.made_from(game, table=table, map=_map_behind(table, rows))
    return game


def _map_behind(table: OutcomeTable, rows: tuple[str, ...]) -> GridMap:
    ends_on = np.array(list("".join(rows).replace("S", ".")))[table.place]
    rewards = (float(next(iter(table.reward[ends_on == letter]), 0)) for letter in ".GCH")
    slips = (table.pair == 0) & (table.event & Event.SLIPPED > 0)
    return GridMap(rows, float(table.chance[slips].sum()), (), Rewards(*rewards))


def _earns(reward: float) -> str:
    if reward == 0:
        return "is free"
    return f"{'earns' if reward > 0 else 'costs'} {number(abs(reward))}"
