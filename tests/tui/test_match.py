import random
from pathlib import Path

import numpy as np
import pytest

import mcplay
from mcplay.catalog import get_game
from mcplay.match.sessions import MatchSession
from mcplay.match.terms import Terms
from mcplay.runs.q_table import QTable
from mcplay.storage.record import RecordBook
from tests.tui.test_random_keys import rummage


async def play_as_the_agent(seat):
    contest = seat.screen.session
    while not contest.over:
        if contest.person.done:
            await seat.press("space")
        name = contest.game.action_name(
            contest.opponent.policy[contest.person.observation].argmax()
        )
        await seat.press(name if not contest.game.opponent_waits else name[0])
    await seat.press("space")
    await seat.on("Result")


@pytest.mark.parametrize("game", ["blackjack", "cliff"])
@pytest.mark.parametrize("kind", ["greedy", "off-policy", "optimal"])
async def test_playing_the_agents_own_moves_is_a_draw(app, game, kind):
    async with app("match", Terms(get_game(game), kind, "amateur", 2, seed=1), True) as seat:
        await seat.on("Match")
        await play_as_the_agent(seat)
        await seat.sees("A draw.", "You made the same choices with the same luck")


async def test_one_list_has_each_opponent_with_its_exact_value(app):
    terms = Terms(get_game("blackjack"), "epsilon-greedy", "novice")
    novice = mcplay.score(mcplay.train("blackjack", "on-policy", 1000), epsilon=0.1)
    async with app("match", terms) as seat:
        await seat.sees("ladder hopeless -0.2394 next", "ladder perfect -0.0431")
        await seat.sees(f"agent ε-greedy, 1,000 episodes, ε = 0.1 {novice}", "agent off-policy")
        await seat.press("tab")
        await seat.type("0")
        await seat.press("enter")
        await seat.sees("Length must be a whole number from 1 to 1,000")
        await seat.press("backspace", "3")
        await seat.until(lambda: "✗" not in seat.text)
        await seat.press("enter")
        await seat.sees("against ε-greedy, 1,000 episodes", "Hand 1 of 3")


async def test_the_agent_shows_nothing_until_the_person_has_decided(app):
    async with app(
        "match", Terms(get_game("blackjack"), "optimal", length=12, seed=2), True
    ) as seat:
        await seat.on("Match")
        contest = seat.screen.session
        for _ in range(12):
            await seat.sees("Hit or stick?")
            assert seat.text.count("╭") == 6 and contest.agent.decisions == []
            await seat.press("s")
            await seat.sees("Agent: ")
            assert seat.text.count("╭") == 2 + len(contest.agent.play.cards) + len(
                contest.person.play.deal.dealer
            )
            await seat.press("space")
        await seat.sees("Where you differed", " stick hit hit ")
        seat.mash("space", "s", "h", "enter")
        await seat.settled()
        await seat.click("t Drill")
        await seat.sees("Drill › Blackjack")


async def test_a_looping_agent_is_stopped_and_said_to_be_lost(app):
    stuck = QTable.of(get_game("cliff"), np.zeros((48, 4)), "zeros")
    async with app("match", Terms(get_game("cliff"), agent=("[/up]", stuck)), True) as seat:
        await seat.sees("against [/up]", "agent endless")
        await seat.press("up", "right", "right", "right")
        await seat.sees("The agent is lost.")
        await seat.press(*["right"] * 8, "down", "space")
        await seat.sees("You win: the agent got lost.", "agent – – – lost")
        await seat.press("a")
        await seat.sees("Walk to the goal")


async def test_leaving_midway_asks_and_offers_the_result_so_far(app):
    async with app("match", Terms(get_game("blackjack"), "optimal", length=30), True) as seat:
        await seat.on("Match")
        await seat.press("s", "space", "s", "q")
        await seat.sees("The match is not over.")
        await seat.press("enter")
        await seat.sees("you -0.09", "agent -0.09", "Finish a match to climb")
        await seat.press("escape")
        await seat.sees("Hand 2 of 30")
        assert not seat.app._exit
        await seat.press("escape")
        await seat.on("Question")
        await seat.press("y")
        await seat.on("Home")


async def test_a_save_can_be_chosen_as_the_opponent(app):
    trained = mcplay.train("cliff", "q-learning", 2000)
    for name in ("[b]quick", *"abcde"):  # the newest are listed first
        trained.save(name)
    mcplay.train("blackjack", episodes=10).save("cards")
    async with app("match", "cliff") as seat:
        await seat.on("OpponentForm")
        await seat.until(lambda: seat.screen.query_one("Menu").option_count == 9 + 6)
        assert "quick" not in seat.text
        await seat.press("end")
        await seat.sees("yours [b]quick -13")
        await seat.click("[b]quick")
        await seat.sees("Match › Cliff walking · against [b]quick")


