"""Reports, the files that they save, and `mcplay check`."""

import csv
import json
import shutil
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

import mcplay
from mcplay.api.display import as_html
from tests.checking.students import Corridor, off_policy, on_policy, play, seeded


@pytest.fixture
def report(env):
    return mcplay.check(env, on_policy(env), 0.9)


def test_a_class(cli, report, env):
    report.save("class/ann.npz")
    shutil.copy("class/ann.npz", "class/=bo.npz")
    env.clear()
    mcplay.check(env, on_policy(env, gamma=1), 0.9).save("class/cy.npz")
    Path("class/di.py").write_text("raise SystemExit")

    bo, ann, cy, di = cli("check", "class", "--json", "--out", "out.csv").json
    assert (ann["ok"], ann["matches"], ann["same_as"]) == (True, ["first-visit"], [bo["path"]])
    assert (cy["ok"], cy["matches"], cy["same_as"]) == (False, ["no-discount"], [])
    assert di == {"path": "class/di.py", "error": "It is not an mcplay hand-in."}
    rows = list(csv.DictReader(Path("out.csv").read_text("utf-8-sig").splitlines()))
    assert [row["ok"] for row in rows] == ["True", "True", "False", ""]
    assert "no-discount" in cli("check", "class", "--csv").out
    lines = cli("check", "class").out.splitlines()
    assert "same episodes as class/=bo.npz" in lines[2]
    assert lines[3].split()[-3:] == ["not", "correct", "no-discount"]
    assert "exists already" in cli("check", "class", "--out", "out.csv").refusal


def test_a_hand_in_gives_the_same_report(cli, env):
    start = np.random.default_rng(0).normal(size=(8, 2))
    Q = off_policy(env, Q=start.copy(), epsilon=lambda k: k**-0.2)
    report = mcplay.check(env, Q, 0.9, target="greedy", epsilon=lambda k: k**-0.2, initial=start)
    assert report.ok
    assert cli("check", report.save("me.npz")).out == f"{report}\n"
    with np.load("me.npz", allow_pickle=False) as file:
        assert file["table"].tolist() == Q.tolist()


def test_saving_replaces_nothing_unasked(report):
    report.save("me.npz")
    with pytest.raises(mcplay.McplayError, match="exists already"):
        report.save("me.npz")
    assert report.save("me.npz", force=True).name == "me.npz"
    with pytest.raises(mcplay.McplayError, match=r"ends in \.npz"):
        report.save("me.py")


def about(**changes):
    return {"about": lambda old: np.array(json.dumps(json.loads(str(old)) | changes))}


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"hand_in_format": lambda a: a + 1}, "newer mcplay"),
        ({"states": lambda a: a + 4}, "states"),
        ({"actions": lambda a: a - 1}, "actions"),
        ({"last_states": lambda a: a + 3}, "last_states"),
        ({"lengths": lambda a: a + 1}, "lengths"),
        ({"rewards": lambda a: a * np.nan}, "rewards"),
        ({"rewards": lambda a: np.zeros(100_000)}, "size"),
        ({"table": lambda a: a[:4]}, "shape"),
        ({"table": lambda a: np.array([{}], object)}, "damaged"),
        ({"legal": lambda a: a * 0}, "legal"),
        (about(steps=10**9), "number of steps"),
        (about(gamma=2), "Gamma must"),
        (about(greedy_target=True), "needs behavior"),
        (about(game="\x1b[2J"), "game"),
    ],
)
def test_an_altered_hand_in_is_refused(cli, report, changes, cause):
    with np.load(report.save("me.npz")) as file:
        np.savez("bad.npz", **{name: changes.get(name, np.array)(file[name]) for name in file})
    assert cause in cli("check", "bad.npz").refusal


def test_saves_and_hand_ins_are_told_apart(cli, report):
    np.savez("agent.npz", format=1, about="{}")
    assert "not an mcplay hand-in" in cli("check", "agent.npz").refusal
    assert "mcplay check" in cli("show", report.save("me.npz")).refusal


def test_a_notebook_shows_names_as_text():
    env = seeded(mcplay.Recorder(type("<b onclick=x>", (Corridor,), {})()))
    shown = as_html(mcplay.check(env, on_policy(env), 0.9))
    assert "&lt;b onclick=x&gt;" in shown and "<b onclick" not in shown
    assert "first-visit average" in shown


def test_a_recorder_changes_nothing():
    recorder = mcplay.Recorder(gym.make("Blackjack-v1"))
    played = []
    for env in (gym.make("Blackjack-v1"), recorder):
        seeded(env)
        played.append([play(env) for _ in range(20)])
    assert played[0] == played[1]
    assert mcplay.Recorder(Corridor()).TOLLS == Corridor.TOLLS


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda env, Q: mcplay.check(env.unwrapped, Q), "mcplay.Recorder"),
        (lambda env, Q: mcplay.check(mcplay.Recorder(Corridor()), Q), "Nothing was played"),
        (lambda env, Q: mcplay.check(env, np.zeros((2, 3, 4))), "shape"),
        (lambda env, Q: mcplay.check(env, Q, gamma="1"), "gamma must be a number"),
        (lambda env, Q: mcplay.check(env, Q, alpha=0), "alpha must be above 0"),
        (lambda env, Q: mcplay.check(env, Q, epsilon=3), "epsilon must be from 0 to 1"),
        (lambda env, Q: mcplay.check(env, Q, target=lambda s: 1), "needs behavior="),
        (lambda env, Q: mcplay.check(env, Q, behavior=lambda s: [1, 1]), "Cannot use the behavior"),
        (lambda env, Q: mcplay.Recorder("cliff"), "mcplay.make"),
        (lambda env, Q: mcplay.check(env), "your table, or the game"),
    ],
)
def test_bad_input(env, call, cause):
    Q = on_policy(env, 5)
    with pytest.raises(mcplay.McplayError, match=cause):
        call(env, Q)
