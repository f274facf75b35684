"""V and Q tables against a policy's true values."""

import csv
import io
import json
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest

import mcplay
from mcplay.grading import accuracy
from tests.environments import Tabular

# A coin decides between 0 and 2, and then one more step pays 1. Action 1 pays 5 and ends.
COIN = {
    0: {0: [(0.5, 1, 0, False), (0.5, 1, 2, False)], 1: [(1.0, 2, 5, True)]},
    1: {0: [(1.0, 2, 1, True)], 1: [(1.0, 2, 5, True)]},
    2: {0: [(1.0, 2, 0, True)], 1: [(1.0, 2, 0, True)]},
}


@pytest.fixture(scope="module")
def coin():
    return mcplay.game(Tabular(COIN))


def first(_):
    return 0


def averaged(hands, by_pair=False, shrink=0):
    returns = defaultdict(list)
    for hand in hands:
        for state, action, _ in hand:
            returns[(state, action) if by_pair else state].append(hand.reward)
    return {key: sum(found) / (len(found) + shrink) for key, found in returns.items()}


def test_the_error_is_the_root_mean_square_from_values_worked_out_by_hand(coin):
    found = mcplay.score({0: 2.3, 1: 0.6}, coin, values_of=first)
    assert (found.table, found.entries, found.verdict) == ("V", 2, None)
    assert found.rms_error == pytest.approx(((0.3**2 + 0.4**2) / 2) ** 0.5)
    assert [miss[1:] for miss in found.furthest] == [(0.6, 1), (2.3, 2)]
    assert mcplay.score({0: 1.5, 1: 1}, coin, values_of=first, gamma=0.5).rms_error == 0


def test_an_action_that_the_policy_never_takes_counts_only_if_it_has_a_value(coin):
    assert mcplay.score({0: [2, 0], 1: [1, 0]}, coin, values_of=first).entries == 2
    whole = {0: [2, 5], 1: [1, 3]}
    assert mcplay.score(whole, coin, values_of=first).rms_error == 1
    sampled = mcplay.score(whole, coin, values_of=first, episodes=10)
    assert sampled.rms_error == 0 and "left out 2 values" in sampled.notes[0]


@pytest.mark.parametrize("episodes", [400, 10**10])
def test_the_typical_error_is_what_theory_gives(coin, episodes, monkeypatch):
    monkeypatch.setattr(accuracy, "STEPS_IN_A_RUN", 1000)
    found = mcplay.score({0: 2.0}, coin, values_of=first, episodes=episodes)
    median_of_half_normal = 0.6745
    assert found.typical == pytest.approx(median_of_half_normal / episodes**0.5, rel=0.25)
    assert 2.5 < found.high * episodes**0.5 < 4.5
    assert found.notes == ("it lacks 1 of the 2 values that play reaches",)


def test_a_class_of_right_and_wrong_tables(cli, monkeypatch):
    monkeypatch.setattr(accuracy, "MOST_RUNS", 40)
    hands = mcplay.play("blackjack", "stick-20", 10_000, seed=1)
    tables = {
        "q": averaged(hands, by_pair=True),
        "v": averaged(hands),
        "wrong": averaged(mcplay.play("blackjack", "stick-17", 10_000)),
    }
    Path("class").mkdir()
    for name, table in tables.items():
        Path(f"class/{name}.json").write_text(json.dumps({str(k): v for k, v in table.items()}))
    Path("class/z.json").write_text("{")
    asked = ("--values-of", "stick-20", "--episodes", "10000")

    rows = json.loads(cli("score", "class", *asked, "--json").out)
    assert [row.get("verdict") for row in rows] == ["within", "within", "above", None]
    assert [row.get("table") for row in rows] == ["Q", "V", "V", None]
    cells = list(csv.DictReader(io.StringIO(cli("score", "class", *asked, "--csv").out)))
    assert float(cells[1]["rms_error"]) == rows[1]["rms_error"] and cells[3]["error"]
    graded = mcplay.grade("class", values_of="stick-20", episodes=10_000)
    assert (graded[2].verdict, graded[2]["high"]) == ("above", rows[2]["high"])
    assert "above" in cli("score", "class", *asked).out
    assert "within the range" in cli("score", "class/v.json", *asked).out

    assert "--values-of" in cli("score", "class/v.json").err
    assert "--values-of" in cli("score", "class/q.json").err


def test_exact_values_are_too_good_to_have_been_sampled(monkeypatch):
    monkeypatch.setattr(accuracy, "MOST_RUNS", 40)
    solution = mcplay.solve("blackjack")
    found = mcplay.score(solution.v, "blackjack", values_of="optimal", episodes=5000)
    assert found.rms_error < 0.01 and found.verdict == "below"


@pytest.mark.parametrize(
    ("table", "options", "cause"),
    [
        ({36: -13}, {"episodes": 5}, "Give values_of"),
        ({36: -13}, {"values_of": "optimal", "episode": 5}, "episodes"),
        ({36: -13}, {"values_of": "optimal", "episodes": 0}, "episodes must be"),
        ({36: -13}, {"values_of": "always-left"}, "may never finish"),
        ({0: 0}, {"values_of": "optimal"}, "no value for any state"),
        (np.full(48, np.inf), {"values_of": "optimal"}, "infinite"),
    ],
)
def test_what_cannot_be_scored_is_refused(table, options, cause):
    with pytest.raises(mcplay.McplayError, match=cause):
        mcplay.score(table, "cliff", **options)


def test_an_easy21_array_may_be_indexed_by_the_card_and_the_total_themselves():
    q = np.pad(mcplay.solve("easy21").q, ((1, 0), (1, 0), (0, 0)))
    for table in (q, q.swapaxes(0, 1), q[1:, 1:].swapaxes(0, 1)):
        assert mcplay.score(table, "easy21", values_of="optimal").rms_error < 1e-9
        assert mcplay.score(table, "easy21").regret == 0
    with pytest.raises(mcplay.McplayError, match="shape"):
        mcplay.score(np.roll(q, -1, axis=1), "easy21")
