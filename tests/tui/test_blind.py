import random

import pytest

import mcplay
from mcplay.games.grid import GridMap
from mcplay.learning.methods import METHODS
from mcplay.match import blind
from mcplay.match.blind import BlindTerms
from mcplay.storage.record import RecordBook
from tests.tui.test_random_keys import rummage
from tests.tui.test_snapshots import TextFile

SHORT = BlindTerms("q-learning", size="small", episodes=2, seed=0)


@pytest.fixture
def hide(monkeypatch):
    return lambda *rows: monkeypatch.setattr(blind, "_hidden_map", lambda *_: GridMap(rows))


async def test_two_maps_that_differ_only_where_nobody_stepped_look_the_same(app, hide):
    async def pictures():
        seen = []
        async with app("blind", SHORT, size=(120, 35)) as seat:
            await seat.until(lambda: seat.screen._rivals.result)
            for key in ("i", "c", "r", "right", "right", "down", "question_mark"):
                await seat.press(key)
                seat.app.clear_notifications()
                await seat.looks()
                seen.append(seat.app.export_screenshot())
        assert not RecordBook(pytest.fail).read()
        return seen

    hide("S.C..", "#....", ".....", ".....", "....G")
    first = await pictures()
    hide("S.CCC", "#.H#C", "G.CC.", "H###.", ".....")
    assert await pictures() == first and len(set(first)) >= 5


async def test_a_whole_match_is_told_by_its_rewards_and_then_revealed(app, hide):
    hide("S.C..", "#.H..", ".G...", ".....", ".....")
    async with app("blind", SHORT, size=(140, 30)) as seat:
        await seat.sees("Find the hidden goal.", "Walk 1 of 2")
        assert seat.text.count("?") == 24 + 2  # the legend and the footer have one each
        await seat.press("down")
        await seat.sees("you did not move")
        await seat.press("right", "right")
        await seat.sees("-100! You are back at the start.")
        await seat.press("right", "down", "right", "down")
        await seat.sees("-100, and the walk is over. 6 steps: -204.")
        await seat.says("Space goes on")
        await seat.press("space", "right", "down", "down")
        await seat.sees("The goal! 3 steps: -3.")
        await seat.press("space")
        await seat.sees("● you -207", "after 2,000 episodes", "The optimum is -3.", "○")
        await seat.press("left")
        await seat.sees("you: 6 steps, 2 falls, -204")
        await seat.press("escape")
        await seat.sees("The goal! 3 steps: -3.")
        await seat.press("space", "n")
        await seat.sees("Walk 1 of 2")
    (match,) = RecordBook(pytest.fail).read()["blind matches"].matches
    assert (match.opponent, match.score) == ("untrained q-learning", -207)


async def test_the_form_sets_the_terms_and_leaving_midway_asks(app):
    async with app("blind") as seat:
        await seat.sees("each get 10 walks")
        await seat.press("left", "down", "left", "down", "left")
        await seat.sees("each get 6 walks")
        await seat.press("enter")
        await seat.sees(f"maze · against untrained {list(METHODS)[-1]}", "Walk 1 of 6")
        await seat.press("up", "escape")
        await seat.sees("will not be in your record")
        await seat.press("y")
        await seat.on("Home")


async def finish(seat):
    """Into whatever lies on one side, and then by the best way."""
    match = seat.screen.match
    best = mcplay.solve(match.game).actions
    seat.screen.action_move(0)
    while not match.over:
        if match.walk_over:
            seat.screen.action_next()
        seat.screen.action_move(int(best[match.square]))


@pytest.mark.parametrize("size", [(80, 24), (140, 40)], ids=["80x24", "140x40"])
async def test_screens(app, snapshot, hide, size):
    hide(".C...", "SC.C.", "...CG", "C....", "..C..")
    async with app("blind", SHORT, size=size) as seat:
        await finish(seat)
        await seat.sees("The goal!", "? Help")
        playing = seat.text
        await seat.press("space")
        await seat.sees("veteran", "n New map")
        assert f"{playing}\n\n{seat.text}" == snapshot(extension_class=TextFile)


@pytest.mark.parametrize("finished", [False, True])
async def test_random_keys_raise_nothing(app, finished):
    async with app("blind", SHORT) as seat:
        if finished:
            await finish(seat)
            await seat.press("space")
            await seat.on("BlindResult")
        assert await rummage(seat, random.Random(3), 25)
    assert not seat.app.return_code


async def test_the_best_walk_is_repeated_with_one_key(app, hide):
    hide("S.G..", ".....", ".....", ".....", ".....")
    async with app("blind", BlindTerms("q-learning", size="small", episodes=4, seed=0)) as seat:
        await seat.press("a")
        await seat.says("Once a walk has reached the goal")
        await seat.press("right", "right", "space", "down", "right", "right", "up")
        await seat.click("Repeat your best: -2")
        await seat.press("a", "a")
        await seat.sees("Walk 4 of 4", "you -10", "The result")
        assert [walk.reward for walk in seat.screen.match.walks] == [-2, -4, -2, -2]
