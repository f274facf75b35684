"""What a rule book would say of a game. The defaults follow from this, never from a solution."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from mcplay.games.table import END, OutcomeTable

_MANY_STEPS = 10  # a penalty is heavy if it costs as much as this many ordinary steps
_SOON = 30  # steps
_FARTHEST = 5_000  # the search for a game's width stops here


@dataclass(frozen=True)
class Traits:
    actions: int
    pairs: int  # of a state and an action that is legal there
    width: int  # the steps from a start to the farthest state, by the shortest way
    brief: bool  # whether episodes soon end however they are played: they can hardly loop
    random: bool  # whether a move can have more than one result
    varied: bool  # whether the same policy can have different episodes
    step_cost: float  # of an ordinary step; 0 if steps are free, or if any pays
    prize: float  # the highest reward, or 0 if none is positive
    heavy_penalty: bool  # whether one step can cost as much as many
    fatal_penalty: bool  # whether such a step can end the episode
    endings_differ: bool  # whether it matters how an episode ends
    long_odds: bool  # whether it is a short game of bets, none likelier to win the prize than not

    @property
    def perilous(self) -> bool:
        """Whether bad luck can cost as much as many steps, as on a slippery cliff."""
        return self.random and self.heavy_penalty and self.step_cost > 0


@lru_cache(maxsize=16)
def traits_of(table: OutcomeTable) -> Traits:
    ends = table.next == END
    on_the_way, at_the_end = table.reward[~ends], table.reward[ends]
    costs = len(on_the_way) and on_the_way.max() <= 0
    step_cost = abs(float(np.median(on_the_way))) if costs else 0.0
    heavy = (table.reward < 0) & (table.reward <= -_MANY_STEPS * step_cost)
    pairs = int(table.legal.sum())
    random = len(table.pair) > pairs
    width = _width(table)
    return Traits(
        actions=table.n_actions,
        pairs=pairs,
        width=width,
        brief=not table.has_cycles or (width < _SOON and _chance_to_last(table) < 0.01),
        random=random,
        varied=random or int(np.count_nonzero(table.start)) > 1,
        step_cost=step_cost,
        prize=max(float(table.reward.max()), 0.0),
        heavy_penalty=bool(heavy.any()),
        fatal_penalty=bool(heavy[ends].any()),
        endings_differ=len(np.unique(at_the_end)) > 1,
        long_odds=width <= _MANY_STEPS and _has_long_odds(table),
    )


def _has_long_odds(table: OutcomeTable) -> bool:
    """The game can be ended from anywhere and lost by bad luck, and no move is likely to win it."""
    ends = table.next == END
    wins = ends & (table.reward == table.reward.max()) & (table.reward > 0)
    best_chance = np.bincount(table.pair, table.chance * wins).max()
    can_end = np.bincount(table.state, ends) > 0
    can_lose = (ends & ~wins & (table.chance < 1)).any()
    steps_are_free = not table.reward[~ends].any()
    return bool(0 < best_chance <= 0.5 and can_end.all() and can_lose and steps_are_free)


def _chance_to_last(table: OutcomeTable) -> float:
    """The highest chance that any way of playing has of outlasting `_SOON` steps, from anywhere."""
    lasts = np.append(np.ones(table.n_states), 0)  # the last is for END
    for _ in range(_SOON):
        by_pair = np.bincount(table.pair, table.chance * lasts[table.next], table.legal.size)
        lasts[:-1] = by_pair.reshape(table.legal.shape).max(axis=1)
    return float(lasts.max())


def _width(table: OutcomeTable) -> int:
    first = table.first_outcome[:: table.n_actions]  # of each state's outcomes
    seen = np.append(table.start > 0, True)  # the last is for END
    newest, width = np.flatnonzero(table.start), 0
    while len(newest) and width < _FARTHEST:
        sizes = first[newest + 1] - first[newest]
        outcomes = np.arange(sizes.sum()) + np.repeat(first[newest] - sizes.cumsum() + sizes, sizes)
        following = table.next[outcomes]
        newest = np.unique(following[~seen[following]])
        seen[newest] = True
        width += 1
    return width
