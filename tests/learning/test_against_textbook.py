"""The compiled rules beside plain ones, on the same episodes."""

from collections import Counter

import numpy as np
import pytest

import mcplay
from mcplay.games.catalog import get_game
from mcplay.learning.alias_table import alias_table_for
from mcplay.learning.methods import METHODS
from mcplay.learning.settings import ESTIMATORS
from mcplay.training.run import Run
from tests.environments import Tabular
from tests.learning import textbook


@pytest.fixture(scope="module")
def episodes():
    """Over few pairs, so that most come more than once."""
    luck = np.random.default_rng(0)
    return [
        [
            (int(luck.integers(3)), int(luck.integers(2)), luck.normal(1), luck.uniform(0.2, 0.9))
            for _ in range(luck.integers(1, 9))
        ]
        for _ in range(60)
    ]


def by_the_book(episodes, shape, method, gamma, visits="first"):
    if method == "off-policy":
        return textbook.off_policy(episodes, shape, gamma)
    if method in ("sarsa", "q-learning"):
        return textbook.one_step(episodes, shape, gamma, 0.5, method)
    return textbook.on_policy(episodes, shape, gamma, visits)


@pytest.mark.parametrize("gamma", [0, 0.8, 1])
@pytest.mark.parametrize(
    ("method", "visits"),
    [("on-policy", "first"), *((method, "every") for method in METHODS)],
)
def test_control_on_given_episodes(episodes, method, visits, gamma):
    own = {} if method in ("sarsa", "q-learning") else {"visits": visits}
    learned = mcplay.learn_from("cliff", episodes, method=method, gamma=gamma, **own)
    assert learned.q == pytest.approx(by_the_book(episodes, (48, 4), method, gamma, visits))


@pytest.mark.parametrize("gamma", [0, 0.8, 1])
@pytest.mark.parametrize("visits", ["first", "every"])
@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_prediction_on_given_episodes(episodes, estimator, visits, gamma):
    target = np.tile([[0.3, 0.7, 0, 0], [1, 0, 0, 0], [0.5, 0.5, 0, 0]], (16, 1))
    learned = mcplay.learn_from(
        "cliff", episodes, target=target, estimator=estimator, gamma=gamma, visits=visits
    )
    for of_q, table in enumerate((learned.v, learned.q)):
        expected = textbook.importance_sampled(episodes, target, gamma, estimator, visits, of_q)
        assert {key: table[key] for key in expected} == pytest.approx(expected, nan_ok=True)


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
    assert run.q == pytest.approx(by_the_book(episodes, (4, 3), method, 1))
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
    dice = alias_table_for(table)
    sizes = np.diff(dice.first.astype(int))
    column, keep = 1 / np.repeat(sizes, sizes), dice.keep / 2**32
    chances = column * keep + np.bincount(dice.alias, column * (1 - keep), len(keep))
    assert chances == pytest.approx([*table.chance, *table.start[table.start > 0]], abs=1e-9)
