"""Alias tables (Walker's method), from which an outcome is drawn in constant time."""

from functools import lru_cache

import numpy as np

from mcplay.games.table import END, OutcomeTable
from mcplay.learning.kernel_inputs import OUTCOME, AliasTable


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
    for row in np.flatnonzero(uneven):
        outcomes = slice(first[row], first[row + 1])
        keep[outcomes], donors = _level(keep[outcomes].tolist())
        alias[outcomes] = np.add(donors, first[row])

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
        certain=bool(sizes[:-1].max() == 1),
        observed=table.observed.astype(np.int32),
        entries=np.array(list(table.entries.values()), np.int32),
        n_choices=legal.sum(axis=1, dtype=np.int32),
        choices=np.argsort(~legal, axis=1, kind="stable").astype(np.int32),
    )


def _level(heights: list[float]) -> tuple[list[float], list[int]]:
    """Top up each column that is below 1 from one that is above it."""
    donors = list(range(len(heights)))
    short = [i for i, height in enumerate(heights) if height < 1]
    tall = [i for i, height in enumerate(heights) if height >= 1]
    while short and tall:
        low, high = short.pop(), tall.pop()
        donors[low] = high
        heights[high] -= 1 - heights[low]
        (short if heights[high] < 1 else tall).append(high)
    return heights, donors
