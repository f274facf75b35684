"""Where the episodes cannot settle it, the report says so and calls nothing wrong."""

import itertools
import random

import gymnasium as gym
import numpy as np
import pytest

import mcplay
from tests.checking.students import greedy_or_not, off_policy, on_policy, one_over_n, play, seeded


def test_a_discount_that_was_not_stated(env):
    report = mcplay.check(env, on_policy(env, gamma=0.95))
    assert (report.ok, report.result, bool(report)) == (None, "cannot tell", False)
    assert "pass gamma=0.95" in report.verdict


def test_a_step_size_that_was_not_stated(env):
    report = mcplay.check(env, on_policy(env, update=lambda q, g, n: q + 0.02 * (g - q)), 0.9)
    assert report.ok is None and "pass alpha=0.02" in report.verdict


def test_a_step_size_that_depends_on_the_count(env):
    Q = on_policy(env, update=lambda q, g, n: q + max(1 / n, 0.05) * (g - q))
    report = mcplay.check(env, Q, 0.9)
    assert (report.ok, report.matches) == (None, []) and "no step size" in report.verdict
    report = mcplay.check(env, Q, 0.9, alpha=lambda n: max(1 / n, 0.05))
    assert (report.ok, report.matches) == (True, ["first-visit"])
    assert "by each entry's count" in report.verdict
    assert (
        mcplay.check(env, Q, 0.9, alpha=lambda n: max(1 / n, 0.06), method="first-visit").ok
        is False
    )


def test_a_mistake_that_is_a_sound_step_size_is_named_and_not_failed(env):
    Q = on_policy(env, update=lambda q, g, n: (q + g) / 2)
    report = mcplay.check(env, Q, 0.9)
    assert (report.ok, report.matches) == (None, ["average-of-two"])
    assert mcplay.check(env, Q, 0.9, alpha=0.5).ok
    assert mcplay.check(env, Q, 0.9, alpha=one_over_n).ok is False


def test_a_changed_reward_may_be_meant():
    env = seeded(mcplay.Recorder(gym.make("FrozenLake-v1")))

    def playing(env):
        *steps, (s, a, r) = play(env, lambda s: random.randrange(4))
        return [*steps, (s, a, r or -1)]

    report = mcplay.check(env, on_policy(env, 200, Q=np.zeros((16, 4)), playing=playing), 0.9)
    assert (report.ok, report.matches) == (None, ["reward-changed"])
    assert "-1 in place of 0 at an episode's end. That may be meant" in report.verdict


def test_a_step_size_that_falls(cli, env):
    episodes, alphas = itertools.count(1), []

    def playing(env):
        alphas.append(0.5 - next(episodes) / 200)
        return play(env)

    Q = on_policy(env, playing=playing, update=lambda q, g, n: q + alphas[-1] * (g - q))
    for _ in range(50):  # the function is below 0 by the end of these
        play(env)
    for alpha in (alphas, lambda k: 0.5 - k / 200):
        report = mcplay.check(env, Q, 0.9, alpha=alpha)
        assert (report.ok, report.matches) == (True, ["first-visit"])
    (row,) = cli("check", report.save("me.npz"), "--json").json
    assert (row["alpha"], row["result"]) == ("changing", "correct")
    assert not mcplay.check(env, Q, 0.9, alpha=alphas[1:]).ok


def test_a_rounded_table(env):
    Q = on_policy(env, Q=np.zeros((8, 2))).round(2)
    report = mcplay.check(env, Q, 0.9)
    assert report.ok is None and "rounded to 2 decimals" in report.verdict
    Q[0, 0] += 0.02
    assert mcplay.check(env, Q, 0.9, alpha=one_over_n, method="first-visit").ok is False


def test_training_that_won_nothing():
    env = mcplay.Recorder(gym.make("FrozenLake-v1", desc=["HSG"], is_slippery=False))
    Q = on_policy(env, Q=np.zeros((3, 4)), playing=lambda env: play(env, lambda s: 0))
    report = mcplay.check(env, Q, 0.9)
    assert (report.ok, report.result) == (None, "cannot tell")
    play(env, lambda s: 2)
    report = mcplay.check(env, Q, 0.9)
    assert report.ok is None and "60 episodes in which nothing was won" in report.verdict


@pytest.mark.parametrize("seed", range(4))
def test_off_policy_control_from_a_start_that_does_not_show(env, seed):
    start = np.random.default_rng(seed).normal(size=(5, 2)) - 50
    Q = off_policy(seeded(env, seed), 30, Q=dict(enumerate(start)), epsilon=0.5)
    assert mcplay.check(env, Q, 0.9, target="greedy", epsilon=0.5).ok is not False


