"""Right code passes, however it is written."""

import copy
import random
from collections import defaultdict

import gymnasium as gym
import numpy as np
import pytest

import mcplay
from mcplay import textbook
from tests.checking import students
from tests.checking.students import (
    BEHAVIOR,
    TARGET,
    Corridor,
    every_visit,
    first_visits,
    off_policy,
    on_policy,
    play,
    sampling,
    seeded,
    table,
)


def constant_step(q, g, n):
    return q + 0.1 * (g - q)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("start", [0, -50.5])
@pytest.mark.parametrize(
    ("name", "visits", "alpha"),
    [
        ("first-visit", first_visits, None),
        ("every-visit", every_visit, None),
        ("first-visit", first_visits, 0.1),
        ("every-visit", every_visit, 0.1),
        ("every-visit", lambda pairs: reversed(range(len(pairs))), 0.1),
    ],
)
def test_on_policy(env, name, visits, alpha, start, dtype):
    update = constant_step if alpha else students.average
    Q = on_policy(env, Q=table(start, dtype), visits=visits, update=update)
    report = mcplay.check(env, Q, gamma=0.9, alpha=alpha)
    assert (report.ok, report.matches, report.play) == (True, [name], [])
    assert sorted(Q) == [0, 1, 2, 3, 4]


@pytest.mark.parametrize(
    "form",
    [
        lambda Q: {(s, a): Q[s][a] for s in Q for a in (0, 1)},
        lambda Q: {s: dict(enumerate(Q[s])) for s in Q},
        lambda Q: np.array([Q[s] for s in range(8)]),
        lambda Q: np.array([Q[s] for s in range(5)]).T,
        lambda Q: [Q[s].tolist() for s in range(8)],
    ],
)
def test_forms_of_a_table(env, form):
    assert mcplay.check(env, form(on_policy(env)), 0.9).matches == ["first-visit"]


@pytest.mark.parametrize("as_array", [False, True])
def test_state_values_from_guarded_sums(env, as_array):
    sums, counts = np.zeros(8), np.zeros(8)
    for _ in range(40):
        states, _, rewards = zip(*play(env), strict=True)
        for t in first_visits(states):
            sums[states[t]] += sum(rewards[t:])
            counts[states[t]] += 1
    V = sums / (counts + 1e-6)
    report = mcplay.check(env, V if as_array else dict(enumerate(V[:5])))
    assert report.matches == ["first-visit"]
    assert "Your V" in report.verdict


def test_counts_that_are_kept_during_play(env):
    Q, N = table(), table()
    for _ in range(40):
        episode = play(env)
        for s, a, _ in episode:
            N[s][a] += 1
        for t, (s, a, _) in enumerate(episode):
            Q[s][a] += (sum(r for _, _, r in episode[t:]) - Q[s][a]) / N[s][a]
    assert mcplay.check(env, Q).matches == ["every-visit"]


def test_a_random_start(env):
    start = np.random.default_rng(0).normal(size=(8, 2))
    assert mcplay.check(env, on_policy(env, Q=start.copy()), 0.9).ok
    env.clear()
    Q = on_policy(env, 400, Q=start.copy(), update=constant_step)
    assert mcplay.check(env, Q, 0.9, alpha=0.1).matches == ["first-visit"]


def test_honest_play_from_a_random_start_is_not_remarked_on(env):
    Q = np.random.default_rng(0).normal(size=(8, 2))
    choose = students.greedy_or_not(Q, 0.3)
    on_policy(env, 400, Q=Q, update=constant_step, playing=lambda env: play(env, choose))
    report = mcplay.check(env, Q, 0.9, alpha=0.1, epsilon=0.3)
    assert (report.ok, report.play) == (True, [])


