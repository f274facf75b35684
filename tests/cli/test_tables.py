import csv
import io
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import mcplay
from tests.storage.tables.samples import CLIFF_PATH, HANDS, lines, moves

OPTIMAL, STICK_20 = -0.04311311, -0.35011115
HEADER = ["", *range(2, 11), "A"]


def write_chart(name, row=moves):
    path = Path(name)
    path.parent.mkdir(exist_ok=True, parents=True)
    rows = ([f"{'HS'[soft]}{total}", *row(total, soft)] for total, soft in HANDS)
    path.write_text(lines([HEADER, *rows]))


@pytest.fixture
def homework():
    write_chart("class/ana.csv")
    write_chart("class/Ben/chart.csv", lambda total, _: "SH"[total < 20] * 10)
    Path("class/cy.json").write_text("{")
    Path("class/.DS_Store").write_text("")
    return "class"


def test_built_in_policies(cli):
    rows = cli("score", "optimal", "stick-20", "random", "--game", "blackjack", "--json").json
    assert [row["path"] for row in rows] == ["optimal", "stick-20", "random"]
    assert [row["value"] for row in rows] == pytest.approx([OPTIMAL, STICK_20, -0.39417456])
    assert rows[0]["regret"] == rows[0]["wrong_states"] == 0
    assert "needs --game" in cli("score", "optimal").refusal


def test_a_folder_gives_a_row_for_each_file(cli, homework):
    result = cli("score", homework, "--json")
    ana, ben, cy = result.json
    assert (Path(ana["path"]), ana["regret"], ana["mistakes"]) == (Path("class/ana.csv"), 0, [])
    assert (ben["value"], ben["optimal_value"]) == pytest.approx((STICK_20, OPTIMAL))
    costs = [mistake["cost"] for mistake in ben["mistakes"]]
    assert len(costs) == 5 and costs == sorted(costs, reverse=True)
    assert set(cy) == {"path", "error"} and "not valid JSON" in cy["error"]
    assert result.err == "Scored 2 of 3.\n"


def test_the_table_shows_results_reasons_and_notes(cli, homework):
    _, ana, ben, cy, _, note = cli("score", homework).out.splitlines()
    assert "-0.0431" in ana and "-0.3501" in ben and "hit, but stick is better" in ben
    assert "not valid JSON" in cy
    assert note.startswith("• all: took the game to be blackjack")


def test_a_lone_mistake_costs_the_whole_regret(cli):
    write_chart(
        "one.csv", lambda *hand: [*moves(*hand)[:9], "S"] if hand == (16, 0) else moves(*hand)
    )
    (row,) = cli("score", "one.csv", "--json").json
    (mistake,) = row["mistakes"]
    assert (mistake["state"], mistake["action"], mistake["better"]) == ("16,1,0", "stick", "hit")
    assert mistake["cost"] == pytest.approx(row["regret"], abs=1e-9)
    assert "hard 16 v A: stick, but hit is better" in cli("score", "one.csv").out


def test_a_policy_that_never_finishes(cli):
    np.save("stuck.npy", [(CLIFF_PATH | {30: 3}).get(state, 2) for state in range(48)])
    (row,) = cli("score", "stuck.npy", "--game", "cliff", "--json").json
    assert (row["value"], row["regret"], row["finishes"]) == (None, None, False)
    assert [(m["state"], m["cost"]) for m in row["mistakes"]] == [("30", None)]


def test_names_stay_text_in_a_spreadsheet(cli):
    names = ["=1+1.csv", "@a.csv", "+b.csv", "-c.csv", "007", "a;=2.csv", "[red]zoë.csv"]
    for name in names:
        write_chart(name)
    printed = cli("score", "--csv", "--out", "grades.csv", "--", *names).out
    assert Path("grades.csv").read_text("utf-8-sig") == printed
    rows = list(csv.DictReader(io.StringIO(printed)))
    assert [row["path"] for row in rows] == ["'" + name for name in names[:5]] + names[5:]
    assert '"a;=2.csv"' in printed
    assert float(rows[0]["value"]) == pytest.approx(OPTIMAL)


def test_a_report_is_not_replaced_or_graded(cli, homework):
    command = ("score", homework, "--out", "class/grades.json")
    assert cli(*command).status == 0
    assert "--force" in cli(*command).refusal
    assert cli(*command, "--force").status == 0
    assert len(json.loads(Path("class/grades.json").read_text())) == 3


def test_the_status_is_1_if_nothing_could_be_scored(cli):
    Path("empty").mkdir()
    assert "holds no files" in cli("score", "empty").refusal
    assert "no such file or save" in cli("score", "missing").refusal
    result = cli("score", "missing", "x" * 300, "", "--json")
    assert "None of the 3" in result.refusal
    assert [set(row) for row in json.loads(result.out)] == [{"path", "error"}] * 3
    assert "Unknown game" in cli("score", "missing", "--game", "poker").refusal


def test_import_then_show_score_and_export(cli, saves):
    write_chart("chart.csv")
    imported = cli("import", "chart.csv", "--game", "blackjack-plain", "--json").json
    assert imported["path"] == str(saves / "chart.npz")
    assert "imported from chart.csv" in cli("show", "chart").out
    for name in ("chart", imported["path"], saves):
        (row,) = cli("score", name, "--json").json
        assert (row["path"], row["value"]) == (imported["path"], pytest.approx(-0.04655598))
    assert cli("score", "chart", "--game", "blackjack", "--json").json[0]["regret"] == 0
    assert "does not fit cliff" in cli("score", "chart", "--game", "cliff").refusal

    assert "q.json" in cli("export", "chart", "q.json").out
    assert "--force" in cli("export", "chart", "q.json").refusal
    assert cli("score", "q.json", "--json").json[0]["game"] == "blackjack-plain"
    assert "--force" in cli("import", "q.json", "--save", "chart").refusal
    assert "a save already" in cli("import", imported["path"], "--save", "other").refusal


def test_a_name_that_is_both_a_file_and_a_save_is_refused(cli):
    write_chart("mine")
    cli("import", "mine")
    assert "both a file and a save" in cli("score", "mine").refusal
    assert cli("score", "./mine").status == 0


def test_grading_from_python(homework):
    ana, ben, cy = mcplay.grade(Path(homework), "blackjack", out="grades.csv")
    assert (ana.score.regret, ben.score.value) == (0, pytest.approx(STICK_20))
    assert cy.score is None and "JSON" in cy.error
    assert len(Path("grades.csv").read_text().splitlines()) == 4


def test_scoring_loads_neither_numba_nor_textual(homework):
    check = "import atexit, sys; atexit.register(lambda: print(*sys.modules))"
    code = f"{check}; from mcplay.cli import main; main(['score', 'class'])"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert not {"numba", "textual"} & set(done.stdout.split())


def test_a_table_for_the_lake_without_slips(cli):
    Path("firm.csv").write_text("state,action\n" + lines(enumerate("DRDLDLDLRDDLLRRL")))
    asked = ("score", "firm.csv", "--game", "FrozenLake-v1", "--json")
    (slipping,) = cli(*asked).json
    (firm,) = cli(*asked, "--game-option", "is_slippery=False").json
    assert (firm["value"], firm["notes"]) == (1, [])
    assert slipping["value"] < 0.1
    assert "perfect with --game-option is_slippery=False" in slipping["notes"][-1]
