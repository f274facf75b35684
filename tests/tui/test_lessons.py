import random

import pytest

from mcplay.lessons import course, reading
from mcplay.runs.run import Run
from mcplay.tui.lessons import lessons
from mcplay.words import number
from tests.lessons.sample import ledge
from tests.tui.test_random_keys import rummage
from tests.tui.test_snapshots import TextFile


def lesson(name):
    return "lessons", course.find(name)


async def to_the_run(seat, screen, answer="2"):
    await seat.on("LessonScreen")
    while "Choose one first" not in seat.text:
        await seat.press("enter")
    await seat.press(answer, "enter")
    await seat.sees("You predict", "Run it")
    await seat.press("enter")
    await seat.on(screen)
    await seat.until(lambda: seat.screen.views)


async def explained(seat):
    await seat.press("enter")
    await seat.on("LessonScreen")
    await seat.sees("Try new luck")
    return seat.screen.session.stage.attempt


async def test_a_lesson_from_the_list_to_its_end_is_remembered(app, saves):
    async with app("lessons") as seat:
        await seat.sees("0 of 7 done")
        await seat.click("Why on-policy avoids the edge")
        await seat.sees("The cliff", "GOAL")
        await seat.click("enter Next")
        await seat.press("enter")
        await seat.says("Make a prediction first")
        await seat.click("The edge, in 13 steps")
        await seat.press("enter", "enter")
        await seat.on("Watch")
        await seat.sees("Follow the arrows from the start")
        await seat.finish()
        steps = -seat.screen.views[0].table.score.value  # each costs 1
        await seat.click("See what happened")
        await seat.sees("You said The edge", "It was A longer one", f"takes {steps:.0f} steps")
        await seat.press("left", "left", "2")
        assert "your prediction stands" in seat.notices and not course.finished(pytest.fail)
        await seat.press("enter", "enter", "enter")
        await seat.sees("What to remember", "Finish")
        await seat.press("enter")
        await seat.sees("1 of 7 done", "the edge ✓ done")
        await seat.press("enter")
        await seat.sees("Lesson › Learning off-policy")
    assert course.finished(pytest.fail) == {"edge"}
    assert not seat.app.farewell and not list(saves.glob("*.npz"))


async def test_leaving_early_finishes_the_same_run_and_new_luck_is_another(app):
    question = reading.read(course.find("starts").path).questions[0]
    async with app(*lesson("starts")) as seat:
        await to_the_run(seat, "Race")
        await seat.until(lambda: seat.screen.frame.episodes)
        await seat.press("space")
        first = (await explained(seat)).outcome
        assert first == question.outcome(question.experiment.play())
        await seat.sees("✓ As you said", "You left at episode")
        await seat.press("n")
        await seat.on("Race")
        await seat.finish()
        second = (await explained(seat)).outcome
        assert first != second == question.outcome(question.experiment.with_seed(2).play())
        assert "You left" not in seat.text


async def test_going_on_past_the_end_is_explained_as_it_was_at_the_end(app):
    async with app(*lesson("averages")) as seat:
        await to_the_run(seat, "Predict")
        await seat.finish()
        assert "Value of the start" in seat.text and "hard" not in seat.text  # the chart alone
        estimate = number(seat.screen.shown.estimate)
        await seat.press("f")
        await seat.until(lambda: seat.screen.frame.episodes == 1_000_000)
        await seat.press("escape")
        await seat.sees(f"100,000 it is {estimate}", "You went on further")


async def test_a_changed_run_is_offered_for_saving_and_is_not_the_one_explained(app, costly):
    async with app(*lesson("edge")) as seat:
        await to_the_run(seat, "Watch")
        await seat.press("right_square_bracket")
        await seat.finish()
        await seat.press("enter")
        await seat.sees("would be lost")
        await seat.press("y")
        await seat.sees("You changed the settings", "Its route takes")
        attempt = seat.screen.session.stage.attempt
        assert attempt.outcome == attempt.question.outcome(attempt.experiment.play())


