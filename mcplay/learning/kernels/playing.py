"""Choosing actions and playing an episode."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from mcplay.compiling import compiled, inlined
from mcplay.learning import kernel_inputs as inputs
from mcplay.learning.kernel_inputs import (
    ANY_ACTION,
    LUCK,
    AliasTable,
    EpisodeBuffer,
    Policy,
)
from mcplay.learning.kernels.chance import (
    HALF,
    LOW_HALF,
    below,
    coming_bits,
    draw,
    move_on,
    signed,
    uint,
)
from mcplay.mdp.outcomes import END

_GOLDEN = 0x61C88647


class EpsilonGreedy(NamedTuple):
    greedy: np.ndarray  # as in `ActionValues`
    epsilon: float


epsilon_at = inlined(inputs.epsilon_at)


@inlined
def _any_of(n: int, luck: int) -> int:
    """Steps of the golden ratio spread any run of values of `luck` evenly over 0 to n - 1."""
    return ((luck * _GOLDEN) & (LUCK - 1)) * n >> 32


@inlined
def _one_if_same(a: int, b: int) -> int:
    """`a == b` would become a jump, which the processor guesses wrong at each random move."""
    return -(((a ^ b) - 1) >> 63)


@inlined
def _greedy_or(
    at_random: int, n_actions: int, epsilon: float, greedy: int, luck: int
) -> tuple[int, float]:
    if greedy < 0:
        return at_random, 1 / n_actions
    action = at_random if luck < signed(epsilon * LUCK) else greedy
    return action, epsilon / n_actions + (1 - epsilon) * _one_if_same(action, greedy)


@compiled
def epsilon_greedy(epsilon: float, n_actions: int, greedy: int, luck: int) -> tuple[int, float]:
    """An action and the chance that it had, from 32 random bits."""
    return _greedy_or(_any_of(n_actions, luck), n_actions, epsilon, greedy, luck)


@inlined
def _n_legal(table: AliasTable, s: int) -> int:
    return signed(table.n_choices[uint(s)]) if len(table.choices) else table.n_actions


@inlined
def choose_greedily(
    table: AliasTable, policy: EpsilonGreedy, s: int, luck: int
) -> tuple[int, float]:
    """`epsilon_greedy` among the actions that are legal in `s`."""
    greedy = signed(policy.greedy[uint(s)])
    if not len(table.choices):
        n_actions = table.n_actions
        return _greedy_or(_any_of(n_actions, luck), n_actions, policy.epsilon, greedy, luck)
    n_legal = signed(table.n_choices[uint(s)])
    at_random = signed(table.choices[uint(s), uint(_any_of(n_legal, luck))])
    return _greedy_or(at_random, n_legal, policy.epsilon, greedy, luck)


@inlined
def choose_by_chances(table: AliasTable, policy: Policy, s: int, luck: int) -> tuple[int, float]:
    action = 0
    for k in range(table.n_actions - 1):
        action += policy.bounds[uint(s), uint(k)] <= luck
    return action, policy.chances[uint(s), uint(action)]


@inlined
def roll_out(
    table: AliasTable,
    choose: Callable[[AliasTable, Any, int, int], tuple[int, float]],
    policy: EpsilonGreedy | Policy,
    rng: np.ndarray,
    coming: np.uint64,
    episode: EpisodeBuffer,
    state: int,
    first_action: int,
    t: int,
    until: int,
) -> tuple[int, int, float, np.uint64]:
    """Play a step or more, from `state` at time `t` to the end or to time `until`.

    `choose` gives an action of `policy` and the chance that it had, from 32 random bits.
    `coming` is `coming_bits(rng)`: made a step ahead, they are there as soon as a step begins.
    Return the state and the time at the end, the rewards earned on the way, and the bits to come.
    """
    earned = 0.0
    s = table.observed[uint(state)]
    episode.observation[uint(t)] = s
    while True:
        move_on(rng)
        bits, coming = coming, coming_bits(rng)
        if first_action != ANY_ACTION:
            a, chance = first_action, 1 / _n_legal(table, s)
            first_action = ANY_ACTION
        else:
            a, chance = choose(table, policy, s, signed(bits & LOW_HALF))
        outcome = table.outcomes[draw(table, state * table.n_actions + a, bits >> HALF)]
        state, s, reward = outcome["next"], outcome["seen"], outcome["reward"]
        episode.action[uint(t)] = a
        episode.chance[uint(t)] = chance
        episode.reward[uint(t)] = reward
        earned += reward
        t += 1
        episode.observation[uint(t)] = s
        if state == END or t >= until:
            return state, t, earned, coming


@inlined
def own_start(table: AliasTable, bits: np.uint64) -> tuple[int, int]:
    """A first state as the game deals it, and no first action."""
    dealt = table.outcomes[draw(table, len(table.first) - 2, bits >> HALF)]
    return signed(dealt["next"]), ANY_ACTION


@inlined
def exploring_start(table: AliasTable, bits: np.uint64) -> tuple[int, int]:
    """Any first state, and any action that is legal there."""
    state = table.entries[uint(below(len(table.entries), bits >> HALF))]
    if not len(table.choices):
        return signed(state), below(table.n_actions, bits)
    s = uint(table.observed[uint(state)])
    return signed(state), signed(table.choices[s, uint(below(table.n_choices[s], bits))])


@inlined
def count_episode(
    totals: np.ndarray, episode: EpisodeBuffer, steps: int, earned: float, gamma: float
) -> None:
    totals[inputs.EPISODES] += 1
    totals[inputs.STEPS] += steps
    if episode.observation[uint(steps)] != END:
        totals[inputs.CUT] += 1
    totals[inputs.REWARD] += earned
    totals[inputs.DISCOUNTED] += earned if gamma == 1 else discounted_return(episode, steps, gamma)


@inlined
def log_episode(
    log: np.ndarray, number: int, episode: EpisodeBuffer, steps: int, earned: float, gamma: float
) -> None:
    """`log` is empty unless the run keeps one."""
    if len(log):
        log[number]["return"], log[number]["length"] = earned, steps
        log[number]["discounted"] = discounted_return(episode, steps, gamma)


@inlined
def discounted_return(episode: EpisodeBuffer, steps: int, gamma: float) -> float:
    G = 0.0
    for t in range(steps - 1, -1, -1):
        G = gamma * G + episode.reward[uint(t)]
    return G


@inlined
def total_reward(episode: EpisodeBuffer, steps: int) -> float:
    earned = 0.0
    for t in range(steps):
        earned += episode.reward[t]
    return earned
