"""Training that notes each episode. It is a kernel apart so that `train` pays nothing for it."""

import numpy as np

from mcplay.compiling import compiled
from mcplay.learning import kernel_inputs as inputs
from mcplay.learning.kernel_inputs import (
    ActionValues,
    AliasTable,
    EpisodeBuffer,
    Focus,
    KernelSettings,
)
from mcplay.learning.kernels.playing import discounted_return, total_reward
from mcplay.learning.kernels.training import train


@compiled
def train_logged(
    log: np.ndarray,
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
    """As `train`. `log` has a row for each episode up to `until_episode`."""
    number, steps = int(totals[inputs.EPISODES]), 0
    while number < until_episode and totals[inputs.STEPS] < until_step:
        steps = train(
            table, learner, focus, rule, rng, episode, totals, number + 1, until_step, trace
        )
        log[number]["return"], log[number]["length"] = total_reward(episode, steps), steps
        log[number]["discounted"] = discounted_return(episode, steps, rule.gamma)
        number += 1
    return steps
