"""Sutton & Barto's boxes and equations in plain Python. A step is (s, a, r, b(a|s))."""

import math
from collections import defaultdict

import numpy as np


def on_policy(episodes, shape, gamma, visits):
    returns = defaultdict(list)
    for episode in episodes:
        pairs = [step[:2] for step in episode]
        for t, pair in enumerate(pairs):
            if visits == "every" or pair not in pairs[:t]:
                returns[pair].append(sum(gamma**k * step[2] for k, step in enumerate(episode[t:])))
    q = np.zeros(shape)
    for pair, seen in returns.items():
        q[pair] = sum(seen) / len(seen)
    return q


def off_policy(episodes, shape, gamma):
    q, C = np.zeros(shape), np.zeros(shape)
    for episode in episodes:
        G, W = 0, 1
        for s, a, r, chance in reversed(episode):
            G = gamma * G + r
            C[s, a] += W
            q[s, a] += W / C[s, a] * (G - q[s, a])
            if a != q[s].argmax():
                break
            W /= chance
    return q


def one_step(episodes, shape, gamma, alpha, method):
    q = np.zeros(shape)
    for episode in episodes:
        for (s, a, r, _), after in zip(episode, [*episode[1:], None], strict=True):
            onward = after and (q[after[:2]] if method == "sarsa" else q[after[0]].max())
            q[s, a] += alpha * (r + gamma * (onward or 0) - q[s, a])
    return q


def importance_sampled(episodes, target, gamma, estimator, visits, of_q):
    """Equations 5.5, 5.6, 5.9, 5.10 and 5.15, term by term."""
    above, below = defaultdict(float), defaultdict(float)
    for episode in episodes:
        keys = [step[:2] if of_q else step[0] for step in episode]
        for t, key in enumerate(keys):
            if visits == "first" and key in keys[:t]:
                continue
            R = [step[2] for step in episode[t:]]
            ratios = [target[s, a] / chance for s, a, _, chance in episode[t:]]
            rho = [math.prod(ratios[of_q : k + 1]) for k in range(len(R))]
            if estimator == "per-decision":
                terms = [(rho[k], gamma**k * R[k]) for k in range(len(R))]
            elif estimator.startswith("discount-aware"):
                terms = [((1 - gamma) * gamma**k * rho[k], sum(R[: k + 1])) for k in range(len(R))]
                terms[-1] = gamma ** (len(R) - 1) * rho[-1], sum(R)
            else:
                terms = [(rho[-1], sum(gamma**k * r for k, r in enumerate(R)))]
            above[key] += sum(weight * value for weight, value in terms)
            below[key] += sum(w for w, _ in terms) if estimator.endswith("weighted") else 1
    return {key: above[key] / below[key] if below[key] else math.nan for key in above}
