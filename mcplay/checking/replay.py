"""What the two compiled replays share: their arrays, the update, and the look at what is greedy.

A table is flat here: V by state, or Q by state × actions + action.
"""

from typing import NamedTuple

import numpy as np

from mcplay.checking.variants import Algorithm, StepSize
from mcplay.compiling import inlined

BEHAVIOR, TARGET = 0, 1  # the two policies that ask, at each step, which action is greedy
ROUNDING, TIE = 1, 2  # what the answer can hang on
BEST, WORST = -1, -2  # in place of an action's number


class Played(NamedTuple):
    """`Episodes`, with what the policies say of each step. What is not known is empty."""

    states: np.ndarray
    actions: np.ndarray
    rewards: np.ndarray
    bounds: np.ndarray
    last_states: np.ndarray
    cut: np.ndarray  # for each episode, whether it stopped before its end
    target: np.ndarray  # π(A | S)
    behavior: np.ndarray  # b(A | S)
    epsilon: np.ndarray
    chosen: np.ndarray  # the episodes to replay
    ordinals: np.ndarray  # for each of those, how many had been learned from before it
    drawn: np.ndarray  # for each episode, a guess at the action that was drawn and not played


class Numbers(NamedTuple):
    gamma: float
    alpha: np.ndarray  # by an episode's number or an entry's count; the last goes on
    width: int  # entries for each state: the number of actions for Q, and 1 for V
    single: bool  # whether the table is kept in single precision
    watch: bool  # whether to note at each step if the action was greedy


class Replayed(NamedTuple):
    """The table that a replay builds. One element for each entry, unless it says otherwise."""

    q: np.ndarray
    updates: np.ndarray
    weight: np.ndarray  # the book's C
    left: np.ndarray  # the share of the initial value that is still in q
    size: np.ndarray  # q as it would be if no return were negative: rounding errors go with it
    seen_in: np.ndarray  # the last pass over an episode that visited it
    seen_at: np.ndarray  # the step of that visit
    action_seen_in: np.ndarray  # for each action
    trace: np.ndarray
    traced: np.ndarray  # begins with the entries whose trace is not 0
    state_count: np.ndarray  # for each state
    legal: np.ndarray
    theirs: np.ndarray
    likeness: np.ndarray  # of q to theirs, from 0 to 4


class Log(NamedTuple):
    """One element for each step, except where it says otherwise."""

    g: np.ndarray  # the return, or the target
    w: np.ndarray
    entry: np.ndarray  # the one that was updated, or -1
    best: np.ndarray  # how many actions were best: negative if not the one taken, 0 if unknown
    tried: np.ndarray  # whether every action of the state had been learned from
    chance: np.ndarray  # the behaviour's, for the action taken
    aim: np.ndarray  # the greedy target's, as it was when the action was taken
    close: np.ndarray  # (steps, 2) what the greedy action hung on, or 0
    flipped: np.ndarray  # (steps, 2) where to settle that the other way
    likeness: np.ndarray  # for each replayed episode, of the whole table once it is learned from


@inlined
def update(
    t: int, left: float, number: int, how: Algorithm, numbers: Numbers, table: Replayed, log: Log
) -> int:
    """Move one entry towards step t's target, which has the share `left` of the initial value.

    Gives how much more like theirs the entry has become.
    """
    entry, g, w = log.entry[t], log.g[t], log.w[t]
    if entry < 0 or w == 0 or how.step == StepSize.NONE:
        log.entry[t] = -1
        return 0
    table.updates[entry] += 1
    if how.step != StepSize.COUNTED_IN_PLAY:
        table.weight[entry] += w

    rate = step_size(entry, w, number, how, numbers, table)
    kept = 1 - rate
    if how.step == StepSize.SUM or how.step == StepSize.ALPHA_ADDED:
        kept = 1.0
    elif how.step == StepSize.ALPHA_ASSIGNED:
        kept = -rate
    table.size[entry] = abs(kept) * table.size[entry] + rate * abs(g)
    table.left[entry] = kept * table.left[entry] + rate * left
    q = table.q[entry]
    # Written as people write it, since rounding decides the ties of off-policy control.
    q = q + rate * (g - q) if kept == 1 - rate else kept * q + rate * g
    return store(entry, q, how, numbers, table)


