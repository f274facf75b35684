"""The cost of recording 500,000 hands, and of checking them and a long walk by the cliff."""

import random
import time
from collections import Counter, defaultdict
from functools import partial
from typing import Any

import mcplay

HANDS, WALKS = 500_000, 20_000


def learn(env: Any, hands: int = HANDS) -> dict[Any, float]:
    """Every-visit prediction of random play, as a student might write it."""
    env.reset(seed=0)
    rng, sums, counts = random.Random(0), defaultdict(float), Counter()
    for _ in range(hands):
        (state, _), pairs, ended = env.reset(), [], False
        while not ended:
            pairs.append((state, rng.randrange(2)))
            state, reward, ended, _, _ = env.step(pairs[-1][1])
        for pair in pairs:
            sums[pair] += reward
            counts[pair] += 1
    return {pair: sums[pair] / counts[pair] for pair in sums}


def learn_wrongly(env: Any, gamma: float) -> dict[Any, list[float]]:
    """Q-learning with another γ than the 0.9 that `check` is told."""
    env.reset(seed=0)
    rng = random.Random(0)
    q: dict[Any, list[float]] = defaultdict(lambda: [0.0] * 4)
    for _ in range(WALKS):
        (state, _), ended = env.reset(), False
        while not ended:
            row = q[state]
            action = rng.randrange(4) if rng.random() < 0.2 else row.index(max(row))
            state, reward, ended, _, _ = env.step(action)
            row[action] += 0.1 * (reward + gamma * max(q[state]) - row[action])
    return q


def timed(label: str, function: Any, *arguments: Any) -> Any:
    began = time.process_time()
    result = function(*arguments)
    print(f"  {label:<36}{time.process_time() - began:6.2f} s")
    return result


def run() -> None:
    env = mcplay.Recorder(mcplay.make("blackjack"))
    timed("learning, not recorded", learn, mcplay.make("blackjack"))
    q = timed("learning, recorded", learn, env)
    timed("first check in this process", mcplay.check, env, q)
    assert timed("a right table", mcplay.check, env, q).ok
    q[next(iter(q))] += 0.01
    assert not timed("a table that no rule gives", mcplay.check, env, q).matches

    for label, gamma in (("a known mistake", 1), ("an unknown one", 0.87)):
        env = mcplay.Recorder(mcplay.make("cliff"))
        check = partial(mcplay.check, env, learn_wrongly(env, gamma), 0.9, alpha=0.1)
        assert not timed(f"on the cliff, {label}", check).ok
