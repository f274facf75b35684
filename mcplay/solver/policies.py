"""The built-in policies."""

import re

import numpy as np

from mcplay.errors import McplayError
from mcplay.games import policy
from mcplay.games.game import Game
from mcplay.solver.optimum import solve


def policy_names(game: Game) -> list[str]:
    blackjack = ["stick-20", "dealer"] if game.rules else []
    always = [_always(name) for name in game.action_names]
    return ["optimal"] * bool(game.table) + ["random", *blackjack, *always]


def built_in_policy(game: Game, name: str, gamma: float = 1.0) -> np.ndarray | None:
    """The policy of that name as (observations, actions), or None if there is none."""
    name = name.lower()
    if name == "optimal":
        return solve(game, gamma).policy
    if name == "random":
        return policy.uniform(game)
    if threshold := re.fullmatch(r"stick-(\d\d?)", "stick-17" if name == "dealer" else name):
        if game.rules is None:
            raise McplayError(f"The policy {name} is for Blackjack, not {game.name}.")
        totals = np.indices(game.observations.shape)[0].ravel()
        return policy.deterministic(totals < int(threshold[1]), 2)
    for action, action_name in enumerate(game.action_names):
        if name == _always(action_name):
            return policy.deterministic(np.full(game.observations.size, action), game.actions.size)
    return None


def _always(action_name: str) -> str:
    return "always-" + action_name.replace(" ", "-")
