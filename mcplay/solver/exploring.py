"""The best that an agent can do while it goes on exploring."""

import math
from functools import lru_cache

import numpy as np

from mcplay.games import policy
from mcplay.games.game import Game
from mcplay.solver import control, evaluation, sweeps
from mcplay.solver.backups import ROUNDING, Backups
from mcplay.solver.evaluation import start_value
from mcplay.solver.optimum import TIE, solve


@lru_cache(maxsize=16)
def best_while_exploring(
    game: Game, epsilon: float, gamma: float = 1.0
) -> tuple[float, np.ndarray]:
    """The best ε-greedy policy's value, and its Q by state: policy iteration, as in section 5.4."""
    solution = solve(game, gamma)
    table, actions = solution.table, solution.state_actions
    steps = evaluation.horizon(table, game.time_limit)

    def softened() -> np.ndarray:
        return policy.soften(policy.deterministic(actions, table.n_actions), epsilon, table.legal)

    best = solution.state_q.max(axis=1)
    large = table.n_states > control.SWEPT_FROM
    if sweeping := epsilon and not steps and large and np.isfinite(best).all():
        order = np.argsort(-best, kind="stable")
        swept, actions = sweeps.optimise(table, gamma, order, actions, epsilon)
        if swept is not None and np.isfinite(swept[table.legal]).all():
            v = (softened() * np.where(table.legal, swept, 0)).sum(axis=1)
            return start_value(table, v), swept
    tried = set()
    while actions.tobytes() not in tried:  # within a time limit, improving can go in a circle
        tried.add(actions.tobytes())
        v = evaluation.state_values(table, softened(), gamma, steps, sweep=not sweeping)
        q = evaluation.action_values(table, v, gamma)
        beaten = q.max(axis=1) > q[np.arange(len(q)), actions] + TIE
        actions = np.where(beaten, q.argmax(axis=1), actions)
        if sweeping and beaten.any():
            actions = _look_further(Backups(table, gamma, order), v, actions, epsilon)
    return start_value(table, v), q


def _look_further(
    backups: Backups, v: np.ndarray, actions: np.ndarray, epsilon: float
) -> np.ndarray:
    """Better actions still, from sweeps that cost far less than another exact evaluation."""
    v, actions = v[backups.order], actions[backups.order]
    q = np.empty((len(v), backups.n_actions))
    for _ in range(math.isqrt(len(v)) // 4):
        backups.improve(v, v, q, actions, scale=TIE / ROUNDING, epsilon=epsilon)
    return backups.by_state(actions)
