"""Blackjack's charts and surfaces, from tables indexed [total, dealer's card, soft]."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle

from mcplay.experiments.figures import slides
from mcplay.experiments.figures.data import Data
from mcplay.games.blackjack.game import DEALER_CARDS
from mcplay.games.blackjack.rules import HIT
from mcplay.mdp.game import Game

HANDS = ((1, "Usable ace"), (0, "No usable ace"))

_LOWEST = 12  # of a surface: below it there is nothing to decide
_HIT, _STICK = "#F6D28B", slides.BLUE  # light and dark, so that they differ in grey too


def chart(axes: Axes, policy: Data, soft: int, lowest: int) -> None:
    """H and S for each total from `lowest`, with a box round each that is not the best."""
    faults = slides.faults(np.where(policy["visited"], policy["gaps"], 0))
    for total in range(lowest, 22):
        for card in range(1, 11):
            cell = total, card, soft
            hit = policy["actions"][cell] == HIT
            letter, fill, ink = ("H", _HIT, slides.INK) if hit else ("S", _STICK, "white")
            if not policy["visited"][cell]:
                letter, fill, ink = "?", slides.PALE, slides.GREY
            corner = card - 0.5, total - 0.5
            axes.add_artist(Rectangle(corner, 1, 1, facecolor=fill, edgecolor="white"))
            box = next((look for _, where, look in faults if where[cell]), None)
            if box:
                ink, inside = slides.INK, (card - 0.44, total - 0.44)
                axes.add_artist(Rectangle(inside, 0.88, 0.88, zorder=2, **box))
            weight = "bold" if box else "normal"
            axes.text(
                card, total, letter, color=ink, weight=weight, size=12, **slides.CENTRED
            ).set_in_layout(False)
    axes.set(xlim=(0.5, 10.5), ylim=(lowest - 0.5, 21.5), ylabel="player's total")
    axes.set_xticks(range(1, 11), DEALER_CARDS)
    axes.set_yticks(range(lowest, 22))
    axes.tick_params(length=0, labelsize=12)
    axes.spines[:].set_visible(False)


def chart_key(policy: Data, lowest: int) -> list[Patch]:
    shown = np.zeros(policy["visited"].shape, dtype=bool)
    shown[lowest:22, 1:, 0] = shown[_LOWEST:22, 1:, 1] = True
    key = [Patch(facecolor=_HIT, label="H  hit"), Patch(facecolor=_STICK, label="S  stick")]
    faults = slides.faults(policy["gaps"][shown & policy["visited"]])
    key += [Patch(label=name, **look) for name, _, look in faults]
    if (shown & ~policy["visited"]).any():
        key.append(Patch(facecolor=slides.PALE, label="?  never visited, so it sticks"))
    return key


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


def policy(figure: Figure, game: Game, data: Data, visits: np.ndarray) -> list[Any]:
    """Return the key."""
    grid = figure.add_gridspec(1, 2)
    for column, (soft, hand) in enumerate(reversed(HANDS)):
        axes = figure.add_subplot(grid[column])
        chart(axes, data, soft, 12 if soft else 4)
        axes.set(title=f"{hand} ({'soft' if soft else 'hard'})", xlabel="dealer shows")
    return chart_key(data, 4)


def values(figure: Figure, game: Game, tables: dict[str, np.ndarray], visits: np.ndarray) -> None:
    *learned, (last, exact) = tables.items()
    surfaces(figure, dict(learned), exact, last)
