"""A racetrack in a save: the text of its map, as its table can take a hundred megabytes."""

import dataclasses
from typing import Any

from mcplay.games.game import Game
from mcplay.games.maps import reading
from mcplay.games.maps.writing import to_text
from mcplay.games.racetrack.game import Racetrack
from mcplay.games.racetrack.rules import Track
from mcplay.games.saved_form import SavedForm


def _restore(game: Game, details: Any) -> Game:
    track = reading.from_keys(reading.parse(details["map"]))
    if not isinstance(track, Track) or track.observations != game.observations:
        raise ValueError("the map does not fit the table")
    made = Racetrack.of(game.name, track)
    return dataclasses.replace(made, recipe=game.recipe, time_limit=game.time_limit)


FORM = SavedForm(lambda game: {"map": to_text(game.map)}, _restore, makes_table=True)
