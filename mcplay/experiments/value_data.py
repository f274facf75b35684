"""The numbers behind figures of what is not a run: a prediction, a solution or a person's table."""

from typing import NamedTuple

import numpy as np

from mcplay.errors import McplayError
from mcplay.experiments.run_data import Data
from mcplay.games.game import Game
from mcplay.games.policy import deterministic
from mcplay.solver.optimum import Solution, solution_if_any
from mcplay.training.finished_table import FinishedTable
from mcplay.training.prediction import Prediction
from mcplay.words import number, plural

_OPTIMAL = "Exact, for optimal play"


class StateValues(NamedTuple):
    """Arrays are (observations,), with NaN for what is not known."""

    game: Game
    gamma: float
    about: str
    own_title: str
    own: np.ndarray
    exact_title: str = ""
    exact: np.ndarray | None = None
    visits: np.ndarray | None = None

    @property
    def data(self) -> Data:
        shape = self.game.observations.shape
        exact = None if self.exact is None else self.exact.reshape(shape)
        return {"gamma": self.gamma, "values": self.own.reshape(shape), "exact": exact}


class ShownTable(FinishedTable):
    """A policy to be drawn and judged at `gamma`. It says nothing where it is not `known`."""

    def __init__(
        self, game: Game, actions: np.ndarray, method: str, gamma: float, known: np.ndarray
    ) -> None:
        super().__init__(game, deterministic(actions, game.actions.size), method)
        self.method, self.gamma, self._known = method, gamma, known

    @classmethod
    def optimal(cls, solution: Solution) -> "ShownTable":
        everywhere = np.ones(solution.game.observations.size, dtype=bool)
        return cls(solution.game, solution.actions, "solved exactly", solution.gamma, everywhere)

    @property
    def visited(self) -> np.ndarray:
        return self._known


def of_solution(solution: Solution) -> StateValues:
    about = f"Perfect play scores {number(solution.value)}"
    return StateValues(solution.game, solution.gamma, about, _OPTIMAL, solution.flat_q.max(axis=1))


def of_prediction(prediction: Prediction) -> StateValues:
    v, game = prediction.flat_v, prediction.game
    if np.isnan(v.estimate).all():
        raise McplayError("This prediction has no estimate of any state yet.")
    about = f"After {plural(prediction.episodes, 'episode')}, from the start: {prediction.summary}"
    exact = v.exact if np.isfinite(v.exact).any() else None
    return StateValues(
        game, prediction.gamma, about, "Estimated", v.estimate, "Exact", exact, v.samples
    )


def of_table(game: Game, table: np.ndarray, policy: np.ndarray | None, gamma: float) -> StateValues:
    """A person's V or Q, beside the exact values of `policy`, or without one the optimal values."""
    about = "A table of state values"
    if table.ndim == 2 and policy is None:
        about = "Highest Q of each state"
        table = np.fmax.reduce(np.where(game.legal, table, np.nan), axis=1)
    elif table.ndim == 2 and policy is not None:
        about = "Q of the policy's choice in each state"
        table = (np.where(policy > 0, table, 0) * policy).sum(axis=1)
    own = np.full(game.observations.size, np.nan)
    own[game.live] = table[game.live]
    if not np.isfinite(own).any():
        raise McplayError(f"The table has no value to draw for any state of {game.name}.")
    if policy is None:
        solution = solution_if_any(game, gamma)
        title, exact = _OPTIMAL, solution.flat_q.max(axis=1) if solution else None
    else:
        title, exact = "Exact, for the policy", Prediction(game, policy, gamma=gamma).flat_v.exact
    exact = exact if exact is not None and np.isfinite(exact).any() else None
    return StateValues(game, gamma, about, "In the table", own, title, exact)


def curve_of(prediction: Prediction) -> Data:
    """The estimate of the start's value at each checkpoint, and now."""
    if prediction.estimate is None:
        raise McplayError("This prediction has no estimate yet, so it has no curve.")
    points = dict(prediction.curve) | {prediction.episodes: prediction.estimate}
    checkpoints, estimate = np.array([*points]), np.array([*points.values()])
    return {"checkpoints": checkpoints, "estimate": estimate, "exact": prediction.exact}
