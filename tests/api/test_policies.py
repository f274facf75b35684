"""Policies and tables that are given as Python objects."""

import random
from collections import defaultdict

import numpy as np
import pytest

import mcplay
from mcplay import McplayError
from tests.environments import Doors, Tabular
from tests.storage.tables.samples import STATES, best, wrong_states


@pytest.mark.parametrize("game", ["blackjack", "one-state", "Taxi"])
def test_a_function_that_draws_its_action_is_refused(game):
    luck = random.Random(0)
    with pytest.raises(McplayError, match=r"different answers.*epsilon="):
        mcplay.score(lambda _: luck.randrange(2) if luck.random() < 0.01 else 0, game)


def test_a_students_q_in_each_usual_form():
    q = defaultdict(lambda: np.zeros(2))
    for state in STATES:
        q[state][:] = -0.5
        q[state][best(*state)] = 0.25
    array = np.zeros((32, 11, 2, 2))
    for (total, dealer, soft), values in q.items():
        array[total, dealer, int(soft)] = values
    forms = (
        q,
        array,
        array.tolist(),
        {(state, action): q[state][action] for state in STATES for action in (0, 1)},
        {state: values.argmax() for state, values in q.items()},
    )
    for form in forms:
        assert mcplay.score(form, "blackjack").regret == 0
        assert wrong_states(mcplay.import_table(form)) == []
    assert len(q) == len(STATES)


def test_a_dict_of_chances_is_not_made_greedy():
    chances = {state: [0.5, 0.5] for state in STATES}
    assert mcplay.score(chances, "blackjack") == mcplay.score("random", "blackjack")


def test_a_q_table_with_offset_actions():
    env = Tabular({0: {a: [(1, 0, 3 * (a == 0), True)] for a in (-1, 0, 1)}})
    assert mcplay.score(mcplay.train(env, "exploring-starts", 50).q, env).value == 3
    assert mcplay.score(mcplay.train(Doors(), episodes=2000, epsilon=1).q, Doors()).value == 1


@pytest.mark.parametrize(
    "call",
    [
        lambda agent: mcplay.grade([agent]),
        lambda agent: mcplay.grade(agent),
        lambda agent: mcplay.export(mcplay.solve("cliff"), "curve.csv", "curve"),
        lambda agent: mcplay.export("q.csv", agent),
        lambda agent: mcplay.export(agent, None),
        lambda agent: mcplay.import_table(agent, "cliff"),
        lambda agent: mcplay.score(None, "cliff"),
        lambda agent: mcplay.figure("policy", save=agent.q),
        lambda agent: mcplay.load(agent),
        lambda agent: agent.save(3),
    ],
)
def test_the_wrong_kind_of_thing_is_refused(call):
    with pytest.raises(McplayError):
        call(mcplay.train("cliff", episodes=1))
