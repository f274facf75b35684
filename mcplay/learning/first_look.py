"""What Watch begins with when a person has chosen nothing."""

from typing import Any

from mcplay.games.game import Game
from mcplay.learning.methods import FOCUSED
from mcplay.learning.traits import traits_of

_MANY_PAIRS = 2_000
_EPISODES = 10_000_000  # brief ones, so under a second's work


def has_rare_states(game: Game) -> bool:
    """Brief episodes among many states: play from the game's own starts seldom meets most."""
    if game.table is None or game.table.has_cycles:
        return False
    traits = traits_of(game.table)
    return traits.brief and traits.varied and traits.pairs > _MANY_PAIRS


def first_look(game: Game) -> tuple[dict[str, Any], int | None]:
    """Settings and episodes with which the whole policy can be seen to come out."""
    return ({"method": FOCUSED.name}, _EPISODES) if has_rare_states(game) else ({}, None)
