"""Sweeping the Bellman equations in place (section 4.5), which is quickest in a large game.

States nearest the end go first and values start low, so one sweep carries news all the way
back. Sweeps go on until only rounding is left. Where that would take long they give up, and the
caller solves the equations outright.
"""

import math

import numpy as np

from mcplay.games.loops import Loop
from mcplay.games.policy import soften
from mcplay.games.table import END, OutcomeTable, search_back, ways_to
from mcplay.solver.backups import ROUNDING, Backups

_SETTLED = 1e-15  # the relative change of a sweep that has only rounding left
_PER_ROUND = 8  # cheap sweeps of the policy's own actions, for each sweep of all actions
_MOST_ROUNDS = 300
_MOST_SWEEPS = 600  # they cost about as much as solving the equations once


class _Equations:
    """v = r + γPv for one policy. States go by the numbers that `backups` gives them."""

    def __init__(self, backups: Backups) -> None:
        self.backups, self.swept = backups, backups.swept
        self.first, self.rewards = np.zeros(self.swept + 1, np.uint32), np.empty(self.swept)
        self.columns, self.weights = np.empty(backups.size, np.uint32), np.empty(backups.size)

    def follow(self, policy: np.ndarray) -> None:
        given = *self.backups.arrays, self.backups.n_actions, policy.ravel()
        packed = self.first, self.rewards, self.columns, self.weights
        _pack(*given, np.full(len(policy), -1, np.int32), *packed, steps=self.backups.size)

    def sweep(
        self, v: np.ndarray, times: int, floor: float, rewards: np.ndarray | None = None
    ) -> bool:
        """Whether `v` settles within that many sweeps."""
        packed = (
            self.first,
            self.rewards if rewards is None else rewards,
            self.columns,
            self.weights,
        )
        return _sweep(*packed, v, times, floor, steps=times * (int(self.first[-1]) + self.swept))

    def settle(self, v: np.ndarray, most: int, floor: float) -> bool:
        """As `sweep`, but where the changes shrink by a steady ratio, jump to their sum."""
        earlier = None
        for _ in range(most // _PER_ROUND):
            before = v[: self.swept].copy()
            if self.sweep(v, _PER_ROUND, floor):
                return True
            change = v[: self.swept] - before
            if earlier is not None and (size := (earlier * earlier).sum()):
                ratio = (change * earlier).sum() / size
                unexplained = np.abs(change - ratio * earlier).max()
                if 0 < ratio < 0.999 and unexplained < 0.3 * (1 - ratio) * np.abs(change).max():
                    v[: self.swept] += change * (ratio / (1 - ratio))
                    change = None
            earlier = change
        return False

    def forget_their_start(self) -> bool:
        """Whether sweeps soon lose the values that they start from.

        If they do not, the policy all but never ends, and values that look settled need not be.
        """
        left, nothing = np.ones(len(self.backups.order)), np.zeros(self.swept)
        for _ in range(_MOST_SWEEPS):
            self.sweep(left, 2, 0.0, nothing)
            if left[: self.swept].max(initial=0) < 0.99:
                return True
        return False


@Loop
def _pack(
    pair_first: np.ndarray,
    pair_rewards: np.ndarray,
    pair_columns: np.ndarray,
    pair_weights: np.ndarray,
    n_actions: int,
    policy: np.ndarray,
    slot: np.ndarray,
    first: np.ndarray,
    rewards: np.ndarray,
    columns: np.ndarray,
    weights: np.ndarray,
) -> None:
    """Mix each state's pairs by the policy. `slot` is where each column was last written."""
    size = 0
    for state in range(len(rewards)):
        begin, expected, staying = size, 0.0, 0.0
        for pair in range(state * n_actions, (state + 1) * n_actions):
            if policy[pair] > 0 and pair_rewards[pair] > -math.inf:
                expected += policy[pair] * pair_rewards[pair]
                for i in range(pair_first[pair], pair_first[pair + 1]):
                    column, weight = pair_columns[i], policy[pair] * pair_weights[i]
                    if column == state and staying + weight < 0.999:
                        staying += weight
                    elif slot[column] >= begin:
                        weights[slot[column]] += weight
                    else:
                        slot[column], columns[size], weights[size] = size, column, weight
                        size += 1
        if staying:  # v = x + pv is v = x / (1 - p), which sweeps would only creep up on
            expected /= 1 - staying
            for entry in range(begin, size):
                weights[entry] /= 1 - staying
        first[state + 1], rewards[state] = size, expected


@Loop
def _sweep(
    first: np.ndarray,
    rewards: np.ndarray,
    columns: np.ndarray,
    weights: np.ndarray,
    v: np.ndarray,
    times: int,
    floor: float,
) -> bool:
    for _ in range(times):
        moved = False
        for state in range(len(rewards)):
            value = rewards[state]
            for i in range(first[state], first[state + 1]):
                value += weights[i] * v[columns[i]]
            moved |= abs(value - v[state]) > _SETTLED * abs(value) + floor
            v[state] = value
        if not moved:
            return True
    return False


def values(
    table: OutcomeTable, policy: np.ndarray, gamma: float, endless: np.ndarray
) -> np.ndarray | None:
    """(states,) the values of `policy` where it is not `endless`; None if sweeps are too slow."""
    order, way = search_back(table, policy.ravel()[table.pair] > 0, [END])
    order = np.append(order, np.flatnonzero(way < 0))
    backups = Backups(table, gamma, order[~endless[order]])
    equations, v = _Equations(backups), np.zeros(table.n_states)
    equations.follow(policy[backups.order].astype(np.float64))
    settled = equations.settle(v, _MOST_SWEEPS, _SETTLED * unit(table))
    return backups.by_state(v) if settled and equations.forget_their_start() else None


def optimise(
    table: OutcomeTable, gamma: float, order: np.ndarray, actions: np.ndarray, epsilon: float = 0.0
) -> tuple[np.ndarray | None, np.ndarray]:
    """Q* and its actions, by policy iteration from `actions` with a few sweeps for each evaluation.

    States that are not in `order` cannot finish. Q* is +inf if a loop pays, and None if sweeps are
    too slow. With `epsilon`, it is the best Q of a player who explores that often.
    """
    n, scale, backups = table.n_states, unit(table), Backups(table, gamma, order)
    v, q = np.full(n, -np.inf), np.full(table.legal.shape, -np.inf)
    v[: len(order)], actions = _first_guess(table, gamma), actions[backups.order]
    best_step = _best_step(table) if gamma == 1 and table.reward_range[1] >= 0 else -math.inf
    equations, settled = _Equations(backups), False
    patience = max(20, math.isqrt(n) // 5)  # long rounds that may leave the values unsettled
    # A jump can overshoot, and a loop that costs nothing would then keep its values too high.
    sweep = equations.settle if best_step < 0 or epsilon else equations.sweep
    found, policy = None, np.zeros(q.shape)
    for done in range(min(n // 4, _MOST_ROUNDS)):
        changed = backups.improve(v, v, q, actions, ROUNDING, scale, epsilon)
        if settled and not changed:
            found = backups.by_state(q) if equations.forget_their_start() else None
            break
        if changed or not done:
            policy[:] = 0
            policy.ravel()[np.arange(0, q.size, table.n_actions) + actions] = 1
            equations.follow(
                soften(policy, epsilon, table.legal[backups.order]) if epsilon else policy
            )
        before, nearly_final = v.copy(), changed <= n // 500
        settled = sweep(v, _PER_ROUND * (8 if nearly_final else 1), _SETTLED * scale)
        if nearly_final and not settled and not (patience := patience - 1):
            break
        if best_step > 0 and not epsilon:
            rose = v > before + 1e-7 * np.abs(np.nan_to_num(v))
            if _stays_among(table, backups.by_state(policy), backups.by_state(rose)):
                found = np.full_like(q, np.inf)  # they would rise as much again, and so for ever
                break
    return found, backups.by_state(actions)


def _first_guess(table: OutcomeTable, gamma: float) -> float:
    """About what never finishing is worth, so that any news of an end is good news."""
    worst, best = table.reward_range
    step = _best_step(table) if gamma < 1 and worst < best else worst
    return min(step, 0) / max(1 - gamma, 1 / table.n_states)


def _best_step(table: OutcomeTable) -> float:
    """The highest reward for a step that does not end the episode."""
    return float(table.reward[table.next != END].max())


def unit(table: OutcomeTable) -> float:
    """The size of value below which differences are judged absolutely, not relatively."""
    return min(max(map(abs, table.reward_range)), 1.0)


def _stays_among(table: OutcomeTable, policy: np.ndarray, among: np.ndarray) -> bool:
    """Whether there is a state from which the policy never leaves those that `among` marks."""
    way_out = ways_to(table, policy.ravel()[table.pair] > 0, np.append(np.flatnonzero(~among), END))
    return bool((among & (way_out < 0)).any())
