"""One run of a comparison, measured at its checkpoints. This is what a worker does."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mcplay.experiments.workers import JobControl
from mcplay.games.catalog import GameLike, get_game
from mcplay.learning import kernel_inputs as inputs
from mcplay.learning.settings import Settings
from mcplay.solver.scoring import exact_value
from mcplay.training.run import Run


@dataclass(frozen=True)
class Trial:
    """Each array has an entry for each checkpoint."""

    seed: int
    value: np.ndarray  # of the greedy policy; -inf if it may never finish
    reward: np.ndarray  # mean training reward per episode, since the checkpoint before
    cut: np.ndarray  # the share of those episodes that were cut


def run_trial(
    game: GameLike, settings: Settings, checkpoints: Sequence[int], control: JobControl
) -> Trial:
    run = Run(get_game(game), settings)
    values, totals = [], [run.totals.copy()]
    scored, value = None, None
    for episodes in checkpoints:
        control.play(run, episodes)
        # Scoring holds the GIL, so it is done only when the policy has changed.
        if scored is None or (run.actions != scored).any():
            scored = run.actions
            value = exact_value(run.game, run.policy) if run.game.table else run.score().value
        values.append(-math.inf if value is None else value)
        totals.append(run.totals.copy())
    stretches = np.diff(totals, axis=0)
    means = stretches / stretches[:, [inputs.EPISODES]]
    return Trial(settings.seed, np.array(values), means[:, inputs.REWARD], means[:, inputs.CUT])
