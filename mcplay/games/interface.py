"""Whether an object is an environment as Gymnasium means it, and if not, what it is."""

import copy
import inspect
from collections.abc import Iterator
from typing import Any

import gymnasium as gym
from gymnasium.utils import EzPickle

from mcplay.errors import McplayError


def layers(env: gym.Env) -> Iterator[Any]:
    """The wrappers from the outside in, and then the environment itself."""
    while isinstance(env, gym.Wrapper):
        yield env
        env = env.env
    yield env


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
        if all(_is_inherited(layer, method) for layer in layers(env)):
            raise McplayError(f"{name} has no {method} method, so it cannot be played.")
    for layer in reversed(list(layers(env))):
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
