"""Tables against a clock. Expected values are from a dynamic program on Gymnasium's own `P`."""

import itertools

import gymnasium as gym
import numpy as np
import pytest

import mcplay
from mcplay.catalog import get_game
from mcplay.mdp.game import Game
from mcplay.mdp.outcomes import OutcomeTable
from mcplay.mdp.space import Space
from mcplay.solver import time_limit
from mcplay.solver.scoring import mistakes
from tests.environments import Tabular
from tests.small_games import gaps_of


def lake(success, limit=100, **options):
    """Gymnasium's lake, where a move goes as aimed with chance `success`."""
    P = gym.make("FrozenLake-v1", **options).unwrapped.P
    chances = ((1 - success) / 2, success, (1 - success) / 2)
    for row in P.values():
        for action, outcomes in row.items():
            if len(outcomes) == 3:
                row[action] = [(p, *rest) for p, (_, *rest) in zip(chances, outcomes, strict=True)]
    return gym.wrappers.TimeLimit(Tabular(P), limit)


def as_game(P, limit):
    """Without the test plays that an environment's table gets."""

    def outcomes(s, a):
        return [(chance, None if ended else to, reward) for chance, to, reward, ended in P[s][a]]

    table = OutcomeTable.explore({0: 1.0}, len(P[0]), outcomes, int)
    return Game("small", Space.of(len(P)), Space.of(len(P[0])), table, time_limit=limit)


def matrices(P):
    moves, rewards = np.zeros((len(P), len(P[0]), len(P))), np.zeros((len(P), len(P[0])))
    for s, row in P.items():
        for a, outcomes in row.items():
            for chance, following, reward, ended in outcomes:
                moves[s, a, following] += 0 if ended else chance
                rewards[s, a] += chance * reward
    return moves, rewards


def value_within(moves, rewards, actions, limit):
    states, v = np.arange(len(rewards)), np.zeros(len(rewards))
    for _ in range(limit):
        v = rewards[states, actions] + moves[states, actions] @ v
    return v[0]


def solved_at(moves, rewards, gamma):
    v = np.zeros(len(rewards))
    for _ in range(1500):
        q = rewards + gamma * moves @ v
        v = q.max(axis=1)
    return q.argmax(axis=1)


@pytest.mark.parametrize(("success", "limit"), [(0.9, 100), (1 / 3, 100), (0.7, 20)])
def test_optimal_is_no_worse_than_a_table_solved_at_any_discount(success, limit):
    env = lake(success, limit)
    game, model = get_game(env), matrices(env.unwrapped.P)
    best = mcplay.score("optimal", game)
    assert best.value == pytest.approx(value_within(*model, mcplay.solve(game).actions, limit))
    assert best.regret == best.clock_regret > 0
    for gamma in (0.5, 0.9, 0.97, 0.99, 0.999):
        assert best.value >= value_within(*model, solved_at(*model, gamma), limit) - 1e-9
        assert best.value >= mcplay.score(mcplay.solve(game, gamma)).value - 1e-9
    assert not gaps_of(game, mcplay.solve(game).actions).any()
    assert not mistakes(game, mcplay.solve(game).policy)


def test_optimal_is_the_best_of_all_tables_on_a_small_lake():
    env = lake(0.8, 12, desc=["SFF", "FHG"])
    model = matrices(env.unwrapped.P)
    tables = ([*some, 0, 0] for some in itertools.product(range(4), repeat=4))
    best = max(value_within(*model, actions, 12) for actions in tables)
    assert mcplay.score("optimal", env).value == pytest.approx(best)


@pytest.mark.parametrize("gamma", [1, 0.9])
@pytest.mark.parametrize("policy", ["random", "always-down", "always-up"])
def test_mistakes_and_the_clock_explain_the_regret(policy, gamma):
    game = get_game("FrozenLake-v1")
    chances = mcplay.predict(game, policy, episodes=1).target
    score, wrong = mcplay.score(policy, game, gamma=gamma), mistakes(game, chances, gamma)
    assert min(mistake.cost for mistake in wrong) > 0
    assert sum(m.cost for m in wrong) + score.clock_regret == pytest.approx(score.regret)


def test_standing_still_until_time_runs_out_is_a_mistake():
    game = get_game(gym.make("FrozenLake-v1", is_slippery=False))
    (grade,) = mcplay.grade("always-left", game)
    assert (grade.score.regret, grade.score.clock_regret, grade.wrong_states) == (1, 0, 1)
    (mistake,) = grade.mistakes
    assert (mistake.observation, mistake.action, mistake.cost) == (0, 0, pytest.approx(1))
    assert gaps_of(game, np.zeros(16, int))[0] > 0


def test_clock_regret_is_what_the_best_of_all_tables_loses():
    claims = 0
    for seed in range(400):
        rng = np.random.default_rng(seed)

        def outcome(chance, rng=rng):
            return chance, int(rng.integers(4)), int(rng.integers(-3, 4)), rng.random() < 0.2

        P = {s: {a: [outcome(0.75), outcome(0.25)] for a in range(3)} for s in range(4)}
        limit, model = int(rng.integers(2, 9)), matrices(P)
        tables = itertools.product(range(3), repeat=4)
        best = max(value_within(*model, list(actions), limit) for actions in tables)
        score = mcplay.score("optimal", as_game(P, limit))
        assert score.value == pytest.approx(best)
        assert score.clock_regret == pytest.approx(score.optimal_value - best, abs=1e-8)
        claims += score.clock_regret > 0
    assert claims > 100


def test_nothing_is_put_down_to_the_clock_without_proof(monkeypatch):
    monkeypatch.setattr(time_limit, "_PROOF_EFFORT", 0)
    score = mcplay.score("optimal", as_game(lake(1 / 3).unwrapped.P, 100))
    assert score.regret > score.clock_regret == 0


@pytest.mark.parametrize("limit", [5_000, 50_000, 10**8])
def test_a_step_into_the_wall_costs_one_however_long_the_limit(limit):
    P = {0: {0: [(1.0, 0, -1, False)], 1: [(1.0, 0, -1, True)]}}
    game = as_game(P, limit)
    (mistake,) = mistakes(game, np.array([[1.0, 0.0]]))
    assert (mistake.gap, mistake.cost) == pytest.approx((1, limit - 1), rel=1e-3)
