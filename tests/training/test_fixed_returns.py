"""Where the rules leave a return no room to vary."""

import numpy as np

import mcplay
from mcplay.training.fixed_returns import fixed_returns


def test_a_return_is_fixed_only_past_the_last_chance_and_outside_loops_that_cost():
    ways = {
        0: [(0.25, following, -1) for following in (1, 4, 6, 7)],
        1: [(1, 2, -1)],
        2: [(0.5, 3, -1), (0.5, None, -1)],  # a longer way and a shorter
        3: [(1, None, -1)],
        4: [(0.5, 3, -1), (0.5, None, -2)],  # two ways that cost the same
        5: [(1, 6, 0)],  # round and round, for nothing
        6: [(1, 5, 0)],
        7: [(1, 7, -1)],
    }
    game = mcplay.game(lambda state, _: ways[state], start=0, actions=[0])
    fixed = fixed_returns(game, np.ones(game.shape), 1.0, None, None)
    assert [state for state in ways if fixed.v[game.state(state)]] == [3, 4, 5, 6]
