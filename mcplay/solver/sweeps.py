"""Sweeping the Bellman equations in place (section 4.5), which is quickest in a large game.

States nearest the end go first and values start low, so one sweep carries news all the way
back. Sweeps go on until only rounding is left. Where that would take long they give up, and the
caller solves the equations outright.
"""

import math

import numpy as np

from mcplay.lazy_compiling import Loop
from mcplay.mdp.outcomes import END, OutcomeTable, search_back, ways_to
from mcplay.mdp.policy import deterministic, soften
from mcplay.solver.backups import Backups
from mcplay.solver.rounding import ROUNDING, unit

_SETTLED = 1e-15  # the relative change of a sweep that has only rounding left
_PER_ROUND = 8  # cheap sweeps of the policy's own actions, for each sweep of all actions
_QUICK_ROUNDS, _MOST_ROUNDS = 20, 300
_MOST_SWEEPS = 600  # they cost about as much as solving the equations once
_REMEMBERED = 4  # rounds
_FARTHEST = 1000  # times a round's own change; values that head farther may be heading for ever


class Trend:
    """Guesses where sweeps are heading from their last few rounds, by Anderson's method.

    A round of sweeps is a linear map. So a mixture of the values that rounds began from would
    change by the same mixture of their changes, and the mixture that changes least is nearest the
    solution.
    """

    def __init__(self, size: int) -> None:
        # How each round's values, and its change, differed from those of the round before.
        self._values, self._changes = np.empty((2, _REMEMBERED, size))
        self._products = np.zeros((_REMEMBERED, _REMEMBERED))
        self._latest: tuple[np.ndarray, np.ndarray] | None = None
        self._rounds = 0

    def jump(self, before: np.ndarray, v: np.ndarray) -> None:
        """Note a round that led from `before` to `v`, and move `v` on in place."""
        change, earlier = v - before, self._latest
        self._latest = v.copy(), change
        if earlier is None:
            return
        row, self._rounds = self._rounds % _REMEMBERED, self._rounds + 1
        n = min(self._rounds, _REMEMBERED)
        np.subtract(v, earlier[0], out=self._values[row])
        np.subtract(change, earlier[1], out=self._changes[row])
        # Unlike @, einsum starts no threads, which cost more than they save on a busy machine.
        products = np.einsum("ij,j", self._changes[:n], self._changes[row])
        self._products[row, :n] = self._products[:n, row] = products
        sizes = np.sqrt(self._products.diagonal()[:n])
        if not (np.isfinite(products).all() and sizes.all()):
            return
        cosines = self._products[:n, :n] / np.outer(sizes, sizes) + 1e-10 * np.eye(n)
        shares = np.linalg.solve(cosines, np.einsum("ij,j", self._changes[:n], change) / sizes)
        step = np.einsum("i,ij", shares / sizes, self._values[:n])
        if np.einsum("i,i", step, step) < _FARTHEST**2 * np.einsum("i,i", change, change):
            v -= step