def test_a_random_start_is_not_taken_for_a_slip_in_control(blackjack):
    for seed in range(12):
        blackjack.clear()
        start = np.random.default_rng(seed).normal(size=(32, 11, 2, 2)) - 50
        Q = off_policy(seeded(blackjack, seed), 10, Q=start, epsilon=0.3)
        assert mcplay.check(blackjack, Q, 0.9, target="greedy", epsilon=0.3).ok is not False


def control_with_random_ties(env, episodes, epsilon):
    actions = env.action_space.n
    Q, C = np.zeros((2, env.observation_space.n, actions))
    chances = []

    def best(s):
        return random.choice(np.flatnonzero(Q[s] == Q[s].max()))

    def choose(s):
        greedy = best(s)
        a = greedy if random.random() > epsilon else random.randrange(actions)
        chances.append(epsilon / actions + (1 - epsilon) * (a == greedy))
        return a

    for _ in range(episodes):
        G, W = 0, 1
        for s, a, r in reversed(play(env, choose)):
            G = 0.9 * G + r
            C[s, a] += W
            Q[s, a] += W / C[s, a] * (G - Q[s, a])
            if a != best(s):
                break
            W /= chances.pop()
    return Q


@pytest.mark.parametrize("seed", range(3))
def test_random_ties_in_a_game_with_loops(seed):
    env = seeded(mcplay.Recorder(gym.make("FrozenLake-v1")), seed)
    Q = control_with_random_ties(env, 200, 1)
    assert mcplay.check(env, Q, 0.9, target="greedy", behavior="random").ok is not False
    Q[0, 0] = 1.5  # more than any return
    stated = {"target": "greedy", "behavior": "random", "alpha": one_over_n, "method": "off-policy"}
    assert mcplay.check(env, Q, 0.9, **stated).ok is False


def test_random_ties_are_not_taken_for_a_slip(env):
    for seed in range(30):
        env.clear()
        Q = control_with_random_ties(seeded(env, seed), 3, 0.3)
        assert mcplay.check(env, Q, 0.9, target="greedy", epsilon=0.3).ok is not False


def test_a_hand_in_that_cannot_be_judged_has_its_row(cli, env):
    start = np.random.default_rng(0).normal(size=(8, 2))
    Q = on_policy(env, 8, Q=start, update=lambda q, g, n: q + 0.1 * (g - q))
    mcplay.check(env, Q, 0.9, alpha=0.1).save("class/ann.npz")
    mcplay.check(env, np.zeros((8, 2)), 0.9).save("class/bo.npz")
    ann, bo = cli("check", "class", "--json").json
    assert (ann["ok"], ann["result"], bo["ok"]) == (None, "cannot tell", False)
    assert "cannot tell" in cli("check", "class").out.splitlines()[1]


def double_q_learning(env):
    Q = np.zeros((2, 8, 2))
    for _ in range(60):
        episode = play(env)
        for (s, a, r), (s2, *_) in zip(episode, [*episode[1:], (5,)], strict=True):
            k = random.randrange(2)
            Q[k, s, a] += 0.1 * (r + 0.9 * Q[1 - k, s2, Q[k, s2].argmax()] - Q[k, s, a])
    return Q.mean(axis=0)


def watkins_q_lambda(env):
    Q = np.zeros((8, 2))
    for _ in range(60):
        episode, z = play(env, greedy_or_not(Q, 0.5)), np.zeros((8, 2))
        for (s, a, r), (s2, a2, _) in zip(episode, [*episode[1:], (5, 0, 0)], strict=True):
            greedy = Q[s2, a2] == Q[s2].max()
            z[s, a] += 1
            Q += 0.1 * (r + 0.9 * Q[s2].max() - Q[s, a]) * z
            z *= 0.9 * 0.8 * greedy
    return Q


@pytest.mark.parametrize(("learn", "lam"), [(double_q_learning, None), (watkins_q_lambda, 0.8)])
def test_right_code_of_a_method_that_is_not_known(env, learn, lam):
    Q, stated = learn(env), {"alpha": 0.1, "initial": 0}
    report = mcplay.check(env, Q, 0.9, lam=lam, **stated)
    assert (report.ok, report.matches) == (None, [])
    assert "a method that mcplay does not know" in " ".join([report.verdict, *report.details])
    assert "is wrong" not in " ".join(report.details)
    assert mcplay.check(env, Q, 0.9, method="q-learning", **stated).ok is False
    if lam:
        assert mcplay.check(env, Q, 0.9, method="q-learning", lam=lam, **stated).ok is None


def test_a_misspelt_method_convicts_nobody(env):
    with pytest.raises(mcplay.McplayError, match="Did you mean first-visit"):
        mcplay.check(env, on_policy(env), 0.9, method="first_visit")
