"""The games to choose from: built in, Gymnasium's, and a person's own maps.

Listing them opens no map and imports no NumPy, so that Home can show the list at once.
"""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from mcplay.games.registry import BUILT_IN
from mcplay.paths import MAP_SUFFIXES
from mcplay.storage import places


class Listed(NamedTuple):
    source: str  # what `get_game` takes
    title: str  # games with the same title are one game under several `rules`
    about: str
    rules: str = ""
    cards: str = ""  # its picture, if it has no board
    playable: bool = True
    own: bool = False  # whether it is a person's map file


_OF_GYMNASIUM = (
    Listed("FrozenLake-v1", "Frozen lake", "Cross the ice between holes. Two steps in three slip."),
    Listed("FrozenLake8x8-v1", "Frozen lake, 8 × 8", "A wider lake, with ten holes and 200 steps."),
    Listed("Taxi", "Taxi", "Fetch a passenger, and drop them at the right stop."),
)


def listed_games(maps_opened: Iterable[str] = ()) -> list[Listed]:
    """A person's maps are those in the maps folder, and those that they have opened elsewhere."""
    built_in = [
        Listed(entry.name, entry.title, entry.about, entry.rules, entry.cards, entry.playable)
        for entry in BUILT_IN.values()
    ]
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
        taken = path.name in titles
        titles.append(f"{path.name} ({len(titles) + 1})" if taken else path.name)
    own = [Listed(str(p), title, str(p), own=True) for p, title in zip(paths, titles, strict=True)]
    return [*built_in, *_OF_GYMNASIUM, *own]
