"""The numbers behind the named figures, computed afresh. Nothing here draws.

Each function returns plain data. Blackjack's grids are indexed as Gymnasium's observation is:
[total, dealer's card, soft].
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import numpy as np

from mcplay.catalog import get_game
from mcplay.experiments.figures.data import Data, policy_of, values_of
from mcplay.experiments.plan import tenfolds
from mcplay.experiments.variants import differences, settings_of
from mcplay.experiments.workers import OnProgress, TaskControl, run_tasks
from mcplay.learning.methods import EXPLORING_STARTS, ON_POLICY, Q_LEARNING, SARSA
from mcplay.learning.settings import OPTIONS
from mcplay.match.levels import METHOD
from mcplay.mdp import policy
from mcplay.mdp.game import Game
from mcplay.own_code.plain_learner import learner_run
from mcplay.runs.history import thinned_checkpoints
from mcplay.runs.prediction import Prediction
from mcplay.runs.run import Run
from mcplay.solver.exploring import best_while_exploring
from mcplay.solver.optimum import solve
from mcplay.solver.scoring import exact_value
from mcplay.solver.statistics import Mean
from mcplay.storage.policies import find_policy

T = TypeVar("T")

_CLIFF_EPSILON, _AGENTS_EPSILON = 0.1, 0.3
_WALK_ALPHAS = {"TD(0)": (0.05, 0.1, 0.15), "Monte Carlo": (0.01, 0.02, 0.03, 0.04)}
_WALK_SHOWN_ALPHA, _WALK_INITIAL, _WALK_POINTS = 0.1, 0.5, 30


@dataclass(frozen=True)
class Effort:
    """How much play a figure rests on: `seeds` runs of `episodes` for each of its lines."""

    seed: int
    episodes: int
    seeds: int
    progress: OnProgress

    def each(self, task: Callable[[Any, int, TaskControl], T], *kinds: Any) -> dict[Any, list[T]]:
        """For each kind, the results of `task(kind, seed, control)` over the seeds."""
        # Two values of `seed` share no run, or the figure would hardly change with it.
        first = self.seed * self.seeds
        seeds = [(first + n) % (int(OPTIONS["seed"].high) + 1) for n in range(self.seeds)]
        tasks = [partial(task, kind, seed) for seed in seeds for kind in kinds]
        finished, stopped_by = run_tasks(tasks, self.episodes, self.progress)
        if stopped_by:
            raise stopped_by
        results = list(finished.values())
        return {kind: results[place :: len(kinds)] for place, kind in enumerate(kinds)}


def stick_20_values(sample: Effort) -> Data:
    """Figure 5.1: first-visit prediction, early and late in one run."""
    game = get_game("blackjack")
    stages = [max(sample.episodes // 50, 1), sample.episodes]

    def task(name: str, seed: int, control: TaskControl) -> Data:
        prediction, estimates = Prediction(game, find_policy(game, name), seed=seed), []
        for episodes in stages:
            control.play(prediction, episodes)
            estimates.append(prediction.v.estimate)
        return {"stages": stages, "estimates": np.array(estimates), "exact": prediction.v.exact}

    return sample.each(task, "stick-20")["stick-20"][0]


def learned_blackjack(sample: Effort) -> Data:
    """Figure 5.2: the policy and values that exploring starts arrive at."""

    def task(method: str, seed: int, control: TaskControl) -> Run:
        run = Run.new(get_game("blackjack"), method=method, seed=seed)
        control.play(run, sample.episodes)
        return run

    table = sample.each(task, EXPLORING_STARTS.name)[EXPLORING_STARTS.name][0].table()
    return policy_of(table) | {"values": values_of(table).data["values"]}


def sampling_errors(sample: Effort) -> Data:
    """Figure 5.3: the mean squared error of each estimator, for one Blackjack state."""
    game = get_game("blackjack")
    start = game.observations.index((13, 2, 1))
    episodes, estimates, exact = _estimates(sample, game, "stick-20", start, "ordinary", "weighted")
    # As in the book, the weighted estimate is 0 until some episode has a weight.
    errors = {name: (np.nan_to_num(runs) - exact) ** 2 for name, runs in estimates.items()}
    mean_errors = {name: squares.mean(axis=0) for name, squares in errors.items()}
    return {"checkpoints": episodes, "exact": exact, "mean_squared_error": mean_errors}


def infinite_variance(sample: Effort) -> Data:
    """Figure 5.4: each run's ordinary estimate of always going left."""
    game = get_game("one-state")
    episodes, estimates, exact = _estimates(sample, game, "always-left", None, "ordinary")
    return {"checkpoints": episodes, "exact": exact, "estimates": estimates["ordinary"]}


