"""Drawing a grid: as a strategy chart, in its game's panels, or as a point for each state."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Rectangle

from mcplay.experiments.figures import boards, slides
from mcplay.experiments.figures.data import Data
from mcplay.experiments.figures.lines import signed
from mcplay.mdp.game import Game
from mcplay.mdp.panels import Panel, Slices
from mcplay.reports.grid import MEANINGS, Block, Grid, Mark, fitted, marks_among
from mcplay.words import clipped, plural

_SHADES = ("#9CCBEA", "#F6D28B", "#8FD6BF", "#C5B8E8", "#CFCFCF", "#E7B9D3", "#F2EC9A", "#EFAF85")
_BOXES: dict[Mark, Data] = {  # their lines differ too, so that they stay apart in grey
    Mark.WRONG: {"edgecolor": slides.VERMILION, "linewidth": 2.2},
    Mark.EXPLORING: {"edgecolor": slides.GREEN, "linewidth": 1.6, "linestyle": "--"},
    Mark.NEAR_TIE: {"edgecolor": slides.INK, "linewidth": 1.4, "linestyle": ":"},
}
_POINTS = {Mark.WRONG: "x", Mark.EXPLORING: "^", Mark.NEAR_TIE: "+"}
_DOT: Data = {"marker": "o", "linestyle": "", "color": slides.GREY}  # never visited
_MOST_LETTERED = 1_000  # cells
_MOST_BOXED = 5_000
_MOST_VECTOR = 5_000  # points; more would make an SVG or PDF too heavy to open
_MOST_ABREAST = 3  # panels that are not slices
_MOST_TICKS = 22


# A policy


def policy(figure: Figure, grid: Grid, visits: np.ndarray) -> list[Any]:
    """Return the key."""
    chart, codes = grid.strategy_chart()
    if chart:
        return _policy_as_chart(figure, chart, codes)
    if grid.game.panels:
        return _policy_in_panels(figure, grid, visits)
    return _policy_as_points(figure.subplots(), grid)


def _policy_as_chart(figure: Figure, chart: list[Block], codes: dict[str, str]) -> list[Any]:
    longest = max(len(block.panel.rows) for block in chart)
    for axes, block in zip(figure.subplots(1, len(chart)), chart, strict=True):
        choices(axes, block)
        axes.set_ylim(longest - 0.5, -0.5)
        axes.set_title(block.panel.title.capitalize(), weight="bold")
        axes.xaxis.tick_top()
        axes.xaxis.set_label_position("top")
    return key(chart, codes)


def _policy_in_panels(figure: Figure, grid: Grid, visits: np.ndarray) -> list[Any]:
    game = grid.game
    apart = bool(grid.paths) and isinstance(game.panels, Slices)  # a path runs through many slices
    blocks = [grid.block(panel) for panel in _chosen(game, visits, 3 if apart else 8)]
    first = blocks[0].panel
    places = boards.arranged(figure, first, len(blocks) + apart)
    paths = boards.paths(places[0], first, grid.paths)
    if apart:
        boards.squares(places[0], first)
        places[0].set_title("paths, with no slips", size=12)
    for axes, block in zip(places[apart:], blocks, strict=True):
        choices(axes, block)
    named = range(0 if first.tiles else min(game.actions.size, len(_SHADES)))
    return paths + key(blocks, {game.symbol(action): game.action_name(action) for action in named})


def choices(axes: Axes, block: Block) -> None:
    """Each cell's choice and mark: an arrow on a board, and else a letter on its action's shade."""
    panel, unvisited = block.panel, block.marks == Mark.UNVISITED
    known = block.live & ~unvisited
    if panel.tiles:
        squares = np.flatnonzero(known).tolist()
        boards.arrows(axes, panel, dict(zip(squares, block.texts[known].tolist(), strict=True)))
    else:
        shades = np.where(known, block.actions % len(_SHADES), np.nan)
        colours: Data = {"cmap": ListedColormap(_SHADES), "vmin": 0, "vmax": len(_SHADES)}
        axes.imshow(shades, interpolation="none", **colours)
        size = 12 if max(known.shape) <= _MOST_TICKS else 7
        for row, column in np.argwhere(known) if known.size <= _MOST_LETTERED else ():
            text = axes.text(column, row, block.texts[row, column], size=size, **slides.CENTRED)
            text.set_in_layout(False)

    fine = panel.tiles and not boards.lettered(panel)
    for mark, look in _BOXES.items():
        look = look | {"facecolor": "none" if panel.tiles else "white"}  # or it would hide a path
        look |= {"linewidth": 0.8} if fine else {}
        for row, column in np.argwhere(block.marks == mark)[:_MOST_BOXED]:
            axes.add_artist(Rectangle((column - 0.42, row - 0.42), 0.84, 0.84, zorder=2, **look))
    rows, columns = unvisited.nonzero()
    axes.plot(columns, rows, markersize=4 if boards.lettered(panel) else 1.5, **_DOT)
    _frame(axes, panel)


def key(blocks: Sequence[Block], codes: dict[str, str]) -> list[Any]:
    """Of the `codes` and the marks that these blocks hold."""
    entries: list[Any] = []
    for code, meaning in codes.items():
        taken = [action for block in blocks for action in block.actions[block.texts == code][:1]]
        if taken:
            label = clipped(f"{code}  {meaning}", 32)
            entries.append(Patch(facecolor=_SHADES[taken[0] % len(_SHADES)], label=label))
    for mark in marks_among(np.concatenate([block.marks.ravel() for block in blocks])):
        if mark in _BOXES:
            entries.append(Patch(facecolor="white", label=MEANINGS[mark], **_BOXES[mark]))
        else:
            entries.append(Line2D([], [], label=MEANINGS[mark], markersize=4, **_DOT))
    return entries


def _policy_as_points(axes: Axes, grid: Grid) -> list[Any]:
    game, entries = grid.game, []
    known = game.live[grid.marks[game.live] != Mark.UNVISITED]
    looks = {Mark.NONE: {"marker": "o", "color": slides.BLUE}}
    for mark, marker in _POINTS.items():
        looks[mark] = {"marker": marker, "color": _BOXES[mark]["edgecolor"]}
    for mark, look in looks.items():
        if len(states := known[grid.marks[known] == mark]):
            label = MEANINGS.get(mark, "optimal" if game.table else "greedy action")
            entries += _points(axes, states, grid.actions[states], len(known), label=label, **look)
    _states_across(axes, game, known)
    axes.set(ylabel="action", ylim=(-0.5, game.actions.size - 0.5))
    axes.yaxis.set_inverted(bool(game.action_names))  # names read down, and numbers rise
    _name_ticks(axes.yaxis, game.actions.size, game.action_name)
    axes.grid(True, axis="y")
    return entries


# Values


def values(figure: Figure, game: Game, tables: dict[str, np.ndarray], visits: np.ndarray) -> None:
    """Each of `tables` under its name. The last is the exact one, if that is known."""
    grids = {name: Grid.of_values(game, table) for name, table in tables.items()}
    if game.panels:
        _values_in_panels(figure, grids, _chosen(game, visits, 4))
    else:
        _values_as_points(figure, game, grids)


def _values_in_panels(figure: Figure, grids: dict[str, Grid], shown: list[Panel]) -> None:
    both = np.ma.masked_invalid([grid.values for grid in grids.values()])
    # The shades follow the last, or a few wild estimates would wash out all the rest.
    reach = np.ptp(both[-1].compressed()) / 2
    low, high = max(both.min(), both[-1].min() - reach), min(both.max(), both[-1].max() + reach)
    count = len(shown) * len(grids)
    places: Sequence[Axes] = boards.arranged(figure, shown[0], count) if len(shown) == 1 else []
    places = places or figure.subplots(len(grids), len(shown), squeeze=False).ravel().tolist()
    blocks = [(name, grid.block(panel)) for name, grid in grids.items() for panel in shown]
    for axes, (name, block) in zip(places, blocks, strict=True):
        image = _heat(axes, block, Normalize(low, high), numbered=count <= 2)
        if len(shown) == 1:
            blanks = Mark.UNVISITED in block.marks
            axes.set_title(f"{name} (blank: {MEANINGS[Mark.UNVISITED]})" if blanks else name)
        elif block.panel is shown[0]:
            axes.set_ylabel(name, size=13)
    beyond = ("neither", "min", "max", "both")[(both.min() < low) + 2 * (both.max() > high)]
    figure.colorbar(image, ax=places, shrink=0.7, extend=beyond, panchor=False)


def _heat(axes: Axes, block: Block, scale: Normalize, numbered: bool) -> Any:
    """A value in each cell, as a shade and if there is room as a number. Return the image."""
    image = axes.imshow(block.values, cmap="Blues", norm=scale, interpolation="none", alpha=0.75)
    if numbered and boards.lettered(block.panel):
        size = 12 if min(block.values.shape) <= 8 else 9
        for row, column in np.argwhere(~np.isnan(block.values)):
            value = float(block.values[row, column])
            ink = "white" if scale(value) > 0.85 else slides.INK
            axes.text(column, row, signed(fitted(value, 5)), size=size, color=ink, **slides.CENTRED)
    _frame(axes, block.panel)
    return image


def _values_as_points(figure: Figure, game: Game, grids: dict[str, Grid]) -> None:
    (own, learned), *others = ((name, grid.values) for name, grid in grids.items())
    exact_title, exact = others[0] if others else ("", None)
    known = np.flatnonzero(np.isfinite(learned))
    panels = figure.subplots(1, 1 if exact is None else 2, squeeze=False)[0]
    dots = {"marker": "o", "color": slides.BLUE, "alpha": 0.7}
    _points(panels[0], known, learned[known], len(known), **dots)
    _states_across(panels[0], game, known)
    for axes in panels:
        axes.set_ylabel(f"value: {own.lower()}")
        axes.grid(True)
    if exact is not None:
        _points(panels[1], exact[known], learned[known], len(known), **dots)
        on_it = (float(np.ma.masked_invalid(exact).max()),) * 2
        panels[1].axline(on_it, slope=1, color=slides.INK, linewidth=1, label="where they agree")
        panels[1].set_xlabel(exact_title.lower())
        panels[1].legend(loc="upper left")


# What they share


def _chosen(game: Game, visits: np.ndarray, most: int) -> list[Panel]:
    """A game's first panels or, of its slices, those that were visited most."""
    panels = game.panels
    if not isinstance(panels, Slices):
        return list(panels[:_MOST_ABREAST])
    weights = np.bincount(panels.locate(game.live)[0], 1e-9 + visits[game.live], len(panels))
    often = np.argsort(-weights, kind="stable")[: min(most, np.count_nonzero(weights))]
    return [panels[index] for index in sorted(often.tolist())]


