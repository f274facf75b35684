"""A Recorder among Gymnasium's tools, and in the rest of mcplay."""

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import mcplay
from mcplay.checking.recorder import tape_of
from tests.checking.students import on_policy, play
from tests.environments import Doors


@pytest.mark.parametrize(
    ("make", "best"),
    [
        (lambda: mcplay.make("blackjack"), -0.043113),
        (lambda: gym.make("Blackjack-v1"), -0.043113),
        (lambda: gym.make("CliffWalking-v1"), -13),
        (lambda: gym.make("FrozenLake-v1"), 0.744190),
    ],
)
def test_a_recorder_is_solved_as_what_it_wraps(make, best):
    inside = gym.wrappers.RecordEpisodeStatistics(mcplay.Recorder(make()))
    for env in (mcplay.Recorder(make()), inside, mcplay.Recorder(inside)):
        solution = mcplay.solve(env)
        assert solution.value == pytest.approx(best, abs=1e-6)
        assert mcplay.score(solution.q, env).regret is not None


@pytest.mark.parametrize("outside", [lambda env: env, gym.Wrapper])
def test_mcplays_own_play_is_not_recorded(outside):
    env = outside(mcplay.Recorder(Doors()))
    first = lambda seen: env.action_space.start  # noqa: E731
    play(env, first)
    mcplay.score(mcplay.train(env, episodes=20).q, env)
    play(env, first)
    assert len(tape_of(env).episodes()) == 2


def test_a_subclass_that_changes_the_game_is_not_seen_through():
    class Doubled(mcplay.Recorder):
        def step(self, action):
            seen, reward, *rest = super().step(action)
            return seen, 2 * reward, *rest

    assert mcplay.game(Doubled(mcplay.make("cliff"))).table is None


@pytest.mark.filterwarnings("ignore:.*different from the unwrapped")
def test_gymnasium_finds_no_fault_and_can_make_it_again():
    env = mcplay.Recorder(mcplay.make("cliff"))
    check_env(env)
    again = gym.make(env.spec)
    assert isinstance(again, mcplay.Recorder) and again.reset()[0] == 36


def test_starts_that_are_set_by_hand_are_seen():
    env, values = mcplay.Recorder(mcplay.make("cliff")), {}
    for start in (35, 23, 11):
        env.reset()
        env.unwrapped.s = start
        while not env.step(2)[2]:
            pass
        values[start] = -(47 - start) / 12
    assert (result := mcplay.check(env, values)).ok
    assert result.work.episodes.states.tolist() == [35, 23, 35, 11, 23, 35]


@pytest.mark.filterwarnings("ignore:An illegal move")
def test_illegal_moves_are_reported_and_handed_in(cli):
    env, rng, illegal = (
        mcplay.Recorder(mcplay.make("blackjack-casino")),
        np.random.default_rng(0),
        [],
    )
    env.reset(seed=0)

    def anything(seen):
        action = int(rng.integers(env.action_space.n))
        illegal.append(action not in env.actions(seen))
        return action

    Q = np.zeros([part.n for part in env.observation_space] + [env.action_space.n])
    report = mcplay.check(env, on_policy(env, 200, 1, Q=Q, playing=lambda env: play(env, anything)))
    assert (report.ok, report.result) == (True, "see the play")
    assert f"made {sum(illegal)} illegal moves in {len(illegal)}." in report.play[0]
    (row,) = cli("check", report.save("me.npz"), "--json").json
    assert row["play"] == report.play