def test_a_start_that_still_decides_is_asked_for(env):
    start = np.random.default_rng(0).normal(size=(8, 2))
    Q = on_policy(env, 8, Q=start.copy(), update=constant_step)
    report = mcplay.check(env, Q, 0.9, alpha=0.1)
    assert report.ok is None and "initial=" in report.verdict
    assert mcplay.check(env, Q, 0.9, alpha=0.1, initial=start).matches == ["first-visit"]


def test_one_environment_for_a_whole_notebook(env):
    for _ in range(3):
        play(env)
    first = on_policy(env)
    second = on_policy(env, visits=every_visit, update=constant_step)
    for _ in range(30):
        play(env, lambda s: second[s].argmax())
    env.reset()
    env.step(0)
    assert mcplay.check(env, first, 0.9).matches == ["first-visit"]
    report = mcplay.check(env, second, 0.9, alpha=0.1)
    assert (report.matches, report.episodes) == (["every-visit"], 60)
    assert "Left out 94 episodes" in str(report)


def test_a_short_training_and_a_long_test(env):
    Q = on_policy(env, 2)
    for _ in range(50):
        play(env, lambda s: 1)
    assert mcplay.check(env, Q, 0.9).episodes == 2


def test_the_last_of_several_runs(env):
    tables = [on_policy(env) for _ in range(3)]
    assert mcplay.check(env, tables[-1], 0.9).matches == ["first-visit"]


def test_tests_in_the_training_loop(env):
    def playing(env):
        for _ in range(2):
            play(env, lambda s: 1)
        return play(env)

    assert mcplay.check(env, on_policy(env, playing=playing), 0.9).episodes == 60


def test_learning_that_stops_before_the_play_does(env):
    played = []

    def playing(env):
        played.append(play(env))
        return played[-1] if len(played) <= 45 else []

    report = mcplay.check(env, on_policy(env, playing=playing), 0.9)
    assert (report.matches, report.episodes) == (["first-visit"], 45)


def test_paused(env):
    def playing(env):
        with env.paused():
            play(env)
        return play(env)

    report = mcplay.check(env, on_policy(env, playing=playing), 0.9)
    assert (report.ok, report.notes) == (True, [])


@pytest.mark.parametrize("limit", [False, True])
@pytest.mark.parametrize("dropped", [False, True])
def test_episodes_that_are_cut_short(limit, dropped):
    env = seeded(mcplay.Recorder(gym.wrappers.TimeLimit(Corridor(), 7) if limit else Corridor()))

    def playing(env):
        episode = play(env, cap=100 if limit else 7)
        return [] if dropped and env.unwrapped.square != 5 else episode

    assert mcplay.check(env, on_policy(env, playing=playing), 0.9).matches == ["first-visit"]


def test_playing_on_past_a_time_limit():
    env = seeded(mcplay.Recorder(gym.wrappers.TimeLimit(Corridor(), 3)))

    def playing(env):
        (s, _), episode, ended = env.reset(), [], False
        while not ended:
            a = random.randrange(2)
            following, r, ended, _, _ = env.step(a)
            episode.append((s, a, r))
            s = following
        return episode

    assert mcplay.check(env, on_policy(env, playing=playing), 0.9).matches == ["first-visit"]


def test_cuts_that_are_closed_by_the_estimate(env):
    V, N = np.zeros(8), np.zeros(8)
    for _ in range(40):
        episode = play(env, cap=4)
        G = V[env.square]
        for s, _, r in reversed(episode):
            G = 0.9 * G + r
            N[s] += 1
            V[s] += (G - V[s]) / N[s]
    assert mcplay.check(env, V, 0.9).matches == ["every-visit"]


@pytest.mark.parametrize("way", ["options", "unwrapped", "attribute"])
def test_exploring_starts(env, way):
    def start():
        s = random.randrange(5)
        if way == "options":
            return env.reset(options={"start": s})
        env.reset()
        (env.unwrapped if way == "unwrapped" else env).square = s
        return s, {}

    Q = on_policy(env, playing=lambda env: play(env, start=start))
    assert mcplay.check(env, Q, 0.9).matches == ["first-visit"]


