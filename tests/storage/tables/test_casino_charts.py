"""Strategy charts, scored as written."""

import numpy as np
import pytest

import mcplay
from mcplay.errors import McplayError

HEADER = "2,3,4,5,6,7,8,9,10,A"
HARD = {"17+": "S " * 10, "13-16": "S " * 5 + "H " * 5, "12": "H H S S S " + "H " * 5}
HARD |= {"4-11": "H " * 10}
SOFT = {"A,8+": "S " * 10, "A,7": "S " * 7 + "H " * 3, "A,2-6": "H " * 10}
BY_TOTAL = {"17+": HARD["17+"], **dict.fromkeys(("16", "15", "13-14"), HARD["13-16"])}
BY_TOTAL |= {"12": HARD["12"], "11": "H " * 10, "4-10": "H " * 10}


def casino(**rules):
    return mcplay.game("blackjack-casino", **rules)


def every(code):
    return f"{code} " * 10


@pytest.fixture
def chart(tmp_path):
    def write(hard=HARD, soft=SOFT, **more):
        lines = []
        for title, rows in {"hard": hard, "soft": soft, **more}.items():
            lines.append(f"{title},{HEADER}")
            lines += [f'"{label}",' + ",".join(row.split()) for label, row in rows.items()]
        path = tmp_path / "chart.csv"
        path.write_text("\n".join(lines).replace("_", ""))
        return path

    return write


def moves(path, game, *states):
    actions = mcplay.import_table(path, game).run.actions
    return " ".join(game.action_names[actions[game.state(state)]] for state in states)


def test_a_chart_that_only_hits_and_stands(chart):
    (grade,) = mcplay.grade(chart(), casino())
    assert grade.score.value == pytest.approx(-0.02420812, abs=1e-8)
    assert grade.costliest(1)[0].startswith("hard 11 v 6: hit, but double is better")
    assert any("pairs that it lacks" in note for note in grade.notes)


@pytest.mark.parametrize(
    ("code", "played"),
    [
        ("D", "double hit double hit"),
        ("Dh", "double hit double hit"),
        ("Ds", "double stand double stand"),
        ("R", "surrender hit hit hit"),
        ("Rh", "surrender hit hit hit"),
        ("Rs", "surrender stand stand stand"),
    ],
)
def test_a_cell_falls_back_where_its_move_is_not_allowed(chart, code, played):
    path = chart(BY_TOTAL | {"11": every(code)})
    stages = ("11,5,0,0", "11,5,0,2", "11,5,0,3", "11,5,0,4")
    assert moves(path, casino(surrender=True), *stages) == played
    assert moves(path, casino(double_after_split=False), stages[2]) == played.split()[1]


def test_a_lone_double_or_surrender_stands_on_a_made_hand(chart):
    path = chart(
        {"18+": every("S"), "17": every("R"), "4-16": every("H")}, SOFT | {"A,7": every("D")}
    )
    assert moves(path, casino(), "18,4,1,0", "18,4,1,2", "17,1,0,0") == "double stand stand"


@pytest.mark.parametrize(
    ("code", "played"),
    [
        ("P", "split split split"),
        ("Y", "split split split"),
        ("Ph", "split hit split"),
        ("Y/N", "split stand split"),
        ("N", "stand stand stand"),
        ("_", "stand stand stand"),
        ("H", "hit hit hit"),
        ("D", "double double double"),
        ("Rp", "split split surrender"),
    ],
)
def test_pairs(chart, code, played):
    path = chart(pairs={"8,8": "P P P " + f"{code} " + "P " * 6})
    games = casino(), casino(double_after_split=False), casino(surrender=True)
    assert " ".join(moves(path, game, "16,5,0,1") for game in games) == played


@pytest.mark.parametrize(("yes", "no"), [("Y", "N"), ("SUR", "_")])
def test_a_surrender_table_leaves_the_eights_to_be_split(chart, yes, no):
    surrender = {"16": f"{no} " * 7 + f"{yes} " * 3, "15": f"{no} " * 8 + f"{yes} {no}"}
    path = chart(pairs={"8,8": every("Y")}, surrender=surrender)
    states = "16,9,0,0", "15,10,0,0", "15,1,0,0", "16,10,0,1", "16,10,0,2", "16,10,0,3"
    assert moves(path, casino(surrender=True), *states) == "surrender surrender hit split hit hit"
    assert moves(path, casino(), states[0]) == "hit"
    assert any("surrender=true" in note for note in mcplay.import_table(path, casino()).notes)


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ({"pairs": {"8,8": "P " * 9 + "Z"}}, r"\(8,8\), 'Z' is not a move"),
        ({"hard": HARD | {"12": every("P")}}, "is for a pair"),
        ({"hard": HARD | {"16": every("D")}}, "hard 16 v 2 is double here, but stand"),
        ({"hard": {k: v for k, v in HARD.items() if k != "12"}}, "no action for .*hard 12 v A"),
        ({"soft": {}}, "no soft hands"),
    ],
)
def test_what_is_wrong_is_named(chart, tables, message):
    with pytest.raises(McplayError, match=message):
        mcplay.import_table(chart(**tables), casino())


def test_a_chart_with_doubles_points_here_from_the_plain_game(chart):
    def notes(path):
        return " ".join(mcplay.import_table(path, "blackjack").notes)

    assert "--game blackjack-casino" in notes(chart(BY_TOTAL | {"11": every("D")}))
    assert "casino" not in notes(chart())


def test_a_row_for_each_cell(tmp_path):
    rows = [
        f"{kind},{total},{card},{'Dh' if total == 11 else 'S' if total > 16 else 'H'}"
        for kind, totals in (("hard", range(5, 21)), ("soft", range(13, 21)))
        for total in totals
        for card in HEADER.split(",")
    ]
    rows += [f"pair,8,{card},P" for card in HEADER.split(",")]
    (path := tmp_path / "long.csv").write_text("\n".join(["type,player,dealer,action", *rows]))
    assert moves(path, casino(), "11,4,0,0", "11,4,0,2", "16,4,0,1") == "double hit split"


@pytest.mark.parametrize("file", ["q.csv", "q.json", "q.npy", "policy.csv"])
def test_a_half_learned_agent_comes_back_from_its_export(tmp_path, file):
    game = casino(surrender=True)
    agent = mcplay.train(game, "exploring-starts", 20_000)
    path = mcplay.export(agent, tmp_path / file, file.partition(".")[0])
    again = mcplay.import_table(path, game).run
    assert np.array_equal(again.actions[game.live], agent.run.actions[game.live])


@pytest.mark.parametrize(
    ("label", "played"), [("12DS", "split stand"), ("12SP", "split stand"), ("12D", "hit split")]
)
def test_a_soft_pair_of_12_is_the_aces(chart, label, played):
    path = chart(HARD | {label: every("P")})
    assert moves(path, casino(), "12,5,1,1", "12,5,0,1") == played
