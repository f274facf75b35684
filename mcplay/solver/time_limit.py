"""Playing against a time limit with a table, which cannot see the clock.

The best action depends on the time that is left: a safe, slow way at first, and a dash at last.
A table has to settle on one. In a small game, branch and bound finds the best table of all. No
method is known that is always quick, so otherwise this searches: among the tables that are optimal
at some discount, which stands in for haste, and from the best of them by changing actions for as
long as the exact value rises.
"""

import math
from collections import deque
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mcplay.mdp.outcomes import END, OutcomeTable
from mcplay.mdp.policy import deterministic
from mcplay.solver import control, evaluation, linear, rounding

_EFFORT = 150_000_000  # outcomes × steps that each half of the search may follow
_FEWEST_TRIES, _MOST_TRIES = 4, 120
_FINEST = 0.02  # discounts whose horizons differ by less than this share are not told apart
_CLIMBS = 3  # from that many of the best tables
_PROOF_EFFORT = 20_000_000  # outcomes × steps that a proof may follow
_LEAST_OUTCOMES = 500  # fewer take as long


class Candidate(NamedTuple):
    value: float
    actions: np.ndarray  # (states,)
    proved: bool = False  # that no table is better


def best_table(
    table: OutcomeTable, gamma: float, limit: int, greedy: np.ndarray, ceiling: float
) -> Candidate:
    """`greedy` are the first actions of a player who sees the clock, who gets `ceiling`."""
    search = _Search(table, gamma, limit, rounding.tie(table, ceiling))
    found = [search.judge(greedy)]
    if found[0].value < ceiling - search.gain:
        if proved := search.branch_and_bound(found[0]):
            return proved
        for actions in _discounted_tables(table, limit, search.tries):
            found.append(search.judge(actions))
            if found[-1].value >= ceiling - search.gain:
                break
    found.sort(key=lambda candidate: -candidate.value)
    best = found[0]
    for candidate in found[:_CLIMBS]:
        if best.value < ceiling - search.gain:
            best = max(best, search.climb(candidate), key=lambda candidate: candidate.value)
    return best


def _discounted_tables(table: OutcomeTable, limit: int, tries: int) -> Iterator[np.ndarray]:
    """The tables that are optimal at some γ with no limit, each once.

    γ goes by its horizon 1 / (1 - γ). Where two horizons give different tables, there may be a
    third between them.
    """
    horizons = [
        min(limit * times, 1e9) + 1.0 for times in (1, 1 / 4, 4, 1 / 16, 1000, 1e-3 / limit)
    ]
    tables: dict[float, bytes] = {}
    waiting = deque(horizons)
    while waiting and len(tables) < tries:
        horizon = waiting.popleft()
        actions = control.to_the_end(table, 1 - 1 / horizon)[1]
        if actions.tobytes() not in tables.values():
            yield actions
        tables[horizon] = actions.tobytes()
        if not waiting:
            waiting += [
                math.sqrt(short * long)
                for short, long in pairwise(sorted(tables))
                if tables[short] != tables[long] and long > short * (1 + _FINEST)
            ]


class _Search:
    def __init__(self, table: OutcomeTable, gamma: float, limit: int, tie: float) -> None:
        self.table, self.gamma, self.limit = table, gamma, limit
        self.gain = tie / 10  # less is rounding
        affordable = _EFFORT // (
            max(len(table.pair), 2_000) * min(limit, evaluation.LONGEST_FOLLOWED)
        )
        self.tries = min(max(affordable, _FEWEST_TRIES), _MOST_TRIES)
        self.tries_left = min(affordable, 3 * _MOST_TRIES)
        self.tried: set[bytes] = set()

    def judge(self, actions: np.ndarray) -> Candidate:
        policy = deterministic(actions, self.table.n_actions)
        v = evaluation.state_values(self.table, policy, self.gamma, self.limit)
        return Candidate(evaluation.start_value(self.table, v), actions)

    def branch_and_bound(self, best: Candidate) -> Candidate | None:
        """No table beats a player who has the same actions to choose from, and sees the clock.

        So take actions away from that player, a state at a time, until they either do no better
        than `best` or have no use for the clock. None if that takes too long.
        """
        table = self.table
        affordable = _PROOF_EFFORT // (max(len(table.pair), _LEAST_OUTCOMES) * self.limit)
        if affordable < 2 * table.n_states:
            return None
        waiting = [table.legal]
        for _ in range(affordable):
            allowed = waiting.pop()
            value, q = self._with_a_clock(allowed)
            if value > best.value + self.gain:
                losses = np.where(allowed, self._losses(q), np.inf)
                actions, least = losses.argmin(axis=1), losses.min(axis=1)
                if least.max() <= self.gain:
                    best = max(best, self.judge(actions), key=lambda candidate: candidate.value)
                if value > best.value + self.gain and least.max() > 0:
                    state = least.argmax()
                    keeps, drops = allowed.copy(), allowed.copy()
                    keeps[state] = np.arange(table.n_actions) == actions[state]
                    drops[state, actions[state]] = False
                    waiting += [drops, keeps]
            if not waiting:
                return best._replace(proved=True)
        return None

    def _with_a_clock(self, allowed: np.ndarray) -> tuple[float, np.ndarray]:
        """The best value among the `allowed` actions, and its Q as (times, states, actions)."""
        table, ahead = self.table, _ahead(self.table, self.gamma)
        reward = np.where(allowed, _rewards(table), -np.inf)
        q, v = np.empty((self.limit, *allowed.shape)), np.zeros(table.n_states)
        for t in reversed(range(self.limit)):
            q[t] = reward + ahead(v).reshape(allowed.shape)
            v = q[t].max(axis=1)
        return evaluation.start_value(table, v), q

    def _losses(self, q: np.ndarray) -> np.ndarray:
        """(states, actions) what keeping to an action would lose, whenever play is there."""
        table, actions = self.table, q.argmax(axis=2)
        taken = table.pair % table.n_actions == actions[:, table.state]
        chances = self.gamma * table.chance * taken
        there = [table.start]
        for chance in chances[:-1]:
            moving = there[-1][table.state] * chance
            there.append(np.bincount(table.next - END, moving, table.n_states + 1)[1:])
        gaps = np.where(np.isfinite(q), q.max(axis=2, keepdims=True) - q, 0)
        # Other times count a little, as an action that ties may lead to them.
        return np.einsum("ts,tsa->sa", np.array(there) + 1e-30, gaps)

    def climb(self, best: Candidate) -> Candidate:
        while self.tries_left > 0 and best.actions.tobytes() not in self.tried:
            self.tried.add(best.actions.tobytes())
            self.tries_left -= 4  # what finding the changes costs
            for actions in self._changes(best.actions):
                if self.tries_left <= 0:
                    break
                self.tries_left -= 1
                if (changed := self.judge(actions)).value > best.value + self.gain:
                    best = changed
                    break
        return best

    def _changes(self, actions: np.ndarray) -> Iterator[np.ndarray]:
        """Tables that promise more: with every change that does, with fewer, then one by one."""
        policy = deterministic(actions, self.table.n_actions)
        q, _ = timed_q(self.table, self.gamma, self.limit, actions, policy)
        gains = q - np.take_along_axis(q, actions[:, None], axis=1)
        states = np.argsort(-gains.max(axis=1), kind="stable")
        count = promising = int((gains.max(axis=1) > self.gain).sum())
        while count > 1:
            changed = actions.copy()
            changed[states[:count]] = gains[states[:count]].argmax(axis=1)
            yield changed
            count //= 2
        for state in states[:promising]:
            for action in np.flatnonzero(gains[state] > self.gain):
                changed = actions.copy()
                changed[state] = action
                yield changed


