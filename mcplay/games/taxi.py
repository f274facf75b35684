"""Gymnasium's Taxi, with its town drawn. The rules and the table are the environment's own.

The observation is ((row × 5 + column) × 5 + passenger) × 4 + destination. A passenger at 0 to 3
waits at that stop, and one at 4 is in the taxi.
"""

import dataclasses
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from mcplay.errors import McplayError
from mcplay.mdp.game import Game
from mcplay.mdp.outcomes import END, Event
from mcplay.mdp.panels import PASSENGER, Panel, Slices

STOPS = {"red": 0, "green": 4, "yellow": 20, "blue": 23}  # and their squares
ABOARD, PER_SQUARE = 4, 20
_SIDE = 5
_FENCES = (1, 6, 15, 17, 20, 22)
_NAMES, _SQUARES = tuple(STOPS), tuple(STOPS.values())


def parts(observation: int) -> tuple[int, int, int]:
    """The taxi's square, the passenger and the destination."""
    square, errand = divmod(observation, PER_SQUARE)
    return square, *divmod(errand, len(STOPS))


@dataclass(frozen=True, eq=False, repr=False)
class Taxi(Game):
    family: ClassVar[str] = "taxi"
    episode_noun: ClassVar[str] = "trip"
    table_is_saved: ClassVar[bool] = True

    def saved_details(self) -> object:
        return None

    @classmethod
    def restored(cls, game: Game, details: object) -> "Taxi":
        if game.shape != (_SIDE**2 * PER_SQUARE, 6):
            raise McplayError("its table is not Taxi's")
        return in_town(game)

    def describe(self, observation: int) -> str:
        square, passenger, destination = parts(observation)
        waits = "aboard" if passenger == ABOARD else _NAMES[passenger][0].upper()
        return f"{square // _SIDE},{square % _SIDE}: {waits} to {_NAMES[destination][0].upper()}"

    def symbol(self, action: int) -> str:
        return "↓↑→←PD"[action]

    @cached_property
    def panels(self) -> Slices:
        tints = {square: colour for colour, square in STOPS.items()}
        town = Panel.board(("." * _SIDE,) * _SIDE, fences=_FENCES, tints=tints)

        def panel(errand: int) -> Panel:
            _, passenger, destination = parts(errand)
            signs = {square: name[0].upper() for name, square in STOPS.items()}
            signs[_SQUARES[destination]] += " drop"
            title = f"passenger aboard, going to {_NAMES[destination]}"
            if passenger != ABOARD:
                signs[_SQUARES[passenger]] += f" {PASSENGER} fetch"
                title = title.replace("aboard", f"at {_NAMES[passenger]}")
            return dataclasses.replace(town, title=title, signs=signs)

        cells = town.cells * PER_SQUARE + np.arange(PER_SQUARE)[:, None, None]
        return Slices(cells, panel, "passenger")

    def rule_book(self, value_of: Callable[[str], float | None]) -> list[tuple[str, str]]:
        return [
            (
                "Aim",
                "Drive to the passenger, pick them up, and drop them off at their destination.",
            ),
            ("Score", "A step costs 1, and the drop-off at the destination earns 20."),
            ("Mistakes", "Picking up or dropping off where that cannot be done costs 10."),
            *super().rule_book(value_of),
        ]


def in_town(game: Game) -> Taxi:
    """A game with the table of Gymnasium's Taxi, which gains its events and a picture."""
    table = game.require_table("Taxi")
    arrived = table.next == END
    place = table.observed[np.where(arrived, table.state, table.next)] // PER_SQUARE
    event = np.where(arrived, Event.ARRIVED, 0).astype(np.uint8)
    return Taxi.made_from(game, table=dataclasses.replace(table, event=event, place=place))
