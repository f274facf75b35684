"""Work that must not be lost: to a kill, to a bad name, or to a file system with no locks."""

import os
import shlex
import subprocess
import sys
import threading
import time
from unittest import mock

import filelock
import numpy as np
import pytest

import mcplay
from mcplay.runs.run import Run
from mcplay.storage import recovery
from mcplay.storage.autosave import OpenRun
from mcplay.storage.places import data_folder
from mcplay.storage.preferences import preferences_store


def copies():
    return list(data_folder().glob("recovery/*/run.npz"))


def wait_for_writers():
    for thread in threading.enumerate():
        if thread.name == "recovery":
            thread.join()


def abandon_a_copy(episodes, goal):
    """Leave a copy as a killed process does: in place, and with its lock free."""
    with mock.patch.object(OpenRun, "COPY_SECONDS", 0):
        open_run = OpenRun(Run.new(mcplay.game("blackjack")), None, None, pytest.fail)
    open_run.run.play(episodes)
    open_run.goal = goal
    open_run.keep_copy()
    wait_for_writers()
    [path] = copies()
    path.parent.rename(path.parent.with_name("abandoned"))
    open_run.drop_copy()


@pytest.fixture
def always_due(monkeypatch):
    monkeypatch.setattr(OpenRun, "COPY_SECONDS", 0)


def test_a_killed_run_is_offered_once_it_is_dead_and_resumes_exactly(cli):
    script = (
        "import mcplay.cli, mcplay.storage.autosave as a; "
        "a.OpenRun.COPY_SECONDS = 0.05; mcplay.cli.main()"
    )
    line = ["train", "blackjack", "--episodes", "1e11", "--seed", "3"]
    with subprocess.Popen([sys.executable, "-c", script, *line]) as process:
        try:
            while not copies() and process.poll() is None:
                time.sleep(0.01)
            assert recovery.recover(None, pytest.fail) == []
        finally:
            process.kill()
    offer = cli("train", "cliff", "--episodes", 1).err
    kept = mcplay.load("blackjack-on-policy-recovered")
    assert f"--episodes {10**11 - kept.episodes}" in offer
    kept.train(100)
    assert kept.q.tobytes() == mcplay.train("blackjack", episodes=kept.episodes, seed=3).q.tobytes()
    assert not list(data_folder().glob("recovery/*"))


@pytest.mark.skipif(os.name != "posix", reason="splits the command as a POSIX shell does")
def test_the_printed_command_finishes_the_run(cli):
    abandon_a_copy(300, 1000)
    command = cli("train", "cliff", "--episodes", 1).err.partition("To finish: mcplay ")[2]
    assert cli(*shlex.split(command), "--json").json["episodes"] == 1000


def test_each_run_has_its_own_copy_until_it_is_saved(always_due, saves):
    open_runs = [
        OpenRun(mcplay.train("cliff", episodes=1).run, None, None, pytest.fail) for _ in "ab"
    ]
    for open_run in open_runs:
        open_run.run.play(5)
        open_run.keep_copy()
    wait_for_writers()
    assert [mcplay.load(path).episodes for path in copies()] == [6, 6]
    assert recovery.recover(None, pytest.fail) == []
    open_runs[0].save(saves / "mine.npz")
    assert len(copies()) == 1
    open_runs[1].drop_copy()
    assert not list(data_folder().glob("recovery/*"))


def test_a_run_that_ends_well_leaves_no_copy(always_due, cli):
    assert cli("train", "blackjack", "--episodes", "2e6").status == 0
    wait_for_writers()
    assert list(data_folder().glob("recovery/*")) == []


def test_a_copy_that_cannot_be_written_is_reported_once(always_due):
    data_folder().write_text("a file in the folder's place")
    warnings = []
    open_run = OpenRun(mcplay.train("cliff", episodes=1).run, None, None, warnings.append)
    for _ in range(2):
        open_run.run.play(1)
        while not open_run.needs_copying:
            time.sleep(0.001)
        open_run.keep_copy()
        wait_for_writers()
    assert len(warnings) == 1 and "No recovery copy" in warnings[0]


def test_a_name_that_the_file_system_cannot_take_is_refused_before_training(cli, monkeypatch):
    monkeypatch.setattr("mcplay.cli.progress.play", pytest.fail)
    assert "Cannot write" in cli("train", "cliff", "--save", f"new/{'é' * 300}.npz").refusal


def test_a_rescue_does_not_depend_on_the_name(saves):
    run = mcplay.train("cliff", episodes=3).run
    path = OpenRun(run, None, None, pytest.fail).rescue(saves / f"{'x' * 300}.npz")
    assert path == saves / "cliff-on-policy.npz" and mcplay.load(path).episodes == 3


def test_a_rescue_needs_no_temporary_folder(saves, monkeypatch):
    open_run = OpenRun(mcplay.train("cliff", episodes=3).run, None, None, pytest.fail)
    monkeypatch.setattr("tempfile.gettempdir", mock.Mock(side_effect=FileNotFoundError))
    assert open_run.rescue() == saves / "cliff-on-policy.npz"


def test_copies_as_the_released_versions_leave_them_are_found(saves):
    for name in "ab":
        (data_folder() / "recovery" / name).mkdir(parents=True)
    with np.load(mcplay.train("cliff", episodes=3).save("source")) as arrays:
        np.savez(data_folder() / "recovery/a/run.npz", recovery='["old", 3, 9, []]', **arrays)
    (data_folder() / "recovery/b/room.toml").write_text('map = "SG"')
    said = []
    assert recovery.recover(None, said.append) == [
        recovery.Recovered(saves / "old-recovered.npz", 3, 9, [])
    ]
    assert "room-recovered.toml" in said[0]


def test_where_an_old_filelock_finds_no_flock(monkeypatch):
    class Lockless(filelock.FileLock):
        def acquire(self, *_, **__):
            raise NotImplementedError("FileSystem does not appear to support flock")

    monkeypatch.setattr(filelock, "FileLock", Lockless)
    preferences_store(pytest.fail).update(lambda saved: setattr(saved, "coach", True))
    assert preferences_store(pytest.fail).read().coach
    abandon_a_copy(10, 20)
    assert [run.episodes for run in recovery.recover(None, pytest.fail)] == [10]
