import errno
import os

import pytest

import mcplay
from mcplay.catalog import get_game
from mcplay.runs.run import Run
from mcplay.storage.recovery import take_rescues


def names(folder):
    return sorted(path.stem for path in folder.glob("*.npz"))


def fresh():
    return Run.new(get_game("blackjack"), seed=4)


async def name_it(seat, name):
    await seat.on("NameForm")
    await seat.press("ctrl+shift+a", "backspace")
    await seat.type(name)
    await seat.press("enter")


async def test_the_chosen_saves_policy_is_drawn_in_the_smallest_terminal(app):
    mcplay.import_table(mcplay.solve("cliff").q, "cliff").save("best")
    async with app("saves") as seat:
        await seat.sees("Policy", "▶ ▶ ▶ ▶ ▶ ▶ ▶ ▶ ▶ ▶ ▶ ▼", "GOAL")


async def test_leaving_asks_and_each_answer_is_obeyed(app, costly, saves):
    async with app("watch", fresh(), 1000) as seat:
        await seat.finish()
        await seat.press("escape")
        await seat.sees("would be lost")
        await seat.press("escape")
        await seat.on("Watch")
        await seat.press("escape")
        await seat.on("Question")
        await seat.press("s")
        await name_it(seat, "run[b] 二")
        await seat.on("Home")
        await seat.press("w")
        await seat.finish()
        await seat.press("q")
        await seat.click("y Discard")
        await seat.until(lambda: seat.app.return_code == 0)
    assert names(saves) == ["run[b] 二"] and seat.app.farewell == []


@pytest.mark.parametrize("keys", [(), ("space",), ("f",)], ids=["paced", "paused", "flat out"])
async def test_quitting_at_once_keeps_a_run_that_resumes_exactly(app, saves, keys):
    async with app("watch", fresh(), 10**11) as seat:
        await seat.until(lambda: seat.screen.frame and seat.screen.frame.episodes)
        await seat.press(*keys)
        seat.mash("ctrl+q")
        await seat.until(lambda: seat.app.return_code == 0)
    assert seat.app.farewell == [f"Your run is saved in {saves / 'blackjack-on-policy.npz'}"]
    kept = mcplay.load("blackjack-on-policy").train(1000)
    assert kept.q.tobytes() == mcplay.train("blackjack", episodes=kept.episodes, seed=4).q.tobytes()


async def test_quitting_at_once_leaves_the_resumed_save_as_it_was(app, costly, saves):
    mcplay.train("blackjack", episodes=100).save("lecture")
    async with app("saves") as seat:
        await seat.sees("100 episodes")
        await seat.press("space")
        await seat.on("Watch")
        await seat.finish()
        await seat.press("escape")
        await seat.sees("The 999,900 episodes since the save lecture would be lost.")
    assert [mcplay.load(name).episodes for name in names(saves)] == [100, 1_000_000]


async def test_a_crash_keeps_the_run(app, saves):
    with pytest.raises(ZeroDivisionError):
        async with app("watch", fresh(), 1000) as seat:
            await seat.finish()
            seat.app.call_later(lambda: 1 / 0)
            await seat.until(lambda: seat.app.return_code == 1)
    assert mcplay.load("blackjack-on-policy").episodes == 1000


async def test_another_save_is_replaced_only_by_consent(app):
    mcplay.train("cliff", episodes=5).save("taken")
    async with app("watch", fresh(), 1000) as seat:
        await seat.finish()
        await seat.press("s")
        await name_it(seat, "taken")
        await seat.sees("exists already")
        await seat.press("enter", "escape")
        await seat.on("NameForm")
        assert mcplay.load("taken").game == "cliff"
        await seat.press("enter")
        await seat.click("Replace it")
        await seat.says("Saved in")
        assert mcplay.load("taken").game == "blackjack"


async def test_after_a_full_disk_the_run_can_be_saved_elsewhere(app, monkeypatch, tmp_path):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    async with app("watch", fresh(), 1000) as seat:
        await seat.finish()
        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", full)
            await seat.press("s")
            await name_it(seat, "mine")
            await seat.sees("No space left on device")
        await name_it(seat, "elsewhere/mine.npz")
        await seat.says("Saved in")
    assert mcplay.load(tmp_path / "elsewhere" / "mine.npz").episodes == 1000


async def test_the_list_shows_names_literally_and_a_damaged_save_hides_nothing(app, saves):
    mcplay.train("cliff", "q-learning", 2000).save("[v2] :smile:")
    (saves / "broken.npz").write_bytes(b"PK\x03\x04 cut short")
    async with app("saves") as seat:
        await seat.sees(
            "[v2] :smile: Cliff walking q-learning 2k -13", "broken ✗ cannot open", "2 saves"
        )
        await seat.click("broken")
        await seat.sees("It cannot be opened")
        await seat.press("space")
        await seat.says("Cannot open")
        await seat.press("down")
        assert not seat.notices


