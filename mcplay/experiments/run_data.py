"""The numbers behind the figures of a save. Tables have the shape of Gymnasium's observation."""

from typing import Any

import numpy as np

from mcplay.errors import McplayError
from mcplay.games.policy import is_policy
from mcplay.solver.optimum import solution_if_any
from mcplay.solver.scoring import optimal_value, wrong_cells
from mcplay.training.finished_table import FinishedTable, Learned

Data = dict[str, Any]

_MASKED = 1e90  # beyond this, a number in someone's table stands for "never take this action"


def policy_of(run: Learned) -> Data:
    """The greedy action's number, what it costs at the run's own γ, and where the run has been."""
    shape, gamma = run.game.observations.shape, run.gamma
    return run.score().as_dict() | {
        "actions": run.actions.reshape(shape),
        "gamma": gamma,
        "gaps": wrong_cells(run.game, run.actions, gamma).reshape(shape),
        "visited": run.visited.reshape(shape),
    }


def values_of(run: Learned) -> Data:
    """The highest Q of each observation, and V* at the run's own γ. NaN for what is not known."""
    game, gamma = run.game, run.gamma
    known = np.isin(np.arange(game.observations.size), game.live) & run.visited
    if not known.any():
        raise McplayError("This save has played no episodes, so it has no values yet.")
    if isinstance(run, FinishedTable) and is_policy(game, run.q):
        raise McplayError("This table holds choices and no values. Draw its policy instead.")
    known &= np.abs(run.q.max(axis=1)) < _MASKED
    solution = solution_if_any(game, gamma)
    shape = game.observations.shape
    return {
        "gamma": gamma,
        "values": np.where(known, run.q.max(axis=1), np.nan).reshape(shape),
        "exact": solution.flat_q.max(axis=1).reshape(shape) if solution else None,
    }


def curve_of(run: Learned) -> Data:
    if isinstance(run, FinishedTable):
        raise McplayError("An imported table has no learning curve. Draw its policy or its values.")
    if not run.episodes:
        raise McplayError("This save has played no episodes, so it has no learning curve yet.")
    curve = dict(vars(run.curve()))
    best = {
        "optimal_value": optimal_value(run.game),
        "optimal_discounted": optimal_value(run.game, run.gamma),
    }
    return {"checkpoints": curve.pop("episodes"), **curve, "gamma": run.gamma, **best}
