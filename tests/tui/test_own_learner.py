import random
from pathlib import Path

import pytest

import mcplay
from mcplay.api.side_by_side import Lineup
from mcplay.catalog import get_game
from mcplay.cli.learners import loaded_runs
from mcplay.own_code.starter import write_starter
from mcplay.tui.watch.race import Race, show_own
from tests.tui.test_random_keys import rummage


@pytest.fixture
def mine():
    """Write the starter, with a line of one's own at the top of `learn`."""
    source = write_starter("starter/mine.py").read_text("utf-8")
    anchor = "        first_visit: dict = {}\n"
    assert anchor in source

    def write(line="pass"):
        counted = "        self.seen = getattr(self, 'seen', 0) + 1\n"
        Path("mine.py").write_text(
            source.replace(anchor, f"{counted}        {line}\n{anchor}"), "utf-8"
        )
        return source[: source.index(anchor)].count("\n") + 2

    return write


def watching(episodes=300, **shared):
    lineup = Lineup(get_game("blackjack"), (), shared, episodes, ["mine.py:Mine"])
    run = loaded_runs(lineup)[0]
    return (lambda app: show_own(app, lineup, run),)


async def test_it_learns_as_in_a_script_and_can_be_read_saved_and_played(app, mine, saves):
    mine("print('[b]hand', self.seen, '\\x1b[2J'); __import__('os').write(2, b'raw\\n')")
    async with app(*watching(epsilon=0.3, seed=4)) as seat:
        await seat.finish()
        await seat.sees("Blackjack · Mine", "episode 300", "regret")
        await seat.press("ctrl+o")
        await seat.sees("Output of mine.py", "[b]hand 300 raw")
        await seat.press("home")
        await seat.sees("[b]hand 1 raw [b]hand 2 raw")
        await seat.press("escape", "s")
        await seat.on("NameForm")
        await seat.press("enter")
        await seat.says("Saved in")
        await seat.press("m")
        await seat.sees("Mine after 300")

    mine()
    alone = mcplay.train("blackjack", learner="mine.py", episodes=300, epsilon=0.3, seed=4)
    saved = mcplay.load("blackjack-Mine")
    assert (saved.q == alone.q).all() and (saved.counts == alone.counts).all()
    assert saved.curve.value.tolist() == alone.curve.value.tolist()
    assert b"mine.py" not in (saves / "blackjack-Mine.npz").read_bytes()


async def test_an_error_a_typo_and_a_mend(app, mine):
    line = mine("assert self.seen < 20, 'twenty'")
    async with app(*watching()) as seat:
        await seat.press("f")
        await seat.sees("Error in mine.py", f"line {line}, in learn", "AssertionError: twenty")
        assert "mcplay/runs" not in seat.prose

        mine("oops(")
        await seat.press("a")
        await seat.sees("SyntaxError", "Nothing was restarted")
        await seat.press("escape")
        await seat.sees("episode 19", "stopped")

        mine()
        await seat.press("a")
        await seat.says("Begun afresh")
        await seat.finish()
        await seat.press("n")
        await seat.sees("seed 1")
        await seat.press("u")
        await seat.sees("episode 300", "seed 0")
        await seat.press("u")
        await seat.sees("episode 19")


async def test_a_call_that_never_returns_stops_neither_saving_nor_quitting(app, costly, mine):
    line = mine("while self.seen == 3: __import__('time').sleep(60)")
    async with app(*watching()) as seat:
        await seat.press("f")
        await seat.sees("on one episode", f"line {line} of mine.py, in learn")
        process = seat.screen.session.processes[0]._process
        await seat.press("q")
        await seat.sees("This run of 2 episodes would be lost")
        await seat.press("s")
        await seat.on("NameForm")
        seat.mash("enter")
        await seat.until(lambda: seat.app.return_code == 0)
    assert process.wait(10) != 0
    assert mcplay.load("blackjack-Mine").episodes == 2


async def test_it_races_ours_and_a_crash_of_python_is_survived(app, mine):
    mine("if self.seen > 200: __import__('os')._exit(7)")
    async with app(*watching(200)) as seat:
        await seat.press("o")
        await seat.on("RaceForm")
        await seat.press("right")
        await seat.sees("--learner mine.py:Mine --race on-policy")
        await seat.press("enter")
        await seat.on("Race")
        await seat.sees("1 Mine", "2 on-policy")
        await seat.finish()
        await seat.sees("wins with")
        assert [view.table.episodes for view in seat.screen.views] == [200, 200]
        await seat.press("space")
        await seat.sees("Python stopped with status 7")


@pytest.mark.parametrize("screen", ["Watch", "Printed"])
async def test_random_keys_raise_nothing_while_it_prints_and_fails(app, mine, screen):
    mine("print('[b]', self.seen); assert self.seen < 150")
    async with app(*watching(), animated=True) as seat:
        await seat.on("Watch")
        if screen == "Printed":
            await seat.press("ctrl+o")
        await seat.on(screen)
        assert await rummage(seat, random.Random(len(screen)), 30)
    assert not seat.app.return_code


async def test_racers_with_one_class_name_go_by_their_files(app, mine):
    mine()
    Path("ada.py").write_bytes(Path("mine.py").read_bytes())
    lineup = Lineup(get_game("blackjack"), (), {}, 10, ["mine.py:Mine", "ada.py:Mine"])
    async with app() as seat:
        seat.app.push_screen(Race(lineup))
        await seat.sees("1 mine:Mine", "2 ada:Mine")
