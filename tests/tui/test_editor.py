"""Drawing a map."""

import contextlib
import os
import random
import signal
import threading
import time

import numpy as np
import pytest
from textual import events

import mcplay
from mcplay.catalog import get_game
from mcplay.games.grid import GridMap, Rewards
from mcplay.games.maps import map_files
from mcplay.games.maps.editing import generate as generated
from mcplay.games.racetrack import Track
from mcplay.reports import best_way
from mcplay.runs.q_table import QTable
from mcplay.storage import places
from mcplay.storage.autosave import OpenMap
from mcplay.storage.recovery import recover
from mcplay.tui.editor import drawing
from mcplay.tui.editor.editor import Draft, Editor
from mcplay.tui.watch import watch
from tests.tui.test_random_keys import rummage
from tests.tui.test_snapshots import TextFile
from tests.tui.test_terminal import Terminal

ROOM = GridMap(("S...G", ".....", "....."))


@pytest.fixture
def editing(app):
    """The app with the editor open on a map."""

    @contextlib.asynccontextmanager
    async def opened(world=ROOM, path=None, **options):
        start = Draft(world, path or places.maps_folder() / "room.toml")
        async with app(lambda running: watch.show_editor(running, start), **options) as seat:
            await seat.on("Editor")
            yield seat

    return opened


def maps():
    return {path.name: map_files.read(path).rows for path in places.maps_folder().glob("*")}


async def drag(seat, *points, button=1):
    kinds = [events.MouseDown, *[events.MouseMove] * (len(points) - 1), events.MouseUp]
    for kind, (x, y) in zip(kinds, [*points, points[-1]], strict=True):
        seat.app.post_message(kind(None, x, y, 0, 0, button, False, False, False, x, y))
        await seat.settled()


def place_of(seat, word):
    y = next(y for y, line in enumerate(seat.lines) if word in line[:56])
    return seat.lines[y].index(word), y


async def test_the_value_follows_each_stroke_and_undo_and_redo(editing):
    async with editing() as seat:
        await seat.sees("Optimum -4", "▶")
        await seat.press("right", "right", "enter")
        await seat.sees("Optimum -6", "not saved", "row 0, column 2")
        await seat.press("shift+down", "shift+down")
        await seat.sees("Optimum none", "no way to end from the start at row 0, column 0")
        await seat.press("delete")
        await seat.sees("Optimum -8")
        await seat.press("u", "u")  # the two squares of a line are one stroke
        await seat.sees("Optimum -6")
        await seat.press("u")
        await seat.sees("Optimum -4")
        assert "not saved" not in seat.text
        await seat.press(*["ctrl+y"] * 4)
        await seat.sees("Optimum -8")
        await seat.says("no undone change")


async def test_a_drag_paints_every_square_on_its_way_and_the_right_button_erases(editing):
    async with editing() as seat:
        await seat.click("cliff")
        (x, y), (goal, _) = place_of(seat, "start"), place_of(seat, "GOAL")
        await drag(seat, (x, y + 2), (goal, y + 2))
        assert seat.screen.world.rows == ("S...G", "CCCCC", ".....")
        await drag(seat, (goal, y + 2), button=3)
        assert seat.screen.world.rows[1] == "CCCC."
        await seat.press("u", "u")
        assert seat.screen.world == ROOM


async def test_two_quick_clicks_paint_two_squares(editing):
    async with editing(generated("maze", 41, 91, 0)) as seat:
        await seat.press("6")
        await seat.click_at(11, 5)
        await seat.click_at(12, 5, again=True)
        assert "".join(seat.screen.world.rows).count("H") == 2


async def test_a_map_larger_than_the_screen_scrolls_but_not_under_the_mouse(editing):
    async with editing(generated("maze", 41, 91, 0)) as seat:
        assert "G" not in "".join(line[:56] for line in seat.lines[2:20])
        await seat.press(*["end"] * 4, *["pagedown"] * 3)
        await seat.sees("row 40, column 90", "[G")
        view = seat.screen.board.in_view
        await seat.press("6")
        await drag(seat, (10, 5), (16, 5))
        assert seat.screen.board.in_view == view
        row, column = seat.screen.drawing.cursor
        assert seat.screen.world.rows[row][column - 3 : column + 1] == "HHHH"
        assert seat.lines[5][10:16] == "○" * 6


