"""The built-in games, and the families that a save can hold.

Nothing is imported until a game is made, so menus and help load at once.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Protocol, runtime_checkable

from mcplay.options import Option
from mcplay.paths import MAP_SUFFIXES

if TYPE_CHECKING:
    from mcplay.mdp.game import Game

Factory = Callable[..., "Game"]
"""Takes the game's name, then each of its entry's options by keyword."""


@dataclass(frozen=True)
class Entry:
    name: str
    title: str  # on Home, where entries with the same title are one game under several `rules`
    about: str
    make: Factory
    gymnasium_id: str = ""  # of the environment that plays just as this game does
    playable: bool = True
    options: Mapping[str, Option] = field(default_factory=dict)
    rules: str = ""
    cards: str = ""  # its picture on Home if it has no board, with ? for a card that is face down


def _made_in(module: str) -> Factory:
    """That module's `make_game`."""
    return lambda name, **options: import_module(module).make_game(name, **options)


def _map(map_name: str, **changes: Any) -> Factory:
    """A map in maps/built_in, with those of its rules changed."""

    def make(name: str, **options: Any) -> "Game":
        from mcplay.games.maps.map_files import built_in

        return built_in(name, map_name, **changes | options)

    return make


_SLIP = {"slip": Option(low=0, high=1, default=0)}
_NOISE = {"noise": Option(low=0, high=1, default=0.1)}
_HOUSE_RULES = {
    "hit_soft_17": Option(
        "Dealer hits soft 17", "Else the dealer sticks on every 17.", bool, default=False
    ),
    "double_after_split": Option(
        "Double after a split", "Whether a split hand may be doubled.", bool, default=True
    ),
    "surrender": Option(
        "Surrender", "Whether you may give up half your bet at the start.", bool, default=False
    ),
    "pays": Option(
        "A natural pays", "1.5 is 3 to 2, and 1.2 is 6 to 5.", float, 0, 10, default=1.5
    ),
}

_BLACKJACK = "Get nearer to 21 than the dealer, without going over."
_SLIP_OF_ROOMS = {"slip": Option(low=0, high=1, default=0.2)}


def _blackjack_entry(name: str, rules: str, gymnasium_id: str = "") -> Entry:
    make = _made_in("mcplay.games.blackjack.game")
    return Entry(name, "Blackjack", _BLACKJACK, make, gymnasium_id, rules=rules, cards="? K♥ A♠")


BUILT_IN = {
    entry.name: entry
    for entry in (
        _blackjack_entry("blackjack", "a natural beats any other 21", "Blackjack-v1"),
        _blackjack_entry("blackjack-plain", "a natural is just 21"),
        _blackjack_entry("blackjack-natural", "a natural pays 3:2"),
        Entry(
            "blackjack-casino",
            "Casino Blackjack",
            "Double and split, at a table whose rules you choose.",
            _made_in("mcplay.games.casino.game"),
            options=_HOUSE_RULES,
            cards="? 8♠ 8♥",
        ),
        Entry(
            "easy21",
            "Easy21",
            "Get near 21. Black cards add, and red ones subtract.",
            _made_in("mcplay.games.easy21"),
            cards="+9♠ -3♥ +7♠",
        ),
        Entry(
            "cliff",
            "Cliff walking",
            "The shortest way is along the edge, and a fall costs 100.",
            _map("cliff"),
            "CliffWalking-v1",
            options=_SLIP,
            rules="firm ground",
        ),
        Entry(
            "cliff-slippery",
            "Cliff walking",
            "The same cliff, where two steps in three slip sideways.",
            _map("cliff", slip=2 / 3),
            "CliffWalkingSlippery-v1",
            rules="slippery",
        ),
        Entry(
            "windy",
            "Windy grid",
            "Cross to the goal, while the wind blows you upwards.",
            _map("windy"),
            options=_SLIP,
        ),
        Entry(
            "four-rooms",
            "Four rooms",
            "Find the doors to the far corner. One step in five slips.",
            _map("four-rooms"),
            options=_SLIP_OF_ROOMS,
        ),
        Entry(
            "racetrack",
            "Racetrack",
            "Take the bend as fast as you can, and stay on the track.",
            _map("racetrack"),
            options=_NOISE,
            rules="narrow",
        ),
        Entry(
            "racetrack-wide",
            "Racetrack",
            "A long, sweeping bend, with room to build up speed.",
            _map("racetrack-wide"),
            options=_NOISE,
            rules="wide",
        ),
        Entry(
            "carousel",
            "Carousel",
            "A short ride on which right and wrong code give different tables.",
            _made_in("mcplay.games.carousel"),
            playable=False,
        ),
        Entry(
            "one-state",
            "One state",
            "A loop on which importance sampling has infinite variance.",
            _made_in("mcplay.games.one_state"),
            playable=False,
        ),
        Entry(
            "random-walk",
            "Random walk",
            "Five states and no choices, to set Monte Carlo against TD(0).",
            _made_in("mcplay.games.random_walk"),
            playable=False,
        ),
    )
}


class Listed(NamedTuple):
    """A game as a list shows it."""

    source: str  # what `get_game` takes
    title: str  # games with the same title are one game under several `rules`, the usual first
    about: str
    rules: str = ""
    cards: str = ""  # its picture, if it has no board
    playable: bool = True
    own: bool = False  # whether it is a person's map file


_LAKE = "Frozen lake"
LISTED = (
    *(Listed(e.name, e.title, e.about, e.rules, e.cards, e.playable) for e in BUILT_IN.values()),
    Listed(
        "FrozenLake-v1", _LAKE, "Cross the ice between holes. Two steps in three slip.", "4 × 4"
    ),
    Listed("FrozenLake8x8-v1", _LAKE, "A wider lake, with ten holes and 200 steps.", "8 × 8"),
    Listed("Taxi", "Taxi", "Fetch a passenger, and drop them at the right stop."),
)


def title_of(game: "Game | str") -> str:
    """What every screen calls a game, or the game of that name.

    As in "Blackjack", "Racetrack, wide", "Cliff walking (slip=0.1)" and, for maze.toml, "maze".
    """
    name = game if isinstance(game, str) else game.name
    source = re.split(r" \(\w+=|, edited", name)[0]
    changes = name.removeprefix(source)
    if source.lower().endswith(MAP_SUFFIXES):
        return source.rpartition(".")[0] + changes
    unversioned = source.partition("-v")[0]  # Taxi is listed as whichever version is installed
    for listed in LISTED:
        if listed.source in (source, unversioned):
            usual = next(one for one in LISTED if one.title == listed.title)
            rules = "" if listed is usual else f", {listed.rules}"
            return listed.title + rules + changes
    return name


@runtime_checkable
class SavedFamily(Protocol):
    """What a family adds to `Game` if its games can come from outside mcplay, as maps do."""

    family: ClassVar[str]
    table_is_saved: ClassVar[bool]  # else `restored` makes it from the details

    def saved_details(self) -> object:
        """What a save must hold besides the spaces and the table, as plain JSON."""

    @classmethod
    def restored(cls, game: "Game", details: object) -> "Game":
        """The plain `game` as one of the family. `details` come from a file, so check them."""


def saved_family(name: str) -> type[SavedFamily] | None:
    """A save chooses only among these, so it brings no code. Any other game comes back plain."""
    from mcplay.games.grid import GridGame
    from mcplay.games.racetrack import Racetrack
    from mcplay.games.taxi import Taxi

    families: tuple[type[SavedFamily], ...] = (GridGame, Racetrack, Taxi)
    return next((family for family in families if family.family == name), None)
