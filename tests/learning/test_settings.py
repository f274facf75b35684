import math

import numpy as np
import pytest

import mcplay
from mcplay import McplayError
from mcplay.catalog import get_game
from mcplay.learning.defaults import command_options, settings_for
from mcplay.learning.methods import METHODS
from mcplay.learning.settings import EPISODES, checked
from tests.environments import Doors, Tabular


@pytest.mark.parametrize(
    "million",
    ["1e6", "1E+6", "1_000_000", "1,000,000", " 1000000 ", "1M", "1000k", 1e6, np.int32(1e6)],
)
def test_a_million_as_people_write_it(million):
    assert EPISODES.check("episodes", million) == 1_000_000


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(
            (name, v)
            for name in ("epsilon", "gamma")
            for v in (-0.01, 1.01, "nan", math.nan, "inf")
        ),
        *(("seed", v) for v in (-1, 2**64, 0.5, "x", "", True, math.nan, "1,5", "1e999999999")),
        *(("episodes", v) for v in (0, -1, 1.5, 10**12 + 1, math.inf, math.nan, "lots", "1.2.3k")),
        ("max_steps", 0),
        ("max_steps", 10**9),
        ("epsilon", "0,100"),
    ],
)
def test_a_number_beyond_its_bounds_is_refused(name, value):
    with pytest.raises(McplayError, match=f"{name} must be a"):
        mcplay.train("cliff", **{name: value})


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("bound", [0, 1])
def test_numbers_at_their_bounds_train(method, bound):
    epsilon = {} if method in ("exploring-starts", "focused") else {"epsilon": bound}
    agent = mcplay.train(
        "cliff", method, 20, gamma=bound, seed=bound * (2**64 - 1), max_steps=30, **epsilon
    )
    assert agent.episodes == 20
    assert np.isfinite(agent.q).all()


def test_a_large_seed_is_not_rounded():
    assert checked("seed", str(2**64 - 1)) == 2**64 - 1


@pytest.mark.parametrize(
    ("game", "options", "message"),
    [
        ("cliff", {"method": "of-policy"}, "Did you mean off-policy"),
        ("cliff", {"method": "focused", "epsilon": 0.2}, "no effect on focused"),
        ("cliff", {"epsilom": 0.2}, "Did you mean epsilon"),
        ("cliff", {"epsilon_half_life": 10, "epsilon_floor": 0.5}, "above epsilon"),
        ("cliff", {"epsilon_floor": 0.01}, "Set epsilon_half_life too"),
        (Doors(), {"method": "exploring-starts"}, "no P table. Use on-policy"),
        (Doors(), {"method": "focused"}, "no P table. Use on-policy"),
    ],
)
def test_settings_that_cannot_work_are_refused(game, options, message):
    with pytest.raises(McplayError, match=message):
        mcplay.train(game, **options)


@pytest.mark.parametrize("game", ["blackjack", "cliff", "cliff-slippery", "Taxi"])
@pytest.mark.parametrize("method", METHODS)
def test_textbook_means_plain_averages_from_zero(game, method):
    book = settings_for(get_game(game), method=method, textbook=True)
    assert (book.recency, book.initial_q, book.gamma, book.cuts) == (0, 0, 1, "end")
    assert book.stretch == 0


def test_the_cap_leaves_room_for_a_long_game_that_always_ends():
    game = get_game(Tabular({s: {0: [(1, (s + 1) % 1500, 1, s == 1499)]} for s in range(1500)}))
    agent = mcplay.train(game, episodes=1)
    assert (agent.cut, agent.q[0, 0]) == (0, 1500)


def test_settings_as_a_command_line():
    game = get_game("cliff")
    settings = settings_for(game, method="Off_Policy", seed=3, gamma=0.9)
    assert " ".join(command_options(game, settings)) == "--method off-policy --seed 3 --gamma 0.9"
