"""Sweeping the Bellman equations in place (section 4.5), which is quickest in a large game.

States nearest the end go first and values start low, so one sweep carries news all the way
back. Sweeps go on until only rounding is left. Where that would take long they give up, and the
caller solves the equations outright. `v` has a last entry for END, which is 0.
"""

import math

import numpy as np

from mcplay.games.loops import Loop
from mcplay.games.policy import soften
from mcplay.games.table import END, OutcomeTable, search_back, ways_to

ROUNDING = 1e-12
"""An action has to be better by this share to replace another."""

_SETTLED = 1e-15  # the relative change of a sweep that has only rounding left
_PER_ROUND = 8  # cheap sweeps of the policy's own actions, for each sweep of all actions
_MOST_ROUNDS = 300
_PATIENCE = 20  # long rounds that may fail to settle a policy that is nearly final
_MOST_SWEEPS = 600  # they cost about as much as solving the equations once


def improve(
    table: OutcomeTable,
    gamma: float,
    order: np.ndarray,
    v: np.ndarray,
    new_v: np.ndarray,
    q: np.ndarray,
    actions: np.ndarray,
    slack: float = ROUNDING,
    floor: float = 0.0,
    epsilon: float = 0.0,
) -> int:
    """One sweep of equation 4.10, from `v` into `q`, `new_v` and `actions`. Return how many change.

    An action stays unless it is beaten by `slack` × its value + `floor`. Among equals, another
    could be one that only dawdles.
    """
    numbers = table.n_actions, float(gamma), float(epsilon), slack, floor
    return _improve(
        *_outcomes(table), *numbers, order, v, new_v, q.ravel(), actions, steps=2 * len(table.next)
    )


def _outcomes(table: OutcomeTable) -> tuple[np.ndarray, ...]:
    # Compiled code indexes quicker with a number that cannot be negative.
    return table.first_outcome.view(np.uint64), table.next, table.chance, table.reward


@Loop
def _improve(
    first: np.ndarray,
    following: np.ndarray,
    chance: np.ndarray,
    reward: np.ndarray,
    n_actions: int,
    gamma: float,
    epsilon: float,
    slack: float,
    floor: float,
    order: np.ndarray,
    v: np.ndarray,
    new_v: np.ndarray,
    q: np.ndarray,
    actions: np.ndarray,
) -> int:
    changed = 0
    for state in order:
        best, highest, total, legal = 0, -math.inf, 0.0, 0
        for action in range(n_actions):
            pair = state * n_actions + action
            value = -math.inf
            if first[pair] < first[pair + 1]:
                value = 0.0
                for i in range(first[pair], first[pair + 1]):
                    value += chance[i] * (reward[i] + gamma * v[following[i]])
                total, legal = total + value, legal + 1
            q[pair] = value
            if value > highest:
                best, highest = action, value
        if highest - q[state * n_actions + actions[state]] > slack * abs(highest) + floor:
            actions[state] = best
            changed += 1
        new_v[state] = highest + epsilon * (total / legal - highest) if epsilon else highest
    return changed


