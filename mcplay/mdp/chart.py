"""A policy in the layout of a strategy chart."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple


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
