"""A run as the arrays of an .npz file, and back. docs/files.md describes the format.

Nothing in a file is trusted: compiled code checks no bounds, so every number that it could index
with or divide by is checked here or in `OutcomeTable`.
"""

import dataclasses
import json
import math
from functools import partial
from typing import Any

import numpy as np
from numpy.lib.npyio import NpzFile

from mcplay.errors import McplayError
from mcplay.games.catalog import get_game, make_registered
from mcplay.games.game import Game
from mcplay.games.grid.game import on_board
from mcplay.games.registry import BUILT_IN
from mcplay.games.space import Space
from mcplay.games.table import MAX_OUTCOMES, OutcomeTable
from mcplay.learning import kernel_inputs as inputs
from mcplay.learning.kernel_inputs import ActionValues
from mcplay.learning.methods import Starts
from mcplay.learning.settings import EPISODES, Settings, checked
from mcplay.solver.scoring import NOT_SCORED, Score
from mcplay.training.history import CHECKPOINTS, VALUE, History
from mcplay.training.run import Run

FORMAT = 1
_LONGEST_ABOUT = 4_000_000  # characters
_STATISTICS = {"counts": "n", "weights": "C", "variance": "variance", "share": "share"}
_TABLE = {"start": "f", "observed": "i", "pair": "i", "chance": "f", "next": "i", "reward": "f"}


class DamagedError(McplayError):
    """What is wrong with a save's contents, as a phrase."""


class ForeignError(McplayError):
    """The file is an .npz, but mcplay did not write it."""


def to_arrays(run: Run) -> dict[str, Any]:
    game, shape = run.game, run.game.observations.shape + run.game.actions.shape
    about: dict[str, Any] = {
        "game": game.name,
        "settings": dataclasses.asdict(run.settings),
        "epsilon_changes": run.epsilon_changes,
        "imported_from": run.imported_from,
    }
    arrays = {
        "q": run.q.reshape(shape),
        **{name: run.learner.pairs[field].reshape(shape) for name, field in _STATISTICS.items()},
        "rng": run.rng,
        "totals": run.totals,
        "history": run.history.scored_rows(),
    }
    if run.settings.how.starts == Starts.FOCUSED:
        assert game.table is not None
        # Observations keep their numbers from release to release; the table's states need not.
        plan = np.column_stack([game.table.observed[run.focus.plan[:, 0]], run.focus.plan[:, 1]])
        arrays |= {"focus_met": run.focus.met, "focus_plan": plan}
    if game.name not in BUILT_IN:  # so that the save outlives the environment's code
        about["outside_game"] = _describe(game)
        if game.table:
            arrays |= {f"table_{name}": getattr(game.table, name) for name in _TABLE}
        else:
            score = _sampled_score(run)
            about["sampled_score"] = score.interval if score.finishes else None
            about["scored"] = score.scored
            about["env_random_state"] = run.env_random_state
    return {"format": np.array(FORMAT), "about": np.array(json.dumps(about)), **arrays}


def _sampled_score(run: Run) -> Score:
    try:
        return run.score()
    except Exception:  # the environment can raise anything, and the table must be kept even so
        return NOT_SCORED


def from_arrays(file: NpzFile, game: Game | None = None) -> Run:
    """`game` stands in for the saved one, and must have the same spaces."""
    if "format" not in file or "about" not in file:
        raise ForeignError
    version = int(_array(file, "format", "i", ()))
    if version > FORMAT:
        raise McplayError(f"it has format {version}, from a newer mcplay. Upgrade to open it")
    _require(version == FORMAT, "format")
    about = json.loads(str(_array(file, "about", "U", (), 4 * _LONGEST_ABOUT)))

    saved_game = _game(file, about)
    game = game or saved_game
    if game.spaces != saved_game.spaces:
        raise McplayError(f"it is a table for {saved_game.name}, which does not fit {game.name}")
    _require(set(about["settings"]) == set(vars(Settings())), "settings")
    run = Run(game, Settings(**about["settings"]))

    shape = game.observations.shape + game.actions.shape
    q = _array(file, "q", "f", shape)
    _require(
        np.all(np.abs(q.reshape(game.shape)[game.legal]) < 1e100), "q, which holds NaN or infinity"
    )
    run.learner = ActionValues.knowing(q.reshape(game.shape), game.legal)
    for name, field in _STATISTICS.items():
        values = _array(file, name, inputs.PAIR[field].kind, shape).reshape(game.shape)
        _require(np.all((values >= 0) & (values < (2**62 if field == "n" else 1e300))), name)
        run.learner.pairs[field] = values

    run.rng = _array(file, "rng", "u", (2,))
    run.totals = _array(file, "totals", "f", (4,))
    counted = run.totals[: inputs.REWARD]
    _require(np.isfinite(run.totals).all() and np.all(counted == np.abs(counted.round())), "totals")
    _require(run.cut <= run.episodes <= min(run.steps, EPISODES.high) < 2**53, "totals")
    _require(run.steps < 2**60, "totals")
    rows = _array(file, "history", "f", (len(CHECKPOINTS), 5))
    reached = [checkpoint for checkpoint in CHECKPOINTS if checkpoint <= run.episodes]
    _require(rows[: len(reached), inputs.EPISODES].tolist() == reached, "history")
    _require(np.all(np.abs(rows[:, :VALUE]) < 1e100), "history")
    run.history = History(game, rows)

    run.epsilon_changes = [
        (_whole(episode, 0), checked("epsilon", before), checked("epsilon", after))
        for episode, before, after in about["epsilon_changes"]
    ]
    run.imported_from = None if about["imported_from"] is None else str(about["imported_from"])
    if run.settings.how.starts == Starts.FOCUSED and game.table:
        _read_focus(file, run, game.table)
    if game.table is None and saved_game.table is None:
        run.env_random_state = about["env_random_state"]
    if game.table is None and game is saved_game:  # another environment has another score
        low, high = map(float, about["sampled_score"] or (-math.inf, math.inf))
        score = Score((low + high) / 2 if math.isfinite(high) else None, None, (low, high))
        run.known_score = score if about.get("scored", True) else NOT_SCORED
    return run


