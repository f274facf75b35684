"""Off-policy Monte Carlo prediction, one episode at a time: Sutton & Barto, section 5.6.

Play by a behaviour policy b, and estimate Q for a target policy π. Each return is weighted by W:
how much likelier π was than b to take the actions that came after the pair.
"""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np


class OffPolicyPrediction:
    def __init__(
        self,
        env: Any,
        rng: np.random.Generator,
        pi: Callable | None = None,
        b: Callable | None = None,
        gamma: float = 1.0,
    ) -> None:
        """`pi(A, S)` and `b(A, S)` are chances. b must take every action that π can take."""
        self.rng, self.gamma = rng, gamma
        self.b = b or (lambda A, S: 1 / len(env.actions(S)))
        self.pi = pi or self.b
        self.q = {S: dict.fromkeys(env.actions(S), 0.0) for S in env.states}
        self.C: dict = defaultdict(float)  # the total weight of each pair's returns

    def act(self, S: Any) -> Any:
        actions = list(self.q[S])
        return actions[self.rng.choice(len(actions), p=[self.b(A, S) for A in actions])]

    def learn(self, episode: list) -> None:
        """`episode[t]` is S_t, A_t and R_{t+1}."""
        G, W = 0.0, 1.0
        for S, A, R in reversed(episode):
            G = self.gamma * G + R
            self.C[S, A] += W
            self.q[S][A] += W / self.C[S, A] * (G - self.q[S][A])
            W *= self.pi(A, S) / self.b(A, S)
            if W == 0:
                break  # π would never have done this, so no earlier return counts
