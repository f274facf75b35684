"""Constant α, the ways for ε to fall, and discounted returns, each beside a plain version."""

import csv
import json
from collections import Counter
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

import mcplay
from mcplay.catalog import get_game
from mcplay.learning.defaults import command_options
from mcplay.mdp.outcomes import END
from mcplay.reports import commentary
from mcplay.runs.run import Run
from mcplay.textbook import OnPolicyControl


@pytest.fixture(scope="module", params=["table", "stepped"])
def game(request):
    if request.param == "table":
        return get_game("cliff")
    stepped = get_game(gym.wrappers.TransformReward(gym.make("CliffWalking-v1"), lambda r: r / 2))
    assert stepped.table is None
    return stepped


def plain_run(game, **chosen):
    return Run.new(game, textbook=True, max_steps=30, **chosen)


@pytest.mark.parametrize("visits", ["first", "every"])
def test_constant_alpha_moves_q_that_share_of_the_way_to_each_return(game, visits):
    run, Q = plain_run(game, alpha=0.1, gamma=0.9, visits=visits), np.zeros(game.shape)
    for _ in range(30):
        trace = run.step()
        pairs, G = [(step.observation, step.action) for step in trace.steps], 0
        for t in reversed(range(len(pairs))):
            G = 0.9 * G + trace.steps[t].reward
            if visits == "every" or pairs[t] not in pairs[:t]:
                Q[pairs[t]] += 0.1 * (G - Q[pairs[t]])
    assert run.q == pytest.approx(Q)
    assert "by α = 0.1 of the way to G" in commentary.learned(game, trace, trace.update_at[0])


def test_off_policy_alpha_weighs_a_return_without_overshooting_it():
    hand = [((13, 5, 0), 0, 0, 1.0), ((20, 5, 0), 0, 1, 0.01)]  # so the first step has W = 100
    q = mcplay.learn_from("blackjack", [hand], method="off-policy", alpha=0.1).q
    assert q[20, 5, 0, 0] == pytest.approx(0.1)
    assert q[13, 5, 0, 0] == pytest.approx(100 / (9 + 100))


def test_alpha_replaces_the_games_recency_and_is_never_a_default():
    cliff = get_game("cliff")
    usual, constant = Run.new(cliff).settings, Run.new(cliff, alpha=0.2).settings
    assert usual.recency and not usual.alpha and not constant.recency
    assert command_options(cliff, constant) == ["--method", "on-policy", "--alpha", "0.2"]
    with pytest.raises(mcplay.McplayError, match="recency has no effect"):
        Run.new(cliff, alpha=0.2, recency=3)
    with pytest.raises(mcplay.McplayError, match="Set epsilon_half_life"):
        Run.new(cliff, epsilon_decay="linear")


@pytest.mark.parametrize("method", ["sarsa", "q-learning", "expected-sarsa"])
def test_a_one_step_methods_step_falls_with_its_count(game, method):
    run, N = plain_run(game, method=method, recency=3), Counter()
    for _ in range(10):
        trace = run.step()
        for step, update in zip(trace.steps, trace.updates, strict=True):
            N[step.observation, step.action] += 1
            size = 4 / (N[step.observation, step.action] + 3)
            assert update.after == pytest.approx(update.before + size * (update.G - update.before))
    assert f"1/C = {size:.3g} of the difference" in commentary.learned(game, trace, update)


@pytest.mark.parametrize(
    ("chosen", "alpha", "recency"),
    [
        ({}, 0, 20),
        ({"alpha": 0.1}, 0.1, 0),
        ({"recency": 0}, 0, 0),
        ({"textbook": True}, 0.5, 0),
        ({"textbook": True, "recency": 3}, 0, 3),
    ],
)
def test_a_one_step_method_has_one_kind_of_step_size(chosen, alpha, recency):
    settings = Run.new(get_game("cliff"), method="sarsa", **chosen).settings
    assert (settings.alpha, settings.recency) == (alpha, recency)
    named = [word for word in command_options(get_game("cliff"), settings) if word[:2] == "--"]
    assert named == [f"--{name}" for name in ("method", *chosen)]


FALLS = {
    "harmonic": lambda episode, visits: 0.1 + 0.9 * 10 / (10 + episode),
    "linear": lambda episode, visits: max(1 - 0.045 * episode, 0.1),
    "exponential": lambda episode, visits: 0.1 + 0.9 * 2 ** (-episode / 10),
    "per-state": lambda episode, visits: 0.1 + 0.9 * 10 / (10 + visits),
}


