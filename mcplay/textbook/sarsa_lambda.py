"""Sarsa(λ) with a table: Sutton & Barto, section 12.7.

Each step's error goes to every pair of the episode so far, in proportion to its trace z, which
fades by γλ at each step. With λ = 0 it is Sarsa, and with λ = 1 it is close to Monte Carlo.
"""

from typing import Any

import numpy as np


class SarsaLambda:
    def __init__(
        self,
        env: Any,
        rng: np.random.Generator,
        gamma: float = 1.0,
        epsilon: float = 0.1,
        alpha: float = 0.1,
        lam: float = 0.8,
        traces: str = "replacing",
    ) -> None:
        """A visit sets a "replacing" trace to 1, and adds 1 to an "accumulating" one."""
        self.rng, self.gamma, self.epsilon, self.alpha, self.lam = rng, gamma, epsilon, alpha, lam
        self.accumulates = {"replacing": False, "accumulating": True}[traces]
        self.q = {S: dict.fromkeys(env.actions(S), 0.0) for S in env.states}
        self.z: dict = {}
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
        delta = R + self.gamma * rest - self.q[S][A]
        self.z[S, A] = self.z.get((S, A), 0.0) + 1 if self.accumulates else 1.0
        for s, a in self.z:
            self.q[s][a] += self.alpha * delta * self.z[s, a]
            self.z[s, a] *= self.gamma * self.lam

    def learn(self, episode: list) -> None:
        self.z.clear()
        self.A_next = None  # an episode that was cut short leaves an action unplayed
