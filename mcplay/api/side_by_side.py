"""Several learners side by side: methods in a race, or estimators on the same episodes."""

from collections.abc import Sequence
from typing import Any

from mcplay.api.measuring import new_prediction
from mcplay.errors import McplayError
from mcplay.games.game import Game
from mcplay.learning.defaults import check_effect
from mcplay.learning.methods import METHODS
from mcplay.learning.settings import ESTIMATORS, checked
from mcplay.training.prediction import Prediction
from mcplay.training.run import Run

MOST_RACERS = 4


def racers(game: Game, methods: Sequence[str], **shared: Any) -> list[Run]:
    """A new run of each method. A shared setting goes to those methods that have it."""
    methods = list(dict.fromkeys(checked("method", method) for method in methods))
    if not 1 <= len(methods) <= MOST_RACERS:
        raise McplayError(f"A race is of 1 to {MOST_RACERS} methods, not {len(methods)}.")
    check_effect(shared, *methods)
    return [
        Run.new(game, method=m, **{k: v for k, v in shared.items() if METHODS[m].has(k)})
        for m in methods
    ]


def new_predictions(game: Game, estimator: str = "weighted", **options: Any) -> list[Prediction]:
    """That estimator first, then each other one that would differ from it."""
    first = new_prediction(game, estimator=estimator, **options)
    if (first.behavior == first.target).all():
        return [first]
    twins = ("discount-aware", "discount-aware-weighted") if first.gamma == 1 else ()
    others = [name for name in ESTIMATORS if name != first.estimator and name not in twins]
    rest = [new_prediction(game, estimator=name, **options) for name in others]
    for prediction in rest:
        prediction.share_exact_values(first)
    return [first, *rest]
