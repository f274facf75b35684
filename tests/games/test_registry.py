import pytest

from mcplay.catalog import get_game
from mcplay.games.registry import title_of


@pytest.mark.parametrize(
    ("name", "title"),
    [
        ("blackjack", "Blackjack"),
        ("blackjack-natural", "Blackjack, a natural pays 3:2"),
        ("cliff (slip=0.1)", "Cliff walking (slip=0.1)"),
        ("racetrack-wide", "Racetrack, wide"),
        ("FrozenLake8x8-v1", "Frozen lake, 8 × 8"),
        ("Taxi-v4", "Taxi"),
        ("maze (2).toml", "maze (2)"),
        ("cliff.toml", "cliff"),
        ("cliff.toml (slip=0.5)", "cliff (slip=0.5)"),
        ("cliff, edited", "Cliff walking, edited"),
        ("CartPole-v1", "CartPole-v1"),
    ],
)
def test_a_title_names_the_game_and_any_unusual_rules(name, title):
    assert title_of(name) == title


def test_a_game_has_its_title_however_it_was_asked_for():
    assert title_of(get_game("CliffWalking-v1")) == "Cliff walking"
