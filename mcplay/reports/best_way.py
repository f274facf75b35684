"""The best way across a map that is being drawn, or an agent's way, or why it has none."""

import itertools
import math
from dataclasses import dataclass, field, replace

import numpy as np

from mcplay.errors import McplayError
from mcplay.games.maps import editing
from mcplay.games.maps.map_files import Map, game_of, map_of
from mcplay.mdp.episode import aimed_paths
from mcplay.mdp.outcomes import Event
from mcplay.runs.q_table import QTable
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
    of_agent: bool = False  # whether the moves are an agent's own, and not optimal play's
    bumps: frozenset[int] = frozenset()  # the squares where the way runs into something and stays


def fits(agent: QTable, world: Map) -> bool:
    """Whether the agent's table has a place for every square of that map."""
    own = map_of(agent.game)
    return own is not None and (type(own), own.shape) == (type(world), world.shape)


def square_in_the_way(agent: QTable, world: Map) -> editing.Square:
    """A floor square half way along the agent's path, or else the nearest to its start."""
    tiles = "".join(world.rows)
    per_square = agent.game.observations.size // len(tiles)
    path = aimed_paths(agent.game.require_table("A map"), agent.actions, per_square)[0]
    floor = [square for square in path if tiles[square] == "."]
    columns = world.shape[1]
    if floor:
        return divmod(floor[len(floor) // 2], columns)
    start = divmod(path[0], columns)
    others = (divmod(square, columns) for square, tile in enumerate(tiles) if tile == ".")
    return min(others, key=lambda square: math.dist(square, start), default=start)


def best_way(world: Map, agent: QTable | None = None) -> BestWay:
    """The way is that of the `agent`, if its table fits. The value is always the optimum."""
    agent = agent if agent and fits(agent, world) else None
    try:
        game = game_of("The map", world, agent.game if agent else None)
    except McplayError as error:
        return BestWay(world, trouble=str(error))
    table = game.require_table("A map")
    q, greedy = control.to_the_end(table, 1.0)  # `solve` would keep every stroke's table
    value = start_value(table, np.where(table.start > 0, q.max(axis=1), 0))
    if not np.isfinite(value):
        return BestWay(world, trouble=_PAYING_LOOP if value > 0 else _NOT_SURE_TO_END)

    actions = np.zeros(game.observations.size, np.int64)
    actions[table.observed] = greedy
    if agent:  # where there was a wall, its table may hold no legal move
        legal = game.legal[np.arange(len(actions)), agent.actions]
        actions = np.where(legal, agent.actions, game.legal.argmax(axis=1))
    per_square = game.observations.size // (world.shape[0] * world.shape[1])
    paths, tiles = aimed_paths(table, actions, per_square), "".join(world.rows)
    steps = {step for path in paths for step in itertools.pairwise(path)}
    trouble = "" if game.has_event(Event.ARRIVED) else _NO_GOAL
    way = BestWay(
        world, value, trouble, frozenset(start for start, _ in steps), of_agent=bool(agent)
    )
    if per_square > 1:
        return replace(way, passed=_passed(steps, world.shape[1]))
    symbols = np.array([game.symbol(action) for action in range(game.actions.size)])
    arrows = dict(
        zip(table.observed.tolist(), symbols[actions[table.observed]].tolist(), strict=True)
    )
    return replace(
        way,
        arrives=all(tiles[path[-1]] == "G" for path in paths),
        arrows=arrows,
        bumps=frozenset(start for start, end in steps if start == end),
    )


def _passed(steps: set[tuple[int, int]], columns: int) -> frozenset[int]:
    lines = (editing.line(divmod(start, columns), divmod(end, columns)) for start, end in steps)
    return frozenset(row * columns + column for line in lines for row, column in line)
