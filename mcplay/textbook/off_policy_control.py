"""Off-policy Monte Carlo control by weighted importance sampling: Sutton & Barto, section 5.7.

Play by an ε-greedy policy b, and learn Q for the greedy policy π. Only an episode's tail teaches
anything: the part after the last move that π would not have made.
"""

from collections import defaultdict
from typing import Any

import numpy as np


class OffPolicyControl:
    def __init__(
        self,
        env: Any,
        rng: np.random.Generator,
        gamma: float = 1.0,
        epsilon: float = 0.3,
        initial_q: float = 0.0,
    ) -> None:
        """Where rewards are negative, start Q below any return, or untried actions look best."""
        self.rng, self.gamma, self.epsilon = rng, gamma, epsilon
        self.q = {S: dict.fromkeys(env.actions(S), initial_q) for S in env.states}
        self.C: dict = defaultdict(float)  # the total weight of each pair's returns

    def pi(self, S: Any) -> Any:
        """argmax Q(S, ·). A tie always goes the same way, to the first."""
        return max(self.q[S], key=self.q[S].__getitem__)

    def b(self, A: Any, S: Any) -> float:
        """The chance of playing A in S. While Q has no favourite there, all are equally likely."""
        epsilon = self.epsilon if len(set(self.q[S].values())) > 1 else 1.0
        return epsilon / len(self.q[S]) + (1 - epsilon if self.pi(S) == A else 0)

    def act(self, S: Any) -> Any:
        actions = list(self.q[S])
        return actions[self.rng.choice(len(actions), p=[self.b(A, S) for A in actions])]

    def learn(self, episode: list) -> None:
        """`episode[t]` is S_t, A_t and R_{t+1}."""
        # b follows Q, so take its chances before Q changes.
        steps = [(S, A, R, self.b(A, S)) for S, A, R in episode]
        G, W = 0.0, 1.0
        for S, A, R, chance in reversed(steps):
            G = self.gamma * G + R
            self.C[S, A] += W
            self.q[S][A] += W / self.C[S, A] * (G - self.q[S][A])
            if self.pi(S) != A:
                break  # π would never have done this, so no earlier return counts
            W /= chance
