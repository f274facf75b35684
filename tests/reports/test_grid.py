"""What a cell says, and which mark it bears."""

from dataclasses import replace

import numpy as np
import pytest

import mcplay
from mcplay.reports.grid import Grid, Mark, fitted
from mcplay.reports.verdict import verdict
from mcplay.runs.q_table import QTable

UP, RIGHT, DOWN, LEFT = range(4)


def walker(method, **turns):
    """On the cliff, with ε = 0.1: it leaves the edge at once, and follows the middle row."""
    table = mcplay.train("cliff", method, 1, epsilon=0.1).run.table()
    actions = np.repeat([RIGHT, RIGHT, UP, UP], 12)
    actions[[11, 23, 35]] = DOWN
    for square, action in turns.items():
        actions[int(square.removeprefix("at_"))] = action
    return replace(table, actions=actions, visited=np.ones(48, bool))


def test_leaving_the_edge_suits_an_agent_that_explores_and_no_other():
    assert Grid.of(walker("sarsa")).mark(25) == Mark.EXPLORING
    assert verdict(walker("sarsa"), 25).startswith("Correct while it explores, at ε = 0.1.")
    assert Grid.of(walker("q-learning")).mark(25) == Mark.WRONG


def test_too_much_caution_is_told_from_walking_backwards():
    table = walker("sarsa", at_12=UP, at_16=LEFT, at_15=UP)
    assert (Grid.of(table).mark(12), Grid.of(table).mark(16)) == (Mark.EXPLORING, Mark.WRONG)
    assert "it beats “down”, but “right” is better" in verdict(table, 12)
    assert verdict(table, 16).startswith("Wrong")


@pytest.mark.parametrize("scale", [1e-6, 1, 1e6])
def test_a_near_tie_is_at_the_games_own_scale(scale):
    def bet(state, action):
        win = (0.75, 0.745, 0.5)[action]
        return [(win, None, scale), (1 - win, None, -scale)]

    game = mcplay.game(bet, start=0, actions=3)
    marks = [Grid.of(QTable.of(game, choice, "")).mark(0) for choice in np.eye(3)]
    assert marks == [Mark.NONE, Mark.NEAR_TIE, Mark.WRONG]


def test_a_listed_game_has_rows_of_plain_text():
    game = mcplay.game(lambda _, move: [(1, None, len(move))], start=0, actions=["go", "wait"])
    grid = Grid.of(QTable.of(game, [[5, 4]], ""))
    assert grid.columns() == ["state", "best", "go", "wait"]
    assert list(grid.rows(grid.listed, most_actions=1)) == [["state 0", "go*", "5"]]


@pytest.mark.parametrize("name", ["blackjack", "blackjack-casino"])
def test_every_blackjack_table_has_the_ace_last_and_no_t(name):
    grid = Grid.of_solution(mcplay.solve(name))
    chart, codes = grid.strategy_chart()
    for panel in [*grid.game.panels, *(block.panel for block in chart)]:
        assert panel.columns[-2:] == ("10", "A") and "T,T" not in panel.rows
        assert " v A" in grid.game.describe(panel.cells[0, -1])
    assert codes["S"] == grid.game.action_name(0) == "stick"


def test_casino_policies_may_stand_or_stick():
    policies = "always-stand", "always-stick", lambda _: "stand"
    assert len({mcplay.score(policy, "blackjack-casino").value for policy in policies}) == 1


def test_a_value_keeps_as_many_digits_as_fit():
    assert [fitted(value, 4) for value in (-13, 0.5432, -557.2, -1700)] == [
        "-13",
        "0.54",
        "-557",
        "-2k",
    ]


def test_no_move_into_a_wall_suits_exploring():
    for seed in range(10):
        table = mcplay.train("cliff", episodes=200, gamma=0.9, seed=seed).run.table()
        for square in np.flatnonzero(Grid.of(table).marks == Mark.EXPLORING):
            row, column = divmod(square, 12)
            walls = {UP: row == 0, RIGHT: column == 11, DOWN: row == 3, LEFT: column == 0}
            assert not walls[table.actions[square]]
