"""The built-in policies."""

import numpy as np

from mcplay.mdp import policy
from mcplay.mdp.game import Game
from mcplay.solver.optimum import solve


def policy_names(game: Game) -> list[str]:
    return [*(["optimal"] if game.table else []), "random", *game.policy_names]


def built_in_policy(game: Game, name: str, gamma: float = 1.0) -> np.ndarray | None:
    """The policy of that name as (observations, actions), or None if there is none."""
    name = name.lower()
    if name == "optimal":
        return solve(game, gamma).policy
    if name == "random":
        return policy.uniform(game)
    actions = game.named_actions(name)
    return None if actions is None else policy.deterministic(actions, game.actions.size)