@inlined
def store(entry: int, q: float, how: Algorithm, numbers: Numbers, table: Replayed) -> int:
    """Gives how much more like theirs the entry has become."""
    if how.whole_numbers:
        q = np.trunc(q)
    table.q[entry] = np.float64(np.float32(q)) if numbers.single else q
    if abs(table.left[entry]) < 1e-30:  # sums with the very smallest floats are slow
        table.left[entry] = 0

    gap, scale = abs(q - table.theirs[entry]), table.size[entry]
    before = table.likeness[entry]
    table.likeness[entry] = (
        int(gap <= 1e-3 * scale)
        + int(gap <= 1e-5 * scale)
        + int(gap <= 1e-7 * scale)
        + int(gap <= 1e-12 * scale)
    )
    return table.likeness[entry] - before


@inlined
def step_size(
    entry: int, w: float, number: int, how: Algorithm, numbers: Numbers, table: Replayed
) -> float:
    if how.step == StepSize.AVERAGE or how.step == StepSize.COUNTED_IN_PLAY:
        return w / table.weight[entry]
    if how.step == StepSize.ALPHA_BY_COUNT:
        return w * numbers.alpha[min(table.updates[entry], len(numbers.alpha)) - 1]
    alpha = numbers.alpha[min(number, len(numbers.alpha) - 1)]
    if how.step in (StepSize.ALPHA, StepSize.ALPHA_ADDED, StepSize.ALPHA_ASSIGNED):
        return w * alpha
    if how.step == StepSize.ALPHA_SWAPPED:
        return w * (1 - alpha)
    if how.step == StepSize.COUNT_FROM_ONE:
        return w / (table.weight[entry] + 1)
    if how.step == StepSize.COUNT_LATE:
        return w / max(table.weight[entry] - w, w)
    if how.step == StepSize.COUNT_LATE_FROM_ZERO:
        return w / (table.weight[entry] - w) if table.updates[entry] > 1 else 0.0
    if how.step == StepSize.COUNT_OF_STATE:
        table.state_count[entry // numbers.width] += w
        return w / table.state_count[entry // numbers.width]
    if how.step == StepSize.COUNT_OF_EPISODES:
        return w / (number + 1)
    if how.step == StepSize.WEIGHT_OVER_COUNT:
        return w / table.updates[entry]
    return 0.5 if how.step == StepSize.HALF else 1.0


@inlined
def note_greedy(t: int, played: Played, numbers: Numbers, table: Replayed, log: Log) -> int:
    """Hold step t's action against the table as it stands. Gives a hash of the best actions."""
    row = played.states[t] * numbers.width
    floor = table.q[best_entry(row, numbers, table)] - 1e-6 * row_size(row, numbers, table)
    best, which, tried = 0, 0, True
    for entry in range(row, row + numbers.width):
        if table.legal[entry]:
            best += table.q[entry] >= floor
            which = 3 * which + (table.q[entry] >= floor)
            tried &= table.updates[entry] > 0
    log.best[t] = best if table.q[row + played.actions[t]] >= floor else -best
    log.tried[t] = tried
    return which


@inlined
def row_size(row: int, numbers: Numbers, table: Replayed) -> float:
    size = 0.0
    for entry in range(row, row + numbers.width):
        if table.updates[entry] > 0:
            size = max(size, table.size[entry])
    return size


@inlined
def best_entry(row: int, numbers: Numbers, table: Replayed, sign: float = 1.0) -> int:
    """The first of the best in the state that begins at `row`. With a `sign` of -1, the worst."""
    best = row
    for entry in range(row + 1, row + numbers.width):
        better = sign * table.q[entry] > sign * table.q[best]
        if table.legal[entry] and (better or not table.legal[best]):
            best = entry
    return best
