"""App, figure and grade judge a run at the same γ."""

import json

import numpy as np
import pytest
from click.testing import CliRunner

import mcplay
from mcplay.cli.grading import score
from mcplay.experiments.figures.data import policy_of
from mcplay.reports.verdict import verdict
from tests.environments import Tabular

# The goal pays 1, at once or after a free detour.
DETOUR = {
    0: {0: [(1, 1, 0, False)], 1: [(1, 0, 1, True)]},
    1: {0: [(1, 0, 1, True)], 1: [(1, 0, 1, True)]},
}


def test_scoring_takes_a_discount():
    assert mcplay.score("optimal", "cliff", gamma=0.9).value == pytest.approx(-(1 - 0.9**13) / 0.1)
    words = ["always-left", "--game", "cliff", "--gamma", "0.5", "--json"]
    (row,) = json.loads(CliRunner().invoke(score, words).stdout)
    assert (row["gamma"], row["value"]) == (0.5, -2)
    assert sum(m["cost"] for m in row["mistakes"]) == pytest.approx(row["regret"], abs=1e-9)


def test_a_detour_is_wrong_at_the_runs_own_discount_everywhere():
    options = {"gamma": 0.5, "initial_q": 0, "epsilon": 0.0}
    agents = (mcplay.train(Tabular(DETOUR), "q-learning", 30, seed=s, **options) for s in range(20))
    agent = next(agent for agent in agents if agent.act(0) == 0)
    table = agent.run.table()
    assert table.wrong_cells() == np.flatnonzero(policy_of(table)["gaps"]).tolist() == [0]
    assert verdict(table, 0).startswith("Wrong: “1” is better, by 0.5 each time.")
    assert verdict(table, 1).startswith("Correct: nothing beats")

    (grade,) = mcplay.grade(path := agent.save("detour"))
    assert (grade.score.regret, grade.wrong_states) == (0, 0)
    for discounted in (grade.at_own_gamma, *mcplay.grade(path, gamma=0.5)):
        assert (discounted.score.regret, discounted.wrong_states) == (0.5, 1)