def timed_q(
    table: OutcomeTable,
    gamma: float,
    limit: int,
    actions: np.ndarray,
    policy: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Σ_t d_t(s) q_t(s, a) as (states, actions), and Σ_t d_t(s) as (states,).

    d_t is γ^t times the chance that `policy` is in s at step t. q_t is the value of taking a, and
    then `actions` for the rest of the time.
    """
    ahead, shape = _ahead(table, gamma), table.legal.shape
    playing = evaluation.chain_of(table, policy, gamma)
    step = playing.forward()
    chain = evaluation.chain_of(table, deterministic(actions, table.n_actions), gamma)
    now, q, met = table.start, np.zeros(shape), np.zeros(table.n_states)
    followed = min(limit, evaluation.LONGEST_FOLLOWED)
    if followed < limit:  # so far from the limit, one moment is like another
        met = linear.within(playing.reversed(now), limit - followed)
        q = met[:, None] * ahead(linear.within(chain, limit - 1)).reshape(shape)
        now = now + step(met) - met
        now = np.where(now > rounding.ROUNDING * met, now, 0)
    for v in _countdown(chain, followed) if now.any() else ():
        q += now[:, None] * ahead(v).reshape(shape)
        met += now
        now = step(now)
        if not now.any():
            break
    return np.where(table.legal, q + met[:, None] * _rewards(table), -np.inf), met


def _ahead(table: OutcomeTable, gamma: float) -> linear.Product:
    """v → (pairs,) the discounted value of what follows each pair."""
    goes_on = table.next != END
    entries = table.pair[goes_on], table.next[goes_on], gamma * table.chance[goes_on]
    return linear.product(*entries, (table.legal.size, table.n_states))


def _rewards(table: OutcomeTable) -> np.ndarray:
    """(states, actions) the expected reward."""
    sums = np.bincount(table.pair, table.chance * table.reward, table.legal.size)
    return sums.reshape(table.legal.shape)


def usual_q(table: OutcomeTable, gamma: float, limit: int, actions: np.ndarray) -> np.ndarray:
    """(states, actions) the table's own Q, with the time that it usually has left in each state.

    Where it never goes, that is all of the time.
    """
    policy = deterministic(actions, table.n_actions)
    q, met = timed_q(table, gamma, limit, actions, policy)
    later = evaluation.state_values(table, policy, gamma, limit - 1)
    at_first = evaluation.action_values(table, later, gamma)
    return np.divide(q, met[:, None], out=at_first, where=met[:, None] > 1e-100)


def _countdown(chain: linear.Chain, steps: int) -> Iterator[np.ndarray]:
    """The values with steps - 1, …, 1, 0 to go.

    They can only be found in the other order. To hold √steps of them and not all, each block is
    found a second time from its first.
    """
    ahead, stride = chain.backward(), math.isqrt(steps)

    def block(v: np.ndarray, count: int) -> list[np.ndarray]:
        found = [v]
        for _ in range(count):
            found.append(chain.reward + ahead(found[-1]))
        return found

    firsts = {0: np.zeros(len(chain.reward))}
    for k in range(stride, steps, stride):
        firsts[k] = block(firsts[k - stride], stride)[-1]
    for k, v in reversed(firsts.items()):
        yield from reversed(block(v, min(stride, steps - k) - 1))
