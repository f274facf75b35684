"""Games that have no table, and are played through Gymnasium's own `step`."""

import math
import random

import gymnasium as gym
import numpy as np
import pytest

import mcplay
from mcplay import McplayError
from mcplay.learning.methods import methods_with
from mcplay.runs import simulation
from mcplay.runs.run import Run
from tests.environments import Doors, Treadmill, stepped


@pytest.mark.parametrize("method", methods_with("epsilon"))
def test_tuples_and_offsets(method):
    agent = mcplay.train(Doors(), method, 600, epsilon=0.5)
    assert [agent.act((room, True)) for room in (5, 6, 7)] == [-1, 0, 1]
    assert agent.q[7, False][1] > agent.q[7, False][-1] == 0


@pytest.mark.parametrize(
    ("env", "cut", "q"),
    [
        (Treadmill("terminated"), 0, 3),
        (Treadmill("truncated"), 1, 3 + 10),
        (gym.wrappers.TimeLimit(Treadmill("terminated"), 3), 0, 3),
        (gym.wrappers.TimeLimit(Treadmill("never"), 2), 1, 2 + 10),
    ],
)
def test_only_a_truncated_episode_is_closed_with_the_estimate(env, cut, q):
    agent = mcplay.train(env, episodes=1, gamma=1, initial_q=10, cuts="estimate", visits="first")
    assert (agent.cut, agent.q[0, 0]) == (cut, q)


def test_an_endless_game_does_not_hang():
    agent = mcplay.train(Treadmill("never"), episodes=2, max_steps=50)
    assert (agent.cut, agent.steps) == (2, 100)
    assert str(mcplay.score(agent)) == "did not finish (sampled)"


@pytest.mark.parametrize("method", methods_with("epsilon"))
def test_it_uses_the_same_update_rules(method):
    run = mcplay.train(stepped("Blackjack-v1"), method, 1, textbook=True, seed=3).run
    twin = type(run)(run.game, run.settings)
    value = run.game.observations.value
    episodes = [
        [(value(s.observation), s.action, s.reward, s.chance) for s in twin.step().steps]
        for _ in range(100)
    ]
    learned = mcplay.learn_from("blackjack", episodes, method=method)
    assert np.array_equal(run.play(99).q.ravel(), learned.q.ravel())


def test_a_sampled_score_says_so_and_its_interval_holds_the_truth():
    score = mcplay.score("random", stepped("Blackjack-v1"))
    low, high = score.interval
    assert not score.exact
    assert "sampled" in str(score)
    assert low < -0.39417456 < high
    assert high - low == pytest.approx(2 * 1.96 * 0.9 / math.sqrt(2000), rel=0.05)


@pytest.mark.parametrize("method", methods_with("epsilon"))
def test_chunks_scores_and_saves_change_nothing(method, monkeypatch):
    options = {"method": method, "epsilon": 0.5, "epsilon_half_life": 30}
    whole = mcplay.train(stepped("FrozenLake-v1"), episodes=90, initial_q=1, **options)
    monkeypatch.setattr(simulation, "_CHUNK_SECONDS", 0)
    monkeypatch.setattr("mcplay.runs.environment_player._SCORE_EPISODES", 30)
    parts = mcplay.train(stepped("FrozenLake-v1"), episodes=30, initial_q=1, **options)
    mcplay.score(parts)
    parts.train(30).save("part")
    resumed = mcplay.load("part", game=stepped("FrozenLake-v1")).train(30)
    assert np.array_equal(resumed.q, whole.q)


class Faulty(gym.Wrapper):
    def __init__(self, env, at, error):
        super().__init__(env)
        self.left, self.error = at, error

    def step(self, action):
        outcome = super().step(action)
        self.left -= 1
        if self.left == 0:
            raise self.error
        return outcome


@pytest.mark.parametrize("error", [OSError, KeyboardInterrupt])
@pytest.mark.parametrize("method", methods_with("epsilon"))
def test_a_resume_after_an_error_is_bit_for_bit(method, error, monkeypatch):
    monkeypatch.setattr("mcplay.runs.environment_player._SCORE_EPISODES", 2)
    options = {"method": method, "epsilon": 0.5, "initial_q": 1}
    whole = mcplay.train(stepped("FrozenLake8x8-v1"), episodes=30, **options).run
    for at in (3, whole.steps // 2, whole.steps - 1):
        env = Faulty(gym.make("FrozenLake8x8-v1"), 0, error)
        agent = mcplay.Agent(Run.new(mcplay.game(env), **options))
        env.left = at
        with pytest.raises(error):
            agent.train(30)
        agent.save("part", force=True)
        for run in (agent.run, mcplay.load("part", game=stepped("FrozenLake8x8-v1")).run):
            run.play(30 - run.episodes)
            assert np.array_equal(run.totals, whole.totals)
            for field in ("q", "n", "C", "variance", "share"):
                assert np.array_equal(run.values.pairs[field], whole.values.pairs[field])


def test_a_prediction_resumes_bit_for_bit_too():
    whole = mcplay.predict(stepped("Blackjack-v1"), "random", episodes=150)
    env = Faulty(gym.make("Blackjack-v1"), 0, OSError)
    broken = mcplay.predict(env, "random", episodes=100)
    env.left = 9
    with pytest.raises(OSError):
        broken.play(50)
    assert np.array_equal(broken.play(150 - broken.episodes).totals, whole.totals)


class OwnLuck(Doors):
    def __init__(self):
        self.luck, self.rewards = random.Random(), []

    def reset(self, *, seed=None, options=None):
        if seed is not None:
            self.luck.seed(seed)
        return (5, 0), {}

    def step(self, action):
        self.rewards.append(self.luck.random())
        return (5, 0), self.rewards[-1], True, False, {}


def test_a_game_with_its_own_generator_does_not_replay_the_same_luck(monkeypatch):
    whole, chunked = OwnLuck(), OwnLuck()
    mcplay.train(whole, episodes=40)
    monkeypatch.setattr(simulation, "_CHUNK_SECONDS", 0)
    mcplay.train(chunked, episodes=40).run.copy().play(40)
    assert chunked.rewards[:40] == whole.rewards
    assert len(set(chunked.rewards)) == 80


@pytest.mark.parametrize(
    ("outcome", "message"),
    [
        (((8, 0), 0.0, False, False, {}), "outside this game's range"),
        (((5, 0), math.nan, True, False, {}), "gave the reward nan"),
    ],
)
def test_a_game_that_breaks_its_own_rules_is_stopped(outcome, message):
    env = Doors()
    env.step = lambda action: outcome
    with pytest.raises(McplayError, match=message):
        mcplay.train(env, episodes=5)
