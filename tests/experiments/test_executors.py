"""Executors that are less forgiving than a pool of threads."""

import multiprocessing
import pickle
import warnings
from concurrent.futures import Executor, Future, ProcessPoolExecutor

import gymnasium as gym

import mcplay
from tests.environments import Doors

SMALL = {"methods": "q-learning", "seeds": 2, "episodes": 100}

NOTEBOOK = """
import gymnasium as gym

class Coin(gym.Env):
    observation_space, action_space = gym.spaces.Discrete(1), gym.spaces.Discrete(2)

    def __init__(self, prize=1):
        self.prize = prize

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return 0, {}

    def step(self, action):
        return 0, self.prize * action, True, False, {}
"""


class Forgetful(Future):
    def cancel(self):
        self.set_exception = self.result = None  # so that any later use fails


class Cluster(Executor):
    """Like Dask: a cancelled result is gone, and a call is known by its pickle."""

    def __init__(self):
        self.calls = []

    def submit(self, function, *arguments):
        self.calls.append(pickle.dumps((function, arguments)))
        future = Forgetful()
        future.set_result(function(*arguments))
        return future


class Client:
    def get_executor(self):
        return Cluster()


def test_a_client_is_asked_for_its_executor_and_no_result_is_thrown_away():
    there = mcplay.compare("cliff", **SMALL, executor=Client())
    assert there.runs == mcplay.compare("cliff", **SMALL).runs


def test_a_retry_is_not_taken_for_the_calls_that_came_before():
    cluster = Cluster()
    for _ in range(2):
        mcplay.compare("cliff", **SMALL, executor=cluster)
    assert len(set(cluster.calls)) == 4


def test_an_id_from_a_notebook_reaches_a_spawned_worker_with_its_options(monkeypatch):
    cell = {"__name__": "__main__"}
    exec(NOTEBOOK, cell)
    spec = gym.envs.registration.EnvSpec("Coin-v0", cell["Coin"])
    monkeypatch.setitem(gym.registry, spec.id, spec)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        result = mcplay.compare(mcplay.game("Coin-v0", prize=3), **SMALL, executor=pool)
    assert [run["value"] for run in result.runs if run["finishes"] is not None] == [3, 3]


def test_no_worker_swaps_the_processs_warning_filters(monkeypatch):
    spec = gym.envs.registration.EnvSpec("Doors-v0", Doors)
    monkeypatch.setitem(gym.registry, spec.id, spec)
    for game in ("Doors-v0", "cliff-slippery"):
        mcplay.compare(game, **SMALL)  # libraries do it as they load and compile
        with monkeypatch.context() as patch:
            patch.setattr(warnings, "catch_warnings", None)
            assert mcplay.compare(game, **SMALL, workers=2).complete
