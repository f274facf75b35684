import enum

import numpy as np
import pytest

import mcplay
from mcplay.learning.methods import METHODS


def gambler(chance, goal=10):
    def outcomes(capital, stake):
        if stake <= min(capital, goal - capital):
            won, lost = capital + stake, capital - stake
            yield (chance, None, 1) if won == goal else (chance, won, 0)
            yield 1 - chance, lost or None, 0

    return mcplay.game(outcomes, start=goal // 2, actions=range(1, goal // 2 + 1))


def test_the_gambler_stakes_all_against_the_odds_and_least_with_them():
    bold, timid = mcplay.solve(gambler(0.4)), mcplay.solve(gambler(0.55))
    assert (bold.value, bold.act(5)) == (pytest.approx(0.4), 5)
    ruin = 0.45 / 0.55
    assert (timid.value, timid.act(5)) == (pytest.approx((1 - ruin**5) / (1 - ruin**10)), 1)


@pytest.mark.parametrize("method", METHODS)
def test_no_method_tries_a_stake_that_cannot_be_paid(method):
    agent = mcplay.train(gambler(0.4), method, 3000)
    for capital in range(1, 10):
        allowed = min(capital, 10 - capital)
        assert agent.act(capital) <= allowed
        assert not np.asarray(agent.counts[capital])[allowed:].any()


def test_named_actions_and_states_in_parts_survive_a_save():
    def walk(place, way):
        x, y = place[0] + (way == "east"), place[1] + (way == "north")
        return [(1, None if x + y == 1 else (x, y), 2 if way == "north" else 1)]

    game = mcplay.game(walk, start={(-1, 0): 0.5, (0, 0): 0.5}, actions=["east", "north"])
    mcplay.train(game, episodes=500).save("mine")
    again = mcplay.load("mine")
    assert again.run.game.action_name(again.act((-1, 0))) == "north"
    assert mcplay.score(again).value == 3


@pytest.mark.parametrize(
    ("outcomes", "cause"),
    [
        (lambda s, a: [(0.5, None, 0)], "For state 0 and action 0, the chances are [0.5]"),
        (lambda s, a: [(1.5, None, 0), (-0.5, None, 0)], "must be from 0 up"),
        (lambda s, a: (1, None, 0), "Give a list of (chance, next state, reward)"),
        (lambda s, a: [(1, "home", 0)], "a next state is 'home'"),
        (lambda s, a: [(1, (1, 2) if s == 0 else None, 0)], "as many parts"),
        (lambda s, a: [(1, None, float("nan"))], "a reward is nan"),
        (lambda s, a: [], "In state 0 no action has any outcome"),
        (lambda s, a: [(1, s * 2000 + a + 1, 0)], "Do the states go on for ever?"),
    ],
)
def test_faulty_rules_are_refused_with_the_place(outcomes, cause):
    with pytest.raises(mcplay.McplayError) as refusal:
        mcplay.game(outcomes, start=0, actions=range(2000 if "for ever" in cause else 2))
    assert cause in str(refusal.value)


def test_numbers_that_are_not_in_a_row_stand_for_themselves():
    game = mcplay.game(lambda state, coin: [(1, None, coin)], start=0, actions=[5, 1, 2])
    assert mcplay.solve(game).act(0) == mcplay.train(game, episodes=200).act(0) == 5
    assert mcplay.score(lambda state: 2, game).value == 2
    assert mcplay.score("random", game).value == pytest.approx(8 / 3)
    with pytest.raises(mcplay.McplayError, match="not allowed"):
        mcplay.score(lambda state: 3, game)


def test_a_policy_may_give_the_name_of_an_action():
    Coin = enum.Enum("Coin", {"dime": 10, "nickel": 5})
    game = mcplay.game(lambda state, coin: [(1, None, coin.value)], start=0, actions=Coin)
    assert mcplay.score(lambda state: "nickel", game).value == 5


def test_what_is_not_yet_a_game_is_told_what_it_lacks():
    def leap(state, action):
        return [(1, None if state else 10**9, 0)]

    with pytest.raises(mcplay.McplayError, match=r"pass mcplay.game\(function"):
        mcplay.train(leap)
    with pytest.raises(mcplay.McplayError, match="a dict of their chances"):
        mcplay.game(leap, start=[0, 1], actions=2)
    with pytest.raises(mcplay.McplayError, match="number them more closely"):
        mcplay.game(leap, start=0, actions=2)
