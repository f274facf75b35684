"""The best that an agent can do while it goes on exploring."""

import math
from functools import lru_cache

import numpy as np

from mcplay.mdp.game import Game
from mcplay.mdp.policy import deterministic, soften
from mcplay.solver import control, evaluation, rounding, sweeps
from mcplay.solver.backups import Backups
from mcplay.solver.evaluation import start_value
from mcplay.solver.optimum import Solution, solve


@lru_cache(maxsize=16)
def best_while_exploring(
    game: Game, epsilon: float, gamma: float = 1.0
) -> tuple[float, np.ndarray]:
    """The best ε-greedy policy's value, and its Q by state: policy iteration, as in section 5.4."""
    solution = solve(game, gamma)
    table, actions = solution.table, solution.state_actions
    steps = evaluation.horizon(table, game.time_limit)
    best = solution.state_q.max(axis=1)
    backups = None
    if epsilon and not steps and table.n_states > control.SWEPT_FROM and np.isfinite(best).all():
        order = np.argsort(-best, kind="stable")
        swept, actions = sweeps.optimise(table, gamma, order, actions, epsilon)
        if swept is not None and np.isfinite(swept[table.legal]).all():
            v = (_softened(solution, actions, epsilon) * np.where(table.legal, swept, 0)).sum(1)
            return start_value(table, v), swept
        backups = Backups(table, gamma, order)
    _, value, q = _improve(solution, epsilon, actions, table.legal, backups)
    return value, q


@lru_cache(maxsize=16)
def optimal_way_while_exploring(game: Game, epsilon: float, gamma: float = 1.0) -> np.ndarray:
    """(observations, actions) the best ε-greedy policy whose greedy part is optimal from the start.

    Off its path any action will do for that, so it takes those that are best while exploring. Where
    several paths are optimal, it chooses among them first, and then settles what lies off that one.
    """
    solution = solve(game, gamma)
    table, actions = solution.table, solution.state_actions

    def keeping_to(allowed: np.ndarray) -> np.ndarray:
        """Those actions wherever they can lead from the start, and any action elsewhere."""
        on_path = evaluation.reachable(table, allowed, table.start[:, None] * allowed)
        return np.where(on_path[:, None], allowed, table.legal)

    def greedy_value(actions: np.ndarray) -> float:
        steps = evaluation.horizon(table, game.time_limit)
        greedy = deterministic(actions, table.n_actions)
        return start_value(table, evaluation.state_values(table, greedy, gamma, steps))

    chosen, _, _ = _improve(solution, epsilon, actions, keeping_to(solution.state_gaps == 0))
    # Where steps are free, actions that are each optimal can go round in a circle.
    if greedy_value(chosen) >= greedy_value(actions) - solution.tie:
        actions = chosen
    path = deterministic(actions, table.n_actions) > 0
    actions, _, _ = _improve(solution, epsilon, actions, keeping_to(path))
    by_observation = game.legal.argmax(axis=1)
    by_observation[table.observed] = actions
    return soften(deterministic(by_observation, table.n_actions), epsilon, game.legal)


def _softened(solution: Solution, actions: np.ndarray, epsilon: float) -> np.ndarray:
    return soften(deterministic(actions, solution.table.n_actions), epsilon, solution.table.legal)


def _improve(
    solution: Solution,
    epsilon: float,
    actions: np.ndarray,
    allowed: np.ndarray,
    backups: Backups | None = None,
) -> tuple[np.ndarray, float, np.ndarray]:
    """Policy iteration among the `allowed` greedy actions: the best ones, their value and their Q.

    With `backups`, sweeps look further ahead between the rounds, at any action.
    """
    table, gamma = solution.table, solution.gamma
    steps = evaluation.horizon(table, solution.game.time_limit)
    tried = {}
    while actions.tobytes() not in tried:  # within a time limit, improving can go in a circle
        policy = _softened(solution, actions, epsilon)
        v = evaluation.state_values(table, policy, gamma, steps, sweep=backups is None)
        q = evaluation.action_values(table, v, gamma)
        found = actions, start_value(table, v), q
        tried[actions.tobytes()] = found[1]
        if found[1] >= max(tried.values()) - solution.tie:
            best = found
        choices = np.where(allowed, q, -np.inf)
        beaten = choices.max(axis=1) > q[np.arange(len(q)), actions] + solution.tie
        actions = np.where(beaten, choices.argmax(axis=1), actions)
        if backups and beaten.any():
            actions = _look_further(backups, v, actions, epsilon, solution.tie)
    return best


def _look_further(
    backups: Backups, v: np.ndarray, actions: np.ndarray, epsilon: float, tie: float
) -> np.ndarray:
    """Better actions still, from sweeps that cost far less than another exact evaluation."""
    v, actions = v[backups.order], actions[backups.order]
    q = np.empty((len(v), backups.n_actions))
    for _ in range(math.isqrt(len(v)) // 4):
        backups.improve(v, v, q, actions, scale=tie / rounding.ROUNDING, epsilon=epsilon)
    return backups.by_state(actions)
