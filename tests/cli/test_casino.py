"""The basic strategy chart from the command line."""

from pathlib import Path

import pytest

import mcplay

GAME = "blackjack-casino"


def options(*pairs):
    return [word for pair in pairs for word in ("--game-option", pair)]


def test_solve_prints_the_chart_and_the_house_edge(cli):
    printed = " ".join(cli("solve", GAME, *options("surrender=true")).out.split())
    for words in ("16 S S S S S H H Rh Rh Rh", "A,7 S Ds Ds Ds Ds S S H H H", "0.48% to the house"):
        assert words in printed


@pytest.mark.parametrize(
    "rules",
    [(), ("surrender=true", "hit_soft_17=true"), ("double_after_split=false", "pays=6:5")],
)
def test_the_exported_chart_is_perfect_under_its_rules(cli, rules):
    assert cli("export", GAME, "basic.csv", "--what", "policy", *options(*rules)).status == 0
    written = Path("basic.csv").read_text("utf-8-sig")
    assert '"9,9",P,P,P,P,P,S,P,P,S,S' in written and "except" not in written
    (grade,) = cli("score", "basic.csv", "--game", GAME, *options(*rules), "--json").json
    assert grade["regret"] == 0


def test_a_chart_for_other_rules_has_an_edge_and_costly_cells(cli):
    cli("export", "optimal", "basic.csv", "--what", "policy", "--game", GAME)
    scored = cli("score", "basic.csv", "--game", GAME, *options("surrender=true")).out
    assert "0.57% to the house" in scored
    assert "hard 16 v 10: hit, but surrender is better" in scored


def test_the_figure_of_a_game_is_its_chart(cli):
    assert cli("figure", "policy", GAME, *options("surrender=true"), "--out", "c.svg").status == 0
    drawn = Path("c.svg").read_text("utf-8")
    assert (drawn.count(">Rh<"), drawn.count(">Ds<")) == (4, 4)
    assert "house edge 0.48%" in drawn


def test_a_save_comes_before_a_game_of_the_same_name(cli):
    mcplay.train("cliff", episodes=1).save(GAME)
    cli("export", GAME, "q.csv")
    assert "right" in Path("q.csv").read_text("utf-8-sig")
    assert "optimal" in cli("export", "mine", "q.csv", "--game", GAME).err
