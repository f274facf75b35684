"""Monte Carlo's neighbours: right code passes, and wrong code has its mistake named."""

import gymnasium as gym
import numpy as np
import pytest

import mcplay
from mcplay import textbook
from tests.checking.students import drive, n_step, one_step, play, seeded, table


def recorder(game, seed=0, **options):
    env = gym.make(game, **options) if "-v" in game else mcplay.make(game)
    return seeded(mcplay.Recorder(env), seed)


@pytest.fixture
def carousel():
    return recorder("carousel")


def found(report):
    return report.ok, report.matches


@pytest.mark.parametrize(("game", "cap"), [("carousel", 1_000), ("four-rooms", 40), ("easy21", 99)])
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("td0", {}),
        ("sarsa", {"epsilon": 0.2}),
        ("q-learning", {"epsilon": 0.2}),
        ("expected-sarsa", {"epsilon": 0.2}),
        ("n-step-sarsa", {"epsilon": 0.2, "n": 3}),
        ("sarsa-lambda", {"epsilon": 0.2, "lam": 0.63, "traces": "replacing"}),
        ("sarsa-lambda", {"epsilon": 0.2, "lam": 0.63, "traces": "accumulating"}),
    ],
)
def test_the_books_own_learners(game, cap, name, options):
    env = recorder(game)
    learner = textbook.LEARNERS[name](env, np.random.default_rng(0), gamma=0.9, **options)
    drive(env, learner, 25 if game == "four-rooms" else 150, cap)
    stated = {key: value for key, value in options.items() if key != "traces"}
    learned = learner.v if name == "td0" else learner.q
    report = mcplay.check(env, learned, 0.9, alpha=0.1, method=name, **stated)
    assert (report.ok, report.matches[0], report.play) == (True, name, [])
    if game == "carousel":
        assert report.matches == [name] and options.get("traces", "") in report.verdict


@pytest.mark.parametrize(
    ("name", "options", "said"),
    [
        ("expected-sarsa", {"epsilon": 0.2}, "ε = 0.2"),
        ("n-step-sarsa", {"n": 5}, "5-step"),
        ("sarsa-lambda", {"lam": 0.7}, "λ = 0.7"),
    ],
)
def test_a_usual_setting_need_not_be_stated(carousel, name, options, said):
    learner = textbook.LEARNERS[name](carousel, np.random.default_rng(0), gamma=0.9, **options)
    report = mcplay.check(carousel, drive(carousel, learner, 100).q, 0.9, alpha=0.1)
    assert found(report) == (True, [name]) and said in report.verdict


def test_settings_that_were_not_stated_convict_nobody(carousel):
    Q = one_step(carousel, "sarsa", lam=0.63)
    assert "Pass lam=" in mcplay.check(carousel, Q, 0.9, alpha=0.1).verdict
    assert mcplay.check(carousel, Q, 0.9, lam=0.63).ok is None
    carousel.clear()
    report = mcplay.check(carousel, n_step(carousel, 3), 0.9, alpha=0.1, n=4)
    assert report.ok is None and "pass n=3" in report.verdict


@pytest.mark.parametrize("kind", ["sarsa", "q-learning", "expected-sarsa"])
@pytest.mark.parametrize(
    ("alpha", "stated", "said"),
    [
        (lambda k, n: 1 / n, None, "1/N"),
        (lambda k, n: n**-0.7, lambda n: n**-0.7, "count"),
        (lambda k, n: 0.99**k, lambda k: 0.99**k, "episode's number"),
    ],
)
def test_step_sizes(carousel, kind, alpha, stated, said):
    def epsilon(k):
        return max(0.98**k, 0.1)

    Q = one_step(carousel, kind, alpha=alpha, epsilon=epsilon)
    report = mcplay.check(carousel, Q, 0.9, alpha=stated, epsilon=epsilon)
    assert found(report) == (True, [kind]) and said in report.verdict and not report.play


@pytest.mark.parametrize("traces", ["accumulating", "row", "own counts"])
def test_traces_with_steps_of_one_over_n(carousel, traces):
    Q = one_step(carousel, "sarsa", alpha=lambda k, n: 1 / n, lam=0.5, traces=traces)
    assert found(mcplay.check(carousel, Q, 0.9)) == (True, ["sarsa-lambda"])


