"""Scaling a game's rewards scales every figure, and changes no verdict."""

import gymnasium as gym
import numpy as np
import pytest

import mcplay
from mcplay.solver.exploring import best_while_exploring
from mcplay.solver.scoring import mistakes
from mcplay.solver.statistics import Mean
from mcplay.words import amount, number
from tests.solver.test_time_limit import as_game


def scaled(name, scale, limit):
    P = {
        s: {a: [(p, to, r * scale, end) for p, to, r, end in each] for a, each in row.items()}
        for s, row in gym.make(name).unwrapped.P.items()
    }
    return as_game(P, limit)


@pytest.mark.parametrize("scale", [1e-9, 3e-14, 7e12])
@pytest.mark.parametrize(
    ("name", "limit"), [("FrozenLake-v1", 100), ("FrozenLake-v1", None), ("CliffWalking-v1", None)]
)
def test_figures_scale_with_the_rewards(name, limit, scale):
    def figures(scale):
        game = scaled(name, scale, limit)
        (grade,) = mcplay.grade("random", game)
        score, best = grade.score, mcplay.score("optimal", game)
        found = [score.value, score.regret, score.clock_regret, best.regret]
        found += [best_while_exploring(game, 0.1)[0], *sorted(m.cost for m in grade.mistakes)]
        return np.array(found) / scale

    assert figures(scale) == pytest.approx(figures(1), rel=1e-6, abs=1e-9)


@pytest.mark.parametrize(("worse", "better"), [(0, 1e-9), (1e9, 1e9 + 1), (-1e15, 0)])
def test_the_worse_of_two_rewards_has_regret(worse, better):
    game = as_game({0: {0: [(1.0, 0, worse, True)], 1: [(1.0, 0, better, True)]}}, None)
    assert mcplay.score(lambda _: 0, game).regret / (better - worse) == pytest.approx(1)
    assert len(mistakes(game, np.array([[1.0, 0.0]]))) == 1


def test_a_tiny_number_is_shown_and_rounding_is_not():
    assert (number(1e-9), amount(-2.5e-10, signed=True)) == ("1e-09", "-2.5e-10")
    assert (number(0.1 + 0.2 - 0.3), amount(0.1 + 0.2 - 0.3)) == ("0.0000", "0")
    assert Mean.of(np.array([1e-12, 3e-12])).mean == 2e-12


@pytest.mark.parametrize("unit", [1e-12, 1, 1e9])
def test_a_mean_is_rounded_at_the_games_scale(unit):
    table = as_game({0: {0: [(1.0, 0, 0, True)], 1: [(1.0, 0, unit, True)]}}, None).table
    assert Mean.of(np.array([0.1 + 0.2 - 0.3, 0]) * unit, table) == (0, 0, 0)
    assert Mean.of(np.array([1e-6, 3e-6]) * unit, table).mean / unit == pytest.approx(2e-6)
