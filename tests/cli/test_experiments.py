import codecs
import io
import json
import shlex
import signal
import sys
from pathlib import Path

import pytest

import mcplay
from mcplay.cli import main
from mcplay.experiments import comparison

SMALL = ("cliff", "--methods", "q-learning,off-policy", "--seeds", 3, "--episodes", 1000)


def rows(result):
    assert result.status == 0, result.err
    return [line.split() for line in result.out.split("\n\n")[0].splitlines()]


def test_compare_prints_each_tenfold_and_counts_runs_that_never_finish(cli):
    result = cli("compare", *SMALL, "--textbook")
    table = rows(result)
    assert [row[0] for row in table] == ["episodes", "100", "100", "1,000", "1,000"]
    assert table[3][1:6] == ["q-learning", "-13.00", "±", "0.00", "-13.00"]
    assert table[3][-3:-1] == ["100%", "0%"]
    assert table[4][1:5] + table[4][-3:-1] == ["off-policy", "–", "–", "–", "0%", "100%"]
    assert "Means are of the seeds that finish" in result.out
    assert len(rows(cli("compare", *SMALL, "--all"))) == 1 + 2 * 50


def test_compare_says_what_differs_and_at_which_discount_it_scores(cli):
    result = cli("compare", *SMALL, "--textbook", "--gamma", 0.9)
    results, settings, facts = result.out.split("\n\n")
    assert "undiscounted" in results.splitlines()[0]
    assert [line.split()[-1] for line in settings.splitlines()] == ["alpha", "0.5", "0"]
    assert f"optimum {-(1 - 0.9**13) / 0.1:.2f} at γ = 0.9" in facts


def test_the_written_command_and_a_rerun_both_give_the_same_numbers(cli):
    varied = ("--epsilon", "0,0.1", "--vary", "Max-Steps=50,500", "--initial-q", -1, "--seed", 9)
    first = cli("compare", *SMALL, *varied, "--out", "o", "--json").json
    assert (first["optimal_value"], first["complete"], first["finished_runs"]) == (-13, True, 24)
    assert all(Path(file).stat().st_size for file in first["files"]) and len(first["files"]) == 4
    command = json.loads(Path("o/settings.json").read_text())["command"]
    assert cli(*shlex.split(command)[1:], "--json").json["summary"] == first["summary"]
    again = cli("compare", "--rerun", "o", "--workers", 1, "--json").json
    assert again["summary"] == first["summary"]


def test_ctrl_c_prints_and_writes_the_finished_runs(cli, monkeypatch):
    measure_run = comparison.measure_run

    def interrupted_at_seed_2(game, settings, checkpoints, control):
        if settings.seed == 2:
            signal.raise_signal(signal.SIGINT)
            checkpoints = [10**12]
        return measure_run(game, settings, checkpoints, control)

    monkeypatch.setattr(comparison, "measure_run", interrupted_at_seed_2)
    result = cli("compare", *SMALL, "--workers", 1, "--out", "o")
    assert result.status == 130
    assert "Interrupted with 4 of 6 runs done" in result.err
    assert result.out.splitlines()[1].split()[:3] == ["100", "q-learning", "2"]
    assert len(Path("o/runs.csv").read_text().splitlines()) == 1 + 4 * 50


def test_the_table_is_printed_even_if_the_folder_is_taken_meanwhile(cli, monkeypatch):
    measure_run = comparison.measure_run

    def with_a_rival(*arguments):
        Path("o/runs.csv").write_text("theirs")
        return measure_run(*arguments)

    monkeypatch.setattr(comparison, "measure_run", with_a_rival)
    result = cli("compare", *SMALL, "--out", "o")
    assert "exists already" in result.refusal
    assert "q-learning" in result.out
    assert Path("o/runs.csv").read_text() == "theirs"


def test_agents_is_a_table_too(cli):
    size = ("--episodes", 1000, "--seeds", 2)
    table = rows(cli("figure", "agents", *size))
    means = cli("figure", "agents", *size, "--json").json["agents"]["greedy"]["mean"]
    assert table[0][-2:] == ["100", "1k"]
    assert table[1] == ["greedy", *(f"{mean:.4f}" for mean in means)]


def test_figure_draws_a_save_and_replaces_a_file_only_by_force(cli):
    cli("train", "cliff", "--episodes", 200, "--save", "mine")
    Path("f.svg").write_text("mine")
    assert "--force" in cli("figure", "policy", "mine", "--out", "f.svg").refusal
    assert Path("f.svg").read_text() == "mine"
    assert "f.svg" in cli("figure", "policy", "mine", "--out", "f.svg", "--force").out
    assert "Greedy policy of mine" in Path("f.svg").read_text(encoding="utf-8")


def test_json_has_null_for_what_is_not_known(cli):
    data = cli("figure", "5.1", "--episodes", 100, "--json").json
    assert data["exact"][0][0] == [None, None]
    assert data["exact"][13][2][1] == pytest.approx(-0.277204, abs=1e-6)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("compare", "Name a game"),
        ("compare cliff --vary epsilon", "NAME=A,B"),
        ("compare cliff --vary epsilon=0 --vary epsilon=1", "given twice"),
        ("compare cliff --epsilon 0,x", "epsilon must be"),
        ("compare cliff --workers none", "workers must be"),
        ("compare cliff --episodes 1e12 --figure f.gif", ".png, .svg or .pdf"),
        ("figure 5.9 --out f.png", "Unknown figure"),
        ("figure 5.1", "--out 5.1.png"),
        ("figure 5.1 --out f", ".png, .svg or .pdf"),
        ("figure 5.1 --out f.png --seeds 3", "shows one run"),
        ("figure 5.3 --out f.png --episodes 5", "from 100"),
        ("figure cliff mine --out f.png", "takes no save"),
        ("figure policy --out f.png", "which save"),
        ("figure policy missing --out f.png", "no such save"),
        ("figure curve mine --out f.png --seed 1", "leave out seed"),
    ],
)
def test_refusals(cli, command, cause):
    assert cause in cli(*command.split()).refusal


def test_csv_keeps_every_name_through_a_pipe_that_lacks_its_letters(monkeypatch):
    path = mcplay.train("blackjack", episodes=10).save("李雷")
    pipe = io.TextIOWrapper(io.BytesIO(), "cp1252")
    monkeypatch.setattr(sys, "stdout", pipe)
    with pytest.raises(SystemExit):
        main(["score", str(path), "--csv"])
    assert pipe.buffer.getvalue().startswith(codecs.BOM_UTF8)
    assert "李雷" in pipe.buffer.getvalue().decode()
