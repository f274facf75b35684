"""Boards: their squares, and arrows, paths and values on them."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Rectangle

from mcplay.experiments.figures import slides
from mcplay.experiments.figures.lines import signed
from mcplay.experiments.run_data import Data
from mcplay.games.game import Game
from mcplay.words import compact

_HEADINGS = {"up": (0, -1), "right": (1, 0), "down": (0, 1), "left": (-1, 0)}
_WIDEST_LETTERED = 16  # squares; on a larger board nobody could read the text
_PATH: Data = {"color": slides.SKY, "linewidth": 9, "alpha": 0.55, "solid_capstyle": "round"}


def squares(axes: Axes, game: Game, size: float = 13) -> None:
    """The empty board, with its start, goal and dangers named."""
    tiles = np.array([list(row) for row in game.board])
    rows, columns = tiles.shape
    danger = np.ma.masked_equal(np.isin(tiles, ("C", "H")), False)
    axes.imshow(danger, cmap=ListedColormap([slides.GREY]), interpolation="none", zorder=2.5)
    grid: dict[str, Any] = {"color": "#BBBBBB", "linewidth": 0.8, "clip_on": False}
    axes.hlines(np.arange(rows + 1) - 0.5, -0.5, columns - 0.5, **grid)
    axes.vlines(np.arange(columns + 1) - 0.5, -0.5, rows - 0.5, **grid)
    axes.set(xticks=[], yticks=[], xlim=(-0.5, columns - 0.5), ylim=(rows - 0.5, -0.5))
    axes.spines[:].set_visible(False)
    for row, column in np.argwhere(tiles == "G"):
        axes.text(column, row, "G", size=size + 2, weight="bold", **slides.CENTRED)
    for row, column in np.argwhere(tiles == "S"):
        axes.text(column - 0.44, row + 0.46, "S", size=size - 2, weight="bold", va="bottom")
    for row, column in np.argwhere(tiles == "H") if _lettered(game) else ():
        axes.text(column, row, "hole", size=size - 2, color="white", **slides.CENTRED)
    if len(cliff := np.argwhere(tiles == "C")):
        row, column = cliff.mean(axis=0)
        axes.text(column, row, "the cliff", size=size, color="white", **slides.CENTRED)


def walk(axes: Axes, game: Game, path: list[int], finishes: bool, **look: Any) -> None:
    """One of `game.paths`. It stops short of its last square's middle, where a letter is."""
    points = np.column_stack(np.divmod(path, len(game.board[0]))[::-1]).astype(float)
    if finishes and len(points) > 1:
        points[-1] += 0.35 * (points[-2] - points[-1])
    axes.plot(*zip(*points, strict=True), **look)


def arrows(axes: Axes, game: Game, policy: Data) -> list[Any]:
    """The greedy move on each square. Return the key."""
    squares(axes, game)
    actions, width = policy["actions"].ravel(), len(game.board[0])
    visited = policy["visited"].ravel()[game.live]
    known, unknown = game.live[visited], game.live[~visited]
    key: list[Any] = []

    for path in (paths := game.paths(actions)):
        walk(axes, game, path, policy["finishes"], **_PATH)
    if paths:
        key.append(Line2D([], [], label="the path from the start", **_PATH))
    for name, where, look in slides.faults(policy["gaps"].ravel()[known]):
        for row, column in zip(*np.divmod(known[where], width), strict=True):
            axes.add_artist(Rectangle((column - 0.33, row - 0.33), 0.66, 0.66, **look))
        key.append(Patch(label=name, **look))
    if len(known):
        across, down = np.array([_HEADINGS[game.action_name(a)] for a in actions[known]]).T
        size: Data = {
            "units": "xy",
            "scale_units": "xy",
            "scale": 2.1,
            "width": 0.05,
            "headwidth": 4,
        }
        rows, columns = np.divmod(known, width)
        axes.quiver(columns, rows, across, down, angles="xy", pivot="middle", zorder=3, **size)
    if len(unknown):
        rows, columns = np.divmod(unknown, width)
        dot: Data = {"marker": "o", "linestyle": "", "color": slides.GREY, "markersize": 4}
        key += axes.plot(columns, rows, label="never visited", **dot)
    return key


def heat(axes: Axes, game: Game, values: np.ndarray, scale: Normalize) -> Any:
    """A value on each square, as a shade and as a number. Return the image."""
    values = np.where(np.isfinite(values), values, np.nan).reshape(len(game.board), -1)
    image = axes.imshow(values, cmap="Blues", norm=scale, interpolation="none", alpha=0.75)
    squares(axes, game)
    for square in game.live if _lettered(game) else ():
        row, column = divmod(square, values.shape[1])
        value = values[row, column]
        text = "-" * int(value < 0) + compact(abs(value)) if abs(value) >= 1 else f"{value:z.2f}"
        text = "?" if np.isnan(value) else text
        ink = "white" if scale(value) > 0.85 else slides.INK
        size = 12 if min(values.shape) <= 8 else 7
        axes.text(column, row, signed(text), size=size, color=ink, **slides.CENTRED)
    return image


def _lettered(game: Game) -> bool:
    return max(len(game.board), len(game.board[0])) <= _WIDEST_LETTERED
