"""Where on a board an observation is, for a sentence that has no room for a table's shorthand."""

from mcplay.mdp.game import Game
from mcplay.mdp.panels import Slices


def place_of(game: Game, observation: int, in_full: bool = False) -> str:
    """Its square and, `in_full`, what else the state holds. Off a board, `describe` says it all."""
    panels = game.panels
    if not isinstance(panels, Slices) or not panels[0].tiles:
        return game.describe(observation)
    index, square = map(int, panels.locate(observation))
    place = "row {}, column {}".format(*divmod(square, len(panels[index].columns)))
    return f"{place} ({panels[index].title})" if in_full else place
