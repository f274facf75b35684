"""Boards: their squares, and arrows, paths and whole episodes on them."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle

from mcplay.experiments.figures import lines, slides
from mcplay.experiments.figures.data import Data
from mcplay.mdp.game import Game
from mcplay.mdp.panels import Panel, Slices
from mcplay.words import clipped, number, plural

HEADINGS = {
    symbol: (index % 3 - 1, 1 - index // 3)  # across and down
    for index, symbol in enumerate("↙↓↘← →↖↑↗")
    if symbol != " "
}
PATH: Data = {"color": slides.SKY, "linewidth": 9, "alpha": 0.55, "solid_capstyle": "round"}
_SHADES = {"C": slides.GREY, "H": slides.GREY, "#": "#C9C9C9", "G": "#A8E0CE"}
_TINTS = {"red": "#F4B6B0", "green": "#B5E0B0", "yellow": "#F7EC9A", "blue": "#A9CDF5"}
_WIDEST_LETTERED = 16  # squares; on a larger board nobody could read the text
_WIDEST_RULED = 60
_ALONE = 3  # paths that also get a board of their own
_MOST_NAMED = 25  # states


def arranged(figure: Figure, panel: Panel, count: int) -> list[Axes]:
    """Axes for that many panels of this shape, in whichever grid makes them largest."""
    high, wide = panel.cells.shape

    def size(rows: int) -> float:
        return min(2.1 / math.ceil(count / rows) / wide, 1 / rows / (high * 1.15))

    rows = max(range(1, count + 1), key=size) if panel.tiles else 1 + (count > 3)
    return [figure.add_subplot(rows, math.ceil(count / rows), n + 1) for n in range(count)]


def lettered(panel: Panel) -> bool:
    return max(panel.cells.shape) <= _WIDEST_LETTERED


def squares(axes: Axes, panel: Panel, size: float = 13) -> None:
    """The empty board, with its starts, goals and dangers named."""
    tiles = np.array([list(row) for row in panel.tiles])
    rows, columns = tiles.shape
    shade = np.select([tiles == letter for letter in _SHADES], list(range(len(_SHADES))), -1)
    colours: Data = {"cmap": ListedColormap([*_SHADES.values()]), "vmin": 0, "vmax": len(_SHADES)}
    axes.imshow(np.ma.masked_less(shade, 0), interpolation="none", zorder=1.5, **colours)
    for square, colour in panel.tints.items():
        row, column = divmod(square, columns)
        corner = column - 0.5, row - 0.5
        axes.add_artist(Rectangle(corner, 1, 1, facecolor=_TINTS[colour], zorder=0.5))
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


# The episodes that a greedy policy plays


def trajectories(figure: Figure, game: Game, data: Data) -> None:
    if data["paths"]:
        _from_each_start(figure, game.panels[0], data["paths"])
    elif game.panels and game.panels[0].tiles:
        _sampled_on_boards(figure, game, data["episodes"][:6])
    else:
        _over_time(figure.subplots(), game, data["episodes"][:6])


def _from_each_start(figure: Figure, board: Panel, paths: list[list[int]]) -> None:
    alone = np.unique(np.linspace(0, len(paths) - 1, _ALONE).round().astype(int)).tolist()
    groups = [range(len(paths)), *([start] for start in alone)] if len(paths) > 1 else [[0]]
    for axes, group in zip(arranged(figure, board, len(groups)), groups, strict=True):
        squares(axes, board)
        for start in group:
            look = lines.style(start, linestyle="-", marker="o", markersize=4, linewidth=2)
            walk(axes, board, paths[start], **look)
        path = paths[group[0]]
        ending = "".join(board.tiles)[path[-1]]
        steps = plural(len(path) - 1, "step")
        outcome = steps if ending == "G" else f"no goal after {steps}"
        title = "from row {}, column {}: ".format(*divmod(path[0], len(board.columns))) + outcome
        axes.set_title(title if len(group) == 1 else "from every start, with no slips", size=12)


def _sampled_on_boards(figure: Figure, game: Game, episodes: list[Data]) -> None:
    places = arranged(figure, game.panels[0], len(episodes))
    for axes, episode in zip(places, episodes, strict=True):
        index, visited = 0, episode["states"]
        if isinstance(game.panels, Slices):
            (index, *_), visited = game.panels.locate(visited)
        board = game.panels[index]
        squares(axes, board, size=11)
        starts, ends = (points(board, part) for part in (visited, episode["squares"]))
        # Later steps lie a little further down and right, so that a way back does not hide one.
        drift = np.linspace(-0.15, 0.15, len(starts) + 1)[:, None]
        steps = np.stack([starts + drift[:-1], ends + drift[1:]])
        axes.plot(steps[..., 0], steps[..., 1], color=slides.BLUE, linewidth=2)
        axes.plot(*steps[0, 0], "o", color=slides.BLUE)
        axes.plot(*steps[1, episode["mishaps"]].T, "X", color=slides.VERMILION, markersize=9)
        axes.set_title(_summary(episode), size=12)


def _over_time(axes: Axes, game: Game, episodes: list[Data]) -> None:
    states = np.unique(np.concatenate([episode["states"] for episode in episodes]))
    for series, episode in enumerate(episodes):
        heights = np.searchsorted(states, episode["states"])
        axes.plot(heights, label=_summary(episode), markersize=8, **lines.style(series))
    named = range(0, len(states), -(-len(states) // _MOST_NAMED))
    axes.set_yticks(named, [clipped(game.describe(states[n]), 30) for n in named], size=11)
    axes.locator_params(axis="x", integer=True)
    axes.set_xlabel("step")
    axes.grid(True)
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), title="sampled episodes")


def _summary(episode: Data) -> str:
    steps = plural(len(episode["states"]), "step")
    earned = lines.signed(number(episode["return"]))
    return f"{steps}, return {earned}" if episode["ended"] else f"not over after {steps}"
