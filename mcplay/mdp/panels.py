"""How a game's observations are arranged for the eye: in panels, or as a strategy chart."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from mcplay.mdp.space import Space

TILES = {".": "floor", "S": "start", "G": "goal", "H": "hole", "C": "cliff", "#": "wall"}
PASSENGER = "☺"  # in a sign


@dataclass(frozen=True, eq=False)
class Panel:
    """A table with labelled rows and columns or, if it has `tiles`, a board.

    A board's squares are numbered row by row.
    """

    title: str
    rows: tuple[str, ...]
    columns: tuple[str, ...]
    cells: np.ndarray  # (rows, columns) of observations' numbers
    down: str = ""  # what the rows are
    across: str = ""
    tiles: tuple[str, ...] = ()  # a letter of `TILES` for each cell, row by row
    wind: tuple[int, ...] = ()  # for each column
    fences: tuple[int, ...] = ()  # the squares that have a thin wall on their right
    signs: Mapping[int, str] = field(default_factory=dict)  # a word on some squares
    tints: Mapping[int, str] = field(default_factory=dict)  # red, green, yellow or blue, on some

    @classmethod
    def board(cls, tiles: tuple[str, ...], **more: Any) -> "Panel":
        """A board whose observations are its squares."""
        shape = len(tiles), len(tiles[0])
        rows, columns = (tuple(map(str, range(count))) for count in shape)
        cells = np.arange(shape[0] * shape[1]).reshape(shape)
        return cls("", rows, columns, cells, "row", "column", tiles, **more)


class Slices(Sequence[Panel]):
    """Panels of one shape, too many to show side by side. Each is made when it is asked for."""

    def __init__(self, cells: np.ndarray, make: Callable[[int], Panel], of: str) -> None:
        """`cells` is (slices, rows, columns), and `of` names what differs between slices."""
        self.cells, self._make, self.of = cells, make, of

    def __len__(self) -> int:
        return len(self.cells)

    def __getitem__(self, index: Any) -> Any:
        return replace(self._make(range(len(self))[index]), cells=self.cells[index])

    def locate(self, observations: Any) -> tuple[Any, Any]:
        """Which slice holds each observation, and which of its squares."""
        return np.divmod(self._positions[observations], self.cells[0].size)

    @cached_property
    def _positions(self) -> np.ndarray:
        positions = np.zeros(self.cells.max() + 1, np.int64)
        positions[self.cells.ravel()] = np.arange(self.cells.size)
        return positions


def by_parts(space: Space, names: Sequence[str] = ()) -> Sequence[Panel]:
    """A state's first part down and its second across, with a slice for each value of the rest."""
    if len(space.shape) < 2:
        return []
    names = names or [f"part {n + 1}" for n in range(len(space.shape))]
    values = [range(first, first + n) for first, n in zip(space.starts, space.shape, strict=True)]
    cells = np.moveaxis(np.arange(space.size).reshape(*space.shape[:2], -1), -1, 0)
    rows, columns = (tuple(map(str, part)) for part in values[:2])
    first = Panel("", rows, columns, cells[0], names[0], names[1])

    def make(index: int) -> Panel:
        rest = zip(names[2:], values[2:], np.unravel_index(index, space.shape[2:]), strict=True)
        return replace(first, title=", ".join(f"{name} = {part[at]}" for name, part, at in rest))

    return [first] if len(cells) == 1 else Slices(cells, make, ", ".join(names[2:]))


class ChartRow(NamedTuple):
    label: str
    codes: tuple[str, ...]  # one for each column: H, S, Dh and so on
    cells: tuple[tuple[int, ...], ...]  # for each column, the observations that the cell speaks for


class ChartTable(NamedTuple):
    title: str
    rows: list[ChartRow]  # the highest hand first

    def shortened(self) -> "ChartTable":
        """With the like rows at either end as one, such as `17+`."""
        runs = [list(run) for _, run in groupby(self.rows, lambda row: row.codes)]
        if len(runs) < 2:
            return self
        top, *middle, bottom = runs
        lowest, highest = bottom[-1].label, bottom[0].label.rpartition(",")[2]
        rows = [row for run in middle for row in run]
        ends = _joined(top, f"{top[-1].label}+"), _joined(bottom, f"{lowest}-{highest}")
        return self._replace(rows=[ends[0], *rows, ends[1]])


class Chart(NamedTuple):
    columns: tuple[str, ...]
    tables: list[ChartTable]
    key: dict[str, str]  # what each code that is used means
    across: str  # what the columns are
    in_ranges: int  # how many of the tables, from the first, have rows that can be joined

    def shortened(self) -> "Chart":
        short = [table.shortened() for table in self.tables[: self.in_ranges]]
        return self._replace(tables=short + self.tables[self.in_ranges :])

    def cells(self) -> Iterator[tuple[str, tuple[int, ...]]]:
        """Each code with its observations."""
        for table in self.tables:
            for row in table.rows:
                yield from zip(row.codes, row.cells, strict=True)


def _joined(rows: list[ChartRow], label: str) -> ChartRow:
    columns = zip(*(row.cells for row in rows), strict=True)
    cells = tuple(sum(column, ()) for column in columns)
    return ChartRow(label if len(rows) > 1 else rows[0].label, rows[0].codes, cells)
