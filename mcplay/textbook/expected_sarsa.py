"""Expected Sarsa: Sutton & Barto, section 6.6.

It does not wait for the return. After each step, the mean Q of the next state under the ε-greedy
policy stands in for the rest of the episode.
"""

from typing import Any

import numpy as np


class ExpectedSarsa:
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

    def act(self, S: Any) -> Any:
        """Any action with chance ε, and otherwise one of the best."""
        actions = list(self.q[S])
        if self.rng.random() >= self.epsilon:
            highest = max(self.q[S].values())
            actions = [A for A in actions if self.q[S][A] == highest]
        return actions[self.rng.integers(len(actions))]

    def expected(self, S: Any) -> float:
        """Σ π(A|S)·Q(S, A)"""
        values = list(self.q[S].values())
        return (1 - self.epsilon) * max(values) + self.epsilon * sum(values) / len(values)

    def learn_step(self, S: Any, A: Any, R: float, S_next: Any) -> None:
        """`S_next` is None if the game is over."""
        rest = 0.0 if S_next is None else self.expected(S_next)
        self.q[S][A] += self.alpha * (R + self.gamma * rest - self.q[S][A])
