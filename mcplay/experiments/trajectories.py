"""The episodes that a greedy policy plays, for a figure of them."""

from typing import Any

import numpy as np

from mcplay.games.game import Game
from mcplay.games.table import END, Event
from mcplay.training.finished_table import Learned

_SAMPLED = 12  # episodes
_LONGEST = 300  # steps


def trajectories_of(run: Learned) -> dict[str, Any]:
    """`paths` are of squares, from each start with no slips. Where slips matter there are none.

    `episodes` are sampled, always with the same luck: their `states`, `squares` and `return`.
    """
    game = run.game
    game.require_table("A figure of trajectories")
    episodes = [_episode(game, run.actions, luck) for luck in range(_SAMPLED)]
    return run.score().as_dict() | {"paths": game.paths(run.actions), "episodes": episodes}


def _episode(game: Game, actions: np.ndarray, luck: int) -> dict[str, Any]:
    played = game.play(luck)
    while played.state != END and len(played.moves) < (game.time_limit or _LONGEST):
        played.move(int(actions[played.observation]))
    return {
        "states": [move.observation for move in played.moves],
        "squares": [move.place for move in played.moves],
        "mishaps": [bool(move.event & (Event.FELL | Event.CRASHED)) for move in played.moves],
        "return": played.reward,
        "ended": played.state == END,
    }
