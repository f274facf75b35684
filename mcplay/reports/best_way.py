"""The best way across a map that is being drawn, or why it has none."""

import itertools
from dataclasses import dataclass, field, replace

import numpy as np

from mcplay.errors import McplayError
from mcplay.games.maps import editing
from mcplay.games.maps.file_format import Map
from mcplay.games.maps.loading import game_of
from mcplay.mdp.episode import aimed_paths
from mcplay.mdp.outcomes import Event
from mcplay.solver import control
from mcplay.solver.evaluation import start_value

_PAYING_LOOP = (
    "The map has no optimum: going round a loop pays more than ending. Lower the reward of a step "
    "or of the cliff."
)
_NOT_SURE_TO_END = (
    "The map has no optimum: however it is played, there is a chance of being trapped for ever."
)
_NO_GOAL = "No goal can be reached, so the best that can be done is to fall into a hole."


@dataclass(frozen=True)
class BestWay:
    world: Map
    value: float | None = None  # of optimal play; None if the map cannot be played
    trouble: str = ""
    stops: frozenset[int] = frozenset()  # the squares where it makes a move, if none slips
    passed: frozenset[int] = frozenset()  # those that a car passes over on the way
    arrives: bool = True  # where moves slip, the best aim may be at a wall
    arrows: dict[int, str] = field(default_factory=dict)  # by square, where that decides the move


def best_way(world: Map) -> BestWay:
    try:
        game = game_of("The map", world)
    except McplayError as error:
        return BestWay(world, trouble=str(error))
    table = game.require_table("A map")
    q, greedy = control.to_the_end(table, 1.0)  # `solve` would keep every stroke's table
    value = start_value(table, np.where(table.start > 0, q.max(axis=1), 0))
    if not np.isfinite(value):
        return BestWay(world, trouble=_PAYING_LOOP if value > 0 else _NOT_SURE_TO_END)

    actions = np.zeros(game.observations.size, np.int64)
    actions[table.observed] = greedy
    per_square = game.observations.size // (world.shape[0] * world.shape[1])
    paths, tiles = aimed_paths(table, actions, per_square), "".join(world.rows)
    steps = {step for path in paths for step in itertools.pairwise(path)}
    trouble = "" if game.has_event(Event.ARRIVED) else _NO_GOAL
    way = BestWay(world, value, trouble, frozenset(start for start, _ in steps))
    if per_square > 1:
        return replace(way, passed=_passed(steps, world.shape[1]))
    symbols = np.array([game.symbol(action) for action in range(game.actions.size)])
    arrows = dict(zip(table.observed.tolist(), symbols[greedy].tolist(), strict=True))
    return replace(way, arrives=all(tiles[path[-1]] == "G" for path in paths), arrows=arrows)


def _passed(steps: set[tuple[int, int]], columns: int) -> frozenset[int]:
    lines = (editing.line(divmod(start, columns), divmod(end, columns)) for start, end in steps)
    return frozenset(row * columns + column for line in lines for row, column in line)
