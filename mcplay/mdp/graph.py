"""Searches along a table's outcomes.

`first` (states + 1,) is where each state's outcomes begin, `following` (outcomes,) where they lead,
and `used` (outcomes,) whether a search may take them. The end is -1, so an array that has an entry
for it has one more than there are states.
"""

import numpy as np

from mcplay.lazy_compiling import Loop

_NEW, _OPEN = -1, -2


def forward(
    first: np.ndarray, following: np.ndarray, used: np.ndarray, starts: np.ndarray
) -> np.ndarray:
    """The states that can be reached from `starts`, nearest first."""
    queue, seen = np.empty(len(first), np.int64), np.zeros(len(first), bool)
    queue[: len(starts)], seen[starts], seen[-1] = starts, True, True
    return queue[: _forward(first, following, used, seen, queue, len(starts), steps=len(used))]


@Loop
def _forward(
    first: np.ndarray,
    following: np.ndarray,
    used: np.ndarray,
    seen: np.ndarray,
    queue: np.ndarray,
    queued: int,
) -> int:
    done = 0
    while done < queued:
        state = queue[done]
        done += 1
        for i in range(first[state], first[state + 1]):
            if used[i] and not seen[following[i]]:
                seen[following[i]] = True
                queue[queued] = following[i]
                queued += 1
    return queued


def backward(
    first: np.ndarray, following: np.ndarray, used: np.ndarray, goals: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The states that lead to a goal, nearest first, and (states,) the outcome to take, or -1."""
    n = len(first) - 1
    latest, links = np.full(n + 1, -1), np.empty(3 * len(used), np.int32)
    _link_arrivals(first, following, used, latest, np.full(n + 1, -1), links, steps=len(used))
    queue, way = np.empty(len(goals) + n, np.int64), np.full(n, -1)
    queue[: len(goals)] = goals
    queued = _backward(latest, links, way, queue, len(goals), steps=len(used) // 2)
    return queue[len(goals) : queued], way


@Loop
def _link_arrivals(
    first: np.ndarray,
    following: np.ndarray,
    used: np.ndarray,
    latest: np.ndarray,
    came_from: np.ndarray,
    links: np.ndarray,
) -> None:
    """List who arrives at each state. A link is (state, outcome, where the next link is)."""
    free = 0
    for state in range(len(first) - 2, -1, -1):
        for i in range(first[state], first[state + 1]):
            there = following[i]
            if used[i] and came_from[there] != state:
                links[free], links[free + 1], links[free + 2] = state, i, latest[there]
                came_from[there], latest[there] = state, free
                free += 3


@Loop
def _backward(
    latest: np.ndarray, links: np.ndarray, way: np.ndarray, queue: np.ndarray, queued: int
) -> int:
    done = 0
    while done < queued:
        link = latest[queue[done]]
        done += 1
        while link >= 0:
            state = links[link]
            if way[state] < 0:
                way[state] = links[link + 1]
                queue[queued] = state
                queued += 1
            link = links[link + 2]
    return queued


def from_the_last(
    first: np.ndarray, following: np.ndarray, used: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """As `backward` from the end, for the states that a few passes from last to first can find.

    That is all of them where play mostly moves on, and it needs no list of arrivals. Passes go on
    for as long as each finds half of the states that are left.
    """
    n = len(first) - 1
    queue, way = np.empty(n, np.int64), np.append(np.full(n, -1), 0)
    return queue[: _from_the_last(first, following, used, way, queue, steps=len(used))], way[:-1]


@Loop
def _from_the_last(
    first: np.ndarray, following: np.ndarray, used: np.ndarray, way: np.ndarray, queue: np.ndarray
) -> int:
    queued, left = 0, 2 * len(queue)
    while 0 < len(queue) - queued <= left // 2:
        left = len(queue) - queued
        for state in range(len(queue) - 1, -1, -1):
            if way[state] < 0:
                for i in range(first[state], first[state + 1]):
                    if way[following[i]] >= 0 and used[i]:
                        way[state], queue[queued] = i, state
                        queued += 1
                        break
    return queued


def heights(first: np.ndarray, following: np.ndarray) -> np.ndarray | None:
    """(states,) the most steps that can follow; None if play can come back to a state."""
    height = np.full(len(first), _NEW)
    height[-1] = 0
    path = np.empty(len(first), np.int64)
    ends = _heights(first, following, first.copy(), path, height, steps=len(following))
    return height[:-1] if ends else None


@Loop
def _heights(
    first: np.ndarray,
    following: np.ndarray,
    untried: np.ndarray,
    path: np.ndarray,
    height: np.ndarray,
) -> bool:
    """Depth first: a state gets its height once all that follow it have theirs."""
    for root in range(len(first) - 1):
        path[0], depth = root, 0 if height[root] == _NEW else -1
        while depth >= 0:
            state = path[depth]
            height[state] = _OPEN
            if untried[state] == first[state + 1]:
                below = 0
                for i in range(first[state], first[state + 1]):
                    below = max(below, height[following[i]])
                height[state] = below + 1
                depth -= 1
                continue
            there = following[untried[state]]
            untried[state] += 1
            if height[there] == _OPEN:
                return False
            if height[there] == _NEW:
                depth += 1
                path[depth] = there
    return True
