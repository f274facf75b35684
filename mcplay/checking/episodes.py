"""Recorded episodes, and which of them a person's code may have learned from."""

import enum
import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mcplay.words import plural

MOST_STEPS = 20_000_000
UNKNOWN = -1  # an observation outside the space, as a bust total may be
SHORTEST_LIMIT = 5  # steps, for the longest episodes to look as if a limit had ended them
_FEWEST = 10  # episodes; some table or other is right for any one or two
_MOST_SOURCES = 6
_NO_CHANCE = 3  # episodes; one or two random starts may fall where the last game ended


class Ending(enum.IntEnum):
    TERMINATED = 0
    TRUNCATED = 1
    LEFT = 2  # the person's code stopped stepping


@dataclass(frozen=True, eq=False)
class Episodes:
    """Episode e is steps `bounds[e]` to `bounds[e + 1]`. Spaces number the states and actions."""

    states: np.ndarray  # (steps,)
    actions: np.ndarray  # (steps,)
    rewards: np.ndarray  # (steps,)
    lengths: np.ndarray  # (episodes,)
    last_states: np.ndarray  # (episodes,) where each ended
    endings: np.ndarray  # (episodes,)
    sources: np.ndarray  # (episodes,) alike for those that the same lines of code played

    def __len__(self) -> int:
        return len(self.lengths)

    @cached_property
    def bounds(self) -> np.ndarray:
        return np.concatenate([[0], np.cumsum(self.lengths)])

    @cached_property
    def episode_of(self) -> np.ndarray:
        """(steps,) the episode that each step is in."""
        return np.repeat(np.arange(len(self)), self.lengths)

    @cached_property
    def following(self) -> np.ndarray:
        """(steps,) the state that each step led to."""
        following = np.roll(self.states, -1)
        following[self.bounds[1:] - 1] = self.last_states
        return following

    @cached_property
    def moves(self) -> tuple[np.ndarray, np.ndarray]:
        """The two states of each distinct move."""
        known = self.following != UNKNOWN
        moves = np.unique((self.states[known].astype(np.int64) << 32) + self.following[known])
        return moves >> 32, moves % 2**32

    @cached_property
    def totals(self) -> np.ndarray:
        """(episodes,) the sum of each one's rewards."""
        return np.add.reduceat(self.rewards, self.bounds[:-1])

    @cached_property
    def longest(self) -> int:
        return int(self.lengths.max())

    def steps_of(self, chosen: np.ndarray) -> np.ndarray:
        """The steps of the `chosen` episodes."""
        wanted = np.zeros(len(self), bool)
        wanted[chosen] = True
        return np.flatnonzero(wanted[self.episode_of])


def parted_at_limits(played: Episodes) -> Episodes:
    """Undo the joins that a loop's limit on the steps gives away.

    With no reset, an episode that is cut short in the state where the next begins is recorded as
    one with it. If the other cuts from the same lines come after so many steps, so did that one.
    """
    cuts, joins = _visible_cuts(played), np.zeros(len(played.states), bool)
    positions, at_a_start = _positions(played)
    for source in np.unique(played.sources[cuts]):
        lengths = played.lengths[cuts & (played.sources == source)]
        limit, own = lengths.min(), played.sources[played.episode_of] == source
        due = own & (positions > 0) & (positions % limit == 0)
        if limit > 1 and not (lengths % limit).any() and at_a_start[due].all():
            joins |= due

    firsts = np.flatnonzero(joins | (positions == 0))
    lengths, whole = np.diff(firsts, append=len(joins)), played.episode_of[firsts]
    following = (firsts + lengths) % len(joins)
    parted = joins[following]
    return replace(
        played,
        lengths=lengths,
        last_states=np.where(parted, played.states[following], played.last_states[whole]),
        endings=np.where(parted, np.int8(Ending.LEFT), played.endings[whole]),
        sources=played.sources[whole],
    )


def may_be_joined(played: Episodes) -> bool:
    """Whether episodes with no reset between them could hide a cut that nothing gives away."""
    positions, at_a_start = _positions(played)
    if _visible_cuts(played).any():
        return bool(at_a_start[positions > 0].any())
    # Then every episode that reached the limit was joined to the next.
    reached = np.bincount(positions)
    return bool((np.bincount(positions, at_a_start) == reached)[SHORTEST_LIMIT:].any())


