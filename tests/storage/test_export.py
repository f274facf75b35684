import csv
import json
from pathlib import Path

import numpy as np
import pytest

import mcplay
from mcplay.catalog import get_game
from mcplay.mdp.game import Game
from mcplay.mdp.space import Space
from mcplay.runs.run import Run
from mcplay.storage.writing import TakenError

GAMES = [
    *("blackjack", "blackjack-natural", "cliff", "one-state", "FrozenLake-v1", "Taxi"),
    Game("offset", Space((5,), (-2,), False), Space((3,), (-1,), False)),
    Game("from one", Space((2,), (1,), False), Space((2,), (1,), False)),
    Game("tuples", Space((3, 2), (-1, 5), True), Space((2, 2), (0, -1), True)),
    Game("tuples of one", Space((3,), (0,), True), Space((3,), (0,), True)),
    Game("signs", Space.of(3, 2), Space.of(3), action_names=("up-1", "coast", "up+1")),
    Game("square", Space.of(3), Space.of(3)),
    Game("one action", Space.of(4), Space.of(1)),
]


def agent_for(game):
    game = get_game(game)
    rng = np.random.default_rng(0)
    q = rng.normal(size=game.shape) * 10.0 ** rng.integers(-20, 20, game.shape)
    q[1:][rng.random(len(q) - 1) < 0.2] = 0
    return mcplay.Agent(Run.imported(game, q, "made up"))


def rows_in(name):
    with Path(name).open(newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("suffix", ["csv", "json", "npy"])
@pytest.mark.parametrize("game", GAMES, ids=str)
def test_a_table_comes_back_the_same(game, suffix):
    agent = agent_for(game)
    back = mcplay.import_table(mcplay.export(agent, f"q.{suffix}"), game)
    assert back.run.q.tolist() == agent.run.q.tolist()
    assert back.notes == ()


@pytest.mark.parametrize("game", GAMES, ids=str)
def test_a_policy_comes_back_the_same(game):
    agent = agent_for(game)
    back = mcplay.import_table(mcplay.export(agent, "chart.csv", "policy"), game)
    live = agent.run.game.live
    assert back.run.actions[live].tolist() == agent.run.actions[live].tolist()


def test_other_programs_can_read_the_table():
    agent = agent_for("blackjack")
    mcplay.export(agent, "q.csv")
    (row,) = (r for r in rows_in("q.csv") if list(r.values())[:3] == ["13", "2", "1"])
    assert [float(row["stick"]), float(row["hit"])] == agent.q[13, 2, 1].tolist()
    data = json.loads(mcplay.export(agent, "q.json").read_text())
    assert (data["game"], data["q"]["(13, 2, 1)"]) == ("blackjack", agent.q[13, 2, 1].tolist())
    assert np.load(mcplay.export(agent, "q.npy")).shape == (32, 11, 2, 2)


def test_the_chart_is_laid_out_as_casinos_do():
    game = get_game("blackjack")
    best = mcplay.Agent(Run.imported(game, mcplay.solve(game).policy, "optimal"))
    chart = mcplay.export(best, "chart.csv", "policy").read_text().splitlines()
    assert chart[0] == "hand,2,3,4,5,6,7,8,9,10,A"
    assert {"hard 12,H,H,S,S,S,H,H,H,H,H", "soft 18,S,S,S,S,S,S,S,H,H,H"} < set(chart)


def test_the_curve():
    agent = mcplay.train("cliff", "exploring-starts", 5_000, seed=0)
    first, *_, last = rows_in(mcplay.export(agent, "curve.csv", "curve"))
    assert (first["episodes"], first["value"], first["finishes"]) == ("1", "", "False")
    assert int(last["episodes"]) == 5_000
    assert float(last["value"]) == mcplay.score(agent).value == -13 - float(last["regret"])


@pytest.mark.parametrize(
    ("name", "what", "said"),
    [
        ("q.xlsx", "q", "End it in .csv or .json or .npy"),
        ("p.json", "policy", "End it in .csv"),
        ("c.csv", "curve", "no learning curve in an imported table"),
        ("c.csv", "curves", "Did you mean curve"),
    ],
)
def test_refusals_write_nothing(name, what, said, tmp_path):
    with pytest.raises(mcplay.McplayError, match=said):
        mcplay.export(agent_for("cliff"), name, what)
    assert list(tmp_path.iterdir()) == []


def test_nothing_is_replaced_without_force():
    Path("q.csv").write_text("mine")
    with pytest.raises(TakenError):
        mcplay.export(agent_for("cliff"), "q.csv")
    assert Path("q.csv").read_text() == "mine"
    assert len(rows_in(mcplay.export(agent_for("cliff"), "q.csv", force=True))) == 48