def random_walk(sample: Effort) -> Data:
    """Example 6.2: one TD(0) run's estimates, and each method's RMS error for several α."""
    game = get_game("random-walk")

    def new_run(method: str, alpha: float, seed: int) -> Run:
        settings: Data = {"seed": seed, "alpha": alpha, "initial_q": _WALK_INITIAL}
        if method == "TD(0)":
            return learner_run(game, "td0", **settings)
        # Equation 6.1 is every-visit. With one action, the on-policy method's Q is that V.
        return Run.new(game, method=ON_POLICY.name, textbook=True, visits="every", **settings)

    def task(kind: tuple[str, float], seed: int, control: TaskControl) -> dict[int, float]:
        run = new_run(*kind, seed)
        errors = {0: run.rms_error()}
        for episodes in thinned_checkpoints(sample.episodes, _WALK_POINTS):
            control.play(run, episodes)
            errors[episodes] = run.rms_error()
        return errors

    kinds = [(method, alpha) for method, alphas in _WALK_ALPHAS.items() for alpha in alphas]
    errors: Data = {method: {} for method in _WALK_ALPHAS}
    for (method, alpha), runs in sample.each(task, *kinds).items():
        errors[method][f"{alpha:g}"] = np.mean([[*run.values()] for run in runs], axis=0)

    shown, estimates = new_run("TD(0)", _WALK_SHOWN_ALPHA, sample.seed), []
    stages = [0, 1, 10, sample.episodes]
    for episodes in stages:
        TaskControl("shown").play(shown, episodes)
        estimates.append(shown.table().v)
    return {
        "alpha": _WALK_SHOWN_ALPHA,
        "stages": stages,
        "estimates": np.array(estimates),
        "exact": solve(game).v,
        "checkpoints": np.array([*runs[0]]),
        "rms_error": errors,
    }


def cliff_walkers(sample: Effort) -> Data:
    """Each method's training reward, and every run's greedy path and its value."""
    game = get_game("cliff")

    def task(method: str, seed: int, control: TaskControl) -> Run:
        run = Run.new(game, method=method, seed=seed, epsilon=_CLIFF_EPSILON, epsilon_half_life=0)
        control.play(run, sample.episodes)
        return run

    methods, ceiling = {}, best_while_exploring(game, _CLIFF_EPSILON)[0]
    walkers = sample.each(task, ON_POLICY.name, SARSA.name, Q_LEARNING.name)
    differing = differences([settings_of(runs[0].settings) for runs in walkers.values()])
    for (method, runs), settings in zip(walkers.items(), differing, strict=True):
        curves = [run.curve() for run in runs]
        methods[method] = {
            "settings": settings,
            "reward": _means(np.array([curve.reward for curve in curves]), ceiling),
            "paths": [game.paths(run.actions)[0] for run in runs],
            "values": [run.score().value for run in runs],
        }
    return {
        "checkpoints": curves[0].episodes,
        "epsilon": _CLIFF_EPSILON,
        "optimal_value": solve(game).value,
        "best_epsilon_greedy": ceiling,
        "methods": methods,
    }


def three_agents(sample: Effort) -> Data:
    """The exact value of each agent's play, at every tenfold of training."""
    game = get_game("blackjack-plain")
    checkpoints = sorted(tenfolds(sample.episodes))

    def task(agent: str, seed: int, control: TaskControl) -> list[Any]:
        explores = agent == "epsilon-greedy"
        settings = {"epsilon": _AGENTS_EPSILON, "epsilon_half_life": 0} if explores else {}
        run, values = Run.new(game, method=METHOD[agent], seed=seed, **settings), []
        for episodes in checkpoints:
            control.play(run, episodes)
            played = policy.soften(run.policy, _AGENTS_EPSILON if explores else 0, game.legal)
            values.append((exact_value(game, played), exact_value(game, run.policy)))
        return values

    values = {agent: np.array(runs) for agent, runs in sample.each(task, *METHOD).items()}
    best = solve(game).value
    agents = {agent: _means(runs[..., 0], best) for agent, runs in values.items()}
    agents["epsilon-greedy, played greedily"] = _means(values["epsilon-greedy"][..., 1], best)
    return {
        "checkpoints": checkpoints,
        "epsilon": _AGENTS_EPSILON,
        "optimal_value": best,
        "best_epsilon_greedy": best_while_exploring(game, _AGENTS_EPSILON)[0],
        "agents": agents,
    }


def _estimates(
    sample: Effort, game: Game, target: str, start: int | None, *estimators: str
) -> tuple[np.ndarray, dict[str, np.ndarray], Any]:
    """Checkpoints, each estimator's (runs, checkpoints) from random play, and the exact value."""
    new = partial(Prediction, game, find_policy(game, target), policy.uniform(game), start=start)

    def task(estimator: str, seed: int, control: TaskControl) -> dict[int, float]:
        prediction = new(estimator=estimator, seed=seed)
        control.play(prediction, sample.episodes)
        last = np.nan if prediction.estimate is None else prediction.estimate
        return dict(prediction.curve) | {sample.episodes: last}

    curves = sample.each(task, *estimators)
    estimates = {name: np.array([[*run.values()] for run in runs]) for name, runs in curves.items()}
    return np.array([*curves[estimators[0]][0]]), estimates, new().exact


def _means(runs: np.ndarray, most: float) -> dict[str, np.ndarray]:
    """The mean, low and high at each checkpoint of (runs, checkpoints). NaN for no interval."""
    means = np.array([Mean.of(column, most=most) for column in runs.T], dtype=np.float64)
    return dict(zip(Mean._fields, means.T, strict=True))


COMPUTE = {
    "5.1": stick_20_values,
    "5.2": learned_blackjack,
    "5.3": sampling_errors,
    "5.4": infinite_variance,
    "6.2": random_walk,
    "cliff": cliff_walkers,
    "agents": three_agents,
}