@pytest.mark.parametrize("kind", ["sarsa", "q-learning", "expected-sarsa"])
@pytest.mark.parametrize("ends", ["terminated", "never", "cut skipped"])
def test_ways_to_close_an_episode(kind, ends):
    env = recorder("CliffWalking-v1", max_episode_steps=60)
    Q = one_step(env, kind, 25, table_of(env, np.float32), ends=ends)
    report = mcplay.check(env, Q, 0.9, alpha=0.1, epsilon=0.2)
    assert (report.ok, report.matches[0], report.play) == (True, kind, [])
    if (kind, ends) == ("sarsa", "terminated"):  # the unplayed actions do not excuse everything
        Q[36, 0] -= 0.5
        assert mcplay.check(env, Q, 0.9, alpha=0.1, method=kind).ok is False


def table_of(env, dtype=float):
    return np.zeros((env.observation_space.n, env.action_space.n), dtype)


def test_a_time_limit_that_the_environment_calls_an_end():
    class Limited(gym.wrappers.TimeLimit):
        def step(self, action):
            state, reward, terminated, truncated, info = super().step(action)
            return state, reward, terminated or truncated, False, info

    env = seeded(mcplay.Recorder(Limited(mcplay.make("carousel"), 8)))
    assert mcplay.check(env, one_step(env, ends="never"), 0.9, alpha=0.1).ok


@pytest.mark.parametrize("kind", ["sarsa", "q-learning"])
def test_a_start_that_does_not_show(carousel, kind):
    Q = one_step(carousel, kind, 60, Q=np.array([[20.0, 20.0]] * 6 + [[0, 0]]), ends="never")
    assert found(mcplay.check(carousel, Q, 0.9, alpha=0.1)) == (True, [kind])
    carousel.clear()
    start = np.random.default_rng(0).random((7, 2)) * (np.arange(7) < 6)[:, None]
    Q = one_step(carousel, kind, 60, Q=start.copy(), ends="never")
    assert mcplay.check(carousel, Q, 0.9, alpha=0.1).ok is None
    assert mcplay.check(carousel, Q, 0.9, alpha=0.1, initial=start).ok