class _Equations:
    """v = r + γPv for one policy. States go by the numbers that `backups` gives them."""

    def __init__(self, backups: Backups, mixed: bool) -> None:
        """Each state has room for any one of its actions or, if they are `mixed`, for all."""
        self.backups, self.swept = backups, backups.swept
        if mixed:
            self.first = backups.first[:: backups.n_actions][: self.swept + 1] - backups.first[0]
        else:
            self.first = np.append(0, backups.widest).cumsum(dtype=np.uint32)
        self.last, self.rewards = np.empty(self.swept, np.uint32), np.empty(self.swept)
        self.size = int(self.first[-1])
        self.columns, self.weights = np.empty(self.size, np.uint32), np.empty(self.size)
        self._slot = np.zeros(len(backups.order), np.uint32)

    def follow(self, policy: np.ndarray, states: np.ndarray) -> None:
        """In those `states`, take up `policy`, which has a row for each."""
        given = *self.backups.arrays, self.backups.n_actions, policy.ravel(), states
        packed = self.first, self.last, self.rewards, self.columns, self.weights
        _pack(*given, self._slot, *packed, steps=self.backups.size * len(states) // len(self._slot))

    def sweep(
        self, v: np.ndarray, times: int, floor: float, rewards: np.ndarray | None = None
    ) -> bool:
        """Whether `v` settles within that many sweeps."""
        rewards = self.rewards if rewards is None else rewards
        packed = self.first, self.last, rewards, self.columns, self.weights
        return _sweep(*packed, v, times, floor, steps=times * (self.size + self.swept))

    def settle(self, v: np.ndarray, most: int, floor: float) -> bool:
        """As `sweep`, but after every few sweeps jump to where the values are heading."""
        trend, swept = Trend(self.swept), v[: self.swept]
        for _ in range(most // _PER_ROUND - 1):
            before = swept.copy()
            if self.sweep(v, _PER_ROUND, floor):
                return True
            trend.jump(before, swept)
        return self.sweep(v, _PER_ROUND, floor)  # which smooths out what the last jump got wrong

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
    states: np.ndarray,
    slot: np.ndarray,
    first: np.ndarray,
    last: np.ndarray,
    rewards: np.ndarray,
    columns: np.ndarray,
    weights: np.ndarray,
) -> None:
    """Mix each state's pairs by the policy. `slot` is where each column was last written."""
    for row, state in enumerate(states):
        begin = size = first[state] + 0  # signed, as numba makes a float of a mix of both kinds
        expected = staying = 0.0
        for action in range(n_actions):
            pair, chance = state * n_actions + action, policy[row * n_actions + action]
            if chance > 0 and pair_rewards[pair] > -math.inf:
                expected += chance * pair_rewards[pair]
                for i in range(pair_first[pair], pair_first[pair + 1]):
                    column, weight = pair_columns[i], chance * pair_weights[i]
                    if column == state and staying + weight < 0.999:
                        staying += weight
                    elif begin <= slot[column] < size and columns[slot[column]] == column:
                        weights[slot[column]] += weight
                    else:
                        slot[column], columns[size], weights[size] = size, column, weight
                        size += 1
        if staying:  # v = x + pv is v = x / (1 - p), which sweeps would only creep up on
            expected /= 1 - staying
            for entry in range(begin, size):
                weights[entry] /= 1 - staying
        last[state], rewards[state] = size, expected


@Loop
def _sweep(
    first: np.ndarray,
    last: np.ndarray,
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
            for i in range(first[state], last[state]):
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
    equations, v = _Equations(backups, mixed=True), np.zeros(table.n_states)
    equations.follow(
        policy[backups.order[: backups.swept]].astype(np.float64), np.arange(backups.swept)
    )
    settled = equations.settle(v, _MOST_SWEEPS, _SETTLED * unit(table))
    return backups.by_state(v) if settled and equations.forget_their_start() else None


def optimise(
    table: OutcomeTable, gamma: float, order: np.ndarray, actions: np.ndarray, epsilon: float = 0.0
) -> tuple[np.ndarray | None, np.ndarray]:
    """Q* and its actions, by policy iteration from `actions` with a few sweeps for each evaluation.

    States that are not in `order` cannot finish. Q* is +inf if a loop pays, and None if sweeps are
    too slow. With `epsilon`, it is the best Q of a player who explores that often.
    """
    backups, scale = Backups(table, gamma, order, restarts=True), unit(table)
    n, order = len(backups.order), backups.order[: backups.swept]
    v, q = np.full(n, -np.inf), np.full((n, table.n_actions), -np.inf)
    v[: len(order)], actions = _first_guess(table, gamma), actions[backups.order]
    best_step = _best_step(table) if gamma == 1 and table.reward_range[1] >= 0 else -math.inf
    equations, settled = _Equations(backups, mixed=epsilon > 0), False
    patience = max(20, math.isqrt(n) // 5)  # long rounds that may leave the values unsettled
    # A jump can overshoot, and a loop that costs nothing would then keep its values too high.
    sweep = equations.settle if best_step < 0 or epsilon else equations.sweep
    found, followed, only = None, np.full(len(order), -1), np.eye(table.n_actions)
    for done in range(min(n // 4, _MOST_ROUNDS)):
        changed = backups.improve(v, v, q, actions, ROUNDING, scale, epsilon, loyal=True)
        if settled and not changed:
            found = backups.by_state(q) if equations.forget_their_start() else None
            break
        if changed or not done:
            new = (followed != actions[: len(order)]).nonzero()[0]
            followed[new] = taken = actions[new]
            rows = only.take(taken, axis=0)
            equations.follow(
                soften(rows, epsilon, table.legal[order[new]]) if epsilon else rows, new
            )
        before = v.copy() if best_step > 0 else v
        # Jumps are worth their cost once the actions are final, or the last few are slow to be.
        if done and changed <= (n // 500 if done > _QUICK_ROUNDS else 0):
            settled = sweep(v, _PER_ROUND * (4 if changed else 12), _SETTLED * scale)
            if not settled and not (patience := patience - 1):
                break
        else:
            settled = equations.sweep(v, _PER_ROUND, _SETTLED * scale)
        if best_step > 0 and not epsilon:
            rose = v > before + 1e-7 * np.abs(np.nan_to_num(v))
            if _stays_among(table, backups.by_state(actions), backups.by_state(rose)):
                found = np.full(table.legal.shape, np.inf)  # they would rise again, and for ever
                break
    return found, backups.by_state(actions)


def _first_guess(table: OutcomeTable, gamma: float) -> float:
    """About what never finishing is worth, so that any news of an end is good news."""
    worst, best = table.reward_range
    step = _best_step(table) if gamma < 1 and worst < best else worst
    return min(step, 0) / max(1 - gamma, 1 / table.n_states)


def _best_step(table: OutcomeTable) -> float:
    """The highest reward for a step that does not end the episode."""
    return float(table.reward.max(where=table.next != END, initial=-np.inf))


def _stays_among(table: OutcomeTable, actions: np.ndarray, among: np.ndarray) -> bool:
    """Whether there is a state from which `actions` never leave those that `among` marks."""
    used = deterministic(actions, table.n_actions).ravel()[table.pair] > 0
    way_out = ways_to(table, used, np.append(np.flatnonzero(~among), END))
    return bool((among & (way_out < 0)).any())
