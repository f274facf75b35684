"""TD(0) prediction: Sutton & Barto, section 6.1.

Follow a policy π, and do not wait for the return. After each step, the value of the next state
stands in for the rest of the episode.
"""

from collections.abc import Callable
from typing import Any

import numpy as np


class TD0:
    def __init__(
        self,
        env: Any,
        rng: np.random.Generator,
        pi: Callable | None = None,
        gamma: float = 1.0,
        alpha: float = 0.1,
        initial_q: float = 0.0,
    ) -> None:
        """`pi(A, S)` is the chance π(A|S). Without it, all actions are equally likely."""
        self.rng, self.gamma, self.alpha = rng, gamma, alpha
        self.pi = pi or (lambda A, S: 1 / len(env.actions(S)))
        self.v = dict.fromkeys(env.states, initial_q)
        self.q = {S: dict.fromkeys(env.actions(S), initial_q) for S in env.states}

    def act(self, S: Any) -> Any:
        actions = list(self.q[S])
        return actions[self.rng.choice(len(actions), p=[self.pi(A, S) for A in actions])]

    def learn_step(self, S: Any, A: Any, R: float, S_next: Any) -> None:
        """`S_next` is None if the game is over."""
        target = R + self.gamma * (0.0 if S_next is None else self.v[S_next])
        self.v[S] += self.alpha * (target - self.v[S])
        self.q[S][A] += self.alpha * (target - self.q[S][A])  # the same target values the action
