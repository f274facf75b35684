"""The numbers behind the figures of a save. Tables have the shape of Gymnasium's observation."""

from typing import Any

import numpy as np

from mcplay.errors import McplayError
from mcplay.solver.optimum import NoOptimumError, solve
from mcplay.solver.scoring import optimal_value, wrong_cells
from mcplay.training.run import Run

Data = dict[str, Any]

_MASKED = 1e90  # beyond this, a number in someone's table stands for "never take this action"


def policy_of(run: Run) -> Data:
    """The greedy action's number, what it costs there, and whether the table has an opinion."""
    shape = run.game.observations.shape
    return run.score().as_dict() | {
        "actions": run.actions.reshape(shape),
        "gaps": wrong_cells(run.game, run.actions).reshape(shape),
        "visited": run.visited.reshape(shape),
    }


def values_of(run: Run) -> Data:
    """The highest Q of each observation, and V* at the run's own γ. NaN for what is not known."""
    game, gamma = run.game, run.settings.gamma
    known = np.isin(np.arange(game.observations.size), game.live) & run.visited
    if not known.any():
        raise McplayError("This save has played no episodes, so it has no values yet.")
    rows = run.q[game.live]
    if run.imported_from is not None and (rows >= 0).all() and np.allclose(rows.sum(axis=1), 1):
        raise McplayError("This table holds choices and no values. Draw its policy instead.")
    known &= np.abs(run.q.max(axis=1)) < _MASKED
    try:
        exact = solve(game, gamma).flat_q.max(axis=1) if game.table else None
    except NoOptimumError:
        exact = None
    shape = game.observations.shape
    return {
        "gamma": gamma,
        "values": np.where(known, run.q.max(axis=1), np.nan).reshape(shape),
        "exact": None if exact is None else exact.reshape(shape),
    }


def curve_of(run: Run) -> Data:
    if run.imported_from is not None:
        raise McplayError("An imported table has no learning curve. Draw its policy or its values.")
    if not run.episodes:
        raise McplayError("This save has played no episodes, so it has no learning curve yet.")
    curve = dict(vars(run.curve()))
    return {"checkpoints": curve.pop("episodes"), **curve, "optimal_value": optimal_value(run.game)}
