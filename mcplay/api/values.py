"""V and Q tables scored against a policy's true values. See docs/tables.md."""

import os
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

from mcplay.api.agent import Agent
from mcplay.api.predicting import new_prediction
from mcplay.checking.hand_in import table_in
from mcplay.errors import McplayError, unknown
from mcplay.grading import value_grades
from mcplay.grading.accuracy import Accuracy, TrueValues
from mcplay.grading.grades import locate
from mcplay.grading.value_grades import ValueGrade
from mcplay.mdp.game import Game
from mcplay.paths import PathLike
from mcplay.storage.tables.reading import read_numbers

HOW_PLAYED = (
    *("episodes", "epsilon", "behavior", "behavior_epsilon"),
    *("estimator", "visits", "start", "max_steps"),
)


def refuse_without_a_policy(how: Iterable[str]) -> None:
    for name in how:
        _check_name(name)
        raise McplayError(f"{name} is for scoring a table's numbers. Give values_of as well.")


def _check_name(name: str) -> None:
    if name not in HOW_PLAYED:
        raise unknown("option", name, HOW_PLAYED)


def true_values(
    game: Game, policy: Any, gamma: float, saves: PathLike | None, how: dict[str, Any]
) -> TrueValues:
    """`how` says how the table's episodes were played, as for `mcplay.predict`."""
    for name in how:
        _check_name(name)
    game.require_table("A true value", "If mcplay has the same game, give its name instead.")
    options = {name: value for name, value in how.items() if name != "episodes"}
    prediction = new_prediction(game, policy, gamma=gamma, saves=saves, **options)
    if prediction.exact is None and "max_steps" not in how:
        raise McplayError("The policy may never finish, so it has no values. Give a γ below 1.")
    return TrueValues(prediction, how.get("episodes"))


def score_values(
    table: Any,
    game: Game | None,
    policy: Any,
    gamma: float,
    saves: PathLike | None,
    how: dict[str, Any],
) -> Accuracy:
    if isinstance(table, Agent):
        numbers = value_grades.numbers_of(table.run.table())
        if game and game.spaces != numbers.game.spaces:
            raise McplayError(f"An agent for {numbers.game.name} has no values for {game.name}.")
    elif isinstance(table, str | os.PathLike):
        numbers = value_grades.numbers_in(locate(os.fspath(table), None, saves), game)
    elif game is None:
        raise McplayError("Say which game this table is for: mcplay.score(table, game, ...).")
    else:
        numbers = read_numbers(table, game)
    return true_values(game or numbers.game, policy, gamma, saves, how).accuracy(numbers)


def grader(
    game: Game | None, policy: Any, gamma: float | None, saves: PathLike | None, how: dict[str, Any]
) -> Callable[[str], ValueGrade]:
    """A function that grades a file. The true values are worked out once for each game."""
    discount = 1.0 if gamma is None else gamma
    truth = cache(lambda played: true_values(played, policy, discount, saves, how))
    if game:
        truth(game)  # so that a fault in the options is said once, and not blamed on each file
    return lambda name: value_grades.grade(name, truth, game, saves, table_in)
