"""Drawing a save's policy, values and learning curve, whatever its game."""

from typing import Any

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from mcplay.experiments.figures import boards, canvas, cards, lines
from mcplay.experiments.figures.lines import signed
from mcplay.experiments.saved import Data
from mcplay.games.game import Game
from mcplay.training.run import Run
from mcplay.words import number, plural

_MOST_NAMED = 24  # ticks on an axis of states or actions
_MOST_VECTOR = 5_000  # points; more would make an SVG or PDF too heavy to open


def policy(figure: Figure, data: Data, run: Run, name: str) -> None:
    _headline(figure, "Greedy policy", run, name)
    game = run.game
    key: list[Any]
    if game.rules:
        grid = figure.add_gridspec(1, 2)
        for column, (soft, hand) in enumerate(reversed(cards.HANDS)):
            axes = figure.add_subplot(grid[column])
            cards.chart(axes, data, soft, 12 if soft else 4)
            axes.set(title=f"{hand} ({'soft' if soft else 'hard'})", xlabel="dealer shows")
        key = cards.chart_key(data, 4)
    elif game.board:
        key = boards.arrows(figure.subplots(), game, data)
    else:
        key = _choices(figure.subplots(), game, data)
    if key:
        figure.legend(handles=key, loc="outside lower center", ncols=len(key))


def values(figure: Figure, data: Data, run: Run, name: str) -> None:
    game, learned, exact = run.game, data["values"], data["exact"]
    about = f"Highest Q of each state, γ = {data['gamma']:g}"
    if run.method in ("on-policy", "sarsa") and run.epsilon and exact is not None:
        about += ", counting its random moves"
    _headline(figure, "Values", run, name, about)
    own = "Learned" if run.imported_from is None else "In the table"
    if game.rules:
        cards.surfaces(figure, {own: learned}, exact, "Exact, for optimal play")
    elif game.board:
        tables = {own: learned} | ({} if exact is None else {"Exact, for optimal play": exact})
        both = np.ma.masked_invalid([*tables.values()])
        # A few wild estimates would wash out all the other squares.
        scale = Normalize(float(np.percentile(both.compressed(), 5)), both.max(), clip=True)
        wide = len(game.board[0]) > 1.5 * len(game.board)
        shape = (len(tables), 1) if wide else (1, len(tables))
        panels = figure.subplots(*shape, squeeze=False).ravel()
        for axes, (title, table) in zip(panels, tables.items(), strict=True):
            image = boards.heat(axes, game, table, scale)
            axes.set_title(title)
        extend = "min" if both.min() < scale.vmin else "neither"
        figure.colorbar(image, ax=panels, shrink=0.7, extend=extend)
    else:
        _value_points(figure, game, own, learned.ravel(), None if exact is None else exact.ravel())


def curve(figure: Figure, data: Data, run: Run, name: str) -> None:
    _headline(figure, "Learning curve", run, name)
    axes, episodes, value = figure.subplots(), data["checkpoints"], data["value"]
    scored = ~np.isnan(value)
    if scored.any():
        shown = np.where(np.isfinite(value), value, np.nan)[scored]
        look = lines.style(0, markersize=4, zorder=3)
        axes.plot(episodes[scored], shown, label="exact value of the greedy policy", **look)
    label = "training reward per episode" + ", from chosen starts" * (run.epsilon is None)
    axes.plot(
        episodes, data["reward"], label=label, **lines.style(1, marker="s" * (len(episodes) < 30))
    )
    if len(endless := episodes[np.isneginf(value)]):
        look = {"marker": "x", "linestyle": "", "color": canvas.INK, "clip_on": False}
        floor, label = axes.get_xaxis_transform(), "the greedy policy may never finish"
        axes.plot(endless, np.full(len(endless), 0.015), transform=floor, label=label, **look)
    for place, (episode, _, _) in enumerate(run.epsilon_changes):
        label = "_" * bool(place) + "ε changed"  # a legend leaves out what begins with _
        axes.axvline(episode, color=canvas.GREY, linestyle=":", linewidth=1.5, label=label)

    best = data["optimal_value"]
    if best is not None:
        axes.axhline(best, color=canvas.INK, linewidth=1, label=f"optimum: {signed(number(best))}")
    lines.over_episodes(axes, episodes)
    lines.returns_scale(axes, [*value, *data["reward"], best])
    axes.set_ylabel("return")
    figure.legend(loc="outside lower center", ncols=3, handlelength=2.5, fontsize=13)


