"""Monte Carlo control with exploring starts: Sutton & Barto, section 5.3.

Play is greedy throughout. Every action is still tried, because each episode begins with a state
and an action that are drawn at random.
"""

from collections import Counter
from typing import Any

import numpy as np


class ExploringStarts:
    def __init__(self, env: Any, rng: np.random.Generator, gamma: float = 1.0) -> None:
        self.rng, self.gamma = rng, gamma
        self.q = {S: dict.fromkeys(env.actions(S), 0.0) for S in env.states}
        self.n: Counter = Counter()  # how many returns each Q is the average of
        self.pairs = [(S, A) for S in self.q for A in self.q[S]]

    def start(self) -> tuple:
        """S_0 and A_0. Every pair has the same chance."""
        return self.pairs[self.rng.integers(len(self.pairs))]

    def act(self, S: Any) -> Any:
        """π(S) = argmax Q(S, ·), with ties broken at random."""
        highest = max(self.q[S].values())
        best = [A for A in self.q[S] if self.q[S][A] == highest]
        return best[self.rng.integers(len(best))]

    def learn(self, episode: list) -> None:
        """`episode[t]` is S_t, A_t and R_{t+1}."""
        first_visit: dict = {}
        for t, (S, A, _) in enumerate(episode):
            first_visit.setdefault((S, A), t)

        G = 0.0
        for t, (S, A, R) in reversed(list(enumerate(episode))):
            G = self.gamma * G + R
            if t == first_visit[S, A]:
                self.n[S, A] += 1
                self.q[S][A] += (G - self.q[S][A]) / self.n[S, A]
