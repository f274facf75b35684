import numpy as np
import pytest

import mcplay
from mcplay.grading.other_rules import notes_on

FIRM_PATH = {0: 1, 4: 1, 8: 2, 9: 1, 13: 2, 14: 2}  # down, down, right, down, right, right
CLIFF_EDGE = {36: 0, **dict.fromkeys(range(24, 35), 1), 35: 2}


@pytest.mark.parametrize(
    ("name", "options", "path", "said"),
    [
        ("FrozenLake-v1", {}, FIRM_PATH, ["--game-option is_slippery=False"]),
        ("FrozenLake-v1", {"is_slippery": False}, FIRM_PATH, []),
        ("FrozenLake-v1", {}, {}, []),
        ("cliff-slippery", {}, CLIFF_EDGE, ["--game cliff"]),
    ],
)
def test_the_rules_under_which_a_table_is_perfect(name, options, path, said):
    game = mcplay.game(name, **options)
    policy = np.eye(4)[[path.get(state, 0) for state in range(game.observations.size)]]
    notes = notes_on(game, policy, mcplay.score(policy, game))
    assert [note.removeprefix("it is perfect with ").partition(",")[0] for note in notes] == said
