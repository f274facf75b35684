"""The training loop: start an episode, play it, learn from it."""

import numpy as np

from mcplay.compiling import compiled
from mcplay.learning import kernel_inputs as inputs
from mcplay.learning.kernel_inputs import (
    ActionValues,
    AliasTable,
    EpisodeBuffer,
    Focus,
    KernelSettings,
    Policy,
)
from mcplay.learning.kernels.chance import start_bits, uint
from mcplay.learning.kernels.control import learn, learn_step, visits_to
from mcplay.learning.kernels.focused_starts import OWN_START_EVERY, plan_starts
from mcplay.learning.kernels.playing import (
    count_episode,
    epsilon_at,
    exploring_start,
    own_start,
    roll_out,
)
from mcplay.learning.methods import Starts, Timing
from mcplay.mdp.outcomes import END


@compiled
def train(
    table: AliasTable,
    learner: ActionValues,
    focus: Focus,
    rule: KernelSettings,
    rng: np.ndarray,
    episode: EpisodeBuffer,
    totals: np.ndarray,
    until_episode: int,
    until_step: int,
    trace: np.ndarray,
) -> int:
    """Play and learn whole episodes until either total is reached; return the last's length."""
    n_actions, cap = learner.pairs.shape[1], len(episode.action)
    number, steps = int(totals[inputs.EPISODES]), 0
    one_step = rule.timing != Timing.AFTER_EPISODE
    step_by_step = one_step or rule.epsilon_decay == inputs.PER_STATE
    upcoming = own_start(table, start_bits(rng, number))
    while number < until_episode and totals[inputs.STEPS] < until_step:
        scouting = rule.starts == Starts.FOCUSED and number % OWN_START_EVERY == 0
        if rule.starts == Starts.OWN:
            # Dealing one episode ahead gives the processor work to do while it waits for this one.
            state, first_action = upcoming
            upcoming = own_start(table, start_bits(rng, number + 1))
        elif rule.starts == Starts.EXPLORING:
            state, first_action = exploring_start(table, n_actions, start_bits(rng, number))
        elif scouting:
            if number % len(focus.plan) == 0:
                plan_starts(table, learner, focus, rule, rng)
            state, first_action = own_start(table, start_bits(rng, number))
        else:  # an odd stride takes each slot once, and keeps a pair's turns apart
            slot = uint(number * 389 & (len(focus.plan) - 1))
            state, first_action = focus.plan[slot, 0], focus.plan[slot, 1]

        epsilon = epsilon_at(rule, number)
        if step_by_step:
            steps, earned = 0, 0.0
            while state != END and steps < cap:
                if rule.epsilon_decay == inputs.PER_STATE:
                    epsilon = epsilon_at(rule, visits_to(learner, table.observed[uint(state)]))
                policy = Policy(focus.worth[:0], focus.plan[:0], learner.greedy, epsilon)
                state, steps, reward = roll_out(
                    table, policy, rng, episode, state, first_action, steps, steps + 1
                )
                last = state == END or steps == cap
                learn_step(learner, rule, episode, number, steps - 1, last, trace)
                earned += reward
        else:
            policy = Policy(focus.worth[:0], focus.plan[:0], learner.greedy, epsilon)
            _, steps, earned = roll_out(table, policy, rng, episode, state, first_action, 0, cap)
        if not one_step:
            learn(learner, rule, episode, steps, trace)

        if scouting:
            for t in range(steps):
                focus.met[episode.observation[t]] += 1
        count_episode(totals, episode, steps, earned, rule.gamma)
        number += 1
    return steps
