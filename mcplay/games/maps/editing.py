"""Changes to a map. Each gives a new map, so that undoing is only remembering the old one."""

import dataclasses
from collections.abc import Iterable
from typing import Any

from mcplay.errors import McplayError
from mcplay.games.grid import GridMap
from mcplay.games.maps import file_format
from mcplay.games.maps.file_format import MOST_SQUARES, Map
from mcplay.games.racetrack import Track

Square = tuple[int, int]  # row and column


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
    return file_format.from_keys(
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
