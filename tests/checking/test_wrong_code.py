"""Wrong code fails, with its mistake named where it is a known one."""

import random
from itertools import accumulate, count

import gymnasium as gym
import numpy as np
import pytest

import mcplay
from tests.checking.students import (
    BEHAVIOR,
    TARGET,
    every_visit,
    greedy_or_not,
    off_policy,
    on_policy,
    one_over_n,
    play,
    returns,
    sampling,
    seeded,
    table,
)


def backwards(step):
    return lambda rs, gamma: list(accumulate(rs[::-1], step, initial=0))[:0:-1]


def last_visits(pairs):
    return [t for t, pair in enumerate(pairs) if pair not in pairs[t + 1 :]]


def carried():
    G = [0]

    def with_carry(rs, gamma):
        G[:] = returns([*rs, G[0]], gamma)
        return G

    return {"returns": with_carry}


def seen_for_ever():
    seen = set()
    return {"visits": lambda ps: [t for t, p in enumerate(ps) if not (p in seen or seen.add(p))]}


def next_states(env):
    episode = play(env)
    later = [s for s, _, _ in episode[1:]] + [5]
    return [(s, a, r) for s, (_, a, r) in zip(later, episode, strict=True)]


def first_of_state(pairs):
    return [t for t, (s, _) in enumerate(pairs) if s not in dict(pairs[:t])]


def up_to_the_episode():
    episodes = count()

    def visits(pairs):
        i = next(episodes)
        return [t for t, pair in enumerate(pairs) if pair not in pairs[:i]]

    return {"visits": visits}


def seen_apart(either):
    def visits(pairs):
        states, actions = zip(*pairs, strict=True)
        news = [(s not in states[:t], a not in actions[:t]) for t, (s, a) in enumerate(pairs)]
        return [t for t, new in enumerate(news) if either(new)]

    return visits


SLIPS = [
    ("last-visit", {"visits": last_visits}),
    ("first-visit-of-state", {"visits": first_of_state}),
    ("first-return-repeated", {"visits": lambda ps: [ps.index(p) for p in ps]}),
    ("seen-not-reset", seen_for_ever),
    ("start-only", {"visits": lambda ps: [0]}),
    ("last-step-dropped", {"playing": lambda env: play(env)[:-1]}),
    ("next-state", {"playing": next_states}),
    ("shared-rows", lambda: {"Q": [[0.0, 0.0]] * 8, "playing": one_row}),
    ("forward-returns", {"returns": lambda rs, y: list(accumulate(rs, lambda g, r: y * g + r))}),
    ("reward-shifted", {"returns": lambda rs, y: returns([*rs[1:], 0], y)}),
    ("reward-shifted", {"returns": lambda rs, y: returns([0, *rs], y)}),
    ("reward-shifted", {"returns": lambda rs, y: returns([0, *rs[:-1]], y)}),
    ("return-not-reset", carried),
    ("whole-return", {"returns": lambda rs, y: returns(rs, y)[:1] * len(rs)}),
    ("reward-only", {"returns": lambda rs, y: rs}),
    ("last-reward-only", {"returns": lambda rs, y: rs[-1:] * len(rs)}),
    ("return-added-twice", {"returns": backwards(lambda g, r: g + 0.9 * g + r)}),
    ("no-discount", {"returns": lambda rs, y: returns(rs, 1)}),
    (
        "discount-from-start",
        {"returns": lambda rs, y: returns([y**k * r for k, r in enumerate(rs)], 1)},
    ),
    (
        "discount-from-end",
        {"returns": lambda rs, y: returns([y**k * r for k, r in enumerate(rs[::-1])][::-1], 1)},
    ),
    ("discount-misplaced", {"returns": backwards(lambda g, r: 0.9 * (g + r))}),
    ("count-off-by-one", {"update": lambda q, g, n: q + (g - q) / (n + 1)}),
    ("count-off-by-one", {"update": lambda q, g, n: q + (g - q) / max(n - 1, 1)}),
    ("sum-not-average", {"update": lambda q, g, n: q + g}),
    ("count-off-by-one", {"update": lambda q, g, n: q + (g - q) / (n - 1) if n > 1 else q}),
    ("episode-number-as-step", up_to_the_episode),
    ("seen-apart", {"visits": seen_apart(any)}),
    ("seen-apart", {"visits": seen_apart(all)}),
    ("last-return-only", {"update": lambda q, g, n: g}),
    ("whole-numbers", lambda: {"Q": np.full((8, 2), 0)}),
    ("never-updated", {"update": lambda q, g, n: q}),
]


