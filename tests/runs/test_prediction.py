import gymnasium as gym
import numpy as np
import pytest

import mcplay
from mcplay import McplayError
from mcplay.learning.settings import ESTIMATORS
from tests.environments import Doors, Tabular, corridor
from tests.marks import heavy

HAND = (13, 2, 1)


def estimates(seeds, *arguments, **options):
    return np.array(
        [mcplay.predict(*arguments, seed=seed, **options).estimate or 0 for seed in range(seeds)]
    )


def assert_near(prediction, exact):
    assert prediction.exact == pytest.approx(exact, abs=1e-6)
    assert (
        abs(prediction.estimate - exact) < 4 * prediction.standard_error < 0.02 * (1 + abs(exact))
    )


@pytest.mark.parametrize("visits", ["first", "every"])
@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_with_behaviour_equal_to_target_every_estimator_is_plain_monte_carlo(estimator, visits):
    options = {"episodes": 30, "gamma": 0.9, "epsilon": 0.2, "visits": visits}
    plain = mcplay.predict("cliff", "optimal", **options)
    other = mcplay.predict("cliff", "optimal", plain.target, estimator=estimator, **options)
    assert other.q.estimate == pytest.approx(plain.q.estimate, nan_ok=True)


@pytest.mark.parametrize(
    ("aware", "twin"), [("discount-aware", "ordinary"), ("discount-aware-weighted", "weighted")]
)
def test_at_gamma_1_discount_aware_is_its_plain_twin(aware, twin):
    first, second = (
        mcplay.predict("blackjack", "dealer", "random", estimator=name, episodes=500)
        for name in (aware, twin)
    )
    assert np.array_equal(first.v.estimate, second.v.estimate, equal_nan=True)


def test_the_standard_error_of_a_plain_average():
    coin = Tabular({0: {0: [(0.5, 0, 0, True), (0.5, 0, 1, True)]}})
    prediction = mcplay.predict(coin, "random", episodes=50)
    share = prediction.estimate
    assert prediction.standard_error == pytest.approx((share * (1 - share) / 49) ** 0.5)


@heavy
@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_every_estimator_converges_on_blackjack(estimator):
    options = {"estimator": estimator, "episodes": 1e6}
    assert_near(mcplay.predict("blackjack", "stick-20", "random", **options), -0.35011115)
    example_5_4 = mcplay.predict("blackjack", "stick-20", "random", start=HAND, **options)
    assert_near(example_5_4, -0.277204)


@heavy
@pytest.mark.parametrize("visits", ["first", "every"])
@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_every_estimator_converges_on_the_cliff(estimator, visits):
    options = {"estimator": estimator, "gamma": 0.9, "visits": visits, "behavior_epsilon": 0.1}
    prediction = mcplay.predict("cliff", "optimal", episodes=50_000, **options)
    exact = -(1 - 0.9**13) / (1 - 0.9)
    assert prediction.exact == pytest.approx(exact)
    assert prediction.estimate == pytest.approx(exact, rel=0.02)
    assert prediction.q.estimate[36, 1] == pytest.approx(-100 + 0.9 * exact, rel=0.05)


@heavy
@pytest.mark.parametrize(
    ("game", "options"),
    [
        ("blackjack-natural", {"policy": "dealer"}),
        ("blackjack-natural", {"policy": "dealer", "behavior": "random", "exploring_starts": True}),
        ("cliff-slippery", {"policy": "optimal", "gamma": 0.9, "visits": "every", "epsilon": 0.1}),
    ],
)
def test_over_all_states_the_errors_are_as_large_as_they_claim(game, options):
    prediction = mcplay.predict(game, episodes=1e5, **options)
    for table in (prediction.flat_v, prediction.flat_q):
        sure = (table.samples > 100) & (table.standard_error > 1e-6)
        z = (table.estimate - table.exact)[sure] / table.standard_error[sure]
        assert len(z) > 20
        assert 0.4 < np.sqrt(np.mean(z**2)) < 1.8


@heavy
def test_example_5_4_weighted_sampling_has_the_lower_error_early_on():
    def squared_error(estimator):
        options = {"start": HAND, "estimator": estimator, "episodes": 10}
        return np.mean((estimates(150, "blackjack", "stick-20", "random", **options) + 0.2772) ** 2)

    assert squared_error("weighted") < min(1, squared_error("ordinary"))


