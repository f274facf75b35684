"""Casino Blackjack in the app."""

import itertools
import random

import pytest

import mcplay
from mcplay.cli import interactive
from mcplay.games.blackjack.casino import CasinoPlay
from mcplay.games.blackjack.game import Card, Deal
from mcplay.learning.defaults import first_look
from mcplay.match.round import Round, new_round
from mcplay.match.terms import Terms
from mcplay.reports.run_report import run_report
from mcplay.tui.pictures.sheet import wrapped

GAME = "blackjack-casino"


async def deal(seat, player, dealer, draws="K K"):
    await seat.sees("Natural pays")
    session = seat.screen.session
    cards = [tuple(Card(rank, "♠") for rank in text.split()) for text in (player, draws, dealer)]
    session.person = Round(
        session.game, CasinoPlay(session.game.table, session.game.rules, Deal(*cards))
    )
    seat.screen.redraw()


def seed_where(wanted):
    game = mcplay.game(GAME)
    return next(s for s in itertools.count() if wanted(game.play(random.Random(s).getrandbits(64))))


ORDINARY = seed_where(lambda hand: not hand.has_natural)


async def test_both_split_hands_are_played_and_paid(app):
    async with app("play", GAME, ORDINARY) as seat:
        await deal(seat, "8 8", "6 10 2", "3 9 9")
        await seat.sees("h Hit s Stick d Double p Split", "bankroll 100", "house edge 0.57%")
        assert "Surrender" not in seat.text
        await seat.press("p")
        await seat.sees("First hand: hard 11")
        assert "p Split" not in seat.text
        await seat.press("p")
        await seat.sees("and only once")
        await seat.press("d")
        await seat.sees("Second hand: hard 17", "You hard 20 bet 2")
        await seat.press("s")
        await seat.sees("You hard 20 +2", "You hard 17 -1", "You win 1.", "bankroll 101")
        await seat.sees("20/17, dealer 18", "mistakes cost 0.00", "accuracy 100%")


async def test_a_natural_is_paid_with_no_move_and_recorded_once(app):
    seed = seed_where(lambda hand: hand.reward == 1.5)
    async with app("play", GAME, seed) as seat:
        await seat.sees("A natural! You win 1.5.", "bankroll 101.50", "space Next hand")
        await seat.press("g", "escape", "s")
        await seat.says("This hand is over")
        record = seat.app.records.read()[GAME]
        assert (record.rounds, record.score, record.decisions) == (1, 1.5, 0)


async def test_the_chart_marks_the_hand_and_the_trouble_spots(app):
    async with app("play", GAME, ORDINARY) as seat:
        await deal(seat, "6 5", "6 10 10")
        await seat.press("s")
        await seat.sees("to drill 1")
        await deal(seat, "9 9", "7 10")
        await seat.press("g")
        await seat.sees(
            "▶9,9 P P P P P S P P S S", "11 Dh Dh Dh Dh Dh!Dh", "You have 9,9 v 7. Stick"
        )
        await seat.press("g", "s")
        await seat.sees("You win 1.")
        assert seat.app.records.read()[GAME].decisions == 1  # the move was looked up


async def test_every_blackjack_has_the_chart_and_no_other_game_does(app):
    async with app("play", "blackjack") as seat:
        await seat.press("g")
        await seat.sees("12 H H S S S H H H H H", "A,7 S S S S S S S H H H", "pairs", "S stick")
    async with app("play", "easy21") as seat:
        await seat.press("g")
        await seat.says("no strategy chart")


async def test_the_rules_are_changed_with_their_edge_in_view(app):
    async with app("play", GAME, ORDINARY) as seat:
        await seat.press("r")
        await seat.sees("no counting", "No insurance", "0.57% against optimal play")
        await seat.press("o")
        await seat.sees("House edge against optimal play: 0.57%")
        await seat.press("right", "down", "down", "down")
        await seat.type("x")
        await seat.sees("✗ A natural pays must be a number")
        await seat.press("backspace")
        await seat.type("1.2")
        await seat.sees("optimal play: 2.14%")
        await seat.press("enter")
        await seat.sees("Natural pays 6 to 5 · Dealer hits soft 17", "house edge 2.14%")


async def test_a_match_of_perfect_moves_is_a_draw(app):
    game = mcplay.game(GAME)
    best = mcplay.solve(game).actions
    async with app("match", Terms(game, "optimal", length=40, seed=1), True) as seat:
        await seat.on("Match")
        contest = seat.screen.session
        while not contest.over:
            person = contest.person
            await seat.press("space" if person.done else "shdp"[best[person.observation]])
        mine, its = contest.review().person, contest.review().agent
        assert mine == its
        assert any(not person.decisions for person, _ in contest.rounds)
        record = seat.app.records.read()[GAME]
        assert (record.rounds, record.score) == (40, mine.score)


async def test_watch_shows_the_chart_and_the_cursor_reaches_the_rest(app):
    run = mcplay.train(GAME, "focused", 1_000_000).run
    async with app("watch", run) as seat:
        await seat.sees("first two cards", "8,8 P P P P P P P P", "11 D D D D D D D D")
        await seat.click("first two cards")
        await seat.sees("after a hit", "hard 11 v 2, 3+")


async def test_watch_opens_on_a_method_that_learns_the_pairs(app):
    async with app("record", GAME) as seat:
        start = []
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(interactive, "launch", start.append)
            interactive.watch.main([GAME], standalone_mode=False)
        start[0](seat.app)
        await seat.on("Watch")
        await seat.finish()
        await seat.sees("focused", "episode 10M", "9,9 P P P P P S P P S S")
    assert first_look(mcplay.game("blackjack")) == ({}, None)


def test_a_method_that_waits_for_the_deal_says_why_it_is_slow():
    assert "learned slowly" in " ".join(run_report(mcplay.train(GAME).run.table()).notes)
    assert "learned slowly" not in " ".join(
        run_report(mcplay.train(GAME, "focused").run.table()).notes
    )


def test_the_coach_always_fits_the_smallest_terminal():
    game = mcplay.game(GAME, surrender=True)
    for state in game.live[game.legal[game.live].sum(axis=1) > 1][::7].tolist():
        for action in game.legal[state].nonzero()[0].tolist():
            played = new_round(game, 0, state)
            for words in ("Hint. " + played.hint(), played.act(action).verdict(game)):
                assert len(wrapped(words, 52)) <= 4, words
