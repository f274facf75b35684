"""Gymnasium environments as games."""

from collections.abc import Callable
from functools import partial

import gymnasium as gym
import numpy as np
from gymnasium.envs.toy_text import BlackjackEnv, CliffWalkingEnv, FrozenLakeEnv, TaxiEnv

from mcplay.games import game_env, gym_spaces, interface, p_table
from mcplay.games.game import Game
from mcplay.games.grid.game import on_board
from mcplay.games.taxi import in_town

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
    interface.check_kind(env)
    env = interface.without_recorders(env)
    if own := game_env.game_behind(env):
        return own
    if twin := built_in_twin(env):
        return built_in(twin)
    # Its options and wrappers may make it another game than its id stands for.
    name = f"{env.spec.id if env.spec else type(env.unwrapped).__name__} (object)"
    spare = interface.private_copy(env)
    return _describe(name, spare or env, partial(_same, env), private=spare is not None)


def built_in_twin(env: gym.Env) -> str | None:
    """The built-in game that plays just as `env` does, if there is one."""
    if p_table.tampering(env) or interface.time_limit(env):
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
    observations = gym_spaces.read(getattr(env, "observation_space", None), name, "observations")
    actions = gym_spaces.read(getattr(env, "action_space", None), name, "actions")
    core = env.unwrapped
    untouched = not p_table.tampering(env)
    same_moves = untouched and env.action_space is core.action_space
    game = Game(
        name,
        observations,
        actions,
        time_limit=interface.time_limit(env),
        action_names=_ACTION_NAMES.get(type(core), ()) if same_moves else (),
        make_env=make_env,
    )
    if not (untouched and type(core) in _ACTION_NAMES):
        interface.check_methods(env, name, actions.moves(env.action_space)[0])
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