async def test_a_name_is_shortened_only_if_there_is_no_room_and_keeps_its_end(app):
    for name in ("the-cliff-for-mondays-class", "long-" * 8 + "number-2"):
        mcplay.train("cliff", episodes=1).save(name)
    async with app("saves") as seat:
        await seat.sees("the-cliff-for-mondays-class Cliff walking", "…mber-2 Cliff walking")
        await seat.resize(120, 24)
        await seat.sees("long-number-2 Cliff walking")


async def test_resume_saves_back_to_its_own_file(app, saves):
    mcplay.train("cliff", "off-policy", 100).save("mine")
    async with app("saves") as seat:
        await seat.sees("1 save", "100 episodes")
        await seat.press("space")
        await seat.on("Watch")
        await seat.finish()
        await seat.press("s")
        await seat.on("NameForm")
        await seat.press("enter")
        await seat.says("Saved in")
        await seat.press("escape")
        await seat.sees("300,000 episodes")
        await seat.press("m")
        await seat.sees("against mine")
    assert names(saves) == ["mine"]
    assert (mcplay.load("mine").q == mcplay.train("cliff", "off-policy", 300_000).q).all()


async def test_rename_export_and_delete(app, saves, tmp_path):
    agent = mcplay.train("blackjack", episodes=100)
    agent.save("old")
    async with app("saves") as seat:
        await seat.sees("100 episodes")
        await seat.press("f2")
        await name_it(seat, "a/b")
        await seat.sees("has no slash")
        await name_it(seat, "new")
        await seat.sees("new Blackjack")
        assert names(saves) == ["new"]
        await seat.press("x")
        await seat.sees("new-q.csv", "It can be imported again.")
        await seat.press("right")
        await seat.sees("new-policy.csv", "Its choice in each situation")
        await seat.press("left")
        await seat.press("enter")
        await seat.says("Wrote")
        assert (mcplay.import_table(tmp_path / "new-q.csv", "blackjack").q == agent.q).all()
        seat.mash("delete", "delete", "delete", "enter")
        await seat.sees("gone for good")
        await seat.press("escape")
        await seat.on("Saves")
        assert names(saves) == ["new"]
        await seat.press("delete")
        await seat.on("Question")
        await seat.press("y")
        await seat.sees("No saves yet")
    assert names(saves) == []


async def test_a_run_that_took_no_time_is_left_unasked_unless_it_was_changed_by_hand(app, saves):
    async with app("watch", fresh(), 1000) as seat:
        await seat.finish()
        await seat.press("escape")
        await seat.on("Home")
    async with app("watch", fresh(), 1000) as seat:
        await seat.finish()
        await seat.press("right_square_bracket")
        await seat.until(lambda: seat.screen.run.epsilon_changes)
        await seat.press("escape")
        await seat.sees("would be lost")


async def test_a_save_that_is_scored_with_a_discount_says_so(app):
    mcplay.train("cliff", "q-learning", 2000, gamma=0.9).save("mine")
    async with app("saves") as seat:
        # Thirteen steps at -1 each: -(1 - 0.9**13) / (1 - 0.9).
        await seat.sees("-7.46 γ 0.9", "scored at γ = 0.9")


async def test_a_place_that_cannot_be_written_is_refused_before_the_form_closes(app, tmp_path):
    mcplay.train("cliff", episodes=1).save("mine")
    (tmp_path / "file").touch()
    async with app("saves") as seat:
        await seat.sees("1 episode")
        await seat.press("x")
        await seat.on("ExportForm")
        await seat.press("down")
        await seat.type("file/q.txt")
        await seat.sees("✗ End the name of a Q-table in .csv")
        await seat.press(*["backspace"] * 3, *"csv", "enter")
        await seat.sees("✗ Cannot write", "Export mine")
        await seat.press("home", "x")
        await seat.until(lambda: "✗" not in seat.text)


async def test_continue_stays_with_a_save_through_a_rename_and_a_trifling_rescue(app, saves):
    mcplay.train("cliff", episodes=100).save("old")
    async with app("saves") as seat:
        await seat.sees("100 episodes")
        await seat.press("enter")
        await seat.on("Watch")
        await seat.press("escape")
        await seat.on("Saves")
        await seat.sees("100 episodes")
        await seat.press("f2")
        await name_it(seat, "new")
        await seat.sees("new Cliff")
        await seat.press("escape")
        await seat.sees("Resume new")
        await seat.press("k")
        await seat.on("Watch")
        await seat.until(lambda: seat.screen.frame)
        await seat.press("space")
        await seat.until(lambda: seat.screen.frame.episodes > 100)
    assert names(saves) == ["new", "new-2"]
    async with app() as seat:
        await seat.says("kept last time: new-2 in Saves")
        assert seat.app.preferences.last == ["resume", str(saves / "new.npz")]
    assert take_rescues() == []
