import numpy as np
import pytest

import mcplay
from mcplay.tui.pictures.scales import Scale


async def test_the_cliff_race_has_one_verdict_and_opens_a_racer(app, costly):
    async with app("race", "cliff", (), None, 50_000) as seat:
        await seat.finish()
        await seat.sees("3 q-learning ★", "★ q-learning wins with -13")
        await seat.sees("Regret of their best play", "10k")
        assert "×" not in seat.text and "avoids the edge" not in seat.prose
        for snapshot in seat.screen.views:
            alone = mcplay.train("cliff", snapshot.table.settings.method, 50_000, epsilon=0.1)
            assert snapshot.table.q.tobytes() == alone.run.q.tobytes()
        await seat.press("g")
        await seat.sees("Reward while training", "-13┤")
        await seat.click("3 q-learning")
        await seat.sees("Watch › Cliff walking · q-learning", "It has found the best way")
        await seat.press("escape")
        await seat.on("Race")
        await seat.press("escape")
        await seat.sees("These 3 runs of 50,000 episodes would be lost.")


@pytest.mark.parametrize(
    ("game", "shown"),
    [
        ("racetrack", "▀▀▀"),
        ("Taxi", "Shown: "),
        ("easy21", "dealer↓ you→"),
        ("blackjack", "not optimal"),
        ("four-rooms", "→"),
    ],
)
async def test_a_race_shows_each_kind_of_game(app, game, shown):
    async with app("race", game, ["on-policy", "sarsa", "q-learning"], {}, 3) as seat:
        await seat.finish()
        await seat.sees(shown, "★", "Regret of their best play")
        await seat.press("z")
        await seat.until(lambda: "no room" in seat.notices or "Regret" not in seat.prose)
        assert ("no room" in seat.notices) == (game == "blackjack")


async def test_a_race_says_what_differs_and_at_which_discount_it_scores(app):
    shared = {"textbook": True, "gamma": 0.9}
    async with app("race", "cliff", ["on-policy", "q-learning"], shared, 500) as seat:
        await seat.finish()
        await seat.sees("α 0/0.5", "best play at γ = 0.9", "undiscounted -13")
        await seat.sees(f"wins with {-(1 - 0.9**13) / 0.1:.2f} at γ = 0.9")


async def test_saving_in_a_race_offers_a_choice_of_racer(app):
    async with app("race", "blackjack", ["on-policy", "sarsa"], {}, 100) as seat:
        await seat.finish()
        race = seat.screen
        await seat.press("s")
        await seat.sees("Which racer?", "2 is sarsa")
        await seat.press("2")
        await seat.on("NameForm")
        await seat.press("enter")
        await seat.until(lambda: not race.open_runs[1].unsaved)
        assert race.open_runs[0].unsaved
        assert mcplay.load(race.open_runs[1].path).method == "sarsa"


def test_a_regret_that_is_not_known_has_no_place_on_the_chart():
    scale = Scale.logarithmic(np.array([2.0, 4.0]))
    assert np.isnan(scale.share(np.array([np.nan, 0.0, 4.0]))).tolist() == [True, False, False]


async def test_the_race_form(app):
    async with app("race", "blackjack", ["sarsa"], {"epsilon": 0.5}, 100) as seat:
        await seat.press("o")
        await seat.sees("mcplay watch blackjack --race sarsa --epsilon 0.5 --episodes 100")
        await seat.press("left")
        await seat.sees("ε has no effect on focused")
        await seat.press("down", "right", "enter")
        await seat.sees("1 focused", "2 on-policy")


async def test_estimators_close_on_example_5_4(app):
    options = {"policy": "stick-20", "behavior": "random", "start": "13,2,1"}
    async with app("predict", "blackjack", options, 200_000, size=(140, 40)) as seat:
        await seat.finish()
        await seat.sees("exact -0.2772", "Value of soft 13 v 2", "W weighted", "O ordinary")
        for prediction in seat.screen.views:
            assert prediction.estimate == pytest.approx(-0.277204, abs=0.03)
        await seat.press("g")
        await seat.sees("▶ O ordinary")
        await seat.press("left")
        await seat.sees("Q stick", "Q hit")


async def test_the_prediction_form_refuses_a_behaviour_that_does_not_cover(app):
    async with app("predict", "blackjack") as seat:
        await seat.press("o")
        await seat.on("PredictForm")
        await seat.press("down")
        await seat.type("dealer")
        await seat.sees("does not cover the target")
        await seat.press("down")
        await seat.type("0.3")
        await seat.sees("--behavior dealer --behavior-epsilon 0.3")
        await seat.press("enter")
        await seat.sees("Valuing “hit below 20”, from hands of the dealer's rule")


async def test_an_unsupported_estimate_says_why(app):
    options = {"policy": "optimal", "behavior_epsilon": 0.1}
    async with app("predict", "FrozenLake8x8-v1", options, 3000) as seat:
        await seat.finish()
        await seat.sees("(unsupported)", "The estimate is unsupported:")


async def test_stepping_through_prediction_shows_the_real_update(app):
    async with app("predict", "cliff", {"policy": "optimal", "gamma": 0.5}, 5) as seat:
        await seat.finish()
        predict = seat.screen
        await seat.press("e")
        await seat.on("StepThrough")
        await seat.sees("no. 6", "has 13 steps")
        await seat.press("end", "space", "space")
        await seat.sees("G = -1 + 0.5 × -1 = -1.5000. G joins the average", "old V")
        await seat.press("escape")
        await seat.sees("episode 6")
        assert predict.shown.episodes == 6


async def test_a_stretched_racer_keeps_its_whole_name_among_four(app):
    methods = ["on-policy", "off-policy", "sarsa", "q-learning"]
    async with app("race", "cliff", methods, {"stretch": 4}, 3) as seat:
        await seat.finish()
        lane = " ".join(line[:20].strip() for line in seat.lines[1:3])
        assert "1 on-policy, 4-step returns" in lane


async def test_an_estimator_that_would_cover_the_one_shown_is_only_named(app):
    options = {"policy": "always-left", "behavior": "random", "estimator": "ordinary"}
    async with app("predict", "one-state", options, 10_000) as seat:
        await seat.finish()
        await seat.press("z")
        await seat.sees("O ordinary", "P per-decision = O")
        plot = "".join(line for line in seat.lines if "│" in line or "┤" in line)
        assert "O" in plot and "P" not in plot