def one_row(env):
    return [(0, a, r) for _, a, r in play(env)]


@pytest.mark.parametrize(("name", "slip"), SLIPS, ids=[name for name, _ in SLIPS])
def test_a_known_mistake_is_named(env, name, slip):
    Q = on_policy(env, **(slip() if callable(slip) else slip))
    for _ in range(20):
        play(env, lambda s: 1)
    report = mcplay.check(env, Q, 0.9)
    assert (report.ok, report.matches) == (False, [name])
    assert len(report.details) >= 2


@pytest.mark.parametrize(
    ("name", "update"),
    [
        ("alpha-ignored", lambda q, g, n: q + (g - q) / n),
        ("alpha-swapped", lambda q, g, n: 0.1 * q + 0.9 * g),
        ("error-not-taken", lambda q, g, n: q + 0.1 * g),
    ],
)
def test_mistakes_with_alpha(env, name, update):
    assert mcplay.check(env, on_policy(env, update=update), 0.9, alpha=0.1).matches == [name]


@pytest.mark.parametrize(
    "name", ["step-found-by-value", "unrewarded-skipped", "update-inside-episode"]
)
def test_mistakes_around_the_backward_loop(name):
    env = seeded(mcplay.Recorder(mcplay.make("carousel")))
    V, N = np.zeros(7), np.zeros(7)
    for _ in range(200):
        whole = [(s, r) for s, _, r in play(env)]
        if name == "unrewarded-skipped" and sum(r for _, r in whole) == 0:
            continue
        for end in range(1 if name == "update-inside-episode" else len(whole), len(whole) + 1):
            episode, G = whole[:end], 0
            for t, (s, r) in reversed(list(enumerate(episode))):
                G = 0.9 * G + r
                if s not in dict(episode[: episode.index((s, r)) if "value" in name else t]):
                    N[s] += 1
                    V[s] += (G - V[s]) / N[s]
    report = mcplay.check(env, V, 0.9)
    assert (report.ok, report.matches) == (False, [name])


def test_only_the_stated_method_passes(env):
    Q = on_policy(env, visits=every_visit)
    assert mcplay.check(env, Q, 0.9, method="every-visit").result == "correct"
    report = mcplay.check(env, Q, 0.9, method="first-visit")
    assert (report.ok, report.matches) == (False, ["every-visit"])
    assert "That is not first-visit" in report.verdict


def test_another_method_that_gives_the_same_table_is_undecided(blackjack):
    report = mcplay.check(blackjack, on_policy(blackjack, 300, 1), method="every-visit")
    assert (report.result, report.matches[0]) == ("correct so far", "every-visit")
    assert "first-visit" in report.undecided


def test_an_unused_discount_is_called_that(blackjack):
    report = mcplay.check(blackjack, on_policy(blackjack, 300, 1), 0.9)
    assert (report.ok, report.matches[0]) == (False, "no-discount")


@pytest.mark.parametrize("name", ["count-of-state", "count-of-episodes"])
def test_the_wrong_count(env, name):
    Q, N = table(), np.zeros(8)
    for k in range(1, 30):
        G = 0
        for s, a, r in reversed(play(env)):
            G += r
            N[s] += 1
            Q[s][a] += (G - Q[s][a]) / (N[s] if name == "count-of-state" else k)
    assert mcplay.check(env, Q).matches == [name]


