"""Games that are swept. Expected values are from plain value iteration and dense linear algebra."""

import subprocess
import sys

import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.linalg import spsolve

from mcplay.games.grid import GridGame, GridMap, Rewards
from mcplay.games.racetrack import Racetrack, Track
from mcplay.lazy_compiling import Loop
from mcplay.mdp.outcomes import OutcomeTable
from mcplay.mdp.policy import deterministic, soften
from mcplay.solver import control
from mcplay.solver.exploring import best_while_exploring
from mcplay.solver.optimum import NoOptimumError, solve
from mcplay.solver.scoring import exact_value, mistakes
from mcplay.solver.sweeps import Trend
from tests.solver.test_exact_values import game_of


@pytest.fixture(autouse=True)
def compiled(monkeypatch):
    monkeypatch.setattr(Loop, "steps_made", np.inf)


def field(side, obstacle, slip=0.2, **rewards):
    tiles = np.where(np.random.default_rng(1).random((side, side)) < 0.1, obstacle, ".")
    tiles[0, 0], tiles[-1, -1] = "S", "G"
    return GridGame.of("field", GridMap(tuple(map("".join, tiles)), slip, (), Rewards(**rewards)))


def by_equations(table, policy, gamma):
    """The policy's v and q."""
    goes_on, n = table.next >= 0, table.n_states
    chance = policy.ravel()[table.pair] * table.chance
    P = sparse.csc_array((chance[goes_on], (table.state[goes_on], table.next[goes_on])), (n, n))
    rewards = np.bincount(table.state, chance * table.reward)
    v = spsolve(sparse.csc_array(sparse.eye_array(n) - gamma * P), rewards)
    returns = table.reward + gamma * np.where(goes_on, v[table.next], 0)
    return v, np.bincount(table.pair, table.chance * returns).reshape(n, -1)


GAMES = {
    "walls": lambda: field(24, "#"),
    "cliffs": lambda: field(24, "C"),
    "holes": lambda: field(24, "H"),
    "lake": lambda: field(20, "H", 2 / 3, step=0, goal=1, hole=0),
    "free steps": lambda: field(24, "#", 0, step=0, goal=1),
    "huge fall": lambda: field(24, "C", 0, cliff=-1e15),
    "track": lambda: Racetrack.of(
        "track", Track((*["." * 9 + "G"] * 4, *["...." + "#" * 6] * 8, "SSSS######"))
    ),
}


@pytest.mark.parametrize("gamma", [1, 0.99, 0.5])
@pytest.mark.parametrize("name", GAMES)
def test_the_solution_is_its_own_policys_value_and_cannot_be_improved(name, gamma):
    game = GAMES[name]()
    solution, table = solve(game, gamma), game.table
    assert table.n_states > 300
    v, q = by_equations(table, deterministic(solution.state_actions, table.n_actions), gamma)
    assert solution.state_q == pytest.approx(q, rel=1e-10, abs=1e-9)
    assert q.max(axis=1) == pytest.approx(v, rel=1e-10, abs=1e-9)


@pytest.mark.parametrize("gamma", [1, 0.9])
@pytest.mark.parametrize(
    ("chances", "rewards"),
    [((0.7, 0.3), (-5, -5)), ((0.3, 0.7), (-5, -5)), ((0.7, 0.3), (-5, -9))],
    ids=["as at the start", "by other chances", "at different costs"],
)
def test_being_sent_back_to_one_of_several_starts(chances, rewards, gamma):
    def outcomes(state, action):
        risk, ahead = (0.001, 0.004)[action], state + 1 + action
        back = [(risk * p, to, r) for p, to, r in zip(chances, (0, 250), rewards, strict=True)]
        return [*back, (1 - risk, ahead if ahead < 400 else None, -1)]

    table = OutcomeTable.explore({0: 0.7, 250: 0.3}, 2, outcomes, int)
    found, actions = control.to_the_end(table, gamma)
    v, q = by_equations(table, deterministic(actions, 2), gamma)
    assert found == pytest.approx(q, rel=1e-10) and q.max(axis=1) == pytest.approx(v, rel=1e-10)


def test_a_trend_finds_where_three_slow_series_lead():
    ratios, v, trend = np.array([0.9, 0.97, 0.99]), np.zeros(3), Trend(3)
    for _ in range(8):
        before, v = v, 1 + ratios * v
        trend.jump(before, v)
    assert v == pytest.approx(1 / (1 - ratios), rel=1e-3)


@pytest.mark.parametrize("name", ["walls", "track"])
def test_plain_and_compiled_loops_agree_bit_for_bit(monkeypatch, name):
    fast = solve(GAMES[name]())
    monkeypatch.setattr(Loop, "steps_made", -np.inf)
    plain = solve(GAMES[name]())
    assert np.array_equal(plain.state_q, fast.state_q)
    assert np.array_equal(plain.actions, fast.actions)


@pytest.mark.parametrize(("epsilon", "gamma"), [(0.1, 1), (1, 1), (1, 0.9)])
def test_scores_and_mistakes_of_a_large_game(epsilon, gamma):
    game = field(50, "#")
    policy = soften(solve(game, gamma).policy, epsilon, game.legal)
    value = by_equations(game.table, policy[game.table.observed], gamma)[0][0]
    assert exact_value(game, policy, gamma) == pytest.approx(value, rel=1e-10)
    cost = sum(mistake.cost for mistake in mistakes(game, policy, gamma))
    assert cost == pytest.approx(solve(game, gamma).value - value, abs=1e-5)


def test_the_best_explorer_of_a_large_game_cannot_be_improved():
    game = field(24, "C")
    value, q = best_while_exploring(game, 0.1)
    policy = soften(deterministic(q.argmax(axis=1), 4), 0.1, game.table.legal)
    v, true_q = by_equations(game.table, policy, 1)
    assert value == pytest.approx(v[0], rel=1e-9) and q == pytest.approx(true_q, rel=1e-9)


def test_values_that_creep_are_not_taken_for_settled():
    def outcomes(state, _):
        return [(1, state + 1, 0)] if state < 400 else [(1, 399, 0), (1e-18, None, 1)]

    assert solve(game_of(401, 1, outcomes)).value == pytest.approx(1)


@pytest.mark.parametrize("side", [8, 24])
def test_a_game_with_no_optimum_says_why(side):
    for game in (field(side, "#", step=1), field(side, "C", cliff=100)):
        with pytest.raises(NoOptimumError, match="a loop pays"):
            solve(game)
    rows = ("S" + "." * side, *["." * (side + 1)] * side, "#" * (side + 1), "G" * (side + 1))
    with pytest.raises(NoOptimumError, match="sure to reach an end"):
        solve(GridGame.of("walled", GridMap(rows, 0.2)))


def test_small_games_solve_and_score_without_numba():
    program = """
import sys, mcplay
for game in ("blackjack", "cliff-slippery", "FrozenLake8x8-v1", "Taxi"):
    mcplay.solve(game), mcplay.score("random", game)
    assert "numba" not in sys.modules, game
"""
    subprocess.run([sys.executable, "-c", program], check=True)
