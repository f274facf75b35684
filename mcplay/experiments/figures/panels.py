"""A policy or values, laid out in a game's own panels: boards, or tables with labelled sides."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle

from mcplay.experiments.figures import boards, slides
from mcplay.experiments.figures.data import Data
from mcplay.experiments.figures.lines import signed
from mcplay.mdp.game import Game
from mcplay.mdp.panels import Panel, Slices
from mcplay.words import compact

_SHADES = ("#9CCBEA", "#F6D28B", "#8FD6BF", "#E7B9D3", "#F2EC9A", "#EFAF85", "#CFCFCF", "#C5B8E8")
_MOST_LETTERED = 1_000  # cells
_MOST_ABREAST = 3  # panels that are not slices
_MOST_TICKS = 22


def chosen(game: Game, visits: np.ndarray, most: int) -> list[Panel]:
    """A game's first panels or, of its slices, those that were visited most."""
    panels = game.panels
    if not isinstance(panels, Slices):
        return list(panels[:_MOST_ABREAST])
    weights = np.bincount(panels.locate(game.live)[0], 1e-9 + visits[game.live], len(panels))
    often = np.argsort(-weights, kind="stable")[: min(most, np.count_nonzero(weights))]
    return [panels[index] for index in sorted(often.tolist())]


def arranged(figure: Figure, panel: Panel, count: int) -> list[Axes]:
    """Axes for that many panels of this shape, in whichever grid makes them largest."""
    high, wide = panel.cells.shape

    def size(rows: int) -> float:
        return min(2.1 / math.ceil(count / rows) / wide, 1 / rows / (high * 1.15))

    rows = max(range(1, count + 1), key=size) if panel.tiles else 1 + (count > 3)
    return [figure.add_subplot(rows, math.ceil(count / rows), n + 1) for n in range(count)]


def frame(axes: Axes, panel: Panel) -> None:
    """What surrounds a panel's cells."""
    axes.set_title(slides.shortened(panel.title, 40), size=12 if panel.tiles else 14)
    if panel.tiles:
        boards.squares(axes, panel)
        return
    for axis, labels in ((axes.xaxis, panel.columns), (axes.yaxis, panel.rows)):
        every = math.ceil(len(labels) / _MOST_TICKS)
        axis.set_ticks(range(0, len(labels), every), labels[::every])
    axes.set(xlabel=panel.across, ylabel=panel.down, aspect="auto")
    axes.tick_params(length=0, labelsize=11)
    axes.spines[:].set_visible(False)


def policy(figure: Figure, game: Game, data: Data, visits: np.ndarray) -> list[Any]:
    """Return the key."""
    paths = game.paths(data["actions"].ravel())
    apart = bool(paths) and isinstance(game.panels, Slices)  # a path runs through many slices
    shown = chosen(game, visits, 3 if apart else 8)
    places = arranged(figure, shown[0], len(shown) + apart)
    key = boards.paths(places[0], shown[0], paths)
    if apart:
        boards.squares(places[0], shown[0])
        places[0].set_title("paths, with no slips", size=12)
    for axes, panel in zip(places[apart:], shown, strict=True):
        key += _choices(axes, game, panel, data)
    return list({entry.get_label(): entry for entry in key}.values())


