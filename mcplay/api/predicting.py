"""Estimating a given policy's values. See docs/reference/prediction.md."""

from typing import Any

from mcplay.api import progress
from mcplay.api.agent import policy_for
from mcplay.catalog import GameLike, get_game
from mcplay.learning.settings import checked
from mcplay.mdp.policy import soften
from mcplay.paths import PathLike
from mcplay.runs.prediction import Prediction


def predict(
    game: GameLike,
    policy: Any,
    behavior: Any = None,
    *,
    estimator: str = "weighted",
    episodes: int | float | None = None,
    **options: Any,
) -> Prediction:
    """Estimate a policy's values: on-policy, or from the episodes of a `behavior` policy.

    A policy is a built-in's name, a save, an agent, a table or a function. `options` are those
    of `new_prediction`.
    """
    prediction = new_prediction(game, policy, behavior, estimator=estimator, **options)
    progress.play(prediction, episodes, "prediction")
    return prediction


def new_prediction(
    game: GameLike,
    policy: Any,
    behavior: Any = None,
    *,
    estimator: str = "weighted",
    start: Any = None,
    exploring_starts: bool = False,
    gamma: float = 1.0,
    visits: str = "first",
    epsilon: float = 0.0,
    behavior_epsilon: float = 0.0,
    seed: int = 0,
    max_steps: int | None = None,
    saves: PathLike | None = None,
) -> Prediction:
    """A prediction with no episodes yet. `behavior_epsilon` alone softens the target itself."""
    played = get_game(game)
    target = policy_for(played, policy, epsilon, gamma, saves)
    behaving = target if behavior is None else policy_for(played, behavior, 0, gamma, saves)
    return Prediction(
        played,
        target,
        soften(behaving, checked("epsilon", behavior_epsilon), played.legal),
        estimator=estimator,
        gamma=gamma,
        visits=visits,
        start=None if start is None else played.state(start),
        exploring_starts=exploring_starts,
        seed=seed,
        max_steps=max_steps,
    )
