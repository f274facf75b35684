"""A small game for checking code, on which each known rule and mistake gives a table of its own.

There are six seats in a ring, and you begin on any of them. Each step tries to move one seat back
or forward. With chance 0.6 it does, and earns what the new seat pays. With chance 0.2 you stay
where you are, and lose 1. With chance 0.2 the ride stops, with the prize of your seat, and the
observation is 6. So however you play, an episode takes five steps on average.
"""

from mcplay.mdp.game import Game
from mcplay.mdp.outcomes import OutcomeTable
from mcplay.mdp.space import Space

_PAYS = (0.0, -2.0, 1.0, -3.0, 2.0, -0.5)
_PRIZES = (0.0, 7.0, -4.0, 10.0, -6.0, 3.0)
_SEATS = len(_PAYS)


def _outcomes(seat: int, action: int) -> list[tuple[float, int | None, float]]:
    moved = (seat + (1 if action else -1)) % _SEATS
    return [(0.6, moved, _PAYS[moved]), (0.2, seat, -1.0), (0.2, None, _PRIZES[seat])]


def make_game(name: str) -> Game:
    table = OutcomeTable.explore(dict.fromkeys(range(_SEATS), 1 / _SEATS), 2, _outcomes, int)
    return Game(name, Space.of(_SEATS + 1), Space.of(2), table, action_names=("back", "forward"))
