"""The defaults on course games. This is a sample of `python -m benchmarks.defaults`."""

import dataclasses
from functools import cache

import pytest

import mcplay
from mcplay.games.catalog import get_game
from mcplay.learning.defaults import default_episodes, settings_for
from mcplay.learning.methods import METHODS
from mcplay.learning.traits import Traits, traits_of
from tests.course_games import FIRST_UNTUNED_SEED, MOST_SHORTFALL, course_game, shortfall
from tests.environments import Tabular, corridor
from tests.marks import heavy


@cache
def game_of(kind):
    return get_game(course_game(kind, FIRST_UNTUNED_SEED))


def short_by(kind, method, episodes=None):
    agent = mcplay.train(game_of(kind), method, episodes, seed=FIRST_UNTUNED_SEED)
    return shortfall(mcplay.score(agent))


@heavy
@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("kind", ["windy grid", "four rooms", "maze", "maze, goal reward"])
def test_every_method_comes_close(kind, method):
    assert short_by(kind, method) <= MOST_SHORTFALL[method]


@heavy
@pytest.mark.parametrize("method", ["on-policy", "off-policy"])
@pytest.mark.parametrize("kind", ["cliff field", "hole field", "still holes, goal reward"])
def test_monte_carlo_finds_a_way_across_from_the_start_alone(kind, method):
    assert short_by(kind, method) <= MOST_SHORTFALL[method]


@heavy
@pytest.mark.parametrize("method", ["on-policy", "off-policy", "q-learning"])
def test_a_gambler_against_the_odds_learns_bold_play_though_a_stake_may_be_nothing(method):
    assert short_by("gambler, long odds", method) <= 0.2


def test_only_bets_against_the_odds_count_as_long_odds():
    assert traits_of(game_of("gambler, long odds").table).long_odds
    assert not traits_of(game_of("gambler").table).long_odds
    for name in ("FrozenLake-v1", "one-state"):
        assert not traits_of(get_game(name).table).long_odds


@heavy
def test_exercise_5_12_off_policy_learns_a_racetrack_in_a_third_of_its_episodes():
    assert short_by("right turn", "off-policy", default_episodes(game_of("right turn")) // 3) <= 0.1


def test_the_traits_of_the_cliff():
    # 37 squares can be stood on. The farthest, top right, is 3 up and 11 across: a 15th step is
    # the first to find nothing new.
    assert traits_of(get_game("cliff").table) == Traits(
        actions=4,
        pairs=37 * 4,
        width=15,
        brief=False,
        random=False,
        varied=False,
        step_cost=1,
        prize=0,
        heavy_penalty=True,
        fatal_penalty=False,
        long_odds=False,
        endings_differ=False,
    )


@pytest.mark.parametrize("name", ["blackjack", "cliff", "cliff-slippery", "FrozenLake-v1"])
def test_a_name_decides_nothing(name):
    game = get_game(name)
    renamed = dataclasses.replace(game, name="cliff" if name != "cliff" else "mine")
    assert default_episodes(renamed) == default_episodes(game)
    for method in METHODS:
        assert settings_for(renamed, method=method) == settings_for(game, method=method)


def test_the_cap_leaves_time_to_cross_a_wide_game():
    assert settings_for(get_game(corridor(1500))).max_steps > 1500


@pytest.mark.parametrize("reward", [-1e12, -1e-9, 0, 1e12])
@pytest.mark.parametrize("ends", [True, False])
def test_any_size_of_reward_gives_settings_that_train(reward, ends):
    coin = [(0.5, 0, min(reward, 0), False), (0.25, 0, reward, ends), (0.25, 0, 0, ends)]
    game = get_game(Tabular({0: {0: coin, 1: [(1, 0, min(reward, 0), False)]}}))
    for method in METHODS:
        assert mcplay.train(game, method, 3).episodes == 3


@heavy
@pytest.mark.parametrize("method", METHODS)
def test_a_game_that_can_loop_but_soon_ends_is_learned_like_blackjack(method):
    agent = mcplay.train("easy21", method, seed=FIRST_UNTUNED_SEED)
    assert shortfall(mcplay.score(agent)) <= MOST_SHORTFALL[method]


@heavy
def test_off_policy_does_not_learn_to_wait_on_the_start_line():
    """At ε = 0.1, this seed's luck made standing still the greedy action on one start."""
    assert mcplay.score(mcplay.train("racetrack", "off-policy", seed=5)).finishes