@heavy
def test_example_5_5_ordinary_sampling_does_not_settle():
    problem = "one-state", "always-left", "random"
    assert estimates(10, *problem, episodes=1e4) == pytest.approx(1)
    ordinary = estimates(20, *problem, estimator="ordinary", episodes=1e5)
    assert mcplay.predict(*problem, episodes=1).exact == 1
    assert np.median(np.abs(ordinary - 1)) > 0.05  # a variance of 1 would leave 0.002
    assert 0.5 < np.median(ordinary) < 1  # most runs lack the rare, huge returns


@heavy
@pytest.mark.parametrize(("estimator", "gamma"), [("per-decision", 0.9), ("discount-aware", 0.5)])
def test_refined_estimators_vary_less_when_late_ratios_are_noise(estimator, gamma):
    def spread(name):
        options = {"gamma": gamma, "behavior_epsilon": 0.2, "episodes": 200}
        return estimates(40, "cliff", "optimal", estimator=name, **options).std()

    assert spread(estimator) < 0.75 * spread("ordinary")


def test_a_behaviour_that_does_not_cover_the_target_is_refused():
    with pytest.raises(McplayError, match=r"in (hard|soft) 17 v \w+ it never chooses hit"):
        mcplay.predict("blackjack", "stick-20", "dealer")


def test_coverage_is_needed_only_where_the_episodes_go():
    assert mcplay.predict("blackjack", "stick-20", "dealer", start=(20, 5, 0), episodes=5).episodes


def test_a_cap_that_biases_the_estimate_is_reported():
    prediction = mcplay.predict("cliff", "optimal", max_steps=5, episodes=3)
    assert (prediction.estimate, prediction.exact, prediction.cut) == (-5, -13, 3)
    assert "biases" in prediction.notes[0]
    assert mcplay.predict("cliff", "optimal", max_steps=13, episodes=3).notes == []


def test_a_policy_that_never_finishes_is_capped_and_has_no_exact_value():
    prediction = mcplay.predict("cliff", "always-left", episodes=2)
    assert prediction.exact is None
    assert "may never finish" in " ".join(prediction.notes)


def test_a_time_limit_is_part_of_the_exact_value():
    prediction = mcplay.predict(gym.wrappers.TimeLimit(corridor(9), 4), lambda _: 1, episodes=2)
    assert (prediction.estimate, prediction.exact) == (-4, -4)


def test_with_no_weight_there_is_no_estimate():
    prediction = mcplay.predict("cliff", "optimal", "random", episodes=2, max_steps=50)
    assert prediction.estimate is None
    assert "none has weight" in " ".join(prediction.notes)


def test_the_result_does_not_depend_on_how_the_episodes_are_split():
    whole = mcplay.predict("blackjack", "dealer", "random", episodes=300, seed=4)
    parts = mcplay.predict("blackjack", "dealer", "random", episodes=77, seed=4).copy().play(223)
    assert np.array_equal(whole.q.estimate, parts.q.estimate, equal_nan=True)
    assert np.array_equal(whole.curve, parts.curve, equal_nan=True)


def test_a_stepped_game():
    prediction = mcplay.predict(Doors(), lambda seen: seen[0] - 6, "random", episodes=300)
    assert (prediction.estimate, prediction.exact) == (pytest.approx(1), None)
    assert list(prediction.q.estimate[5, 0]) == [1, 0, 0]


@pytest.mark.parametrize(
    ("game", "options", "message"),
    [
        ("cliff", {"start": 40}, "never at row 3, column 4"),
        ("cliff", {"start": "13,2,1"}, "outside"),
        ("cliff", {"estimator": "wieghted"}, "Did you mean weighted"),
        ("cliff", {"behavior": "dealer"}, "Unknown policy 'dealer'"),
        ("cliff", {"behavior": "best"}, "Unknown policy"),
        ("cliff", {"gamma": float("nan")}, "gamma must be"),
        (Doors(), {"start": (5, 0)}, "Use its own starts"),
    ],
)
def test_bad_requests_are_refused(game, options, message):
    with pytest.raises(McplayError, match=message):
        mcplay.predict(game, "random", **options)
