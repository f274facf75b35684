"""A policy or values as a point for each state, for a game that has no panels."""

from typing import Any

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mcplay.experiments.figures import slides
from mcplay.experiments.figures.data import Data
from mcplay.mdp.game import Game
from mcplay.words import plural

_MOST_NAMED = 24  # ticks on an axis of states or actions
_MOST_VECTOR = 5_000  # points; more would make an SVG or PDF too heavy to open


def policy(figure: Figure, game: Game, data: Data, visits: np.ndarray) -> list[Any]:
    """A mark at each state's action. Return the key."""
    axes = figure.subplots()
    actions, visited, gaps = (data[name].ravel() for name in ("actions", "visited", "gaps"))
    known = game.live[visited[game.live]]
    wrong = gaps[known] > 0
    right = "greedy action" if data["optimal_value"] is None else "optimal"
    key = []
    for states, label, look in (
        (known[~wrong], right, {"marker": "o", "color": slides.BLUE}),
        *(
            (
                known[where],
                name,
                {"marker": "x", "color": box["edgecolor"], "mew": box["linewidth"]},
            )
            for name, where, box in slides.faults(gaps[known])
        ),
    ):
        if len(states):
            key += _points(axes, states, actions[states], len(known), label=label, **look)
    _states_across(axes, game, known)
    axes.set(ylabel="action", ylim=(-0.5, game.actions.size - 0.5))
    axes.yaxis.set_inverted(bool(game.action_names))  # names read down, and numbers rise
    _name_ticks(axes.yaxis, game.actions.size, game.action_name)
    axes.grid(True, axis="y")
    return key


def values(figure: Figure, game: Game, tables: dict[str, np.ndarray], visits: np.ndarray) -> None:
    (own, learned), *others = ((name, table.ravel()) for name, table in tables.items())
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


def _name_ticks(axis: Any, count: int, name: Any, most: int = _MOST_NAMED) -> None:
    axis.set_major_locator(ticker.MaxNLocator(most, integer=True, min_n_ticks=1))
    axis.set_major_formatter(
        lambda at, _: slides.shortened(name(int(at)), 24) if 0 <= at < count else ""
    )
