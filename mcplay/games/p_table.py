"""Reading an environment's `P`, but only where the environment really plays by it.

Any doubt costs only speed: the environment is then stepped, and its score is sampled.
"""

import dataclasses
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium import wrappers as standard
from gymnasium.envs.toy_text import BlackjackEnv, CliffWalkingEnv, FrozenLakeEnv, TaxiEnv

from mcplay.errors import McplayError, named, reason
from mcplay.games.game import Game
from mcplay.games.interface import layers
from mcplay.games.p_trial import RESETS, Row, Trial, TriedGame, UntrustedError
from mcplay.games.space import Numbers, Space
from mcplay.games.table import OutcomeTable

_HARMLESS = (
    standard.OrderEnforcing,
    standard.PassiveEnvChecker,
    standard.RecordEpisodeStatistics,
    standard.RenderCollection,
    standard.TimeLimit,
)
_GYMNASIUMS_OWN = (BlackjackEnv, CliffWalkingEnv, FrozenLakeEnv, TaxiEnv)


def tampering(env: gym.Env, rules: gym.Env | None = None) -> str | None:
    """What stands between the player and `rules`, by default the bare environment, if anything."""
    core = env.unwrapped
    if getattr(core, "fickle_passenger", False):
        return "a fickle passenger is not in its P table"
    for layer in layers(env):
        if layer not in (rules, core) and type(layer) not in _HARMLESS:
            return f"the wrapper {type(layer).__name__} may change what happens"
        for method in ("step", "reset"):
            own = [getattr(kind, method) for kind in _GYMNASIUMS_OWN if isinstance(layer, kind)]
            if method in vars(layer) or (own and getattr(type(layer), method) is not own[0]):
                return f"its {method} method has been replaced"
        if layer is rules:
            break
    return None


def with_table(game: Game, env: gym.Env, keep: bool) -> Game:
    """The stepped `game` with the table in `env`'s P, or else with the reason why not.

    `env` is played, and if `keep`, may be played again later.
    """
    try:
        return _trusted(game, env, keep)
    except UntrustedError as doubt:
        return dataclasses.replace(game, why_no_table=str(doubt))


def _trusted(game: Game, env: gym.Env, keep: bool) -> Game:
    rules = next((layer for layer in layers(env) if hasattr(layer, "P")), None)
    if rules is None:
        raise UntrustedError("it has no P table")
    if doubt := tampering(env, rules):
        raise UntrustedError(doubt)

    stock = type(rules) in _GYMNASIUMS_OWN  # whose step does nothing but draw from P
    row = _reader(rules.P, *game.spaces)
    try:
        table = OutcomeTable.explore(_starts(rules, game.observations), game.actions.size, row, int)
    except (LookupError, TypeError, ValueError) as error:
        if stock:  # stepping it would draw from the same faulty table
            raise McplayError(f"{game.name} cannot be played. {named(error)}.") from error
        raise UntrustedError(f"its P cannot be used. {reason(error)}") from error
    solvable = dataclasses.replace(game, table=table, make_env=None)
    if stock:
        return solvable

    assert game.make_env is not None
    trial = Trial(solvable, rules, row, game.make_env)
    trial.play_widely()
    shared = {field.name: getattr(solvable, field.name) for field in dataclasses.fields(Game)}
    return TriedGame(**shared, trial=trial if keep else None)


def _reader(listed: Any, observations: Space, actions: Space) -> Row:
    states, moves, number = observations.values(), actions.values(), Numbers(observations).of

    def row(observation: int, action: int) -> list[tuple[float, int | None, float]]:
        state, move = states[observation], moves[action]
        try:
            outcomes = [
                (chance, None if ended else number(following), reward)
                for chance, following, reward, ended in _entry(listed[state], move)
            ]
            total = sum(chance for chance, _, _ in outcomes)
        except (LookupError, TypeError, ValueError) as error:
            raise McplayError(
                f"P[{state}][{move}] is not a list of (chance, next observation, reward, "
                f"terminated): {reason(error)}."
            ) from error
        if outcomes and not abs(total - 1) <= 1e-6:
            raise McplayError(f"The chances in P[{state}][{move}] sum to {total:.8g}, not to 1.")
        return outcomes

    return row


def _entry(by_action: Any, move: Any) -> Any:
    """An action that a state leaves out is not legal there, and so has no outcomes."""
    try:
        return by_action[move]
    except LookupError:
        return []


def _starts(rules: Any, observations: Space) -> dict[int, float]:
    for layer in layers(rules):
        same_states = layer.observation_space == rules.observation_space
        if same_states and hasattr(layer, "initial_state_distrib"):
            return dict(enumerate(np.ravel(layer.initial_state_distrib).tolist()))
    rules.reset(seed=0)
    seen = {observations.index(rules.reset()[0]) for _ in range(RESETS)}
    if len(seen) > 1:
        raise UntrustedError("it starts at random, and has no initial_state_distrib to say how")
    return {seen.pop(): 1.0}
