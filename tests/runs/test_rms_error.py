"""The RMS error on a curve, against values that are known without the solver."""

import csv
from pathlib import Path

import numpy as np
import pytest

import mcplay
from mcplay.textbook import TD0, OffPolicyPrediction

WALK = np.arange(1, 6) / 6


def rms(errors):
    return np.sqrt(np.mean(np.square(errors)))


def test_the_random_walk_has_the_books_values():
    assert mcplay.solve("random-walk").v == pytest.approx(WALK)
    assert mcplay.predict("random-walk", "random", episodes=1).v.exact == pytest.approx(WALK)


@pytest.mark.parametrize("learner", ["td0", "first-visit-prediction", "importance-sampling"])
def test_each_point_is_the_error_of_v_at_that_time(learner):
    curve = mcplay.train("random-walk", learner=learner, episodes=33).curve
    for episodes in (1, 10, 33):
        v = mcplay.train("random-walk", learner=learner, episodes=episodes).learner.v
        expected = rms([v.get(s, 0) - WALK[s] for s in range(5)])
        assert curve.rms_error[curve.episodes == episodes] == pytest.approx([expected])


def test_a_given_policy_is_held_to_its_own_values_at_its_discount():
    # Going left with chance p, v = p × (0.1 + 0.9 × γ × v).
    p, gamma = 0.75, 0.5
    v = 0.1 * p / (1 - 0.9 * gamma * p)
    options = {"pi": lambda A, S: (p, 1 - p)[A], "gamma": gamma, "episodes": 50}
    agent = mcplay.train("one-state", learner=TD0, **options)
    assert agent.curve.rms_error[-1] == pytest.approx(abs(agent.learner.v[0] - v))
    agent = mcplay.train("one-state", learner=OffPolicyPrediction, **options)
    assert agent.curve.rms_error[-1] == pytest.approx(rms(agent.q[0] - [v / p, 0]))


@pytest.mark.parametrize("chosen", [{"method": "q-learning"}, {"learner": "sarsa-lambda"}])
def test_control_is_held_to_the_optimal_q(chosen):
    agent = mcplay.train("one-state", episodes=20, gamma=0.5, **chosen)
    assert agent.curve.rms_error[-1] == pytest.approx(rms(agent.q[0] - [0.1 / 0.55, 0]))


def test_a_pi_that_is_no_policy_is_left_alone():
    class Mine(TD0):
        def __init__(self, env, rng, pi=None):
            super().__init__(env, rng)
            self.pi = {0: 1}

        def act(self, S):
            return 1

    agent = mcplay.train("one-state", learner=Mine, episodes=5)
    assert agent.curve.rms_error[-1] == pytest.approx(rms([1, 0]))


def test_a_save_keeps_the_errors_and_what_they_are_of():
    agent = mcplay.train("blackjack", learner="td0", episodes=130)
    loaded = mcplay.load(agent.save("td"))
    assert loaded.curve.rms_error.tolist() == agent.curve.rms_error.tolist()
    assert loaded.run.table().error_measure.about == "V from its policy's true values"


def test_the_error_is_in_an_exported_curve_and_in_its_figure():
    agent = mcplay.train("random-walk", "td0", 20)
    v = np.array([agent.learner.v[state] for state in range(5)])
    with mcplay.export(agent, "curve.csv", "curve").open() as file:
        last = list(csv.DictReader(file))[-1]
    exact = np.arange(1, 6) / 6
    assert float(last["rms_error"]) == pytest.approx(np.sqrt(np.mean((v - exact) ** 2)))
    (axes,) = mcplay.figure("curve", of=agent).figure.axes
    assert axes.get_title("left") == "RMS error of V from its policy's true values"
    assert axes.lines[0].get_ydata()[-1] == float(last["rms_error"])


def test_a_save_without_errors_has_only_the_latest():
    path = mcplay.train("one-state", episodes=20).save("new")
    with np.load(path) as file:
        np.savez("old.npz", **{name: file[name] for name in file if "rms" not in name})
    errors = mcplay.load(Path("old.npz")).curve.rms_error
    assert np.isnan(errors[:-1]).all() and np.isfinite(errors[-1])


def test_figure_6_2_has_td_ahead_of_monte_carlo():
    data = mcplay.figure("6.2", seeds=10).data
    td, monte_carlo = ([*by_alpha.values()] for by_alpha in data["rms_error"].values())
    assert [error[0] for error in td + monte_carlo] == pytest.approx([rms(WALK - 0.5)] * 7)
    assert td[0][-1] < 0.06 < min(error[-1] for error in monte_carlo)
    assert data["exact"] == pytest.approx(WALK)
