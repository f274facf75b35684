"""The defaults on course games. This is a sample of `python -m benchmarks.defaults`."""

import dataclasses
from functools import cache

import pytest

import mcplay
from mcplay.catalog import get_game
from mcplay.games.registry import BUILT_IN
from mcplay.learning.defaults import default_episodes, settings_for
from mcplay.learning.methods import METHODS
from tests.course_games import FIRST_UNTUNED_SEED, course_game, mostly, shortfall, target
from tests.environments import Tabular, corridor, stepped
from tests.marks import heavy

SEEDS = range(FIRST_UNTUNED_SEED, FIRST_UNTUNED_SEED + 3)


@cache
def game_of(kind, seed):
    return get_game(course_game(kind, seed))


def comes_within(most, kind, method, seeds=SEEDS):
    """In the median run. Each seed draws its own map."""

    def trial(seed):
        agent = mcplay.train(game_of(kind, seed), method, seed=seed)
        return shortfall(mcplay.score(agent)) <= most

    return mostly(trial, seeds)


@heavy
@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("kind", ["windy grid", "maze", "maze, goal reward"])
def test_every_method_comes_close(kind, method):
    assert comes_within(target(kind, method), kind, method)


@heavy
@pytest.mark.parametrize(
    ("kind", "method"),
    [*(("four rooms", method) for method in METHODS), ("right turn", "off-policy")],
)
def test_one_run_comes_close_where_luck_is_averaged_out(kind, method):
    assert comes_within(target(kind, method), kind, method, SEEDS[:1])


@heavy
@pytest.mark.parametrize("method", ["exploring-starts", "q-learning"])
def test_a_field_of_cliffs_is_crossed(method):
    """`focused` varies too much to be judged on three maps. The benchmark has twenty."""
    assert comes_within(target("cliff field", method), "cliff field", method)


@pytest.mark.parametrize("name", [*BUILT_IN, "FrozenLake-v1", "Taxi", "stepped"])
def test_no_method_stretches_or_has_a_constant_step_unless_asked(name):
    game = get_game(stepped("CliffWalking-v1") if name == "stepped" else name)
    for method in METHODS.values():
        if game.table or not method.chooses_starts:
            settings = settings_for(game, method=method.name)
            assert (settings.label, settings.stretch, settings.alpha) == (method.name, 0, 0)


@pytest.mark.parametrize(
    ("name", "gamma", "episodes"),
    [
        ("blackjack", 1, 1_000_000),
        ("easy21", 1, 3_000_000),
        ("windy", 1, 50_000),
        ("cliff", 1, 300_000),  # 37 squares × 4 moves × 2,000
        ("FrozenLake-v1", 0.99, 300_000),
    ],
)
def test_the_rules_as_the_manual_states_them(name, gamma, episodes):
    settings = settings_for(get_game(name))
    assert (settings.gamma, settings.score_gamma) == (gamma, 1)
    assert default_episodes(get_game(name)) == episodes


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


def test_a_run_whose_length_nobody_gave_ends_at_the_checkpoint_after_its_steps(monkeypatch, cli):
    """Every episode takes the 7 steps of the cap, so the 143rd passes 1,000. 160 comes next."""
    monkeypatch.setattr("mcplay.runs.run.MOST_STEPS", 1000)
    agent = mcplay.train("cliff", max_steps=7)
    assert agent.episodes == agent.run.usual_episodes == 160
    assert (agent.q == mcplay.train("cliff", episodes=160, max_steps=7).q).all()
    assert cli("train", "cliff", "--max-steps", 7, "--json").json["episodes"] == 160
    assert agent.train().episodes == 320
    assert mcplay.train("cliff", episodes=200, max_steps=7).episodes == 200


@heavy
def test_q_learning_seeks_out_a_prize_behind_holes():
    assert comes_within(0, "still holes, goal reward", "q-learning")
