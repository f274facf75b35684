"""Learning as students write it, rightly and wrongly. None of it uses mcplay's rules."""

import random
from collections import defaultdict

import gymnasium as gym
import numpy as np


class Corridor(gym.Env):
    """Five squares with tolls. States come round again, and no two rewards are alike."""

    TOLLS = (-1.0, -2.5, 0.75, -0.3, 1.6, 4.0)

    def __init__(self):
        self.observation_space = gym.spaces.Discrete(8)
        self.action_space = gym.spaces.Discrete(2)
        self.square = 0

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.square = options["start"] if options else int(self.np_random.integers(3))
        return self.square, {}

    def step(self, action):
        forwards = action == 1 or self.np_random.random() < 0.3
        self.square = max(0, self.square + (1 if forwards else -1))
        return self.square, self.TOLLS[self.square] - 0.2 * action, self.square == 5, False, {}


def seeded(env, seed=0):
    env.reset(seed=seed)
    random.seed(seed)
    return env


def table(value=0.0, dtype=float):
    return defaultdict(lambda: np.full(2, value, dtype))


def play(env, choose=lambda s: random.randrange(2), cap=10_000, start=None):
    s, _ = env.reset() if start is None else start()
    episode = []
    for _ in range(cap):
        a = choose(s)
        following, r, terminated, truncated, _ = env.step(a)
        episode.append((s, a, r))
        s = following
        if terminated or truncated:
            break
    return episode


def greedy_or_not(Q, epsilon):
    return lambda s: random.randrange(len(Q[s])) if random.random() < epsilon else Q[s].argmax()


def returns(rewards, gamma):
    return [sum(gamma**k * r for k, r in enumerate(rewards[t:])) for t in range(len(rewards))]


def first_visits(pairs):
    return [t for t, pair in enumerate(pairs) if pair not in pairs[:t]]


def every_visit(pairs):
    return range(len(pairs))


def average(q, g, n):
    return q + (g - q) / n


def on_policy(
    env, episodes=60, gamma=0.9, Q=None, returns=returns, visits=first_visits, update=average,
    playing=play,
):  # fmt: skip
    Q, N = table() if Q is None else Q, defaultdict(int)
    for _ in range(episodes):
        episode = playing(env)
        pairs = [(s, a) for s, a, _ in episode]
        G = returns([r for _, _, r in episode], gamma)
        for t in visits(pairs):
            s, a = pairs[t]
            N[s, a] += 1
            Q[s][a] = update(Q[s][a], G[t], N[s, a])
    return Q


TARGET = [[0.1, 0.9], [0.0, 1.0], [0.3, 0.7], [0.2, 0.8], [0.25, 0.75], *[[0.5, 0.5]] * 3]
BEHAVIOR = [0.4, 0.6]


def sampling(env, kind, values, skip=None, ratio=lambda pi, b: pi / b, visits=every_visit):
    """Importance sampling from its definition. `skip` is how many first actions a ratio lacks."""
    skip = (1 if values == "Q" else 0) if skip is None else skip
    tops, bottoms = defaultdict(float), defaultdict(float)
    for _ in range(80):
        episode = play(env, lambda s: int(random.random() < BEHAVIOR[1]))
        keys = [(s, a) if values == "Q" else s for s, a, _ in episode]
        rewards = [r for _, _, r in episode]
        rho = [TARGET[s][a] and ratio(TARGET[s][a], BEHAVIOR[a]) for s, a, _ in episode]
        T, G = len(episode), returns(rewards, 0.9)
        for t in visits(keys):
            upto = {h: np.prod(rho[t + skip : h]) for h in range(t + 1, T + 1)}
            if kind == "per-decision":
                top = sum(upto[k + 1] * 0.9 ** (k - t) * rewards[k] for k in range(t, T))
                bottom = 1
            elif kind == "discounting-aware":
                ends = {h: (0.1 if h < T else 1) * 0.9 ** (h - t - 1) * upto[h] for h in upto}
                top = sum(weight * sum(rewards[t:h]) for h, weight in ends.items())
                bottom = sum(ends.values())
            else:
                top, bottom = upto[T] * G[t], upto[T] if kind == "weighted" else 1
            tops[keys[t]] += top
            bottoms[keys[t]] += bottom
    return {key: tops[key] / bottoms[key] for key in tops if bottoms[key]}


def highest_argmax(row):
    return len(row) - 1 - row[::-1].argmax()


