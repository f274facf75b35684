"""What a newcomer must be able to read."""

import re

import pytest

import mcplay
from mcplay.mdp.panels import Panel
from mcplay.runs.run import Run
from mcplay.solver.scoring import Score
from mcplay.tui.pictures.board import board_on
from mcplay.tui.pictures.facts import brief_value
from mcplay.tui.pictures.sheet import Sheet


def drawn(rows, width, height, **how):
    sheet = Sheet(width, height)
    with board_on(sheet, sheet.box, Panel.board(rows), labels=False, **how):
        pass
    return sheet


@pytest.mark.parametrize("height", range(3, 12))
def test_a_shrunk_board_keeps_its_start_and_goal(height):
    sheet = drawn(["." * 16 + "G", *["." * 17] * 30, "S" + "." * 16], 20, height)
    colours = "".join(colour for row in (*sheet.inks, *sheet.papers) for colour in row)
    assert "success" in colours and "accent" in colours


def test_a_board_is_numbered_unless_it_would_no_longer_fit():
    rows = ["S...", "....", "...G"]
    roomy, tight = (drawn(rows, 30, height, numbers=True) for height in (7, 3))
    assert "".join(roomy.text[0]).split() == ["0", "1", "2", "3"]
    assert tight.text == drawn(rows, 30, 3).text


def test_a_value_is_never_clipped_by_its_column():
    assert brief_value(Score(-9_337_791.2, -13)) == "-9.34M"
    assert brief_value(Score(-17, -13)) == "-17"


async def test_help_keeps_each_name_apart_from_its_meaning(app):
    async with app() as seat:
        await seat.press("question_mark")
        await seat.sees("Switch list Light", "Blind match Out-learn")


async def test_a_run_in_stretches_does_not_pass_for_monte_carlo(app):
    async with app("watch", Run.new(mcplay.game("windy"), stretch=4), 5, size=(120, 40)) as seat:
        await seat.finish()
        await seat.sees("on-policy, 4-step returns", "Not pure Monte Carlo: every 4 steps")
        await seat.press("e")
        await seat.on("StepThrough")
        await seat.sees("Not pure Monte Carlo: every 4 steps")


async def test_the_coach_names_a_square_as_the_board_numbers_it(app):
    async with app("play", "racetrack") as seat:
        await seat.press("8")
        await seat.until(lambda: re.search(r"n row 31, column \d[.,:]", seat.prose))


async def test_a_race_with_a_discount_charts_the_discounted_return(app):
    async with app("race", "cliff", ["on-policy", "sarsa"], {"gamma": 0.9}, 20) as seat:
        await seat.finish()
        await seat.press("g", "g", "g")
        await seat.sees("Discounted return while training", "-7.46┤")  # -(1 - 0.9**13) / 0.1


async def test_why_a_key_did_nothing_goes_away_with_the_next_key(app):
    async with app() as seat:
        await seat.press("escape")
        await seat.says("This is the first screen")
        await seat.press("down")
        await seat.until(lambda: not seat.notices)
