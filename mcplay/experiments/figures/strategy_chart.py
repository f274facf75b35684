"""A policy as a strategy chart: hard, soft and pairs."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle

from mcplay.experiments.figures import panels, slides
from mcplay.experiments.figures.data import Data
from mcplay.mdp.chart import Chart, ChartTable
from mcplay.mdp.game import Game

_SHADES = {"S": "#9CCBEA", "H": "#F6D28B", "D": "#8FD6BF", "P": "#C5B8E8", "R": "#CFCFCF"}

values = panels.values


def policy(figure: Figure, game: Game, data: Data, visits: np.ndarray) -> list[Any]:
    """It draws its own key, whose entries are long. A cell is judged by its move on two cards."""
    chart = game.chart(data["actions"].ravel().tolist())
    assert chart is not None
    visited = data["visited"].ravel()
    gaps = np.where(visited, data["gaps"].ravel(), 0)
    firsts = [cell[0] for _, cell in chart.cells()]
    if visited[firsts].all() and not gaps[firsts].any():
        chart = chart.shortened()
    longest = max(len(table.rows) for table in chart.tables)
    for axes, table in zip(figure.subplots(1, len(chart.tables)), chart.tables, strict=True):
        _draw_table(axes, chart, table, gaps, visited)
        axes.set_ylim(longest - 0.5, -0.5)
    key = [
        Patch(facecolor=_SHADES[code[0]], label=f"{code}  {meaning}")
        for code, meaning in chart.key.items()
    ]
    key += [Patch(label=name, **look) for name, _, look in slides.faults(gaps[firsts])]
    if not visited[firsts].all():
        key.append(Patch(facecolor=slides.PALE, label="?  never visited"))
    figure.legend(handles=key, loc="outside lower center", ncols=4, fontsize=12)
    return []


def _draw_table(
    axes: Axes, chart: Chart, table: ChartTable, gaps: np.ndarray, visited: np.ndarray
) -> None:
    faults = slides.faults(gaps)
    for y, row in enumerate(table.rows):
        for x, (code, (first, *_)) in enumerate(zip(row.codes, row.cells, strict=True)):
            text, fill = (code, _SHADES[code[0]]) if visited[first] else ("?", slides.PALE)
            axes.add_artist(Rectangle((x - 0.5, y - 0.5), 1, 1, facecolor=fill, edgecolor="white"))
            for box in (look for _, where, look in faults if where[first]):
                axes.add_artist(Rectangle((x - 0.44, y - 0.44), 0.88, 0.88, zorder=2, **box))
            axes.text(x, y, text, size=12, **slides.CENTRED).set_in_layout(False)
    axes.set_title(table.title.capitalize(), weight="bold")
    axes.set_xlim(-0.5, len(chart.columns) - 0.5)
    axes.set_xticks(range(len(chart.columns)), chart.columns)
    axes.set_yticks(range(len(table.rows)), [row.label for row in table.rows])
    axes.xaxis.tick_top()
    axes.xaxis.set_label_position("top")
    axes.set_xlabel(chart.across, size=11, color=slides.GREY)
    axes.tick_params(length=0, labelsize=12)
    axes.spines[:].set_visible(False)