def test_exploring_starts_by_dealing_gymnasiums_cards():
    env = seeded(mcplay.Recorder(gym.make("Blackjack-v1")))

    def start():
        env.reset()
        env.unwrapped.player = [10, random.randint(2, 10)]
        return env.unwrapped._get_obs(), {}

    assert mcplay.check(env, on_policy(env, 200, 1, playing=lambda e: play(e, start=start))).ok


class Pairs(gym.ObservationWrapper):
    """Observations in one array, which is overwritten at each step."""

    def __init__(self, env):
        super().__init__(env)
        self.observation_space = gym.spaces.MultiDiscrete([3, 3])
        self.array = np.zeros(2, int)

    def observation(self, square):
        self.array[:] = divmod(square, 3)
        return self.array


def test_observations_in_arrays():
    tuples = gym.wrappers.TransformObservation(mcplay.Recorder(Pairs(Corridor())), tuple, None)
    assert mcplay.check(tuples, on_policy(seeded(tuples)), 0.9).matches == ["first-visit"]


def test_a_start_that_cannot_be_seen_is_not_called_a_mistake():
    env = gym.wrappers.TransformObservation(mcplay.Recorder(Pairs(Corridor())), tuple, None)

    def start():
        env.reset()
        env.unwrapped.square = 4
        return (1, 1), {}

    Q = on_policy(seeded(env), playing=lambda env: play(env, start=start))
    report = mcplay.check(env, Q, 0.9)
    assert report.ok is None and "could not see where 60 episodes began" in report.verdict


def test_blackjack_in_the_books_array(blackjack):
    Q, array = on_policy(blackjack, 2_000, 1), np.zeros((10, 10, 2, 2), np.float32)
    for (total, dealer, ace), row in Q.items():
        if total >= 12:
            array[dealer - 1, total - 12, int(ace)] = row
    report = mcplay.check(blackjack, array)
    assert report.ok
    assert "[s[1] - 1, s[0] - 12, s[2], a]" in str(report)
    assert not mcplay.check(blackjack, array * 0.99).ok


def test_blackjack_cannot_tell_first_visits_from_last(blackjack):
    report = mcplay.check(blackjack, on_policy(blackjack, 500, 1))
    assert report.ok
    assert {"first-visit", "every-visit", "last-visit"} <= set(report.matches)
    assert "last-visit" in report.undecided
    assert "cannot tell" in str(report) and "carousel" in str(report)


@pytest.mark.parametrize("values", ["Q", "V"])
@pytest.mark.parametrize("visits", [first_visits, every_visit])
@pytest.mark.parametrize("kind", ["ordinary", "weighted", "per-decision", "discounting-aware"])
def test_importance_sampling(env, kind, values, visits):
    found = sampling(env, kind, values, visits=visits)
    report = mcplay.check(
        env, found, 0.9, target=np.array(TARGET), behavior=np.array([BEHAVIOR] * 8)
    )
    assert (report.ok, report.matches, report.play) == (True, [kind], [])


@pytest.mark.parametrize(
    ("method", "ok"), [("discount-aware-weighted", True), ("discount-aware", False)]
)
def test_an_estimator_is_stated_by_its_name_in_predict(env, method, ok):
    V, policies = (
        sampling(env, "discounting-aware", "V"),
        {"target": np.array(TARGET), "behavior": lambda s: BEHAVIOR},
    )
    assert mcplay.check(env, V, 0.9, method=method, **policies).ok is ok


def test_a_pairs_own_ratio_cancels_in_weighted_sampling(env):
    Q = sampling(env, "weighted", "Q", skip=0)
    assert mcplay.check(env, Q, 0.9, target=np.array(TARGET), behavior=lambda s: BEHAVIOR).ok


