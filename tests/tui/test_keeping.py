"""No key loses a run, and no key is silent."""

import errno
import os

import pytest

import mcplay
from mcplay.catalog import get_game
from mcplay.runs.run import Run
from mcplay.storage.autosave import OpenRun
from tests.storage.test_recovery import abandon_a_copy, copies, wait_for_writers
from tests.tui.test_saves import fresh, name_it, names


async def test_dropped_runs_come_back_in_turn(app):
    first = fresh()
    async with app("watch", first, 1000) as seat:
        await seat.finish()
        await seat.press("u")
        await seat.says("none to bring back")
        await seat.press("n")
        await seat.sees("seed 5", "u Undo")
        await seat.finish()
        await seat.press("n")
        await seat.sees("seed 6")
        for seed in (5, 4):
            await seat.press("u")
            await seat.sees(f"seed {seed}", "episode 1,000", "✓ done")
        assert seat.screen.run is first
    assert mcplay.load("blackjack-on-policy").episodes == 1000  # so it was still looked after


async def test_a_dropped_race_comes_back(app):
    async with app("race", "blackjack", ["on-policy", "sarsa"], {}, 1000) as seat:
        await seat.finish()
        racers = seat.screen.open_runs
        await seat.press("a")
        await seat.sees("u Undo")
        assert seat.screen.open_runs != racers
        await seat.press("u")
        await seat.until(lambda: seat.screen.open_runs == racers)
        await seat.sees("episode 1,000", "✓ done")


async def test_a_watched_run_has_a_copy_until_it_is_discarded(app, costly, monkeypatch):
    monkeypatch.setattr(OpenRun, "COPY_SECONDS", 0)
    async with app("watch", fresh(), 1000) as seat:
        await seat.finish()
        await seat.until(lambda: [mcplay.load(path).episodes for path in copies()] == [1000])
        await seat.press("escape")
        await seat.click("y Discard")
        await seat.on("Home")
        wait_for_writers()
        assert copies() == []


@pytest.fixture
def full_disk(monkeypatch):
    """Call the result to make room again."""

    def fail(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    fsync = os.fsync
    monkeypatch.setattr(os, "fsync", fail)
    return lambda: monkeypatch.setattr(os, "fsync", fsync)


@pytest.mark.parametrize("answer", ["s", "y"])
async def test_ctrl_q_on_a_full_disk_stays_and_asks(app, saves, full_disk, answer):
    async with app("watch", fresh(), 10**9) as seat:
        await seat.until(lambda: seat.screen.frame and seat.screen.frame.episodes)
        watch = seat.screen
        await seat.press("ctrl+q", "ctrl+q")
        await seat.sees("Your run could not be saved", "No space left")
        await seat.press("escape")
        await seat.on("Watch")
        await seat.until(lambda: watch.frame.state == "running")
        await seat.press("ctrl+q")
        await seat.on("Question")
        full_disk()
        await seat.press(answer)
        if answer == "s":
            await name_it(seat, "elsewhere")
        await seat.until(lambda: seat.app.return_code == 0)
    assert names(saves) == (["elsewhere"] if answer == "s" else [])
    assert not seat.app.lost_work and not seat.app.farewell


async def test_where_nobody_can_be_asked_a_loss_is_told_once(app, full_disk):
    async with app("watch", fresh(), 1000) as seat:
        await seat.finish()
        await seat.resize(40, 10)
        await seat.press("ctrl+q")
    seat.app.keep_everything()
    [line] = seat.app.farewell
    assert "Your run could not be saved" in line and seat.app.lost_work


async def test_home_offers_a_run_that_was_cut_off(app, saves):
    abandon_a_copy(300, 1000)
    async with app() as seat:
        await seat.sees("cut off after 300 episodes")
        assert names(saves) == ["blackjack-on-policy-recovered"]
        await seat.press("Y")
        await seat.on("Watch")
        await seat.finish()
        await seat.sees("episode 1,000")


async def test_a_cancelled_rename_leaves_the_selection_alone(app, saves):
    for name in ("older", "newer"):
        mcplay.train("cliff", episodes=1).save(name)
    async with app("saves") as seat:
        await seat.until(lambda: seat.screen.complete)
        chosen = seat.screen.chosen.path.stem
        await seat.press("f2")
        await name_it(seat, "older" if chosen == "newer" else "newer")
        await seat.click("Keep it")
        await seat.on("Saves")
        await seat.until(lambda: seat.screen.complete)
        assert seat.screen.chosen.path.stem == chosen


async def test_caps_lock_presses_keys_and_still_types_capitals(app, saves):
    async with app("watch", fresh(), 1000) as seat:
        await seat.until(lambda: seat.screen.frame)
        await seat.press("F")
        await seat.sees("✓ done")
        await seat.press("S")
        await name_it(seat, "LOUD")
        await seat.until(lambda: names(saves) == ["LOUD"])


async def test_a_key_that_cannot_act_says_why(app):
    async with app("watch", Run.new(get_game("blackjack"), method="focused"), 9) as seat:
        await seat.press("right_square_bracket")
        assert seat.notices == "focused has no ε to change."
        await seat.press("b")
        assert seat.notices == "b does nothing here. ? lists the keys."
