import gymnasium as gym
import numpy as np
import pytest

import mcplay
from benchmarks import coverage
from mcplay import McplayError
from mcplay.learning.settings import ESTIMATORS
from mcplay.mdp.game import Game
from mcplay.mdp.outcomes import OutcomeTable
from mcplay.mdp.space import Space
from mcplay.runs.prediction import Prediction
from tests.environments import Doors, Tabular
from tests.marks import heavy


@heavy
@pytest.mark.parametrize(
    "case",
    [
        ("blackjack-plain", {}, "dealer", {"behavior": "random", "exploring_starts": True}),
        ("FrozenLake-v1", {}, "optimal", {"epsilon": 0.1, "max_steps": 15}),
        ("cliff-slippery", {}, "optimal", {"behavior_epsilon": 0.15, "gamma": 0.8}),
    ],
)
def test_nine_intervals_in_ten_hold_the_truth(case):
    found = coverage.measure(case, range(500, 503), (100, 10_000))
    count = sum(found.values(), coverage.Count())
    assert count.given > 0.1 * count.estimates
    assert count.held >= 0.9 * count.given
    assert count.worst < 6


@heavy
@pytest.mark.parametrize("epsilon", [0.05, 0.02])
def test_a_sample_with_no_fall_from_the_cliff_gives_no_narrow_bar(epsilon):
    case = "cliff", {}, "optimal", {"epsilon": epsilon}
    count = sum(coverage.measure(case, range(150, 250), (30,)).values(), coverage.Count())
    assert count.given > 100
    assert count.worst < 6


def test_infinite_variance_is_named_however_many_episodes_there_are():
    options = {"estimator": "ordinary", "episodes": 20_000}
    prediction = mcplay.predict("one-state", "always-left", "random", **options)  # example 5.5
    assert (prediction.standard_error, prediction.unsupported) == (None, "its variance is infinite")


@pytest.mark.parametrize("scale", [1e-12, 1e12])
def test_an_error_bar_scales_with_the_rewards(scale):
    coin = Tabular({0: {0: [(0.5, 0, 0, True), (0.5, 0, scale, True)]}})
    prediction = mcplay.predict(coin, "random", episodes=400)
    assert prediction.exact / scale == pytest.approx(0.5)
    assert prediction.standard_error / scale == pytest.approx(0.025, rel=0.02)


def test_a_cap_that_biases_the_start_is_seen_before_it_cuts_an_episode():
    ways = {0: [(0.5, None, 0), (0.4999, None, 1), (0.0001, 1, 0)], 1: [(1, None, 1e4)]}
    game = mcplay.game(lambda state, _: ways[state], start=0, actions=[0])
    prediction = mcplay.predict(game, "random", episodes=100, max_steps=1)
    assert (prediction.cut, prediction.standard_error) == (0, None)
    assert "step cap" in prediction.unsupported


def test_with_no_table_a_bar_takes_a_thousand_episodes_on_policy():
    prediction = mcplay.predict(Doors(), "random", episodes=999)
    assert prediction.standard_error is None
    share = prediction.play(1).estimate
    assert prediction.standard_error == pytest.approx((share * (1 - share) / 999) ** 0.5)
    assert mcplay.predict(Doors(), "random", lambda _: [0.4, 0.3, 0.3], episodes=2000).doubt


@heavy
@pytest.mark.parametrize("game", ["FrozenLake8x8-v1", "cliff-slippery"])
def test_a_sample_that_missed_the_long_episodes_has_no_error_bar(game):
    prediction = mcplay.predict(game, "optimal", behavior_epsilon=0.1, episodes=20_000)
    assert prediction.standard_error is None
    assert prediction.unsupported in prediction.notes[0]
    assert "(unsupported)" in prediction.summary


def test_the_command_gives_the_reason(cli):
    line = "predict", "blackjack", "--policy", "dealer", "--episodes", 5
    assert "too few: no standard error, as it rests on fewer than 20" in cli(*line).out
    result = cli(*line, "--json").json
    assert result["standard_error"] is None
    assert "fewer than 20" in result["unsupported"]
    assert "fewer than 20" in result["states"][0]["v"]["unsupported"]


