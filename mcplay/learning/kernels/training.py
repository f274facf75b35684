"""The training loops: start an episode, play it, learn from it.

Each plays whole episodes until either total is reached, and returns the length of the last. They
are kernels apart so that a run neither compiles nor tests for what its method never does.
"""

import numpy as np

from mcplay.compiling import compiled, inlined
from mcplay.learning.kernel_inputs import (
    ANY_ACTION,
    EPISODES,
    PER_STATE,
    STEPS,
    ActionValues,
    AliasTable,
    EpisodeBuffer,
    Focus,
    KernelSettings,
)
from mcplay.learning.kernels.chance import coming_bits, signed, start_bits, uint
from mcplay.learning.kernels.control import learn, learn_step, visits_to
from mcplay.learning.kernels.focused_starts import OWN_START_EVERY, plan_starts, planned_start
from mcplay.learning.kernels.playing import (
    EpsilonGreedy,
    choose_greedily,
    count_episode,
    epsilon_at,
    exploring_start,
    log_episode,
    own_start,
    roll_out,
)
from mcplay.learning.methods import Starts, Timing
from mcplay.mdp.outcomes import END


@inlined
def _start(table: AliasTable, rule: KernelSettings, bits: np.uint64) -> tuple[int, int]:
    return own_start(table, bits) if rule.starts == Starts.OWN else exploring_start(table, bits)


@compiled
def train(
    table: AliasTable,
    learner: ActionValues,
    rule: KernelSettings,
    rng: np.ndarray,
    episode: EpisodeBuffer,
    totals: np.ndarray,
    until_episode: int,
    until_step: int,
    trace: np.ndarray,
    log: np.ndarray,
) -> int:
    """Monte Carlo control with whole returns, from the game's own starts or exploring starts."""
    number, steps, cap = signed(totals[EPISODES]), 0, len(episode.action)
    state, action = _start(table, rule, start_bits(rng, number))
    bits = coming_bits(rng)
    while number < until_episode and totals[STEPS] < until_step:
        policy = EpsilonGreedy(learner.greedy, epsilon_at(rule, number))
        _, steps, earned, bits = roll_out(
            table, choose_greedily, policy, rng, bits, episode, state, action, 0, cap
        )
        # Dealt before learning, the next start is fetched while the processor has other work.
        state, action = _start(table, rule, start_bits(rng, number + 1))
        learn(learner, rule, episode, steps, 0, trace)
        log_episode(log, number, episode, steps, earned, rule.gamma)
        count_episode(totals, episode, steps, earned, rule.gamma)
        number += 1
    return steps


@compiled
def train_focused(
    focus: Focus,
    table: AliasTable,
    learner: ActionValues,
    rule: KernelSettings,
    rng: np.ndarray,
    episode: EpisodeBuffer,
    totals: np.ndarray,
    until_episode: int,
    until_step: int,
    trace: np.ndarray,
    log: np.ndarray,
) -> int:
    """Monte Carlo control, from the starts at which one more episode is worth most."""
    number, steps, cap = signed(totals[EPISODES]), 0, len(episode.action)
    policy = EpsilonGreedy(learner.greedy, 0.0)
    while number < until_episode and totals[STEPS] < until_step:
        scouting = number % OWN_START_EVERY == 0
        if scouting:
            if number % len(focus.plan) == 0:
                plan_starts(table, learner, focus, rule, rng)
            state, action = own_start(table, start_bits(rng, number))
        else:
            state, action = planned_start(focus, number)
        _, steps, earned, _ = roll_out(
            table, choose_greedily, policy, rng, coming_bits(rng), episode, state, action, 0, cap
        )
        learn(learner, rule, episode, steps, rule.stretch, trace)
        if scouting:
            for t in range(steps):
                focus.met[episode.observation[t]] += 1
        log_episode(log, number, episode, steps, earned, rule.gamma)
        count_episode(totals, episode, steps, earned, rule.gamma)
        number += 1
    return steps


@compiled
def train_step_by_step(
    table: AliasTable,
    learner: ActionValues,
    rule: KernelSettings,
    rng: np.ndarray,
    episode: EpisodeBuffer,
    totals: np.ndarray,
    until_episode: int,
    until_step: int,
    trace: np.ndarray,
    log: np.ndarray,
) -> int:
    """For what goes by less than an episode: one-step updates, stretches, or each state's ε."""
    number, steps, cap = signed(totals[EPISODES]), 0, len(episode.action)
    state, action = _start(table, rule, start_bits(rng, number))
    bits = coming_bits(rng)
    while number < until_episode and totals[STEPS] < until_step:
        epsilon, steps, earned, last = epsilon_at(rule, number), 0, 0.0, False
        while not last:
            if rule.epsilon_decay == PER_STATE:
                epsilon = epsilon_at(rule, visits_to(learner, table.observed[uint(state)]))
            policy = EpsilonGreedy(learner.greedy, epsilon)
            state, steps, reward, bits = roll_out(
                table, choose_greedily, policy, rng, bits, episode, state, action, steps, steps + 1
            )
            action, last = ANY_ACTION, state == END or steps == cap
            learn_step(learner, rule, episode, number, steps - 1, last, trace)
            earned += reward
        state, action = _start(table, rule, start_bits(rng, number + 1))
        if rule.timing == Timing.AFTER_EPISODE:
            learn(learner, rule, episode, steps, rule.stretch, trace)
        log_episode(log, number, episode, steps, earned, rule.gamma)
        count_episode(totals, episode, steps, earned, rule.gamma)
        number += 1
    return steps
