"""Drawing a save's policy, values and learning curve, whatever its game."""

from typing import Any

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from mcplay.experiments.figures import boards, cards, lines, slides
from mcplay.experiments.figures.lines import signed
from mcplay.experiments.run_data import Data
from mcplay.games.game import Game
from mcplay.training.run import Run
from mcplay.words import number, plural

_EXACT = "Exact, for optimal play"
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
    if run.imported_from is not None:  # whose own γ is not known
        about = f"Highest Q of each state; exact values are for γ = {data['gamma']:g}"
    elif run.settings.how.values_its_exploring and run.epsilon and exact is not None:
        about += ", counting its random moves"
    _headline(figure, "Values", run, name, about)
    own = "Learned" if run.imported_from is None else "In the table"
    if game.rules:
        cards.surfaces(figure, {own: learned}, exact, _EXACT)
    elif game.board:
        _value_boards(figure, game, own, learned, exact)
    else:
        _value_points(figure, game, own, learned.ravel(), None if exact is None else exact.ravel())


def curve(figure: Figure, data: Data, run: Run, name: str) -> None:
    _headline(figure, "Learning curve", run, name)
    episodes, value, best = data["checkpoints"], data["value"], data["optimal_value"]
    scored = ~np.isnan(value)  # a game with no outcome table has no exact values
    panels = figure.subplots(1, 2 if scored.any() else 1, squeeze=False)[0]
    key: dict[str, Any] = {}
    if scored.any():
        shown = np.where(np.isfinite(value), value, np.nan)[scored]
        panels[0].plot(episodes[scored], shown, **lines.style(0, markersize=4))
        panels[0].set_title("Exact value of the greedy policy", loc="left")
        lines.returns_scale(panels[0], [*value, best])

    look = lines.style(1, linestyle="-", marker="s" * (len(episodes) < 30))
    panels[-1].plot(episodes, data["reward"], **look)
    starts = ", from chosen starts" * (run.settings.how.chooses_starts)
    panels[-1].set_title("Training reward per episode" + starts, loc="left")
    lines.returns_scale(panels[-1], [*data["reward"], best])

    for axes in panels:
        lines.over_episodes(axes, episodes)
        for episode, _, _ in run.epsilon_changes:
            key["ε changed"] = axes.axvline(episode, color=slides.GREY, linestyle=":")
        if best is not None:
            label = f"optimum: {signed(number(best))}"
            key[label] = axes.axhline(best, color=slides.INK, linewidth=1)
    if np.isneginf(value).any():
        key["the greedy policy may never finish"] = _endless(panels[0], episodes, value, best)
    if key:
        figure.legend([*key.values()], [*key], loc="outside lower center", ncols=3)


def _endless(axes: Axes, episodes: np.ndarray, value: np.ndarray, best: float | None) -> Any:
    """Crosses in a strip below the scale, as these policies have no value to be placed by."""
    low, high = axes.get_ylim()
    ticks = [tick for tick in axes.get_yticks() if low <= tick <= high]
    axes.set_yticks(ticks if np.isfinite(value).any() else [] if best is None else [best])
    bottom = (axes.transScale + axes.transLimits).inverted().transform((0, -0.08))[1]
    axes.axhspan(bottom, low, color=slides.PALE, zorder=1.9)
    axes.set_ylim(bottom, high)
    at = episodes[np.isneginf(value)]
    heights, across = np.full(len(at), 0.037), axes.get_xaxis_transform()
    return axes.plot(at, heights, "x", color=slides.INK, transform=across)[0]


def _choices(axes: Axes, game: Game, data: Data) -> list[Any]:
    """For a game with no picture of its own: a mark at each state's action."""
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
    axes.set(ylabel="action", ylim=(game.actions.size - 0.5, -0.5))
    _name_ticks(axes.yaxis, game.actions.size, game.action_name)
    axes.grid(True, axis="y")
    return key


def _value_boards(
    figure: Figure, game: Game, own: str, learned: np.ndarray, exact: np.ndarray | None
) -> None:
    tables = {own: learned} | ({} if exact is None else {_EXACT: exact})
    both = np.ma.masked_invalid([*tables.values()])
    # The shades follow the exact values, or a few wild estimates would wash out all the rest.
    reach = np.ptp(both[-1].compressed()) / 2
    low, high = max(both.min(), both[-1].min() - reach), min(both.max(), both[-1].max() + reach)
    wide = len(game.board[0]) > 1.5 * len(game.board)
    panels = figure.subplots(*((len(tables), 1) if wide else (1, len(tables))), squeeze=False)
    for axes, (title, table) in zip(panels.flat, tables.items(), strict=True):
        image = boards.heat(axes, game, table, Normalize(low, high))
        axes.set_title(title + " (?: never visited)" * bool(np.isnan(table[game.live]).any()))
    beyond = ("neither", "min", "max", "both")[(both.min() < low) + 2 * (both.max() > high)]
    figure.colorbar(image, ax=panels, shrink=0.7, extend=beyond, panchor=False)


def _value_points(
    figure: Figure, game: Game, own: str, learned: np.ndarray, exact: np.ndarray | None
) -> None:
    known = np.flatnonzero(np.isfinite(learned))
    panels = figure.subplots(1, 1 if exact is None else 2, squeeze=False)[0]
    dots = {"marker": "o", "color": slides.BLUE, "alpha": 0.7}
    _points(panels[0], known, learned[known], len(known), **dots)
    _states_across(panels[0], game, known)
    for axes in panels:
        axes.set_ylabel(f"value {own.lower()}")
        axes.grid(True)
    if exact is not None:
        _points(panels[1], exact[known], learned[known], len(known), **dots)
        on_it = (float(np.ma.masked_invalid(exact).max()),) * 2
        panels[1].axline(on_it, slope=1, color=slides.INK, linewidth=1, label="where they agree")
        panels[1].set_xlabel("exact value, for optimal play")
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
    axes.set_xlabel("state" + left_out * bool(unvisited))
    _name_ticks(axes.xaxis, count, game.observations.text, 8)


def _name_ticks(axis: Any, count: int, name: Any, most: int = _MOST_NAMED) -> None:
    axis.set_major_locator(ticker.MaxNLocator(most, integer=True, min_n_ticks=1))
    axis.set_major_formatter(
        lambda at, _: slides.shortened(name(int(at)), 24) if 0 <= at < count else ""
    )


def _headline(figure: Figure, what: str, run: Run, name: str, about: str = "") -> None:
    made = "imported" if run.imported_from else f"{run.method}, {plural(run.episodes, 'episode')}"
    if not about:
        score = run.score()
        about = "The greedy policy may never finish" if score.scored else "Not scored"
        if score.finishes:
            about = f"{'Exact value' if score.exact else 'Value'} {signed(str(score))}"
        if score.regret is not None:
            about += f", regret {number(score.regret)}"
    title = f"{what} of {name}" if name else what
    slides.headline(figure, title, f"{slides.shortened(run.game.name, 40)}, {made}. {about}.")


DRAW = {"policy": policy, "values": values, "curve": curve}