def _choices(axes: Axes, game: Game, panel: Panel, data: Data) -> list[Any]:
    cells = panel.cells.ravel()
    actions, visited, gaps = (data[name].ravel()[cells] for name in ("actions", "visited", "gaps"))
    live = np.isin(cells, game.live)
    known, unknown = np.flatnonzero(live & visited), np.flatnonzero(live & ~visited)
    symbols = {cell: game.symbol(actions[cell]) for cell in known.tolist()}
    key: list[Any] = []
    if panel.tiles:
        boards.arrows(axes, panel, symbols)
    else:
        shades = np.where(live & visited, actions % len(_SHADES), np.nan).reshape(panel.cells.shape)
        colours: Data = {"cmap": ListedColormap(_SHADES), "vmin": 0, "vmax": len(_SHADES)}
        axes.imshow(shades, interpolation="none", **colours)
        _write(axes, panel, symbols)
        for action in np.unique(actions[known]).tolist()[: len(_SHADES)]:
            label = slides.shortened(f"{game.symbol(action)}  {game.action_name(action)}", 24)
            key.append(Patch(facecolor=_SHADES[action % len(_SHADES)], label=label))
    for name, where, look in slides.faults(gaps[known]):
        look = look | ({} if boards.lettered(panel) or not panel.tiles else {"linewidth": 0.8})
        for x, y in boards.points(panel, known[where][: 5 * _MOST_LETTERED]):
            axes.add_artist(Rectangle((x - 0.38, y - 0.38), 0.76, 0.76, zorder=2, **look))
        key.append(Patch(label=name, **look))
    if len(unknown):
        dot: Data = {"marker": "o", "linestyle": "", "color": slides.GREY}
        size = 4 if boards.lettered(panel) else 1.5
        key += axes.plot(*boards.points(panel, unknown).T, label="never visited", ms=size, **dot)
    frame(axes, panel)
    return key


def values(figure: Figure, game: Game, tables: dict[str, np.ndarray], visits: np.ndarray) -> None:
    """Each of `tables` in each panel. The shades follow the last: the exact one, if it is known."""
    both = np.ma.masked_invalid([table.ravel() for table in tables.values()])
    # A few wild estimates would otherwise wash out all the rest.
    reach = np.ptp(both[-1].compressed()) / 2
    low, high = max(both.min(), both[-1].min() - reach), min(both.max(), both[-1].max() + reach)
    shown = chosen(game, visits, 4)
    count = len(shown) * len(tables)
    places: Sequence[Axes] = arranged(figure, shown[0], count) if len(shown) == 1 else []
    places = places or figure.subplots(len(tables), len(shown), squeeze=False).ravel().tolist()
    pairs = [(name, table, panel) for name, table in tables.items() for panel in shown]
    for axes, (name, table, panel) in zip(places, pairs, strict=True):
        image = _heat(axes, game, panel, table.ravel(), Normalize(low, high), count <= 2)
        unseen = np.isnan(table.ravel()[np.intersect1d(panel.cells, game.live)]).any()
        if len(shown) == 1:
            axes.set_title(f"{name} (blank: never visited)" if unseen else name)
        elif panel is shown[0]:
            axes.set_ylabel(name, size=13)
    beyond = ("neither", "min", "max", "both")[(both.min() < low) + 2 * (both.max() > high)]
    figure.colorbar(image, ax=places, shrink=0.7, extend=beyond, panchor=False)


def _heat(
    axes: Axes, game: Game, panel: Panel, table: np.ndarray, scale: Normalize, numbered: bool
) -> Any:
    """A value in each cell, as a shade and if there is room as a number. Return the image."""
    shown = np.where(np.isin(panel.cells, game.live), table[panel.cells], np.nan)
    shown[~np.isfinite(shown)] = np.nan
    image = axes.imshow(shown, cmap="Blues", norm=scale, interpolation="none", alpha=0.75)
    if numbered and boards.lettered(panel):
        for row, column in np.argwhere(~np.isnan(shown)):
            value = shown[row, column]
            text = f"{value:z.2f}" if abs(value) < 1 else compact(abs(value))
            text = signed(f"-{text}" if value <= -1 else text)
            ink = "white" if scale(value) > 0.85 else slides.INK
            size = 12 if min(shown.shape) <= 8 else 9
            axes.text(column, row, text, size=size, color=ink, **slides.CENTRED)
    frame(axes, panel)
    return image


def _write(axes: Axes, panel: Panel, symbols: dict[int, str]) -> None:
    size = 12 if max(panel.cells.shape) <= _MOST_TICKS else 7
    for cell, symbol in symbols.items() if panel.cells.size <= _MOST_LETTERED else ():
        row, column = divmod(cell, len(panel.columns))
        axes.text(column, row, symbol, size=size, **slides.CENTRED).set_in_layout(False)
