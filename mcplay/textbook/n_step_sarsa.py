"""n-step Sarsa: Sutton & Barto, section 7.2.

It waits for n rewards, and then lets Q stand in for the rest of the episode. With n = 1 it is
Sarsa, and with n longer than any episode it is every-visit Monte Carlo.
"""

from typing import Any

import numpy as np


class NStepSarsa:
    def __init__(
        self,
        env: Any,
        rng: np.random.Generator,
        gamma: float = 1.0,
        epsilon: float = 0.1,
        alpha: float = 0.1,
        n: int = 4,
    ) -> None:
        if n < 1:
            raise ValueError("n must be at least 1.")
        self.rng, self.gamma, self.epsilon, self.alpha, self.n = rng, gamma, epsilon, alpha, n
        self.q = {S: dict.fromkeys(env.actions(S), 0.0) for S in env.states}
        self.waiting: list = []  # the steps that have not been learned from, oldest first
        self.S_next: Any = None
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
        self.waiting.append((S, A, R))
        self.S_next = S_next
        self.A_next = None if S_next is None else self.choose(S_next)
        if len(self.waiting) >= self.n:
            self.update_oldest()

    def learn(self, episode: list) -> None:
        """The last steps of an episode have fewer than n rewards to wait for."""
        while self.waiting:
            self.update_oldest()
        self.A_next = None  # an episode that was cut short leaves an action unplayed

    def update_oldest(self) -> None:
        G = 0.0 if self.S_next is None else self.q[self.S_next][self.A_next]
        for _, _, R in reversed(self.waiting):
            G = self.gamma * G + R
        S, A, _ = self.waiting.pop(0)
        self.q[S][A] += self.alpha * (G - self.q[S][A])
