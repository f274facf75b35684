"""One run of a comparison, measured at its checkpoints. This is what a worker does."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import cloudpickle
import numpy as np

from mcplay.catalog import get_game
from mcplay.experiments.plan import tenfolds
from mcplay.experiments.variants import Variant, new_run
from mcplay.experiments.workers import JobControl
from mcplay.games.registry import BUILT_IN
from mcplay.gym.p_table import as_played
from mcplay.mdp.game import Game
from mcplay.runs.history import Curve
from mcplay.runs.run import Run
from mcplay.solver.scoring import exact_value


@dataclass(frozen=True)
class Trial:
    seed: int
    curve: Curve  # at the plan's checkpoints
    undiscounted: np.ndarray  # as the curve's `value`, but at γ = 1
    error_of: str  # what the curve's `rms_error` measures
    predicts: bool  # whether its learner values a given policy, and seeks no better one


@dataclass
class SentGame:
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
def _unpack(packed: bytes) -> SentGame:
    sent = cloudpickle.loads(packed)
    return SentGame(sent if isinstance(sent, Game) else get_game(sent.source, **sent.options))


def run_trial(
    sent: SentGame, variant: Variant, checkpoints: Sequence[int], control: JobControl
) -> Trial:
    run = new_run(sent.game, variant)
    points, undiscounted = [], []
    scored, values = None, (math.nan, math.nan)
    for episodes in checkpoints:
        control.play(run, episodes)
        if not run.game.table and episodes not in tenfolds(checkpoints[-1]):
            scored, values = None, (math.nan, math.nan)  # a sampled score costs many episodes
        elif scored is None or (run.actions != scored).any():  # scoring holds the GIL
            scored, values = run.actions, _values(run)
        points.append(np.append(run.totals, [values[0], run.rms_error()]))
        undiscounted.append(values[1])
    if run.game.table:
        as_played(run.game, run.policy).require_table("An exact value")
    curve, measure = run.history.curve_through(points), run.history.measure
    predicts = measure.policy is not None or run.game.actions.size == 1
    return Trial(variant.seed, curve, np.array(undiscounted), measure.about, predicts)


def _values(run: Run) -> tuple[float, float]:
    """The greedy policy's at the run's `score_gamma`, and at 1. -inf if it may never finish."""
    if run.game.table:
        value = exact_value(run.game, run.policy, run.score_gamma)
        plain = exact_value(run.game, run.policy) if run.score_gamma < 1 else value
    else:
        score = run.score()
        value, plain = score.value, (score.undiscounted or score).value
    return -math.inf if value is None else value, -math.inf if plain is None else plain
