"""The games to choose from: built in, Gymnasium's, and a person's own maps.

Listing them opens no map and imports no NumPy, so that Home can show the list at once.
"""

import os
from collections.abc import Iterable
from pathlib import Path

from mcplay.games.registry import LISTED, Listed, title_of
from mcplay.paths import MAP_SUFFIXES
from mcplay.storage import places


def listed_games(maps_opened: Iterable[str] = ()) -> list[Listed]:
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
    own = [Listed(str(p), title, str(p), own=True) for p, title in zip(paths, titles, strict=True)]
    return [*LISTED, *own]
