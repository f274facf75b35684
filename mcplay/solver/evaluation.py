"""The exact value of a policy.

Arrays here are indexed by the table's states, not by observations. At γ = 1 a state from which
the policy may never finish has no value, and holds -inf.
"""

import numpy as np

from mcplay.mdp import graph
from mcplay.mdp.outcomes import END, OutcomeTable, ways_to
from mcplay.solver import linear, rounding, sweeps

LONGEST_FOLLOWED = 10_000  # steps of a time limit
_LONGEST_VISIT_COUNT = 1_000  # steps over which a policy that does not finish is followed
_FACTORISED_UP_TO = 2_000  # states; larger games try sweeps first
_MOST_SWEEPS = 100  # beyond this many, solving the equations is quicker than iterating them


def action_values(table: OutcomeTable, v: np.ndarray, gamma: float) -> np.ndarray:
    """q(s, a) = Σ p(s', r | s, a) [r + γ v(s')], as (states, actions). Equation 4.6."""
    onward = gamma * np.append(v, 0.0)[table.next]  # END is -1, so it finds the appended 0
    q = np.bincount(table.pair, table.chance * (table.reward + onward), table.legal.size)
    return np.where(table.legal, q.reshape(table.legal.shape), -np.inf)


def start_value(table: OutcomeTable, v: np.ndarray) -> float:
    starts = table.start > 0
    value = float(table.start[starts] @ v[starts])
    return round(value, rounding.decimals(rounding.tie(table))) + 0.0


def binding_limit(table: OutcomeTable, time_limit: int | None) -> int | None:
    """The time limit, if an episode can outlast it."""
    if time_limit and (table.longest is None or time_limit < table.longest):
        return time_limit
    return None


def horizon(table: OutcomeTable, time_limit: int | None) -> int | None:
    """How many steps to look ahead, or None for all the way to the end."""
    if binding_limit(table, time_limit):
        return time_limit
    return table.longest if table.longest and table.longest <= _MOST_SWEEPS else None


def state_values(
    table: OutcomeTable, policy: np.ndarray, gamma: float, steps: int | None, sweep: bool = True
) -> np.ndarray:
    """v(s) of `policy` (states, actions), over `steps` steps or, with None, to the end.

    A caller who has found sweeps too slow on this game can say not to `sweep`.
    """
    endless = np.zeros(table.n_states, dtype=bool)
    if steps is None and gamma == 1 and table.has_cycles:
        endless = may_never_finish(table, policy)
    v = None
    if sweep and steps is None and table.n_states > _FACTORISED_UP_TO:
        v = sweeps.values(table, policy, gamma, endless)
    if v is None:
        chain = chain_of(table, policy, gamma, endless)
        v = linear.to_the_end(chain) if steps is None else linear.within(chain, steps)
    return np.where(endless, -np.inf, v)


def cannot_finish(table: OutcomeTable, policy: np.ndarray) -> np.ndarray:
    """(states,) whether the policy has no way at all from there to the end."""
    return ways_to(table, policy.ravel()[table.pair] > 0, [END]) < 0


def may_never_finish(table: OutcomeTable, policy: np.ndarray) -> np.ndarray:
    """(states,) whether the policy can get from there to a state from which it cannot finish."""
    trapped = cannot_finish(table, policy)
    if not trapped.any():
        return trapped
    used = policy.ravel()[table.pair] > 0
    return trapped | (ways_to(table, used, np.flatnonzero(trapped)) >= 0)


def reachable(table: OutcomeTable, policy: np.ndarray, first: np.ndarray) -> np.ndarray:
    """(states,) whether the policy can get there, after a pair that `first` gives any chance."""
    used = ((policy > 0) | (first > 0)).ravel()[table.pair]
    starts = np.flatnonzero(first.any(axis=1))
    reached = graph.forward(table.first_of_state, table.next, used, starts)
    return np.bincount(reached, minlength=table.n_states) > 0


def visits(
    table: OutcomeTable,
    policy: np.ndarray,
    steps: int | None,
    first: np.ndarray | None = None,
    gamma: float = 1.0,
) -> tuple[np.ndarray, float]:
    """Expected visits to each (state, action), and the chance of not having ended by `steps`.

    `first` is the chance of each first pair; by default the game's start, then the policy. A visit
    at step t counts γ^t.
    """
    first = table.start[:, None] * policy if first is None else first
    arriving = first.ravel()[table.pair] * table.chance
    now = gamma * np.bincount(table.next + 1, arriving, table.n_states + 1)[1:]
    later, step = np.zeros(table.n_states), chain_of(table, policy, gamma).forward()
    for _ in range(min(steps or _LONGEST_VISIT_COUNT, LONGEST_FOLLOWED) - 1):
        if now.sum() < 1e-12:
            break
        later += now
        now = step(now)
    unfinished = float(now.sum()) if now.sum() >= 1e-12 else 0.0
    if unfinished and steps is None:
        endless = may_never_finish(table, policy) & (gamma == 1)
        if not now[endless].any():
            rest = linear.visits(chain_of(table, policy, gamma, endless), now)
            if np.all(rest > -1e-6):
                later, unfinished = later + np.where(rest > 1e-12, rest, 0), 0.0
    return first + later[:, None] * policy, unfinished


def look_alike_weights(
    table: OutcomeTable, policy: np.ndarray, first: np.ndarray | None = None
) -> np.ndarray:
    """(states, actions) how much each counts among the states that share its observation."""
    if len(table.entries) == table.n_states:  # none does, so there is no need to count visits
        return np.ones(table.legal.shape)
    return visits(table, policy, None, first)[0]


def by_observation(
    table: OutcomeTable, n_observations: int, values: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """`values` by state, averaged over the states that look alike. NaN where play never is."""
    weights = weights + 1e-30  # so that states with no weight at all count equally
    sums, totals = np.zeros((2, n_observations, *values.shape[1:]))
    np.add.at(totals, table.observed, weights)
    np.add.at(sums, table.observed, weights / totals[table.observed] * values)
    return np.where(totals > 0, sums, np.nan)


def chain_of(
    table: OutcomeTable, policy: np.ndarray, gamma: float, endless: np.ndarray | None = None
) -> linear.Chain:
    """Where `policy` goes. It stops at the `endless` states, which keeps the system regular."""
    chance = policy.ravel()[table.pair] * table.chance
    used = np.flatnonzero(chance)
    state, following, chance = table.state[used], table.next[used], chance[used]
    goes_on = following != END
    if endless is not None:
        goes_on &= ~endless[state]
    return linear.Chain(
        state[goes_on],
        following[goes_on],
        gamma * chance[goes_on],
        reward=np.bincount(state, chance * table.reward[used], table.n_states),
        ending=np.bincount(state, chance * np.where(goes_on, 1 - gamma, 1), table.n_states),
    )
