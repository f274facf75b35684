"""The exact value of a policy.

Arrays here are indexed by the table's states, not by observations. At γ = 1 a state from which
the policy may never finish has no value, and holds -inf.
"""

from collections import defaultdict

import numpy as np

from mcplay.games.table import END, OutcomeTable

_DENSE_UP_TO = 300  # states; below it, importing SciPy takes longer than it saves
_LONGEST_VISIT_COUNT = 1_000  # steps over which a policy that does not finish is followed


def action_values(table: OutcomeTable, v: np.ndarray, gamma: float) -> np.ndarray:
    """q(s, a) = Σ p(s', r | s, a) [r + γ v(s')], as (states, actions). Equation 4.6."""
    onward = gamma * np.append(v, 0.0)[table.next]  # END is -1, so it finds the appended 0
    q = np.bincount(table.pair, table.chance * (table.reward + onward))
    return q.reshape(-1, table.n_actions)


def horizon(table: OutcomeTable, time_limit: int | None) -> int | None:
    """A number of steps that no episode exceeds, if there is one."""
    return time_limit or (None if table.has_cycles else table.n_states)


def state_values(
    table: OutcomeTable, policy: np.ndarray, gamma: float, steps: int | None
) -> np.ndarray:
    """v(s) of `policy` (states, actions), over `steps` steps or, with None, to the end."""
    state, following, chance, reward = _under(table, policy)
    n = table.n_states
    expected = np.bincount(state, chance * reward, n)
    if steps is not None:
        v = np.zeros(n + 1)
        for _ in range(steps):
            longer = expected + gamma * np.bincount(state, chance * v[following], n)
            if (longer == v[:n]).all():
                break
            v[:n] = longer
        return v[:n]

    # Solve v = r + γPv. Leaving out the endless states keeps the system regular.
    endless = may_never_finish(table, policy) if gamma == 1 else np.zeros(n, dtype=bool)
    keep = (following != END) & ~endless[state]
    v = _solve(state[keep], following[keep], gamma * chance[keep], expected)
    return np.where(endless, -np.inf, v)


def may_never_finish(table: OutcomeTable, policy: np.ndarray) -> np.ndarray:
    """(states,) whether the policy can get from there to a state from which it cannot finish."""
    used = policy.ravel()[table.pair] > 0
    trapped = ways_to(table, used, [END]) < 0
    return trapped | (ways_to(table, used, np.flatnonzero(trapped).tolist()) >= 0)


def ways_to(table: OutcomeTable, used: np.ndarray, goals: list[int]) -> np.ndarray:
    """(states,) the first action on a shortest chain of `used` outcomes to a goal, or -1."""
    arrivals = defaultdict(list)
    for pair, following in zip(table.pair[used].tolist(), table.next[used].tolist(), strict=True):
        arrivals[following].append(divmod(pair, table.n_actions))
    way = [-1] * table.n_states
    reached = list(goals)
    for goal in reached:
        for state, action in arrivals.pop(goal, ()):
            if way[state] < 0:
                way[state] = action
                reached.append(state)
    return np.array(way)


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
    for _ in range(steps or _LONGEST_VISIT_COUNT):
        total += now
        arriving = np.bincount(
            table.next + 1, now.ravel()[table.pair] * table.chance, table.n_states + 1
        )
        now = arriving[1:, None] * policy
        if now.sum() < 1e-12:
            return total, 0.0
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


def _under(table: OutcomeTable, policy: np.ndarray) -> tuple[np.ndarray, ...]:
    """The outcomes that `policy` can meet, with its own choice in their chances."""
    chance = policy.ravel()[table.pair] * table.chance
    used = np.flatnonzero(chance)
    return table.state[used], table.next[used], chance[used], table.reward[used]


def _solve(rows: np.ndarray, columns: np.ndarray, p: np.ndarray, r: np.ndarray) -> np.ndarray:
    """The v for which (I - P) v = r, with P given by its entries."""
    n = len(r)
    if n <= _DENSE_UP_TO:
        matrix = np.eye(n)
        np.subtract.at(matrix, (rows, columns), p)
        return np.linalg.solve(matrix, r)

    from scipy import sparse

    matrix = sparse.eye_array(n) - sparse.coo_array((p, (rows, columns)), shape=(n, n))
    return sparse.linalg.spsolve(sparse.csc_array(matrix), r)