@pytest.mark.parametrize(
    ("game", "policy", "options", "value"),
    [
        ("cliff", "optimal", {"episodes": 1}, -13),
        ("cliff", "optimal", {"episodes": 50, "behavior_epsilon": 0.1}, -13),
        ("one-state", "always-left", {"episodes": 200, "behavior": "random"}, 1),
    ],
)
def test_a_return_that_cannot_vary_is_certain(game, policy, options, value):
    prediction = mcplay.predict(game, policy, **options)
    assert (prediction.estimate, prediction.standard_error) == (pytest.approx(value), 0)
    assert (prediction.unsupported, prediction.notes) == (None, [])


def test_equal_returns_are_not_certain_if_the_rules_allow_another():
    lottery = Tabular({0: {0: [(0.9999, 0, 0, True), (0.0001, 0, 5000, True)]}})
    prediction = mcplay.predict(lottery, "random", episodes=100)
    assert (prediction.estimate, prediction.standard_error) == (0, None)


def test_equal_returns_in_a_game_with_no_table_are_not_called_a_fault():
    prediction = mcplay.predict(Doors(), lambda seen: seen[0] - 6, episodes=50)
    assert prediction.estimate_text == "1 (every time)"


def test_a_small_spread_around_a_large_value_is_not_lost():
    coin = Tabular({0: {0: [(0.5, 0, 1e9, True), (0.5, 0, 1e9 + 1, True)]}})
    prediction = mcplay.predict(coin, "random", episodes=400)
    assert prediction.standard_error == pytest.approx(0.025, rel=0.02)


@pytest.mark.parametrize(("visits", "value"), [("first", -1.5), ("every", -4 / 3)])
@pytest.mark.parametrize("limit", ["time", "cap"])
def test_a_state_is_compared_with_the_time_that_its_visits_have_left(limit, visits, value):
    # State 1 is reached at time 1, and is left with chance 1/2 at each step. With two steps to go
    # it is worth -1.5, and with one, which half of the episodes come to, -1.
    waiting = Tabular(
        {0: {0: [(1.0, 1, 0, False)]}, 1: {0: [(0.5, 1, -1, False), (0.5, 1, -1, True)]}}
    )
    game, options = waiting, {"max_steps": 3}
    if limit == "time":
        game, options = gym.wrappers.TimeLimit(waiting, 3), {}
    v = mcplay.predict(game, "random", visits=visits, episodes=5000, **options).v
    assert v.exact[1] == pytest.approx(value)
    assert abs(v.estimate[1] - value) < 4 * v.standard_error[1]


@pytest.mark.parametrize("visits", ["first", "every"])
@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_a_step_reports_the_update_that_it_made(estimator, visits):
    options = {"estimator": estimator, "visits": visits, "gamma": 0.9, "behavior_epsilon": 0.3}
    prediction = mcplay.predict("FrozenLake-v1", "optimal", episodes=300, **options)
    before, twin = prediction.v.estimate, prediction.copy().play(1)
    trace = prediction.step()
    updates = [(trace.steps[update.t].observation, update) for update in trace.updates]
    assert np.array_equal(prediction.q.estimate, twin.q.estimate, equal_nan=True)
    for s, update in dict(reversed(updates)).items():
        assert update.before == pytest.approx(before[s], nan_ok=True)
    for s, update in dict(updates).items():
        assert update.after == pytest.approx(twin.v.estimate[s], nan_ok=True)


def test_illegal_actions_are_never_started_from_or_valued():
    def outcomes(state, action):
        if state == 0:
            return [(1.0, 1, action)]
        return [] if action == 0 else [(1.0, None, 10 * action)]

    table = OutcomeTable.explore({0: 1.0}, 3, outcomes, int)
    game = Game("gate", Space.of(2), Space.of(3), table)
    prediction = mcplay.predict(game, "random", exploring_starts=True, episodes=2000)
    assert prediction.q.samples[1, 0] == 0
    assert prediction.q.exact[1] == pytest.approx([np.nan, 10, 20], nan_ok=True)
    assert prediction.v.estimate == pytest.approx([16, 15], abs=0.5)
    with pytest.raises(McplayError, match="not allowed there"):
        Prediction(game, np.full((2, 3), 1 / 3))
