"""Saves that are not as mcplay wrote them, and saves that it wrote long ago."""

import copy
import json
import math
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import mcplay
from mcplay import McplayError
from mcplay.storage.save_format import to_arrays
from tests.environments import Doors

FORMAT_1 = Path(__file__).parent / "format-1"
FIXTURES = ("blackjack-focused", "cliff-off-policy", "frozen-lake", "doors")

many_examples = settings(
    max_examples=200, suppress_health_check=[HealthCheck.function_scoped_fixture]
)


def contents(name, migrated=False):
    with np.load(FORMAT_1 / f"{name}.npz") as file:
        arrays = dict(file)
    if migrated:
        arrays = copy.deepcopy(to_arrays(mcplay.load(FORMAT_1 / f"{name}.npz").run))
    return arrays, json.loads(str(arrays["about"]))


def written(arrays, about=None):
    np.savez("altered.npz", **arrays | ({"about": json.dumps(about)} if about else {}))
    return "altered.npz"


def assert_refused_or_usable(path):
    try:
        agent = mcplay.load(path)
    except McplayError as error:
        assert str(error).startswith("Cannot open")
        assert "\n" not in str(error)
        return
    str(mcplay.score(agent))
    if agent.run.game.table and agent.settings and agent.run.learner.compiled:
        agent.train(3)
    assert np.isfinite(mcplay.load(agent.save("again", force=True)).q).all()


@pytest.mark.parametrize(
    ("name", "game", "method", "episodes"),
    [
        ("blackjack-focused", "blackjack", "focused", 1500),
        ("cliff-off-policy", "cliff", "off-policy", 300),
        ("frozen-lake", "FrozenLake-v1", "sarsa", 400),
        ("doors", "Doors (object)", "on-policy", 200),
    ],
)
def test_format_1_opens_whole_and_resumes(name, game, method, episodes):
    arrays, about = contents(name)
    agent = mcplay.load(FORMAT_1 / f"{name}.npz")
    assert (agent.game, agent.method, agent.episodes) == (game, method, episodes)
    assert np.array_equal(agent.q, arrays["q"])
    if not agent.settings.how.one_step:
        about["settings"]["alpha"] = 0  # format 1 gave Monte Carlo an α that it did not use
    assert about["settings"].items() <= vars(agent.settings).items()
    with np.load(agent.save("again")) as again:
        for key in arrays.keys() - {"format", "about"}:
            assert np.array_equal(again[key], arrays[key], equal_nan=True), key
        now = json.loads(str(again["about"]))
        assert again["format"] == 3
        for key in about.keys() - {"settings", "outside_game"}:
            assert now[key] == about[key], key

    agent = mcplay.load("again", game=Doors() if name == "doors" else None).train(100)
    assert agent.episodes == episodes + 100
    assert agent.counts.sum() >= arrays["counts"].sum() + 100


@many_examples
@given(st.data())
def test_a_save_that_is_cut_short_or_has_a_byte_changed_never_opens_as_another(data):
    whole = (FORMAT_1 / "cliff-off-policy.npz").read_bytes()
    at = data.draw(st.integers(0, len(whole) - 1) | st.integers(len(whole) - 600, len(whole) - 1))
    rest = data.draw(st.just(b"") | st.integers(0, 255).map(lambda b: bytes([b]) + whole[at + 1 :]))
    Path("altered.npz").write_bytes(whole[:at] + rest)
    try:
        agent = mcplay.load("altered.npz")
    except McplayError as error:
        assert str(error).startswith("Cannot open")
    else:
        assert np.array_equal(agent.q, contents("cliff-off-policy")[0]["q"])
        assert agent.episodes == 300


@many_examples
@given(st.sampled_from(FIXTURES), st.data())
def test_any_altered_number_is_refused_or_harmless(name, data):
    arrays, _ = contents(name, data.draw(st.booleans()))
    array = arrays[data.draw(st.sampled_from(sorted(arrays.keys() - {"about"})))]
    extremes = {
        "f": [math.nan, math.inf, -math.inf, 1e308, 1e99, -1, 0, 0.5, 1e15],
        "i": [-2, -1, 0, 1, 704, 2**31, 2**63 - 1, -(2**63)],
        "u": [0, 255],
    }
    at = data.draw(st.integers(0, array.size - 1) | st.just(slice(None)))
    array.flat[at] = np.array(data.draw(st.sampled_from(extremes[array.dtype.kind])))
    assert_refused_or_usable(written(arrays))


@many_examples
@given(st.sampled_from(FIXTURES), st.data())
def test_any_altered_description_is_refused_or_harmless(name, data):
    arrays, about = contents(name, data.draw(st.booleans()))
    holder, key = about, data.draw(st.sampled_from([*about, *["settings"] * 3]))
    while holder[key] and isinstance(holder[key], dict) and data.draw(st.integers(0, 5)):
        holder, key = holder[key], data.draw(st.sampled_from(list(holder[key])))
    odd = [None, True, -1, 0, 2, 10**30, math.nan, "", "cliff", "focused", [], [0], [[1, 2]], {}]
    holder[key] = data.draw(st.sampled_from(odd))
    assert_refused_or_usable(written(arrays, about))


@pytest.mark.parametrize(
    ("name", "key", "change", "message"),
    [
        ("cliff-off-policy", "q", lambda q: q * np.nan, "NaN"),
        ("cliff-off-policy", "q", lambda q: q.T, "q's shape"),
        ("cliff-off-policy", "q", lambda q: np.zeros((4800, 4)), "q's size"),
        ("cliff-off-policy", "q", lambda q: np.array([None]), "damaged"),
        ("cliff-off-policy", "counts", lambda n: -n, "counts"),
        ("cliff-off-policy", "format", lambda f: f + 3, "newer mcplay"),
        ("blackjack-focused", "focus_plan", lambda plan: plan + 1000, "focus_plan"),
        ("frozen-lake", "table_next", lambda states: states + 1, "outcomes"),
        ("frozen-lake", "table_observed", lambda seen: seen + 16, "table"),
    ],
)
def test_the_refusal_names_the_cause(name, key, change, message):
    arrays, _ = contents(name)
    with pytest.raises(McplayError, match=message):
        mcplay.load(written(arrays | {key: change(arrays[key])}))


def test_foreign_files():
    Path("text.npz").write_text("state,action\n")
    for path in ("text.npz", written({"q": np.zeros((48, 4))})):
        with pytest.raises(McplayError, match="not an mcplay save"):
            mcplay.load(path)


@pytest.mark.parametrize("name", ["frozen-lake", "doors"])
def test_a_save_never_imports_a_module_that_it_names(name, tmp_path, monkeypatch):
    (tmp_path / "named_in_a_save.py").touch()
    monkeypatch.syspath_prepend(tmp_path)
    arrays, about = contents(name)
    agent = mcplay.load(written(arrays, about | {"game": "named_in_a_save:Game-v0"}))
    assert mcplay.score(agent).finishes
    if name == "doors":
        with pytest.raises(McplayError, match="Name the game again"):
            agent.train(1)
    else:
        agent.train(1)
    assert "named_in_a_save" not in sys.modules
