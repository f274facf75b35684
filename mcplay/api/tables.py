"""Tables out, tables in, and grading. See docs/tables.md."""

import os
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from mcplay.api import values
from mcplay.api.agent import Agent, load
from mcplay.api.progress import progress_bar
from mcplay.catalog import GameLike, get_game
from mcplay.checking.hand_in import table_in
from mcplay.errors import McplayError
from mcplay.grading import batch, grades
from mcplay.grading.value_grades import ValueGrade
from mcplay.learning.settings import checked
from mcplay.mdp.game import Game
from mcplay.paths import PathLike, expanded, path_text
from mcplay.runs.q_table import QTable
from mcplay.runs.run import Run
from mcplay.solver.optimum import Solution
from mcplay.storage import export as exporting
from mcplay.storage.tables.meaning import ImportedTable
from mcplay.storage.tables.reading import open_file, read_object
from mcplay.words import plural


class ImportedAgent(Agent):
    """An agent from someone's table. Its `notes` say what was filled in, skipped or interpreted."""

    def __init__(self, table: ImportedTable, source: str) -> None:
        super().__init__(Run.imported(table.game, table.q, source))
        self.notes = table.notes


class ReportRow(dict[str, Any]):
    """Its items are a line of the CSV report. Its attributes are the row's, or else its items."""

    def __init__(self, row: batch.Row) -> None:
        super().__init__(row.cells())
        self._row = row

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name in self and not hasattr(self._row, name):
            return self[name]
        return getattr(self._row, name)


class GradeRow(ReportRow):
    """One input's `Grade`."""

    def __repr__(self) -> str:
        result = f"error={self.error!r}" if self.error else f"value={self.score}"
        return f"Grade({self.path!r}, {result})"


class ReportRows(list[Any]):
    """A list that a notebook shows as a table."""


def grader(
    game: Game | None,
    gamma: float | None,
    values_of: Any,
    saves: PathLike | None,
    how: dict[str, Any],
) -> tuple[Callable[[str], batch.Row], type[batch.Row]]:
    """What makes a name's row, and the kind of row that it makes."""
    if values_of is not None:
        return values.grader(game, values_of, gamma, saves, how), ValueGrade
    values.refuse_without_a_policy(how)
    return partial(
        grades.grade, game=game, folder=saves, gamma=gamma, hand_in=table_in
    ), grades.Grade


def import_table(file: Any, game: "GameLike | None" = None) -> ImportedAgent:
    """Read a Q-table, a policy or a strategy chart from a .npy, .npz, JSON or CSV file.

    `file` may also be the dict or array itself. `game` can be left out for Blackjack, and for
    JSON that names its game.
    """
    played = None if game is None else get_game(game)
    if not isinstance(file, str | os.PathLike):
        return ImportedAgent(
            read_object(file, played), f"a Python {type(file).__name__.strip('_')}"
        )
    path = expanded(file)
    table = open_file(path, played)
    if not isinstance(table, ImportedTable):
        raise McplayError(f"{path} is a save already. Give its path wherever a save is asked for.")
    return ImportedAgent(table, path.name)


def export(
    agent: Agent | Solution | PathLike,
    file: PathLike,
    what: str = "q",
    *,
    force: bool = False,
    saves: PathLike | None = None,
) -> Path:
    """Write "q" (.csv, .json, .npy), "policy" or "curve" (.csv) of an agent, save or solution."""
    if isinstance(agent, Solution):
        table = QTable.optimal(agent)
    else:
        table = (agent if isinstance(agent, Agent) else load(agent, saves=saves)).run.table()
    path = expanded(file).absolute()
    exporting.export(table, path, what, force)
    return path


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
) -> ReportRows:
    """Score files, folders, saves and built-in policies. One that fails has an `error`.

    Returns are undiscounted unless `gamma` is given.
    With `out`, the grades are also written to that .csv or .json file.
    With `values_of`, V and Q tables get their RMS error instead, as in `score`.
    """
    played = None if game is None else get_game(game)
    discount = None if gamma is None else checked("gamma", gamma)
    report = None if out is None else expanded(out)
    if report:
        batch.check_report(report, force)
    given: Any = inputs
    several = isinstance(given, Iterable) and not isinstance(given, str | Mapping)
    wanted = "grade files, folders and names (mcplay.score takes other policies)"
    names = [path_text(name, wanted) for name in (given if several else [given])]
    found = batch.inputs(map(os.path.expanduser, names), report)
    row_of, kind = grader(played, discount, values_of, saves, how)
    with progress_bar(f"grading {plural(len(found), 'file')}") as show:
        rows = batch.rows_for(found, row_of, kind, lambda done: show(done / len(found)))
    if report:
        batch.write_rows([row.as_dict() for row in rows], batch.csv_rows(kind, rows), report, force)
    return (
        ReportRows(map(GradeRow, rows)) if values_of is None else ReportRows(map(ReportRow, rows))
    )
