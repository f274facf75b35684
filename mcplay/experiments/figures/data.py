"""The numbers behind the figures of a run, a prediction, a solution or a person's table.

Nothing here draws. Tables have the shape of Gymnasium's observation.
"""

from typing import Any, NamedTuple

import numpy as np

from mcplay.errors import McplayError
from mcplay.mdp.game import Game
from mcplay.mdp.outcomes import END, Event
from mcplay.reports.grid import explores_on_policy, marks_of
from mcplay.runs.prediction import Prediction
from mcplay.runs.q_table import QTable
from mcplay.solver.optimum import Solution, solution_if_any
from mcplay.solver.scoring import optimal_value
from mcplay.words import number, plural

Data = dict[str, Any]

_MASKED = 1e90  # beyond this, a number in someone's table stands for "never take this action"
_OPTIMAL = "Exact, for optimal play"
_SAMPLED = 12  # episodes
_LONGEST = 300  # steps of a sampled episode


def policy_of(table: QTable) -> Data:
    """The greedy action's number, what it costs at `score_gamma`, its mark, and the visits."""
    shape, gamma = table.game.observations.shape, table.score_gamma
    return table.score.as_dict() | {
        "actions": table.actions.reshape(shape),
        "gamma": gamma,
        "gaps": table.gaps.reshape(shape),
        "marks": marks_of(table).reshape(shape),
        "visited": table.visited.reshape(shape),
    }


def curve_of(table: QTable) -> Data:
    if not table.trained:
        raise McplayError("An imported table has no learning curve. Draw its policy or its values.")
    if not table.episodes:
        raise McplayError("This save has played no episodes, so it has no learning curve yet.")
    curve = dict(vars(table.curve()))
    best = {
        "optimal_value": optimal_value(table.game, table.score_gamma),
        "optimal_undiscounted": optimal_value(table.game),
        "optimal_discounted": optimal_value(table.game, table.gamma),
    }
    gammas = {"gamma": table.gamma, "score_gamma": table.score_gamma}
    return {"checkpoints": curve.pop("episodes"), **curve, **gammas, **best}


def trajectories_of(table: QTable) -> Data:
    """`paths` are of squares, from each start with no slips. Where slips matter there are none.

    `episodes` are sampled, always with the same luck: their `states`, `squares` and `return`.
    """
    game = table.game
    game.require_table("A figure of trajectories")
    episodes = [_episode(game, table.actions, luck) for luck in range(_SAMPLED)]
    return table.score.as_dict() | {"paths": game.paths(table.actions), "episodes": episodes}


def _episode(game: Game, actions: np.ndarray, luck: int) -> Data:
    played = game.play(luck)
    while played.state != END and len(played.moves) < (game.time_limit or _LONGEST):
        played.move(int(actions[played.observation]))
    return {
        "states": [move.observation for move in played.moves],
        "squares": [move.place for move in played.moves],
        "mishaps": [bool(move.event & (Event.FELL | Event.CRASHED)) for move in played.moves],
        "return": played.reward,
        "ended": played.state == END,
    }


class StateValues(NamedTuple):
    """What a figure of values shows. Arrays are (observations,), with NaN for what is not known."""

    game: Game
    gamma: float
    about: str  # follows the game's name, under the title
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


def values_of(table: QTable) -> StateValues:
    """The highest Q of each observation, and V* at the run's own γ."""
    game, gamma, highest = table.game, table.gamma, table.q.max(axis=1)
    known = np.isin(np.arange(game.observations.size), game.live) & table.visited
    if not known.any():
        raise McplayError("This save has played no episodes, so it has no values yet.")
    if not table.has_values:
        raise McplayError("This table holds choices and no values. Draw its policy instead.")
    own = np.where(known & (np.abs(highest) < _MASKED), highest, np.nan)
    exact = _optimal_values(game, gamma)
    title, about = "Learned", f"Highest Q of each state, γ = {gamma:g}"
    if not table.trained:  # whose own γ is not known
        title, about = (
            "In the table",
            f"Highest Q of each state; exact values are for γ = {gamma:g}",
        )
    elif explores_on_policy(table) and exact is not None:
        about += ", counting its random moves"
    about = f"{origin_of(table)}. {about}"
    return StateValues(game, gamma, about, title, own, _OPTIMAL, exact, table.counts.sum(axis=1))


def values_of_solution(solution: Solution) -> StateValues:
    about = f"γ = {solution.gamma:g}. Optimal play scores {number(solution.value)}"
    return StateValues(solution.game, solution.gamma, about, _OPTIMAL, solution.flat_q.max(axis=1))


def values_of_prediction(prediction: Prediction) -> StateValues:
    v, game = prediction.flat_v, prediction.game
    if np.isnan(v.estimate).all():
        raise McplayError("This prediction has no estimate of any state yet.")
    after = plural(prediction.episodes, "episode")
    about = f"γ = {prediction.gamma:g}. After {after}, from the start: {prediction.summary}"
    exact = v.exact if np.isfinite(v.exact).any() else None
    return StateValues(
        game, prediction.gamma, about, "Estimated", v.estimate, "Exact", exact, v.samples
    )


def values_of_array(
    game: Game, table: np.ndarray, policy: np.ndarray | None, gamma: float
) -> StateValues:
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
        title, exact = _OPTIMAL, _optimal_values(game, gamma)
    else:
        title, exact = "Exact, for the policy", Prediction(game, policy, gamma=gamma).flat_v.exact
    exact = exact if exact is not None and np.isfinite(exact).any() else None
    return StateValues(game, gamma, f"γ = {gamma:g}. {about}", "In the table", own, title, exact)


def _optimal_values(game: Game, gamma: float) -> np.ndarray | None:
    solution = solution_if_any(game, gamma)
    return solution.flat_q.max(axis=1) if solution else None


def origin_of(table: QTable) -> str:
    return table.label + (f", {plural(table.episodes, 'episode')}" if table.trained else "")


def estimates_of(prediction: Prediction) -> Data:
    """The estimate of the start's value at each checkpoint, and now."""
    if prediction.estimate is None:
        raise McplayError("This prediction has no estimate yet, so it has no curve.")
    points = dict(prediction.curve) | {prediction.episodes: prediction.estimate}
    checkpoints, estimate = np.array([*points]), np.array([*points.values()])
    return {"checkpoints": checkpoints, "estimate": estimate, "exact": prediction.exact}
