"""Casino Blackjack: its values, and its table against hands played card by card."""

import itertools
import random
from collections import defaultdict

import numpy as np
import pytest

import mcplay
from mcplay.games.blackjack.casino import CasinoPlay
from mcplay.games.blackjack.casino_rules import ACTION_NAMES, NATURAL
from mcplay.games.blackjack.game import Card, Deal
from mcplay.learning.methods import METHODS
from mcplay.match.round import Account, Round, new_round
from mcplay.mdp.outcomes import END
from mcplay.runs.run import Run

LIBERAL = {"hit_soft_17": True, "surrender": True}
MEAN = {"hit_soft_17": True, "double_after_split": False, "surrender": True, "pays": 1.2}


def casino(**rules):
    return mcplay.game("blackjack-casino", **rules)


def dealt(game, player, dealer, draws=""):
    """A second split hand draws from the end of `draws`."""
    cards = [tuple(Card(rank, "♠") for rank in text.split()) for text in (player, draws, dealer)]
    return Round(game, CasinoPlay(game.table, game.rules, Deal(*cards)))


@pytest.mark.parametrize(
    ("rules", "value"),
    [
        ({}, -0.00570388),
        ({"surrender": True}, -0.00484878),
        ({"hit_soft_17": True}, -0.00789211),
        ({"double_after_split": False}, -0.00690237),
        ({"hit_soft_17": True, "pays": 1.2}, -0.02142104),
    ],
)
def test_the_optimum(rules, value):
    assert mcplay.solve(casino(**rules)).value == pytest.approx(value, abs=1e-8)


def test_a_payout_may_be_written_as_odds():
    assert casino(pays="6:5") is casino(pays=1.2)
    assert casino(pays="3/2") is casino()


def test_the_values_of_some_hands():
    q = mcplay.solve(casino()).q
    eights = [-0.540430, -0.539826, -1.079653, -0.489488, -np.inf]
    assert q[16, 10, 0, 1].tolist() == pytest.approx(eights, abs=1e-6)
    assert q[11, 6, 0, 0][2] == pytest.approx(0.667380, abs=1e-6)
    assert q[18, 3, 1, 0][[0, 2]].tolist() == pytest.approx([0.148300, 0.177641], abs=1e-6)


def multi_deck_strategy(kind, label, card, hit_soft_17):
    """The usual advice for 4 to 8 decks, with surrender and doubling after a split. Ace is 11."""
    if kind == "pairs":
        pair = 11 if label == "A,A" else int(label.partition(",")[0])
        against = {11: range(2, 12), 9: (2, 3, 4, 5, 6, 8, 9), 8: range(2, 12), 7: range(2, 8)}
        against |= {6: range(2, 7), 4: (5, 6), 3: range(2, 8), 2: range(2, 8)}
        if (pair, card, hit_soft_17) == (8, 11, True):
            return "Rp"
        if card in against.get(pair, ()):
            return "P"
        kind, label = "hard", 2 * pair
    if kind == "soft":
        other = int(label[2:])
        first = {2: 5, 3: 5, 4: 4, 5: 4, 6: 3, 7: 3} | ({7: 2, 8: 6} if hit_soft_17 else {})
        if first.get(other, 7) <= card <= 6:
            return "Ds" if other >= 7 else "Dh"
        return "S" if other > 7 or (other == 7 and card <= 8) else "H"
    total = int(label)
    gives_up = [
        (16, 9),
        (16, 10),
        (16, 11),
        (15, 10),
        *([(15, 11), (17, 11)] if hit_soft_17 else []),
    ]
    if (total, card) in gives_up:
        return "Rs" if total == 17 else "Rh"
    if card in {9: range(3, 7), 10: range(2, 10), 11: range(2, 11 + hit_soft_17)}.get(total, ()):
        return "Dh"
    stands = total >= 17 or (total >= 13 and card <= 6) or (total == 12 and 4 <= card <= 6)
    return "S" if stands else "H"


@pytest.mark.parametrize(
    ("hit_soft_17", "differing"),
    [(False, {("A,2", 5), ("A,4", 4)}), (True, {("A,2", 5)})],
)
def test_the_best_chart_is_basic_strategy_but_for_the_closest_soft_doubles(hit_soft_17, differing):
    game = casino(surrender=True, hit_soft_17=hit_soft_17)
    assert differing == {
        (row.label, card)
        for table in game.chart(mcplay.solve(game).actions).tables
        for row in table.rows
        for card, code in enumerate(row.codes, 2)
        if code != multi_deck_strategy(table.title, row.label, card, hit_soft_17)
    }


