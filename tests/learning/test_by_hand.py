"""The update rules on episodes that are short enough to work out on paper."""

import numpy as np
import pytest

import mcplay
from mcplay import McplayError
from mcplay.learning.settings import ESTIMATORS
from tests.environments import Doors, corridor

UP, RIGHT, DOWN, LEFT = range(4)
EDGE = [(36, UP, -1), *((s, RIGHT, -1) for s in range(24, 35)), (35, DOWN, -1)]
DITHER = [(36, LEFT, -1), (36, LEFT, -1), *EDGE]
HAND = (13, 2, 0)


@pytest.mark.parametrize(("visits", "q", "count"), [("first", -15, 1), ("every", -14.5, 2)])
def test_first_visit_is_not_last_visit(visits, q, count):
    learned = mcplay.learn_from("cliff", [DITHER], visits=visits)
    assert (learned.q[36, LEFT], learned.counts[36, LEFT]) == (q, count)
    assert learned.returns == [list(range(-15, 0))]


def test_one_return_of_1_averages_to_1():
    assert mcplay.learn_from("blackjack", [[(HAND, 0, 1)]]).q[HAND].tolist() == [1, 0]


def test_discounting():
    learned = mcplay.learn_from("cliff", [[(0, 0, 1), (1, 0, 2), (2, 0, 4)]], gamma=0.5)
    assert learned.returns == [[3, 4, 4]]
    assert learned.q[:3, 0].tolist() == [3, 4, 4]


def test_recency_1_weighs_the_nth_return_by_n():
    episodes = [[(0, 0, reward)] for reward in (6, 0, 2)]
    assert mcplay.learn_from("cliff", episodes, recency=1).q[0, 0] == pytest.approx(12 / 6)


def test_weighted_importance_sampling():
    """The last pair has weight 1; +1 with weight 2 and -1 with weight 4 give -1/3."""
    episodes = [[(0, 0, 0, 0.1), (1, 0, 1, 0.5)], [(0, 0, -2, 0.9), (1, 0, 1, 0.25)]]
    learned = mcplay.learn_from("cliff", episodes, method="off-policy")
    assert learned.q[:2, 0] == pytest.approx([-1 / 3, 1])


def test_an_off_policy_pass_stops_at_an_action_that_is_not_greedy():
    learned = mcplay.learn_from("cliff", [[(0, 0, 0, 0.5), (1, 0, -1, 0.5)]], method="off-policy")
    assert learned.counts[:2, 0].tolist() == [0, 1]
    assert learned.returns == [[-1, -1]]


@pytest.mark.parametrize(("method", "q"), [("sarsa", -1.5 - 0.5), ("q-learning", -1.5)])
def test_one_step_methods(method, q):
    """With α = 1/2, Q(1, 0) is -1 after one episode. Only Sarsa passes it back."""
    learned = mcplay.learn_from("cliff", [[(0, 0, -2), (1, 0, -2)]] * 2, method=method)
    assert learned.q[:2, 0].tolist() == [q, -1.5]


@pytest.mark.parametrize(
    ("estimator", "v"),
    [
        ("ordinary", (8 * 2 + 0) / 2),
        ("weighted", (8 * 2 + 0) / (8 + 0)),
        ("per-decision", ((2 * 1 + 8 * 0.5 * 2) + 2 * 3) / 2),
        ("discount-aware", ((0.5 * 2 * 1 + 0.5 * 8 * 3) + 0.5 * 2 * 3) / 2),
        ("discount-aware-weighted", (13 + 3) / ((0.5 * 2 + 0.5 * 8) + 0.5 * 2)),
    ],
)
def test_the_five_estimators(estimator, v):
    """γ = 1/2. The ratios are 2 then 4 in the first episode, and 2 then 0 in the second."""
    episodes = [[(0, 0, 1, 0.5), (1, 0, 2, 0.25)], [(0, 0, 3, 0.5), (1, 1, 9, 0.75)]]
    learned = mcplay.learn_from(
        "cliff", episodes, target="always-up", estimator=estimator, gamma=0.5
    )
    assert learned.v[0] == pytest.approx(v)
    assert learned.q[1, :2].tolist() == [2, 9]


@pytest.mark.parametrize("estimator", ESTIMATORS)
@pytest.mark.parametrize("chance", [1e-3, 1.0])
def test_long_episodes_keep_weights_finite(estimator, chance):
    """The product of the ratios is 500^1200, or 2^-1200."""
    episodes = [[(0, 0, 0, chance)] * 1199 + [(0, 0, reward, chance)] for reward in (1, 3)]
    learned = mcplay.learn_from("one-state", episodes, target="random", estimator=estimator)
    assert np.isfinite([learned.v[0], learned.q[0, 0]]).all()
    if estimator.endswith("weighted"):
        assert learned.v[0] == pytest.approx(2)


def test_long_episodes_keep_off_policy_control_finite():
    episode = [(s, 0, 1, 1e-3) for s in range(400)]
    learned = mcplay.learn_from(corridor(400), [episode] * 3, method="off-policy")
    assert learned.q[:, 0].tolist() == list(range(400, 0, -1))


def test_spaces_with_offsets():
    assert mcplay.learn_from(Doors(), [[((7, True), -1, 4)]]).q[7, True][-1] == 4


@pytest.mark.parametrize(
    ("episodes", "options", "message"),
    [
        (EDGE, {}, "Give a list of episodes"),
        ([[(48, 0, -1)]], {}, "Episode 1, step 1: 48 is outside"),
        ([[], [(0, 0, -1), (0, 4, -1)]], {}, "Episode 2, step 2: 4 is outside"),
        ([[(0, 0, float("nan"))]], {}, "must be finite"),
        ([EDGE], {"method": "off-policy"}, "chance of the action"),
        ([[(0, 0, -1, 0)]], {"method": "off-policy"}, "chance above 0"),
        ([EDGE], {"estimator": "ordinary"}, "needs a target"),
        ([EDGE], {"visit": "every"}, "Did you mean visits"),
    ],
)
def test_bad_homework_is_refused(episodes, options, message):
    with pytest.raises(McplayError, match=message):
        mcplay.learn_from("cliff", episodes, **options)


@pytest.mark.parametrize(
    ("visits", "value"), [("first", (-3 - 8) / 2), ("every", (-3 - 2 - 8) / 3)]
)
def test_v_is_the_average_return(visits, value):
    episodes = [[(0, UP, -1), (1, UP, -3), (0, LEFT, -2)], [(0, DOWN, -8)], []]
    v = mcplay.learn_from("cliff", episodes, gamma=0.5, visits=visits).v
    assert v[:2].tolist() == pytest.approx([value, -4])
    assert np.isnan(v[2:]).all()


@pytest.mark.parametrize(
    "options",
    [
        {"target": "random", "alpha": 0.1},
        {"epsilon": 0.3},
        {"seed": 1},
        {"method": "sarsa", "visits": "every"},
        {"target": "random", "initial_q": 1},
        {"target": "random", "method": "sarsa"},
    ],
)
def test_a_setting_with_no_effect_is_refused(options):
    with pytest.raises(McplayError, match=f"{[*options][-1]} has no effect"):
        mcplay.learn_from("cliff", [[(36, UP, -1, 0.5)]], **options)
