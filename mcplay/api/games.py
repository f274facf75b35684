"""Making a game."""

from typing import Any

from mcplay.games.catalog import GameLike, get_game
from mcplay.games.game import Game


def game(source: GameLike, /, **options: Any) -> Game:
    """A built-in game, a Gymnasium id or an environment, as a game to pass to any other call.

    `options` change its rules, as in `game("FrozenLake-v1", is_slippery=False)`.
    """
    return get_game(source, **options)