@pytest.mark.parametrize("decay", FALLS)
def test_each_action_has_the_chance_that_the_schedule_gives(game, decay):
    falling = {"epsilon": 1, "epsilon_floor": 0.1, "epsilon_half_life": 10, "epsilon_decay": decay}
    run, N = plain_run(game, visits="every", **falling), Counter()
    for episode in range(30):
        q, steps = run.q.copy(), run.step().steps
        for step in steps:
            row, epsilon = q[step.observation], FALLS[decay](episode, N[step.observation])
            expected = epsilon / 4 + (1 - epsilon) * (step.action == row.argmax())
            assert step.chance == pytest.approx(expected if row.max() > row.min() else 0.25)
        N.update(step.observation for step in steps)
    assert 0.1 <= run.epsilon < 0.5
    assert (plain_run(game, visits="every", **falling).play(30).q == run.q).all()


@pytest.mark.parametrize("decay", FALLS)
def test_expected_sarsa_expects_the_epsilon_that_it_plays(game, decay):
    falling = {"epsilon": 1, "epsilon_floor": 0.1, "epsilon_half_life": 10, "epsilon_decay": decay}
    run = plain_run(game, method="expected-sarsa", **falling)
    Q, N = np.zeros(game.shape), Counter()
    for episode in range(30):
        for step in run.step().steps:
            epsilon, row = FALLS[decay](episode, N[step.following]), Q[step.following]
            rest = 0 if step.following == END else (1 - epsilon) * row.max() + epsilon * row.mean()
            pair = step.observation, step.action
            Q[pair] += 0.5 * (step.reward + rest - Q[pair])
            N[step.observation] += 1
    assert run.q == pytest.approx(Q)


@pytest.mark.parametrize("method", ["on-policy", "sarsa"])
def test_the_curve_averages_each_episodes_discounted_return(game, method):
    run, returns = plain_run(game, method=method, gamma=0.8), []
    for _ in range(20):
        returns.append(sum(0.8**t * step.reward for t, step in enumerate(run.step().steps)))
    curve = run.curve()
    assert curve.discounted == pytest.approx([np.mean(returns[:n]) for n in curve.episodes])
    same = mcplay.train(game, method, 20, textbook=True, max_steps=30, gamma=0.8, log=True)
    assert same.discounted_returns == pytest.approx(returns)


def test_discounted_returns_reach_saves_exports_figures_and_comparisons():
    # Every move costs 1, and the goal is too far for three: the return is -1 - 0.5 - 0.25.
    chosen = {"gamma": 0.5, "max_steps": 3}
    Path("far.toml").write_text('map = """\nS....G\n"""\n')
    agent = mcplay.train("far.toml", episodes=40, **chosen)
    agent.save("mine")
    assert set(mcplay.load("mine").train(40).curve.discounted) == {-1.75}
    with mcplay.export(agent, "curve.csv", "curve").open(encoding="utf-8-sig") as file:
        assert {row["discounted_return"] for row in csv.DictReader(file)} == {"-1.75"}
    data = mcplay.figure("curve", of=agent).data
    assert (data["discounted"][-1], data["optimal_discounted"]) == (-1.75, -1.9375)
    compared = mcplay.compare("far.toml", learner=OnPolicyControl, seeds=2, episodes=10, **chosen)
    assert [(row["reward"], row["discounted"]) for row in compared.final] == [(-3, -1.75)] * 2


def as_released(path):
    """Take out of a save what the first format did not have."""
    with np.load(path) as file:
        arrays = {name: file[name] for name in file if not name.endswith("_discounted")}
    about = json.loads(str(arrays["about"]))
    about["settings"]["alpha"] = 0.5
    del about["settings"]["epsilon_decay"]
    np.savez(path, **arrays | {"format": np.array(1), "about": np.array(json.dumps(about))})


@pytest.mark.parametrize("gamma", [1, 0.9])
def test_an_older_save_goes_on_averaging_and_has_no_made_up_returns(gamma):
    options = {"gamma": gamma, "max_steps": 20}
    as_released(mcplay.train("cliff", episodes=10, **options).save("old"))
    resumed, whole = mcplay.load("old").train(190), mcplay.train("cliff", episodes=200, **options)
    assert (resumed.q == whole.q).all()
    resumed.save("old")
    found = mcplay.load("old").curve.discounted
    known = ~np.isnan(found)
    assert found[known] == pytest.approx(whole.curve.discounted[known])
    assert known[-1] and known[0] == (gamma == 1)
