"""A game from a map, a map file or a built-in map."""

from dataclasses import replace
from importlib import resources
from pathlib import Path
from typing import Any

import numpy as np

from mcplay.errors import McplayError
from mcplay.games.grid import GridGame, GridMap
from mcplay.games.maps import file_format
from mcplay.games.maps.file_format import Map
from mcplay.games.racetrack import Racetrack, Track
from mcplay.mdp.game import Game
from mcplay.mdp.outcomes import END, ways_to
from mcplay.paths import text_in

_LARGEST_FILE = 1_000_000  # bytes
_ONE_WAY = (
    "The car goes only up and to the right, and cannot go left or down. "
    "To walk the map instead, give it kind=grid."
)


def game_of(name: str, world: Map, like: Game | None = None) -> Game:
    """The game, if the map has a start and a way to end from each.

    A grid numbers its actions as the grid `like` does, so that the same table can play both.
    """
    tiles = "".join(world.rows)
    if "S" not in tiles:
        raise McplayError("The map has no start. Put an S on it.")
    if "G" not in tiles and "H" not in tiles:
        raise McplayError("The map has no way to end. Put a G on it.")
    game = Racetrack.of(name, world) if isinstance(world, Track) else GridGame.of(name, world)
    if isinstance(world, GridMap) and like and like.action_names != game.action_names:
        game = replace(game, table=world.table(like.action_names), action_names=like.action_names)
    table = game.require_table("A map")
    stuck = (ways_to(table, np.ones(len(table.pair), bool), [END]) < 0) & (table.start > 0)
    if stuck.any():
        square = table.observed[stuck.argmax()] * len(tiles) // game.observations.size
        row, column = divmod(square, world.shape[1])
        raise McplayError(
            f"The map has no way to end from the start at row {row}, column {column} "
            f"(counting from 0). {_ONE_WAY if isinstance(world, Track) else ''}".strip()
        )
    return game


def map_of(game: Game) -> Map | None:
    """The map that a game is played on, if it has one that can be drawn again."""
    return game.map if isinstance(game, GridGame | Racetrack) else None


def read(path: Path, **changes: Any) -> Map:
    """The map in a file, with those of its keys changed."""
    text = text_in(path, _LARGEST_FILE, "map")
    keys = file_format.parse(text) if path.suffix.lower() == ".toml" else {"map": text}
    return _changed(keys, changes)


def from_file(path: Path, name: str, /, **changes: Any) -> Game:
    try:
        return game_of(name, read(path, **changes))
    except McplayError as error:
        raise McplayError(f"Cannot use the map {path}. {error}") from None


def built_in(name: str, map_name: str, /, **changes: Any) -> Game:
    file = resources.files(__package__).joinpath("built_in", f"{map_name}.toml")
    return game_of(name, _changed(file_format.parse(file.read_text("utf-8")), changes))


def _changed(keys: dict[str, Any], changes: dict[str, Any]) -> Map:
    kept = {key: value for key, value in keys.items() if key.lower() not in changes}
    return file_format.from_keys(kept | changes)