def _frame(axes: Axes, panel: Panel) -> None:
    """What surrounds a panel's cells."""
    axes.set_title(clipped(panel.title, 40), size=12 if panel.tiles else 14)
    if panel.tiles:
        boards.squares(axes, panel)
        return
    rows, columns = panel.cells.shape
    if max(rows, columns) <= _MOST_TICKS:
        lines: Data = {"color": "white", "linewidth": 1, "zorder": 1}
        axes.hlines(np.arange(1, rows) - 0.5, -0.5, columns - 0.5, **lines)
        axes.vlines(np.arange(1, columns) - 0.5, -0.5, rows - 0.5, **lines)
    for axis, labels in ((axes.xaxis, panel.columns), (axes.yaxis, panel.rows)):
        every = math.ceil(len(labels) / _MOST_TICKS)
        axis.set_ticks(range(0, len(labels), every), labels[::every])
    axes.set(xlim=(-0.5, columns - 0.5), ylim=(rows - 0.5, -0.5), aspect="auto")
    axes.set(xlabel=panel.across, ylabel=panel.down)
    axes.tick_params(length=0, labelsize=12)
    axes.spines[:].set_visible(False)


def _points(axes: Axes, x: np.ndarray, y: np.ndarray, of: int, **look: Any) -> list[Any]:
    size = 10 if of <= 50 else 5 if of <= _MOST_VECTOR else 1.5
    return axes.plot(x, y, linestyle="", markersize=size, rasterized=of > _MOST_VECTOR, **look)


def _states_across(axes: Axes, game: Game, known: np.ndarray) -> None:
    count, unvisited = game.observations.size, len(game.live) - len(known)
    first, last = known[[0, -1]] if len(known) else (0, count - 1)
    margin = 0.5 + (last - first) / 100
    axes.set_xlim(first - margin, last + margin)
    left_out = f" (not shown: {plural(unvisited, 'unvisited state')})"
    axes.set_xlabel("state" + (left_out if unvisited else ""))
    _name_ticks(axes.xaxis, count, game.observations.text, 8)


def _name_ticks(axis: Any, count: int, name: Any, most: int = _MOST_TICKS) -> None:
    axis.set_major_locator(ticker.MaxNLocator(most, integer=True, min_n_ticks=1))
    axis.set_major_formatter(lambda at, _: clipped(name(int(at)), 24) if 0 <= at < count else "")
