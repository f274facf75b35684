"""The built-in games, and the families that a save can hold.

Nothing is imported until a game is made, so menus and help load at once.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, ClassVar, Protocol, runtime_checkable

from mcplay.options import Option
from mcplay.paths import MAP_SUFFIXES

if TYPE_CHECKING:
    from mcplay.mdp.game import Game

Factory = Callable[..., "Game"]
"""Takes the game's name, then each of its options by keyword."""


@dataclass(frozen=True)
class ListedGame:
    """A game as a list shows it."""

    source: str  # what `get_game` takes
    title: str  # games with the same title are one game under several `rules`, the usual first
    about: str
    _: KW_ONLY
    rules: str = ""
    cards: str = ""  # its picture on Home if it has no board, with ? for a card that is face down
    playable: bool = True
    own: bool = False  # whether it is a person's map file


@dataclass(frozen=True)
class BuiltIn(ListedGame):
    make: Factory
    gymnasium_id: str = ""  # of the environment that plays just as this game does
    options: Mapping[str, Option] = field(default_factory=dict)


def _made_by(function: str) -> Factory:
    """`function` is module:name, below this package."""
    return lambda name, **options: resolve_name(f"{__package__}.{function}")(name, **options)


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


def _blackjack(name: str, rules: str, gymnasium_id: str = "") -> BuiltIn:
    about = "Get nearer to 21 than the dealer, without going over."
    make = _made_by("blackjack.game:make_game")
    return BuiltIn(name, "Blackjack", about, make, gymnasium_id, rules=rules, cards="? K♥ A♠")


BUILT_IN = {
    game.source: game
    for game in (
        _blackjack("blackjack", "a natural beats any other 21", "Blackjack-v1"),
        _blackjack("blackjack-plain", "a natural is just 21"),
        _blackjack("blackjack-natural", "a natural pays 3:2"),
        BuiltIn(
            "blackjack-casino",
            "Casino Blackjack",
            "Double and split, at a table whose rules you choose.",
            _made_by("blackjack.casino:make_game"),
            options=_HOUSE_RULES,
            cards="? 8♠ 8♥",
        ),
        BuiltIn(
            "easy21",
            "Easy21",
            "Get near 21. Black cards add, and red ones subtract.",
            _made_by("easy21:make_game"),
            cards="+9♠ -3♥ +7♠",
        ),
        BuiltIn(
            "cliff",
            "Cliff walking",
            "The shortest way is along the edge, and a fall costs 100.",
            _map("cliff"),
            "CliffWalking-v1",
            options=_SLIP,
            rules="firm ground",
        ),
        BuiltIn(
            "cliff-slippery",
            "Cliff walking",
            "The same cliff, where two steps in three slip sideways.",
            _map("cliff", slip=2 / 3),
            "CliffWalkingSlippery-v1",
            rules="slippery",
        ),
        BuiltIn(
            "windy",
            "Windy grid",
            "Cross to the goal, while the wind blows you upwards.",
            _map("windy"),
            options=_SLIP,
        ),
        BuiltIn(
            "four-rooms",
            "Four rooms",
            "Find the doors to the far corner. One step in five slips.",
            _map("four-rooms"),
            options={"slip": Option(low=0, high=1, default=0.2)},
        ),
        BuiltIn(
            "racetrack",
            "Racetrack",
            "Take the bend as fast as you can, and stay on the track.",
            _map("racetrack"),
            options=_NOISE,
            rules="narrow",
        ),
        BuiltIn(
            "racetrack-wide",
            "Racetrack",
            "A long, sweeping bend, with room to build up speed.",
            _map("racetrack-wide"),
            options=_NOISE,
            rules="wide",
        ),
        BuiltIn(
            "carousel",
            "Carousel",
            "A short ride on which right and wrong code give different tables.",
            _made_by("small:carousel"),
            playable=False,
        ),
        BuiltIn(
            "one-state",
            "One state",
            "A loop on which importance sampling has infinite variance.",
            _made_by("small:one_state"),
            playable=False,
        ),
        BuiltIn(
            "random-walk",
            "Random walk",
            "Five states and no choices, to set Monte Carlo against TD(0).",
            _made_by("small:random_walk"),
            playable=False,
        ),
    )
}


_LAKE = "Frozen lake"
LISTED = (
    *BUILT_IN.values(),
    ListedGame(
        "FrozenLake-v1",
        _LAKE,
        "Cross the ice between holes. Two steps in three slip.",
        rules="4 × 4",
    ),
    ListedGame(
        "FrozenLake8x8-v1", _LAKE, "A wider lake, with ten holes and 200 steps.", rules="8 × 8"
    ),
    ListedGame("Taxi", "Taxi", "Fetch a passenger, and drop them at the right stop."),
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
