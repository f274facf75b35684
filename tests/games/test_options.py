"""Changing a game's rules, from Python and from the command line."""

import json
import shlex
import sys
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

import mcplay
from mcplay import McplayError, words
from mcplay.mdp.recipe import Recipe, read_options
from tests.environments import corridor

LAKE = "FrozenLake-v1"


@pytest.mark.parametrize("typed", ["is_slippery=false", "IS-SLIPPERY = No", "is_slippery=0"])
def test_a_switch_is_off_however_that_is_typed(typed, cli):
    solved = cli("solve", "frozenlake", "--game-option", typed, "--json").json
    assert (solved["game"], solved["optimal_value"]) == (f"{LAKE} (is_slippery=False)", 1)


@pytest.mark.parametrize(
    ("game", "pairs", "cause"),
    [
        (LAKE, ["is_slipery=False"], "Did you mean is_slippery?"),
        (LAKE, ["is_slippery=never"], "must be true or false, not 'never'"),
        (LAKE, ["is_slippery=1", "is_slippery=0"], "is given twice"),
        (LAKE, ["is_slippery=1", "Is_Slippery=0"], "is given twice"),
        (LAKE, ["is_slippery"], "KEY=VALUE"),
        (LAKE, ["map_name=9x9"], "no key '9x9'"),
        (LAKE, ["max_episode_steps=2.5"], "must be a whole number from 1"),
        ("cliff", ["slip=2"], "must be a number from 0 to 1"),
        ("cliff", ["slip=0,1"], "must be a number from 0 to 1"),
        ("cliff", ["slip=true"], "must be a number from 0 to 1"),
        ("blackjack", ["natural=True"], "blackjack has no options"),
    ],
)
def test_a_wrong_option_is_refused_in_one_line(game, pairs, cause, cli):
    given = [word for pair in pairs for word in ("--game-option", pair)]
    assert cause in cli("solve", game, *given).refusal


def test_a_built_in_game_takes_the_options_that_it_declares():
    assert mcplay.solve(mcplay.game("Cliff", slip=2 / 3)).value == pytest.approx(-64.70918)


def test_the_same_rules_are_the_same_game():
    game = mcplay.game(LAKE, is_slippery=False, map_name="8x8")
    assert mcplay.game("frozenlake", MAP_NAME="8x8", is_slippery=np.False_) is game
    assert mcplay.game(game.name) is mcplay.game(game) is game
    assert mcplay.game(LAKE, is_slippery=True) is mcplay.game(LAKE)
    assert mcplay.game("cliff", slip=0.0) is mcplay.game("cliff")
    assert mcplay.game("Blackjack-v1", sab=False) is mcplay.game("blackjack-plain")
    assert mcplay.game("CliffWalking-v1", is_slippery="yes") is mcplay.game("cliff-slippery")


def test_large_maps_have_short_names_of_their_own():
    one, two = (mcplay.game(LAKE, desc=["SFFFFFFF", *["F" * 8] * 6, e * 8]) for e in "GH")
    assert one.name != two.name
    assert len(one.name) < 80


def test_an_option_that_cannot_be_written_down_makes_an_object():
    game = mcplay.game(LAKE, desc=np.array(["SG"]).tolist(), is_slippery=False)
    assert game.recipe is not None
    game = mcplay.game(LAKE, desc=np.asarray(["SG"], dtype="c"), is_slippery=False)
    assert (game.recipe, mcplay.solve(game).value) == (None, 1)


@pytest.mark.parametrize("value", ["8x8", "8", "true", "a b", "it's", (1, -1), ["S.", ".G"], None])
def test_options_are_read_back_as_they_were_written(value):
    recipe = Recipe("Mine-v0", {"a": value, "b": 0.1})
    assert read_options(shlex.split(words.command_line(recipe.pairs))) == recipe.options
    assert Recipe.named(recipe.name) == recipe


@pytest.mark.parametrize(
    ("word", "typed"),
    [
        (r"C:\runs\a.npz", r"C:\runs\a.npz"),
        ("my run", '"my run"'),
        ("a,b", '"a,b"'),
        ("desc=['S.', '.G']", "\"desc=['S.', '.G']\""),
        ("R&D", '"R&D"'),
        ("my runs\\", '"my runs\\\\"'),
    ],
)
def test_windows_gets_double_quotes(word, typed):
    assert words.quoted(word, windows=True) == typed


def test_a_comparison_keeps_its_options_for_its_command_and_its_rerun(cli):
    game = mcplay.game(LAKE, desc=["SF", "HG"], is_slippery=False)
    first = mcplay.compare(game, "q-learning", seeds=2, episodes=100)
    assert first.optimal_value == 1
    Path("settings.json").write_text(json.dumps(first.as_dict()))
    again = mcplay.compare(rerun="settings.json")
    assert again.runs == first.runs
    for command in (first.plan.command, again.plan.command):
        assert cli(*shlex.split(command)[1:], "--json").json["summary"] == first.summary
    with pytest.raises(McplayError, match=f"not on {LAKE}"):
        mcplay.compare(LAKE, rerun="settings.json")


@pytest.mark.parametrize(
    ("game", "pairs"),
    [("planted:Mine-v0", []), ("Mine-v0", ["length=2"]), ("Mine-v0 (length=2)", [])],
)
def test_a_file_chooses_no_module_and_no_options_for_code_of_ones_own(game, pairs, monkeypatch):
    monkeypatch.setitem(gym.registry, "Mine-v0", gym.envs.registration.EnvSpec("Mine-v0", corridor))
    Path("planted.py").write_text("")
    plan = {"seeds": 1, "episodes": 100, "varied": [], "variants": [{}]}
    Path("settings.json").write_text(json.dumps(plan | {"game": game, "game_options": pairs}))
    with pytest.raises(McplayError, match="Give the game as well"):
        mcplay.compare(rerun="settings.json")
    assert "planted" not in sys.modules
