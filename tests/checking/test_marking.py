"""`mcplay check` with requirements, and `mcplay score` of hand-ins."""

import csv
import json
import random
from collections import defaultdict
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

import mcplay
from tests.checking import own_games as own
from tests.checking.students import every_visit, first_visits, on_policy, play, seeded

SET = (
    "--game FrozenLake-v1 --method first-visit --gamma 0.9 --alpha 0.1 --epsilon 0.5 --episodes 400"
)


def hand_in(name, seed, episodes=400, gamma=0.9, alpha=0.1, epsilon=0.5, visits=first_visits,
            slips=True, shaped=False, says=None):  # fmt: skip
    lake = gym.make("FrozenLake-v1", is_slippery=slips)
    lake = gym.wrappers.TransformReward(lake, lambda r: r - 0.01) if shaped else lake
    env, Q = seeded(mcplay.Recorder(lake), seed), defaultdict(lambda: np.zeros(4))

    def choose(s):
        best = np.flatnonzero(Q[s] == Q[s].max())
        return random.randrange(4) if random.random() < epsilon else random.choice(best)

    def update(q, g, n):
        return q + alpha * (g - q)

    on_policy(
        env, episodes, gamma, Q, visits=visits, update=update, playing=lambda e: play(e, choose)
    )
    return mcplay.check(env, Q, **({"gamma": gamma, "alpha": alpha} | (says or {}))).save(name)


def test_the_trial_class(cli):
    students = {
        "right": ({}, []),
        "right-but-says-nothing": ({"says": {"gamma": 1, "alpha": None}}, []),
        "gamma": ({"gamma": 0.99}, ["gamma"]),
        "gamma-misstated": ({"gamma": 0.99, "says": {"gamma": 0.9}}, ["table"]),
        "alpha": ({"alpha": 0.2}, ["alpha"]),
        "epsilon": ({"epsilon": 1.0}, ["epsilon"]),
        "few": ({"episodes": 300}, ["episodes"]),
        "rule": ({"visits": every_visit}, ["method"]),
        "no-slips": ({"slips": False}, ["game"]),
        "shaped": ({"shaped": True}, ["game"]),
    }
    for seed, (name, (changes, _)) in enumerate(students.items()):
        hand_in(f"class/{name}.npz", seed, **changes)
    with np.load("class/right.npz") as file:
        single = {name: file[name].astype(np.float32) for name in ("table", "rewards")}
        np.savez("class/copy.npz", **(dict(file) | single))
    Path("class/essay.txt").write_text("Dear teacher")

    done = cli("check", "class", *SET.split(), "--json", "--out", "marks.csv")
    rows = {Path(row["path"]).stem: row for row in json.loads(done.out)}
    expected = {name: failed for name, (_, failed) in students.items()}
    assert {n: row["failed"] for n, row in rows.items()} == expected | {
        "copy": [],
        "essay": ["file"],
    }
    assert done.status == 1
    assert [name for name, row in rows.items() if row.get("same_as")] == ["copy", "right"]
    assert rows["gamma"]["reasons"] == ["Its γ is 0.99, not 0.9."]
    assert "game" in rows["gamma"]["met"] and "gamma" not in rows["gamma"]["met"]
    marks = csv.DictReader(Path("marks.csv").read_text("utf-8-sig").splitlines())
    assert {Path(row["path"]).stem for row in marks if row["passed"] == "True"} == {
        "right", "right-but-says-nothing", "copy",
    }  # fmt: skip
    assert cli("check", "class/right.npz", *SET.split()).status == 0
    assert "Not met: Its episodes number 300" in cli("check", "class/few.npz", *SET.split()).out
    assert "first-visit" in cli("check", "class", "--method", "first-vist").refusal


def test_a_hand_in_is_scored_in_its_own_words(cli):
    random.seed(0)
    step = mcplay.Recorder(own.easy21)
    Q = own.averages([own.easy21_hand(step) for _ in range(500)])
    mcplay.check(step, Q, 0.9).save("me.npz")
    ours = {((d, p), int(a == "hit")): value for ((p, d), a), value in Q.items()}
    (row,) = cli("score", "me.npz", "--game", "easy21", "--json").json
    assert row["value"] == pytest.approx(mcplay.score(ours, "easy21").value)
    (row,) = cli("score", "me.npz", "--game", "easy21", "--values-of", "random", "--json").json
    assert row["rms_error"] == pytest.approx(
        mcplay.score(ours, "easy21", values_of="random").rms_error
    )
    assert "--game" in cli("score", "me.npz").refusal


def test_format_1_opens(cli):
    """Every-visit steps of 0.1 at γ = 0.9, from 12 episodes of the cliff, as f0a22d8 wrote it."""
    file = Path(__file__).with_name("hand_in_format_1.npz")
    (row,) = cli("check", file, "--game", "cliff", "--method", "every-visit", "--json").json
    assert (row["passed"], row["gamma"], row["alpha"], row["episodes"]) == (True, 0.9, 0.1, 12)
    assert cli("score", file, "--json").json[0]["game"] == "cliff"
