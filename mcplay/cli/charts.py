"""Printing a strategy chart."""

from collections.abc import Mapping
from itertools import zip_longest
from typing import TYPE_CHECKING

from mcplay.cli import output

if TYPE_CHECKING:
    from mcplay.mdp.chart import Chart, ChartTable

_WIDTH = 40


def print_chart(chart: "Chart", marks: Mapping[int, str]) -> None:
    """The first table on the left, and the others on the right. `marks` are by observation."""
    chart = chart if marks else chart.shortened()

    def lines(table: "ChartTable") -> list[str]:
        rows = [(table.title, chart.columns)]
        for row in table.rows:
            marked = (marks.get(cell[0], "") if cell else "" for cell in row.cells)
            rows.append((row.label, tuple(map(str.__add__, row.codes, marked))))
        return [f"{label:>5} " + "".join(f"{c:<3}" for c in cells) for label, cells in rows] + [""]

    first, *others = map(lines, chart.tables)
    key = [f"{code:>5} {meaning}" for code, meaning in chart.key.items()]
    right = [line for table in others for line in table]
    for one, other in zip_longest([*first, *key, ""], right, fillvalue=""):
        output.say(f"{one:<{_WIDTH}}{other}".rstrip())
