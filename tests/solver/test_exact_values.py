"""Expected values are from the book, from closed forms, or from a separate dynamic program."""

from fractions import Fraction

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.envs.toy_text.frozen_lake import FrozenLakeEnv, generate_random_map

import mcplay
from mcplay import McplayError
from mcplay.catalog import get_game
from mcplay.mdp.game import Game
from mcplay.mdp.outcomes import OutcomeTable
from mcplay.mdp.policy import uniform
from mcplay.mdp.space import Space
from mcplay.solver.optimum import built_in_policy
from mcplay.solver.scoring import exact_value, expected_visits, mistakes
from tests.environments import Tabular, corridor

UP, RIGHT, DOWN, LEFT = range(4)


def game_of(n_states, n_actions, outcomes, time_limit=None):
    table = OutcomeTable.explore({0: 1.0}, n_actions, outcomes, int)
    return Game("test", Space.of(n_states), Space.of(n_actions), table, time_limit)


@pytest.mark.parametrize(
    ("policy", "values"),
    [
        ("optimal", (-0.04311311, -0.04655598, -0.02572918)),
        ("stick-20", (-0.35011115, -0.35355402, -0.33272722)),
        ("dealer", (-0.07585166, -0.07929453, -0.05846774)),
        ("random", (-0.39417456, -0.39589599, -0.38548260)),
    ],
)
def test_blackjack_policies(policy, values):
    games = ("blackjack", "blackjack-plain", "blackjack-natural")
    assert [mcplay.score(policy, game).value for game in games] == pytest.approx(values, abs=1e-8)


@pytest.mark.parametrize(
    ("game", "value", "digits"),
    [
        ("blackjack", -0.04311311, 8),
        ("cliff", -13, 9),
        ("cliff-slippery", -64.70918, 5),
        ("one-state", 1, 9),
        ("FrozenLake-v1", 0.744190, 6),
        ("FrozenLake8x8-v1", 0.913220, 6),
        ("Taxi", 7.93, 9),
    ],
)
def test_optimal_values(game, value, digits):
    assert round(mcplay.solve(game).value, digits) == value


def test_the_optimal_blackjack_policy_is_the_books_figure_5_2():
    solution = mcplay.solve("blackjack")
    hard, soft = (17, 13, 13, 12, 12, 12, 17, 17, 17, 17), (19, *[18] * 7, 19, 19)
    for is_soft, lowest_sticks in enumerate((hard, soft)):
        for dealer, lowest in enumerate(lowest_sticks, 1):
            for total in range(12 if is_soft else 4, 22):
                assert solution.act((total, dealer, is_soft)) == (total < lowest)
    assert round(np.ptp(solution.q[12, 4, 0]), 4) == 0.0025
    assert round(np.ptp(solution.q[16, 10, 0]), 4) == 0.0065


def test_the_cliffs_first_move():
    assert mcplay.solve("cliff").q[36].tolist() == [-13, -113, -14, -14]
    assert np.isnan(mcplay.solve("cliff").v[37:]).all()
    assert mcplay.solve("cliff-slippery").act(36) == LEFT


def path_along(row):
    return lambda s: DOWN if s % 12 == 11 or s // 12 < row else RIGHT if s // 12 == row else UP


def test_stochastic_policies_on_the_cliff():
    assert round(mcplay.score("random", "cliff").value, 2) == -65_375.13
    assert [mcplay.score(path_along(row), "cliff").value for row in range(3)] == [-17, -15, -13]


@pytest.mark.parametrize(
    ("name", "epsilon", "value", "digits"),
    [
        ("blackjack", 0.1, -0.07953, 5),
        ("blackjack", 0.3, -0.14971, 5),
        ("cliff", 0.1, -20.7077, 4),
        ("cliff", 0.3, -38.8969, 4),
    ],
)
def test_the_best_epsilon_greedy_policy(name, epsilon, value, digits):
    """Policy iteration among ε-greedy policies, with the exact Q that a prediction shows."""
    actions, before = np.asarray(mcplay.solve(name).q).argmax(-1), None
    while not np.array_equal(actions, before):
        q = mcplay.predict(name, actions, epsilon=epsilon, episodes=1).q.exact
        actions, before = np.asarray(q).argmax(-1), actions
    assert round(mcplay.score(actions, name, epsilon=epsilon).value, digits) == value


@pytest.mark.parametrize("gamma", [0, 0.5, 0.9, 0.999])
def test_discounting(gamma):
    cliff = get_game("cliff")
    assert mcplay.solve(cliff, gamma).value == pytest.approx(-(1 - gamma**13) / (1 - gamma))
    stuck = built_in_policy(cliff, "always-left")
    assert exact_value(cliff, stuck, gamma) == pytest.approx(-1 / (1 - gamma))


