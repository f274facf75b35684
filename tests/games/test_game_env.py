"""Our games as Gymnasium environments, beside Gymnasium's own."""

import copy
import pickle
import subprocess
import sys
from collections import Counter

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import mcplay
import mcplay.envs
from mcplay import McplayError
from mcplay.games.registry import BUILT_IN
from tests.environments import Doors
from tests.small_games import stairs


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", [*BUILT_IN, "FrozenLake-v1"])
def test_gymnasium_finds_no_fault(name):
    check_env(mcplay.make(name))


def test_illegal_actions_are_masked_and_played_as_the_first_legal_one():
    env = mcplay.make(stairs())
    check_env(env, skip_render_check=True)
    assert [env.actions(s) for s in env.states] == [[1, 2], [0, 1], [1]]
    assert env.reset()[1]["action_mask"].tolist() == [0, 1, 1]
    observation, reward, _, _, info = env.step(0)
    assert (observation, reward, info["illegal_action"]) == (1, -1, True)
    assert info["action_mask"].tolist() == [1, 1, 0]
    assert env.P[0][0] == env.P[0][1] == [(1, 1, -1, False)]


@pytest.mark.parametrize("env_id", ["CliffWalking-v1", "CliffWalkingSlippery-v1", "FrozenLake-v1"])
def test_P_is_gymnasiums(env_id):
    def chances(outcomes):
        total = Counter()
        for chance, *rest in outcomes:
            total[tuple(rest)] += chance
        return dict(total)

    ours, theirs = mcplay.make(env_id), gym.make(env_id).unwrapped
    assert np.array_equal(ours.initial_state_distrib, theirs.initial_state_distrib)
    for s in ours.states:
        for a in range(4):
            assert chances(ours.P[s][a]) == pytest.approx(chances(theirs.P[s][a]))


def test_value_iteration_on_blackjacks_P_needs_no_care_for_the_end():
    env = mcplay.make("blackjack-plain")
    v = dict.fromkeys(env.P, 0.0)
    for _ in range(12):
        for s, row in env.P.items():
            v[s] = max(sum(p * (r + v[after]) for p, after, r, _ in row[a]) for a in row)
    value = env.initial_state_distrib @ list(v.values())
    assert value == pytest.approx(mcplay.solve("blackjack-plain").value)


def test_a_loop_earns_what_it_does_on_gymnasiums_blackjack():
    env, total, hands = gym.make("mcplay/blackjack-v0"), 0, 40_000
    env.reset(seed=0)
    actions = iter(np.random.default_rng(0).integers(2, size=10 * hands))
    for _ in range(hands):
        env.reset()
        over = False
        while not over:
            _, reward, over, _, _ = env.step(next(actions))
            total += reward
    assert total / hands == pytest.approx(-0.39417456, abs=4 * 0.9 / hands**0.5)


def test_options_and_the_time_limit():
    env = mcplay.make("FrozenLake-v1", is_slippery=False)
    env.reset()
    steps = [env.step(0)[:4] for _ in range(100)]
    assert steps == [(0, 0, False, False)] * 99 + [(0, 0, False, True)]


def test_rendering():
    env = mcplay.make("cliff", render_mode="ansi")
    env.reset(options={"start": 25})
    assert env.render().splitlines()[2:] == [".@..........", "SCCCCCCCCCCG", "row 2, column 1"]
    env.step(2)
    assert env.render().splitlines()[3:5] == ["@CCCCCCCCCCG", "down, fell, reward -100"]
    env.reset(options={"start": 35})
    assert env.step(2)[:3] == (47, -1, True)
    assert "SCCCCCCCCCC@" in env.render()
    cards = mcplay.make("blackjack", render_mode="ansi")
    cards.reset(options={"start": (13, 2, True)})
    assert cards.render() == "soft 13 v 2\n"


def test_copies_play_on_alike():
    env = mcplay.make("cliff-slippery")
    env.reset(seed=1)
    twins = [copy.deepcopy(env), pickle.loads(pickle.dumps(env)), env]
    assert len({tuple(twin.step(0)[0] for _ in range(20)) for twin in twins}) == 1


def test_handing_it_back_gives_the_game_itself():
    for name in BUILT_IN:
        for env in (mcplay.make(name), gym.make(f"mcplay/{name}-v0"), f"mcplay/{name}-v0"):
            assert mcplay.game(env) is mcplay.game(name)
    assert mcplay.solve(gym.make("mcplay/cliff-v0", max_episode_steps=5)).value == -5
    doubled = gym.wrappers.TransformReward(mcplay.make("cliff"), lambda reward: 2 * reward)
    assert mcplay.game(doubled).table is None


def test_refusals():
    env = mcplay.make("cliff")
    with pytest.raises(McplayError, match="Call reset"):
        env.step(0)
    with pytest.raises(McplayError, match="No episode can start in row 3, column 1"):
        env.reset(options={"start": 37})
    env.reset()
    with pytest.raises(McplayError, match="4 is outside"):
        env.step(4)
    with pytest.raises(McplayError, match="needs an outcome table"):
        mcplay.make(Doors())
    with pytest.raises(McplayError, match="Unknown render_mode"):
        mcplay.make("cliff", render_mode="rgb_array")


def test_the_id_works_in_a_new_process_and_importing_mcplay_stays_light():
    code = (
        "import sys, mcplay; assert 'numpy' not in sys.modules; import gymnasium;"
        "print(gymnasium.make('mcplay.envs:mcplay/cliff-v0').reset()[0])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "36\n"


def test_playing_a_policy_gives_its_episodes():
    (walk,) = mcplay.play("cliff", "optimal")
    assert walk == [(36, 0, -1), *((s, 1, -1) for s in range(24, 35)), (35, 2, -1)]
    assert (walk.reward, walk.cut) == (-13, False)
    (stuck,) = mcplay.play("cliff", "always-left", max_steps=7)
    assert (len(stuck), stuck.cut) == (7, True)
    hands = mcplay.play("blackjack", "dealer", 50, epsilon=0.5, chances=True, seed=3)
    assert hands == mcplay.play("blackjack", "dealer", 50, epsilon=0.5, chances=True, seed=3)
    for (total, _, _), action, _, chance in sum(hands, []):  # noqa: RUF017
        assert chance == (0.75 if action == (total < 17) else 0.25)
    rounds = mcplay.play(Doors(), lambda seen: seen[0] - 6, 20)
    assert [episode.reward for episode in rounds] == [1] * 20
    with pytest.raises(McplayError, match="more than 10,000,000 steps"):
        mcplay.play("blackjack", "dealer", 1e9)
