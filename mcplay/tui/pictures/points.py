"""A chart of a few points for each line, evenly spaced: walk by walk, or spell by spell."""

import itertools
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from mcplay.tui.pictures.scales import Scale
from mcplay.tui.pictures.sheet import Box, Sheet

_GUTTER = 7
_DOT_BITS = ((1, 8), (2, 16), (4, 32), (64, 128))


class Line(NamedTuple):
    sign: str  # on each point
    ink: str
    values: Sequence[float]


def draw_points(
    sheet: Sheet,
    box: Box,
    lines: Sequence[Line],
    axis: str,
    labels: Sequence[str],
    tick: Callable[[float], str],
    best: float,
) -> None:
    """`labels` go under the points, as far as there is room. `best` is ruled across the top."""
    plot = Box(box.x + _GUTTER, box.y, box.width - _GUTTER - 1, box.height - 1)
    if plot.width < 10 or plot.height < 2:
        return
    values = np.concatenate([[best], *(line.values for line in lines)])
    scale = Scale.fitting(values, plot.height)
    top, bottom = (float(scale.share(np.array(v))) for v in (best, values.min()))

    def height(value: float) -> float:
        """In rows from the top."""
        share = (float(scale.share(np.array(value))) - top) / max(bottom - top, 1e-9)
        return share * (plot.height - 1)

    sheet.fill(Box(plot.x - 1, plot.y, 1, plot.height), "faint", "│")
    sheet.put(plot.x, plot.y, "╌" * plot.width, "faint")
    within = [value for value in scale.ticks if values.min() < value < best]
    for value in reversed([best, values.min(), *within]):  # so that the most wanted is written last
        label = [(f"{tick(value):>{_GUTTER - 1}}", "muted"), ("┤", "faint")]
        sheet.line(box.x, plot.y + round(height(value)), label)

    columns = np.linspace(len(lines), plot.width - 2, len(labels)).round().astype(int).tolist()
    _draw_axis(sheet, plot, axis, dict(zip(columns, labels, strict=True)))
    heights = [[height(value) for value in line.values] for line in lines]
    for line, rows in zip(lines, heights, strict=True):
        _join(sheet, plot, columns, rows, line.ink)
    taken = set()
    for line, rows in zip(lines, heights, strict=True):
        for column, row in zip(columns, map(round, rows), strict=True):
            while (column, row) in taken:  # equal scores stand side by side
                column -= 1
            taken.add((column, row))
            sheet.put(plot.x + column, plot.y + row, line.sign, f"bold {line.ink}")


def _draw_axis(sheet: Sheet, plot: Box, name: str, labels: dict[int, str]) -> None:
    y, free = plot.y + plot.height, sheet.width + 1
    sheet.put(plot.x - 1, y, "└" + "─" * plot.width, "faint")
    sheet.put(plot.x - _GUTTER, y, f"{name:>{_GUTTER - 1}}", "muted")
    for column, label in reversed(labels.items()):
        x = plot.x + min(column - len(label) // 2, plot.width - len(label))
        if x >= plot.x and x + len(label) + 1 < free:
            sheet.put(x, y, label, "muted")
            free = x


def _join(sheet: Sheet, plot: Box, columns: list[int], rows: list[float], ink: str) -> None:
    """In Braille dots, of which a character has two across and four down."""
    corners = np.column_stack([2 * np.array(columns) + 0.5, 4 * np.array(rows) + 1.5])
    cells: dict[tuple[int, int], int] = {}
    for start, end in itertools.pairwise(corners):
        dots = np.linspace(start, end, int(abs(end - start).max()) + 2).round().astype(int)
        for x, y in dots.tolist():
            cells[x // 2, y // 4] = cells.get((x // 2, y // 4), 0) | _DOT_BITS[y % 4][x % 2]
    for (x, y), bits in cells.items():
        sheet.put(plot.x + x, plot.y + y, chr(0x2800 + bits), ink)
