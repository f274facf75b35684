"""Exact solutions, and scores of policies, tables and folders. See docs/reference/tables.md."""

import os
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import Any, overload

from mcplay.api.agent import Agent, load, policy_for
from mcplay.api.predicting import new_prediction
from mcplay.api.progress import progress_bar
from mcplay.catalog import GameLike, get_game
from mcplay.checking.hand_in import table_in
from mcplay.errors import McplayError, unknown
from mcplay.grading.accuracy import (
    Accuracy,
    TrueValues,
    ValueGrade,
    grade_values,
    numbers_in,
    numbers_of,
)
from mcplay.grading.batch import Batch, ResultRow
from mcplay.grading.grades import Grade, grade_play, locate, score_of_table
from mcplay.gym.p_table import as_played
from mcplay.learning.settings import checked
from mcplay.mdp.game import Game
from mcplay.paths import PathLike, path_text
from mcplay.runs.environment_player import played_score
from mcplay.solver import optimum
from mcplay.solver.optimum import Solution
from mcplay.solver.scoring import Score
from mcplay.storage.places import is_table_file
from mcplay.storage.tables.reading import read_numbers
from mcplay.words import plural

_HOW_PLAYED = (
    *("episodes", "epsilon", "behavior", "behavior_epsilon"),
    *("estimator", "visits", "start", "max_steps"),
)


def solve(game: GameLike, gamma: float = 1.0) -> Solution:
    """The exact solution: `.value`, `.q`, `.v` and `.act(observation)`."""
    solution = optimum.solve(get_game(game), checked("gamma", gamma))
    as_played(solution.game, solution.policy).require_table("An exact solution")
    return solution


@overload
def score(
    policy: Any,
    game: "GameLike | None" = None,
    *,
    epsilon: float = 0.0,
    gamma: float = 1.0,
    saves: PathLike | None = None,
) -> Score: ...
@overload
def score(
    policy: Any, game: "GameLike | None" = None, *, values_of: Any, **how: Any
) -> Accuracy: ...
def score(
    policy: Any,
    game: "GameLike | None" = None,
    *,
    epsilon: float = 0.0,
    gamma: float = 1.0,
    saves: PathLike | None = None,
    values_of: Any = None,
    **how: Any,
) -> Score | Accuracy:
    """How good an agent's or a save's greedy policy is; with `game`, any policy that it can play.

    With `epsilon`, the policy takes a random action that often. Returns are discounted by `gamma`.

    With `values_of`, a policy, the first argument is a V or Q table, and gets its RMS error from
    that policy's true values. `episodes` adds the range that correct code gives after that many,
    and `behavior`, `estimator`, `visits`, `start` and the like are as for `predict`.
    """
    gamma = checked("gamma", gamma)
    _check_how(how, values_of)
    if values_of is not None:
        named = None if game is None else get_game(game)
        return _accuracy(policy, named, values_of, gamma, saves, how | {"epsilon": epsilon})
    if game is None and isinstance(policy, Solution):
        game = policy.game
    if game is None:
        is_save = isinstance(policy, str | os.PathLike) and not is_table_file(policy, saves)
        if not is_save and not isinstance(policy, Agent):
            raise McplayError("Say which game this policy is for: mcplay.score(policy, game).")
        policy = policy if isinstance(policy, Agent) else load(policy, saves=saves)
        if not epsilon:
            return score_of_table(policy.run.table(), gamma)
    played = policy.run.game if game is None else get_game(game)
    chances = policy_for(played, policy, epsilon, gamma, saves)
    return played_score(played, chances, gamma=gamma)


def _accuracy(
    table: Any,
    game: Game | None,
    policy: Any,
    gamma: float,
    saves: PathLike | None,
    how: dict[str, Any],
) -> Accuracy:
    if isinstance(table, Agent):
        numbers = numbers_of(table.run.table())
        if game and game.spaces != numbers.game.spaces:
            raise McplayError(f"An agent for {numbers.game.name} has no values for {game.name}.")
    elif isinstance(table, str | os.PathLike):
        numbers = numbers_in(locate(os.fspath(table), None, saves), game)
    elif game is None:
        raise McplayError("Say which game this table is for: mcplay.score(table, game, ...).")
    else:
        numbers = read_numbers(table, game)
    return true_values(game or numbers.game, policy, gamma, saves, how).accuracy(numbers)


