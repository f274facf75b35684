"""The textbook's plain learners, by name."""

import pytest

import mcplay
from mcplay.api.side_by_side import Lineup
from mcplay.catalog import get_game
from mcplay.cli.learners import loaded_runs
from mcplay.textbook import LEARNERS


@pytest.mark.parametrize("name", LEARNERS)
def test_a_name_stands_for_its_class(name):
    named, by_class = (
        mcplay.train("blackjack", learner=given, episodes=30) for given in (name, LEARNERS[name])
    )
    assert type(named.learner) is LEARNERS[name] and (named.q == by_class.q).all()


def test_only_a_name_with_no_compiled_form_is_a_plain_method():
    agent = mcplay.train("blackjack", "n-step-sarsa", 5, n=2)
    assert (agent.method, agent.learner.n) == ("n-step-sarsa", 2)
    assert mcplay.train("blackjack", "sarsa", 5).learner is None
    assert mcplay.train("blackjack", learner="sarsa", episodes=5).method == "plain sarsa"


@pytest.mark.parametrize(
    ("learner", "options", "cause"),
    [
        ("td1", {}, "Did you mean td0"),
        ("td0", {"alpha": 0}, "would learn nothing"),
        ("td0", {"n": 2}, "unexpected keyword argument 'n'"),
        ("n-step-sarsa", {"n": 2.5}, "whole number"),
        ("sarsa-lambda", {"lam": 2}, "from 0 to 1"),
        ("sarsa-lambda", {"traces": "dutch"}, "replacing, accumulating"),
    ],
)
def test_a_bad_name_or_option_is_refused(learner, options, cause):
    with pytest.raises(mcplay.McplayError, match=cause):
        mcplay.train("blackjack", learner=learner, episodes=1, **options)


def test_a_comparison_takes_them_as_methods_and_reruns_them(tmp_path):
    methods, options = "td0,first-visit-prediction", {"alpha": 0.1, "episodes": 12}
    result = mcplay.compare("random-walk", methods, seeds=2, out=tmp_path / "walk", **options)
    assert [row["method"] for row in result.final] == methods.split(",")
    alone = [mcplay.train("random-walk", "td0", seed=seed, **options) for seed in (0, 1)]
    mean = sum(agent.curve.rms_error[-1] for agent in alone) / 2
    assert result.final[0]["rms_error"] == pytest.approx(mean)
    assert mcplay.compare(rerun=tmp_path / "walk").summary == result.summary


def test_a_racer_in_a_process_has_the_curve_that_train_gives():
    lineup = Lineup(get_game("random-walk"), ["sarsa", "td0"], {"alpha": 0.2})
    run, compiled = loaded_runs(lineup)
    try:
        errors = run.play(30).curve().rms_error
    finally:
        run.learner.end()
    assert (run.label, compiled.label) == ("td0", "sarsa")
    assert (errors == mcplay.train("random-walk", "td0", 30, alpha=0.2).curve.rms_error).all()


def test_learn_from_takes_expected_sarsas_epsilon():
    episodes = [[(0, 0, 1.0)], [(0, 0, 0.0), (0, 1, 0.0)]]
    chosen = {"method": "expected-sarsa", "alpha": 1, "epsilon": 0.4}
    assert mcplay.learn_from("one-state", episodes, **chosen).q[0, 0] == pytest.approx(0.8)
    with pytest.raises(mcplay.McplayError, match="epsilon has no effect"):
        mcplay.learn_from("one-state", episodes, **chosen | {"method": "sarsa"})


@pytest.mark.parametrize(
    ("given", "optimum"),
    [
        ({}, -13),
        ({"gamma": 0.9}, -(1 - 0.9**13) / 0.1),
        ({"gamma": 0.9, "score_gamma": 1}, -13),
    ],
)
def test_a_gamma_that_is_given_is_the_goal(given, optimum):
    alone = mcplay.train("cliff", "n-step-sarsa", 5, **given).run
    racers = loaded_runs(Lineup(get_game("cliff"), ["n-step-sarsa", "sarsa"], given))
    racers[0].learner.end()
    assert [run.score().optimal_value for run in (alone, *racers)] == pytest.approx([optimum] * 3)
