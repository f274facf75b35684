import random

import numpy as np
import pytest

import mcplay
from mcplay.catalog import get_game
from mcplay.games.blackjack.rules import HIT, STICK
from mcplay.match.opponents import Opponent
from mcplay.match.round import Account, new_round
from mcplay.match.sessions import MatchSession
from mcplay.mdp.outcomes import END, Event
from mcplay.runs.q_table import QTable
from mcplay.runs.run import Run

OPTIMA = {
    "blackjack": -0.04311311,
    "blackjack-plain": -0.04655598,
    "blackjack-natural": -0.02572918,
    "cliff": -13,
    "cliff-slippery": -64.70918,
    "windy": -15,
    "easy21": 0.06307606,
    "FrozenLake-v1": 0.744190,
    "Taxi": 7.93,
}


def play(contest, choose):
    while not contest.over:
        if contest.person.done:
            contest.next_round()
        else:
            contest.act(choose(contest.person))
    return contest


@pytest.mark.parametrize("name", OPTIMA)
def test_the_agents_own_moves_give_exactly_its_score(name):
    game = get_game(name)
    run = mcplay.train(name, "exploring-starts", 30_000, seed=1).run
    contest = MatchSession(
        Opponent.from_table(game, run.table(), "greedy", "it"), 40, random.Random(1)
    )
    play(contest, lambda played: run.actions[played.observation])
    assert [mine.reward for mine, _ in contest.rounds] == [its.reward for _, its in contest.rounds]
    assert contest.review().person == contest.review().agent


@pytest.mark.parametrize("name", OPTIMA)
def test_a_score_is_exactly_expectation_less_cost_plus_luck(name):
    game, rng = get_game(name), random.Random(2)
    best = mcplay.solve(name).actions
    contest = MatchSession(Opponent.optimal(game), 25, rng)
    play(
        contest,
        lambda p: rng.randrange(game.shape[1]) if rng.random() < 0.2 else best[p.observation],
    )
    review = contest.review()
    person, agent = review.person, review.agent
    for account in (person, agent, person.rounded(2)):
        assert account.score == pytest.approx(account.expected - account.cost + account.luck)
    assert person.expected == pytest.approx(25 * OPTIMA[name], abs=1e-3)
    assert agent.cost == 0 < person.cost
    costs = [found.person.cost * found.times for found in review.differences]
    assert sum(costs) == pytest.approx(person.cost)
    if name == "cliff":
        assert person.luck == agent.luck == 0


@pytest.mark.parametrize(
    ("name", "value"), [("blackjack", -0.07585166), ("blackjack-natural", -0.05846774)]
)
def test_hands_dealt_card_by_card_have_the_exact_value_and_luck_averages_out(name, value):
    game, hands = get_game(name), []
    for luck in range(6000):
        hands.append(hand := new_round(game, luck))
        while not hand.done:
            hand.act(HIT if hand.play.hand.total < 17 else STICK)
    account = Account.of(hands)
    assert account.score / 6000 == pytest.approx(value, abs=0.04)
    assert account.cost / 6000 == pytest.approx(OPTIMA[name] - value, abs=0.004)


def test_the_dealer_and_the_hits_are_the_same_however_many_cards_are_taken():
    contest = MatchSession(Opponent.optimal(get_game("blackjack")), 200, random.Random(3))
    play(contest, lambda hand: HIT if hand.play.hand.total < 15 else STICK)
    assert any(len(mine.play.cards) != len(its.play.cards) for mine, its in contest.rounds)
    for mine, its in contest.rounds:
        assert mine.play.deal.dealer == its.play.deal.dealer
        assert all(a == b for a, b in zip(mine.play.cards, its.play.cards, strict=False))


def test_both_walkers_slip_at_the_same_steps():
    game, slips = get_game("cliff-slippery"), []
    for luck in range(300):
        walks = [new_round(game, luck, start=17) for _ in range(2)]  # open ground all round
        walks[0].act(0), walks[1].act(1)
        assert (Event.SLIPPED in walks[0].play.moves[0].event) == (
            Event.SLIPPED in walks[1].play.moves[0].event
        )
        slips.append(Event.SLIPPED in walks[0].play.moves[0].event)
    assert np.mean(slips) == pytest.approx(2 / 3, abs=0.08)


def test_an_agent_is_lost_once_it_is_back_where_it_cannot_finish_from():
    game = get_game("cliff")
    stuck = Opponent.from_table(game, QTable.of(game, np.zeros((48, 4)), ""), "greedy", "it")
    moves = iter([0, *[1] * 11, 2])
    contest = play(MatchSession(stuck, 1, random.Random(0)), lambda _: next(moves))
    assert contest.review().times_lost == 1 and len(contest.agent.decisions) == 4
    assert contest.review().on_score() == "You win: the agent got lost."


def test_a_drill_can_deal_every_situation():
    game = get_game("blackjack")
    for observation in game.live.tolist():
        assert game.play(4, observation).observation == observation


@pytest.mark.parametrize("name", ["blackjack", "blackjack-plain", "blackjack-natural"])
@pytest.mark.parametrize("method", ["off-policy", "exploring-starts"])
def test_the_cards_shown_for_a_training_episode_give_that_episode(name, method):
    game = get_game(name)
    run = Run.new(game, method=method)
    for luck in range(500):
        moves = run.step().steps
        hand = game.replay(moves, luck)
        assert [hand.move(move.action)[:4] for move in moves] == [move[:4] for move in moves]
        assert hand.state == END
