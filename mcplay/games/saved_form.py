"""What a family of games keeps in a save, beyond the spaces that all games have."""

from collections.abc import Callable
from typing import Any, NamedTuple

from mcplay.games.game import Game


class SavedForm(NamedTuple):
    """`details` gives plain JSON. `restore` gets it back, with the game as a plain one.

    The details come from a file, so `restore` checks them, and raises if they do not fit.
    """

    details: Callable[[Any], Any]
    restore: Callable[[Game, Any], Game]
    makes_table: bool = False  # if `restore` does so from the details, the save holds none


PLAIN = SavedForm(lambda game: None, lambda game, details: game)