async def test_size_slip_wind_and_rewards(editing):
    async with editing() as seat:
        await seat.press("r")
        await seat.on("MapRulesForm")
        await seat.type("x")
        await seat.sees("Rows must be a whole number")
        await seat.press("backspace")
        for text in ("2", "6", "", "0, 1", "−2", "10"):
            await seat.type(text)
            await seat.press("down")
        await seat.press("enter")
        await seat.sees("Optimum 4")  # three steps at -2, and then 10
        wind, rewards = (0, 1, 0, 0, 0, 0), Rewards(-2, 10)
        assert seat.screen.world == GridMap(("S...G.", "......"), 0, wind, rewards)
        await seat.click("up to 1")
        await seat.on("MapRulesForm")


@pytest.mark.parametrize(
    ("world", "trouble"),
    [
        (GridMap(("..G",)), "no start"),
        (GridMap(("S..",)), "no way to end"),
        (GridMap(("S.G",), rewards=Rewards(step=1)), "loop pays more than ending"),
        (GridMap(("H.S#G",)), "No goal can be reached"),
        (GridMap(("#.#", "#.#", "#SG"), 0.5, (0, 2, 0)), "trapped for ever"),
        (Track(("G", "#", "S")), "no way to end"),
    ],
)
def test_what_is_wrong_with_a_map_is_said(world, trouble):
    assert trouble in best_way.best_way(world).trouble


@pytest.mark.parametrize(
    ("name", "value"), [("cliff", -13), ("cliff-slippery", -64.70918), ("windy", -15)]
)
def test_the_best_way_has_the_known_value(name, value):
    assert best_way.best_way(map_files.map_of(get_game(name))).value == pytest.approx(value)


async def test_keys_do_not_wait_for_a_slow_solve(editing, monkeypatch):
    may_go_on, solve = threading.Event(), best_way.best_way
    monkeypatch.setattr(drawing, "best_way", lambda *given: may_go_on.wait() and solve(*given))
    async with editing(Track(("G.", "..", "..", "S."), 0)) as seat:
        await seat.press("up", "up", "4", "enter")
        await seat.sees("solving…", "row 1, column 0", "finish line")
        may_go_on.set()
        await seat.sees("Optimum -2")


async def test_a_generated_map_is_played_and_watched_with_one_key_each(editing):
    async with editing() as seat:
        await seat.press("n")
        await seat.on("NewMapForm")
        await seat.press("down", "5", "down", "down", "7", "enter")
        await seat.on("Editor")
        maze = generated("maze", 5, 5, 7)
        for key, screen in (("p", "Play"), ("w", "Watch")):
            await seat.press(key)
            await seat.on(screen)
            assert map_files.map_of(seat.screen.game) == maze
            if screen == "Play":
                await seat.press("escape")
                await seat.on("Editor")


async def test_saving_asks_before_it_replaces_a_file_that_it_did_not_write(editing, tmp_path):
    typed = tmp_path / "typed.toml"
    typed.write_text('# mine\nmap = "S.G"')
    async with editing(map_files.read(typed), typed) as seat:
        await seat.press("right", "5", "enter", "s")
        await seat.on("MapNameForm")
        await seat.press("enter")
        await seat.sees("exists already")
        assert typed.read_text().startswith("# mine")
        await seat.press("y")
        await seat.on("Editor")
        await seat.press("delete", "s")
        await seat.on("MapNameForm")
        await seat.press("enter")
        await seat.until(lambda: map_files.read(typed).rows == ("S.G",))
        await seat.press("escape")
        await seat.sees("Home", "typed")
    assert not maps()


@pytest.mark.parametrize("key", ["escape", "q"])
@pytest.mark.parametrize("answer", ["s", "y"])
async def test_leaving_asks(editing, key, answer):
    async with editing() as seat:
        await seat.press("down", "enter", key)
        await seat.sees("What you drew on room would be lost")
        await seat.press("escape")
        await seat.on("Editor")
        await seat.press(key)
        await seat.on("Question")
        await seat.press(answer)
        if answer == "s":
            await seat.on("MapNameForm")
            await seat.press("enter")
        await seat.until(lambda: not seat.app.open_work)
    assert maps() == ({"room.toml": ("S...G", "#....", ".....")} if answer == "s" else {})


async def test_ctrl_q_saves_beside_the_file_and_not_over_it(editing):
    places.maps_folder().mkdir(parents=True)
    (places.maps_folder() / "room.toml").write_text('map = "SG"')
    async with editing() as seat:
        await seat.press("delete", "ctrl+q")
    assert maps() == {"room.toml": ("SG",), "room-2.toml": ("....G", ".....", ".....")}
    assert "room-2.toml" in seat.app.farewell[0]


async def save(seat):
    await seat.press("s")
    await seat.on("MapNameForm")
    await seat.press("enter")
    await seat.on("Editor")


