"""`solve`, `show`, `list` and `predict`."""

import numpy as np
import pytest

import mcplay
from mcplay.api.agent import Agent
from mcplay.catalog import get_game
from mcplay.runs.run import Run


def test_solve_as_json(cli):
    solved = cli("solve", "cliff", "--json").json
    assert (solved["optimal_value"], solved["q"]["36"]) == (-13, [-13, -113, -14, -14])
    assert cli("solve", "cliff", "--gamma", 0, "--json").json["optimal_value"] == -1
    assert cli("solve", "blackjack", "--json").json["policy"]["16,10,0"] == 1


def test_solve_draws_the_policy(cli):
    assert cli("solve", "cliff").out.splitlines()[2:4] == ["→ " * 11 + "↓", "↑ " + "# " * 10 + "G"]
    blackjack = cli("solve", "blackjack").out
    assert "12 H  H  S  S  S  H  H  H  H  H" in blackjack
    assert "-0.04311311" in blackjack
    assert "7.93 within 200 steps" in cli("solve", "Taxi").out
    assert cli("solve", "Taxi", "--all").out.count(" to ") == 400


def test_show_marks_and_names_a_mistake(cli):
    q = np.nan_to_num(np.asarray(mcplay.solve("blackjack").q))
    q[20, 10, 0] = 0, 1
    Agent(Run.imported(get_game("blackjack"), q, "a test")).save("rash")
    shown = cli("show", "rash").out
    assert "20 S  S  S  S  S  S  S  S  H* S" in shown
    assert "hard 20 v 10: hit, but stick is better" in shown


def test_show_marks_what_was_never_visited(cli):
    mcplay.train("cliff", episodes=1, max_steps=1).save("young")
    assert cli("show", "young").out.startswith("↑?" * 12)
    assert cli("show", "young", "--json").json["finishes"] is False


def test_list(cli, saves, tmp_path):
    assert "no saves" in cli("list").out
    assert cli("list", "--json").json == []
    mcplay.train("cliff", "q-learning", 5000).save("[red]edge")
    (saves / "bad.npz").write_bytes(b"PK")
    rows = {line.split()[0]: line.split()[1:] for line in cli("list").out.splitlines()}
    assert rows["[red]edge"] == ["cliff", "q-learning", "5,000", "-13", "0"]
    assert "damaged" in rows["bad"]
    assert "damaged" in cli("show", "bad").refusal
    assert cli("--saves", tmp_path / "other", "list", "--json").json == []
    assert cli("list", "--saves", tmp_path / "other", "--json").json == []


def test_predict_example_5_4(cli):
    line = "predict blackjack --policy stick-20 --behavior random --from 13,2,1 --episodes 2e5"
    result = cli(*line.split(), "--estimator", "ordinary", "--json").json
    assert result["exact"] == pytest.approx(-0.277204, abs=1e-6)
    assert abs(result["estimate"] + 0.277204) < 4 * result["standard_error"] < 0.05
    first = cli(*line.split()).out.splitlines()[1]
    assert first.startswith("soft 13 v 2")
    assert first.split()[-2:] == ["-0.2772", "200,000"]


def test_predict_speaks_of_sampling_only_off_policy(cli):
    line = "predict", "FrozenLake-v1", "--policy", "optimal", "--episodes", 10
    assert "sampling" not in cli(*line).out
    assert "by weighted sampling" in cli(*line, "--behavior-epsilon", 0.1).out


def test_predict_a_save_and_report_a_cap(cli):
    mcplay.train("cliff", "q-learning", 5000).save("edge")
    line = "predict", "cliff", "--policy", "edge", "--episodes", 10
    result = cli(*line, "--from", 35, "--json").json
    assert (result["estimate"], result["exact"]) == (-1, -1)
    assert "biases the estimates" in cli(*line, "--max-steps", 3).out


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("predict cliff", "--policy"),
        ("predict cliff --policy random --behavior optimal", "does not cover"),
        ("predict cliff --policy optimal --from start", "Write it as"),
        ("solve MountainCar-v0", "continuous"),
        ("solve cliff --gamma -1", "--gamma must be"),
        ("show nothing", "no such save"),
        ("trian", "No such command"),
    ],
)
def test_bad_input_gets_one_line(cli, line, words):
    assert words in cli(*line.split()).refusal


@pytest.mark.parametrize("state", ["13,A,1", "13,2"])
def test_an_unreadable_hand_is_explained(cli, state):
    refusal = cli("predict", "blackjack", "--policy", "dealer", "--from", state).refusal
    assert "13,2,1: the total, the dealer's card" in refusal


def test_a_table_is_not_taken_for_a_save(cli):
    path = mcplay.export(mcplay.train("cliff", episodes=1), "work/q.csv")
    assert "import it first" in cli("show", path).refusal
    with pytest.raises(mcplay.McplayError, match="Say which game"):
        mcplay.score("work/q.csv")


def test_a_damaged_save_is_listed_in_plain_words(cli):
    path = mcplay.train("cliff", episodes=1).save("a")
    with np.load(path) as file:
        arrays = dict(file)
    np.savez(path, **arrays | {"about": np.array("[]")})
    listed = cli("list").out
    assert "damaged" in listed and "Error" not in listed
