"""Making a game."""

from typing import Any, cast

from mcplay.catalog import GameLike, get_game
from mcplay.games.from_rules import Outcomes, from_rules
from mcplay.mdp.game import Game


def game(source: "GameLike | Outcomes", /, **options: Any) -> Game:
    """A built-in game, a map file, a Gymnasium id or an environment, for any other call.

    `options` change its rules, as in `game("FrozenLake-v1", is_slippery=False)`. `source` may
    also be a function that lists outcomes, with `start=` and `actions=`; see docs/worlds.md.
    """
    if callable(source) and not isinstance(source, type):
        return from_rules(source, **options)
    return get_game(cast(GameLike, source), **options)
