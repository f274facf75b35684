"""First-visit Monte Carlo prediction: Sutton & Barto, sections 5.1 and 5.2.

Follow a policy π. A state's value is the average of the returns that came after its first visit
in each episode, and so is a state-action pair's. With a step size α in place of 1/N, it is the
constant-α Monte Carlo of equation 6.1.
"""

from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np


class FirstVisitPrediction:
    def __init__(
        self,
        env: Any,
        rng: np.random.Generator,
        pi: Callable | None = None,
        gamma: float = 1.0,
        alpha: float | None = None,
        initial_q: float = 0.0,
    ) -> None:
        """`pi(A, S)` is the chance π(A|S). Without it, all actions are equally likely."""
        self.rng, self.gamma, self.alpha = rng, gamma, alpha
        self.pi = pi or (lambda A, S: 1 / len(env.actions(S)))
        self.v = dict.fromkeys(env.states, initial_q)
        self.q = {S: dict.fromkeys(env.actions(S), initial_q) for S in env.states}
        self.n_v: Counter = Counter()  # how many returns each average is of
        self.n_q: Counter = Counter()

    def act(self, S: Any) -> Any:
        actions = list(self.q[S])
        return actions[self.rng.choice(len(actions), p=[self.pi(A, S) for A in actions])]

    def step_size(self, n: int) -> float:
        return 1 / n if self.alpha is None else self.alpha

    def learn(self, episode: list) -> None:
        """`episode[t]` is S_t, A_t and R_{t+1}."""
        first_in, first_at = {}, {}
        for t, (S, A, _) in reversed(list(enumerate(episode))):
            first_in[S] = first_at[S, A] = t  # the earliest time is written last

        G = 0.0
        for t, (S, A, R) in reversed(list(enumerate(episode))):
            G = self.gamma * G + R
            if t == first_in[S]:
                self.n_v[S] += 1
                self.v[S] += self.step_size(self.n_v[S]) * (G - self.v[S])
            if t == first_at[S, A]:
                self.n_q[S, A] += 1
                self.q[S][A] += self.step_size(self.n_q[S, A]) * (G - self.q[S][A])