@pytest.mark.parametrize(
    "name", ["ratio-not-reset", "whole-episode-ratio", "zero-ratios-skipped", "weight-over-count"]
)
def test_mistakes_in_the_backward_loop_of_prediction(env, name):
    V, C, N, W = np.zeros(8), np.zeros(8), np.zeros(8), 1
    for _ in range(80):
        episode = play(env, lambda s: int(s == 1 or random.random() < 0.6))
        ratios = [1 if s == 1 else TARGET[s][a] / BEHAVIOR[a] for s, a, _ in episode]
        if name == "zero-ratios-skipped":
            ratios = [1 if s == 1 else a / 0.6 for s, a, _ in episode]
        G, W = 0, W if name == "ratio-not-reset" else 1
        for (s, _, r), ratio in zip(episode[::-1], ratios[::-1], strict=True):
            G += r
            W = np.prod(ratios) if name == "whole-episode-ratio" else W * ratio
            if W == 0:
                break
            C[s] += W
            N[s] += 1
            if name == "zero-ratios-skipped":
                V[s] += (W * G - V[s]) / N[s]
            else:
                V[s] += W / (N[s] if name == "weight-over-count" else C[s]) * (G - V[s])
    target = (lambda s: 1) if name == "zero-ratios-skipped" else TARGET.__getitem__
    report = mcplay.check(env, V, target=target, behavior=lambda s: 1 if s == 1 else BEHAVIOR)
    assert (report.ok, report.matches[0]) == (False, name)


def test_a_rarely_visited_entry_is_not_excused_as_a_random_start(blackjack):
    Q = on_policy(blackjack, 5_000, 1, update=lambda q, g, n: q + 0.2 * (g - q))
    Q[13, 2, 1][0] += 0.01
    assert not mcplay.check(blackjack, Q, alpha=0.2).ok


def test_single_precision_hides_no_count_that_is_one_out(env):
    Q = on_policy(env, 1_500, Q=table(0, np.float32), update=lambda q, g, n: q + (g - q) / (n + 1))
    assert mcplay.check(env, Q, 0.9).matches == ["count-off-by-one"]


@pytest.mark.parametrize(
    ("name", "kind", "values", "slip"),
    [
        ("inverted-ratio", "weighted", "Q", {"ratio": lambda pi, b: b / pi}),
        ("inverted-ratio", "ordinary", "V", {"ratio": lambda pi, b: b / pi}),
        ("behavior-ignored", "per-decision", "V", {"ratio": lambda pi, b: pi}),
        ("first-action-left-out", "weighted", "V", {"skip": 1}),
        ("first-action-included", "ordinary", "Q", {"skip": 0}),
        ("no-ratio", "ordinary", "Q", {"skip": 10_000}),
    ],
)
def test_mistakes_in_importance_sampling(env, name, kind, values, slip):
    found = sampling(env, kind, values, **slip)
    report = mcplay.check(env, found, 0.9, target=TARGET.__getitem__, behavior=lambda s: BEHAVIOR)
    assert (report.ok, report.matches) == (False, [name])


@pytest.mark.parametrize(
    "slip",
    [
        "exit-before-update",
        "no-exit",
        "inverted-ratio",
        "behavior-ignored",
        "ratio-not-multiplied",
        "ratio-added",
        "chance-after-update",
    ],
)
def test_mistakes_in_off_policy_control(env, slip):
    Q = off_policy(env, Q=table(-3.0), epsilon=0.6, slip=slip)
    report = mcplay.check(env, Q, 0.9, target="greedy", epsilon=0.6)
    assert (report.ok, report.matches) == (False, [slip])


@pytest.mark.parametrize("alpha", [None, 0.1])
@pytest.mark.parametrize("seed", range(3))
def test_one_wrong_entry_fails(env, alpha, seed):
    Q = on_policy(seeded(env, seed), update=lambda q, g, n: q + (g - q) * (alpha or 1 / n))
    Q[random.randrange(5)][random.randrange(2)] += 0.002
    assert mcplay.check(env, Q, 0.9, alpha=alpha or one_over_n, method="first-visit").ok is False


def cliff_walk(actions):
    env, moves = mcplay.Recorder(gym.make("CliffWalking-v1")), iter(actions)
    return env, lambda env: play(env, lambda s: next(moves))


PATH = [0, *[1] * 11, 2]


def test_the_last_visit_on_the_cliff():
    env, playing = cliff_walk([*PATH, *PATH, 3, 3, *PATH])
    Q = on_policy(env, 3, 1, np.zeros((48, 4)), visits=last_visits, playing=playing)
    report = mcplay.check(env, Q)
    assert not report.ok
    assert [report.verdict, *report.details[:2]] == [
        "Your Q is the last-visit average.",
        "In episode 3, (36, left) is visited twice: the first return is -15 and you kept -14.",
        "A 'seen' set in a backward loop does this.",
    ]


