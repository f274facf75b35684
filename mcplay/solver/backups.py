"""The Bellman backup, over a copy of the table that is laid out to be read straight through."""

import math

import numpy as np

from mcplay.games.loops import Loop
from mcplay.games.table import END, OutcomeTable

ROUNDING = 1e-12
"""An action has to be better by this share to replace another."""


class Backups:
    """q = rewards + weights · v[columns] for each pair, with the states renumbered by `order`.

    Arrays that are passed in go by the new numbers too. Only the first `swept` states are swept.
    """

    def __init__(self, table: OutcomeTable, gamma: float, order: np.ndarray | None = None) -> None:
        """States that `order` leaves out come last, and are not swept."""
        n, self.n_actions = table.n_states, table.n_actions
        order = np.arange(n) if order is None else order
        self.swept, self.numbers = len(order), np.full(n, -1, np.int32)
        self.numbers[order] = np.arange(len(order))
        left_out = np.flatnonzero(self.numbers < 0)
        self.numbers[left_out] = np.arange(len(order), n)
        self.order = np.append(order, left_out)
        # Compiled code indexes quicker with numbers that cannot be negative.
        self.first, self.rewards = (
            np.zeros(table.legal.size + 1, np.uint32),
            np.empty(table.legal.size),
        )
        self.columns, self.weights = np.empty(len(table.next), np.uint32), np.empty(len(table.next))
        outcomes = table.first_outcome.view(np.uint64), table.next, table.chance, table.reward
        numbering = order, self.numbers, np.full(n, -1, np.int32)
        _lay_out(
            *outcomes,
            self.n_actions,
            float(gamma),
            *numbering,
            *self.arrays,
            steps=2 * len(table.next),
        )
        self.size = int(self.first[self.swept * self.n_actions])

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
    ) -> int:
        """One sweep of equation 4.10 from `v` into `q`, `new_v` and `actions`. How many change?

        An action stays unless it is beaten by `slack` × (its value + `scale`). Among equals,
        another could be one that only dawdles.
        """
        numbers = self.swept, self.n_actions, float(epsilon), slack, scale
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
    slot: np.ndarray,
    first: np.ndarray,
    rewards: np.ndarray,
    columns: np.ndarray,
    weights: np.ndarray,
) -> None:
    """`slot` is where each state was last written as a column, so that a pair has it once."""
    size = row = 0
    for state in order:
        for pair in range(state * n_actions, (state + 1) * n_actions):
            legal = first_outcome[pair] < first_outcome[pair + 1]
            begin, expected = size, 0.0 if legal else -math.inf
            for i in range(first_outcome[pair], first_outcome[pair + 1]):
                expected += chance[i] * reward[i]
                if following[i] == END:
                    continue
                column = numbers[following[i]]
                if slot[column] >= begin:
                    weights[slot[column]] += gamma * chance[i]
                else:
                    slot[column], columns[size], weights[size] = size, column, gamma * chance[i]
                    size += 1
            rewards[row], first[row + 1] = expected, size
            row += 1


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
        if epsilon:
            total, legal = 0.0, 0
            for pair in range(own, own + n_actions):
                if rewards[pair] > -math.inf:
                    total, legal = total + q[pair], legal + 1
            highest += epsilon * (total / legal - highest)
        new_v[state] = highest
    return changed