async def walk_perfectly(seat):
    contest = seat.screen.session
    while not contest.over:
        if contest.person.done:
            await seat.press("space")
        seat.screen.action_move(int(contest.person.solution.actions[contest.person.observation]))
    await seat.press("space")
    await seat.on("Result")


async def test_the_obvious_walk_climbs_the_ladder_and_the_place_is_kept(app):
    async with app("match", Terms(get_game("cliff"), seed=1), True, size=(120, 35)) as seat:
        await seat.sees("against hopeless")
        await walk_perfectly(seat)
        await seat.sees("You have beaten hopeless!")
        await seat.press("y")
        await seat.sees("Match › Cliff walking · against novice")
        await seat.press("i")
        await walk_perfectly(seat)
        await seat.sees("A match with hints does not count")
        await seat.press("y")
        await seat.says("once you have beaten")
        await seat.click("master")
        await seat.sees("Match › Cliff walking · against master")
        await seat.press("escape")
        await seat.on("Home")
    async with app("match", "cliff") as seat:
        await seat.sees("hopeless -2,441 ✓ beaten", "novice -219.28 next")
        assert seat.screen.chosen.name == "novice"
    async with app("record", "cliff") as seat:
        await seat.sees("won 2, drew 0, lost 0", "hopeless ✓ beaten", "novice next")
        await seat.click("next")
        await seat.sees("Match › Cliff walking · against novice")


async def test_a_match_on_new_maps_changes_the_board_and_has_one_record(app):
    async with app("match", "cliff") as seat:
        await seat.on("OpponentForm")
        await seat.press("tab", "tab", "right")
        await seat.sees("◀ cliffs ▶", "mean exact value")
        await seat.press("enter")
        await seat.on("Match")
        screen, first = seat.screen, seat.screen.game
        await walk_perfectly(seat)
        assert screen.game is screen.view.game is screen.session.person.game
        assert screen.game.map != first.map
        await seat.press("a")
        await seat.sees("Walk 1 of 3")
        assert seat.screen.game.map != first.map
    ((name, record),) = RecordBook(pytest.fail).read().items()
    assert (name, record.rounds, len(record.matches), record.spots) == (
        "new maps: cliffs",
        3,
        1,
        {},
    )


async def test_a_match_that_its_last_deal_ends_is_recorded_once(app):
    game = get_game("blackjack-casino")
    terms = (Terms(game, "optimal", length=1, seed=seed) for seed in range(200))
    settled = next(t for t in terms if MatchSession(*t.opponents(), 1, random.Random(t.seed)).over)
    async with app("match", settled, True) as seat:
        await seat.on("Match")
        await seat.press("space", "escape", "space")
        await seat.sees("A draw.")
    record = RecordBook(pytest.fail).read()["blackjack-casino"]
    assert (record.rounds, len(record.matches)) == (1, 1)


@pytest.mark.parametrize("name", ["blackjack-casino", "racetrack-wide", "Taxi"])
async def test_random_keys_on_the_result_raise_nothing(app, name):
    rng = random.Random(name)
    async with app("match", Terms(get_game(name), seed=2), True, size=(120, 35)) as seat:
        contest = seat.screen.session
        while not contest.over:
            if contest.person.done:
                seat.screen.action_next()
                continue
            legal = contest.game.legal[contest.person.observation].nonzero()[0].tolist()
            best = int(contest.person.solution.actions[contest.person.observation])
            seat.screen.action_move(rng.choice(legal) if rng.random() < 0.3 else best)
        await seat.press("space", "down", "z")
        await seat.sees("Where you differed")
        await rummage(seat, rng, 15)
    assert not seat.app.return_code


async def test_a_save_that_holds_its_map_is_played_without_the_file(app):
    Path("mine.txt").write_text("S.H\n..G")
    mcplay.train("mine.txt", "q-learning", 2000).save("walker")
    Path("mine.txt").unlink()
    run = mcplay.load("walker").run
    async with app("match", Terms(run.game, agent=("walker", run.table())), True) as seat:
        await seat.sees("against walker")
        await seat.press("right", "right", "space")
        await seat.sees("On score You lose by 98.", "row 0, column 1 right")
        await seat.press("t")
        await seat.sees("Drill › mine")


async def test_choosing_another_opponent_asks_before_dropping_a_match(app):
    async with app("match", Terms(get_game("cliff"), "optimal"), True) as seat:
        await seat.on("Match")
        match = seat.screen
        await seat.press("up", "o")
        await seat.sees("Drop this match?")
        await seat.press("escape")
        assert seat.screen is match and len(match.session.person.decisions) == 1
        await seat.press("o")
        await seat.on("Question")
        await seat.press("y")
        await seat.on("OpponentForm")
