"""What every screen has: the footer, the help, and words that are never markup."""

import asyncio
from pathlib import Path
from types import SimpleNamespace

import pytest

import mcplay
from mcplay.tui.watch.printed import Printed
from mcplay.tui.widgets.dialog import Question
from tests.tui.conftest import PATIENCE


@pytest.mark.parametrize("width", [80, 160])
async def test_the_footer_holds_whole_keys_and_ends_with_the_way_out(app, width):
    async with app("play", "blackjack", size=(width, 24)) as seat:
        await seat.until(lambda: seat.lines[-1].rstrip().endswith("esc Back  ? Help"))
        assert seat.lines[-1].startswith(" i Hint  g Chart  c Coach  r Rules")
        assert ("^p Commands" in seat.lines[-1]) == (width == 160)


async def test_the_footer_follows_the_terminals_width_and_can_be_clicked(app):
    async with app("play", "blackjack") as seat:
        await seat.resize(160, 24)
        await seat.sees("^p Commands")
        await seat.click("c Coach")
        await seat.until(lambda: not seat.app.preferences.coach)


async def test_help_runs_a_key_of_the_focused_list(app):
    async with app() as seat:
        await seat.press("question_mark")
        await seat.click("Move in the list")
        await seat.sees("─ Casino Blackjack ─")


async def test_a_key_acts_on_the_game_that_the_key_before_it_chose(app):
    async with app() as seat:
        seat.mash("down", "down", "down", "p")
        await seat.on("Play")
        assert seat.screen.game.name == "cliff"


async def test_a_dialogs_words_are_not_markup(app):
    async with app() as seat:
        seat.app.push_screen(Question("[b]title", "[/]text", [("y", "[red]yes")], "[/no]"))
        await seat.sees("[b]title", "[/]text", "y [red]yes", "esc [/no]")


async def test_output_is_followed_until_the_person_scrolls_back(app):
    printed = "".join(f"line {n}.\n" for n in range(100))
    learner = SimpleNamespace(file=SimpleNamespace(path=Path("mine.py")), printed=printed)
    async with app() as seat:
        seat.app.push_screen(Printed([learner], []))
        await seat.sees("line 99.")
        learner.printed += "[b]more\n"
        await seat.sees("[b]more")
        await seat.press("home")
        await seat.sees("line 0.")
        learner.printed += "the last"
        await seat.press("end")
        await seat.sees("the last")


async def test_output_comes_to_rest_in_a_terminal_of_one_column(app):
    learner = SimpleNamespace(file=SimpleNamespace(path=Path("mine.py")), printed="line\n" * 60)
    async with app(lambda running: running.push_screen(Printed([learner], []))) as seat:
        await seat.resize(1, 1)
        await seat.until(lambda: seat.screen.size == (1, 1))
        async with asyncio.timeout(PATIENCE):
            await seat.settled()


async def test_the_footer_catches_up_with_a_list_that_is_read_again(app):
    mcplay.train("cliff", "q-learning", 1).save("mine")
    async with app("saves") as seat:
        await seat.sees("1 save", "Rename")
        await seat.press("enter")
        await seat.on("Watch")
        await seat.press("escape")
        await seat.on("Saves")
        await seat.until(lambda: seat.screen.complete)
        await seat.sees("1 save", "Rename")
