"""Choosing actions and playing an episode."""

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
from mcplay.learning.kernels.chance import HALF, LOW_HALF, below, draw, random_bits, signed, uint
from mcplay.mdp.outcomes import END

_GOLDEN = 0x61C88647


epsilon_at = inlined(inputs.epsilon_at)


@inlined
def _any_of(n: int, luck: int) -> int:
    """Steps of the golden ratio spread any run of values of `luck` evenly over 0 to n - 1."""
    return ((luck * _GOLDEN) & (LUCK - 1)) * n >> 32


@inlined
def _greedy_or(
    at_random: int, n_actions: int, epsilon: float, greedy: int, luck: int
) -> tuple[int, float]:
    if greedy < 0:
        return at_random, 1 / n_actions
    action = at_random if luck < int(epsilon * LUCK) else greedy
    return action, epsilon / n_actions + (1 - epsilon) * (action == greedy)


@compiled
def epsilon_greedy(epsilon: float, n_actions: int, greedy: int, luck: int) -> tuple[int, float]:
    """An action and the chance that it had, from 32 random bits."""
    return _greedy_or(_any_of(n_actions, luck), n_actions, epsilon, greedy, luck)


@inlined
def _n_legal(table: AliasTable, n_actions: int, s: int) -> int:
    return signed(table.n_choices[uint(s)]) if len(table.choices) else n_actions


@inlined
def _epsilon_greedy_if_legal(
    table: AliasTable, policy: Policy, s: int, luck: int
) -> tuple[int, float]:
    """`epsilon_greedy` among the legal actions alone."""
    n_legal, greedy = signed(table.n_choices[uint(s)]), signed(policy.greedy[uint(s)])
    at_random = signed(table.choices[uint(s), uint(_any_of(n_legal, luck))])
    return _greedy_or(at_random, n_legal, policy.epsilon, greedy, luck)


@inlined
def by_chances(bounds: np.ndarray, luck: int) -> int:
    """An action, from 32 random bits and a row of `Policy.bounds`."""
    action = 0
    for k in range(len(bounds)):
        action += bounds[uint(k)] <= luck
    return action


@inlined
def roll_out(
    table: AliasTable,
    policy: Policy,
    rng: np.ndarray,
    episode: EpisodeBuffer,
    state: int,
    first_action: int,
    t: int,
    until: int,
) -> tuple[int, int, float]:
    """Play on from `state` at time `t` to the end, or to time `until`.

    Return the state and the time then, and the rewards earned on the way.
    """
    n_actions, earned = policy.chances.shape[1], 0.0
    s = table.observed[uint(state)]
    episode.observation[uint(t)] = s
    while state != END and t < until:
        bits = random_bits(rng)
        luck = signed(bits & LOW_HALF)
        if t == 0 and first_action != ANY_ACTION:
            a, chance = first_action, 1 / _n_legal(table, n_actions, s)
        elif len(policy.chances):
            a = by_chances(policy.bounds[uint(s)], luck)
            chance = policy.chances[uint(s), uint(a)]
        elif len(table.choices):
            a, chance = _epsilon_greedy_if_legal(table, policy, s, luck)
        else:
            a, chance = epsilon_greedy(
                policy.epsilon, n_actions, signed(policy.greedy[uint(s)]), luck
            )
        outcome = table.outcomes[draw(table, state * n_actions + a, bits >> HALF)]
        state, s = outcome["next"], outcome["seen"]
        episode.action[uint(t)] = a
        episode.chance[uint(t)] = chance
        episode.reward[uint(t)] = outcome["reward"]
        earned += outcome["reward"]
        t += 1
        episode.observation[uint(t)] = s
    return state, t, earned


@inlined
def own_start(table: AliasTable, bits: np.uint64) -> tuple[int, int]:
    """A first state as the game deals it, and no first action."""
    dealt = table.outcomes[draw(table, len(table.first) - 2, bits >> HALF)]
    return signed(dealt["next"]), ANY_ACTION


@inlined
def exploring_start(table: AliasTable, n_actions: int, bits: np.uint64) -> tuple[int, int]:
    """Any first state, and any action that is legal there."""
    state = table.entries[uint(below(len(table.entries), bits >> HALF))]
    if not len(table.choices):
        return signed(state), below(n_actions, bits)
    s = uint(table.observed[uint(state)])
    return signed(state), signed(table.choices[s, uint(below(table.n_choices[s], bits))])


@inlined
def count_episode(
    totals: np.ndarray, episode: EpisodeBuffer, steps: int, earned: float, gamma: float
) -> None:
    totals[inputs.EPISODES] += 1
    totals[inputs.STEPS] += steps
    totals[inputs.CUT] += episode.observation[uint(steps)] != END
    totals[inputs.REWARD] += earned
    totals[inputs.DISCOUNTED] += earned if gamma == 1 else discounted_return(episode, steps, gamma)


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
