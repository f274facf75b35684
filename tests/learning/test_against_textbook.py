"""The compiled rules beside the plain ones of mcplay.textbook, on the same episodes."""

from collections import Counter

import numpy as np
import pytest

import mcplay
from mcplay import textbook
from mcplay.catalog import get_game
from mcplay.learning.alias_table import alias_table_for
from mcplay.learning.methods import METHODS
from mcplay.learning.settings import ESTIMATORS
from mcplay.runs.run import Run
from mcplay.textbook import importance_sampling
from tests.environments import Tabular

BEHAVIOR = [[0.2, 0.8], [0.6, 0.4], [0.5, 0.5]]
TARGET = np.tile([[0.3, 0.7, 0, 0], [1, 0, 0, 0], [0.5, 0.5, 0, 0]], (16, 1))
POLICIES = {"pi": lambda A, S: TARGET[S, A], "b": lambda A, S: BEHAVIOR[S][A]}


@pytest.fixture(scope="module")
def episodes():
    """Over few pairs, so that most come more than once."""
    luck = np.random.default_rng(0)
    return [
        [
            (s, a, luck.normal(1), BEHAVIOR[s][a])
            for s, a in luck.integers((3, 2), size=(luck.integers(1, 9), 2)).tolist()
        ]
        for _ in range(60)
    ]


def taught(learner, episodes):
    for episode in episodes:
        if not hasattr(learner, "learn_step"):
            learner.learn([step[:3] for step in episode])
            continue
        for step, after in zip(episode, [*episode[1:], (None, None)], strict=True):
            learner.choose = lambda _, action=after[1]: action  # Sarsa's next action is given too
            learner.learn_step(*step[:3], after[0])
    return learner


def plain(game, method, gamma, visits="first", epsilon=0.1):
    env = mcplay.make(game)
    return {
        "on-policy": textbook.OnPolicyControl(env, None, gamma, visits=visits),
        "exploring-starts": textbook.ExploringStarts(env, None, gamma),
        "focused": textbook.ExploringStarts(env, None, gamma),
        "off-policy": textbook.OffPolicyControl(env, None, gamma, epsilon),
        "sarsa": textbook.Sarsa(env, None, gamma, alpha=0.5),
        "q-learning": textbook.QLearning(env, None, gamma, alpha=0.5),
        "expected-sarsa": textbook.ExpectedSarsa(env, None, gamma, epsilon, alpha=0.5),
    }[method]


def rows(q, count):
    return np.array([list(q[s].values()) for s in range(count)])


@pytest.mark.parametrize("gamma", [0, 0.8, 1])
@pytest.mark.parametrize(
    ("method", "own"), [("on-policy", {"visits": "every"}), *((method, {}) for method in METHODS)]
)
def test_control_on_given_episodes(episodes, method, own, gamma):
    learned = mcplay.learn_from("cliff", episodes, method=method, gamma=gamma, **own)
    learner = plain("cliff", method, gamma, **own)
    learner.b = POLICIES["b"]
    assert learned.q[:37] == pytest.approx(rows(taught(learner, episodes).q, 37))


@pytest.mark.parametrize("gamma", [0, 0.8, 1])
@pytest.mark.parametrize("visits", ["first", "every"])
@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_prediction_on_given_episodes(episodes, estimator, visits, gamma):
    options = {"gamma": gamma, "visits": visits}
    learned = mcplay.learn_from("cliff", episodes, target=TARGET, estimator=estimator, **options)
    options["estimator"] = getattr(importance_sampling, estimator.replace("-", "_"))
    book = taught(textbook.ImportanceSampling(None, None, **POLICIES, **options), episodes)
    for table, expected in ((learned.v, book.v), (learned.q, book.q)):
        assert {key: table[key] for key in expected} == pytest.approx(expected)
        assert np.isfinite(table).sum() == len(expected) > 0


@pytest.mark.parametrize("gamma", [0.8, 1])
def test_the_two_boxes_of_prediction(episodes, gamma):
    env = mcplay.make("cliff")
    book = taught(textbook.FirstVisitPrediction(env, None, gamma=gamma), episodes)
    as_played = [[(*step[:3], 0.25) for step in episode] for episode in episodes]
    learned = mcplay.learn_from("cliff", as_played, target="random", gamma=gamma)
    assert learned.v[:3] == pytest.approx([book.v[s] for s in range(3)])
    assert learned.q[:3, :2] == pytest.approx(rows(book.q, 3)[:, :2])

    book = taught(textbook.OffPolicyPrediction(env, None, **POLICIES, gamma=gamma), episodes)
    learned = mcplay.learn_from("cliff", episodes, target=TARGET, gamma=gamma, visits="every")
    assert learned.q[:3, :2] == pytest.approx(rows(book.q, 3)[:, :2])


def played(run, count):
    return [
        [(step.observation, step.action, step.reward, step.chance) for step in run.step().steps]
        for _ in range(count)
    ]


@pytest.mark.parametrize("method", METHODS)
def test_textbook_training_is_the_books_rule_on_the_episodes_that_it_played(method):
    luck = np.random.default_rng(1)
    P = {
        s: {
            a: [(0.25, int(luck.integers(4)), luck.normal(), i == 0) for i in range(4)]
            for a in range(3)
        }
        for s in range(4)
    }
    run = Run.new(get_game(Tabular(P)), method=method, textbook=True)
    episodes = played(run, 200)
    learner = plain(run.game, method, 1, epsilon=run.settings.epsilon)
    assert run.q == pytest.approx(rows(taught(learner, episodes).q, 4))
    assert run.steps == sum(map(len, episodes))


def test_actions_are_epsilon_greedy_and_their_chances_are_as_when_taken():
    run, seen = Run.new(get_game("blackjack"), method="off-policy", epsilon=0.4), Counter()
    for _ in range(1500):
        q = run.q.copy()
        for step in run.step().steps:
            row = q[step.observation]
            expected = 0.5 if row[0] == row[1] else 0.8 if step.action == row.argmax() else 0.2
            assert step.chance == pytest.approx(expected)
            seen[expected] += 1
    assert seen[0.2] / (seen[0.2] + seen[0.8]) == pytest.approx(0.2, abs=0.04)


@pytest.mark.parametrize("method", ["exploring-starts", "focused"])
def test_starts_cover_every_pair_that_play_can_meet_and_no_other(method):
    run = Run.new(get_game("cliff"), method=method, max_steps=1).play(4000)
    assert (run.counts[:37] > 0).all()
    assert not run.counts[37:].any()


@pytest.mark.parametrize("name", ["blackjack-natural", "cliff-slippery", "one-state"])
def test_the_alias_tables_give_each_outcome_its_chance(name):
    table = get_game(name).table
    drawn = alias_table_for(table)
    sizes = np.diff(drawn.first.astype(int))
    column, keep = 1 / np.repeat(sizes, sizes), drawn.outcomes["keep"] / 2**32
    chances = column * keep + np.bincount(drawn.outcomes["alias"], column * (1 - keep), len(keep))
    assert chances == pytest.approx([*table.chance, *table.start[table.start > 0]], abs=1e-9)
