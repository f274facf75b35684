import re
from pathlib import Path

import numpy as np
import pytest

import mcplay
from mcplay.match.round import Round
from mcplay.match.terms import Terms
from mcplay.runs.q_table import QTable
from mcplay.runs.run import Run
from mcplay.tui.pictures.sheet import Sheet
from mcplay.tui.views import view_of
from mcplay.tui.views.cell_styles import PolicyCells
from mcplay.tui.views.cells import draw_grid
from mcplay.tui.views.plain import Scene

WORLDS = ["windy", "four-rooms", "racetrack", "racetrack-wide", "easy21", "FrozenLake-v1", "Taxi"]


@pytest.mark.parametrize("name", WORLDS)
async def test_the_hinted_moves_draw_a_match_with_perfect_play(app, name):
    game = mcplay.game(name)
    async with app("match", Terms(game, "optimal", length=1, seed=3), True) as seat:
        contest, best = seat.screen.session, mcplay.solve(game).actions
        await seat.press("c", "i")
        await seat.sees("Hint.")
        while not contest.over:
            seat.screen.action_move(int(best[contest.person.observation]))
        assert contest.person.mistakes == 0 and contest.person.reward == contest.agent.reward
        await seat.press("space")
        await seat.sees("A draw.")


async def test_a_hole_is_not_announced_as_home(app):
    Path("pit.txt").write_text("HSG")
    async with app("play", "pit.txt") as seat:
        await seat.press("left")
        await seat.sees("You fell into a hole, after 1 step: -100.")


async def test_the_clock_ends_a_walk_and_the_score_still_adds_up(app):
    game = mcplay.game("FrozenLake-v1", is_slippery=False, max_episode_steps=7)
    async with app("play", game) as seat:
        await seat.press(*["up"] * 7)
        await seat.sees("Out of time after 7 steps: 0.")
        account = seat.screen.session.person.account()
        assert account.expected - account.cost + account.luck == pytest.approx(0)


async def test_driving_shows_where_each_choice_lands_and_a_crash(app):
    Path("t.toml").write_text('kind = "racetrack"\nnoise = 0\nmap = """\n..G\n..#\n..#\nS##"""')
    async with app("play", "t.toml") as seat:
        await seat.sees("speed ↑0 →0", "6×", "8 ↑", "6 ×")
        await seat.press("6")
        await seat.sees("You crashed!")
        await seat.press("up")
        await seat.sees("speed ↑1 →0")
        await seat.press("6")
        await seat.sees("speed ↑1 →1", "5✓")
        await seat.click("5✓")
        await seat.sees("Over the line in 4 steps: -4.")


async def test_a_racetracks_policy_is_shown_speed_by_speed(app):
    async with app("watch", "racetrack", 2000) as seat:
        await seat.finish()
        await seat.sees("all speeds", "▀▀▀")
        await seat.press("full_stop", "full_stop")
        await seat.sees("speed ↑0 →1")
        await seat.press("up")
        assert seat.screen.game.observations.value(seat.screen.panes.cursor)[2:] == (0, 1)
        await seat.press("escape", "escape")
        await seat.sees("all speeds")


async def test_the_agent_walks_its_policy(app):
    async with app("watch", Run.new(mcplay.game("cliff"), method="q-learning"), 5000) as seat:
        await seat.finish()
        for _ in range(14):
            seat.screen.walk_on()
        assert [move.observation for move in seat.screen.walker.walk.moves] == [36, *range(24, 36)]
        await seat.sees("◆")


async def test_a_large_cell_shows_its_four_values(app):
    run = Run.new(mcplay.game("cliff"), method="q-learning")
    async with app("watch", run, 20_000, size=(160, 45)) as seat:
        await seat.finish()
        await seat.press("5")
        await seat.sees("-14 ▲ -113")  # left and right, at the start


def painted(draw, width, height):
    sheet = Sheet(width, height)
    draw(sheet)
    return sheet, "\n".join(map("".join, sheet.text))


@pytest.mark.parametrize("size", [(78, 11), (120, 14), (158, 22)])
def test_a_policy_has_figures_only_when_asked_and_they_stand_apart(size):
    cliff = mcplay.game("cliff")
    table = QTable.of(cliff, np.nan_to_num(mcplay.solve(cliff).q) * 43, "")

    def shown(show_q):
        style = PolicyCells(table, show_q)
        return painted(lambda sheet: draw_grid(sheet, sheet.box, cliff, style), *size)[1]

    assert "-" not in shown(False) and re.search(r"^ *2 +▶", shown(False), re.MULTILINE)
    assert "-559" in shown(True)  # 13 steps from the start
    assert not re.search(r"[^\s╱]-|[\dk][^\d.k\s╱]", shown(True))
    assert ("-602 ▲ -5k" in shown(True)) == (size[0] > 150)  # left and right, at the start


def scene_after(name, moves, start=None, **options):
    game = mcplay.game(name, **options)
    played = Round(game, game.play(0, start))
    for move in moves:
        played.act(move)
    view, scene = view_of(game), Scene(played)
    return *painted(lambda sheet: view.draw_round(sheet, scene), 54, 17), view.news(scene)[0]


def test_the_lake_warns_of_slipping_and_shows_a_fall():
    assert "67% of steps go sideways" in scene_after("FrozenLake-v1", [])[2]
    _, picture, _ = scene_after("FrozenLake-v1", [1, 2], is_slippery=False)
    assert "× you fell" in picture


def test_the_passenger_waits_at_a_blue_stop_and_then_rides():
    at_blue = mcplay.game("Taxi").state((23 * 5 + 3) * 4)
    sheet, picture, _ = scene_after("Taxi", [1], at_blue)
    y, line = next((y, line) for y, line in enumerate(picture.splitlines()) if "B ☺" in line)
    assert sheet.papers[y][line.index("B ☺")] == "cool"  # the theme's blue
    _, picture, _ = scene_after("Taxi", [4, 1], at_blue)
    assert "you ☺" in picture and "B ☺" not in picture


def test_a_racetracks_hint_names_a_key_that_makes_a_best_move():
    game = mcplay.game("racetrack")
    view, played = view_of(game), Round(game, game.play(0))
    digit = re.match(r"Press (\d)\.", view.hint(played))[1]
    (action,) = (key.action for key in view.move_keys if digit in key.keys.split(","))
    assert played.act(action).cost == 0


@pytest.mark.parametrize("name", [*WORLDS, "blackjack-casino"])
def test_moves_are_made_with_arrows_digits_and_the_card_tables_letters(name):
    game = mcplay.game(name, **{"surrender": True} if "casino" in name else {})
    keys = [key for move in view_of(game).move_keys for key in move.keys.split(",")]
    assert len(set(keys)) == len(keys)
    assert set(keys) <= {"up", "down", "left", "right", *"123456789hsdpu"}


async def test_a_state_in_parts_gets_a_grid_and_slices(app):
    def count(state, part):
        after = tuple(n + (i == part) for i, n in enumerate(state))
        return [(1, after if max(after) < 3 else None, part)]

    game = mcplay.game(count, start=(0, 0, 0), actions=3)
    async with app("watch", Run.new(game), 500) as seat:
        await seat.finish()
        await seat.sees("part 1↓ part 2→", "part 3 = 0")
        await seat.press("comma")
        await seat.sees("part 3 = 2")
