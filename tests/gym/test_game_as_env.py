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
from mcplay.gym.ids import proper_id
from tests.environments import Doors
from tests.small_games import stairs


@pytest.mark.filterwarnings("error", "ignore:An illegal move")
@pytest.mark.parametrize("name", [*BUILT_IN, "FrozenLake-v1"])
def test_gymnasium_finds_no_fault(name):
    check_env(mcplay.make(name))


@pytest.mark.filterwarnings("ignore:An illegal move")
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


def planned(env, horizon, gamma=1.0):
    """The best mean score, by backward induction on nothing but `P` and the chances of starts."""
    number = {s: n for n, s in enumerate(env.P)}
    entries = [outcomes for row in env.P.values() for outcomes in row.values()]
    rows = [(n, p, number[s], r, not end) for n, e in enumerate(entries) for p, s, r, end in e]
    entry, chance, after, reward, goes_on = map(np.array, zip(*rows, strict=True))
    v = np.zeros(len(number))
    for _ in range(horizon):
        q = np.bincount(entry, chance * (reward + gamma * goes_on * v[after]))
        v, before = q.reshape(len(v), -1).max(axis=1), v
        if np.abs(v - before).max() < 1e-12:
            break
    return env.initial_state_distrib @ v


@pytest.mark.parametrize("name", [*BUILT_IN, "FrozenLake-v1", "Taxi"])
def test_planning_from_P_gives_the_games_own_optimum(name):
    env = mcplay.make(name)
    value = planned(env, env.spec.max_episode_steps or 5_000)
    assert value == pytest.approx(mcplay.solve(name).value, abs=1e-7)


def test_P_lists_a_natural_apart_from_the_21_that_it_looks_like():
    env = mcplay.make("blackjack")
    assert planned(env, 20) == pytest.approx(-0.043113, abs=1e-6)
    assert planned(env, 20, 0.5) == pytest.approx(mcplay.solve(env, gamma=0.5).value)
    starts = dict(zip(env.P, env.initial_state_distrib, strict=True))
    assert (starts[31, 5, 1], starts[21, 5, 1]) == (pytest.approx(8 / 13**3), 0)
    assert [(p, r) for p, _, r, _ in env.P[31, 5, 1][0]] == [(pytest.approx(1), 1)]


@pytest.mark.parametrize("name", ["CliffWalking-v1", "Taxi"])
def test_setting_s_moves_the_player_as_in_gymnasium(name):
    ours, theirs = mcplay.make(name), gym.make(proper_id(name))
    for s in ours.states[::3]:
        for action in range(ours.action_space.n):
            results = []
            for env in (ours, theirs):
                env.reset()
                env.unwrapped.s = np.int64(s)
                results.append((*env.step(action)[1:3], env.unwrapped.s))
            assert results[0][:2] == results[1][:2]
            assert results[0][2] == results[1][2] or results[0][1]


def test_a_start_that_cannot_be_honoured_is_refused():
    env = mcplay.make("blackjack")
    env.reset()
    env.s = (20, 3, 0)
    assert env.s == (20, 3, 0)
    with pytest.raises(McplayError, match="play is never there"):
        env.s = (2, 3, 0)
    with pytest.raises(McplayError, match="keeps no cards"):
        env.player = [10, 3]


def test_an_illegal_move_is_warned_of_once():
    env = mcplay.make(stairs())
    with pytest.warns(UserWarning, match="down in state 0 was played as up") as caught:
        for _ in range(3):
            env.reset()
            env.step(0)
    assert [warning.filename for warning in caught] == [__file__]


@pytest.mark.parametrize("limit", [7, 100, 250])
def test_max_episode_steps_takes_the_place_of_the_games_own_limit(limit):
    spec = mcplay.make("FrozenLake-v1").spec
    best = mcplay.solve(gym.make("FrozenLake-v1", max_episode_steps=limit)).value
    for env in (
        gym.make(spec, max_episode_steps=limit),
        mcplay.make("FrozenLake-v1", max_episode_steps=limit),
    ):
        env.reset(seed=0)
        cuts = [env.step(3)[3] for _ in range(limit)]  # up never leaves the top row
        assert cuts == [False] * (limit - 1) + [True]
        assert mcplay.solve(env).value == pytest.approx(best)


def test_an_id_of_someones_own_keeps_the_games_limit():
    env = gym.make(gym.envs.registration.EnvSpec("Mine-v0", lambda: mcplay.make("FrozenLake-v1")))
    env.reset(seed=0)
    assert [env.step(3)[3] for _ in range(100)] == [False] * 99 + [True]


def test_a_list_mode_gives_the_frames_since_the_last_render():
    env = gym.make("mcplay/cliff-v0", render_mode="ansi_list")
    env.reset()
    env.step(0)
    places = [frame.splitlines()[-1] for frame in env.render()]
    assert (places, env.render()) == (["row 3, column 0", "row 2, column 0"], [])


def test_a_picture_shows_where_the_player_is():
    env = gym.make("mcplay/cliff-v0", render_mode="rgb_array")
    centres = []
    for start in (0, 1, 12):
        env.reset(options={"start": start})
        red, _, blue = np.moveaxis(env.render().astype(int), -1, 0)
        centres.append(np.argwhere(blue - red > 150).mean(axis=0))
    right, down = centres[1] - centres[0], centres[2] - centres[0]
    assert right[1] > 0 and right == pytest.approx([0, down[0]]) and down[1] == pytest.approx(0)


@pytest.mark.parametrize("name", [*BUILT_IN, "Taxi"])
def test_a_games_pictures_have_one_size_and_differ(name):
    env = mcplay.make(name, render_mode="rgb_array_list")
    env.reset(seed=0)
    for _ in range(5):
        if env.step(env.actions(env.s)[-1])[2]:
            break
    frames = env.render()
    assert len({(frame.shape, frame.dtype.name) for frame in frames}) == 1
    assert (frames[0] != frames[-1]).any()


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
        mcplay.make("cliff", render_mode="depth_array")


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
