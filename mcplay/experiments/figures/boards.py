"""Boards: their squares, and arrows, paths and values on them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.lines import Line2D

from mcplay.experiments.figures import slides
from mcplay.experiments.figures.data import Data
from mcplay.mdp.panels import Panel

HEADINGS = {
    symbol: (index % 3 - 1, 1 - index // 3)  # across and down
    for index, symbol in enumerate("↙↓↘← →↖↑↗")
    if symbol != " "
}
PATH: Data = {"color": slides.SKY, "linewidth": 9, "alpha": 0.55, "solid_capstyle": "round"}
_SHADES = {"C": slides.GREY, "H": slides.GREY, "#": "#C9C9C9", "G": "#A8E0CE"}
_WIDEST_LETTERED = 16  # squares; on a larger board nobody could read the text
_WIDEST_RULED = 60


def lettered(panel: Panel) -> bool:
    return max(panel.cells.shape) <= _WIDEST_LETTERED


def squares(axes: Axes, panel: Panel, size: float = 13) -> None:
    """The empty board, with its starts, goals and dangers named."""
    tiles = np.array([list(row) for row in panel.tiles])
    rows, columns = tiles.shape
    shade = np.select([tiles == letter for letter in _SHADES], list(range(len(_SHADES))), -1)
    colours: Data = {"cmap": ListedColormap([*_SHADES.values()]), "vmin": 0, "vmax": len(_SHADES)}
    axes.imshow(np.ma.masked_less(shade, 0), interpolation="none", zorder=1.5, **colours)
    if max(rows, columns) <= _WIDEST_RULED:
        grid: Data = {"color": "#BBBBBB", "linewidth": 0.8 if lettered(panel) else 0.4}
        axes.hlines(np.arange(rows + 1) - 0.5, -0.5, columns - 0.5, clip_on=False, **grid)
        axes.vlines(np.arange(columns + 1) - 0.5, -0.5, rows - 0.5, clip_on=False, **grid)
    axes.set(xticks=[], yticks=[], xlim=(-0.5, columns - 0.5), ylim=(rows - 0.5, -0.5))
    axes.spines[:].set_visible(False)
    if panel.wind:
        axes.set_xticks(range(columns), list(map(str, panel.wind)), size=size - 2)
        axes.set_xlabel("wind, upwards", size=size - 1)
        axes.tick_params(length=0)
    for row, column in (divmod(square, columns) for square in panel.fences):
        axes.plot([column + 0.5] * 2, [row - 0.5, row + 0.5], color=slides.INK, linewidth=3)
    _name_squares(axes, panel, tiles, size if lettered(panel) else 7)


def _name_squares(axes: Axes, panel: Panel, tiles: np.ndarray, size: float) -> None:
    for row, column in np.argwhere(tiles == "G")[:100]:
        axes.text(column, row, "G", size=size + 2, weight="bold", **slides.CENTRED)
    starts = np.flatnonzero(tiles == "S")[:100].tolist()
    for square, sign in {**dict.fromkeys(starts, "S"), **panel.signs}.items():
        row, column = divmod(square, tiles.shape[1])
        small = size - (2 if len(sign) == 1 else 5)
        axes.text(column - 0.44, row + 0.48, sign, size=small, weight="bold", va="bottom")
    if not lettered(panel):
        return
    cliff = np.argwhere(tiles == "C")
    in_one_row = len(cliff) > 2 and np.ptp(cliff, axis=0).tolist() == [0, len(cliff) - 1]
    names = [("hole", place) for place in np.argwhere(tiles == "H")]
    names += [("the cliff", cliff.mean(axis=0))] if in_one_row else [("C", at) for at in cliff]
    for name, (row, column) in names:
        axes.text(column, row, name, size=size - 2, color="white", **slides.CENTRED)


def points(panel: Panel, path: Sequence[int] | np.ndarray) -> np.ndarray:
    """(squares, 2) across and down."""
    return np.column_stack(np.divmod(path, len(panel.columns))[::-1]).astype(np.float64)


def walk(axes: Axes, panel: Panel, path: Sequence[int], **look: Any) -> None:
    """A path of squares. It stops short of a goal's middle, where the letter is."""
    line = points(panel, path)
    if len(line) > 1 and "".join(panel.tiles)[path[-1]] == "G":
        back = line[-2] - line[-1]
        line[-1] += 0.35 * back / np.abs(back).max()
    axes.plot(*line.T, **look)


def paths(axes: Axes, panel: Panel, found: Sequence[Sequence[int]]) -> list[Any]:
    """The greedy policy's paths, as broad strokes. Return the key."""
    look: Data = PATH | {"linewidth": 9 if lettered(panel) else 3}
    for path in found:
        walk(axes, panel, path, **look)
    label = "the path from the start" if len(found) == 1 else "the path from each start"
    return [Line2D([], [], label=label, **look)] if found else []


def arrows(axes: Axes, panel: Panel, symbols: dict[int, str]) -> None:
    """Each square's action: an arrow, or else its letter."""
    pointing = {square: HEADINGS[sign] for square, sign in symbols.items() if sign in HEADINGS}
    if pointing:
        across, down = np.transpose([*pointing.values()])
        size: Data = {"units": "xy", "scale_units": "xy", "headwidth": 4}
        size |= {"scale": 2.1, "width": 0.05} if lettered(panel) else {"scale": 1.4, "width": 0.1}
        x, y = points(panel, [*pointing]).T
        axes.quiver(x, y, across, down, angles="xy", pivot="middle", zorder=3, **size)
    for square in symbols.keys() - pointing.keys():
        ((x, y),) = points(panel, [square])
        axes.text(x, y, symbols[square], size=12 if lettered(panel) else 6, **slides.CENTRED)
