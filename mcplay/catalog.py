"""Finding a game from its name, a Gymnasium id or an environment object.

Gymnasium is imported only where it is needed, as the built-in games do without it.
"""

import dataclasses
import os
from collections.abc import Callable
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from mcplay.errors import McplayError
from mcplay.games.registry import BUILT_IN
from mcplay.mdp.game import Game
from mcplay.mdp.recipe import Recipe, can_be_written, checked_options, read_options
from mcplay.paths import map_file
from mcplay.words import printable

if TYPE_CHECKING:
    import gymnasium

GameLike: TypeAlias = "str | os.PathLike[str] | Game | gymnasium.Env"

_TWINS = {e.gymnasium_id.lower(): name for name, e in BUILT_IN.items() if e.gymnasium_id}


def get_game(game: GameLike, /, **options: Any) -> Game:
    """A game from a name, a map file, a Gymnasium id or an environment, with `options`."""
    game = os.fspath(game) if isinstance(game, os.PathLike) else game
    if not isinstance(game, str):
        if options:
            raise McplayError("Options go with a game's name or id, not with a game already made.")
        return game if isinstance(game, Game) else _from_object(game)
    named = Recipe.named(game.strip())  # so that an agent's or a report's `game` can be given
    game, options = named.source, {**named.options, **options}
    name = game.lower()
    if path := map_file(game):
        return _from_map_file(path, Recipe(game, options))
    if name in BUILT_IN:
        changes = checked_options(name, BUILT_IN[name].options, options)
        return _built_in(name, *Recipe(name, changes).pairs)
    if name in _TWINS and not options:
        return _built_in(_TWINS[name])
    try:
        return _from_id(game, options)
    except McplayError as error:
        if os.path.isfile(game):  # noqa: PTH113 - never raises
            raise McplayError(f"To use the file {game} as a map, write ./{game}. {error}") from None
        raise


def record_key(game: Game) -> str:
    """What a person's record is kept under. Two maps can have one name, but not one key."""
    from mcplay.games.maps.map_files import checksum, map_of

    world = map_of(game)
    named = game.recipe and not map_file(game.recipe.source)
    return game.name if named or world is None else f"{game.name} #{checksum(world)}"


def can_come_from_a_file(recipe: Recipe) -> bool:
    """Whether making it is sure to import and run nothing that the file's author chose."""
    if _is_data(recipe.source):
        return True
    import gymnasium

    from mcplay.gym import ids

    spec = gymnasium.registry.get(recipe.source)
    if ":" in recipe.source or spec is None:  # `module:Name` would import the module
        return False
    # Another environment's option may well name a module or a program.
    drawn = any("render" in key.lower() for key in recipe.options)
    return not recipe.options or (ids.is_toy_text(spec) and not drawn)


def make_registered(env_id: str, /, **options: Any) -> "gymnasium.Env":
    """The environment for an id and options that come from a save."""
    from mcplay.gym import ids

    if _is_data(env_id) or not can_come_from_a_file(Recipe(env_id, options)):
        raise McplayError(
            f"The save does not hold the environment {env_id}. Name the game again, "
            "as in mcplay.load(save, game=env) or mcplay train GAME --resume SAVE."
        )
    return ids.make(ids.find(env_id), options)


def _is_data(source: str) -> bool:
    """Whether it is a built-in game or a map, neither of which has code of someone else's."""
    return source in BUILT_IN or map_file(source) is not None


@cache
def _built_in(name: str, *pairs: str) -> Game:
    built_in, recipe = BUILT_IN[name], Recipe(name, read_options(pairs))
    defaults = {key: option.default for key, option in built_in.options.items()}
    game = built_in.make(recipe.name, **{**defaults, **recipe.options})
    return dataclasses.replace(game, recipe=recipe)


def _from_map_file(path: Path, recipe: Recipe) -> Game:
    from mcplay.games.maps.map_files import from_file

    game = from_file(path, printable(Recipe(path.name, recipe.options).name), **recipe.options)
    return dataclasses.replace(game, recipe=recipe)


def _from_object(env: Any) -> Game:
    from mcplay.gym import env_as_game

    return env_as_game.from_object(env, _built_in)


def _from_id(given: str, options: dict[str, Any]) -> Game:
    from mcplay.gym import ids

    env_id = ids.proper_id(given)
    spec = ids.find(env_id)
    options = ids.options_for(spec, options)
    if not all(map(can_be_written, options.values())):  # so no file or command can make it again
        return _from_object(ids.make(spec, options))
    return _registered(_Same(spec), env_id, *Recipe(env_id, options).pairs)


class _Same:
    """A key that matches only that very object: an id registered anew is another game."""

    def __init__(self, spec: Any) -> None:
        self.spec = spec

    def __hash__(self) -> int:
        return id(self.spec)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and other.spec is self.spec


@lru_cache(maxsize=32)
def _registered(registration: _Same, env_id: str, *pairs: str) -> Game:
    from mcplay.gym import env_as_game, game_as_env, ids

    recipe = Recipe(env_id, read_options(pairs))
    spec = ids.self_contained(registration.spec)
    make_env: Callable[[], gymnasium.Env] = partial(ids.make, spec, recipe.options)
    env = make_env()
    if own := game_as_env.game_behind(env):
        return own
    if ids.is_toy_text(registration.spec) and (twin := env_as_game.built_in_twin(env)):
        return _built_in(twin)
    game = env_as_game.as_game(recipe.name, env, make_env, private=True)
    return dataclasses.replace(game, recipe=recipe)
