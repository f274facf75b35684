"""A policy from whatever names one: a built-in, a save, a file, a run, a table or a function."""

import os
from typing import Any

import numpy as np

from mcplay.errors import McplayError, unknown
from mcplay.learning.settings import checked
from mcplay.mdp import policy
from mcplay.mdp.game import Game
from mcplay.paths import PathLike, expanded
from mcplay.runs.q_table import QTable
from mcplay.solver.optimum import built_in_policy, policy_names
from mcplay.storage import places, saves
from mcplay.storage.tables.meaning import ImportedTable
from mcplay.storage.tables.reading import open_file, read_object


def find_policy(
    game: Game,
    given: Any,
    epsilon: float = 0.0,
    gamma: float = 1.0,
    folder: PathLike | None = None,
) -> np.ndarray:
    """(observations, actions) chances. With `epsilon`, the policy is made ε-soft."""
    found = _find(game, given, checked("gamma", gamma), folder)
    return policy.soften(found, checked("epsilon", epsilon), game.legal)


def _find(game: Game, given: Any, gamma: float, folder: PathLike | None) -> np.ndarray:
    if isinstance(given, str) and (built_in := built_in_policy(game, given, gamma)) is not None:
        return built_in
    if isinstance(given, str | os.PathLike):
        given = _open(game, given, folder)
    if isinstance(given, QTable):
        if given.game.spaces != game.spaces:
            raise McplayError(f"An agent for {given.game.name} cannot play {game.name}.")
        return given.policy
    if isinstance(given, ImportedTable):
        return given.policy
    if callable(given):
        return policy.from_function(game, given)
    return read_object(given, game).policy


def _open(game: Game, name: PathLike, folder: PathLike | None) -> ImportedTable | QTable:
    file = expanded(name)
    if file.suffix.lower() not in ("", places.SUFFIX) and file.is_file():
        return open_file(file, game)
    path = places.save_path(name, folder)
    if not path.exists():
        raise unknown("policy", str(name), policy_names(game), ", a save or a table's file")
    return saves.load(path).table()
