"""What mcplay is timed against."""

import random
import time
from collections import defaultdict
from heapq import nlargest
from itertools import cycle, product

import gymnasium
import numpy as np

_SECONDS = 0.5


def plain_loop(env_id: str) -> tuple[float, float]:
    """Episodes and steps a second of ε-greedy first-visit Monte Carlo, as it is usually written."""
    env = gymnasium.make(env_id)
    actions = range(env.action_space.n)
    q, counts = defaultdict(float), defaultdict(int)
    env.reset(seed=0)
    began, episodes, steps = time.perf_counter(), 0, 0
    while (spent := time.perf_counter() - began) < _SECONDS:
        (state, _), episode, done = env.reset(), [], False
        while not done and len(episode) < 1000:
            greedy = max(actions, key=lambda action, state=state: q[state, action])
            action = random.choice(actions) if random.random() < 0.1 else greedy
            following, reward, done, _, _ = env.step(action)
            episode.append(((state, action), reward))
            state = following
        returns, total = {}, 0.0
        for pair, reward in reversed(episode):
            returns[pair] = total = total + reward
        for pair, total in returns.items():
            counts[pair] += 1
            q[pair] += (total - q[pair]) / counts[pair]
        episodes, steps = episodes + 1, steps + len(episode)
    return episodes / spent, steps / spent


def envpool_stepping(env_id: str, batch: int, batches: int, threads: int) -> tuple[float, float]:
    """Episodes and steps a second of random play, with no learning.

    With more `batches` than one, EnvPool steps the others while Python handles this one.
    """
    import envpool

    sizes = {"num_envs": batch * batches, "batch_size": batch, "num_threads": threads}
    pool = envpool.make_gymnasium(env_id, **sizes)
    moves = np.random.default_rng(0).integers(pool.action_space.n, size=(16, batch), dtype=np.int32)
    pool.async_reset()
    began, episodes, steps = time.perf_counter(), 0, 0
    for actions in cycle(moves):
        _, _, ended, _, info = pool.recv()
        pool.send(actions, info["env_id"])
        episodes, steps = episodes + int(ended.sum()), steps + batch
        if (spent := time.perf_counter() - began) > _SECONDS:
            break
    return episodes / spent, steps / spent


def best_envpool_shapes(env_id: str) -> list[tuple[int, int, int]]:
    """The best three, as two short trials of each are too noisy to single one out.

    One worker beside Python's own thread also fills two cores, and is often the faster.
    """
    shapes = product((64, 256, 1024, 4096, 16384), (1, 3), (1, 2))
    return nlargest(3, shapes, lambda s: max(envpool_stepping(env_id, *s)[1] for _ in range(2)))


def stepping_alone(env: gymnasium.Env, moves: list[int]) -> float:
    """Steps a second of replaying these moves, and nothing else."""
    env.reset(seed=0)
    began = time.perf_counter()
    for move in moves:
        _, _, terminated, truncated, _ = env.step(move)
        if terminated or truncated:
            env.reset()
    return len(moves) / (time.perf_counter() - began)
