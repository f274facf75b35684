"""A policy is an array (observations, actions) of chances. These make one from other things."""

from collections.abc import Callable
from typing import Any

import numpy as np

from mcplay.errors import McplayError, reason
from mcplay.games.game import Game


def deterministic(actions: np.ndarray, n_actions: int) -> np.ndarray:
    return (actions[:, None] == np.arange(n_actions)).astype(np.float64)


def greedy(q: np.ndarray) -> np.ndarray:
    """The greedy policy of a flat Q-table. Ties go to the lowest action."""
    return deterministic(q.argmax(axis=1), q.shape[1])


def uniform(game: Game) -> np.ndarray:
    return np.full(game.shape, 1 / game.actions.size)


def soften(policy: np.ndarray, epsilon: float) -> np.ndarray:
    """Follow `policy`, but with chance ε choose among all actions at random."""
    return (1 - epsilon) * policy + epsilon / policy.shape[1]


def from_function(game: Game, function: Callable[[Any], Any]) -> np.ndarray:
    """`function(observation)` gives an action, or a list or array of every action's chance."""
    chances = uniform(game)
    for index in game.live.tolist():
        observation = game.observations.value(index)
        answer = function(observation)
        try:
            if np.ndim(answer) == 0 or (game.actions.is_tuple and isinstance(answer, tuple)):
                chances[index] = np.arange(game.actions.size) == game.actions.index(answer)
            else:
                chances[index] = np.reshape(answer, game.actions.size)
        except (TypeError, ValueError):
            raise McplayError(
                f"For {observation} the policy gave {answer!r}, "
                f"which is neither an action nor {game.actions.size} chances."
            ) from None
    return _checked(game, chances)


def from_array(game: Game, array: Any) -> np.ndarray:
    """An array indexed by observation, of actions or of every action's chance."""
    try:
        array = np.asarray(array, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise McplayError(f"A policy array holds numbers: {reason(error)}.") from None
    by_observation = game.observations.shape
    if array.shape in (by_observation, game.shape[:1]) and not game.actions.is_tuple:
        actions = array.ravel() - game.actions.starts[0]
        return _checked(game, deterministic(actions, game.actions.size))
    if array.shape in (by_observation + game.actions.shape, game.shape):
        return _checked(game, array.reshape(game.shape))
    raise McplayError(
        f"A policy for {game.name} has shape {by_observation} (actions) or "
        f"{by_observation + game.actions.shape} (chances), not {array.shape}."
    )


def _checked(game: Game, chances: np.ndarray) -> np.ndarray:
    rows = chances[game.live]
    sound = (rows >= 0).all(axis=1) & np.isclose(rows.sum(axis=1), 1, rtol=0, atol=1e-5)
    if not sound.all():
        raise McplayError(
            f"In {game.describe(game.live[sound.argmin()])} the policy has neither an action nor "
            "chances that sum to 1. For a Q-table, pass q.argmax(-1)."
        )
    policy = uniform(game)
    policy[game.live] = rows / rows.sum(axis=1, keepdims=True)
    return policy
