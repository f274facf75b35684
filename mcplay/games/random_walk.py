"""Sutton & Barto's example 6.2, on which TD(0) is set against Monte Carlo.

There are five states in a row, A to E, and a walk starts at C. Each step goes left or right with
equal chances. Leaving on the right earns +1 and leaving on the left 0, so the true values are 1/6
to 5/6. Nothing is chosen: the only action is to walk.
"""

from mcplay.mdp.game import Game
from mcplay.mdp.outcomes import OutcomeTable
from mcplay.mdp.space import Space

_LETTERS = "ABCDE"


class RandomWalk(Game):
    def describe(self, observation: int) -> str:
        return f"state {_LETTERS[observation]}"


def make_game(name: str) -> Game:
    def outcomes(state: int, action: int) -> list[tuple[float, int | None, float]]:
        left = (0.5, None, 0.0) if state == 0 else (0.5, state - 1, 0.0)
        right = (0.5, None, 1.0) if state == len(_LETTERS) - 1 else (0.5, state + 1, 0.0)
        return [left, right]

    table = OutcomeTable.explore({_LETTERS.index("C"): 1.0}, 1, outcomes, int)
    return RandomWalk(name, Space.of(len(_LETTERS)), Space.of(1), table, action_names=("walk",))