async def generate(seat):
    await seat.press("n")
    await seat.on("NewMapForm")
    await seat.press("enter")


async def test_a_new_map_has_its_own_name_and_costs_no_drawing(editing):
    async with editing() as seat:
        await seat.press("delete")
        await generate(seat)
        await seat.sees("What you drew on room would be lost")
        await save(seat)
        await seat.sees("my-map.toml", "not saved")
        await generate(seat)  # nothing was drawn on it, so nothing is asked
        await seat.on("Editor")
        second = seat.screen.world.rows
        await save(seat)
        await generate(seat)
        await seat.on("Editor")
        third = seat.screen.world.rows
        await save(seat)
    first = ("....G", ".....", ".....")
    assert maps() == {"room.toml": first, "my-map.toml": second, "my-map-2.toml": third}


@pytest.mark.parametrize("way_back", ["space", "w", "escape"])
async def test_walls_painted_from_watch_are_in_the_editors_map(editing, way_back):
    async with editing() as seat:
        await seat.press("down", "enter", "w")
        for column in (1, 2):
            await seat.on("Watch")
            await seat.until(lambda: seat.screen.frame and seat.screen.frame.episodes)
            await seat.press("d")
            await seat.on("Editor")
            await seat.press("home", "pagedown", *["right"] * column, "enter", way_back)
        await seat.on("Watch")
        await seat.until(lambda: seat.screen.frame and seat.screen.frame.episodes)
        await seat.press("escape")
        if way_back == "space":  # a run whose map was changed cannot be made again
            await seat.click("y Discard")
        await seat.on("Editor")
        assert seat.screen.world.rows == ("S...G", "#....", ".##..")
        await save(seat)
    assert maps() == {"room.toml": ("S...G", "#....", ".##..")}


@pytest.mark.parametrize("ending", ["SIGTERM", "too small"])
def test_a_map_that_cannot_be_kept_ends_in_an_error(ending):
    resource = pytest.importorskip("resource")
    if not hasattr(resource, "prlimit"):
        pytest.skip("cannot limit another process's files")
    with Terminal("edit", COLUMNS="", LINES="") as terminal:
        terminal.sees("Optimum")
        resource.prlimit(terminal.process.pid, resource.RLIMIT_FSIZE, (0, 0))
        terminal.press("5\r")
        terminal.sees("not saved")
        if ending == "SIGTERM":
            terminal.process.terminate()
        else:
            pytest.importorskip("termios").tcsetwinsize(terminal.screen, (20, 60))
            terminal.process.send_signal(signal.SIGWINCH)
            terminal.sees("mcplay needs a")  # a warning may cover the rest
            terminal.press("q")
        terminal.sees("Your map could not be saved")
        assert terminal.process.wait(60) == {"SIGTERM": 143, "too small": 1}[ending]


async def test_an_agents_own_path_is_shown_and_one_key_puts_a_wall_in_it(app):
    game = map_files.game_of("room", ROOM)
    moves = "↓→→→→→→→→↑↑↑↑↑↑"  # by the middle row, where optimal play keeps to the top
    q = np.array([[game.symbol(action) == move for action in range(4)] for move in moves])
    async with app() as seat:
        open_map = OpenMap(ROOM, places.maps_folder() / "room.toml", pytest.fail)
        seat.app.push_screen(Editor(open_map, learning=game, agent=QTable.of(game, q, "mine")))
        await seat.sees("Optimum -4", "row 1, column 2", "drop a wall in its way")
        drawn = seat.screen.drawing
        assert drawn.way.stops == {0, 5, 6, 7, 8, 9} and not drawn.way.bumps
        await seat.press("enter")
        await seat.sees("Optimum -4", "The agent will bump here")
        assert drawn.way.stops == {0, 5, 6} and drawn.way.bumps == {6}


def test_the_cursor_spares_the_start_of_an_agent_that_never_leaves_it():
    game = map_files.game_of("room", GridMap(("S#G", "...")))
    upwards = np.array([[game.symbol(action) == "↑" for action in range(4)]] * 6)
    assert best_way.square_in_the_way(QTable.of(game, upwards, "mine"), game.map) == (1, 0)


async def block_the_cliff_path(seat):
    await seat.finish()
    await seat.press("d")
    await seat.on("Editor")
    await seat.press("enter")


