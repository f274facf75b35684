"""Figures: those that are computed afresh, and those of whatever a person has in hand."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from mcplay.api.agent import Agent, load
from mcplay.api.experiments import Progress, watching
from mcplay.catalog import GameLike, get_game
from mcplay.errors import McplayError
from mcplay.experiments.figures import catalog, data
from mcplay.experiments.figures.catalog import Picture
from mcplay.experiments.figures.names import OF_A_SAVE
from mcplay.learning.settings import checked
from mcplay.mdp.game import Game
from mcplay.paths import PathLike, expanded
from mcplay.runs.prediction import Prediction
from mcplay.runs.q_table import QTable
from mcplay.solver.optimum import Solution
from mcplay.storage.places import is_table_file
from mcplay.storage.policies import find_policy
from mcplay.storage.tables.meaning import ImportedTable
from mcplay.storage.tables.reading import open_file, read_numbers, read_object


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
    progress: Progress | None = None,
) -> Picture:
    """A figure. Its `data` has the numbers, and its `figure` is matplotlib's.

    5.1, 5.2, 5.3, 5.4, cliff and agents are computed afresh. policy, values, trajectories and curve
    are `of` an agent, a save, a solution, a prediction, or your own table with its `game`. A
    table's values go beside the exact ones of `policy` at `gamma`, or else the optimal ones.
    With `out` it is also written to that .png, .svg or .pdf file.
    """
    name = catalog.known_name(name)
    if not isinstance(out, str | os.PathLike | None):
        raise McplayError(f"The second argument is a file to write. Use figure({name!r}, of=...).")
    if of is not None and save is not None:
        raise McplayError("Give of or save, not both.")
    path, subject = None if out is None else Path(out), save if of is None else of
    for_tables = [one is not None for one in (game, policy, gamma)]
    if name not in OF_A_SAVE:
        if subject is not None or any(for_tables):
            raise McplayError(f"Figure {name} takes no save or table. {', '.join(OF_A_SAVE)} do.")
        with watching(f"figure {name}", progress) as watch:
            return catalog.computed(name, path, force, seed, episodes, seeds, watch)
    if subject is None:
        raise McplayError(f"Say which save to draw the {name} of.")
    if (seed, episodes, seeds) != (None, None, None):
        raise McplayError("A save is drawn as it is, so leave out seed, seeds and episodes.")
    if isinstance(subject, str | os.PathLike) and not is_table_file(subject, saves):
        subject = load(subject, saves=saves)
    if not isinstance(subject, Agent | Solution | Prediction):
        if game is None:
            raise McplayError(
                f"Say which game the table is for: figure({name!r}, of=..., game=...)."
            )
        return _of_table(name, subject, get_game(game), policy, gamma, saves).written(path, force)
    if any(for_tables):
        raise McplayError("game, policy and gamma are for your own table. This has its own.")
    return _of_result(name, subject).written(path, force)


def _of_result(name: str, result: Agent | Solution | Prediction) -> Picture:
    if isinstance(result, Agent):
        return catalog.of_table(
            name, result.run.table(), result.origin.path.stem if result.origin else ""
        )
    if isinstance(result, Solution):
        if name == "curve":
            raise McplayError("A solution has no learning curve. Draw its policy or its values.")
        if name == "values":
            return catalog.of_values(data.of_solution(result))
        return catalog.of_table(name, QTable.optimal(result), "")
    if name == "values":
        return catalog.of_values(data.of_prediction(result))
    if name == "curve":
        return catalog.of_an_estimate(result)
    raise McplayError("A prediction learns no policy. Draw its values or its curve.")


def _of_table(
    name: str, table: Any, game: Game, policy: Any, gamma: Any, saves: PathLike | None
) -> Picture:
    gamma = checked("gamma", 1 if gamma is None else gamma)
    table = expanded(table) if isinstance(table, str | os.PathLike) else table
    if name == "values":
        policy = policy.run.table() if isinstance(policy, Agent) else policy
        policy = policy.policy if isinstance(policy, Solution) else policy
        chances = None if policy is None else find_policy(game, policy, 0, gamma, saves)
        numbers = np.asarray(read_numbers(table, game).values)
        return catalog.of_values(data.of_table(game, numbers, chances, gamma))
    if policy is not None:
        raise McplayError("policy says whose exact values to draw, so it goes with values alone.")
    read = open_file(table, game) if isinstance(table, Path) else read_object(table, game)
    if not isinstance(read, ImportedTable):
        raise McplayError(f"{table} is a save, which has its own game.")
    shown = QTable.of(game, read.q, "your table", gamma)
    return catalog.of_table(name, replace(shown, visited=read.given.sum(axis=1) > 0), "")