class GradeRow(dict[str, Any]):
    """Its items are a line of the CSV report. Its attributes are the row's, or else its items."""

    def __init__(self, row: ResultRow) -> None:
        super().__init__(row.cells())
        self._row = row

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name in self and not hasattr(self._row, name):
            return self[name]
        return getattr(self._row, name)

    def __repr__(self) -> str:
        if not isinstance(self._row, Grade):
            return super().__repr__()
        result = f"error={self.error!r}" if self.error else f"value={self.score}"
        return f"Grade({self.path!r}, {result})"


class GradeRows(list[Any]):
    """A list that a notebook shows as a table."""


def grade(
    inputs: PathLike | Iterable[PathLike],
    game: "GameLike | None" = None,
    *,
    gamma: float | None = None,
    out: PathLike | None = None,
    force: bool = False,
    saves: PathLike | None = None,
    values_of: Any = None,
    **how: Any,
) -> GradeRows:
    """Score files, folders, saves and built-in policies. One that fails has an `error`.

    Returns are undiscounted unless `gamma` is given.
    With `out`, the grades are also written to that .csv or .json file.
    With `values_of`, V and Q tables get their RMS error instead, as in `score`.
    """
    played = None if game is None else get_game(game)
    discount = None if gamma is None else checked("gamma", gamma)
    given: Any = inputs
    several = isinstance(given, Iterable) and not isinstance(given, str | Mapping)
    wanted = "grade files, folders and names (mcplay.score takes other policies)"
    names = [path_text(name, wanted) for name in (given if several else [given])]
    batch = Batch(map(os.path.expanduser, names), out, force)
    row_of, kind = grader(played, discount, values_of, saves, how)
    with progress_bar(f"grading {plural(len(batch.names), 'file')}") as show:
        rows = batch.rows(row_of, kind, show)
    batch.write(kind, rows)
    return GradeRows(map(GradeRow, rows))


def grader(
    game: Game | None,
    gamma: float | None,
    values_of: Any,
    saves: PathLike | None,
    how: dict[str, Any],
) -> tuple[Callable[[str], ResultRow], type[ResultRow]]:
    """What makes a name's row, and the kind of row that it makes."""
    _check_how(how, values_of)
    if values_of is None:
        return lambda name: grade_play(name, game, saves, gamma, table_in), Grade

    @cache  # they are worked out once for each game
    def truth(played: Game) -> TrueValues:
        return true_values(played, values_of, 1.0 if gamma is None else gamma, saves, how)

    if game:
        truth(game)  # so that a fault in the options is said once, and not blamed on each file
    return lambda name: grade_values(name, truth, game, saves, table_in), ValueGrade


def true_values(
    game: Game, policy: Any, gamma: float, saves: PathLike | None, how: dict[str, Any]
) -> TrueValues:
    """`how` says how the table's episodes were played, as for `mcplay.predict`."""
    game.require_table("A true value", "If mcplay has the same game, give its name instead.")
    options = {name: value for name, value in how.items() if name != "episodes"}
    prediction = new_prediction(game, policy, gamma=gamma, saves=saves, **options)
    if prediction.exact is None and "max_steps" not in how:
        raise McplayError("The policy may never finish, so it has no values. Give a γ below 1.")
    return TrueValues(prediction, how.get("episodes"))


def _check_how(how: Iterable[str], values_of: Any) -> None:
    for name in how:
        if name not in _HOW_PLAYED:
            raise unknown("option", name, _HOW_PLAYED)
        if values_of is None:
            raise McplayError(f"{name} is for scoring a table's numbers. Give values_of as well.")
