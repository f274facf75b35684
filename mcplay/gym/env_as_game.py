"""Gymnasium environments as games, and refusing what is not such an environment."""

import inspect
from collections.abc import Callable
from functools import partial
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.envs.toy_text import BlackjackEnv, CliffWalkingEnv, FrozenLakeEnv, TaxiEnv

from mcplay.errors import McplayError
from mcplay.games.grid import on_board
from mcplay.games.taxi import in_town
from mcplay.gym import game_as_env, p_table, spaces, wrappers
from mcplay.mdp.game import Game

_ACTION_NAMES: dict[type, tuple[str, ...]] = {
    CliffWalkingEnv: ("up", "right", "down", "left"),
    FrozenLakeEnv: ("left", "down", "right", "up"),
    TaxiEnv: ("south", "north", "east", "west", "pick up", "drop off"),
}


def from_maker(name: str, env: gym.Env, make_env: Callable[[], gym.Env]) -> Game:
    """`env` is one that `make_env` has made, and that nobody else holds."""
    return _describe(name, env, make_env, private=True)


def from_object(env: gym.Env, built_in: Callable[[str], Game]) -> Game:
    """The game that someone's environment plays. `built_in` finds one of ours by its name."""
    check_kind(env)
    env = wrappers.without_recorders(env)
    if own := game_as_env.game_behind(env):
        return own
    if twin := built_in_twin(env):
        return built_in(twin)
    # Its options and wrappers may make it another game than its id stands for.
    name = f"{env.spec.id if env.spec else type(env.unwrapped).__name__} (object)"
    spare = wrappers.private_copy(env)
    return _describe(name, spare or env, partial(_same, env), private=spare is not None)


def built_in_twin(env: gym.Env) -> str | None:
    """The built-in game that plays just as `env` does, if there is one."""
    if wrappers.tampering(env) or wrappers.time_limit(env):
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


def _same(env: gym.Env) -> gym.Env:
    return env


def _describe(name: str, env: gym.Env, make_env: Callable[[], gym.Env], private: bool) -> Game:
    observations = spaces.read(getattr(env, "observation_space", None), name, "observations")
    actions = spaces.read(getattr(env, "action_space", None), name, "actions")
    core = env.unwrapped
    untouched = not wrappers.tampering(env)
    same_moves = untouched and env.action_space is core.action_space
    game = Game(
        name,
        observations,
        actions,
        time_limit=wrappers.time_limit(env),
        action_names=_ACTION_NAMES.get(type(core), ()) if same_moves else (),
        make_env=make_env,
    )
    if not (untouched and type(core) in _ACTION_NAMES):
        check_methods(env, name, actions.moves(env.action_space)[0])
    game = p_table.with_table(game, env, keep=private)
    if untouched and game.table and type(core) is TaxiEnv:
        return in_town(game)
    return on_board(game, _board(core)) if untouched else game


def _board(core: gym.Env) -> tuple[str, ...]:
    if type(core) is CliffWalkingEnv:
        return ("F" * 12,) * 3 + ("S" + "C" * 10 + "G",)
    if type(core) is FrozenLakeEnv:
        return tuple(b"".join(row).decode() for row in np.asarray(core.desc).tolist())
    return ()


def check_kind(env: Any) -> None:
    if isinstance(env, gym.Env):
        return
    kind = type(env).__name__
    if isinstance(env, type):
        raise McplayError(f"{env.__name__} is a class. Give an environment: {env.__name__}().")
    if any(base.__module__.partition(".")[0] == "gym" for base in type(env).__mro__):
        raise McplayError(
            f"{kind} comes from the old Gym package. Make it with Gymnasium instead: "
            "import gymnasium as gym."
        )
    if hasattr(env, "step") and not isinstance(env, gym.vector.VectorEnv):
        raise McplayError(f"{kind} has a step method, but is not a subclass of gymnasium.Env.")
    if inspect.isroutine(env):
        raise McplayError(
            "A function is not yet a game. If it gives outcomes, pass mcplay.game(function, "
            "start=..., actions=...). If it makes an environment, call it."
        )
    raise McplayError(f"A game is a name or a single Gymnasium environment, not {kind}.")


def check_methods(env: gym.Env, name: str, action: Any) -> None:
    """Refuse an environment whose `reset` or `step` is not Gymnasium's. This resets and steps it.

    `action` is one of its actions. Layers are tried from the inside out, as a wrapper would
    stumble over the old form before it could be seen.
    """
    for method in ("reset", "step"):
        if all(_is_inherited(layer, method) for layer in wrappers.layers(env)):
            raise McplayError(f"{name} has no {method} method, so it cannot be played.")
    for layer in reversed(list(wrappers.layers(env))):
        if fault := _old_habit(layer, action):
            raise McplayError(
                f"{name} uses the old Gym API: {fault}. In Gymnasium, reset(seed=None, "
                "options=None) returns (observation, info), and step returns (observation, "
                "reward, terminated, truncated, info)."
            )


def _is_inherited(layer: gym.Env, method: str) -> bool:
    function = getattr(getattr(layer, method), "__func__", None)
    if function is None:
        return False
    stock = getattr(function, "__module__", "").startswith("gymnasium.wrappers")
    return stock or function in (getattr(gym.Env, method), getattr(gym.Wrapper, method))


def _old_habit(layer: gym.Env, action: Any) -> str | None:
    try:
        inspect.signature(layer.reset).bind(seed=0)
    except TypeError:
        return "its reset takes no seed"
    try:
        first = layer.reset(seed=0)
        if not (_has_length(first, 2) and isinstance(first[1], dict | None)):
            return "its reset does not return a pair"
        if not _has_length(layer.step(action), 5):
            return "its step does not return five values"
    except Exception:  # not a matter of form: real play will meet it, and report it
        return None
    return None


def _has_length(result: Any, length: int) -> bool:
    return isinstance(result, tuple | list) and len(result) == length
