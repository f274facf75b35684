"""Maps made from a seed. Each has a way from its start to its goal, by how it is built."""

from collections.abc import Callable
from functools import partial

import numpy as np

from mcplay.errors import McplayError, unknown
from mcplay.games.grid import GridMap
from mcplay.games.maps.file_format import MOST_SQUARES

SMALLEST = 3  # rows or columns
_DANGEROUS = 0.25  # of a field's squares, away from its safe way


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