@pytest.mark.parametrize(
    ("player", "dealer", "draws", "moves", "won", "story"),
    [
        ("A K", "9 9", "", "", 1.5, "your natural"),
        ("10 9", "K A", "", "", -1, "dealer's natural"),
        ("A 10", "A Q", "", "", 0, "two naturals"),
        ("6 5", "10 9", "9", "double", 2, "20, dealer 19"),
        ("6 5", "10 9", "2 8", "double", -2, "13, dealer 19"),
        ("10 2", "6 10 10", "K", "double", -2, "bust with 22"),
        ("10 6", "10 9", "", "surrender", -0.5, "surrendered 16"),
        ("10 6", "10 5 6", "5", "hit", 0, "21, dealer 21"),
        ("A A", "10 8", "K 5", "split", 0, "21/16, dealer 18"),
        ("A A", "10 5 6", "K K", "split", 0, "21/21, dealer 21"),
        ("K 10", "10 9", "A 8", "split stand", 0, "21/18, dealer 19"),
        ("8 8", "6 10 10", "3 9 10 8", "split double hit", 1, "20/bust, dealer bust"),
    ],
)
def test_scripted_hands(player, dealer, draws, moves, won, story):
    played = dealt(casino(surrender=True), player, dealer, draws)
    for move in moves.split():
        played.act(ACTION_NAMES.index(move))
    assert (played.done, played.reward, played.play.story()) == (True, won, story)


@pytest.mark.parametrize(
    ("rules", "player", "moves", "offered"),
    [
        ({}, "10 6", "", "stand hit double"),
        (LIBERAL, "K 10", "", "stand hit double split surrender"),
        (LIBERAL, "2 3", "hit", "stand hit"),
        (LIBERAL, "8 8", "split", "stand hit double"),
        (MEAN, "8 8", "split", "stand hit"),
    ],
)
def test_which_moves_are_legal(rules, player, moves, offered):
    game = casino(**rules)
    played = dealt(game, player, "9 9", "8 8")
    for move in moves.split():
        played.act(ACTION_NAMES.index(move))
    assert list(itertools.compress(ACTION_NAMES, game.legal[played.observation])) == offered.split()


@pytest.mark.parametrize("rules", [{}, MEAN])
def test_hands_dealt_card_by_card_earn_what_the_table_says(rules):
    """Random moves, with every pair split. Each kind of move must have no luck on average."""
    game, rng, luck = casino(**rules), random.Random(0), defaultdict(list)
    q, value = mcplay.solve(game).state_q, mcplay.solve(game).value
    pairs = [s for s in game.live.tolist() if game.legal[s, 3]]
    for number in range(5_000):
        hand = game.play(number, rng.choice(pairs) if number % 4 == 0 else None)
        kind, cost = "natural", 0.0
        while hand.state != END:
            legal = game.legal[hand.observation].nonzero()[0].tolist()
            action = 3 if 3 in legal else rng.choice(legal)
            cost += hand.share * (q[hand.state].max() - q[hand.state, action])
            kind = kind if hand.moves else ACTION_NAMES[action]
            hand.move(action)
        if number % 4:
            luck["any deal"].append(hand.reward - value + cost)
        if hand.moves:
            start = q[game.table.entries[hand.first_observation]].max()
            luck[kind].append(hand.reward - start + cost)
    assert {"any deal", *ACTION_NAMES[:4]} <= set(luck)
    for kind, amounts in luck.items():
        error = np.std(amounts) / len(amounts) ** 0.5
        assert abs(np.mean(amounts)) <= 3.5 * error + 1e-9, kind


def test_a_mistake_in_a_split_hand_costs_what_it_would_in_any_other():
    game = casino()
    alone, split = dealt(game, "8 3", "6 10 10"), dealt(game, "8 8", "6 10 10", "3 10")
    split.act(3)
    assert split.act(0).cost == pytest.approx(alone.act(0).cost)
    split.act(0)
    account = Account.of([split])
    assert account.cost == pytest.approx(0.667380 + 0.153699, abs=1e-6)
    assert (account.score, account.luck) == (2, pytest.approx(2 + 0.00570388 + account.cost))