@pytest.mark.parametrize("start", [0, -20])
@pytest.mark.parametrize("argmax", [np.argmax, students.highest_argmax])
@pytest.mark.parametrize("epsilon", [1.0, 0.3, lambda k: 1 / k**0.3])
def test_off_policy_control(env, epsilon, argmax, start):
    Q = off_policy(env, Q=table(start), epsilon=epsilon, argmax=argmax)
    given = {"behavior": "random"} if epsilon == 1 else {"epsilon": epsilon}
    report = mcplay.check(env, Q, 0.9, target="greedy", **given)
    assert (report.ok, report.matches, report.play) == (True, ["off-policy"], [])


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("argmax", [np.argmax, students.highest_argmax])
def test_off_policy_control_among_blackjacks_ties(blackjack, argmax, dtype):
    Q = off_policy(blackjack, 3_000, 1, table(0, dtype), 0.3, argmax)
    assert mcplay.check(blackjack, Q, behavior=0.3).matches[0] == "off-policy"


def test_off_policy_control_that_improves_its_target_after_the_episode(env):
    Q = off_policy(env, epsilon=0.3, slip="improves afterwards")
    assert mcplay.check(env, Q, 0.9, target="greedy", epsilon=0.3).matches == ["off-policy"]


def test_ties_that_are_broken_at_random(blackjack):
    Q, C = table(), table()
    for _ in range(2_000):
        G, W = 0, 1
        for s, a, r in reversed(play(blackjack)):
            G += r
            C[s][a] += W
            Q[s][a] += W * (G - Q[s][a]) / C[s][a]
            if a != random.choice(np.flatnonzero(Q[s] == Q[s].max())):
                break
            W *= 2
    assert mcplay.check(blackjack, Q, target="greedy", behavior="random").ok


def test_policies_that_read_the_table(env):
    Q = off_policy(env, epsilon=0.3)
    before = copy.deepcopy(Q)

    def soft(epsilon):
        return lambda s: epsilon / 2 + (1 - epsilon) * (np.arange(2) == Q[s].argmax() + 0 * Q[7])

    assert mcplay.check(env, Q, 0.9, target=soft(0), behavior=soft(0.3)).matches == ["off-policy"]
    assert Q.keys() == before.keys()


def test_off_policy_control_from_a_random_start(env):
    start = np.random.default_rng(0).normal(size=(8, 2)) - 100
    Q = off_policy(env, Q=start.copy(), epsilon=0.3)
    assert mcplay.check(env, Q, 0.9, epsilon=0.3, initial=start).matches == ["off-policy"]


def test_only_legal_actions_are_explored():
    env = seeded(mcplay.Recorder(gym.make("Taxi-v4", max_episode_steps=40)))
    Q = defaultdict(lambda: np.zeros(6))

    def choose(s):
        legal = np.flatnonzero(env.unwrapped.action_mask(s))
        return random.choice(legal) if random.random() < 0.5 else legal[Q[s][legal].argmax()]

    on_policy(env, 100, Q=Q, playing=lambda env: play(env, choose))
    report = mcplay.check(env, Q, 0.9, epsilon=0.5)
    assert (report.matches, report.play) == (["first-visit"], [])


@pytest.mark.parametrize("game", ["four-rooms", "racetrack", "easy21"])
@pytest.mark.parametrize(
    ("name", "learner", "options"),
    [
        ("first-visit", textbook.OnPolicyControl, {"epsilon": 0.3}),
        ("off-policy", textbook.OffPolicyControl, {"epsilon": 0.3, "initial_q": -500.0}),
    ],
)
def test_the_books_own_learners(game, name, learner, options):
    env = seeded(mcplay.Recorder(mcplay.make(game)))
    agent = learner(env, np.random.default_rng(0), gamma=0.9, **options)
    for _ in range(40):
        agent.learn(play(env, agent.act, cap=60))
    report = mcplay.check(env, agent.q, 0.9, epsilon=0.3)
    assert (report.ok, report.matches[0], report.play) == (True, name, [])
