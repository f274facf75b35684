"""Bringing a save from an older format up to today's, in memory. Its file is left as it is."""

import re

from mcplay.errors import McplayError
from mcplay.files import saved_game
from mcplay.files.save_parts import Parts, require
from mcplay.games.grid.game import on_board
from mcplay.games.taxi import in_town

FORMAT = 2


def bring_up_to_date(parts: Parts) -> None:
    if parts.format > FORMAT:
        raise McplayError(f"it has format {parts.format}, from a newer mcplay. Upgrade to open it")
    require(parts.format >= 1, "format")
    if parts.format == 1:
        _from_1_to_2(parts)


def _from_1_to_2(parts: Parts) -> None:
    """Format 1 had a name for a recipe, and a board for a map and its events, and one learner."""
    about = parts.about
    from_an_object = about["game"].endswith(" (object)")
    about["recipe"] = None if from_an_object else {"source": about["game"], "options": []}
    about["learner"] = None
    if outside := about.get("outside_game"):
        outside |= {"family": "plain", "details": None, "fingerprint": None}
        if "table_start" in parts:
            game = on_board(saved_game.read(parts), tuple(map(str, outside["board"])))
            if re.fullmatch(r"Taxi-v\d", game.name):
                game = in_town(game)
            described, parts.replaced = saved_game.write(game)
            about |= described
