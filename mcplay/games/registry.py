"""The built-in games. Nothing is imported until one is made, so menus and help load at once."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from mcplay.games.options import GameOption

if TYPE_CHECKING:
    from mcplay.games.game import Game

Factory = Callable[..., "Game"]
"""Takes the game's name, then each of its entry's options by keyword."""


@dataclass(frozen=True)
class Entry:
    name: str
    title: str
    make: Factory
    gymnasium_id: str = ""  # of the environment that plays just as this game does
    playable: bool = True
    options: Mapping[str, GameOption] = field(default_factory=dict)


def _blackjack(name: str) -> "Game":
    from mcplay.games.blackjack.game import make_game

    return make_game(name)


def _casino(name: str, **options: Any) -> "Game":
    from mcplay.games.casino.game import make_game

    return make_game(name, **options)


def _map(map_name: str, **changes: Any) -> Factory:
    """A map in maps/built_in, with those of its rules changed."""

    def make(name: str, **options: Any) -> "Game":
        from mcplay.games.maps.loading import built_in

        return built_in(name, map_name, **changes | options)

    return make


def _easy21(name: str) -> "Game":
    from mcplay.games.easy21 import make_game

    return make_game(name)


def _one_state(name: str) -> "Game":
    from mcplay.games.one_state import make_game

    return make_game(name)


_SLIP = {"slip": GameOption(0, float, low=0, high=1)}
_NOISE = {"noise": GameOption(0.1, float, low=0, high=1)}
_HOUSE_RULES = {
    "hit_soft_17": GameOption(
        False, bool, label="Dealer hits soft 17", help="Else the dealer stands on every 17."
    ),
    "double_after_split": GameOption(
        True, bool, label="Double after a split", help="Whether a split hand may be doubled."
    ),
    "surrender": GameOption(
        False, bool, label="Surrender", help="Whether you may give up half your bet at the start."
    ),
    "pays": GameOption(
        1.5, float, 0, 10, label="A natural pays", help="1.5 is 3 to 2, and 1.2 is 6 to 5."
    ),
}

BUILT_IN = {
    entry.name: entry
    for entry in (
        Entry("blackjack", "Blackjack, as in the book", _blackjack, "Blackjack-v1"),
        Entry("blackjack-plain", "Blackjack, a natural is just 21", _blackjack),
        Entry("blackjack-natural", "Blackjack, a natural pays 3:2", _blackjack),
        Entry("blackjack-casino", "Casino Blackjack", _casino, options=_HOUSE_RULES),
        Entry("cliff", "Cliff walking", _map("cliff"), "CliffWalking-v1", options=_SLIP),
        Entry(
            "cliff-slippery",
            "Cliff walking, slippery",
            _map("cliff", slip=2 / 3),
            "CliffWalkingSlippery-v1",
        ),
        Entry("windy", "The windy gridworld", _map("windy"), options=_SLIP),
        Entry(
            "four-rooms",
            "Four rooms, slippery",
            _map("four-rooms"),
            options={"slip": GameOption(0.2, float, low=0, high=1)},
        ),
        Entry("racetrack", "Racetrack", _map("racetrack"), options=_NOISE),
        Entry("racetrack-wide", "Racetrack, wide", _map("racetrack-wide"), options=_NOISE),
        Entry("easy21", "Easy21", _easy21),
        Entry("one-state", "The book's example 5.5", _one_state, playable=False),
    )
}
PLAYABLE = tuple(name for name, entry in BUILT_IN.items() if entry.playable)
