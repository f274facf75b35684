import pytest

from mcplay.games.blackjack.game import Card, Deal, HandPlay
from mcplay.games.grid import GridMap
from mcplay.games.maps.map_files import game_of
from mcplay.match.round import Round


def cards(text):
    return tuple(Card(word[:-1], word[-1]) for word in text.split())


async def deal(seat, player, dealer, hits="K♣"):
    await seat.sees("Hit or stick?")
    session = seat.screen.session
    game, dealt = session.game, Deal(cards(player), cards(hits), cards(dealer))
    session.person = Round(game, HandPlay(game.table, game.rules, dealt))
    seat.screen.redraw()


async def test_the_hole_card_stays_down_until_the_player_sticks(app):
    async with app("play", "blackjack") as seat:
        await deal(seat, "10♠ 9♠", "6♥ Q♦ 2♥")
        await seat.sees("Dealer shows 6", "You hard 19", "╳╳╳")
        assert "Q" not in seat.text and "♦" not in seat.text
        await seat.press("s")
        await seat.sees("Dealer hard 18", "You win 1.", "score +1", "19, dealer 18")
        assert "Q" in seat.text and "╳" not in seat.text


async def test_the_dealer_plays_out_and_a_quick_player_need_not_wait(app):
    async with app("play", "blackjack", animated=True) as seat:
        await deal(seat, "10♠ 9♠", "2♥ 2♦ 2♣ 2♠ 3♥ 3♦ 4♣")
        await seat.press("s")
        await seat.sees("The dealer plays", "Dealer hard 6", "score 0")
        await seat.press("space")
        assert seat.screen.unshown == 0
        await seat.sees("Hit or stick?", "score +1")


@pytest.mark.parametrize("held", ["h", "s"])
async def test_a_held_key_stops_at_the_end_of_the_hand(app, held):
    async with app("play", "blackjack", 5) as seat:
        await seat.sees("Hit or stick?")
        first = seat.screen.session.person
        seat.mash(*[held] * 40)
        await seat.sees("hands 1")
        assert seat.screen.session.person is first
        seat.mash(*["space"] * 40)
        await seat.sees("Hit or stick?")
        assert seat.screen.session.person.decisions == []
        assert len(seat.screen.session.scored) == 1


async def test_hint_and_coach(app):
    async with app("play", "blackjack") as seat:
        await deal(seat, "10♠ 6♠", "10♥ 9♦")
        await seat.press("i")
        await seat.sees("Hint. Hit:", "a near tie")
        await seat.press("s")
        await seat.sees("A near tie on hard 16 v 10", "0.0065", "accuracy 100%", "to drill 0")
        await seat.press("s")
        await seat.says("This hand is over")
        await seat.sees("A near tie on hard 16 v 10")  # a stray key leaves the lesson to be read


async def test_a_hand_can_be_played_by_mouse(app):
    async with app("play", "blackjack") as seat:
        await deal(seat, "10♠ 2♠", "10♥ 9♦", hits="8♣")
        await seat.click("h Hit")
        await seat.click("s Stick")
        await seat.sees("You win 1.")
        await seat.click("Next hand")
        await seat.sees("Hit or stick?", "accuracy 100%")


async def test_the_shortest_walk(app):
    async with app("play", "cliff") as seat:
        await seat.sees("Walk to the goal")
        seat.mash("up", *["right"] * 11, *["down"] * 5)
        await seat.sees("Home in 13 steps: -13.", "accuracy 100%")
        assert sum(line.count("→") for line in seat.lines[1:14]) == 11


async def test_a_fall_is_shown_and_a_click_takes_a_step(app):
    async with app("play", "cliff") as seat:
        await seat.click("● ╱", dx=2)
        await seat.sees("You fell!", "score -100")
        assert any("×" in line and "GOAL" in line for line in seat.lines)
        assert seat.screen.session.person.observation == 36


async def test_mistakes_are_drilled_and_the_record_outlives_the_app(app):
    async with app("play", "blackjack") as seat:
        await seat.sees("Hit or stick?")
        await seat.press("t")
        await seat.sees("Nothing to drill")
        await deal(seat, "10♠ K♠", "6♥ 9♦ 5♦")
        await seat.press("h")
        await seat.sees("You lose 1.", "to drill 1")
    async with app("record", "blackjack") as seat:
        await seat.sees("hard 20 v 6 stick 1 of 1", "won, lost 0, 1", "accuracy 0%")
        await seat.press("t")
        for _ in range(2):
            await seat.sees("Drill ›", "Dealer shows 6", "You hard 20")
            await seat.press("s")
            await seat.sees("Good: stick is best", "This drill", "Right.")
            await seat.press("space")
        await seat.sees("you have them all right now", "Play ›")
        await seat.press("escape")
        await seat.sees("hard 20 v 6 stick 1 of 3", "hands 1", "accuracy 66%")


async def test_a_walk_that_is_left_halfway_still_counts_its_mistakes(app):
    async with app("play", "cliff") as seat:
        await seat.sees("Walk to the goal")
        await seat.press("right")
    async with app("record", "cliff") as seat:
        await seat.sees("row 3, column 0 up 1 of 1 100", "walks 0")


async def test_escape_from_a_drill_goes_back_to_the_sitting_and_its_walk(app):
    async with app("play", "cliff") as seat:
        await seat.sees("Walk to the goal")
        await seat.press("up", *["right"] * 11, "down", "space", "right", "up", "t")
        await seat.sees("Drill ›")
        await seat.press("escape")
        await seat.sees("Play ›", "walks 1", "steps 2", "score -101", "accuracy 93%")
        await seat.press("escape")
        await seat.on("Home")


async def test_a_wrong_drill_answer_is_headed_as_wrong_though_it_wins(app):
    async with app("play", "blackjack") as seat:
        await deal(seat, "10♠ K♠", "6♥ 9♦ 5♦")
        await seat.press("h", "t")
        await deal(seat, "10♠ K♠", "6♥ 9♦ 5♦", hits="A♣")
        await seat.press("h", "s")
        await seat.sees("Wrong: stick was better than hit.", "You hard 21 +1")
        assert "You win" not in seat.text
        await seat.sees("hard 20 v 6 wrong", "hard 21 v 6 right")


async def test_a_variant_is_chosen_among_the_rules(app):
    async with app("play", "cliff") as seat:
        await seat.sees("coach on")
        await seat.press("r")
        await seat.click("Change the rules")
        await seat.sees("◀ firm ground ▶", "Optimal play scores -13")
        await seat.press("escape")
        await seat.on("RulesDialog")
        await seat.press("o")
        await seat.on("RulesForm")
        await seat.press("right")
        await seat.sees("◀ slippery ▶", "Optimal play scores -64.71")
        await seat.press("enter")
        await seat.sees("Play › Cliff walking, slippery")


async def test_a_move_that_leaves_no_way_to_finish_is_coached_and_kept(app):
    gale = game_of("gale", GridMap(("##.", "##.", "GS."), wind=(0, 0, 2)))
    async with app("play", gale) as seat:
        await seat.press("right", "right")
        await seat.sees("right may leave no way to finish")
    async with app("record", gale) as seat:
        await seat.sees("1 of 1")
        await seat.press("t")
        await seat.sees("Drill › gale")


async def test_a_racetracks_hint_names_the_key(app):
    async with app("play", "racetrack", 1) as seat:
        await seat.press("i")
        await seat.sees("Hint. Press ")
