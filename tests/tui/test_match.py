import numpy as np
import pytest

import mcplay
from mcplay.games.catalog import get_game
from mcplay.match.terms import Terms
from mcplay.training.finished_table import FinishedTable


async def play_as_the_agent(seat):
    contest = seat.screen.sitting
    while not contest.over:
        if contest.person.done:
            await seat.press("space")
        name = contest.game.action_name(
            contest.opponent.policy[contest.person.observation].argmax()
        )
        await seat.press(name if contest.game.board else name[0])
    await seat.press("space")
    await seat.on("Result")


@pytest.mark.parametrize("game", ["blackjack", "cliff"])
@pytest.mark.parametrize("kind", ["greedy", "off-policy", "optimal"])
async def test_playing_the_agents_own_moves_is_a_draw(app, game, kind):
    async with app("match", Terms(get_game(game), kind, length=2, seed=1), True) as seat:
        await seat.on("Match")
        await play_as_the_agent(seat)
        await seat.sees("A draw.", "You played equally well, and had the same luck.")


async def test_the_form_shows_each_opponents_exact_value(app):
    async with app("match", "blackjack") as seat:
        await seat.press("right", "down", "left", "left")
        novice = mcplay.train("blackjack", "on-policy", 1000)
        await seat.sees("1,000 episodes", f"value is {mcplay.score(novice, epsilon=0.1)}.")
        await seat.press("down")
        await seat.type("0")
        await seat.press("enter")
        await seat.sees("Length must be a whole number from 1 to 1,000")
        await seat.press("backspace", "3", "enter")
        await seat.sees("against epsilon-greedy novice, ε = 0.1", "Hand 1 of 3")


async def test_the_agent_shows_nothing_until_the_person_has_decided(app):
    async with app(
        "match", Terms(get_game("blackjack"), "optimal", length=12, seed=2), True
    ) as seat:
        await seat.on("Match")
        contest = seat.screen.sitting
        for _ in range(12):
            await seat.sees("Hit or stick?")
            assert seat.text.count("╭") == 6 and contest.agent.decisions == []
            await seat.press("s")
            await seat.sees("Agent: ")
            assert seat.text.count("╭") == 2 + len(contest.agent.play.cards) + len(
                contest.person.play.deal.dealer
            )
            await seat.press("space")
        await seat.sees("Your costliest mistakes", ": stick hit")
        seat.mash("space", "s", "h", "enter")
        await seat.settled()
        await seat.click("Drill mistakes")
        await seat.sees("Drill › blackjack")


async def test_a_looping_agent_is_stopped_and_said_to_be_lost(app):
    stuck = FinishedTable(get_game("cliff"), np.zeros((48, 4)), "zeros")
    async with app("match", Terms(get_game("cliff"), agent=("[/up]", stuck)), True) as seat:
        await seat.sees("against [/up]", "agent loops")
        await seat.press("up", "right", "right", "right")
        await seat.sees("The agent is lost.")
        await seat.press(*["right"] * 8, "down", "space")
        await seat.sees("You win: the agent got lost.", "score -13.00 lost")
        await seat.press("r")
        await seat.sees("Walk to the goal")


async def test_leaving_midway_asks_and_offers_the_result_so_far(app):
    async with app("match", Terms(get_game("blackjack"), "optimal", length=30), True) as seat:
        await seat.on("Match")
        await seat.press("s", "space", "s", "q")
        await seat.sees("The match is not over.")
        await seat.press("r")
        await seat.sees("what perfect play expects -0.09 -0.09")
        await seat.press("escape")
        await seat.sees("Hand 2 of 30")
        assert not seat.app._exit
        await seat.press("escape")
        await seat.on("Question")
        await seat.press("y")
        await seat.on("Home")


async def test_a_save_can_be_chosen_as_the_opponent(app):
    mcplay.train("cliff", "q-learning", 2000).save("quick")
    mcplay.train("blackjack", episodes=10).save("cards")
    async with app("match", "cliff") as seat:
        await seat.on("OpponentForm")
        await seat.until(lambda: len(seat.screen.editors["agent"].choices) == 2)
        await seat.click("(trained now)")
        await seat.sees("quick", "Its exact value is -13.")
        await seat.click("enter Play")
        await seat.sees("Match › cliff · against quick")
