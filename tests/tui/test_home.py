import json
import subprocess
import sys

import pytest

from mcplay.catalog import get_game, record_key
from mcplay.storage.places import data_folder, maps_folder
from mcplay.storage.preferences import listed_games


def draw(name, text):
    maps_folder().mkdir(parents=True, exist_ok=True)
    (maps_folder() / name).write_text(text)
    return maps_folder() / name


CHOICES = {
    "Learn the ideas": "Lessons",
    "Play it yourself": "Play",
    "See an agent": "Watch",
    "Take on an agent": "OpponentForm",
    "Out-learn one": "BlindForm",
    "Resume, play": "Saves",
    "Let up to four": "Race",
    "See a given": "Predict",
    "Your results": "RecordPage",
    "Draw a map": "Editor",
}


async def test_every_choice_opens_by_mouse(app):
    async with app() as seat:
        for name, screen in CHOICES.items():
            await seat.click(name)
            await seat.on(screen)
            assert "Let up to four" not in seat.text or screen.endswith("Form")
            await seat.press("escape")
            await seat.on("Home")


async def test_home_is_built_when_it_is_first_seen_and_for_the_size_of_that_time(app):
    async with app("play", "cliff") as seat:
        assert not seat.app.screen_stack[0].query("Menu")
        await seat.press("j")
        await seat.resize(160, 45)
        await seat.until(lambda: seat.screen.size == (160, 45))
        await seat.press("escape", "escape", "down")
        await seat.sees("─ Casino Blackjack ─", "Play Cliff walking", "█▀▄▀▄")  # the logo


async def test_game_and_theme_are_remembered_and_home_offers_to_continue(app):
    async with app() as seat:
        await seat.click("Windy grid")
        await seat.press("up", "ctrl+t", "enter", "down", "enter")
        await seat.on("Play")
    async with app() as seat:
        await seat.sees("─ Cliff walking ─", "Play Cliff walking")
        assert not seat.app.current_theme.dark and "Start here" not in seat.text
        await seat.press("down", "k")
        await seat.on("Play")
        assert seat.screen.game.name == "cliff"


async def test_a_newcomer_is_led_to_an_agent_on_a_small_map(app):
    async with app() as seat:
        await seat.sees("Start here")
        await seat.click("y Watch an agent")
        await seat.on("Watch")
        assert seat.screen.run.game.name == "cliff"


@pytest.mark.parametrize("size", [(80, 24), (200, 55)])
async def test_every_game_has_a_picture_and_a_line(app, size):
    async with app(size=size) as seat:
        picker = seat.screen.picker
        for title in picker.titles:
            await seat.sees(f"─ {title} ─", " states, ", *picker.listed.about.split())
            assert picker.listed.cards or picker.preview.board
            await seat.press("down")
        assert len(picker.titles) == 9 and "Taxi" in picker.titles


async def test_a_games_variants_are_its_rules(app):
    async with app() as seat:
        await seat.press("r")
        await seat.on("RulesForm")
        await seat.press("left", "enter")
        await seat.sees("─ Blackjack, a natural pays 3:2 ─")
        await seat.press("p")
        await seat.on("Play")
        assert seat.screen.game.name == "blackjack-natural"
    async with app() as seat:
        await seat.sees("─ Blackjack, a natural pays 3:2 ─")
        await seat.press("down", "r")
        await seat.on("RulesForm")
        await seat.press("right", "enter")
        await seat.sees("hit_soft_17")
        await seat.press("p")
        await seat.on("Play")
        assert seat.screen.game.recipe.options == {"hit_soft_17": True}


async def test_a_game_with_variants_has_options_too(app):
    async with app() as seat:
        await seat.click("Cliff walking")
        await seat.press("r")
        await seat.sees("◀ firm ground ▶")
        await seat.press("down")
        await seat.type("0.1")
        await seat.press("enter")
        await seat.sees("Rules: slip=0.1")
        await seat.press("r")
        await seat.on("RulesForm")
        await seat.press("right", "enter")
        await seat.sees("─ Cliff walking, slippery ─")
        assert seat.screen.picker.chosen == ("cliff-slippery", ())


async def test_what_a_game_cannot_do_is_shown_with_the_reason(app):
    draw("paid.toml", 'map = "S.G"\nrewards = {step = 1}')
    async with app() as seat:
        await seat.sees("d Draw Only for grids and racetracks.")
        await seat.press("d")
        await seat.says("Only for grids")
        await seat.click("paid")
        await seat.sees("p Play Its best episodes never end.", "d Draw Redraw its map")


async def test_a_faulty_map_shows_its_fault_and_can_be_mended(app):
    path = draw("[b]open.txt", "S..")
    async with app() as seat:
        await seat.click("[b]open ✗")
        await seat.sees("The map has no way", "Mend the map first")
        await seat.press("p")
        await seat.says("Mend the map")
        await seat.press("d")
        await seat.on("Editor")
        path.write_text("S..G")
        await seat.press("escape")
        await seat.sees("─ [b]open ─", "3 states", "Play it yourself")


async def test_a_map_keeps_its_record_when_renamed_and_is_deleted_by_consent(app):
    draw("mine.txt", "S.G")
    async with app() as seat:
        await seat.press("delete")
        await seat.says("Only your own maps")
        await seat.click("mine")
        await seat.press("p")
        await seat.on("Play")
        await seat.press("left", "escape")
        await seat.sees("mine 1 due")
        await seat.press("f2")
        await seat.on("RenameMapForm")
        await seat.type("a/b")
        await seat.press("enter")
        await seat.sees("has no slash")
        await seat.press("backspace", "backspace", "enter")
        await seat.sees("─ a ─", "a 1 due", "Play a ")
        assert [path.name for path in maps_folder().iterdir()] == ["a.txt"]
        await seat.press("delete")
        await seat.click("y Delete")
        await seat.sees("─ Blackjack ─")
        assert not list(maps_folder().iterdir())


async def test_what_is_due_belongs_to_the_map_and_not_to_its_name(app):
    path = draw("mine.txt", "S.G")
    async with app() as seat:
        await seat.click("mine")
        await seat.press("p")
        await seat.on("Play")
        await seat.press("left", "escape")
        await seat.sees("1 due", "mine: 1")
        await seat.press("t")
        await seat.sees("Drill › mine")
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
    assert [one.title for one in listed if one.own] == ["one", "one (2)"]


async def test_a_settings_form_offers_a_persons_maps(app):
    draw("mine.txt", "S.G")
    async with app("watch", "blackjack", 1) as seat:
        await seat.press("o")
        await seat.on("SettingsForm")
        await seat.press("up", "left", "enter")
        await seat.sees("Watch › mine ")


def test_home_is_painted_before_the_large_libraries_are_loaded():
    draw("mine.txt", "S.G")
    program = """
import sys
from mcplay.tui.app import McplayApp
class First(McplayApp):
    def post_display_hook(self):
        self.exit([name for name in ("numpy", "gymnasium", "msgspec") if name in sys.modules])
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
        await seat.says(f"{name}-damaged.json")
    assert (data_folder() / f"{name}-damaged.json").read_text() == '{"format": 1, "conte'
    assert json.loads((data_folder() / f"{name}.json").read_text())["contents"]
