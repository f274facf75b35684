"""The Bellman backup, over a copy of the table that is laid out to be read straight through."""

import math

import numpy as np

from mcplay.lazy_compiling import Loop
from mcplay.mdp.outcomes import END, OutcomeTable
from mcplay.solver.rounding import ROUNDING

_ULPS = 5e-16  # the share by which two ways to find the same chance can differ


class Backups:
    """q = rewards + weights · v[columns] for each pair, with the states renumbered by `order`.

    Arrays that are passed in go by the new numbers too. Only the first `swept` states are swept.
    """

    def __init__(
        self,
        table: OutcomeTable,
        gamma: float,
        order: np.ndarray | None = None,
        restarts: bool = False,
    ) -> None:
        """States that `order` leaves out come last, and are not swept.

        With `restarts`, one more state is swept, which stands for being sent back to any of the
        starts. It takes no time, and saves a column for each start wherever that can happen.
        """
        n, self.n_actions = table.n_states, table.n_actions
        order = np.arange(n) if order is None else order
        starts = np.flatnonzero(table.start if restarts else [])
        added = starts[:1] if len(starts) > 1 else starts[:0]  # it has the first start's actions
        self.swept, self.numbers = len(order) + len(added), np.full(n, -1, np.int32)
        self.numbers[order] = np.arange(len(order))
        left_out = np.flatnonzero(self.numbers < 0)
        self.numbers[left_out] = self.swept + np.arange(len(left_out))
        self.order = np.concatenate([order, added, left_out])

        pairs, own = len(self.order) * self.n_actions, len(order) * self.n_actions
        dealt, end = starts if len(added) else added, len(table.next)
        room = end + len(dealt) * self.n_actions
        # Compiled code indexes quicker with numbers that cannot be negative.
        self.first, self.rewards = np.full(pairs + 1, end, np.uint32), np.empty(pairs)
        self.columns, self.weights = np.empty(room, np.uint32), np.empty(room)
        self.widest = np.full(self.swept, len(dealt), np.uint32)  # the most columns of its pairs
        outcomes = table.first_outcome, table.next, table.chance, table.reward
        given = *outcomes, self.n_actions, float(gamma), order, self.numbers
        _lay_out(*given, dealt, table.start[dealt], *self.arrays, self.widest, steps=3 * end)
        if len(added):
            rows = slice(own, own + self.n_actions)
            self.first[1:][rows] += np.arange(1, self.n_actions + 1, dtype=np.uint32) * len(dealt)
            self.rewards[rows] = np.where(table.legal[starts[0]], 0.0, -math.inf)
            self.columns[end:] = np.tile(self.numbers[starts], self.n_actions)
            self.weights[end:] = np.tile(table.start[starts], self.n_actions)
        self.size = int(self.first[self.swept * self.n_actions] - self.first[0])

    @property
    def arrays(self) -> tuple[np.ndarray, ...]:
        return self.first, self.rewards, self.columns, self.weights

    def improve(
        self,
        v: np.ndarray,
        new_v: np.ndarray,
        q: np.ndarray,
        actions: np.ndarray,
        slack: float = ROUNDING,
        scale: float = 0.0,
        epsilon: float = 0.0,
        loyal: bool = False,
    ) -> int:
        """One sweep of equation 4.10 from `v` into `q`, `new_v` and `actions`. How many change?

        An action stays unless it is beaten by `slack` × (its value + `scale`). Among equals,
        another could be one that only dawdles. If `loyal`, a state gets the value of the action
        that stays, so that values which have settled on those actions are not stirred up again.
        """
        numbers = self.swept, self.n_actions, float(epsilon), slack, scale, loyal
        steps = self.size + 2 * q.size
        return _improve(*self.arrays, *numbers, v, new_v, q.ravel(), actions, steps=steps)

    def by_state(self, renumbered: np.ndarray) -> np.ndarray:
        """An array in the table's own order again."""
        return renumbered.take(self.numbers, axis=0)


@Loop
def _lay_out(
    first_outcome: np.ndarray,
    following: np.ndarray,
    chance: np.ndarray,
    reward: np.ndarray,
    n_actions: int,
    gamma: float,
    order: np.ndarray,
    numbers: np.ndarray,
    starts: np.ndarray,
    start: np.ndarray,
    first: np.ndarray,
    rewards: np.ndarray,
    columns: np.ndarray,
    weights: np.ndarray,
    widest: np.ndarray,
) -> None:
    """A run of outcomes that deals the `starts` by their chances, `start`, becomes one column.

    `order` mostly runs against the table's own, and memory is quickest read forwards. So it is
    taken from its last state: each is written at the front, then moved to the back of what is free.
    """
    free = len(following)
    for number in range(len(order) - 1, -1, -1):
        size = most = 0
        for action in range(n_actions):
            pair, row = order[number] * n_actions + action, number * n_actions + action
            i, end = first_outcome[pair], first_outcome[pair + 1]
            begin, expected = size, 0.0 if i < end else -math.inf
            while i < end:
                there, weight, run = following[i], chance[i], 1
                if 0 < len(starts) <= end - i and there == starts[0]:
                    whole, alike = weight / start[0], True
                    theres, chances, paid = following[i:end], chance[i:end], reward[i:end]
                    for k in range(len(starts)):
                        alike &= (theres[k] == starts[k]) & (paid[k] == paid[0])
                        alike &= abs(chances[k] - whole * start[k]) <= _ULPS * chances[k]
                    if alike:
                        weight, run = whole, len(starts)
                expected += weight * reward[i]
                if there != END:
                    columns[size] = numbers[there] if run == 1 else len(order)
                    weights[size] = gamma * weight
                    size += 1
                i += run
            rewards[row], first[row], most = expected, begin, max(most, size - begin)
        widest[number], free = most, free - size
        for entry in range(size - 1, -1, -1):
            columns[free + entry], weights[free + entry] = columns[entry], weights[entry]
        for row in range(number * n_actions, (number + 1) * n_actions):
            first[row] += free


@Loop
def _improve(
    first: np.ndarray,
    rewards: np.ndarray,
    columns: np.ndarray,
    weights: np.ndarray,
    swept: int,
    n_actions: int,
    epsilon: float,
    slack: float,
    scale: float,
    loyal: bool,
    v: np.ndarray,
    new_v: np.ndarray,
    q: np.ndarray,
    actions: np.ndarray,
) -> int:
    changed = 0
    for state in range(swept):
        own, highest = state * n_actions, -math.inf
        for pair in range(own, own + n_actions):
            value = rewards[pair]
            for i in range(first[pair], first[pair + 1]):
                value += weights[i] * v[columns[i]]
            q[pair], highest = value, max(highest, value)
        if highest - q[own + actions[state]] > slack * (abs(highest) + scale):
            best = 0
            while q[own + best] < highest:
                best += 1
            actions[state] = best
            changed += 1
        if loyal:
            highest = q[own + actions[state]]
        if epsilon:
            total, legal = 0.0, 0
            for pair in range(own, own + n_actions):
                if rewards[pair] > -math.inf:
                    total, legal = total + q[pair], legal + 1
            highest += epsilon * (total / legal - highest)
        new_v[state] = highest
    return changed
