"""A plain learner under `mcplay.train`, beside the same learner in a bare loop. In CPU time."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import mcplay
from benchmarks.report import in_turns, report
from mcplay.textbook import OnPolicyControl, QLearning

CASES = (
    ("blackjack", OnPolicyControl, 20_000),
    ("blackjack", QLearning, 20_000),
    ("cliff", QLearning, 2_000),
)


def bare_loop(game: str, kind: type, episodes: int) -> int:
    """The least that a person could write. It keeps no curve and checks nothing."""
    env: Any = mcplay.make(game)
    env.reset(seed=0)
    learner, steps = kind(env, np.random.default_rng(0)), 0
    by_step = hasattr(learner, "learn_step")
    for _ in range(episodes):
        (S, _), episode, over = env.reset(), [], False
        while not over:
            A = learner.act(S)
            following, R, ended, cut, _ = env.step(A)
            if by_step:
                learner.learn_step(S, A, R, None if ended else following)
            else:
                episode.append((S, A, R))
            S, over, steps = following, ended or cut, steps + 1
        if not by_step:
            learner.learn(episode)
    return steps


def under_train(game: str, kind: type, episodes: int) -> int:
    return mcplay.train(game, learner=kind, episodes=episodes).steps


def steps_a_second(play: Callable[..., int], *case: Any) -> float:
    began = time.process_time()
    return play(*case) / (time.process_time() - began)


def run() -> None:
    for case in CASES:
        ways = {
            way.__name__: partial(steps_a_second, way, *case) for way in (under_train, bare_loop)
        }
        ours, bare = in_turns(ways, pick=max).values()
        what = f"{case[1].__name__} on {case[0]}, to a bare loop"
        report(what, f"{ours:,.0f} / {bare:,.0f}", ours / bare, least=0.9)
