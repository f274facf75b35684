"""Three small games that each make one point. None is for a person to play."""

from mcplay.mdp.game import Game
from mcplay.mdp.outcomes import OutcomeTable
from mcplay.mdp.space import Space

_Outcomes = list[tuple[float, int | None, float]]  # chance, next state or None, and reward

_LETTERS = "ABCDE"  # of the random walk's states
_PAYS = (0.0, -2.0, 1.0, -3.0, 2.0, -0.5)  # for each of the carousel's seats
_PRIZES = (0.0, 7.0, -4.0, 10.0, -6.0, 3.0)


def one_state(name: str) -> Game:
    """Sutton & Barto's example 5.5, where ordinary importance sampling has infinite variance.

    There is one state. Right ends the episode with 0. Left comes back with chance 0.9, and
    otherwise ends it with +1.
    """
    outcomes: list[_Outcomes] = [[(0.9, 0, 0.0), (0.1, None, 1.0)], [(1.0, None, 0.0)]]
    table = OutcomeTable.explore({0: 1.0}, 2, lambda _, action: outcomes[action], int)
    return Game(name, Space.of(1), Space.of(2), table, action_names=("left", "right"))


class RandomWalk(Game):
    def describe(self, observation: int) -> str:
        return f"state {_LETTERS[observation]}"


def random_walk(name: str) -> Game:
    """Sutton & Barto's example 6.2, on which TD(0) is set against Monte Carlo.

    There are five states in a row, A to E, and a walk starts at C. Each step goes left or right
    with equal chances. Leaving on the right earns +1 and leaving on the left 0, so the true values
    are 1/6 to 5/6. Nothing is chosen: the only action is to walk.
    """

    def outcomes(state: int, action: int) -> _Outcomes:
        left = (0.5, None, 0.0) if state == 0 else (0.5, state - 1, 0.0)
        right = (0.5, None, 1.0) if state == len(_LETTERS) - 1 else (0.5, state + 1, 0.0)
        return [left, right]

    table = OutcomeTable.explore({_LETTERS.index("C"): 1.0}, 1, outcomes, int)
    return RandomWalk(name, Space.of(len(_LETTERS)), Space.of(1), table, action_names=("walk",))


def carousel(name: str) -> Game:
    """For checking code: each known rule and mistake gives a table of its own on it.

    There are six seats in a ring, and you begin on any of them. Each step tries to move one seat
    back or forward. With chance 0.6 it does, and earns what the new seat pays. With chance 0.2 you
    stay where you are, and lose 1. With chance 0.2 the ride stops, with the prize of your seat, and
    the observation is 6. So however you play, an episode takes five steps on average.
    """
    seats = len(_PAYS)

    def outcomes(seat: int, action: int) -> _Outcomes:
        moved = (seat + (1 if action else -1)) % seats
        return [(0.6, moved, _PAYS[moved]), (0.2, seat, -1.0), (0.2, None, _PRIZES[seat])]

    table = OutcomeTable.explore(dict.fromkeys(range(seats), 1 / seats), 2, outcomes, int)
    return Game(name, Space.of(seats + 1), Space.of(2), table, action_names=("back", "forward"))
