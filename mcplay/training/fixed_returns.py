"""Where a game's rules leave a policy's return no room to vary.

A sample whose returns are all equal cannot tell that from a rare outcome that it has yet to meet.
The rules can. Only what may happen is used here, never its chance, and no value is handed on.
"""

from typing import NamedTuple

import numpy as np

from mcplay.games import graph
from mcplay.games.game import Game
from mcplay.games.table import END, OutcomeTable, ways_to


class FixedReturns(NamedTuple):
    start: np.ndarray  # (1,)
    v: np.ndarray  # (observations,)
    q: np.ndarray  # (observations, actions)


def fixed_returns(
    game: Game, policy: np.ndarray, gamma: float, steps: int | None, start: int | None
) -> FixedReturns:
    """For episodes of at most `steps` steps, from the observation `start` or the game's own."""
    table = game.table
    if table is None:
        return FixedReturns(*(np.zeros(shape, bool) for shape in (1, game.shape[0], game.shape)))
    used = policy[table.observed].ravel()[table.pair] > 0
    bounds = _bounds(table, used, gamma, steps)
    begins = np.flatnonzero(table.start) if start is None else np.array([table.entries[start]])
    after = _one_step_back(bounds, table.reward, table.next, gamma)
    return FixedReturns(
        _meet(_widest(bounds[:, begins], np.zeros_like(begins), 1)),
        _meet(_widest(bounds, table.observed, game.shape[0])),
        _meet(_widest(after, table.observed_pair, policy.size)).reshape(game.shape),
    )


def _bounds(table: OutcomeTable, used: np.ndarray, gamma: float, steps: int | None) -> np.ndarray:
    """(2, states) the least and the greatest return, or at least two that differ."""
    bounds = _first_bounds(table, used, gamma) if steps is None else np.zeros((2, table.n_states))
    reward, following = table.reward[used], table.next[used]
    firsts = np.searchsorted(table.state[used], np.arange(table.n_states))
    settled = None
    for _ in range(steps or table.n_states + 1):
        low, high = _one_step_back(bounds, reward, following, gamma)
        bounds = np.array([np.fmin.reduceat(low, firsts), np.fmax.reduceat(high, firsts)])
        before, settled = settled, np.where(_meet(bounds), bounds[0], np.inf)
        if before is not None and np.array_equal(before, settled):
            break
    return bounds


def _first_bounds(table: OutcomeTable, used: np.ndarray, gamma: float) -> np.ndarray:
    """Each state's return on its shortest way to the end, which saves a round for each step."""
    order, outcome = graph.backward(table.first_of_state, table.next, used, np.array([END]))
    returns, taken = [0.0] * (table.n_states + 1), outcome[order]  # the last is for END
    way = zip(order.tolist(), table.reward[taken].tolist(), table.next[taken].tolist(), strict=True)
    for state, reward, following in way:
        returns[state] = reward + gamma * returns[following]
    bounds = np.array([returns[:-1]] * 2)
    endless = outcome < 0
    if gamma == 1 and endless.any():  # rewards that go on for ever have no sum to settle on
        earning = np.unique(table.state[used & (table.reward != 0)])
        earns = ways_to(table, used, earning) >= 0
        earns[earning] = True
        bounds[1, endless & earns] = table.reward_range[1] - table.reward_range[0] + 1
    return bounds


def _one_step_back(
    bounds: np.ndarray, reward: np.ndarray, following: np.ndarray, gamma: float
) -> np.ndarray:
    later = np.column_stack([gamma * bounds, [0, 0]])  # END is -1, so it finds the 0
    return reward + later.take(following, axis=1)


def _widest(bounds: np.ndarray, groups: np.ndarray, n_groups: int) -> np.ndarray:
    widest = np.full((2, n_groups), np.nan)
    np.fmin.at(widest[0], groups, bounds[0])
    np.fmax.at(widest[1], groups, bounds[1])
    return widest


def _meet(bounds: np.ndarray) -> np.ndarray:
    return bounds[1] - bounds[0] <= 1e-12 * np.abs(bounds[1])
