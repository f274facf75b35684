"""On-policy Monte Carlo control with an ε-greedy policy: Sutton & Barto, section 5.4.

Q is the average return of the very policy that is played, random moves and all. That policy is
read off Q at each step, so it improves as Q does.
"""

from collections import Counter
from typing import Any

import numpy as np


class OnPolicyControl:
    def __init__(
        self,
        env: Any,
        rng: np.random.Generator,
        gamma: float = 1.0,
        epsilon: float = 0.1,
        visits: str = "first",
    ) -> None:
        self.rng, self.gamma, self.epsilon = rng, gamma, epsilon
        self.every_visit = {"first": False, "every": True}[visits]
        self.q = {S: dict.fromkeys(env.actions(S), 0.0) for S in env.states}
        self.n: Counter = Counter()  # how many returns each Q is the average of

    def act(self, S: Any) -> Any:
        """Any action with chance ε, and otherwise one of the best."""
        actions = list(self.q[S])
        if self.rng.random() >= self.epsilon:
            highest = max(self.q[S].values())
            actions = [A for A in actions if self.q[S][A] == highest]
        return actions[self.rng.integers(len(actions))]

    def learn(self, episode: list) -> None:
        """`episode[t]` is S_t, A_t and R_{t+1}."""
        first_visit: dict = {}
        for t, (S, A, _) in enumerate(episode):
            first_visit.setdefault((S, A), t)

        G = 0.0
        for t, (S, A, R) in reversed(list(enumerate(episode))):
            G = self.gamma * G + R
            if self.every_visit or t == first_visit[S, A]:
                self.n[S, A] += 1
                self.q[S][A] += (G - self.q[S][A]) / self.n[S, A]