def _choices(axes: Axes, game: Game, data: Data) -> list[Any]:
    """For a game with no picture of its own: a mark at each state's action."""
    actions, visited, gaps = (data[name].ravel() for name in ("actions", "visited", "gaps"))
    known = game.live[visited[game.live]]
    wrong = gaps[known] > 0
    right = "greedy action" if data["optimal_value"] is None else "optimal"
    key = []
    for states, label, look in (
        (known[~wrong], right, {"marker": "o", "color": canvas.BLUE}),
        (known[wrong], "not optimal", {"marker": "x", "color": canvas.VERMILION, "mew": 2}),
    ):
        if len(states):
            key += _points(axes, states, actions[states], len(known), label=label, **look)
    _states_across(axes, game, len(known))
    axes.set(ylabel="action", ylim=(game.actions.size - 0.5, -0.5))
    _name_ticks(axes.yaxis, game.actions.size, game.action_name)
    axes.grid(True, axis="y")
    return key


def _value_points(
    figure: Figure, game: Game, own: str, learned: np.ndarray, exact: np.ndarray | None
) -> None:
    known = np.flatnonzero(np.isfinite(learned))
    panels = figure.subplots(1, 1 if exact is None else 2, squeeze=False)[0]
    dots = {"marker": "o", "color": canvas.BLUE, "alpha": 0.7}
    _points(panels[0], known, learned[known], len(known), **dots)
    _states_across(panels[0], game, len(known))
    for axes in panels:
        axes.set_ylabel(f"value {own.lower()}")
        axes.grid(True)
    if exact is not None:
        _points(panels[1], exact[known], learned[known], len(known), **dots)
        on_it = (float(np.ma.masked_invalid(exact).max()),) * 2
        panels[1].axline(on_it, slope=1, color=canvas.INK, linewidth=1, label="where they agree")
        panels[1].set_xlabel("exact value, for optimal play")
        panels[1].legend(loc="upper left")


def _points(axes: Axes, x: np.ndarray, y: np.ndarray, of: int, **look: Any) -> list[Any]:
    size = 10 if of <= 50 else 5 if of <= _MOST_VECTOR else 1.5
    return axes.plot(x, y, linestyle="", markersize=size, rasterized=of > _MOST_VECTOR, **look)


def _states_across(axes: Axes, game: Game, known: int) -> None:
    count, unvisited = game.observations.size, len(game.live) - known
    axes.set_xlim(-0.5 - count / 100, count * 1.01 - 0.5)
    axes.set_xlabel("state" + f" ({unvisited:,} never visited, and left out)" * bool(unvisited))
    _name_ticks(axes.xaxis, count, game.observations.text, 8)


def _name_ticks(axis: Any, count: int, name: Any, most: int = _MOST_NAMED) -> None:
    axis.set_major_locator(ticker.MaxNLocator(most, integer=True, min_n_ticks=1))
    axis.set_major_formatter(lambda at, _: name(int(at)) if 0 <= at < count else "")


def _headline(figure: Figure, what: str, run: Run, name: str, about: str = "") -> None:
    made = "imported" if run.imported_from else f"{run.method}, {plural(run.episodes, 'episode')}"
    if not about:
        score = run.score()
        about = "The greedy policy may never finish"
        if score.finishes:
            about = f"{'Exact value' if score.exact else 'Value'} {signed(str(score))}"
        if score.regret is not None:
            about += f", regret {number(score.regret)}"
    title = f"{what} of {name}" if name else what
    canvas.headline(figure, title, f"{canvas.shortened(run.game.name, 40)}, {made}. {about}.")


DRAW = {"policy": policy, "values": values, "curve": curve}
