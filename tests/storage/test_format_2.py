"""Files that version 0.2.0 wrote.

Each run was saved after 200 episodes. `resumed.npz` holds the Q and the totals that 0.2.0 itself
reached on opening it and playing 150 more.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import mcplay
from mcplay.games.grid import GridMap, Rewards
from mcplay.games.racetrack import Track
from mcplay.storage.places import data_folder
from mcplay.storage.record import MatchResult, RecordBook

FORMAT_2 = Path(__file__).parent / "format-2"
RUNS = (
    "on-policy-stretch",
    "off-policy-gamma",
    "exploring-starts",
    "focused",
    "sarsa",
    "sarsa-recency",  # which that version kept, and did not use
    "q-learning-map",
    "racetrack-map",
)


@pytest.mark.parametrize("name", RUNS)
def test_a_run_opens_whole_and_is_saved_again_as_format_3(name):
    agent = mcplay.load(FORMAT_2 / f"{name}.npz")
    with np.load(FORMAT_2 / f"{name}.npz") as before, np.load(agent.save("again")) as after:
        assert (before["format"], after["format"]) == (2, 3)
        for key in before.keys() - {"format", "about"}:
            assert np.array_equal(after[key], before[key], equal_nan=True), key
        settings = json.loads(str(before["about"]))["settings"] | {"score_gamma": 1}
    if name == "sarsa-recency":
        settings["recency"] = 0
    assert settings.items() <= vars(agent.settings).items()


@pytest.mark.parametrize("name", RUNS)
def test_a_run_resumes_bit_for_bit(name):
    agent = mcplay.load(FORMAT_2 / f"{name}.npz").train(50)
    agent = mcplay.load(agent.save("again")).train(100)
    with np.load(FORMAT_2 / "resumed.npz") as resumed:
        assert np.array_equal(agent.q, resumed[name])
        assert np.array_equal(agent.run.totals, resumed[f"{name}-totals"])


def test_a_run_whose_alpha_of_0_meant_no_learning_opens_but_does_not_begin_to_learn(tmp_path):
    with np.load(FORMAT_2 / "sarsa.npz") as saved:
        arrays = dict(saved)
    about = json.loads(str(arrays["about"]))
    about["settings"]["alpha"] = 0.0
    np.savez(tmp_path / "idle.npz", **arrays | {"about": json.dumps(about)})
    opened = mcplay.load(tmp_path / "idle.npz")
    for agent in (opened, mcplay.load(opened.save("again"))):
        assert np.array_equal(agent.q, arrays["q"])
        assert (agent.episodes, agent.settings.method, agent.settings.alpha) == (200, "sarsa", 0)
        with pytest.raises(mcplay.McplayError, match=r"sarsa at α = 0 .* cannot learn on"):
            agent.train(1)


def test_maps_come_back():
    ledge = GridMap(("....", ".#..", "SCCG"), 0.1, (0, 0, 1, 0), Rewards(goal=5))
    assert mcplay.load(FORMAT_2 / "q-learning-map.npz").run.game.map == ledge
    assert mcplay.load(FORMAT_2 / "racetrack-map.npz").run.game.map == Track(
        ("..G", "..#", "SS#"), 0.2
    )


def test_an_imported_table():
    agent = mcplay.load(mcplay.load(FORMAT_2 / "imported.npz").save("again"))
    assert agent.settings is None and mcplay.score(agent).value == -13


def test_the_record():
    data_folder().mkdir()
    shutil.copy(FORMAT_2 / "record.json", data_folder())
    record = RecordBook(pytest.fail).read()["blackjack"]
    assert (record.rounds, record.wins, record.accuracy, record.cost) == (2, 1, 0.5, 0.25)
    assert list(record.owed) == [372]
    assert record.matches == [MatchResult("2027-01-01", "random", 10, 2, -3, 0.25, 1.5, "random")]
