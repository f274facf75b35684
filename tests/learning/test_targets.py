"""How well the defaults learn. They were tuned on seeds below 200; these are from 1000 up."""

import math
from statistics import median

import pytest

import mcplay
from mcplay.catalog import get_game
from mcplay.games.registry import BUILT_IN
from mcplay.learning.defaults import default_episodes, settings_for
from mcplay.learning.methods import METHODS
from tests.course_games import mostly, target
from tests.environments import stepped
from tests.marks import heavy

pytestmark = heavy
BLACKJACK = -0.04311311


def value(game, method, episodes, seed, **settings):
    score = mcplay.score(mcplay.train(game, method, episodes, seed=1000 + seed, **settings))
    return score.value if score.finishes else -math.inf


def values(game, method, episodes=None, seeds=20, **settings):
    """Worst first."""
    return sorted(value(game, method, episodes, seed, **settings) for seed in range(seeds))


def median_reaches(least, game, method, episodes=None, seeds=20):
    return mostly(lambda seed: value(game, method, episodes, seed) >= least, range(seeds))


@pytest.mark.parametrize(
    ("method", "episodes", "regret"),
    [
        ("on-policy", 1e6, 0.0025),
        ("exploring-starts", 1e6, 0.001),
        ("off-policy", 1e6, 0.001),
        ("focused", 1e5, 0.0015),
        ("sarsa", 1e6, 0.0031),
        ("q-learning", 1e6, 0.0009),
    ],
)
def test_blackjack(method, episodes, regret):
    assert median_reaches(BLACKJACK - regret, "blackjack", method, episodes)


def test_focused_starts_are_worth_three_times_as_many_plain_ones():
    focused = median(values("blackjack", "focused", 1e5, seeds=60))
    assert focused >= median(values("blackjack", "exploring-starts", 3e5, seeds=60))


@pytest.mark.parametrize(
    ("method", "most"),
    [("on-policy", 0.025), ("exploring-starts", 0.005), ("sarsa", 0.033), ("q-learning", 0.018)],
)
def test_easy21(method, most):
    assert median_reaches((1 - most) * 0.06307606, "easy21", method, seeds=5)


@pytest.mark.parametrize(
    ("game", "method"),
    [
        (game, method)
        for game in ("cliff", "cliff-slippery", "FrozenLake-v1", "Taxi")
        for method in METHODS
        if target(game, method)
    ],
)
def test_the_median_shortfall(game, method):
    best = mcplay.solve(game).value
    assert median_reaches(best - target(game, method) * abs(best) - 1e-9, game, method, seeds=3)


@pytest.mark.parametrize(("method", "most"), [("q-learning", 0.1), ("sarsa", 0.35)])
def test_a_short_run_on_the_slippery_cliff(method, most):
    assert median_reaches(-64.70918 * (1 + most), "cliff-slippery", method, 2000)


@pytest.mark.parametrize("game", BUILT_IN)
def test_the_default_method_ends_with_a_policy_that_finishes(game):
    episodes = min(default_episodes(get_game(game)), 500_000)  # a racetrack's millions take seconds
    assert value(game, "on-policy", episodes, seed=0) > -100


def test_a_stepped_game_is_learned():
    agent = mcplay.train(stepped("FrozenLake-v1", is_slippery=False), episodes=4000, seed=1000)
    assert mcplay.score(agent).value == 1


@pytest.mark.parametrize("method", ["on-policy", "sarsa", "q-learning"])
def test_what_a_stepped_game_gets_by_default_learns_a_game_where_every_step_costs(method):
    """Tried on the game's table, where the same rules run a hundred times as fast."""
    options = vars(settings_for(get_game(stepped("CliffWalking-v1")), method=method))
    names = ("gamma", "score_gamma", "recency", "epsilon", "cuts")
    options = {name: options[name] for name in names if METHODS[method].has(name)}
    assert values("cliff", method, 20_000, seeds=10, **options)[0] >= -19


def test_the_textbook_fails_where_the_book_does():
    assert values("cliff", "off-policy", 1000, seeds=5, textbook=True)[-1] == -math.inf
    assert median(values("cliff", "exploring-starts", 5000, textbook=True)) < -13


def test_example_6_6_q_learning_finds_the_edge_but_earns_less_than_sarsa():
    def runs(method):
        return [
            mcplay.train("cliff", method, 500, textbook=True, seed=s) for s in range(1000, 1020)
        ]

    sarsa, q_learning = runs("sarsa"), runs("q-learning")
    assert {mcplay.score(agent).value for agent in q_learning} == {-13}
    assert -60 < median(agent.curve.reward[-1] for agent in q_learning) < -40  # the book: about -50
    assert -32 < median(agent.curve.reward[-1] for agent in sarsa) < -20  # about -25
