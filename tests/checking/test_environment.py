"""Is my environment right?"""

import random
import re
from functools import partial

import gymnasium as gym
import pytest

import mcplay
from tests.checking import own_games as own
from tests.checking.students import play, seeded


@pytest.fixture(autouse=True)
def _seeded():
    random.seed(0)


def easy21(hands, highest=10, **rules):
    step = mcplay.Recorder(partial(own.easy21, **rules))
    for _ in range(hands):
        own.easy21_hand(step, highest)
    return mcplay.check(step, game="easy21")


def played(env, actions, episodes):
    env = mcplay.Recorder(env)
    for _ in range(episodes):
        own.episode(env, actions)
    return env


def test_a_right_easy21_in_its_own_order_and_words():
    found = easy21(10_000)
    assert found.ok and found.environment == []
    assert "dealer = s[1], player = s[0]" in found.notes[0]
    assert re.search(r"of the game's 420 moves were played too seldom", found.notes[1])


def test_a_red_cards_chance_of_two_in_five():
    found = easy21(40_000, red=0.4)
    assert not found.ok
    (difference,) = found.environment
    assert difference.startswith("After hit, player falls in ")
    came, should = map(float, re.findall(r"\(([\d.]+)%\)", difference))
    assert came / should == pytest.approx(0.4 / (1 / 3), abs=0.05)


def test_a_deal_that_never_gives_a_ten():
    assert re.match(r"Play begins with \w+ = 10 in 0 of 2,000", easy21(2000, 9).environment[0])


@pytest.mark.parametrize("least", [0, 12])
@pytest.mark.parametrize(
    ("fault", "said"),
    [({}, None), ({"aces": False}, "usable_ace = "), ({"shows_aces": False}, "dealer = 1 in 0 of")],
)
def test_the_ace_mistakes(least, fault, said):
    env = played(own.Blackjack(least=least, **fault), [0, 1], 3000)
    found = mcplay.check(env, game="blackjack-plain")
    assert said in found.environment[0] if said else found.ok, found
    assert "hit = 0, stick = 1" in found.notes[0]


def test_a_grid_in_x_and_y_from_the_bottom():
    assert mcplay.check(played(own.Cliff(), own.Cliff.MOVES, 50), game="cliff").ok
    found = mcplay.check(played(own.Cliff(fall=-10), own.Cliff.MOVES, 50), game="cliff")
    assert (
        "(row 3, column 0), right leads to (row 3, column 0) with reward -10"
        in found.environment[0]
    )
    assert found.environment[0].endswith("That cannot happen.")


@pytest.mark.parametrize("name", ["blackjack", "cliff-slippery", "racetrack", "FrozenLake-v1"])
def test_a_game_is_itself(name):
    env = seeded(mcplay.Recorder(mcplay.make(name)))
    for _ in range(300):
        play(env, lambda _: random.randrange(env.action_space.n), cap=30)
    assert mcplay.check(env, game=name).ok


def test_exploring_starts_are_no_fault():
    step = mcplay.Recorder(own.easy21)
    for _ in range(2000):
        step((random.randint(1, 21), random.randint(1, 10)), "stick")
    found = mcplay.check(step, game="easy21")
    assert found.ok and any("exploring starts" in note for note in found.notes)


def test_a_right_table_of_a_wrong_game():
    env = seeded(mcplay.Recorder(gym.make("FrozenLake-v1", is_slippery=False)))
    Q = own.averages([play(env, lambda _: random.randrange(4)) for _ in range(400)])
    assert mcplay.check(env, Q, 0.9).ok
    result = mcplay.check(env, Q, 0.9, game="FrozenLake-v1")
    assert result.ok is False and "every-visit" in result.matches
    assert "It should be about" in result.environment[0]


def test_another_kind_of_game():
    found = mcplay.check(played(own.Cliff(), own.Cliff.MOVES, 2), game="blackjack")
    assert "2 parts" in found.environment[0]


def test_a_few_hands_do_not_accuse_a_right_game():
    for _ in range(12):
        assert mcplay.check(played(own.Blackjack(), [0, 1], 15), game="blackjack-plain").ok
