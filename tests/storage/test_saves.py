"""Names, places, consent, and writes that fail."""

import errno
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import gymnasium as gym
import numpy as np
import pytest

import mcplay
from mcplay import McplayError
from mcplay.storage import places
from mcplay.storage import saves as save_files
from mcplay.storage.autosave import OpenRun
from mcplay.storage.writing import TakenError


@pytest.fixture
def agent():
    return mcplay.train("blackjack", episodes=100)


@pytest.mark.parametrize(("game", "shape"), [("blackjack", (32, 11, 2, 2)), ("cliff", (48, 4))])
def test_plain_numpy_opens_a_save(game, shape):
    agent = mcplay.train(game, episodes=20)
    with np.load(agent.save("mine"), allow_pickle=False) as file:
        arrays = dict(file)
    assert arrays["q"].shape == shape
    assert np.array_equal(arrays["q"], agent.q)
    assert arrays["format"] == 3


@pytest.mark.parametrize(
    "name",
    ["two words", "v1.2.final", ".hidden", "run[v2]", "[bold]x", "-x", "тест", "二十一点", "*"],
)
def test_odd_names_are_kept_as_they_are(agent, saves, name):
    assert agent.save(name) == saves / f"{name}.npz"
    assert mcplay.load(name).episodes == 100
    assert [listed.path.stem for listed in save_files.listing(saves)] == [name]


@pytest.mark.parametrize(
    "name", ["", " ", ".", "..", "../up", "a/b", "a\\b", "run[/x]", "a\nb", "a\0b", "я" * 101]
)
def test_a_name_that_is_no_file_name_is_refused(agent, tmp_path, name):
    with pytest.raises(McplayError, match="name"):
        agent.save(name)
    assert not list(tmp_path.rglob("*.npz"))


def test_a_path_goes_where_it_says(agent, tmp_path):
    assert agent.save("new/folder/a.npz") == tmp_path / "new/folder/a.npz"
    assert mcplay.load(tmp_path / "new/folder/a.npz").episodes == 100


def test_which_folder_is_the_saves_folder(tmp_path, saves, monkeypatch):
    assert places.saves_folder("given") == tmp_path / "given"
    assert places.saves_folder() == saves
    monkeypatch.delenv("MCPLAY_SAVES")
    assert places.saves_folder() == tmp_path / "home" / "saves"
    (tmp_path / "saves").mkdir()
    assert places.saves_folder() == tmp_path / "saves"


def test_only_an_agents_own_file_is_replaced_without_force(agent):
    agent.save("mine")
    agent.train(1).save("mine")
    other = mcplay.train("cliff", episodes=1)
    with pytest.raises(TakenError):
        other.save("mine")
    assert mcplay.load("mine").episodes == 101
    other.save("mine", force=True)
    with pytest.raises(TakenError):
        agent.save("mine")
    assert mcplay.load("mine").game == "cliff"


@pytest.mark.parametrize("resumed", [False, True])
def test_a_save_that_lands_during_another_is_not_overwritten(agent, monkeypatch, resumed):
    if resumed:
        agent.save("shared")
    rival = mcplay.load("shared").train(5) if resumed else mcplay.train("blackjack", episodes=105)

    def rival_gets_in_first(_):
        monkeypatch.setattr(os, "fsync", lambda _: None)
        rival.save("shared")

    monkeypatch.setattr(os, "fsync", rival_gets_in_first)
    with pytest.raises(TakenError):
        agent.save("shared")
    assert mcplay.load("shared").episodes == 105


def test_rescues_at_the_same_moment_all_get_a_file(saves):
    runs = [mcplay.train("blackjack", episodes=n).run for n in range(1, 7)]
    ready = Barrier(len(runs))

    def rescue(run):
        ready.wait()
        return OpenRun(run, None, None, pytest.fail).rescue(saves / "same.npz")

    with ThreadPoolExecutor(len(runs)) as pool:
        paths = list(pool.map(rescue, runs))
    assert [mcplay.load(path).episodes for path in paths] == [1, 2, 3, 4, 5, 6]


def test_killed_in_the_middle_of_a_save(agent, saves):
    before = agent.save("mine").read_bytes()
    script = """
import os, numpy, mcplay
def half(file, **arrays):
    file.write(b"PK half a save"); file.flush(); os._exit(9)
numpy.savez = half
mcplay.load("mine").save("mine")
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 9
    assert (saves / "mine.npz").read_bytes() == before
    assert [listed.error for listed in save_files.listing(saves)] == [""]


@pytest.mark.parametrize("step", ["fsync", "replace"])
@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EACCES])
def test_a_failed_write_leaves_the_old_file_whole_and_no_litter(agent, monkeypatch, step, code):
    path = agent.save("mine")
    before = path.read_bytes()

    def fail(*_):
        raise OSError(code, os.strerror(code))

    with monkeypatch.context() as patch:
        patch.setattr(os, step, fail)
        for name in ("mine", "new"):
            with pytest.raises(McplayError, match=f"Cannot write .*{os.strerror(code)}"):
                agent.train(1).save(name)
    assert list(path.parent.iterdir()) == [path]
    assert path.read_bytes() == before
    assert mcplay.load(agent.save("mine")).episodes == 102


def test_a_saves_folder_that_cannot_be_made(agent, saves, tmp_path):
    saves.write_text("a file")
    with pytest.raises(McplayError, match="is not a folder"):
        agent.save("mine")
    assert (
        OpenRun(agent.run, None, None, pytest.fail).rescue(saves / "mine.npz")
        == tmp_path / "home/saves/mine.npz"
    )


def test_a_damaged_save_does_not_hide_the_others(agent, saves):
    good = agent.save("good").read_bytes()
    (saves / "cut.npz").write_bytes(good[:1000])
    (saves / "empty.npz").touch()
    (saves / "folder.npz").mkdir()
    (saves / "gone.npz").symlink_to("nowhere")
    (saves / "notes.txt").touch()
    listed = {row.path.stem: bool(row.error) for row in save_files.listing(saves)}
    assert listed == {"good": False, "cut": True, "empty": True, "folder": True, "gone": True}


def test_a_save_holds_its_own_game():
    agent = mcplay.train(gym.make("FrozenLake-v1", desc=["SF", "HG"]), episodes=50)
    agent.save("pond")
    assert np.array_equal(mcplay.load("pond").train(50).q, agent.train(50).q)


def test_any_save_can_play_a_game_with_the_same_spaces():
    lake = gym.make("FrozenLake-v1", is_slippery=False)
    mcplay.train(lake, "focused", 5000).save("dry")
    holeless = gym.make("FrozenLake-v1", desc=["SFFF", "FFFF", "FFFF", "FFFG"], is_slippery=False)
    assert mcplay.score("dry", holeless).value == 1
    with pytest.raises(McplayError, match="cannot play cliff"):
        mcplay.score("dry", "cliff")