async def test_a_watched_agent_keeps_its_table_and_the_save_keeps_the_edit(app):
    run = mcplay.train("cliff", "q-learning", 500).run
    async with app("watch", run, 500) as seat:
        await block_the_cliff_path(seat)
        await seat.press("space")
        await seat.on("Watch")
        await seat.sees("Cliff walking, edited", "since the edit", "edited at 1k")
        await seat.finish()
        await seat.sees("episode 1,500", "value -15", "regret 0")
        await seat.press("g")
        await seat.sees("whole run", "┊edited")
        await seat.press("s")
        await seat.on("NameForm")
        await seat.press("enter")
        await seat.says("Saved in")
        await seat.on("Watch")
        await seat.press("escape")
        await seat.click("Continue")
        await seat.sees("episode 1,500", "edited at 1k", "value -15")
    assert not maps()


@pytest.mark.parametrize("answer", ["s", "y"])
async def test_leaving_an_edited_run_asks_once(app, saves, answer):
    async with app("watch", mcplay.train("cliff", "q-learning", 500).run, 1) as seat:
        await block_the_cliff_path(seat)
        await seat.press("space")
        await seat.sees("since the edit")
        drawn = map_files.map_of(seat.screen.game)
        await seat.press("escape")
        await seat.sees("would be lost. So would the map")
        await seat.press(answer)
        if answer == "s":
            await seat.on("NameForm")
            await seat.press("enter")
        await seat.on("Home")
        assert not seat.app.open_work
    kept = [map_files.map_of(mcplay.load(path).run.game) for path in saves.glob("*.npz")]
    assert kept == ([drawn] if answer == "s" else []) and not maps()


async def test_a_map_drawn_from_watch_is_not_lost_with_the_run(app):
    async with app("watch", "cliff", 10) as seat:
        await block_the_cliff_path(seat)
        await seat.press("r")
        await seat.on("MapRulesForm")
        await seat.press("5", "enter")
        await seat.on("Editor")
        await seat.press("space")
        await seat.says("fits only a map of its old size")
        await seat.press("w")
        await seat.on("Watch")
        await seat.until(lambda: seat.screen.game.observations.size == 60)
        await seat.finish()
        await seat.press("escape")
        await seat.sees("What you drew on my-cliff")
        await seat.press("ctrl+q")
    assert len(maps()["my-cliff.toml"]) == 5


@pytest.mark.parametrize("world", [ROOM, Track(("..G", "...", "S.#"))])
async def test_random_keys_clicks_and_resizes_raise_nothing(editing, world):
    async with editing(world) as seat:
        assert await rummage(seat, random.Random(len(world.rows[0])), 40)
    assert not seat.app.return_code


@pytest.mark.parametrize(
    ("source", "cause"), [("blackjack", "no map to draw on"), ("bad.txt", "Row 0, column 1")]
)
def test_the_command_refuses_what_it_cannot_open(cli, tmp_path, source, cause):
    (tmp_path / "bad.txt").write_text("S?G")
    assert cause in cli("edit", source).refusal


@pytest.mark.parametrize("ending", ["closed", "SIGTERM", "killed"])
def test_a_drawing_survives_the_end_of_the_process(ending, tmp_path):
    with Terminal("edit", "new.toml") as terminal:
        terminal.sees("Optimum")
        terminal.press("5\r")
        terminal.sees("not saved")
        if ending == "closed":
            os.close(terminal.screen)
            terminal.process.send_signal(signal.SIGHUP)
        elif ending == "SIGTERM":
            terminal.process.terminate()
            terminal.sees("Your map is saved in")
        else:
            deadline = time.monotonic() + 60
            while not list(places.data_folder().glob("recovery/*/new.toml")):
                assert time.monotonic() < deadline
                time.sleep(0.02)
            terminal.process.kill()
        terminal.process.wait(60)
    said = []
    recover(None, said.append)
    kept = places.maps_folder() / "new-recovered.toml" if said else tmp_path / "new.toml"
    assert map_files.read(kept).rows[-1].startswith("C.")
    assert len(said) == (ending == "killed")


@pytest.mark.parametrize("size", [(80, 24), (140, 40)], ids=["80x24", "140x40"])
@pytest.mark.parametrize(("name", "value"), [("windy", "-15"), ("racetrack", "-11.22")])
async def test_screen(editing, snapshot, name, value, size):
    async with editing(map_files.map_of(get_game(name)), size=size) as seat:
        await seat.sees(f"Optimum {value}", "? Help")
        assert seat.text == snapshot(extension_class=TextFile)


async def test_a_drawing_survives_an_error_in_the_app(editing, monkeypatch):
    with pytest.raises(ZeroDivisionError):
        async with editing() as seat:
            await seat.press("delete")
            monkeypatch.setattr(seat.screen, "action_new", lambda: 1 / 0)
            seat.mash("n")
            await seat.until(lambda: seat.app.return_code)
    assert maps() == {"room.toml": ("....G", ".....", ".....")}