@pytest.mark.parametrize("choose_first", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_play_is_held_against_the_table_as_it_stood(seed, choose_first):
    env = recorder("CliffWalking-v1", seed)
    Q = one_step(env, episodes=60, epsilon=0.1, alpha=lambda k, n: 0.5, choose_first=choose_first)
    assert mcplay.check(env, Q, 0.9, alpha=0.5, epsilon=0.1).play == []
    (remark,) = mcplay.check(env, Q, 0.9, alpha=0.5, epsilon=0.3).play
    assert float(remark.split("like ε = ")[1].split(". ")[0]) == pytest.approx(0.1, abs=0.03)


@pytest.mark.parametrize(
    ("values", "last", "expected"),
    [
        ("V", lambda waiting, T: waiting, (True, ["n-step-td"])),
        ("Q", lambda waiting, T: waiting[::-1], (True, ["n-step-sarsa"])),
        ("Q", lambda waiting, T: waiting[: T >= 3], (False, ["last-steps-dropped"])),
        ("Q", lambda waiting, T: waiting * (T >= 3), (False, ["short-episodes-dropped"])),
    ],
)
def test_the_last_steps_of_an_n_step_episode(carousel, values, last, expected):
    learned = n_step(carousel, 3, values=values, last=last)
    assert found(mcplay.check(carousel, learned, 0.9, alpha=0.1, n=3)) == expected


@pytest.mark.parametrize("n", [1, 3])
def test_powers_of_gamma_that_begin_at_one_are_not_blamed_on_a_bracket(carousel, n):
    V = np.zeros(7)
    for _ in range(60):
        episode = play(carousel)
        for t, (s, _, _) in enumerate(episode):
            G = sum(0.9**k * r for k, (_, _, r) in enumerate(episode[t : t + n], start=1))
            if t + n < len(episode):
                G += 0.9**n * V[episode[t + n][0]]
            V[s] += 0.1 * (G - V[s])
    report = mcplay.check(carousel, V, 0.9, alpha=0.1, n=n)
    assert found(report) == (False, ["discount-misplaced"])
    assert "discounts the step's own reward" in report.verdict and "bracket" not in str(report)


def test_a_sum_of_rewards_that_stops_one_short(carousel):
    Q = table()
    for _ in range(60):
        steps = play(carousel)
        R, T = [0, *(r for _, _, r in steps)], len(steps)
        for tau, (s, a, _) in enumerate(steps):
            G = sum(0.9 ** (i - tau - 1) * R[i] for i in range(tau + 1, min(tau + 3, T)))
            for following, b, _ in steps[tau + 3 : tau + 4]:
                G += 0.9**3 * Q[following][b]
            Q[s][a] += 0.1 * (G - Q[s][a])
    assert found(mcplay.check(carousel, Q, 0.9, alpha=0.1, n=3)) == (False, ["last-reward-dropped"])


def test_expected_sarsa_with_a_plain_mean_is_told_so(carousel):
    Q = one_step(carousel, "expected-sarsa", epsilon=1)
    report = mcplay.check(carousel, Q, 0.9, alpha=0.1, epsilon=0.2)
    assert report.ok is None and "plain mean of the next values" in report.verdict


@pytest.mark.parametrize("stops", [False, True])
def test_a_loop_that_steps_on_after_done_is_told_so(stops):
    log = mcplay.Recorder()
    for _ in range(5):
        log.add("hall", 0, 1, "out", True)
        if not stops:
            log.add("out", 0, 0, "out", True)
    report = mcplay.check(log, {"hall": 7, "out": 0}, alpha=0.1, method="td0")
    assert report.ok is False
    assert any(note.startswith("5 of the episodes begin") for note in report.notes) != stops


def test_td_lambda(carousel):
    V = np.zeros(7)
    for _ in range(60):
        episode, z = play(carousel), np.zeros(7)
        for (s, _, r), (s2, *_) in zip(episode, [*episode[1:], (6,)], strict=True):
            z[s] += 1
            V += 0.1 * (r + 0.9 * V[s2] - V[s]) * z
            z *= 0.9 * 0.8
    assert found(mcplay.check(carousel, V, 0.9, alpha=0.1)) == (True, ["td-lambda"])


@pytest.mark.parametrize(
    ("name", "slip"),
    [
        ("terminal-value-used", {"ends": "never", "Q": 2.0}),
        ("next-episode-used", {"ends": "next episode"}),
        ("cut-as-end", {"ends": "done", "cap": 6}),
        ("cut-as-end", {"ends": "done", "cap": 6, "kind": "sarsa"}),
        ("argmax-for-max", {"kind": "argmax"}),
        ("no-discount", {"target": lambda r, later, q: r + later}),
        ("no-discount", {"target": lambda r, later, q: r + later, "kind": "sarsa", "cap": 12}),
        ("discount-not-multiplied", {"target": lambda r, later, q: r + 0.9 - later}),
        ("discount-misplaced", {"target": lambda r, later, q: q + r + 0.9 * (later - q)}),
        ("error-not-taken", {"target": lambda r, later, q: q + r + 0.9 * later, "episodes": 20}),
        ("error-assigned", {"target": lambda r, later, q: r + 0.9 * later - 10 * q}),
        ("traces-not-reset", {"kind": "sarsa", "lam": 0.5, "traces": "kept"}),
    ],
)
def test_a_known_mistake_is_named(carousel, name, slip):
    Q = one_step(carousel, **slip | {"Q": table(slip.get("Q", 0.0))})
    rough = "sarsa" if slip.get("kind") == "sarsa" and slip.get("cap") == 12 else None
    stated = {"alpha": 0.1, "epsilon": 0.2, "lam": slip.get("lam"), "method": rough}
    assert found(mcplay.check(carousel, Q, 0.9, **stated)) == (False, [name])


@pytest.mark.parametrize("kind", ["sarsa", "q-learning"])
def test_the_hand_that_stuck_is_taken_for_the_next_state(kind):
    env = recorder("Blackjack-v1")
    Q = one_step(env, kind, 1_000, ends="never")
    report = mcplay.check(env, Q, 0.9, alpha=0.1, method=kind)
    assert found(report) == (False, ["terminal-value-used"])
    # Sarsa's last action is never played, so with no method its rough match convicts nobody.
    unstated = None if kind == "sarsa" else False
    assert found(mcplay.check(env, Q, 0.9, alpha=0.1)) == (unstated, ["terminal-value-used"])


def test_sarsa_with_max(carousel):
    report = mcplay.check(carousel, one_step(carousel), 0.9, alpha=0.1, method="sarsa")
    assert found(report) == (False, ["q-learning"]) and "played next" in report.details[-1]


@pytest.mark.parametrize("game", ["carousel", "CliffWalking-v1"])
def test_sarsa_with_an_action_that_is_drawn_twice(game):
    env = recorder(game)
    Q = one_step(env, "drawn twice", 25)
    report = mcplay.check(env, Q, 0.9, alpha=0.1, epsilon=0.2, method="sarsa", initial=0)
    assert found(report) == (False, [])  # no replay gives the table, so no cause is named
    assert any("chooses that action a second time" in note for note in report.notes)
    assert found(mcplay.check(env, Q, 0.9, alpha=0.1)) == (None, [])


def test_a_changed_reward_in_q_learning():
    env = recorder("FrozenLake-v1")
    Q = one_step(env, episodes=500, epsilon=0.8, shape=lambda r, over: r or (-1 if over else -0.01))
    report = mcplay.check(env, Q, 0.9, alpha=0.1)
    assert found(report) == (None, ["reward-changed"])
    assert "-0.01 in place of 0 during" in report.verdict and "-1 in place" in report.verdict
    assert report.report.title.endswith("episodes of FrozenLake-v1, γ = 0.9")


@pytest.mark.parametrize("game", ["CliffWalking-v1", "Blackjack-v1"])
def test_an_unknown_mistake_is_blamed_on_nothing(game):
    env = recorder(game)
    Q = one_step(env, episodes=60, target=lambda r, later, q: r + 0.9 * later - 0.3 * abs(q))
    report = mcplay.check(env, Q, 0.9, alpha=0.1, epsilon=0.2, method="q-learning")
    assert found(report) == (False, [])


@pytest.mark.parametrize(
    ("name", "n", "learns", "same_action"),
    [
        ("first-step-dropped", 1, lambda t, T: t > 0, False),
        ("same-action", 1, lambda t, T: True, True),
        ("every-nth-step", 3, lambda t, T: t % 3 == 0, False),
        ("short-episodes-dropped", 3, lambda t, T: t > 0 or T >= 3, False),
    ],
)
def test_a_step_or_an_action_is_mistaken(carousel, name, n, learns, same_action):
    Q = table()
    for _ in range(100):
        steps = play(carousel)
        for t, (s, a, _) in enumerate(steps):
            G = sum(0.9**k * r for k, (_, _, r) in enumerate(steps[t : t + n]))
            for following, b, _ in steps[t + n : t + n + 1]:
                G += 0.9**n * Q[following][a if same_action else b]
            Q[s][a] += 0.1 * (G - Q[s][a]) * learns(t, len(steps))
    assert found(mcplay.check(carousel, Q, 0.9, alpha=0.1, n=3)) == (False, [name])


def test_two_mistakes_at_once(carousel):
    Q = one_step(carousel, target=lambda r, later, q: r + later, cap=6, ends="done")
    report = mcplay.check(carousel, Q, 0.9, alpha=0.1)
    assert report.ok is False and "But for that, it is Q-learning" in report.verdict
    assert set(report.matches[0].split(" and ")) == {"no-discount", "cut-as-end"}


def test_the_nearest_one_step_rule_keeps_the_episodes_that_were_cut(carousel):
    Q = one_step(carousel, target=lambda r, later, q: r + 0.2 * later**2, cap=2)
    assert mcplay.check(carousel, Q, 0.9, alpha=0.1, method="q-learning").episodes == 80


def test_the_nearest_one_step_rule_keeps_a_lone_cut_too():
    log, V = mcplay.Recorder(), 0
    for k in range(6):
        log.add("hall", 0, 9 if k == 2 else 1, "porch", k != 2)
        V += 0.5 * (1 - V) * (k != 2)
    report = mcplay.check(log, {"hall": V + 0.01}, alpha=0.5, method="td0", initial=0)
    assert (report.matches, report.episodes) == ([], 6)


@pytest.mark.filterwarnings("error")
def test_a_table_that_has_blown_up_raises_no_warning(carousel):
    Q = one_step(carousel, episodes=20)
    Q[0][0] = 1.7e308
    assert mcplay.check(carousel, Q, 0.9, alpha=0.1, method="q-learning").ok is False


@pytest.mark.parametrize(("episodes", "rooms"), [(5, ["hall"]), (1, ["porch", "hall"])])
def test_a_mistake_that_no_entry_bears_out_is_not_named(episodes, rooms):
    log = mcplay.Recorder()
    for _ in range(episodes):
        for room, following in zip(rooms, [*rooms[1:], "out"], strict=True):
            log.add(room, 0, 1, following, following == "out")
    report = mcplay.check(log, {"porch": 0.1, "hall": 7}, alpha=0.1, method="td0", initial=0)
    assert found(report) == (False, [])


def test_the_nearest_rule_is_not_one_that_learns_next_to_nothing():
    env = recorder("cliff")
    Q = one_step(env, episodes=50, target=lambda r, later, q: r + 0.9 * later - 0.01 * abs(q))
    report = mcplay.check(env, Q, 0.9, alpha=0.1, epsilon=0.2)
    assert "The nearest correct one is q-learning" in str(report)
