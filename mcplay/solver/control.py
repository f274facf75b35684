"""Finding Q* (states, actions) and its greedy actions (states,), by dynamic programming.

At γ = 1, Q* is -inf for an action that risks never finishing, and +inf all over if a loop pays.
"""

import numpy as np

from mcplay.lazy_compiling import compile_from_now_on, expect
from mcplay.mdp import graph
from mcplay.mdp.outcomes import END, OutcomeTable, search_back
from mcplay.mdp.policy import deterministic
from mcplay.solver import evaluation, linear, sweeps
from mcplay.solver.backups import Backups
from mcplay.solver.rounding import ROUNDING, unit

SWEPT_FROM = linear.DENSE_UP_TO  # states
_MANY_OUTCOMES = 50_000  # then an order that follows the table's own is worth more than the best
_LEAST_TO_SETTLE = 500  # sweeps, in a game with both loops and luck
_WORST_ROUNDING = 1e-7  # relative


def load() -> None:
    """Get the compiled loops ready, for a caller who is about to solve again and again."""
    compile_from_now_on()

    def corridor(state: int, _: int) -> list[tuple[float, int | None, float]]:
        return [(0.1, state, -1), (0.9, state + 1 if state < SWEPT_FROM else None, -1)]

    table = OutcomeTable.explore({0: 1.0}, 1, corridor, int)
    evaluation.reachable(table, table.legal, table.legal)
    to_the_end(table, 1.0)


def within(table: OutcomeTable, gamma: float, steps: int) -> tuple[np.ndarray, np.ndarray]:
    """Value iteration (section 4.4), which after k sweeps is exact for k steps to go."""
    v, before = np.zeros((2, table.n_states))
    q, actions = np.empty(table.legal.shape), table.legal.argmax(axis=1)
    backups = Backups(table, gamma)
    if table.has_cycles and len(table.pair) > table.legal.sum():  # such values seldom settle
        expect(min(steps, _LEAST_TO_SETTLE), backups.size + 2 * q.size)
    for _ in range(steps):
        v, before = before, v
        backups.improve(before, v, q, actions)
        if (v == before).all():
            break
    return q, actions


def to_the_end(table: OutcomeTable, gamma: float) -> tuple[np.ndarray, np.ndarray]:
    """With no time limit."""
    if table.heights is not None:  # there is no way back, so one sweep from the end is exact
        v, q = np.zeros(table.n_states), np.empty(table.legal.shape)
        backups = Backups(table, gamma, np.argsort(table.heights))
        actions = table.legal.argmax(axis=1)[backups.order]
        backups.improve(v, v, q, actions)
        return backups.by_state(q), backups.by_state(actions)

    large = table.n_states > SWEPT_FROM
    order, way = _ways_to_finish(table, by_the_best_ending=large)
    stuck = np.flatnonzero(way < 0)
    way[stuck] = table.legal[stuck].argmax(axis=1)
    if gamma == 1 and table.start[stuck].any():
        return np.full(table.legal.shape, -np.inf), way
    if large:
        order = order if gamma == 1 else np.append(order, stuck)
        swept, actions = sweeps.optimise(table, gamma, order, way)
        if swept is not None:
            return swept, actions
        endless = evaluation.may_never_finish(table, deterministic(actions, table.n_actions))
        way = np.where(endless & (gamma == 1), way, actions)
    return _iterate_policies(table, gamma, way)


def _iterate_policies(
    table: OutcomeTable, gamma: float, actions: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Policy iteration (section 4.3), from `actions` that finish wherever any can."""

    def values(actions: np.ndarray) -> np.ndarray:
        policy = deterministic(actions, table.n_actions)
        return evaluation.state_values(table, policy, gamma, None)

    v, slack, scale = values(actions), ROUNDING, unit(table)
    finishing, tried = np.isfinite(v), set()
    q, backups = np.empty(table.legal.shape), Backups(table, gamma)
    # A round carries news only one step, so in a large game cheap sweeps carry it further.
    further = int(table.n_states**0.5) // 4
    while True:
        better, ahead = actions.copy(), v.copy()
        if not backups.improve(v, ahead, q, better, slack, scale):
            return q, actions
        for _ in range(further):
            backups.improve(ahead.copy(), ahead, q, better, slack, scale)
        tried.add(hash(actions.tobytes()))
        after = values(better)
        if np.isfinite(after[finishing]).all() and hash(better.tobytes()) not in tried:
            actions, v = better, after
        elif further:
            further = 0
        elif slack < _WORST_ROUNDING:  # the gain may be rounding's, as between two ways to dawdle
            slack, scale = 10 * slack, float(np.abs(table.reward).max())
        else:
            return np.full_like(q, np.inf), actions  # improving leads into a loop: the loop pays


def _ways_to_finish(table: OutcomeTable, by_the_best_ending: bool) -> tuple[np.ndarray, np.ndarray]:
    """The states that can be sure to finish, nearest the end first, and an action for each or -1.

    The action heads for the end, and risks no state that has no way out.
    """
    if by_the_best_ending:  # sweeps should spread from the goal, and not from every hole
        used = np.ones(len(table.pair), dtype=bool)
        if table.reward_range[0] < table.reward_range[1]:
            ends = np.flatnonzero(table.next == END)
            used[ends] = table.reward[ends] == table.reward[ends].max(initial=-np.inf)
        if len(used) > _MANY_OUTCOMES:
            order, outcome = graph.from_the_last(table.first_of_state, table.next, used)
            if len(order) == table.n_states:
                return order, table.pair[outcome] % table.n_actions
        order, way = search_back(table, used, [END])
        if len(order) == table.n_states:
            return order, way
    safe = np.ones(len(table.pair), dtype=bool)
    while True:
        order, way = search_back(table, safe, [END])
        risky = np.append(way < 0, False)[table.next]
        still_safe = np.bincount(table.pair, risky)[table.pair] == 0
        if (still_safe == safe).all():
            return order, way
        safe = still_safe
