"""Finding a game from its name, a Gymnasium id or an environment object."""

import dataclasses
from functools import cache
from typing import TYPE_CHECKING, TypeAlias

from mcplay.errors import McplayError
from mcplay.games import blackjack, one_state
from mcplay.games.game import Game
from mcplay.games.names import BUILT_IN, GYMNASIUM_IDS

if TYPE_CHECKING:
    import gymnasium

GameLike: TypeAlias = "str | Game | gymnasium.Env"

_SPELLINGS = {name: name for name in BUILT_IN} | {
    gymnasium_id.lower(): name for name, gymnasium_id in GYMNASIUM_IDS.items()
}


def get_game(game: GameLike) -> Game:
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
    if name in blackjack.RULES:
        return blackjack.make_game(name)
    if name == "one-state":
        return one_state.make_game(name)

    from mcplay.games import environments

    return dataclasses.replace(environments.from_id(GYMNASIUM_IDS[name]), name=name)
