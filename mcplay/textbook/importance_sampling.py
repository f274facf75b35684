"""Five off-policy estimators, term by term: Sutton & Barto, sections 5.5, 5.8 and 5.9.

Each is a fraction. A visit adds something above the line and something below it, and these
functions say what. From the visit on, `R` holds the rewards, and `rho[k]` the product of the
ratios π/b up to the action that earned `R[k]`.
"""

from collections import defaultdict
from collections.abc import Callable
from itertools import accumulate
from operator import mul
from typing import Any

import numpy as np


def ordinary(R: list, rho: list, gamma: float) -> tuple[float, float]:
    """Equation 5.5: the whole return times the whole ratio, averaged over the visits."""
    G = sum(gamma**k * R[k] for k in range(len(R)))
    return rho[-1] * G, 1


def weighted(R: list, rho: list, gamma: float) -> tuple[float, float]:
    """Equation 5.6: the same, divided by the sum of the ratios."""
    return ordinary(R, rho, gamma)[0], rho[-1]


def discount_aware_weighted(R: list, rho: list, gamma: float) -> tuple[float, float]:
    """Equation 5.10: read γ as the chance to go on, and give each place to stop its own ratio."""
    last = len(R) - 1
    stops = [(1 - gamma) * gamma**k for k in range(last)] + [gamma**last]
    weights = [stops[k] * rho[k] for k in range(len(R))]
    flat_returns = list(accumulate(R))
    return sum(weights[k] * flat_returns[k] for k in range(len(R))), sum(weights)


def discount_aware(R: list, rho: list, gamma: float) -> tuple[float, float]:
    """Equation 5.9: the same, averaged over the visits."""
    return discount_aware_weighted(R, rho, gamma)[0], 1


def per_decision(R: list, rho: list, gamma: float) -> tuple[float, float]:
    """Equation 5.15: each reward is weighted only by the ratios that came before it."""
    return sum(gamma**k * rho[k] * R[k] for k in range(len(R))), 1


class ImportanceSampling:
    def __init__(
        self,
        env: Any,
        rng: np.random.Generator,
        pi: Callable | None = None,
        b: Callable | None = None,
        gamma: float = 1.0,
        estimator: Callable = weighted,
        visits: str = "first",
    ) -> None:
        """`pi(A, S)` and `b(A, S)` are chances. b must take every action that π can take."""
        self.env, self.rng, self.gamma, self.estimator = env, rng, gamma, estimator
        self.every_visit = {"first": False, "every": True}[visits]
        self.b = b or (lambda A, S: 1 / len(env.actions(S)))
        self.pi = pi or self.b
        self.v_sums: dict = defaultdict(lambda: np.zeros(2))  # above the line, and below it
        self.q_sums: dict = defaultdict(lambda: np.zeros(2))

    @property
    def v(self) -> dict:
        return {S: above / below for S, (above, below) in self.v_sums.items() if below}

    @property
    def q(self) -> dict:
        return {pair: above / below for pair, (above, below) in self.q_sums.items() if below}

    def act(self, S: Any) -> Any:
        actions = self.env.actions(S)
        return actions[self.rng.choice(len(actions), p=[self.b(A, S) for A in actions])]

    def learn(self, episode: list) -> None:
        """`episode[t]` is S_t, A_t and R_{t+1}."""
        R = [reward for _, _, reward in episode]
        ratios = [self.pi(A, S) / self.b(A, S) for S, A, _ in episode]
        states_seen, pairs_seen = set(), set()
        for t, (S, A, _) in enumerate(episode):
            if self.every_visit or S not in states_seen:
                rho = list(accumulate(ratios[t:], mul))
                self.v_sums[S] += self.estimator(R[t:], rho, self.gamma)
            if self.every_visit or (S, A) not in pairs_seen:
                # Q takes A as given, so A's own ratio is left out.
                rho = list(accumulate([1.0, *ratios[t + 1 :]], mul))
                self.q_sums[S, A] += self.estimator(R[t:], rho, self.gamma)
            states_seen.add(S)
            pairs_seen.add((S, A))