async def test_escape_goes_back_to_the_page_and_quitting_leaves_no_save(app, saves):
    async with app(*lesson("edge")) as seat:
        await to_the_run(seat, "Watch")
        await seat.until(lambda: seat.screen.frame.episodes)
        await seat.press("escape")
        await seat.sees("What to look for", "Run it")
        await seat.press("enter")
        await seat.on("Watch")
        await seat.finish()
    assert not seat.app.farewell and not list(saves.glob("*.npz"))


async def test_an_instructors_long_page_is_plain_text_and_is_read_to_its_end(app):
    long = "[b]bold[/b] \\u001b[31m " + "\n\n".join(f"Paragraph {n}." for n in range(30))
    own = reading.read(ledge(("Every step costs 1,", long), ("The ledge", "[red]Ledge")))
    async with app() as seat:
        lessons.show_own(seat.app, own)
        await seat.sees("[red]Ledge", "[b]bold[/b] ?[31m", "Read on")
        seen = seat.prose
        while "Will it learn?" not in seat.text:
            await seat.press("enter")
            seen += seat.prose
        assert all(f"Paragraph {n}." in seen for n in range(30))
        await seat.press("i")
        await seat.sees("regret How far a policy falls short")
        await seat.press("escape")
        await to_the_run(seat, "Watch")
        await explained(seat)
        await seat.sees("Value of optimal play", "Finish")
    assert not course.finished(pytest.fail)


@pytest.mark.parametrize("entry", course.entries(), ids=lambda entry: entry.name)
async def test_every_built_in_page_fits_the_smallest_terminal(app, entry):
    async with app("lessons", entry) as seat:
        await seat.on("LessonScreen")
        for index, stage in enumerate(seat.screen.session.stages):
            if (attempt := stage.attempt) and not attempt.outcome:
                attempt.chosen, played = 0, attempt.experiment.play()
                attempt.outcome = attempt.question.outcome(played)
                attempt.views = [one.table() if isinstance(one, Run) else one for one in played]
            seat.screen.perform(f"page({index})")
            await seat.sees(f"─ {stage.heading} ─", f"page {index + 1} of")
            await seat.settled()
            assert not seat.screen.query_one("#page").max_scroll_y, seat.text


async def test_a_click_on_words_that_have_just_gone_raises_nothing(app):
    async with app(*lesson("edge")) as seat:
        await seat.on("LessonScreen")
        words = seat.screen.query_one("#page").children[0]
        x, y = words.region.offset
        with seat.app.batch_update():  # as while a page is being turned
            await words.remove()
            await seat.click_at(x, y)
    assert not seat.app.return_code


async def test_the_result_figure_draws_only_the_estimators_that_the_lesson_cites(app):
    async with app(*lesson("blow-up"), size=(160, 45)) as seat:
        await to_the_run(seat, "Predict")
        await explained(seat)
        await seat.sees("⠒⠒ ordinary", "⠒⠒ weighted", "╌╌ exact")
        assert "per-decision" not in seat.text
        await seat.click("The smallest game")  # in the outline
        await seat.sees("page 1 of 5")
        await seat.click("What to remember")
        await seat.says("not come that far")


@pytest.mark.parametrize("size", [(80, 24), (140, 40)], ids=lambda size: "{}x{}".format(*size))
async def test_screens(app, snapshot, size):
    async with app("lessons", size=size) as seat:
        await seat.sees("0 of 7 done", "? Help")
        texts = [seat.text]
        for keys, sign in (("4", "GOAL"), ("enter 2", "That is my prediction")):
            await seat.press(*keys.split())
            await seat.sees(sign, "? Help")
            texts.append(seat.text)
        await seat.press("enter", "enter")
        await seat.on("Watch")
        await seat.finish()
        await explained(seat)
        await seat.sees("a Again")
        texts.append(seat.text)
    assert "\n".join(texts) == snapshot(extension_class=TextFile)


@pytest.mark.parametrize(
    ("name", "screen"), [("edge", "Watch"), ("starts", "Race"), ("1", "Predict")]
)
async def test_random_keys_clicks_and_resizes_raise_nothing(app, name, screen):
    rng = random.Random(name)
    async with app(*lesson(name), size=(120, 35), animated=True) as seat:
        await to_the_run(seat, screen)
        if screen != "Watch":
            await explained(seat)
        assert await rummage(seat, rng, 25)
    assert not seat.app.return_code
