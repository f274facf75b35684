"""What the app remembers from one run to the next, and the games that it offers.

Neither opens a map or imports NumPy, so that Home can show them at once.
"""

import os
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from mcplay.games.registry import LISTED, ListedGame, title_of
from mcplay.paths import MAP_SUFFIXES
from mcplay.storage import places
from mcplay.storage.store import Store


@dataclass
class Preferences:
    dark: bool = True
    coach: bool = True
    game: str = "blackjack"  # the one chosen on Home
    maps: list[str] = field(default_factory=list)  # the files opened lately, the latest first
    # What Home offers to continue: a screen, then a save's path or a game and its options.
    last: list[str] = field(default_factory=list)


def preferences_store(warn: Callable[[str], None]) -> Store[Preferences]:
    return Store("preferences", _decode, asdict, warn)


def _decode(saved: dict[str, Any]) -> Preferences:
    preferences = Preferences(**saved)
    for name, usual in asdict(Preferences()).items():
        if type(getattr(preferences, name)) is not type(usual):
            raise TypeError(name)
    if not all(isinstance(word, str) for word in (*preferences.maps, *preferences.last)):
        raise TypeError("maps or last")
    return preferences


def listed_games(maps_opened: Iterable[str] = ()) -> list[ListedGame]:
    """A person's maps are those in the maps folder, and those that they have opened elsewhere."""
    try:
        in_folder = sorted(places.maps_folder().iterdir(), key=lambda path: path.name.lower())
    except OSError:
        in_folder = []
    maps = [path for path in in_folder if path.suffix.lower() in MAP_SUFFIXES]
    paths = [
        path
        for path in dict.fromkeys([*maps, *map(Path, maps_opened)])
        if not path.name.startswith(".")
        if os.path.isfile(path)  # noqa: PTH113 - never raises
    ]
    titles: list[str] = []
    for path in paths:
        title = title_of(path.name)
        taken = title in titles or any(one.title == title for one in LISTED)
        titles.append(f"{title} ({len(titles) + 1})" if taken else title)
    own = [
        ListedGame(str(p), title, str(p), own=True) for p, title in zip(paths, titles, strict=True)
    ]
    return [*LISTED, *own]
