"""Small games, worked out by hand."""

import numpy as np
import pytest

import mcplay
from mcplay import McplayError
from mcplay.mdp.outcomes import END, OutcomeTable
from mcplay.mdp.policy import uniform
from mcplay.solver.exploring import best_while_exploring
from mcplay.solver.scoring import exact_value, mistakes
from tests.environments import Tabular
from tests.small_games import gaps_of
from tests.solver.test_exact_values import game_of


def test_an_absorbing_goal_is_an_end():
    P = {
        0: {0: [(1, 1, 10, False)], 1: [(1, 2, -10, True)]},
        1: {0: [(1, 1, 0, False)], 1: [(1, 1, 0, False)]},
        2: {0: [(1, 2, 0, True)], 1: [(1, 2, 0, True)]},
    }
    solution = mcplay.solve(Tabular(P))
    assert (solution.value, solution.act(0), solution.game.live.tolist()) == (10, 0, [0])
    assert mcplay.score("random", Tabular(P)).value == 0


def test_a_table_that_is_given_whole_keeps_its_states_numbers():
    columns = {"pair": [0, 1], "chance": [1.0, 1.0], "next": [1, 1], "reward": [10.0, 0.0]}
    columns = {name: np.array(column) for name, column in columns.items()}
    table = OutcomeTable(1, np.array([1.0, 0]), np.array([0, 1]), **columns)
    assert (table.next.tolist(), table.longest) == ([END, END], 1)
    assert table.trimmed().observed.tolist() == [0]
    assert OutcomeTable.reached(1, np.array([1.0, 0]), **columns).next.tolist() == [END]


def costly_steps(state, action):
    """Action 0 is never legal, and would look free. 1 moves on for -1, and 2 stays for -2."""
    return [[], [(1, state + 1 if state < 2 else None, -1)], [(1, state, -2)]][action]


@pytest.mark.parametrize("limit", [None, 1000])
def test_illegal_actions_are_never_chosen_or_explored(limit):
    game = game_of(3, 3, costly_steps, limit)
    solution = mcplay.solve(game)
    assert (solution.value, solution.actions.tolist()) == (-3, [1, 1, 1])
    assert solution.q[0].tolist() == [-np.inf, -3, -5]
    assert solution.gaps[0].tolist() == pytest.approx([np.inf, 0, 2])
    assert mcplay.score("random", game).value == pytest.approx(-9)
    found = mistakes(game, uniform(game))
    assert [(m.action, m.better, m.cost) for m in found] == [(2, 1, pytest.approx(2))] * 3
    assert best_while_exploring(game, 0.4)[0] == pytest.approx(3 * (-1 - 2 * 0.2 / 0.8))
    with pytest.raises(McplayError, match="state 0 the policy takes 0, which is not legal"):
        exact_value(game, np.eye(3)[[0, 1, 1]])


def test_a_free_loop_is_a_mistake():
    game = game_of(1, 2, lambda _, action: [(1, None, 1)] if action else [(1, 0, 0)])
    (mistake,) = mistakes(game, np.array([[1.0, 0]]))
    assert (mistake.action, mistake.better) == (0, 1)
    assert gaps_of(game, np.array([0]))[0] > 0


def test_a_mistake_has_the_games_own_observation():
    (grade,) = mcplay.grade("stick-20", "blackjack")
    total, dealer, soft = grade.mistakes[0].observation
    assert 12 <= total < 20 and (grade.mistakes[0].action, grade.mistakes[0].better) == (1, 0)
    assert mcplay.solve("blackjack").act((total, dealer, soft)) == 0