def test_two_players_who_split_get_the_same_cards_in_each_hand():
    game = casino()
    eights = game.state("16,6,0,1")
    for luck in range(50):
        bold, timid = (new_round(game, luck, eights) for _ in range(2))
        for played, move in ((bold, 1), (timid, 0)):
            played.act(3)
            while not played.done:
                played.act(move)
        assert [h.cards[:2] for h in bold.play.hands] == [h.cards for h in timid.play.hands]


def test_a_drill_can_deal_every_situation():
    game = casino()
    for observation in set(game.live.tolist()) - {NATURAL.number}:
        played = game.play(observation, observation)
        assert (played.observation, played.moves, played.reward) == (observation, [], 0)


@pytest.mark.parametrize("method", ["off-policy", "exploring-starts"])
def test_the_cards_shown_for_a_training_episode_give_that_episode(method):
    game = casino(**LIBERAL)
    run = Run.new(game, method=method)
    for luck in range(120):
        moves = run.step().steps
        hand = game.replay(moves, luck)
        assert [hand.move(move.action)[:4] for move in moves] == [move[:4] for move in moves]
        assert hand.state == END


@pytest.mark.parametrize("method", METHODS)
def test_no_method_tries_an_illegal_move(method):
    game = casino(**MEAN)
    run = mcplay.train(game, method, 50_000).run
    assert not run.counts[~game.legal].any()
    assert game.legal[game.live, run.actions[game.live]].all()


@pytest.mark.parametrize(
    ("method", "hands", "regret"),
    [
        ("focused", 1_000_000, 0.002),
        ("focused", 10_000_000, 0.0001),
        ("exploring-starts", 10_000_000, 0.001),
        ("off-policy", 10_000_000, 0.002),
    ],
)
def test_the_defaults_find_basic_strategy(method, hands, regret):
    runs = [mcplay.train(casino(), method, hands, seed=seed).run for seed in range(1000, 1003)]
    assert np.median([run.score().regret for run in runs]) <= regret


def test_the_environment_masks_what_is_not_legal():
    env = mcplay.make("blackjack-casino", surrender=True)
    _, info = env.reset(seed=0, options={"start": (16, 10, 0, 1)})
    assert info["action_mask"].tolist() == [1, 1, 1, 1, 1]
    (total, dealer, _, stage), _, _, _, info = env.step(3)
    assert (dealer, stage, info["action_mask"].tolist()) == (10, 3, [1, 1, 1, 0, 0])
    assert 10 <= total <= 19


def test_a_save_keeps_its_rules():
    agent = mcplay.train(casino(**MEAN), "focused", 5_000)
    agent.save("mean")
    again = mcplay.load("mean").run
    assert again.game is casino(**MEAN) is mcplay.game(again.game.name)
    assert np.array_equal(again.q, agent.run.q)


def test_the_dealers_own_way_follows_the_rules():
    for hit_soft_17 in (False, True):
        game = casino(hit_soft_17=hit_soft_17)
        assert game.named_actions("dealer")[game.state("17,5,1,2")] == hit_soft_17


@pytest.mark.parametrize(
    ("name", "state", "move", "words"),
    [
        (
            "blackjack",
            "13,5,0",
            "hit",
            "busts 42% of the time with a 5, and 38% of cards would bust",
        ),
        (
            "blackjack",
            "15,7,0",
            "stick",
            "busts 26% of the time with a 7, and only then does 15 win",
        ),
        ("blackjack-casino", "14,10,0,0", "stand", "busts 23% of the time with a 10"),
        ("blackjack-casino", "11,6,0,0", "hit", "wins 63% and loses 30%, which is worth a second"),
        (
            "blackjack-casino",
            "16,10,0,1",
            "hit",
            "8s loses 48.9% of a bet, and one hard 16 loses 54.0%",
        ),
        ("blackjack-casino", "13,10,0,0", "double", "a second bet only adds to the loss"),
    ],
)
def test_the_coach_gives_a_reason(name, state, move, words):
    game = mcplay.game(name)
    decision = new_round(game, 0, game.state(state)).act(game.action_names.index(move))
    assert words in decision.verdict(game)
