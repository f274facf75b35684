import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import mcplay
from mcplay.textbook import LEARNERS, OnPolicyControl

SHORT = ("--episodes", 100)
RESTLESS = """
import os, signal
Q = {}
class Mine:
    def __init__(self, env, rng, stop_at=0, fail_at=0):
        assert not Q, "another run's table"
        self.q, self.seen, self.stop_at, self.fail_at = Q, 0, stop_at, fail_at
    def act(self, observation):
        return 0
    def learn(self, episode):
        self.seen += 1
        Q[episode[0][0]] = [1.0, 0.0]
        1 / (self.seen != self.fail_at)
        if self.seen == self.stop_at:
            signal.raise_signal(signal.SIGINT)
            while True:
                pass
"""


@pytest.mark.parametrize("origin", LEARNERS)
def test_each_starter_is_its_plain_learner(cli, origin):
    assert "--learner mine.py:Mine" in cli("starter", "--from", origin).out
    trained = cli("train", "blackjack", "--learner", "mine.py:Mine", *SHORT, "--json").json
    plain = mcplay.train("blackjack", learner=LEARNERS[origin], episodes=100)
    assert (trained["method"], trained["value"]) == ("Mine", mcplay.score(plain).value)


@pytest.mark.parametrize(
    ("file", "name"), [("my_agent.py", "MyAgent"), ("5.py", "Mine"), ("counter.py", "Mine")]
)
def test_a_starter_is_named_after_its_file(cli, file, name):
    assert f"--learner {file}:{name}" in cli("starter", file).out
    assert type(mcplay.train("blackjack", learner=file, episodes=10).learner).__name__ == name


def test_a_starter_replaces_nothing(cli):
    Path("mine.py").write_text("my work")
    assert "exists already" in cli("starter").refusal
    assert Path("mine.py").read_text() == "my work"
    assert "Did you mean sarsa" in cli("starter", "new.py", "--from", "sarsaa").refusal


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("train cliff --learner mine.py --alpha 0.1", "alpha"),
        ("train cliff --learner mine.py --method sarsa", "does not go with --method"),
        ("train --learner mine.py --resume old", "does not go with --resume"),
        ("watch cliff --learner yours.py", "Cannot read yours.py"),
        ("watch cliff --learner mine.py --race sarsa,focused,on-policy,off-policy", "1 to 4"),
        ("compare cliff --learner mine.py --vary decay=1,2", "decay"),
    ],
)
def test_refusals(cli, line, cause):
    cli("starter")
    assert cause in cli(*line.split()).refusal


def test_an_error_shows_the_own_traceback_and_keeps_the_table(cli):
    Path("mine.py").write_text(RESTLESS.replace("fail_at=0", "fail_at=30"))
    result = cli("train", "blackjack", "--learner", "mine.py")
    assert result.status == 1
    assert 'mine.py", line 13, in learn' in result.err and "plain_learner" not in result.err
    assert mcplay.load("blackjack-Mine").episodes == 29


def test_ctrl_c_breaks_off_a_call_that_never_returns(cli):
    Path("mine.py").write_text(RESTLESS.replace("stop_at=0", "stop_at=30"))
    assert cli("train", "blackjack", "--learner", "mine.py").status == 130
    assert mcplay.load("blackjack-Mine").episodes == 29
    varied = ("--vary", "stop_at=0,30", "--json")
    result = cli("compare", "blackjack", "--learner", "mine.py", *SHORT, *varied)
    assert (result.status, json.loads(result.out)["finished_runs"]) == (130, 1)


def test_a_comparison_is_of_the_runs_that_train_makes():
    result = mcplay.compare(
        "blackjack", "sarsa", learner=OnPolicyControl, epsilon=[0, 0.5], seeds=2, episodes=100
    )
    assert [row["variant"] for row in result.final][:3] == [
        "OnPolicyControl epsilon=0",
        "OnPolicyControl epsilon=0.5",
        "sarsa epsilon=0",
    ]
    for row in result.runs[:4]:
        chosen = {name: row[name] for name in ("epsilon", "seed", "episodes")}
        alone = mcplay.train("blackjack", learner=OnPolicyControl, **chosen)
        assert row["value"] == pytest.approx(mcplay.score(alone).value)


def test_copies_of_an_object_draw_their_own_random_numbers():
    mine = OnPolicyControl(mcplay.make("cliff"), np.random.default_rng(0))
    size = {"seeds": 3, "episodes": 2, "max_steps": 50}
    here = mcplay.compare("cliff", [], learner=mine, **size).runs
    assert len({row["reward"] for row in here}) > 1 and not mine.n
    with ThreadPoolExecutor(2) as pool:
        assert mcplay.compare("cliff", [], learner=mine, executor=pool, **size).runs == here


def test_a_class_whose_objects_share_a_table_is_refused():
    class Shared(OnPolicyControl):
        q = np.zeros((48, 4))

        def __init__(self, env, rng):
            pass

    with pytest.raises(mcplay.McplayError, match="shares one q"):
        mcplay.compare("cliff", learner=Shared)


def test_a_rerun_runs_no_file_that_it_was_not_given(cli):
    cli("starter")
    cli("starter", "old.py", "--from", "sarsa")
    Path("old.py").write_bytes(Path("old.py").read_bytes().replace(b"Old", b"Mine"))
    both = ("--learner", "mine.py", "--learner", "old.py")
    first = mcplay.compare("blackjack", learner=["mine.py", "old.py"], seeds=2, episodes=100)
    assert [row["variant"] for row in first.final] == ["mine.py:Mine", "old.py:Mine", "on-policy"]
    first.write("out")
    assert cli("compare", "--rerun", "out", *both, "--json").json["summary"] == first.summary
    Path("mine.py").write_text("open('ran', 'w')")
    assert "holds no code" in cli("compare", "--rerun", "out").refusal
    assert not Path("ran").exists()


def test_the_plain_learners_options_reach_those_that_have_them(cli):
    small = "--seeds", "1", "--episodes", "5"
    methods = "--methods", "n-step-sarsa,sarsa-lambda"
    out = cli("compare", "blackjack", *methods, "--n", "1,2", "--lam", "0,1", *small).out
    assert "n-step-sarsa n=2" in out and "sarsa-lambda lam=1" in out
    assert "of Q from the optimal Q" in out
    assert "regret" not in cli("compare", "random-walk", "--methods", "td0", *small).out
    assert "needs a --learner" in cli("train", "cliff", "--n", "2").refusal


@pytest.mark.parametrize(
    ("name", "options"), [("td0", ()), ("N_Step_Sarsa", ("--n", 3)), ("on-policy-control", ())]
)
def test_a_learner_with_no_compiled_form_is_a_method_too(cli, name, options):
    as_method, as_learner = (
        cli("train", "random-walk", flag, name, *options, *SHORT, "--save", flag[2:]).status
        for flag in ("--method", "--learner")
    )
    assert as_method == as_learner == 0
    assert np.array_equal(mcplay.load("method").q, mcplay.load("learner").q)
    assert mcplay.load("method").method == name.lower().replace("_", "-")
    both = cli("train", "random-walk", "--method", name, "--learner", "sarsa")
    assert "--learner does not go with --method" in both.err


def test_the_json_of_a_plain_learner_has_no_settings_of_another_method(cli):
    said = cli(
        "train", "cliff", "--method", "td0", "--gamma", "0.5", "--episodes", 1, "--json"
    ).json
    assert said["method"] == "td0"
    assert said["settings"] == {"seed": 0, "max_steps": 1000, "gamma": 0.5, "score_gamma": 0.5}
