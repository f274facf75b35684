"""A grid in a save: its map."""

import dataclasses
from typing import Any

from mcplay.errors import McplayError
from mcplay.games.game import Game
from mcplay.games.grid.game import GridGame
from mcplay.games.grid.rules import ACTIONS, GridMap, Rewards
from mcplay.games.panels import TILES
from mcplay.games.saved_form import SavedForm


def _details(game: GridGame) -> dict[str, Any]:
    return dataclasses.asdict(game.map)


def _restore(game: Game, details: dict[str, Any]) -> GridGame:
    rows, wind = tuple(details["rows"]), tuple(map(int, details["wind"]))
    tiles = "".join(rows)
    if not (
        len(tiles) == game.observations.size
        and len(set(map(len, rows))) == 1
        and set(tiles) <= set(TILES)
        and len(wind) in (0, len(rows[0]))
        and sorted(game.action_names) == sorted(ACTIONS)
        and game.table is not None
    ):
        raise McplayError("its map does not fit its table")
    grid = GridMap(rows, float(details["slip"]), wind, Rewards(*map(float, details["rewards"])))
    return GridGame.made_from(game, map=grid)


FORM = SavedForm(_details, _restore)
