"""Sarsa: Sutton & Barto, section 6.4.

It does not wait for the return. After each step it chooses the next action, whose Q stands in for
the rest of the episode.
"""

from typing import Any

import numpy as np


class Sarsa:
    def __init__(
        self,
        env: Any,
        rng: np.random.Generator,
        gamma: float = 1.0,
        epsilon: float = 0.1,
        alpha: float = 0.1,
    ) -> None:
        self.rng, self.gamma, self.epsilon, self.alpha = rng, gamma, epsilon, alpha
        self.q = {S: dict.fromkeys(env.actions(S), 0.0) for S in env.states}
        self.A_next: Any = None

    def choose(self, S: Any) -> Any:
        """Any action with chance ε, and otherwise one of the best."""
        actions = list(self.q[S])
        if self.rng.random() >= self.epsilon:
            highest = max(self.q[S].values())
            actions = [A for A in actions if self.q[S][A] == highest]
        return actions[self.rng.integers(len(actions))]

    def act(self, S: Any) -> Any:
        return self.choose(S) if self.A_next is None else self.A_next

    def learn_step(self, S: Any, A: Any, R: float, S_next: Any) -> None:
        """`S_next` is None if the game is over."""
        self.A_next = None if S_next is None else self.choose(S_next)
        rest = 0.0 if S_next is None else self.q[S_next][self.A_next]
        self.q[S][A] += self.alpha * (R + self.gamma * rest - self.q[S][A])

    def learn(self, episode: list) -> None:
        self.A_next = None  # an episode that was cut short leaves an action unplayed
