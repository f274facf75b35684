"""The cost of recording 500,000 hands, and of checking them."""

import random
import time
from collections import Counter, defaultdict
from typing import Any

import mcplay

HANDS = 500_000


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
