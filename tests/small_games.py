"""Games made straight from an outcome table."""

import numpy as np

from mcplay.mdp.game import Game
from mcplay.mdp.outcomes import OutcomeTable
from mcplay.mdp.space import Space
from mcplay.runs.q_table import QTable


def stairs():
    """Go down one, up one or up two of three stairs, where there is room. Each move costs 1."""
    moves = [{1: 1, 2: 2}, {0: 0, 1: 2}, {1: None}]

    def outcomes(stair, action):
        return [(1.0, moves[stair][action], -1.0)] if action in moves[stair] else []

    table = OutcomeTable.explore({0: 1.0}, 3, outcomes, int)
    return Game("stairs", Space.of(3), Space.of(3), table, action_names=("down", "up", "leap"))


def gaps_of(game, actions):
    """What each of these actions costs, each time that it is taken."""
    return QTable.of(game, np.eye(game.actions.size)[actions], "").gaps