def _read_focus(file: NpzFile, run: Run, table: OutcomeTable) -> None:
    met = _array(file, "focus_met", "i", run.focus.met.shape)
    observations, actions = _array(file, "focus_plan", "i", run.focus.plan.shape).T
    _require(np.all((met >= 0) & (met < 2**62)), "focus_met")
    _require(np.all((actions >= 0) & (actions < table.n_actions)), "focus_plan")
    _require(np.isin(observations, run.game.live).all(), "focus_plan")
    run.focus.met[:] = met
    run.focus.plan[:, 0] = [table.entries[observation] for observation in observations.tolist()]
    run.focus.plan[:, 1] = actions


def _describe(game: Game) -> dict[str, Any]:
    return {
        "observations": dataclasses.asdict(game.observations),
        "actions": dataclasses.asdict(game.actions),
        "time_limit": game.time_limit,
        "action_names": game.action_names,
        "board": game.board,
        "why_no_table": game.why_no_table,
    }


def _game(file: NpzFile, about: dict[str, Any]) -> Game:
    name = about["game"]
    _require(isinstance(name, str) and name.isprintable(), "game")
    if name in BUILT_IN:
        return get_game(name)

    outside = about["outside_game"]
    game = Game(
        name,
        _space(outside["observations"]),
        _space(outside["actions"]),
        time_limit=outside["time_limit"] and _whole(outside["time_limit"], 1),
        action_names=tuple(map(str, outside["action_names"])),
        why_no_table=str(outside["why_no_table"]),
    )
    _require("".join((*game.action_names, game.why_no_table)).isprintable(), "game")
    _require(len(game.action_names) in (0, game.actions.size) and all(game.action_names), "game")
    if "table_start" not in file:
        return dataclasses.replace(game, make_env=partial(make_registered, name))

    columns = {
        name: _array(file, f"table_{name}", kind, None, 8 * 2 * MAX_OUTCOMES)
        for name, kind in _TABLE.items()
    }
    table = OutcomeTable(game.actions.size, **columns)
    _require(np.all((table.observed >= 0) & (table.observed < game.observations.size)), "table")
    return on_board(dataclasses.replace(game, table=table), tuple(map(str, outside["board"])))


def _space(saved: dict[str, Any]) -> Space:
    shape = tuple(_whole(count, 1) for count in saved["shape"])
    starts = tuple(_whole(start, -(2**62)) for start in saved["starts"])
    _require(0 < len(shape) == len(starts) <= (30 if saved["is_tuple"] else 1), "game")
    return Space(shape, starts, bool(saved["is_tuple"]))


def _array(
    file: NpzFile, name: str, kind: str, shape: tuple[int, ...] | None, most_bytes: int = 0
) -> np.ndarray:
    """One array, refused before it is read if it would inflate to more than it should be."""
    _require(name in file, f"{name}, which is missing")
    most_bytes = most_bytes or 8 * math.prod(shape or ())
    assert file.zip is not None
    _require(file.zip.getinfo(f"{name}.npy").file_size <= most_bytes + 1024, f"{name}'s size")
    array = file[name]
    _require(array.dtype.kind == kind, f"{name}'s type")
    _require(array.shape == shape if shape is not None else array.ndim == 1, f"{name}'s shape")
    return array if kind == "U" else np.array(array, f"{kind}8", order="C")


def _whole(value: Any, least: int) -> int:
    _require(type(value) is int and least <= value < 2**62, f"number {str(value)[:20]!r}")
    return value


def _require(condition: Any, what: str) -> None:
    if not condition:
        raise DamagedError(f"there is a fault in its {what}")
