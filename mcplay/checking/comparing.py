"""How near a replayed table is to someone's own, entry by entry, as one compiled loop."""

from typing import NamedTuple

import numpy as np

from mcplay.checking.replay import Replayed
from mcplay.compiling import compiled, inlined

SINGLE, DOUBLE = float(np.finfo(np.float32).eps), float(np.finfo(np.float64).eps)
_GUARD = 2e-5  # as in sum / (count + 1e-5), to avoid dividing by 0


class Theirs(NamedTuple):
    """What is the same for every replay. An array has one element for each entry."""

    values: np.ndarray
    visited: np.ndarray
    ignored: np.ndarray  # those that right code may leave alone
    single: bool
    largest_reward: float
    most_size: float  # of a value, beyond which a replay has blown up


class Allowance(NamedTuple):
    """What one replay may be off by."""

    judged: np.ndarray
    start: np.ndarray  # the initial values
    spread: float  # how far off those may be
    slack: np.ndarray  # for draws that were not recorded
    remembered: float  # the most updates whose rounding errors an entry keeps
    horizon: float
    bootstraps: bool


@compiled
def compare(table: Replayed, theirs: Theirs, allowed: Allowance, differs: np.ndarray) -> tuple:
    """Marks the entries that cannot have been made as `table` was. Gives a `Fit`'s figures."""
    wrong, updated, pinned, counted = 0, 0, 0, 0
    moved, ignores = False, False
    squares, distance = 0.0, 0.0
    for entry in range(len(differs)):
        is_updated = table.updates[entry] > 0
        differs[entry] = allowed.judged[entry] and not _agrees(entry, table, theirs, allowed)
        moved |= is_updated and table.q[entry] != allowed.start[entry]
        ignores |= differs[entry] and theirs.ignored[entry]
        if theirs.ignored[entry] or not allowed.judged[entry] or not (is_updated or differs[entry]):
            continue

        # The size of a replay that blows up must not make its errors look small.
        size = min(table.size[entry], theirs.most_size) if differs[entry] else table.size[entry]
        size = max(size, theirs.largest_reward)
        value = 0.0 if np.isnan(theirs.values[entry]) else theirs.values[entry]
        gap = abs(table.q[entry] - value) / size
        if np.isnan(gap):
            gap = 1.0 if differs[entry] else 0.0
        gap = min(gap, 1.0)
        wrong += differs[entry]
        counted += 1
        squares += gap**2
        if is_updated:
            updated += 1
            distance += np.log(gap + (SINGLE if theirs.single else 1e-12))
            pinned += abs(table.left[entry]) * allowed.spread <= 0.01 * size
    return wrong, updated, moved, np.sqrt(squares / max(counted, 1)), distance, pinned, ignores


@inlined
def _agrees(entry: int, table: Replayed, theirs: Theirs, allowed: Allowance) -> bool:
    value, q, updates = theirs.values[entry], table.q[entry], table.updates[entry]
    if updates == 0 and (value == 0 or not np.isfinite(value) or not theirs.visited[entry]):
        return True
    if not np.isfinite(value):
        return q == 0 or not np.isfinite(q)

    # Rounding errors pile up over an entry's updates, and over the steps of a return. Even a
    # table of doubles may have been worked out from rewards or sums in single precision.
    sums = min(updates, allowed.remembered) + allowed.horizon
    piled = sums / 4 if theirs.single else np.sqrt(sums)
    share = SINGLE * (16 + piled) + _GUARD / max(updates, 1)
    size = table.size[entry]
    if allowed.bootstraps:  # a replay that blows up must not excuse every table
        size = min(size, theirs.most_size)
    room = share * max(size, theirs.largest_reward) + allowed.slack[entry]
    room += 2 * (SINGLE if theirs.single else DOUBLE) * abs(allowed.start[entry])
    room += abs(table.left[entry]) * allowed.spread
    return abs(q - value) <= (room if np.isfinite(room) else 0.0)
