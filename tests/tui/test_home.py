import json

import pytest

from mcplay.files.places import data_folder


@pytest.mark.parametrize(
    ("name", "screen"),
    [
        ("Play it yourself", "Play"),
        ("See an agent", "Watch"),
        ("Take on an agent", "OpponentForm"),
        ("Resume, play", "Saves"),
        ("Let up to four", "Race"),
        ("See a given", "Predict"),
        ("Your results", "RecordPage"),
    ],
)
async def test_every_choice_opens_by_mouse(app, name, screen):
    async with app() as seat:
        await seat.click(name)
        await seat.on(screen)
        assert "Let up to four" not in seat.text or screen == "OpponentForm"


async def test_game_and_theme_are_remembered(app):
    async with app() as seat:
        await seat.click("cliff-slippery")
        await seat.press("left", "ctrl+t", "enter")
        await seat.sees("Play › cliff", "Walk to the goal")
    async with app() as seat:
        await seat.sees("[cliff]")
        assert not seat.app.current_theme.dark


async def test_help_lists_the_keys_and_runs_one(app):
    async with app("play", "blackjack") as seat:
        await seat.press("question_mark")
        await seat.sees("Help: Play", "h Hit Take another card.", "t Drill")
        assert "Left" not in seat.text
        await seat.click("The rules in force")
        await seat.sees("House edge 4.31% against perfect play, 7.59% if you copy the dealer.")


async def test_palette_runs_the_same_actions(app):
    async with app("play", "blackjack") as seat:
        await seat.press("ctrl+p")
        await seat.on("_Palette")
        await seat.type("coach")
        await seat.until(lambda: seat.screen.query_one("CommandList").option_count == 1)
        seat.mash("enter", "enter")
        await seat.sees("coach on")


@pytest.mark.parametrize("size", [(79, 24), (80, 23), (30, 6)])
async def test_a_small_terminal_is_told_what_is_needed(app, size):
    async with app("play", "cliff", size=size) as seat:
        await seat.sees("80 × 24")
        await seat.until(lambda: seat.screen.sitting)
        await seat.press("right")
        await seat.resize(80, 24)
        await seat.sees("Walk to the goal", "steps 0")
        assert "80 × 24" not in seat.text


@pytest.mark.parametrize("name", ["preferences", "record"])
async def test_a_damaged_file_is_set_aside(app, name):
    data_folder().mkdir()
    (data_folder() / f"{name}.json").write_text('{"format": 1, "conte')
    async with app("play", "blackjack") as seat:
        await seat.sees("Hit or stick?")
        await seat.press("c", "s")
        assert f"{name}-damaged.json" in seat.notices
    assert (data_folder() / f"{name}-damaged.json").read_text() == '{"format": 1, "conte'
    assert json.loads((data_folder() / f"{name}.json").read_text())["contents"]