def test_a_policy_that_may_never_finish_has_no_value():
    score = mcplay.score("always-left", "cliff")
    assert (score.value, score.finishes, score.regret, score.optimal_value) == (
        None,
        False,
        None,
        -13,
    )
    trap = {0: {0: [(0.999, 0, 1, True), (0.001, 1, 0, False)]}, 1: {0: [(1, 1, -1, False)]}}
    assert not mcplay.score("random", Tabular(trap)).finishes


def test_a_loop_that_is_never_reached_does_no_harm():
    assert mcplay.score(lambda s: UP if s < 12 else path_along(2)(s), "cliff").value == -13


@pytest.mark.parametrize("length", [12, 400])
def test_a_policy_that_almost_never_finishes_keeps_its_digits(length):
    """`length` successes in a row, each with chance p, take (p^-length - 1) / (1 - p) tries."""
    p = Fraction(1, 100) if length == 12 else Fraction(7, 8)
    game = game_of(
        length,
        1,
        lambda s, _: [(float(p), s + 1 if s + 1 < length else None, -1), (float(1 - p), 0, -1)],
    )
    expected = -float((p**-length - 1) / (1 - p))
    assert mcplay.score("random", game).value == pytest.approx(expected, rel=1e-9)


def test_a_rare_way_out_of_the_cliff_does_not_look_like_a_profit():
    assert mcplay.score("always-left", "cliff", epsilon=0.1).value < -(40**11)


@pytest.mark.parametrize("limit", [1, 7, 10**9])
def test_a_time_limit_ends_a_policy_that_would_not(limit):
    env = gym.wrappers.TimeLimit(corridor(5), limit)
    score = mcplay.score(lambda _: 0, env)
    assert (score.value, score.optimal_value) == (-limit, -min(limit, 5))


def test_a_loop_that_pays_has_no_optimum():
    env = Tabular({0: {0: [(1, 0, 0, True)], 1: [(1, 0, 1, False)]}})
    with pytest.raises(McplayError, match="no optimum"):
        mcplay.solve(env)
    assert mcplay.solve(env, gamma=0.9).value == pytest.approx(10)


def test_dawdling_for_free_is_not_taken_for_optimal():
    assert mcplay.solve(FrozenLakeEnv()).value == pytest.approx(14 / 17)
    assert mcplay.score("optimal", gym.make("FrozenLake-v1", is_slippery=False)).value == 1
    for seed in range(60):  # on some maps, rounding makes one way to dawdle look better
        lake = FrozenLakeEnv(desc=generate_random_map(8, 0.9, seed))
        assert mcplay.score("optimal", lake).regret == 0


@pytest.mark.parametrize("gamma", [0.9, 1])
@pytest.mark.parametrize("seed", range(5))
def test_random_games_against_plain_value_iteration(seed, gamma):
    luck = np.random.default_rng(seed)
    P = [
        [
            [(0.2, None, luck.normal())]
            + [(0.8 * p, int(luck.integers(6)), luck.normal()) for p in luck.dirichlet([1, 1])]
            for _ in range(3)
        ]
        for _ in range(6)
    ]
    v = dict.fromkeys([*range(6), None], 0.0)
    for _ in range(150):
        v |= {
            s: max(sum(p * (r + gamma * v[t]) for p, t, r in row) for row in P[s]) for s in range(6)
        }
    game = game_of(6, 3, lambda s, a: P[s][a])
    assert mcplay.solve(game, gamma).value == pytest.approx(v[0], abs=1e-9)


def test_a_long_game_with_no_way_back():
    length = 20_000
    game = game_of(length, 2, lambda s, a: [(1, s + a + 1 if s + a + 1 < length else None, -1)])
    assert game.table.longest == length
    assert mcplay.solve(game).value == -length / 2


@pytest.mark.parametrize("policy", ["dealer", "stick-20"])
def test_the_costs_of_a_policys_mistakes_sum_to_its_regret(policy):
    game = get_game("blackjack")
    costs = [mistake.cost for mistake in mistakes(game, built_in_policy(game, policy))]
    assert costs == sorted(costs, reverse=True)
    assert sum(costs) == pytest.approx(mcplay.score(policy, game).regret, abs=1e-8)


def test_mistakes_of_a_slow_policy_still_sum_to_its_regret():
    game = get_game("cliff")
    assert expected_visits(game, uniform(game))[0].sum() == pytest.approx(6453, abs=0.5)
    cost = sum(mistake.cost for mistake in mistakes(game, uniform(game)))
    assert cost == pytest.approx(65_375.13 - 13, abs=0.01)
