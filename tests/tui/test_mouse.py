"""The mouse makes no move that nobody chose."""

import contextlib

import pytest
from textual import events
from textual.screen import Screen

import mcplay
from mcplay.catalog import get_game
from mcplay.match.blind import BlindTerms
from mcplay.match.terms import Terms
from mcplay.tui.widgets.canvas import Canvas

DUEL = ("match", Terms(get_game("blackjack"), "optimal", length=1, seed=11), True)
LONG_DUEL = ("match", Terms(get_game("blackjack"), "optimal", length=9, seed=11), True)
WATCH = ("watch", "cliff", 1)
SCREENS = {  # how it starts, the keys that lead to it, and something to click there
    "Home": ((), "", "Learn the ideas"),
    "Lessons": (("lessons",), "", "avoids the edge"),
    "LessonScreen": (("lessons",), "enter", "Next"),
    "Play": (("play", "blackjack", 3), "s", "Next hand"),
    "StrategyChart": (("play", "blackjack", 3), "g", "Back"),
    "RecordPage": (("play", "cliff"), "right j", "t Drill"),
    "Match": (LONG_DUEL, "s", "Next hand"),
    "Result": (DUEL, "s space", "Rematch"),
    "Blind": (("blind", BlindTerms(seed=1)), "", "→"),
    "Watch": (WATCH, "", "Help"),
    "StepThrough": (WATCH, "e", "Back"),
    "Race": (("race", "cliff", (), None, 1), "", "Help"),
    "Predict": (("predict", "blackjack", None, 1), "", "Help"),
    "Editor": ((), "n", "Play"),
    "Saves": (("saves",), "", "Back"),
    "Help": (("play", "blackjack", 3), "question_mark", "Take another card"),
    "Question": (LONG_DUEL, "s escape", "Play on"),
    "RulesDialog": (("play", "cliff"), "r", "Close"),
    "RulesForm": (("play", "cliff"), "r o", "Cancel"),
    "OpponentForm": (("match", "cliff"), "", "Cancel"),
    "BlindForm": (("blind",), "", "enter Play"),
    "SettingsForm": (WATCH, "o", "Cancel"),
}


@contextlib.asynccontextmanager
async def reach(app, screen):
    start, keys, _ = SCREENS[screen]
    if screen == "Saves":
        mcplay.train("cliff", "q-learning", 1).save("mine")
    async with app(*start) as seat:
        if start == WATCH:
            await seat.finish()
        await seat.press(*keys.split())
        await seat.on(screen)
        yield seat


async def double_click(seat, phrase, shake=0):
    x, y = await seat.find(phrase)
    await seat.click_at(x, y)
    await seat.click_at(x + shake, y, again=True)


@pytest.mark.parametrize("screen", SCREENS)
async def test_only_the_first_click_of_a_double_click_reaches_any_screen(app, monkeypatch, screen):
    *_, phrase = SCREENS[screen]
    reached, forward = [], Screen._forward_event

    def listening(self, event):
        if isinstance(event, events.MouseDown | events.Click):
            reached.append((type(self).__name__, type(event)))
        forward(self, event)

    monkeypatch.setattr(Screen, "_forward_event", listening)
    async with reach(app, screen) as seat:
        await double_click(seat, phrase)
        presses = [name for name, kind in reached if kind is events.MouseDown]
        assert presses == [screen] and len(reached) <= 2


@pytest.mark.parametrize("shake", [0, 1])
async def test_a_double_click_on_next_hand_leaves_the_hand_unplayed(app, shake):
    async with app("play", "blackjack", 3) as seat:
        x, y = await seat.find("Stick")
        await seat.press("s")
        await seat.click_at(x, y)  # "Next hand" has taken its place
        await seat.click_at(x + shake, y, again=True)
        session = seat.screen.session
        assert len(session.scored) == 1 and session.person.decisions == []
        await seat.click_at(x, y)
        assert len(session.scored) == 2


async def test_a_double_click_on_lessons_opens_no_lesson(app):
    async with app() as seat:
        await double_click(seat, "Learn the ideas")
        await seat.on("Lessons")


async def test_a_choice_turns_at_each_quick_click(app):
    async with app("blind") as seat:
        await double_click(seat, "cliffs")
        await seat.sees("◀ maze ▶")


async def test_the_cliffs_goal_can_be_clicked_only_from_beside_it(app):
    async with app("play", "cliff") as seat:
        await seat.click("GOAL")
        await seat.press("up", *["right"] * 10)
        await seat.click("GOAL")
        await seat.sees("steps 11", "score -11")
        await seat.press("right")
        await seat.click("GOAL")
        await seat.sees("Home in 13 steps: -13.")


@pytest.mark.parametrize("game", ["cliff", "windy", "FrozenLake", "Taxi"])
async def test_only_the_squares_beside_the_walker_can_be_clicked(app, game):
    async with app("play", game, 1) as seat:
        await seat.sees("This session")
        rows, columns = seat.screen.game.panels[0].cells.shape
        square = seat.screen.view.square(seat.screen.session.person.observation)
        row, column = divmod(square, columns)
        beside = (row > 0) + (row < rows - 1) + (column > 0) + (column < columns - 1)
        assert len(seat.screen.query_one("#stage", Canvas)._sheet.targets) == beside


async def test_a_click_on_the_car_does_not_drive_it(app):
    async with app("play", "racetrack", 1) as seat:
        await seat.press("8")
        y = next(y for y, line in enumerate(seat.lines) if "●" in line)
        await seat.click_at(seat.lines[y].index("●"), y)
        assert len(seat.screen.session.person.decisions) == 1