class _Equations:
    """v = r + γPv for one policy, packed in the order in which the states are swept."""

    def __init__(self, table: OutcomeTable, gamma: float) -> None:
        self.table, self.gamma = table, gamma
        self.ends, self.rewards = np.empty(table.n_states, np.int64), np.empty(table.n_states)
        self.columns, self.weights = np.empty(len(table.next), np.uint32), np.empty(len(table.next))

    def follow(self, policy: np.ndarray, order: np.ndarray) -> None:
        table, self.order = self.table, order
        self.size = _pack(
            *_outcomes(table),
            *(table.n_actions, float(self.gamma), policy.ravel(), order),
            *(self.ends, self.rewards, self.columns, self.weights),
            np.full(table.n_states, -1, np.int32),
            steps=len(table.next),
        )

    def sweep(self, v: np.ndarray, times: int, floor: float) -> bool:
        """Whether `v` settles within that many sweeps."""
        packed = self.order, self.ends, self.rewards, self.columns, self.weights
        return _sweep(*packed, v, times, floor, steps=times * (self.size + len(self.order)))

    def settle(self, v: np.ndarray, most: int, floor: float) -> bool:
        """As `sweep`, but where the changes shrink by a steady ratio, jump to their sum."""
        earlier = None
        for _ in range(most // _PER_ROUND):
            before = v[self.order]
            if self.sweep(v, _PER_ROUND, floor):
                return True
            change = v[self.order] - before
            if earlier is not None and (size := (earlier * earlier).sum()):
                ratio = (change * earlier).sum() / size
                unexplained = np.abs(change - ratio * earlier).max()
                if 0 < ratio < 0.999 and unexplained < 0.3 * (1 - ratio) * np.abs(change).max():
                    v[self.order] += change * (ratio / (1 - ratio))
                    change = None
            earlier = change
        return False

    def forget_their_start(self) -> bool:
        """Whether sweeps soon lose the values that they start from.

        If they do not, the policy all but never ends, and values that look settled need not be.
        """
        left = np.ones(self.table.n_states + 1)
        packed = self.order, self.ends, np.zeros(len(self.order)), self.columns, self.weights
        for _ in range(_MOST_SWEEPS):
            _sweep(*packed, left, 2, 0.0, steps=2 * self.size)
            if left[self.order].max(initial=0) < 0.99:
                return True
        return False


@Loop
def _pack(
    first: np.ndarray,
    following: np.ndarray,
    chance: np.ndarray,
    reward: np.ndarray,
    n_actions: int,
    gamma: float,
    policy: np.ndarray,
    order: np.ndarray,
    ends: np.ndarray,
    rewards: np.ndarray,
    columns: np.ndarray,
    weights: np.ndarray,
    slot: np.ndarray,
) -> int:
    """`slot` is where each state was last written as a column, so that a row has it once."""
    size = 0
    for row in range(len(order)):
        state, begin, expected, staying = order[row], size, 0.0, 0.0
        for pair in range(state * n_actions, (state + 1) * n_actions):
            if policy[pair] > 0:
                for i in range(first[pair], first[pair + 1]):
                    share = policy[pair] * chance[i]
                    expected += share * reward[i]
                    if following[i] == state and staying + gamma * share < 0.999:
                        staying += gamma * share
                    elif following[i] == END:
                        continue
                    elif slot[following[i]] >= begin:
                        weights[slot[following[i]]] += gamma * share
                    else:
                        slot[following[i]] = size
                        columns[size], weights[size] = following[i], gamma * share
                        size += 1
        if staying:  # v = x + pv is v = x / (1 - p), which sweeps would only creep up on
            expected /= 1 - staying
            for i in range(begin, size):
                weights[i] /= 1 - staying
        ends[row], rewards[row] = size, expected
    return size


@Loop
def _sweep(
    order: np.ndarray,
    ends: np.ndarray,
    rewards: np.ndarray,
    columns: np.ndarray,
    weights: np.ndarray,
    v: np.ndarray,
    times: int,
    floor: float,
) -> bool:
    for _ in range(times):
        i, moved = 0, False
        for row in range(len(order)):
            value, end = rewards[row], ends[row]
            while i < end:
                value += weights[i] * v[columns[i]]
                i += 1
            moved |= abs(value - v[order[row]]) > _SETTLED * abs(value) + floor
            v[order[row]] = value
        if not moved:
            return True
    return False


def values(
    table: OutcomeTable, policy: np.ndarray, gamma: float, endless: np.ndarray
) -> np.ndarray | None:
    """(states,) the values of `policy` where it is not `endless`; None if sweeps are too slow."""
    order, way = search_back(table, policy.ravel()[table.pair] > 0, [END])
    order = np.append(order, np.flatnonzero(way < 0))
    order = order[~endless[order]]
    equations, v = _Equations(table, gamma), np.zeros(table.n_states + 1)
    equations.follow(policy, order)
    settled = equations.settle(v, _MOST_SWEEPS, _SETTLED * unit(table))
    return v[:-1] if settled and equations.forget_their_start() else None


def optimise(
    table: OutcomeTable, gamma: float, order: np.ndarray, actions: np.ndarray, epsilon: float = 0.0
) -> np.ndarray | None:
    """Q*, by policy iteration with a few sweeps for each evaluation. `actions` improve in place.

    States that are not in `order` cannot finish. Q* is +inf if a loop pays, and None if sweeps are
    too slow. With `epsilon`, it is the best Q of a player who explores that often.
    """
    n, scale = table.n_states, unit(table)
    v, q = np.full(n + 1, -np.inf), np.full(table.legal.shape, -np.inf)
    v[order], v[END] = _first_guess(table, gamma), 0
    best_step = _best_step(table) if gamma == 1 and table.reward_range[1] >= 0 else -math.inf
    equations, settled, patience = _Equations(table, gamma), False, _PATIENCE
    # A jump can overshoot, and a loop that costs nothing would then keep its values too high.
    sweep = equations.settle if best_step < 0 or epsilon else equations.sweep
    for done in range(min(n // 4, _MOST_ROUNDS)):
        changed = improve(
            table, gamma, order, v, v, q, actions, ROUNDING, ROUNDING * scale, epsilon
        )
        if settled and not changed:
            return q if equations.forget_their_start() else None
        if changed or not done:
            policy = np.zeros(q.shape)
            policy.ravel()[np.arange(0, q.size, table.n_actions) + actions] = 1
            policy = soften(policy, epsilon, table.legal) if epsilon else policy
            equations.follow(policy, order)
        before, nearly_final = v.copy(), changed <= n // 500
        settled = sweep(v, _PER_ROUND * (8 if nearly_final else 1), _SETTLED * scale)
        patience -= nearly_final and not settled
        if not patience:
            return None
        if best_step > 0 and not epsilon and _rise_for_ever(table, policy, before, v):
            return np.full_like(q, np.inf)
    return None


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


def _rise_for_ever(
    table: OutcomeTable, policy: np.ndarray, before: np.ndarray, v: np.ndarray
) -> bool:
    """Whether the policy stays among states that all rose. They would rise as much again."""
    rose = v > before + 1e-7 * np.abs(np.nan_to_num(v))
    way_out = ways_to(table, policy.ravel()[table.pair] > 0, [END, *np.flatnonzero(~rose[:-1])])
    return bool((rose[:-1] & (way_out < 0)).any())
