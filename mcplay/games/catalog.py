"""Finding a game from its name, a Gymnasium id or an environment object."""

import dataclasses
from functools import cache
from typing import TYPE_CHECKING, Any, TypeAlias

from mcplay.errors import McplayError
from mcplay.games.game import Game
from mcplay.games.recipe import Recipe
from mcplay.games.registry import BUILT_IN

if TYPE_CHECKING:
    import gymnasium

GameLike: TypeAlias = "str | Game | gymnasium.Env"

_SPELLINGS = {name: name for name in BUILT_IN} | {
    entry.gymnasium_id.lower(): name for name, entry in BUILT_IN.items() if entry.gymnasium_id
}


def get_game(game: GameLike, /, **options: Any) -> Game:
    """A game from a built-in name, a Gymnasium id or an environment. `options` are `gym.make`'s."""
    if options:
        from mcplay.games import environments

        if not isinstance(game, str):
            raise McplayError("Options go with a game's name or id, not with a game already made.")
        return environments.from_recipe(Recipe(environments.proper_id(game.strip()), options))
    if isinstance(game, Game):
        return game
    if isinstance(game, str) and game.strip().lower() in _SPELLINGS:
        return _built_in(_SPELLINGS[game.strip().lower()])

    from mcplay.games import environments  # Blackjack has no need to load Gymnasium

    if isinstance(game, str):
        env_id = environments.proper_id(game.strip())
        twin = _SPELLINGS.get(env_id.lower())
        return _built_in(twin) if twin else environments.from_id(env_id)
    twin = environments.built_in_twin(game)
    return _built_in(twin) if twin else environments.from_object(game)


def make_registered(env_id: str) -> "gymnasium.Env":
    """The environment for an id that comes from a file: `module:Name` would import the module."""
    import gymnasium

    from mcplay.games import environments

    if ":" in env_id or env_id not in gymnasium.registry:
        raise McplayError(
            f"The save does not hold the environment {env_id}. Name the game again, "
            "as in mcplay.load(save, game=env) or mcplay train GAME --resume SAVE."
        )
    return environments.make(env_id)


@cache
def _built_in(name: str) -> Game:
    return dataclasses.replace(BUILT_IN[name].make(name), recipe=Recipe(name))
