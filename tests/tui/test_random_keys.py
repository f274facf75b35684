import random

import pytest

import mcplay
from mcplay.catalog import get_game
from mcplay.match.terms import Terms

KEYS = [
    *"abcdefghijklmnoprstuvwxyz1234689",
    *["up", "down", "left", "right", "space", "enter", "escape"] * 3,
    *("tab", "backspace", "end", "plus", "minus", "question_mark", "ctrl+p", "ctrl+t"),
    *("left_square_bracket", "right_square_bracket", "comma", "full_stop"),
]
SIZES = [(80, 24), (80, 24), (81, 25), (119, 37), (120, 38), (200, 60), (79, 23), (20, 5), (1, 1)]
STARTS = [
    (),
    ("play", "blackjack"),
    ("play", "cliff-slippery"),
    ("watch", "blackjack", 3000),
    ("watch", "cliff", 300),
    ("watch", "Taxi", 100),
    ("watch", "racetrack", 100),
    ("watch", "easy21", 100),
    ("play", "racetrack"),
    ("play", "Taxi"),
    ("play", "blackjack-casino"),
    ("watch", "blackjack-casino", 1000),
    ("race", "cliff", (), None, 300),
    ("predict", "blackjack", None, 3000),
    ("match", Terms(get_game("blackjack"), level="novice", length=2), True),
    ("match", Terms(get_game("cliff"), level="novice"), True),
    ("saves",),
    ("record", "cliff"),
]


async def rummage(seat, rng, bursts):
    """Keys, clicks and resizes, several at a time. Return the screens that came up."""
    seen = set()
    for _ in range(bursts):
        roll = rng.random()
        if roll < 0.1:
            await seat.resize(*rng.choice(SIZES))
        elif roll < 0.25:
            await seat.click_at(*(rng.randrange(side) for side in seat.app.size))
        else:
            seat.mash(*rng.choices(KEYS, k=rng.choice([1, 1, 2, 6])))
            await seat.settled()
        await seat.looks()
        seen.add(type(seat.screen).__name__)
        if seat.app.return_code is not None:  # a click can land on Quit
            break
    return seen


@pytest.mark.parametrize("seed", range(len(STARTS)))
async def test_random_keys_clicks_and_resizes_raise_nothing(app, seed):
    mcplay.train("blackjack", episodes=100).save("[b]one")
    mcplay.train("cliff", episodes=10).save("two")
    async with app(*STARTS[seed], animated=True) as seat:
        assert await rummage(seat, random.Random(seed), 30)
    assert not seat.app.return_code


@pytest.mark.parametrize(
    ("start", "key", "screen"),
    [
        (("watch", "racetrack", 20), "e", "StepThrough"),
        (("predict", "blackjack", None, 20), "e", "StepThrough"),
        (("play", "blackjack-casino"), "g", "StrategyChart"),
        (("play", "blackjack-casino"), "r o", "RulesForm"),
        (("play", "easy21"), "r", "RulesDialog"),
    ],
)
async def test_so_too_on_screens_that_they_seldom_reach(app, start, key, screen):
    async with app(*start) as seat:
        if screen == "StepThrough":
            await seat.finish()
        await seat.press(*key.split())
        await seat.on(screen)
        assert await rummage(seat, random.Random(0), 6)
    assert not seat.app.return_code
