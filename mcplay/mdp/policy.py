"""A policy is an array (observations, actions) of chances. These make one from other things."""

from collections.abc import Callable
from typing import Any

import numpy as np

from mcplay.errors import McplayError
from mcplay.mdp.game import Game

_ROUNDING = 0.0101  # three chances of 0.33 still sum to 1
_ASKED_AGAIN = 4_000  # in all; ε = 0.01 between two actions gets through about once in 10⁸


def deterministic(actions: np.ndarray, n_actions: int) -> np.ndarray:
    return (actions[:, None] == np.arange(n_actions)).astype(np.float64)


def greedy(q: np.ndarray, legal: np.ndarray) -> np.ndarray:
    """The greedy policy of a flat Q-table. Ties go to the lowest legal action."""
    return deterministic(np.where(legal, q, -np.inf).argmax(axis=1), q.shape[1])


def uniform(game: Game) -> np.ndarray:
    return soften(np.zeros(game.shape), 1, game.legal)


def soften(policy: np.ndarray, epsilon: float, legal: np.ndarray) -> np.ndarray:
    """Follow `policy`, but with chance ε choose among the legal actions at random."""
    return (1 - epsilon) * policy + legal * (epsilon / legal.sum(axis=1, keepdims=True))


def from_function(game: Game, function: Callable[[Any], Any]) -> np.ndarray:
    """`function(observation)` gives an action, its name, or every action's chance."""
    chances = uniform(game)
    for index in game.live.tolist():
        chances[index] = _ask(game, function, index)
    policy = from_chances(game, chances)
    for index in game.live[np.arange(_ASKED_AGAIN) * len(game.live) // _ASKED_AGAIN].tolist():
        if not np.abs(_ask(game, function, index) - chances[index]).max() < 1e-6:
            raise McplayError(
                f"The policy gives different answers for {game.describe(index)}. Have it return "
                "every action's chance instead of drawing one, or pass the greedy policy with "
                "epsilon=."
            )
    return policy


def _ask(game: Game, function: Callable[[Any], Any], index: int) -> np.ndarray:
    observation, actions = game.observations.native(index), game.actions
    answer = function(observation)
    if isinstance(answer, str) and answer in game.action_names:
        return np.array([name == answer for name in game.action_names], np.float64)
    try:
        in_parts = actions.is_tuple and (
            isinstance(answer, tuple | dict) or np.size(answer) < actions.size
        )
        if in_parts or np.ndim(answer) == 0:
            return (np.arange(actions.size) == actions.index(answer)).astype(np.float64)
        return np.asarray(answer, np.float64).reshape(actions.size)
    except (TypeError, ValueError):
        raise McplayError(
            f"For {observation} the policy gave {answer!r}, "
            f"which is neither an action nor {actions.size} chances."
        ) from None


def is_policy(game: Game, table: np.ndarray) -> bool:
    """Whether an (observations, actions) table holds choices or chances, rather than values."""
    rows = _filled_rows(game, table)
    return bool(len(rows) and (rows >= 0).all() and (abs(rows.sum(axis=1) - 1) <= _ROUNDING).all())


def from_table(game: Game, table: np.ndarray) -> np.ndarray:
    """(observations, actions) chances as they are, or the greedy policy of action values.

    Chances that are a little off are refused, as their likeliest action is not what was meant.
    They are known by most rows having the same sum, which learned values do not.
    """
    best = greedy(table, game.legal)
    if is_policy(game, table):
        chances = np.where(game.legal, table, 0).clip(min=0)
        sums = chances.sum(axis=1, keepdims=True)
        return np.divide(chances, sums, out=best, where=sums > 0)
    rows = _filled_rows(game, table)
    rows = rows[np.ptp(rows, axis=1) > 0]
    sums = rows.sum(axis=1)
    usual = np.median(sums) if len(rows) > 1 else 0
    alike = (rows >= 0).all(axis=1) & (abs(sums - usual) < 1e-6) & (rows % 1).any(axis=1)
    if abs(usual - 1) <= 0.25 and 2 * alike.sum() > len(rows):
        return from_chances(game, np.where(game.legal, table, 0))
    return best


def _filled_rows(game: Game, table: np.ndarray) -> np.ndarray:
    rows = np.where(game.legal, table, 0)[game.live]
    return rows[rows.any(axis=1)]


def from_chances(game: Game, chances: np.ndarray) -> np.ndarray:
    rows = chances[game.live]
    sound = (rows >= 0).all(axis=1) & np.isclose(rows.sum(axis=1), 1, rtol=0, atol=1e-5)
    if not sound.all():
        raise McplayError(
            f"In {game.describe(game.live[sound.argmin()])} the policy has neither an action nor "
            "chances that sum to 1. If it is a Q-table, pass mcplay.import_table(q, game)."
        )
    if (forbidden := ((rows > 0) & ~game.legal[game.live]).any(axis=1)).any():
        where = game.describe(game.live[forbidden.argmax()])
        raise McplayError(f"In {where} the policy takes an action that is not allowed there.")
    policy = uniform(game)
    policy[game.live] = rows / rows.sum(axis=1, keepdims=True)
    return policy
