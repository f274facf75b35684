import json
import subprocess
import sys

import pytest

from mcplay.catalog import get_game, record_key
from mcplay.storage.game_list import listed_games
from mcplay.storage.places import data_folder, maps_folder


def draw(name, text):
    maps_folder().mkdir(parents=True, exist_ok=True)
    (maps_folder() / name).write_text(text)
    return maps_folder() / name


@pytest.mark.parametrize(
    ("name", "screen"),
    [
        ("New here", "Lessons"),
        ("Play it yourself", "Play"),
        ("See an agent", "Watch"),
        ("Take on an agent", "OpponentForm"),
        ("Out-learn one", "BlindForm"),
        ("Resume, play", "Saves"),
        ("Let up to four", "Race"),
        ("See a given", "Predict"),
        ("Your results", "RecordPage"),
        ("Draw a map", "Editor"),
    ],
)
async def test_every_choice_opens_by_mouse(app, name, screen):
    async with app() as seat:
        await seat.click(name)
        await seat.on(screen)
        assert "Let up to four" not in seat.text or screen.endswith("Form")


async def test_game_and_theme_are_remembered_and_home_offers_to_continue(app):
    async with app() as seat:
        await seat.click("Slippery cliff")
        await seat.press("up", "ctrl+t", "enter", "down", "enter")
        await seat.sees("Play › cliff", "Walk to the goal")
    async with app() as seat:
        await seat.sees("─ Cliff walking ─", "Play Cliff walking")
        assert not seat.app.current_theme.dark
        await seat.press("down", "c")
        await seat.sees("Play › cliff ")


@pytest.mark.parametrize("size", [(80, 24), (200, 55)])
async def test_every_game_has_a_picture_and_a_line(app, size):
    async with app(size=size) as seat:
        picker = seat.screen.picker
        for title in picker.titles:
            await seat.sees(f"─ {title} ─", " states, ", *picker.listed.about.split())
            assert picker.listed.cards or picker.preview.board
            await seat.press("down")
        assert picker.titles.count("Blackjack") == 1 and "Taxi" in picker.titles


async def test_rules_are_chosen_on_home(app):
    async with app() as seat:
        await seat.press("u", "u")
        await seat.sees("a natural pays", "3:2")
        await seat.press("p")
        await seat.sees("Play › blackjack-natural")
    async with app() as seat:
        await seat.sees("a natural pays", "3:2")
        await seat.press("down", "u")
        await seat.on("RulesForm")
        await seat.press("right", "enter")
        await seat.sees("hit_soft_17")
        await seat.press("p")
        await seat.on("Play")
        assert seat.screen.game.recipe.options == {"hit_soft_17": True}


async def test_a_faulty_map_shows_its_fault_and_can_be_mended(app):
    draw("[b]open.txt", "S..")
    async with app() as seat:
        await seat.sees("[b]open.txt ✗")
        await seat.click("[b]open.txt")
        await seat.sees("The map has no way")
        await seat.press("p")
        assert "no way to end" in seat.notices
        await seat.press("e")
        await seat.on("Editor")
        await seat.press("end", "4", "space", "s")
        await seat.on("MapNameForm")
        await seat.press("enter")
        await seat.on("Editor")
        await seat.press("escape")
        await seat.sees("─ [b]open.toml ─", "2 states")


async def test_what_is_due_belongs_to_the_map_and_not_to_its_name(app):
    path = draw("mine.txt", "S.G")
    async with app() as seat:
        await seat.click("mine.txt")
        await seat.press("p")
        await seat.on("Play")
        await seat.press("left", "escape")
        await seat.sees("1 due", "mine.txt: 1")
        await seat.press("t")
        await seat.sees("Drill › mine.txt")
        path.write_text("G..S")
        await seat.press("escape")
        await seat.sees("3 states", "Nothing is due")


def test_a_maps_key_is_of_its_contents_however_they_are_typed():
    texts = ['map = "S.G"', 'map = "s f g"\nslip = 0.0', 'map = "S.G"\nslip = 0.1', 'map = "SG."']
    keys = [record_key(get_game(draw("one.toml", text))) for text in texts]
    assert keys[0] == keys[1] and len(set(keys)) == 3
    assert record_key(get_game("cliff")) == "cliff"


def test_maps_opened_elsewhere_are_listed_while_they_exist(tmp_path):
    draw("one.txt", "SG")
    (tmp_path / "one.txt").write_text("GS")
    listed = listed_games([str(tmp_path / "one.txt"), str(tmp_path / "gone.txt")])
    assert [one.title for one in listed if one.own] == ["one.txt", "one.txt (2)"]


async def test_a_settings_form_offers_a_persons_maps(app):
    draw("mine.txt", "S.G")
    async with app("watch", "blackjack", 1) as seat:
        await seat.press("o")
        await seat.on("SettingsForm")
        await seat.press("up", "left", "enter")
        await seat.sees("Watch › mine.txt")


def test_home_is_painted_without_numpy_or_gymnasium():
    draw("mine.txt", "S.G")
    program = """
import sys
from mcplay.tui.app import McplayApp
class First(McplayApp):
    CSS_PATH = None
    def post_display_hook(self):
        self.exit([name for name in ("numpy", "gymnasium") if name in sys.modules])
print(First().run(headless=True))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "[]"


async def test_help_lists_the_keys_and_runs_one(app):
    async with app("play", "blackjack") as seat:
        await seat.press("question_mark")
        await seat.sees("Help: Play", "h Hit Take another card.", "t Drill")
        assert "Left" not in seat.text
        await seat.click("The rules in force")
        await seat.sees("House edge 4.31% against optimal play, 7.59% if you copy the dealer.")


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
        await seat.until(lambda: seat.screen.session)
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
