"""Sutton & Barto's example 5.5, where ordinary importance sampling has infinite variance.

There is one state. Right ends the episode with 0. Left comes back with chance 0.9, and otherwise
ends it with +1.
"""

from mcplay.mdp.game import Game
from mcplay.mdp.outcomes import OutcomeTable
from mcplay.mdp.space import Space


def make_game(name: str) -> Game:
    outcomes: list[list[tuple[float, int | None, float]]]
    outcomes = [[(0.9, 0, 0.0), (0.1, None, 1.0)], [(1.0, None, 0.0)]]
    table = OutcomeTable.explore({0: 1.0}, 2, lambda _, action: outcomes[action], int)
    return Game(name, Space.of(1), Space.of(2), table, action_names=("left", "right"))
