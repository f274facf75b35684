"""The optimal way, for an agent that goes on exploring."""

import itertools

import numpy as np
import pytest

import mcplay
from mcplay.catalog import get_game
from mcplay.mdp.policy import deterministic, soften
from mcplay.solver.exploring import optimal_way_while_exploring
from mcplay.solver.scoring import exact_value


def test_on_the_cliff_it_keeps_to_the_edge_and_is_careful_off_it():
    game = get_game("cliff")
    policy = optimal_way_while_exploring(game, 0.1)
    assert exact_value(game, deterministic(policy.argmax(axis=1), 4)) == -13
    assert exact_value(game, policy) == pytest.approx(-46, abs=0.5)  # what Q-learning earns there


@pytest.mark.parametrize("seed", range(20))
def test_it_is_the_best_of_all_tables_that_are_optimal_from_the_start(seed):
    rng = np.random.default_rng(seed)
    following, reward = rng.integers(0, 5, (5, 2)).tolist(), rng.normal(size=(5, 2)).tolist()

    def rules(s, a):
        return [(0.8, following[s][a], reward[s][a]), (0.2, None, 0)]

    game = mcplay.game(rules, start=0, actions=[0, 1])
    tables = [
        deterministic(np.array(actions), 2)
        for actions in itertools.product(range(2), repeat=game.shape[0])
    ]
    values = np.array([exact_value(game, table) for table in tables])
    optimal = itertools.compress(tables, values > values.max() - 1e-9)
    best = max(exact_value(game, soften(table, 0.5, game.legal)) for table in optimal)
    assert exact_value(game, optimal_way_while_exploring(game, 0.5)) == pytest.approx(best)
