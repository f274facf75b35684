"""The named figures' numbers, against values from independent dynamic programming and the book."""

import numpy as np
import pytest

import mcplay
from mcplay.catalog import get_game
from mcplay.solver.exploring import best_while_exploring

# The lowest total to stick on against A, 2, …, 10: Sutton & Barto, figure 5.2.
STICK_FROM = {0: [17, 13, 13, 12, 12, 12, 17, 17, 17, 17], 1: [19, *[18] * 7, 19, 19]}


@pytest.mark.parametrize(
    ("game", "epsilon", "value"),
    [
        ("blackjack", 0.1, -0.07953),
        ("blackjack", 0.3, -0.14971),
        ("cliff", 0.1, -20.7077),
        ("cliff", 0.3, -38.8969),
    ],
)
def test_the_best_that_an_exploring_agent_can_do(game, epsilon, value):
    assert best_while_exploring(get_game(game), epsilon)[0] == pytest.approx(value, rel=1e-4)


def test_5_1_error_falls_as_the_root_of_the_episodes():
    data = mcplay.figure("5.1").data
    assert data["stages"] == [10_000, 500_000]
    assert data["exact"][13, 2, 1] == pytest.approx(-0.277204, abs=1e-6)
    misses = (data["estimates"] - data["exact"])[:, 12:22, 1:]
    early, late = np.sqrt(np.nanmean(misses**2, axis=(1, 2, 3)))
    assert late < 0.04
    assert early / late == pytest.approx(50**0.5, rel=0.35)


def test_5_2_is_the_books_policy_but_for_near_ties():
    data = mcplay.figure("5.2", episodes=2e7).data
    differing = {
        (total, card, soft)
        for soft, lowest in STICK_FROM.items()
        for card, stick_from in enumerate(lowest, 1)
        for total in range(11 + soft, 22)
        if data["actions"][total, card, soft] != (total < stick_from)
    }
    assert differing <= {(12, 4, 0), (16, 10, 0)}
    assert data["value"] == pytest.approx(-0.04311311, abs=3e-4)
    assert data["values"][12:22, 1:] == pytest.approx(
        mcplay.solve("blackjack").v[12:22, 1:], abs=0.08
    )


def test_5_3_weighted_sampling_errs_less_at_first_and_both_converge():
    data = mcplay.figure("5.3").data
    assert (data["seeds"], data["checkpoints"][0], data["checkpoints"][-1]) == (100, 1, 10_000)
    assert data["exact"] == pytest.approx(-0.277204, abs=1e-6)
    ordinary, weighted = (data["mean_squared_error"][name] for name in ("ordinary", "weighted"))
    assert weighted[:10].max() < 1 < ordinary[:10].mean()
    assert max(ordinary[-1], weighted[-1]) < 0.002


def test_5_4_most_runs_stay_short_of_1_and_some_leap_past_it():
    data = mcplay.figure("5.4", episodes=100_000, seeds=40).data
    estimates = data["estimates"]
    assert data["exact"] == pytest.approx(1)
    assert estimates.shape == (40, len(data["checkpoints"]))
    # Episodes of up to k steps, all that 100,000 are likely to hold, give 1 - 0.9**k with k ≈ 13.
    assert np.median(estimates[:, -1]) == pytest.approx(1 - 0.9**13, abs=0.1)
    assert estimates[:, data["checkpoints"] > 1000].max() > 1.5


def test_cliff_q_learning_takes_the_edge_and_earns_least():
    data = mcplay.figure("cliff", seeds=6).data
    carlo, sarsa, q = (data["methods"][name] for name in ("on-policy", "sarsa", "q-learning"))
    assert q["paths"] == [[36, *range(24, 36), 47]] * 6
    assert q["values"] == [-13] * 6
    assert q["reward"]["mean"][-1] < -40
    for careful in (carlo, sarsa):
        assert set(careful["values"]) <= {-15, -17, -19}
        assert max(careful["reward"]["high"]) < -20.7077 + 0.2
        assert -24 < careful["reward"]["mean"][-1] < -20.7077 + 0.2


def test_agents_rise_to_what_is_attainable_and_no_further():
    data = mcplay.figure("agents", seeds=4).data
    optimum, exploring = -0.04655598, data["best_epsilon_greedy"]
    assert data["checkpoints"] == [100, 1000, 10_000, 100_000, 1_000_000]
    assert data["optimal_value"] == pytest.approx(optimum)
    assert -0.14971 - 0.0035 < exploring < -0.14971  # the rules differ by 0.0035 at most
    for agent, most in (
        ("greedy", optimum),
        ("off-policy", optimum),
        ("epsilon-greedy", exploring),
    ):
        means = data["agents"][agent]["mean"]
        assert (np.diff(means) > 0).all()
        assert most - 0.002 < means[-1] <= most + 1e-8


def test_a_seed_fixes_a_figure_and_another_shares_no_run_with_it():
    first, again, other = (
        mcplay.figure("5.4", seed=seed, episodes=1000).data["estimates"] for seed in (1, 1, 2)
    )
    assert (first == again).all()
    assert not {tuple(run) for run in first} & {tuple(run) for run in other}
