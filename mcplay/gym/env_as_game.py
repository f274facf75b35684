"""Gymnasium environments as games, and refusing what is not such an environment."""

import inspect
import json
from collections.abc import Callable
from functools import partial
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium import spaces
from gymnasium.envs.toy_text import BlackjackEnv, CliffWalkingEnv, FrozenLakeEnv, TaxiEnv

from mcplay.errors import McplayError
from mcplay.games.grid import on_board
from mcplay.games.taxi import in_town
from mcplay.gym import game_as_env, p_table, wrappers
from mcplay.mdp.game import Game
from mcplay.mdp.space import MOST_PARTS, Arrangement, Space

Ranges = list[tuple[int, int]]
"""The least and the greatest value of each of a space's numbers."""

_ACTION_NAMES: dict[type, tuple[str, ...]] = {
    CliffWalkingEnv: ("up", "right", "down", "left"),
    FrozenLakeEnv: ("left", "down", "right", "up"),
    TaxiEnv: ("south", "north", "east", "west", "pick up", "drop off"),
}


def from_object(env: gym.Env, built_in: Callable[[str], Game]) -> Game:
    """The game that someone's environment plays. `built_in` finds one of ours by its name."""
    _check_kind(env)
    env = wrappers.without_recorders(env)
    if own := game_as_env.game_behind(env):
        return own
    if twin := built_in_twin(env):
        return built_in(twin)
    # Its options and wrappers may make it another game than its id stands for.
    name = f"{env.spec.id if env.spec else type(env.unwrapped).__name__} (object)"
    spare = wrappers.private_copy(env)
    return as_game(name, spare or env, partial(_same, env), private=spare is not None)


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


def as_game(name: str, env: gym.Env, make_env: Callable[[], gym.Env], private: bool) -> Game:
    """`env` plays as those that `make_env` makes. If it is `private`, nobody else holds it."""
    observations = counted_space(getattr(env, "observation_space", None), name, "observations")
    actions = counted_space(getattr(env, "action_space", None), name, "actions")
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
        _check_methods(env, name, actions.moves(env.action_space)[0])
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


def _check_kind(env: Any) -> None:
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


def _check_methods(env: gym.Env, name: str, action: Any) -> None:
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


class _UncountableError(Exception):
    """What kind of values a space has, as in "continuous"."""


def counted_space(space: Any, name: str, what: str) -> Space:
    """A Gymnasium space whose values can be counted. `what` is "observations" or "actions"."""
    if not isinstance(space, gym.Space):
        kind = f"{type(space).__module__}.{type(space).__name__}"
        found = "is missing" if space is None else f"is a {kind}"
        raise McplayError(f"{name}'s {what[:-1]}_space {found}. Take one from gymnasium.spaces.")
    try:
        form, ranges = _numbers(space)
        if not 0 < len(ranges) <= MOST_PARTS:
            raise _UncountableError(f"{len(ranges):,} numbers in each of its")
    except _UncountableError as kind:
        raise McplayError(
            f"{name} has {kind} {what}, and a table needs a few whole numbers. Pass "
            f"gymnasium.wrappers.{_wrapper_for(space, what[:-1].title())} to mcplay.train; "
            "docs/reference/games.md has an example."
        ) from None
    parts = space.spaces if isinstance(space, spaces.Tuple) else (space,)
    plain = all(isinstance(part, spaces.Discrete) for part in parts)
    return Space(
        shape=tuple(high - low + 1 for low, high in ranges),
        starts=tuple(low for low, _ in ranges),
        is_tuple=form != "",
        form="" if plain or not form else json.dumps(form),
    )


def _numbers(space: gym.Space) -> tuple[Arrangement, Ranges]:
    if isinstance(space, spaces.Discrete):
        return "", [(int(space.start), int(space.start + space.n - 1))]
    if isinstance(space, spaces.Tuple):
        inner = [_numbers(part) for part in space.spaces]
        return [form for form, _ in inner], [pair for _, ranges in inner for pair in ranges]
    if isinstance(space, spaces.Dict) and all(isinstance(key, str) for key in space.spaces):
        inner = [_numbers(part) for part in space.spaces.values()]
        forms = {key: form for key, (form, _) in zip(space.spaces, inner, strict=True)}
        return forms, [pair for _, ranges in inner for pair in ranges]

    if isinstance(space, spaces.MultiDiscrete):
        low, high = space.start, space.start + space.nvec - 1
    elif isinstance(space, spaces.MultiBinary):
        low, high = np.zeros(space.shape), np.ones(space.shape)
    elif not isinstance(space, spaces.Box):
        raise _UncountableError(type(space).__name__)
    elif np.issubdtype(space.dtype, np.floating):
        raise _UncountableError("continuous")
    elif not space.is_bounded():
        raise _UncountableError("unbounded")
    else:
        low, high = space.low, space.high
    ranges = list(zip(map(int, low.flat), map(int, high.flat), strict=True))
    if isinstance(space, spaces.MultiDiscrete) and low.ndim == 1:
        return [""] * len(ranges), ranges  # which counts as a tuple
    return ",".join(map(str, low.shape)), ranges


def _wrapper_for(space: gym.Space, one: str) -> str:
    # Gymnasium's own binning takes only a flat box with finite bounds, and older ones lack it.
    flat = isinstance(space, spaces.Box) and space.is_bounded() and len(space.shape) == 1
    if flat and hasattr(gym.wrappers, f"Discretize{one}"):
        return f"Discretize{one}(env, bins)"
    return f"Transform{one}(env, function, space)"