def off_policy(env, episodes=150, gamma=0.9, Q=None, epsilon=1.0, argmax=np.argmax, slip=""):
    Q = table() if Q is None else Q
    C = defaultdict(lambda: np.zeros(2))

    def chance(s, a, e):
        return e / 2 + (1 - e) * (a == argmax(Q[s]))

    for k in range(1, episodes + 1):
        e = epsilon(k) if callable(epsilon) else epsilon
        episode = play(env, lambda s, e=e: int(random.random() < chance(s, 1, e)))
        chances = [chance(s, a, e) for s, a, _ in episode]
        G, W, greedy = 0.0, 1.0, {s: argmax(Q[s]) for s, _, _ in episode}
        for (s, a, r), b in zip(episode[::-1], chances[::-1], strict=True):
            G = gamma * G + r
            if slip == "exit-before-update" and a != argmax(Q[s]):
                break
            C[s][a] += W
            Q[s][a] += W / C[s][a] * (G - Q[s][a])
            best = greedy[s] if slip == "improves afterwards" else argmax(Q[s])
            if slip not in ("no-exit", "exit-before-update") and a != best:
                break
            b = chance(s, a, e) if slip == "chance-after-update" else b
            W = {
                "inverted-ratio": W * b,
                "behavior-ignored": W,
                "ratio-not-multiplied": 1 / b,
                "ratio-added": W + 1 / b,
            }.get(slip, W / b)
    return Q


def one_over_n(n):
    """The step size of an average, stated so that a table that no rule gives is called wrong."""
    return 1 / n


def drive(env, learner, episodes, cap=10_000):
    """Train one of the textbook's learners in a loop of one's own."""
    for _ in range(episodes):
        (s, _), episode = env.reset(), []
        for _ in range(cap):
            a = learner.act(s)
            following, r, terminated, truncated, _ = env.step(a)
            episode.append((s, a, r))
            if hasattr(learner, "learn_step"):
                learner.learn_step(s, a, r, None if terminated else following)
            s = following
            if terminated or truncated:
                break
        if hasattr(learner, "learn"):
            learner.learn(episode)
    return learner


def one_step(
    env, kind="q-learning", episodes=80, Q=None, epsilon=0.2, alpha=lambda k, n: 0.1,
    target=lambda r, later, q: r + 0.9 * later, cap=10_000, ends="terminated", choose_first=False,
    shape=lambda r, terminated: r, lam=0, traces="accumulating",
):  # fmt: skip
    """`alpha` takes the episode's number and the pair's count. `ends` is when nothing follows."""
    actions = env.action_space.n
    Q = defaultdict(lambda: np.zeros(actions)) if Q is None else Q
    N, z = defaultdict(int), {}
    s, _ = env.reset()
    for k in range(1, episodes + 1):
        e = epsilon(k) if callable(epsilon) else epsilon
        choose = greedy_or_not(Q, e)
        a, z = choose(s), z if traces == "kept" else {}
        for t in range(1, cap + 1):
            s2, r, terminated, truncated, _ = env.step(a)
            done = terminated or truncated or t == cap
            start = env.reset()[0] if done else None
            if done and ends == "next episode":
                s2 = start
            if done and not terminated and ends == "cut skipped":
                break
            a2, row = choose(s2), Q[s2]
            later = {
                "sarsa": row[a2],
                "drawn twice": row[choose(s2)],
                "q-learning": row.max(),
                "argmax": row.argmax(),
                "expected-sarsa": (1 - e) * row.max() + e * row.mean(),
            }[kind]
            over = {"done": done, "never": False, "next episode": False}.get(ends, terminated)
            error = target(shape(r, terminated), 0 if over else later, Q[s][a]) - Q[s][a]
            N[s, a] += 1
            if traces == "row":
                z = {pair: z[pair] for pair in z if pair[0] != s}
            z[s, a] = 1 if traces == "row" else z.get((s, a), 0) + 1
            for (state, action), trace in z.items():
                count = N[state, action] if traces == "own counts" else N[s, a]
                Q[state][action] += alpha(k, count) * error * trace
            z = {pair: 0.9 * lam * z[pair] for pair in z if lam}
            if done:
                break
            s, a = s2, a2 if choose_first or kind == "sarsa" else choose(s2)
        s = start
    return Q


def n_step(env, n, episodes=100, values="Q", last=lambda waiting, T: waiting):
    """From the stored episode. `last` picks and orders the steps that wait at its end."""
    table = defaultdict(float)
    for _ in range(episodes):
        episode = play(env)
        keys, T = [(s, a) if values == "Q" else s for s, a, _ in episode], len(episode)
        waiting = list(range(max(T - n, 0), T))
        for t in [*range(T - n), *last(waiting, T)]:
            G = sum(0.9**k * r for k, (_, _, r) in enumerate(episode[t : t + n]))
            G += 0.9**n * table[keys[t + n]] if t + n < T else 0
            table[keys[t]] += 0.1 * (G - table[keys[t]])
    return dict(table)
