"""What a Recorder costs a student's Blackjack loop, in process CPU time."""

import random
import time
from collections import defaultdict
from functools import partial
from typing import Any

import gymnasium as gym
import numpy as np

import mcplay
from benchmarks.report import in_turns, report

HANDS = 20_000


def play(env: Any, q: dict[Any, np.ndarray]) -> list[tuple[Any, int, float]]:
    (state, _), steps, done = env.reset(), [], False
    while not done:
        action = random.randrange(2) if random.random() < 0.1 else int(np.argmax(q[state]))
        following, reward, terminated, truncated, _ = env.step(action)
        steps.append((state, action, reward))
        state, done = following, terminated or truncated
    return steps


def control(env: Any) -> None:
    """ε-greedy Monte Carlo control, as a student might write it."""
    q: dict[Any, np.ndarray] = defaultdict(lambda: np.zeros(2))
    counts: dict[Any, int] = defaultdict(int)
    for _ in range(HANDS):
        g = 0.0
        for state, action, reward in reversed(play(env, q)):
            g += reward
            counts[state, action] += 1
            q[state][action] += (g - q[state][action]) / counts[state, action]


def prediction(env: Any) -> None:
    """The least that a loop can do: the values of sticking on 20, with no NumPy."""
    sums: dict[Any, float] = defaultdict(float)
    counts: dict[Any, int] = defaultdict(int)
    for _ in range(HANDS):
        (state, _), states, done = env.reset(), [], False
        while not done:
            states.append(state)
            state, reward, done, _, _ = env.step(int(state[0] < 20))
        for state in states:
            sums[state] += reward
            counts[state] += 1


def cpu_seconds(loop: Any, env: Any) -> float:
    env.reset(seed=0)
    random.seed(0)
    began = time.process_time()
    loop(env)
    return time.process_time() - began


def run() -> None:
    ours, gymnasiums = partial(mcplay.make, "blackjack"), partial(gym.make, "Blackjack-v1")
    for loop, make, name in (
        (control, ours, "blackjack"),
        (prediction, ours, "blackjack"),
        (prediction, gymnasiums, "Blackjack-v1"),
    ):
        rivals = {
            "bare": partial(cpu_seconds, loop, make()),
            "recorded": partial(cpu_seconds, loop, mcplay.Recorder(make())),
        }
        took = in_turns(rivals, pick=min)
        detail = " and ".join(f"{1e6 * took[rival] / HANDS:.1f}" for rival in rivals) + " µs a hand"
        report(f"{loop.__name__} on {name}, recorded", detail, took["bare"] / took["recorded"], 0.8)
