"""Exact solutions, scores, and checking one's own code."""

import os
from typing import Any, overload

from mcplay.api import values
from mcplay.api.agent import Agent, load
from mcplay.api.predicting import new_prediction as new_prediction
from mcplay.api.predicting import unwrapped
from mcplay.catalog import GameLike, get_game
from mcplay.errors import McplayError
from mcplay.grading.accuracy import Accuracy
from mcplay.grading.grades import score_of_table
from mcplay.gym.p_table import as_played
from mcplay.learning.defaults import check_effect
from mcplay.learning.methods import EXPECTED_SARSA, METHODS, OFF_POLICY
from mcplay.learning.settings import ESTIMATOR, Settings, checked
from mcplay.paths import PathLike
from mcplay.runs.environment_player import played_score
from mcplay.runs.learn_from import Episodes, LearnedTables, control_from, prediction_from
from mcplay.solver import optimum
from mcplay.solver.optimum import Solution
from mcplay.solver.scoring import Score
from mcplay.storage.places import is_table_file
from mcplay.storage.policies import find_policy

# The other settings say how episodes are played, and `learn_from` is given them ready-made.
_OF_PREDICTION = ("gamma", "visits", "textbook")
_OF_UPDATES = (*_OF_PREDICTION, "method", "recency", "alpha", "initial_q")


def solve(game: GameLike, gamma: float = 1.0) -> Solution:
    """The exact solution: `.value`, `.q`, `.v` and `.act(observation)`."""
    solution = optimum.solve(get_game(game), checked("gamma", gamma))
    as_played(solution.game, solution.policy).require_table("An exact solution")
    return solution


@overload
def score(
    policy: Any,
    game: "GameLike | None" = None,
    *,
    epsilon: float = 0.0,
    gamma: float = 1.0,
    saves: PathLike | None = None,
) -> Score: ...
@overload
def score(
    policy: Any, game: "GameLike | None" = None, *, values_of: Any, **how: Any
) -> Accuracy: ...
def score(
    policy: Any,
    game: "GameLike | None" = None,
    *,
    epsilon: float = 0.0,
    gamma: float = 1.0,
    saves: PathLike | None = None,
    values_of: Any = None,
    **how: Any,
) -> Score | Accuracy:
    """How good an agent's or a save's greedy policy is; with `game`, any policy that it can play.

    With `epsilon`, the policy takes a random action that often. Returns are discounted by `gamma`.

    With `values_of`, a policy, the first argument is a V or Q table, and gets its RMS error from
    that policy's true values. `episodes` adds the range that correct code gives after that many,
    and `behavior`, `estimator`, `visits`, `start` and the like are as for `predict`.
    """
    gamma = checked("gamma", gamma)
    if values_of is not None:
        named = None if game is None else get_game(game)
        how["epsilon"] = epsilon
        return values.score_values(policy, named, values_of, gamma, saves, how)
    values.refuse_without_a_policy(how)
    if game is None and isinstance(policy, Solution):
        game = policy.game
    if game is None:
        is_save = isinstance(policy, str | os.PathLike) and not is_table_file(policy, saves)
        if not is_save and not isinstance(policy, Agent):
            raise McplayError("Say which game this policy is for: mcplay.score(policy, game).")
        policy = policy if isinstance(policy, Agent) else load(policy, saves=saves)
        if not epsilon:
            return score_of_table(policy.run.table(), gamma)
    played = policy.run.game if game is None else get_game(game)
    chances = find_policy(played, unwrapped(policy), epsilon, gamma, saves)
    return played_score(played, chances, gamma=gamma)


def learn_from(
    game: GameLike,
    episodes: Episodes,
    *,
    target: Any = None,
    estimator: str = "weighted",
    **settings: Any,
) -> LearnedTables:
    """Run the book's update rules on your own episodes: `.q`, `.v`, `.counts` and `.returns`.

    An episode is a list of (observation, action, reward). For `method="off-policy"`, or to
    estimate a `target` policy, each step also gives the chance that its action had. Expected
    Sarsa takes the `epsilon` of the policy whose value it expects.
    """
    played = get_game(game)
    chosen = {name: checked(name, value) for name, value in settings.items()}
    if "method" in chosen and METHODS[chosen["method"]].weighs_returns:
        chosen.setdefault("visits", "every")  # as in section 5.7
    book = Settings(**chosen)
    for name, value in chosen.items():
        if name not in _OF_UPDATES and not (
            name == "epsilon" and book.method == EXPECTED_SARSA.name
        ):
            raise McplayError(f"{name} has no effect on episodes that have been played already.")
        if target is not None and name not in _OF_PREDICTION and value != OFF_POLICY.name:
            raise McplayError(f"{name} has no effect on the estimate of a target policy.")
    check_effect(chosen, book.method)
    estimator = ESTIMATOR.check("estimator", estimator)
    if target is None:
        if estimator != "weighted":
            raise McplayError(f"The estimator {estimator} needs a target policy to estimate.")
        return control_from(played, episodes, book)
    policy = find_policy(played, unwrapped(target), gamma=book.gamma)
    return prediction_from(played, episodes, book, policy, estimator)
