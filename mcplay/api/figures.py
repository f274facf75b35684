"""Figures: those that are computed afresh, and those of whatever a person has in hand."""

import os
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from mcplay.api.agent import Agent, load, policy_for
from mcplay.api.progress import progress_bar
from mcplay.catalog import GameLike, get_game
from mcplay.errors import McplayError
from mcplay.experiments.figures import COMPUTED, OF_A_SAVE, book_data, data, known_name
from mcplay.experiments.figures.result import FigureResult, check_file, drawn
from mcplay.experiments.plan import SEEDS
from mcplay.experiments.workers import OnProgress
from mcplay.learning.settings import EPISODES, checked
from mcplay.mdp.game import Game
from mcplay.paths import PathLike, expanded
from mcplay.runs.prediction import Prediction
from mcplay.runs.q_table import QTable
from mcplay.solver.optimum import Solution
from mcplay.storage.places import is_table_file
from mcplay.storage.tables.meaning import ImportedTable
from mcplay.storage.tables.reading import open_file, read_numbers, read_object

_EPISODES = replace(EPISODES, low=100)
_SEEDS = replace(SEEDS, high=10_000)
_NUMBERS = {"policy": data.policy_of, "trajectories": data.trajectories_of, "curve": data.curve_of}


def figure(
    name: str,
    out: PathLike | None = None,
    *,
    of: Any = None,
    game: "GameLike | None" = None,
    policy: Any = None,
    gamma: float | None = None,
    save: Agent | PathLike | None = None,
    seed: int | None = None,
    episodes: int | float | None = None,
    seeds: int | None = None,
    force: bool = False,
    saves: PathLike | None = None,
    progress: OnProgress | None = None,
) -> FigureResult:
    """A figure. Its `data` has the numbers, and its `figure` is matplotlib's.

    5.1 to 5.4, 6.2, cliff and agents are computed afresh. policy, values, trajectories and curve
    are `of` an agent, a save, a solution, a prediction, or your own table with its `game`. A
    table's values go beside the exact ones of `policy` at `gamma`, or else the optimal ones.
    With `out` it is also written to that .png, .svg or .pdf file.
    """
    name = known_name(name)
    if not isinstance(out, str | os.PathLike | None):
        raise McplayError(f"The second argument is a file to write. Use figure({name!r}, of=...).")
    if of is not None and save is not None:
        raise McplayError("Give of or save, not both.")
    path, subject = None if out is None else expanded(out), save if of is None else of
    if name in COMPUTED:
        if any(one is not None for one in (subject, game, policy, gamma)):
            raise McplayError(f"Figure {name} takes no save or table. {', '.join(OF_A_SAVE)} do.")
        size = _size(name, seed, episodes, seeds)
        if path:
            check_file(path, force)
        with progress_bar(f"figure {name}") as show:
            sample = book_data.Effort(**size, progress=progress or show)
            numbers = {"figure": name} | size | book_data.COMPUTE[name](sample)
        result = FigureResult(name, numbers, partial(_draw, name, [numbers]))
    elif subject is None:
        raise McplayError(f"Say which save to draw the {name} of.")
    elif (seed, episodes, seeds) != (None, None, None):
        raise McplayError("A save is drawn as it is, so leave out seed, seeds and episodes.")
    else:
        result = _of_subject(name, subject, game, policy, gamma, saves)
    if path:
        result.figure, result.path = drawn(result.draw, path, force), path
    return result


def _size(name: str, seed: Any, episodes: Any, seeds: Any) -> dict[str, Any]:
    usual = COMPUTED[name]
    if seeds is not None and usual.seeds is None:
        raise McplayError(f"Figure {name} shows one run, so it takes a seed but not seeds.")
    return {
        "seed": checked("seed", 0 if seed is None else seed),
        "episodes": _EPISODES.check("episodes", usual.episodes if episodes is None else episodes),
        "seeds": _SEEDS.check("seeds", (usual.seeds or 1) if seeds is None else seeds),
    }


def _of_subject(
    name: str, subject: Any, game: Any, policy: Any, gamma: Any, saves: PathLike | None
) -> FigureResult:
    if isinstance(subject, str | os.PathLike) and not is_table_file(subject, saves):
        subject = load(subject, saves=saves)
    if not isinstance(subject, Agent | Solution | Prediction):
        if game is None:
            raise McplayError(
                f"Say which game the table is for: figure({name!r}, of=..., game=...)."
            )
        return _of_own_table(name, subject, get_game(game), policy, gamma, saves)
    if any(one is not None for one in (game, policy, gamma)):
        raise McplayError("game, policy and gamma are for your own table. This has its own.")
    if isinstance(subject, Agent):
        title = subject.origin.path.stem if subject.origin else ""
        return _of_q_table(name, subject.run.table(), title)
    if isinstance(subject, Solution):
        if name == "curve":
            raise McplayError("A solution has no learning curve. Draw its policy or its values.")
        if name == "values":
            return _of_values(data.values_of_solution(subject))
        return _of_q_table(name, QTable.optimal(subject))
    if name == "values":
        return _of_values(data.values_of_prediction(subject))
    if name != "curve":
        raise McplayError("A prediction learns no policy. Draw its values or its curve.")
    numbers, about = data.estimates_of(subject), f"{subject.game.name}: {subject.summary}."
    return FigureResult(name, numbers, partial(_draw, "estimates", [numbers, about]))


def _of_own_table(
    name: str, table: Any, game: Game, policy: Any, gamma: Any, saves: PathLike | None
) -> FigureResult:
    gamma = checked("gamma", 1 if gamma is None else gamma)
    table = expanded(table) if isinstance(table, str | os.PathLike) else table
    if name == "values":
        chances = None if policy is None else policy_for(game, policy, 0, gamma, saves)
        numbers = np.asarray(read_numbers(table, game).values)
        return _of_values(data.values_of_array(game, numbers, chances, gamma))
    if policy is not None:
        raise McplayError("policy says whose exact values to draw, so it goes with values alone.")
    read = open_file(table, game) if isinstance(table, Path) else read_object(table, game)
    if not isinstance(read, ImportedTable):
        raise McplayError(f"{table} is a save, which has its own game.")
    shown = QTable.of(game, read.q, "your table", gamma)
    return _of_q_table(name, replace(shown, visited=read.given.sum(axis=1) > 0))


def _of_q_table(name: str, table: QTable, title: str = "") -> FigureResult:
    if name == "values":
        return _of_values(data.values_of(table), title)
    numbers = _NUMBERS[name](table)
    return FigureResult(name, numbers, partial(_draw, name, [numbers, table, title]))


def _of_values(values: data.StateValues, title: str = "") -> FigureResult:
    numbers = values.data
    return FigureResult("values", numbers, partial(_draw, "values", [numbers, values, title]))


def _draw(kind: str, arguments: list[Any], slide: Any) -> None:
    from mcplay.experiments.figures import book, learned  # only drawing needs matplotlib

    (book.DRAW | learned.DRAW)[kind](slide, *arguments)
