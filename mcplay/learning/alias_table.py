"""Alias tables (Walker's method), from which an outcome is drawn in constant time."""

from functools import lru_cache

import numpy as np

from mcplay.lazy_compiling import Loop
from mcplay.learning.kernel_inputs import OUTCOME, AliasTable
from mcplay.mdp.outcomes import END, OutcomeTable


@lru_cache(maxsize=16)
def alias_table_for(table: OutcomeTable) -> AliasTable:
    starts = np.flatnonzero(table.start)
    chance = np.append(table.chance, table.start[starts])
    first = np.append(table.first_outcome, len(chance))
    following = np.append(table.next, starts)

    sizes = np.diff(first)  # 0 for an illegal action
    keep = chance * np.repeat(sizes / np.add.reduceat(chance, first[:-1]), sizes)
    alias = np.arange(len(chance))
    uneven = (np.maximum.reduceat(keep, first[:-1]) > 1 + 1e-12) & (sizes > 0)
    stacks = np.empty((2, sizes.max()), np.int64)
    _level(np.flatnonzero(uneven), first, keep, alias, *stacks, steps=2 * int(sizes[uneven].sum()))

    drawn = np.empty(len(chance), OUTCOME)
    drawn["keep"], drawn["alias"] = np.minimum(keep * 2**32, 2**32 - 1), alias
    drawn["next"], drawn["seen"] = following, np.append(table.observed, END)[following]
    drawn["reward"] = np.append(table.reward, np.zeros(len(starts)))

    legal = np.ones((0 if table.legal.all() else table.observed.max() + 1, table.n_actions), bool)
    if len(legal):
        legal[table.observed] = table.legal
    return AliasTable(
        first=first.astype(np.uint32),
        outcomes=drawn,
        n_actions=int(table.n_actions),
        certain=bool(sizes[:-1].max() == 1),
        observed=table.observed.astype(np.int32),
        entries=np.array(list(table.entries.values()), np.int32),
        n_choices=legal.sum(axis=1, dtype=np.int32),
        choices=np.argsort(~legal, axis=1, kind="stable").astype(np.int32),
    )


@Loop
def _level(
    rows: np.ndarray,
    first: np.ndarray,
    heights: np.ndarray,
    donors: np.ndarray,
    short: np.ndarray,
    tall: np.ndarray,
) -> None:
    """In each row, top up each column that is below 1 from one that is above it.

    `short` and `tall` are room for two stacks of columns.
    """
    for row in rows:
        n_short = n_tall = 0
        for column in range(first[row], first[row + 1]):
            if heights[column] < 1:
                short[n_short], n_short = column, n_short + 1
            else:
                tall[n_tall], n_tall = column, n_tall + 1
        while n_short and n_tall:
            low, high = short[n_short - 1], tall[n_tall - 1]
            donors[low] = high
            heights[high] -= 1 - heights[low]
            if heights[high] < 1:
                short[n_short - 1], n_tall = high, n_tall - 1
            else:
                n_short -= 1
