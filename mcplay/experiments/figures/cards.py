"""Blackjack as the book draws it, from tables indexed [total, dealer's card, soft]."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mcplay.catalog import get_game
from mcplay.experiments.figures import grids, slides
from mcplay.experiments.figures.data import Data
from mcplay.games.blackjack.rules import CARD_NAMES
from mcplay.mdp.panels import Panel
from mcplay.reports.grid import Block, Grid

HANDS = ((1, "Usable ace"), (0, "No usable ace"))

_LOWEST = 12  # of a surface: below it there is nothing to decide


def chart(axes: Axes, policy: Data, soft: int, lowest: int) -> None:
    """H and S for each total from `lowest`, with the ace first as the book has it."""
    grids.choices(axes, _block(policy, soft, lowest))


def chart_key(policy: Data, lowest: int) -> list[Any]:
    blocks = _block(policy, 0, lowest), _block(policy, 1, _LOWEST)
    return grids.key(blocks, {"H": "hit", "S": "stick"})


def _block(policy: Data, soft: int, lowest: int) -> Block:
    game, totals = get_game("blackjack"), range(21, lowest - 1, -1)
    grid = Grid(game, *(policy[name].ravel() for name in ("values", "marks", "actions")))
    cells = np.arange(game.observations.size).reshape(game.observations.shape)[totals, 1:, soft]
    columns = tuple(CARD_NAMES.values())
    return grid.block(Panel("", tuple(map(str, totals)), columns, cells, "player's total"))


def surface(figure: Figure, place: Any, values: np.ndarray, soft: int, span: tuple) -> Any:
    """The book's view of the values. A state that has no estimate leaves a hole."""
    axes: Any = figure.add_subplot(place, projection="3d")
    cards, totals = np.meshgrid(range(1, 11), range(_LOWEST, 22))
    heights = values[totals, cards, soft]
    if np.isfinite(heights).any():
        look = {"cmap": "cividis", "edgecolor": "white", "linewidth": 0.3}
        axes.plot_surface(cards, totals, heights, vmin=span[0], vmax=span[1], **look)
    if np.isnan(heights).any():  # an estimate with no neighbours is part of no facet
        axes.scatter(cards, totals, heights, s=4, color=slides.INK, depthshade=False)
    axes.set(xlim=(0.5, 10.8), ylim=(_LOWEST - 0.8, 22.2), zlim=span)
    axes.set_xticks((1, 4, 7, 10), ("A", "4", "7", "10"))
    axes.set_yticks((12, 15, 18, 21))
    axes.locator_params(axis="z", nbins=3, steps=[1, 2, 5, 10])
    axes.set_xlabel("dealer shows", size=12, labelpad=0)
    axes.set_ylabel("player's total", size=12, labelpad=0)
    axes.tick_params(labelsize=11, pad=-2)
    axes.zaxis.set_tick_params(pad=3)
    axes.view_init(elev=27, azim=-58)
    axes.set_box_aspect((1, 1, 0.5), zoom=1.12)
    axes.patch.set_visible(False)
    for axis in (axes.xaxis, axes.yaxis, axes.zaxis):
        axis.pane.set_visible(False)
    return axes


def span_of(*tables: np.ndarray) -> tuple[float, float]:
    """-1 to 1, or more if the values need it."""
    shown = np.array(tables)[:, _LOWEST:22, 1:]
    shown = shown[np.isfinite(shown)]
    return float(shown.min(initial=-1)), float(shown.max(initial=1))


def surfaces(
    figure: Figure, columns: dict[str, np.ndarray], exact: np.ndarray, last: str = "Exact"
) -> None:
    """Each table's two surfaces and its error, and last the exact ones."""
    span = span_of(*columns.values(), exact)
    titles = [f"{title}\n{_error(values, exact)}" for title, values in columns.items()]
    figure.set_layout_engine("none")  # it would leave each surface a wide, empty margin
    side = 0.07 if len(columns) > 1 else 0.16
    grid = figure.add_gridspec(2, len(columns) + 1, left=side, right=1.03 - side, top=0.81)
    grid.update(bottom=0.05, hspace=0, wspace=0)
    for column, values in enumerate([*columns.values(), exact]):
        for row, (soft, hand) in enumerate(HANDS):
            surface(figure, grid[row, column], values, soft, span)
            box = grid[row, column].get_position(figure)
            x, y = box.get_points().mean(axis=0)
            if row == 0:
                figure.text(x, 0.85, [*titles, last][column], size=15, ha="center", va="top")
            if column == 0:
                figure.text(box.x0 - 0.03, y, hand, size=15, rotation=90, va="center")


def _error(values: np.ndarray, exact: np.ndarray) -> str:
    misses = (values - exact)[_LOWEST:22, 1:].ravel()
    known = misses[np.isfinite(misses)]
    error = [f"RMS error {np.sqrt(np.mean(known**2)):.3f}"] if len(known) else []
    holes = len(misses) - len(known)
    return ", ".join([*error, f"{holes} unvisited"] if holes else error)
