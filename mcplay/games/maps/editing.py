"""Making a map, empty or from a seed, and changing one.

Each change gives a new map, so that undoing is only remembering the old one. A generated map has a
way from its start to its goal, by how it is built.
"""

import dataclasses
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np

from mcplay.errors import McplayError, unknown
from mcplay.games.grid import GridMap
from mcplay.games.maps import map_files
from mcplay.games.maps.map_files import MOST_SQUARES, Map
from mcplay.games.racetrack import Track

Square = tuple[int, int]  # row and column

SMALLEST = 3  # rows or columns
_DANGEROUS = 0.25  # of a field's squares, away from its safe way


def kind_of(world: Map) -> str:
    return "racetrack" if isinstance(world, Track) else "grid"


def first_start(world: Map) -> Square:
    """Or the top left square, if there is no start."""
    return divmod(max("".join(world.rows).find("S"), 0), world.shape[1])


def blank(kind: str, rows: int, columns: int) -> Map:
    """An open map, with the start at the bottom left and the goal at the top right."""
    _check_size(kind, rows, columns)
    empty = ("." * columns,) * rows
    world = Track(empty) if kind == "racetrack" else GridMap(empty)
    return painted(painted(world, [(rows - 1, 0)], "S"), [(0, columns - 1)], "G")


def painted(world: Map, squares: Iterable[Square], letter: str) -> Map:
    rows = list(world.rows)
    for row, column in squares:
        rows[row] = rows[row][:column] + letter + rows[row][column + 1 :]
    return dataclasses.replace(world, rows=tuple(rows))


def line(first: Square, last: Square) -> list[Square]:
    """The squares from one to the other, with no gaps."""
    down, across = last[0] - first[0], last[1] - first[1]
    n = max(abs(down), abs(across), 1)
    return [
        (first[0] + round(down * k / n), first[1] + round(across * k / n)) for k in range(n + 1)
    ]


def resized(world: Map, rows: int, columns: int) -> Map:
    """Cut, or filled out with floor, at the bottom and on the right."""
    _check_size(kind_of(world), rows, columns)
    kept = (*world.rows, *[""] * rows)[:rows]
    changes: dict[str, Any] = {"rows": tuple(row[:columns].ljust(columns, ".") for row in kept)}
    if isinstance(world, GridMap):
        wind = (*world.wind, *[0] * columns)[:columns]
        changes["wind"] = wind if any(wind) else ()
    return dataclasses.replace(world, **changes)


def rules_of(world: Map) -> dict[str, Any]:
    """All but the squares, under the keys of a map file. Only a grid has wind and rewards."""
    if isinstance(world, Track):
        return {"noise": world.noise}
    wind = list(world.wind) or [0] * world.shape[1]
    return {"slip": world.slip, "wind": wind, "rewards": world.rewards._asdict()}


def with_rules(world: Map, **rules: Any) -> Map:
    """They are checked as a file's are."""
    return map_files.from_keys(
        {"kind": kind_of(world), "map": world.rows} | rules_of(world) | rules
    )


def chance_of(world: Map) -> tuple[str, float]:
    """The name and the size of the chance that a move goes astray."""
    return ("noise", world.noise) if isinstance(world, Track) else ("slip", world.slip)


def _check_size(kind: str, rows: int, columns: int) -> None:
    if min(rows, columns) < 1 or rows * columns > MOST_SQUARES[kind]:
        raise McplayError(
            f"A {kind} has at least one row and column, and at most {MOST_SQUARES[kind]:,} squares."
        )


def generate(kind: str, rows: int, columns: int, seed: int) -> GridMap:
    """A map of one of `KINDS`, with the default rules. The same seed gives the same map."""
    if kind not in KINDS:
        raise unknown("kind of map", kind, KINDS)
    if min(rows, columns) < SMALLEST or rows * columns > MOST_SQUARES["grid"]:
        raise McplayError(
            f"A map is generated with at least {SMALLEST} rows and columns, and at most "
            f"{MOST_SQUARES['grid']:,} squares."
        )
    if seed < 0:
        raise McplayError("A seed is a whole number from 0 up.")
    tiles = KINDS[kind](np.random.default_rng(seed), rows, columns)
    return GridMap(tuple("".join(row) for row in tiles))


def _maze(rng: np.random.Generator, rows: int, columns: int) -> np.ndarray:
    """Dug depth first between the squares of even row and column, from corner to corner."""
    tiles = np.full((rows - 1 + rows % 2, columns - 1 + columns % 2), "#")
    tiles[0, 0], trail = ".", [(0, 0)]
    while trail:
        row, column = trail[-1]
        around = [(row - 2, column), (row + 2, column), (row, column - 2), (row, column + 2)]
        undug = [(r, c) for r, c in around if 0 <= r < len(tiles) and 0 <= c < tiles.shape[1]]
        undug = [square for square in undug if tiles[square] == "#"]
        if undug:
            there = undug[rng.integers(len(undug))]
            tiles[there] = tiles[(row + there[0]) // 2, (column + there[1]) // 2] = "."
            trail.append(there)
        else:
            trail.pop()
    for axis, size in enumerate((rows, columns)):
        if size % 2 == 0:  # one line of walls is made twice as thick
            line = 2 * rng.integers(size // 2 - 1) + 1
            tiles = np.insert(tiles, line, tiles.take(line, axis), axis)
    tiles[0, 0], tiles[-1, -1] = "S", "G"
    return tiles


def _field(danger: str, rng: np.random.Generator, rows: int, columns: int) -> np.ndarray:
    """From the left edge to the right, with one winding way kept clear."""
    tiles = np.where(rng.random((rows, columns)) < _DANGEROUS, danger, ".")
    start = row = int(rng.integers(rows))
    for column in range(columns):
        onward = int(np.clip(row + rng.integers(-2, 3), 0, rows - 1))
        tiles[min(row, onward) : max(row, onward) + 1, column] = "."
        row = onward
    tiles[start, 0], tiles[row, -1] = "S", "G"
    return tiles


KINDS: dict[str, Callable[[np.random.Generator, int, int], np.ndarray]] = {
    "maze": _maze,
    "cliffs": partial(_field, "C"),
    "holes": partial(_field, "H"),
}