def test_a_mistake_is_shown_where_it_changes_a_number():
    env = mcplay.Recorder(gym.make("FrozenLake-v1", desc=["SFFG", "HFFF"], is_slippery=False))
    moves = iter([3, 3, 1, 3, 3, 2, 2, 2])  # up twice and into the hole, then up twice and home
    Q = on_policy(env, 2, 0.5, np.zeros((8, 4)), visits=last_visits,
                  playing=lambda env: play(env, lambda s: next(moves)))  # fmt: skip
    assert mcplay.check(env, Q, 0.5).details[0] == (
        "In episode 2, (0, up) is visited twice: the first return is 0.0625 and you kept 0.125."
    )


def test_an_unknown_mistake_is_worked_out_by_hand():
    env, playing = cliff_walk(PATH * 2)
    Q = on_policy(env, 2, 0.5, np.zeros((48, 4)), playing=playing)
    Q[[24, 34], 1] = 7
    report = mcplay.check(env, Q, 0.5, alpha=one_over_n, method="first-visit")
    assert (report.ok, report.matches) == (False, [])
    assert report.details == [
        "The simplest entry that differs is (34, right).",
        "  Episode 1, t = 11: G = -1 + 0.5 × -1 = -1.5.",
        "  Episode 2, t = 11: G = -1 + 0.5 × -1 = -1.5.",
        "The average of 2 returns is -1.5. You have 7.",
    ]


def test_an_empty_table_does_not_pass_for_the_episodes_before_the_first_win():
    env = seeded(mcplay.Recorder(gym.make("FrozenLake-v1")))
    wins = [play(env, lambda s: random.randrange(4))[-1][2] for _ in range(300)]
    assert wins.index(1) > 10
    assert not mcplay.check(env, np.zeros((16, 4))).ok


@pytest.mark.parametrize(
    ("played", "stated", "remark"),
    [
        (0.2, 0.2, ""),
        (0.8, 0.2, "does not fit"),
        (0, 0.2, "always greedy"),
        (0, None, "always greedy"),
        (0, 0, ""),
        (0, 1e-4, ""),
    ],
)
def test_exploration(blackjack, played, stated, remark):
    Q = table()
    on_policy(blackjack, 3_000, 1, Q, playing=lambda env: play(env, greedy_or_not(Q, played)))
    report = mcplay.check(blackjack, Q, epsilon=stated)
    assert report.ok
    assert report.result == ("see the play" if remark else "correct so far")
    assert [remark in text for text in report.play] == ([True] if remark else [])


@pytest.mark.parametrize(("stated", "remarks"), [(10, 0), (1_000, 1)])
def test_exploration_that_falls_with_visits(env, stated, remarks):
    Q, N = table(), np.zeros(8)

    def choose(s):
        N[s] += 1
        return greedy_or_not(Q, 10 / (9 + N[s]))(s)

    on_policy(env, 300, Q=Q, playing=lambda env: play(env, choose))
    assert len(mcplay.check(env, Q, 0.9, n0=stated).play) == remarks


def test_play_that_is_not_the_stated_behaviour(env):
    (remark,) = mcplay.check(env, on_policy(env), 0.9, behavior=lambda s: [0.9, 0.1]).play
    assert "does not fit the stated behaviour" in remark


def test_a_seed_at_every_reset(env):
    Q = on_policy(env, playing=lambda env: play(env, start=lambda: env.reset(seed=1)))
    assert "seed only once" in mcplay.check(env, Q, 0.9).play[0]


def test_play_that_tries_actions_by_breaking_ties_is_not_said_never_to_explore(blackjack):
    Q = table()

    def choose(s):
        return random.choice(np.flatnonzero(Q[s] == Q[s].max()))

    on_policy(blackjack, 1_000, 1, Q, playing=lambda env: play(env, choose))
    (remark,) = mcplay.check(blackjack, Q).play
    assert "always greedy" in remark and "never explores" not in remark
    assert mcplay.check(blackjack, Q, epsilon=0).play == []


def test_states_that_come_only_once_show_nothing_of_exploring():
    log, Q = mcplay.Recorder(), np.zeros((200, 2))
    for state in range(200):
        Q[state, state % 2] = reward = random.random() - 1
        log.add(state, state % 2, reward, "out", True)
    assert mcplay.check(log, Q).play == []
