"""The exact value of a policy.

Arrays here are indexed by the table's states, not by observations. At γ = 1 a state from which
the policy may never finish has no value, and holds -inf.
"""

from collections import defaultdict

import numpy as np

from mcplay.games.table import END, OutcomeTable, ways_to
from mcplay.solver import linear

_LONGEST_VISIT_COUNT = 1_000  # steps over which a policy that does not finish is followed
_MOST_SWEEPS = 100  # beyond this many, solving the equations is quicker than iterating them


def action_values(table: OutcomeTable, v: np.ndarray, gamma: float) -> np.ndarray:
    """q(s, a) = Σ p(s', r | s, a) [r + γ v(s')], as (states, actions). Equation 4.6."""
    onward = gamma * np.append(v, 0.0)[table.next]  # END is -1, so it finds the appended 0
    q = np.bincount(table.pair, table.chance * (table.reward + onward), table.legal.size)
    return np.where(table.legal, q.reshape(table.legal.shape), -np.inf)


def horizon(table: OutcomeTable, time_limit: int | None) -> int | None:
    """How many steps to look ahead, or None for all the way to the end."""
    if time_limit and (table.longest is None or time_limit < table.longest):
        return time_limit
    return table.longest if table.longest and table.longest <= _MOST_SWEEPS else None


def state_values(
    table: OutcomeTable, policy: np.ndarray, gamma: float, steps: int | None
) -> np.ndarray:
    """v(s) of `policy` (states, actions), over `steps` steps or, with None, to the end."""
    endless = np.zeros(table.n_states, dtype=bool)
    if steps is None and gamma == 1 and table.has_cycles:
        endless = may_never_finish(table, policy)
    chain = _chain(table, policy, gamma, endless)
    v = linear.to_the_end(chain) if steps is None else linear.within(chain, steps)
    return np.where(endless, -np.inf, v)


def may_never_finish(table: OutcomeTable, policy: np.ndarray) -> np.ndarray:
    """(states,) whether the policy can get from there to a state from which it cannot finish."""
    used = policy.ravel()[table.pair] > 0
    trapped = ways_to(table, used, [END]) < 0
    return trapped | (ways_to(table, used, np.flatnonzero(trapped).tolist()) >= 0)


def reachable(table: OutcomeTable, policy: np.ndarray, first: np.ndarray) -> np.ndarray:
    """(states,) whether the policy can get there, after a pair that `first` gives any chance."""
    used = ((policy > 0) | (first > 0)).ravel()[table.pair] & (table.next != END)
    onward = defaultdict(list)
    for state, following in zip(table.state[used].tolist(), table.next[used].tolist(), strict=True):
        onward[state].append(following)
    reached = np.flatnonzero(first.any(axis=1)).tolist()
    for state in reached:
        reached.extend(onward.pop(state, ()))
    return np.bincount(reached, minlength=table.n_states) > 0


def visits(
    table: OutcomeTable, policy: np.ndarray, steps: int | None, first: np.ndarray | None = None
) -> tuple[np.ndarray, float]:
    """Expected visits to each (state, action), and the chance of not having ended by `steps`.

    `first` is the chance of each first pair; by default the game's start, then the policy.
    """
    now = table.start[:, None] * policy if first is None else first
    total = np.zeros_like(now)
    for _ in range(min(steps or _LONGEST_VISIT_COUNT, 10 * _LONGEST_VISIT_COUNT)):
        total += now
        arriving = np.bincount(
            table.next + 1, now.ravel()[table.pair] * table.chance, table.n_states + 1
        )
        now = arriving[1:, None] * policy
        if now.sum() < 1e-12:
            return total, 0.0
    if steps is None and not now[endless := may_never_finish(table, policy)].any():
        rest = linear.visits(_chain(table, policy, 1.0, endless), now.sum(axis=1))
        if np.all(rest > -1e-6):
            return total + np.where(rest > 1e-12, rest, 0)[:, None] * policy, 0.0
    return total, float(now.sum())


def by_observation(
    table: OutcomeTable, n_observations: int, values: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """`values` by state, averaged over the states that look alike. NaN where play never is."""
    weights = weights + 1e-30  # so that states with no weight at all count equally
    sums, totals = np.zeros((2, n_observations, *values.shape[1:]))
    np.add.at(totals, table.observed, weights)
    np.add.at(sums, table.observed, weights / totals[table.observed] * values)
    return np.where(totals > 0, sums, np.nan)


def _chain(
    table: OutcomeTable, policy: np.ndarray, gamma: float, endless: np.ndarray
) -> linear.Chain:
    """Where `policy` goes. It stops at the `endless` states, which keeps the system regular."""
    chance = policy.ravel()[table.pair] * table.chance
    used = np.flatnonzero(chance)
    state, following, chance = table.state[used], table.next[used], chance[used]
    goes_on = (following != END) & ~endless[state]
    return linear.Chain(
        state[goes_on],
        following[goes_on],
        gamma * chance[goes_on],
        reward=np.bincount(state, chance * table.reward[used], table.n_states),
        ending=np.bincount(state, chance * np.where(goes_on, 1 - gamma, 1), table.n_states),
    )
