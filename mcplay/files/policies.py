"""A policy from whatever names one: a built-in, a save, a run, an array or a function."""

from typing import Any

import numpy as np

from mcplay.errors import McplayError, unknown
from mcplay.files import places, saves
from mcplay.games import policy
from mcplay.games.game import Game
from mcplay.learning.settings import checked
from mcplay.solver.policies import built_in_policy, policy_names
from mcplay.training.run import Run


def find_policy(
    game: Game,
    given: Any,
    epsilon: float = 0.0,
    gamma: float = 1.0,
    folder: places.PathLike | None = None,
) -> np.ndarray:
    """(observations, actions) chances. With `epsilon`, the policy is made ε-soft."""
    found = _find(game, given, checked("gamma", gamma), folder)
    return policy.soften(found, checked("epsilon", epsilon))


def _find(game: Game, given: Any, gamma: float, folder: places.PathLike | None) -> np.ndarray:
    if isinstance(given, str) and (built_in := built_in_policy(game, given, gamma)) is not None:
        return built_in
    if isinstance(given, str) or hasattr(given, "__fspath__"):
        path = places.save_path(given, folder)
        if not path.exists():
            raise unknown("policy", str(given), policy_names(game), ", or the name of a save")
        given = saves.load(path)
    if isinstance(given, Run):
        if (given.game.observations, given.game.actions) != (game.observations, game.actions):
            raise McplayError(f"An agent for {given.game.name} cannot play {game.name}.")
        return given.policy
    return policy.from_function(game, given) if callable(given) else policy.from_array(game, given)