def played_past_the_end(played: Episodes) -> int:
    """How many episodes go on from the end of the one before, in a state where no other begins."""
    starts = played.states[played.bounds[:-1]]
    goes_on = (starts[1:] == played.last_states[:-1]) & (played.endings[:-1] == Ending.TERMINATED)
    others = starts[np.append(True, ~goes_on)]
    count = int((~np.isin(starts, others)).sum())
    return count if count >= _NO_CHANCE else 0


def _visible_cuts(played: Episodes) -> np.ndarray:
    """(episodes,) those that stopped where play can go on. The last may only be under way."""
    cuts = (played.endings != Ending.TERMINATED) & np.isin(played.last_states, played.states)
    cuts[-1] = False
    return cuts


def _positions(played: Episodes) -> tuple[np.ndarray, np.ndarray]:
    """(steps,) how far each is into its episode, and whether some episode began in its state."""
    positions = np.arange(len(played.states)) - played.bounds[played.episode_of]
    return positions, np.isin(played.states, played.states[played.bounds[:-1]])


@dataclass(frozen=True, eq=False)
class Selection:
    """Episodes that a table may have come from, and a sentence on why the others are left out."""

    chosen: np.ndarray
    why: str = ""
    likely: bool = True

    def first(self, count: int) -> "Selection":
        later = plural(len(self.chosen) - count, "episode")
        why = f"Your table did not change in the last {later}, as when a policy is being tested."
        return Selection(self.chosen[:count], f"{self.why} {why}".strip(), likely=False)


def is_enough(count: int, total: int) -> bool:
    """Whether `count` episodes may be cut from `total` with no other sign of a boundary."""
    return count >= min(_FEWEST, total / 2)


def selections(episodes: Episodes) -> list[Selection]:
    """Every choice of episodes that right code might make, the likeliest first."""
    found: dict[bytes, Selection] = {}
    for group in _groups(episodes):
        for selection in (group, *_without_unfinished(episodes, group)):
            if len(selection.chosen):
                found.setdefault(selection.chosen.tobytes(), selection)
    return list(found.values())


def _groups(episodes: Episodes) -> Iterator[Selection]:
    """One environment often serves a demonstration, several trainings and their tests."""
    everything = np.arange(len(episodes))
    yield Selection(everything)

    sources, counts = np.unique(episodes.sources, return_counts=True)
    largest = sources[np.argsort(-counts, kind="stable")][:_MOST_SOURCES].tolist()
    alone = [[source] for source in largest]
    together = [
        *(list(pair) for pair in itertools.combinations(largest[:4], 2)),
        *([other for other in sources.tolist() if other != source] for source in largest),
        *(sources[first:].tolist() for first in range(len(sources))[-_MOST_SOURCES:]),
    ]
    for rank, group in enumerate(alone + together):
        chosen = everything[np.isin(episodes.sources, group)]
        others = plural(len(episodes) - len(chosen), "episode")
        why = f"Left out {others} that other lines of your code played."
        yield Selection(chosen, why, rank < min(3, len(alone)))

    # A loop over settings trains several times from the same line.
    main = everything[episodes.sources == largest[0]]
    for parts in range(2, 11):
        if len(main) % parts == 0 and is_enough(len(main) // parts, len(main)):
            size = len(main) // parts
            why = f"Your table comes from the last of {parts} runs of {plural(size, 'episode')}."
            yield Selection(main[-size:], why, False)


def _without_unfinished(episodes: Episodes, group: Selection) -> Iterator[Selection]:
    endings = episodes.endings[group.chosen]
    last = np.arange(len(endings)) == len(endings) - 1
    for dropped in (last & (endings == Ending.LEFT), endings == Ending.LEFT, endings > 0):
        if dropped.any():
            why = f"Left out {plural(int(dropped.sum()), 'episode')} that did not reach an end."
            yield Selection(group.chosen[~dropped], f"{group.why} {why}".strip(), group.likely)
