"""Looking through an environment's wrappers: which change the game, and which do not."""

import copy
from collections.abc import Iterator
from typing import Any

import gymnasium as gym
from gymnasium.envs.toy_text import BlackjackEnv, CliffWalkingEnv, FrozenLakeEnv, TaxiEnv
from gymnasium.utils import EzPickle

_HARMLESS = (
    gym.wrappers.OrderEnforcing,
    gym.wrappers.PassiveEnvChecker,
    gym.wrappers.RecordEpisodeStatistics,
    gym.wrappers.RenderCollection,
    gym.wrappers.TimeLimit,
)
GYMNASIUMS_OWN = (BlackjackEnv, CliffWalkingEnv, FrozenLakeEnv, TaxiEnv)


def layers(env: gym.Env) -> Iterator[Any]:
    """The wrappers from the outside in, and then the environment itself."""
    while isinstance(env, gym.Wrapper):
        yield env
        env = env.env
    yield env


def tampering(env: gym.Env, rules: gym.Env | None = None) -> str | None:
    """What stands between the player and `rules`, by default the bare environment, if anything."""
    core = env.unwrapped
    if getattr(core, "fickle_passenger", False):
        return "a fickle passenger is not in its P table"
    for layer in layers(env):
        if layer not in (rules, core) and type(layer) not in _HARMLESS:
            return f"the wrapper {type(layer).__name__} may change what happens"
        for method in ("step", "reset"):
            own = [getattr(kind, method) for kind in GYMNASIUMS_OWN if isinstance(layer, kind)]
            if method in vars(layer) or (own and getattr(type(layer), method) is not own[0]):
                return f"its {method} method has been replaced"
        if layer is rules:
            break
    return None


def time_limit(env: gym.Env) -> int | None:
    """The least that its wrappers set."""
    limits = [w._max_episode_steps for w in layers(env) if type(w) is gym.wrappers.TimeLimit]
    return int(min(limits)) if limits else None


def without_recorders(env: gym.Env) -> gym.Env:
    """The same environment in the same wrappers, less any whose own class says `only_records`.

    What mcplay plays to solve, score or train is no part of anyone's recording.
    """
    if not isinstance(env, gym.Wrapper):
        return env
    inner = without_recorders(env.env)
    if vars(type(env)).get("only_records"):  # not inherited, as a subclass may do more
        return inner
    if inner is not env.env:
        env = copy.copy(env)  # its owner's must go on recording
        env.env = inner
    return env


def private_copy(env: gym.Env) -> gym.Env | None:
    """One to try out without disturbing its owner's, if it can be copied as it is."""
    if isinstance(env.unwrapped, EzPickle):  # a copy is made anew, and lacks any later changes
        return None
    tables = (vars(layer)["P"] for layer in layers(env) if "P" in vars(layer))
    try:
        return copy.deepcopy(env, {id(table): table for table in tables})  # large, and only read
    except Exception:  # an environment can hold anything, such as a window or a socket
        return None
