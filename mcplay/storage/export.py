"""Files for other tools: a run's Q-table, policy or curve (see docs/reference/tables.md), and CSV
that a spreadsheet shows as it was written.
"""

import csv
import io
import json
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from mcplay.errors import McplayError, unknown
from mcplay.mdp.game import Game
from mcplay.runs.q_table import QTable
from mcplay.solver.rounding import tie
from mcplay.solver.scoring import Score
from mcplay.storage.tables.families import notation_of
from mcplay.storage.writing import writing
from mcplay.words import printable

CsvRows = Iterator[Sequence[object]]

SUFFIXES = {"q": (".csv", ".json", ".npy"), "policy": (".csv",), "curve": (".csv",)}
TITLES = {"q": "Q-table", "policy": "policy", "curve": "learning curve"}
_CURVE_COLUMNS = (
    *("episodes", "training_reward", "cut_share", "value", "regret", "finishes"),
    *("discounted_return", "rms_error"),
)

# What a spreadsheet would run as a formula, or turn into a number, a date or a truth value.
_NOT_LEFT_ALONE = re.compile(r"\s*([=+\-@＝＋－＠].*|[\d.(][-+\d.,:/%()e ]*|true|false)", re.I)


def export(table: QTable, path: Path, what: str = "q", force: bool = False) -> None:
    """Write `what`, in the format that the suffix of `path` names."""
    if what not in SUFFIXES:
        raise unknown("export", what, SUFFIXES)
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES[what]:
        choices = " or ".join(SUFFIXES[what])
        raise McplayError(f"Cannot write a {TITLES[what]} as {path.name}. End it in {choices}.")
    if suffix == ".csv":
        data = csv_bytes({"q": _q_rows, "policy": _policy_rows, "curve": _curve_rows}[what](table))
    else:
        data = _q_json(table) if suffix == ".json" else _q_npy(table)
    with writing(path, force) as file:
        file.write(data)


def _listed(table: QTable) -> list[int]:
    """The states that the game's tables usually list, and any other that holds more than 0."""
    listed = np.count_nonzero(table.q, axis=1)
    listed[notation_of(table.game).usual_states()] = 1
    return np.flatnonzero(listed).tolist()


def _action_labels(game: Game) -> list[str]:
    numbers = (str(game.actions.value(action)) for action in range(game.actions.size))
    return [as_text(name) for name in game.action_names] or list(numbers)


def _q_rows(table: QTable) -> CsvRows:
    notation, q = notation_of(table.game), _values(table)
    yield [*notation.state_columns, *_action_labels(table.game)]
    yield from ([*notation.state_cells(state), *q[state]] for state in _listed(table))


def _values(table: QTable) -> list[list[float | None]]:
    """None for an action that is not allowed, as neither JSON nor a spreadsheet has -inf."""
    return [[value if math.isfinite(value) else None for value in row] for row in table.q.tolist()]


def _q_json(table: QTable) -> bytes:
    game, q = table.game, _values(table)
    lines = (f'    "{game.observations.value(s)}": {json.dumps(q[s])}' for s in _listed(table))
    states = ",\n".join(lines)
    about = f'"game": {json.dumps(game.name)},\n  "actions": {json.dumps(_action_labels(game))}'
    return f'{{\n  {about},\n  "q": {{\n{states}\n  }}\n}}\n'.encode()


def _q_npy(table: QTable) -> bytes:
    data = io.BytesIO()
    np.save(data, table.q.reshape(table.game.observations.shape + table.game.actions.shape))
    return data.getvalue()


def _policy_rows(table: QTable) -> CsvRows:
    return notation_of(table.game).policy_rows(table.actions.tolist(), _action_labels(table.game))


def _curve_rows(table: QTable) -> CsvRows:
    if table.episodes == 0:
        why = "a run with no episodes" if table.trained else "an imported table"
        raise McplayError(f"There is no learning curve in {why}.")
    yield _CURVE_COLUMNS
    for point, best in zip(table.curve(), table.optima().tolist(), strict=True):
        value, optimum = point["value"], None if math.isnan(best) else best
        score = Score(value if math.isfinite(value) else None, optimum, tie=tie(table.game.table))
        finishes = None if math.isnan(value) else score.finishes
        played = point["episodes"], point["reward"], point["cut"]
        scored = score.value, score.regret, finishes
        yield [*played, *scored, point["discounted"], point["rms_error"]]


def as_text(text: str) -> str:
    """Someone else's text as a cell that stays text."""
    text = printable(text)
    return "'" + text if _NOT_LEFT_ALONE.fullmatch(text) else text


def csv_text(rows: Iterable[Sequence[object]]) -> str:
    """Numbers keep every digit. None, NaN and infinity are empty cells."""
    text = io.StringIO()
    plain = csv.writer(text, lineterminator="\n")
    quoted = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    for row in rows:
        cells = [None if isinstance(c, float) and not math.isfinite(c) else c for c in row]
        # Where the list separator is a semicolon, a bare one would begin a new cell.
        risky = any(isinstance(cell, str) and ";" in cell for cell in cells)
        (quoted if risky else plain).writerow(cells)
    return text.getvalue()


def csv_bytes(rows: Iterable[Sequence[object]]) -> bytes:
    """For a file. Excel needs a byte order mark to show anything beyond ASCII."""
    text = csv_text(rows)
    return text.encode("ascii" if text.isascii() else "utf-8-sig")
