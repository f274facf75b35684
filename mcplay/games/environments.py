"""Gymnasium environments as games."""

import dataclasses
import re
import sys
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.envs.registration import get_env_id
from gymnasium.envs.toy_text import BlackjackEnv, CliffWalkingEnv, FrozenLakeEnv, TaxiEnv

from mcplay.errors import McplayError, reason, unknown
from mcplay.games import old_gym, p_table
from mcplay.games.game import Game, check_size
from mcplay.games.grid.game import on_board
from mcplay.games.recipe import Recipe
from mcplay.games.registry import BUILT_IN
from mcplay.games.space import Space

_ACTION_NAMES: dict[type, tuple[str, ...]] = {
    CliffWalkingEnv: ("up", "right", "down", "left"),
    FrozenLakeEnv: ("left", "down", "right", "up"),
    TaxiEnv: ("south", "north", "east", "west", "pick up", "drop off"),
}

_made: dict[str, tuple[object, Game]] = {}


def proper_id(given: str) -> str:
    """An id as Gymnasium registers it, from one in any letter case or with no version."""
    if given in gym.registry or ":" in given:  # module:Name-v0 is registered by being imported
        return given
    family = re.sub(r"-v\d+$", "", given.lower())
    versions = [
        spec
        for spec in gym.registry.values()
        if get_env_id(spec.namespace, spec.name, None).lower() == family
    ]
    if not versions:
        more = ", or a Gymnasium id such as FrozenLake-v1"
        raise unknown("game", given, BUILT_IN, more, also=gym.registry)
    for spec in versions:
        if spec.id.lower() == given.lower():
            return spec.id
    newest = max(versions, key=lambda spec: spec.version or 0).id
    if family != given.lower():
        raise McplayError(f"Gymnasium does not offer {given} now. Use {newest}.")
    return newest


def from_id(env_id: str) -> Game:
    """The same game each time, until the id is registered anew, as in a notebook."""
    if env_id not in _made or _made[env_id][0] is not _registration(env_id):
        game = from_recipe(Recipe(env_id))
        _made[env_id] = _registration(env_id), game
    return _made[env_id][1]


def from_recipe(recipe: Recipe) -> Game:
    _look_here_for(recipe.source)
    make_env = partial(make, recipe.source, **recipe.options)
    return dataclasses.replace(_describe(make_env(), recipe.name, make_env), recipe=recipe)


def _look_here_for(env_id: str) -> None:
    """Let `module:Name-v0` find its module in the current folder. No file's id comes this way."""
    module, colon, _ = env_id.partition(":")
    top = Path(module.partition(".")[0])
    if colon and top.name.isidentifier() and (top.is_dir() or top.with_suffix(".py").is_file()):
        here = str(Path.cwd())
        sys.path += [here] * (here not in sys.path)  # last, so that it hides no installed package


def _registration(env_id: str) -> object:
    return gym.registry.get(env_id.rpartition(":")[2])


def from_object(env: gym.Env) -> Game:
    if not isinstance(env, gym.Env):
        raise McplayError(
            f"A game is a name or a single Gymnasium environment, not {type(env).__name__}."
        )
    # Its options and wrappers may make it another game than its id stands for.
    name = f"{env.spec.id if env.spec else type(env.unwrapped).__name__} (object)"
    return _describe(env, name, partial(_same, env))


def built_in_twin(env: Any) -> str | None:
    """The built-in game that plays just as `env` does, if there is one."""
    if not isinstance(env, gym.Env) or p_table.tampering(env) or _time_limit(env):
        return None
    core = env.unwrapped
    if type(core) is BlackjackEnv:
        natural = "blackjack-natural" if core.natural else "blackjack-plain"
        return "blackjack" if core.sab else natural
    if type(core) is CliffWalkingEnv:
        fresh = CliffWalkingEnv(is_slippery=core.is_slippery)
        if core.P == fresh.P and (core.initial_state_distrib == fresh.initial_state_distrib).all():
            return "cliff-slippery" if core.is_slippery else "cliff"
    return None


def make(env_id: str, /, **options: Any) -> gym.Env:
    try:
        with warnings.catch_warnings(action="ignore"):
            return gym.make(env_id, disable_env_checker=True, **options)
    except Exception as error:  # an environment's own constructor can raise anything
        raise McplayError(f"Gymnasium cannot make {env_id}: {reason(error)}.") from error


def _same(env: gym.Env) -> gym.Env:
    return env


def _describe(env: gym.Env, name: str, make_env: Callable[[], gym.Env]) -> Game:
    observations = _space(env.observation_space, name, "observations")
    actions = _space(env.action_space, name, "actions")
    check_size(name, observations, actions)
    try:
        with old_gym.explained(name):
            table, why_no_table = p_table.trusted_table(env, observations, actions), ""
    except p_table.UntrustedError as doubt:
        table, why_no_table = None, str(doubt)
    core = env.unwrapped
    same_moves = env.action_space is core.action_space and not p_table.tampering(env)
    game = Game(
        name,
        observations,
        actions,
        table,
        time_limit=_time_limit(env),
        action_names=_ACTION_NAMES.get(type(core), ()) if same_moves else (),
        make_env=None if table else make_env,
        why_no_table=why_no_table,
    )
    return on_board(game, _board(core))


def _space(space: gym.Space, name: str, what: str) -> Space:
    if isinstance(space, gym.spaces.MultiDiscrete) and space.nvec.ndim == 1:
        return Space(tuple(space.nvec.tolist()), tuple(space.start.tolist()), True)
    is_tuple = isinstance(space, gym.spaces.Tuple)
    parts: Any = space.spaces if isinstance(space, gym.spaces.Tuple) else (space,)
    for part in parts:
        if not isinstance(part, gym.spaces.Discrete):
            kind = "continuous" if isinstance(part, gym.spaces.Box) else type(part).__name__
            # Gymnasium's own binning takes only a flat box with finite bounds.
            bins = (
                isinstance(space, gym.spaces.Box) and space.is_bounded() and len(space.shape) == 1
            )
            one = what[:-1].title()
            how = f"Discretize{one}(env, bins)" if bins else f"Transform{one}(env, function, space)"
            raise McplayError(
                f"{name} has {kind} {what}, and a table needs Discrete ones or a tuple of them. "
                f"Pass gymnasium.wrappers.{how} to mcplay.train; docs/api.md has an example."
            )
    return Space(tuple(int(p.n) for p in parts), tuple(int(p.start) for p in parts), is_tuple)


def _time_limit(env: gym.Env) -> int | None:
    limits = [
        w._max_episode_steps for w in p_table.wrappers(env) if type(w) is gym.wrappers.TimeLimit
    ]
    return int(min(limits)) if limits else None


def _board(core: gym.Env) -> tuple[str, ...]:
    if type(core) is CliffWalkingEnv:
        return ("F" * 12,) * 3 + ("S" + "C" * 10 + "G",)
    if type(core) is FrozenLakeEnv:
        return tuple(b"".join(row).decode() for row in np.asarray(core.desc).tolist())
    return ()
