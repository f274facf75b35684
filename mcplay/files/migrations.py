"""Bringing a save from an older format up to today's, in memory. Its file is left as it is."""

import re

import numpy as np

from mcplay.files import saved_game
from mcplay.files.save_parts import Parts
from mcplay.games.grid.game import on_board
from mcplay.games.taxi import in_town
from mcplay.learning.kernel_inputs import EPISODES, REWARD
from mcplay.learning.settings import brought_up_to_date
from mcplay.training.history import CHECKPOINTS

FORMAT = 2


def bring_up_to_date(parts: Parts) -> None:
    parts.check_format(FORMAT)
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
            if re.fullmatch(r"Taxi-v\d( \(object\))?", game.name) and game.action_names:
                game = in_town(game)  # only an untouched Taxi had its actions named
            described, parts.replaced = saved_game.write(game)
            about |= described
    if about["imported_from"] is None:
        about["settings"] = brought_up_to_date(about["settings"])
        parts.replaced |= _discounted_returns(parts)


def _discounted_returns(parts: Parts) -> dict[str, np.ndarray]:
    """Format 1 did not count them. At γ = 1 they are the rewards; else counting begins now."""
    total = parts.array("totals", "f", (4,))[REWARD]
    rows = parts.array("history", "f", (len(CHECKPOINTS), 5))
    past = rows[:, REWARD]
    if parts.about["settings"].get("gamma", 1) != 1:
        total, past = 0.0, np.where(rows[:, EPISODES] > 0, np.nan, 0.0)
    return {"totals_discounted": np.array(total), "history_discounted": past}
