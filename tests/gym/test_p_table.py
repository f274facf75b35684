"""Someone's own `P` is believed only as far as their `step` bears it out."""

import math
import re
import threading

import gymnasium as gym
import pytest

import mcplay
from mcplay import McplayError
from tests.environments import Tabular, corridor

FORWARD = 1


def paying_corridor(length=30):
    """Going forward earns 1, and giving up ends it at once."""
    return {
        s: {0: [(1, s, 0, True)], FORWARD: [(1, min(s + 1, length - 1), 1, s == length - 1)]}
        for s in range(length)
    }


class Timed(Tabular):
    """Knows the time, and lets `twist` change what each step returns."""

    def __init__(self, P, twist):
        super().__init__(P)
        self.twist = twist

    def reset(self, *, seed=None, options=None):
        self.time, self.actions = 0, []
        return super().reset(seed=seed)

    def step(self, action):
        self.time += 1
        self.actions.append(action)
        state, reward, ended, truncated, info = super().step(action)
        changes = self.twist(self)
        return state, changes.get("reward", reward), ended, changes.get("cut", truncated), info


def test_a_late_penalty_on_the_best_path_is_found():
    env = Timed(paying_corridor(), lambda env: {"reward": -100} if env.time == 28 else {})
    score = mcplay.score(lambda state: FORWARD, env)
    assert (score.value, score.exact) == (29 - 100, False)


def test_a_lake_that_stops_itself_at_200_steps_is_found():
    lake = gym.make("FrozenLake8x8-v1").unwrapped.P
    assert mcplay.solve(Tabular(lake)).value == pytest.approx(1)
    with pytest.raises(McplayError, match="cuts episodes short"):
        mcplay.solve(Timed(lake, lambda env: {"cut": env.time >= 200}))


def test_stopping_itself_is_no_fault_if_a_time_limit_says_so():
    lake = gym.make("FrozenLake8x8-v1").unwrapped.P
    env = gym.wrappers.TimeLimit(Timed(lake, lambda env: {"cut": env.time >= 200}), 200)
    assert mcplay.game(env).table is not None


def test_a_difference_off_every_good_path_is_found():
    def twist(env):
        return {"reward": 50} if (env.time, env.actions[-1]) == (25, 0) else {}

    assert mcplay.game(Timed(paying_corridor(), twist)).table is None


def test_the_policy_that_is_reported_on_gets_a_trial_of_its_own():
    both_forward = {
        s: {a: [(1, min(s + 1, 39), 1, s == 39)] for a in range(2)} for s in range(40)
    }  # and one sequence of the 2 ** 40 is punished
    secret = [int(s % 3 == 0) for s in range(40)]
    game = mcplay.game(
        Timed(both_forward, lambda env: {"reward": -100} if env.actions == secret else {})
    )
    assert mcplay.score(lambda state: 0, game).exact
    score = mcplay.score(secret.__getitem__, game)
    assert (score.value, score.exact) == (39 - 100, False)


@pytest.mark.parametrize("cut_once_there", [False, True])
def test_a_goal_that_absorbs_is_no_fault(cut_once_there):
    P = {0: {0: [(1, 1, 0, False)]}, 1: {0: [(1, 2, 10, False)]}, 2: {0: [(1, 2, 0, False)]}}
    env = Timed(P, lambda env: {"cut": cut_once_there and env.state == 2})
    assert mcplay.solve(env).value == 10


def test_a_goal_that_absorbs_only_on_paper_is_found():
    P = {0: {0: [(1, 1, 10, False)]}, 1: {0: [(1, 1, 0, False)]}}
    env = Timed(P, lambda env: {"reward": -1} if env.time > 1 else {})
    assert mcplay.game(env).table is None


def test_an_action_with_no_outcomes_is_never_tried():
    assert mcplay.solve(Tabular({0: {0: [], 1: [(1, 0, 3, True)]}})).value == 3


@pytest.mark.parametrize("only_first", [{0: [(1, 1, 3, True)]}, [[(1, 1, 3, True)]]])
def test_an_action_that_p_leaves_out_is_not_legal(only_first):
    env = Tabular({0: {0: [(1, 0, 1, True)], 1: [(1, 1, 0, False)]}, 1: only_first})
    assert mcplay.solve(env).q.tolist() == [[1, 3], [3, -math.inf]]
    assert mcplay.train(env, episodes=200).counts[1, 1] == 0


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ([(0.33, 0, 1, True)] * 3, "The chances in P[0][0] sum to 0.99,"),
        ([(1, 0, 1)], "P[0][0] is not a list of (chance, next observation, reward, terminated)"),
    ],
)
def test_a_p_that_cannot_be_used_is_given_up_with_the_place(entry, cause):
    with pytest.raises(McplayError, match=re.escape(cause)):
        mcplay.solve(Tabular({0: {0: entry}}))


def test_the_persons_own_object_is_left_as_it_was():
    env = corridor(5)
    env.reset(seed=7)
    env.step(FORWARD)
    luck = env.np_random.bit_generator.state
    assert mcplay.score("optimal", env).value == -5
    assert (env.state, env.np_random.bit_generator.state) == (1, luck)


def test_an_object_that_cannot_be_copied_is_still_tried():
    honest, late = corridor(5), Timed(paying_corridor(), lambda env: {"cut": env.time == 28})
    honest.lock = late.lock = threading.Lock()
    assert mcplay.solve(honest).value == -5
    assert mcplay.game(late).table is None


class Doubled(gym.RewardWrapper):
    def __init__(self, env, factor_in_p):
        super().__init__(env)
        self.P = {
            s: {a: [(p, t, factor_in_p * r, end) for p, t, r, end in row[a]] for a in row}
            for s, row in env.unwrapped.P.items()
        }

    def reward(self, reward):
        return 2 * reward


def test_a_wrappers_own_p_is_read_and_tried():
    lake = gym.make("FrozenLake-v1", is_slippery=False)
    assert mcplay.solve(Doubled(lake, 2)).value == 2
    assert mcplay.solve(gym.wrappers.RecordEpisodeStatistics(Doubled(lake, 2))).value == 2
    assert mcplay.game(Doubled(lake, 1)).table is None
    assert mcplay.game(gym.wrappers.TransformReward(Doubled(lake, 2), abs)).table is None
