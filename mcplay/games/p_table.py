"""Reading an environment's `P`, but only where the environment really plays by it.

Any doubt costs only speed: the environment is then stepped, and its score is sampled.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium import wrappers as standard
from gymnasium.envs.toy_text import BlackjackEnv, CliffWalkingEnv, FrozenLakeEnv, TaxiEnv

from mcplay.errors import McplayError
from mcplay.games.space import Space
from mcplay.games.table import END, OutcomeTable, ways_to

_HARMLESS = (
    standard.OrderEnforcing,
    standard.PassiveEnvChecker,
    standard.RecordEpisodeStatistics,
    standard.TimeLimit,
)
_GYMNASIUMS_OWN = (BlackjackEnv, CliffWalkingEnv, FrozenLakeEnv, TaxiEnv)
_RESETS, _STEPS, _GUIDED_STEPS, _LONGEST_EPISODE = 1_000, 25_000, 5_000, 5_000


class UntrustedError(Exception):
    """Why there is no table, as a phrase."""


def wrappers(env: gym.Env) -> Iterator[Any]:
    while isinstance(env, gym.Wrapper):
        yield env
        env = env.env


def tampering(env: gym.Env) -> str | None:
    """What stands between the environment's own rules and its player, if anything does."""
    for wrapper in wrappers(env):
        if type(wrapper) not in _HARMLESS:
            return f"the wrapper {type(wrapper).__name__} may change what happens"
    core = env.unwrapped
    if getattr(core, "fickle_passenger", False):
        return "a fickle passenger is not in its P table"
    for method in ("step", "reset"):
        own = [getattr(kind, method) for kind in _GYMNASIUMS_OWN if isinstance(core, kind)]
        patched = any(method in vars(layer) for layer in (*wrappers(env), core))
        if patched or (own and getattr(type(core), method) is not own[0]):
            return f"its {method} method has been replaced"
    return None


def trusted_table(env: gym.Env, observations: Space, actions: Space) -> OutcomeTable:
    core: Any = env.unwrapped
    if not hasattr(core, "P"):
        raise UntrustedError("it has no P table")
    if doubt := tampering(env):
        raise UntrustedError(doubt)

    def outcomes(observation: int, action: int) -> Iterator[tuple[float, int | None, float]]:
        row = core.P[values[observation]][moves[action]]
        for chance, following, reward, ended in row:
            yield chance, None if ended else observations.index(following), reward

    values = [observations.value(index) for index in range(observations.size)]
    moves = [actions.value(index) for index in range(actions.size)]
    try:
        table = OutcomeTable.explore(_starts(core, observations), actions.size, outcomes, int)
    except (LookupError, TypeError, ValueError) as error:
        raise UntrustedError("its P is not a table of outcomes that mcplay can read") from error
    if type(core) not in _GYMNASIUMS_OWN:
        try:
            _compare_with_play(core, table, observations, actions.moves(core.action_space))
        except McplayError as error:
            raise UntrustedError("it leaves its own observation space") from error
    return table


def _starts(core: Any, observations: Space) -> dict[int, float]:
    if hasattr(core, "initial_state_distrib"):
        return dict(enumerate(np.ravel(core.initial_state_distrib).tolist()))
    core.reset(seed=0)
    seen = {observations.index(core.reset()[0]) for _ in range(_RESETS)}
    if len(seen) > 1:
        raise UntrustedError("it starts at random, and has no initial_state_distrib to say how")
    return {seen.pop(): 1.0}


def _compare_with_play(core: Any, table: OutcomeTable, observations: Space, moves: list) -> None:
    """Play, and object to anything that the table makes impossible or far-fetched."""
    core.reset(seed=0)
    starts = Counter(observations.index(core.reset()[0]) for _ in range(_RESETS))
    trials: list[tuple[Counter, dict]] = [
        (starts, dict(zip(table.observed.tolist(), table.start, strict=True)))
    ]
    seen: dict[tuple[int, int], Counter] = defaultdict(Counter)
    here, way = END, _way_to_the_best_ending(table)
    for step, action in enumerate(np.random.default_rng(0).integers(len(moves), size=_STEPS)):
        if here == END or step % _LONGEST_EPISODE == 0:
            here = observations.index(core.reset()[0])
        if step < _GUIDED_STEPS and way.get(here, -1) >= 0:  # random play may never get that far
            action = way[here]
        following, reward, terminated, truncated, _ = core.step(moves[action])
        if truncated and not terminated:
            raise UntrustedError("it cuts episodes short in a way that P does not show")
        there = END if terminated else observations.index(following)
        seen[here, action][there, float(reward)] += 1
        here = there

    observed = np.append(table.observed, END)
    for (observation, action), counts in seen.items():
        chances: dict[tuple[int, float], float] = defaultdict(float)
        if observation in table.entries:
            for i in table.outcomes(table.entries[observation], action):
                chances[observed[table.next[i]], table.reward[i]] += table.chance[i]
        trials.append((counts, chances))
    if _far_fetched(trials):
        raise UntrustedError("it does not play as its P table says")


def _way_to_the_best_ending(table: OutcomeTable) -> dict[int, int]:
    """For each observation, an action that heads there, or -1."""
    ends = table.next == END
    best = table.reward.max(where=ends, initial=-math.inf)
    way = ways_to(table, ~ends | (table.reward == best), [END])
    return dict(zip(table.observed.tolist(), way.tolist(), strict=True))


def _far_fetched(trials: list[tuple[Counter, dict]]) -> bool:
    """A G-test of counts against chances, at a level that an honest table does not reach."""
    statistic = freedom = 0.0
    for counts, chances in trials:
        if not all(chances.get(outcome, 0) > 0 for outcome in counts):
            return True
        total = counts.total()
        if total * min(chance for chance in chances.values() if chance > 0) >= 3:
            statistic += 2 * sum(n * math.log(n / total / chances[o]) for o, n in counts.items())
            freedom += sum(chance > 0 for chance in chances.values()) - 1
    return statistic > 1.2 * freedom + 6 * math.sqrt(2 * freedom) + 20
