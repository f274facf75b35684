"""The exact variances, against every episode of a small game weighed by the book's equations."""

import math

import numpy as np
import pytest

from mcplay.catalog import get_game
from mcplay.learning.settings import ESTIMATORS
from mcplay.runs.prediction import Prediction
from tests.solver.test_time_limit import as_game

P = {
    0: {0: [(0.5, 0, 1, False), (0.5, 1, -2, False)], 1: [(0.3, 1, 0, False), (0.7, 0, 3, True)]},
    1: {0: [(0.2, 0, 2, False), (0.8, 0, -1, True)], 1: [(1.0, 0, 5, True)]},
}
TARGET, BEHAVIOR = np.array([[0.7, 0.3], [1.0, 0.0]]), np.array([[0.5, 0.5], [0.6, 0.4]])
GAMMA, LIMIT = 0.8, 4


def episodes(s=0, left=LIMIT):
    """Each one's chance, and its ratios and rewards."""
    for a in P[s]:
        for p, following, reward, ended in P[s][a]:
            rest = [(1, [], [])] if ended or left == 1 else episodes(following, left - 1)
            for chance, ratios, rewards in rest:
                ratio = TARGET[s, a] / BEHAVIOR[s, a]
                yield BEHAVIOR[s, a] * p * chance, [ratio, *ratios], [reward, *rewards]


def return_and_weight(estimator, ratios, rewards):
    rho, discounts = np.cumprod(ratios), GAMMA ** np.arange(len(rewards))
    if estimator == "per-decision":
        return (discounts * rho) @ rewards, 1
    if estimator.startswith("discount-aware"):
        weights = discounts * rho * np.append(np.full(len(rho) - 1, 1 - GAMMA), 1)
        x, w = weights @ np.cumsum(rewards), weights.sum()
    else:
        x, w = rho[-1] * (discounts @ rewards), rho[-1]
    return x, w if estimator.endswith("weighted") else 1


def variances(game, estimator, **options):
    return Prediction(
        game, TARGET, BEHAVIOR, estimator=estimator, gamma=GAMMA, **options
    )._variances()


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_the_variance_is_that_of_all_episodes(estimator):
    chance, x, w = np.array([(p, *return_and_weight(estimator, *e)) for p, *e in episodes()]).T
    found = variances(as_game(P, LIMIT), estimator)
    assert found.start == pytest.approx(chance @ (x - (chance @ x) * w) ** 2)


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_with_no_limit_it_is_that_of_a_long_one(estimator):
    long, endless = (variances(as_game(P, None), estimator, max_steps=cap) for cap in (500, None))
    for limited, unlimited in zip(long, endless, strict=True):
        assert np.isfinite(unlimited).all()
        assert unlimited == pytest.approx(limited)


@pytest.mark.parametrize(("left", "variance"), [(0.5, math.inf), (0.89, math.inf), (0.95, 1)])
def test_example_5_5_is_infinite_unless_the_behaviour_is_close(left, variance):
    # E[(ρG)²] = Σ 0.1 · 0.9ᵏ / leftᵏ⁺¹ = 0.1 / (left - 0.9), and the mean is 1.
    game = get_game("one-state")
    target = np.eye(2)[[game.named_actions("always-left")[0]]]
    behavior = left * target + (1 - left) * (1 - target)
    found = Prediction(game, target, behavior, estimator="ordinary")._variances()
    assert found.start == pytest.approx(variance)
