"""One run of a comparison, measured at its checkpoints. This is what a worker does."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import cloudpickle
import numpy as np

from mcplay.experiments.own_variants import Variant, new_run
from mcplay.experiments.workers import JobControl
from mcplay.games.catalog import get_game
from mcplay.games.game import Game
from mcplay.games.registry import BUILT_IN
from mcplay.gym.p_table import as_played
from mcplay.learning import kernel_inputs as inputs
from mcplay.solver.scoring import exact_value


@dataclass(frozen=True)
class Trial:
    """Each array has an entry for each checkpoint."""

    seed: int
    value: np.ndarray  # of the greedy policy; -inf if it may never finish
    reward: np.ndarray  # mean training reward per episode, since the checkpoint before
    cut: np.ndarray  # the share of those episodes that were cut
    discounted: np.ndarray  # as `reward`, at the run's own γ


@dataclass
class Parcel:
    """A game on its way to a worker, which may be in another process."""

    game: Game

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpack, (self._packed,)

    @cached_property
    def _packed(self) -> bytes:
        # A built-in game is quicker made than sent. Unlike pickle, cloudpickle sends the code of a
        # class that was defined in a notebook, which no other process can import.
        recipe = self.game.recipe
        return cloudpickle.dumps(recipe if recipe and recipe.source in BUILT_IN else self.game)


@lru_cache(maxsize=1)  # so that a worker keeps one game for all its runs
def _unpack(packed: bytes) -> Parcel:
    sent = cloudpickle.loads(packed)
    return Parcel(sent if isinstance(sent, Game) else get_game(sent.source, **sent.options))


def run_trial(
    parcel: Parcel, variant: Variant, checkpoints: Sequence[int], control: JobControl
) -> Trial:
    run = new_run(parcel.game, variant)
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
    if run.game.table:
        as_played(run.game, run.policy).require_table("An exact value")
    stretches = np.diff(totals, axis=0)
    means = stretches / stretches[:, [inputs.EPISODES]]
    sampled = means[:, [inputs.REWARD, inputs.CUT, inputs.DISCOUNTED]].T
    return Trial(variant.seed, np.array(values), *sampled)
