"""Drawing what was learned, from the numbers of `data`, whatever the game."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mcplay.experiments.figures import boards, cards, grids, lines, slides
from mcplay.experiments.figures.data import Data, StateValues
from mcplay.experiments.figures.lines import signed
from mcplay.mdp.game import Game
from mcplay.reports.grid import Grid, explores_on_policy
from mcplay.reports.report import at_gamma
from mcplay.runs.q_table import QTable
from mcplay.words import number, plural

_EXACT = "Exact, for optimal play"


def policy(figure: Figure, data: Data, table: QTable, name: str) -> None:
    _headline(figure, "Greedy policy", table, name)
    if key := grids.policy(figure, Grid.of(table), table.counts.sum(axis=1)):
        figure.legend(
            handles=key,
            loc="outside lower center",
            ncols=len(key) if len(key) <= 6 else 4,
            fontsize=13,
            title=f"judged at γ = {data['gamma']:g}" if data["gamma"] != 1 else None,
        )


def greedy_episodes(figure: Figure, data: Data, table: QTable, name: str) -> None:
    _headline(figure, "Greedy trajectories", table, name)
    boards.trajectories(figure, table.game, data)


def values(figure: Figure, data: Data, table: QTable, name: str) -> None:
    game, learned, exact = table.game, data["values"], data["exact"]
    about = f"Highest Q of each state, γ = {data['gamma']:g}"
    if not table.trained:  # whose own γ is not known
        about = f"Highest Q of each state; exact values are for γ = {data['gamma']:g}"
    elif explores_on_policy(table) and exact is not None:
        about += ", counting its random moves"
    _headline(figure, "Values", table, name, about)
    own = "Learned" if table.trained else "In the table"
    tables = {own: learned} if exact is None else {own: learned, _EXACT: exact}
    _draw_values(figure, game, tables, table.counts.sum(axis=1))


def curve(figure: Figure, data: Data, table: QTable, name: str) -> None:
    _headline(figure, "Learning curve", table, name)
    episodes, value, best = data["checkpoints"], data["value"], data["optimal_value"]
    scored = ~np.isnan(value)  # a game with no outcome table has no exact values
    plots = figure.subplots(1, 2 if scored.any() else 1, squeeze=False)[0]
    key: dict[str, Any] = {}
    if scored.any():
        finite = np.where(np.isfinite(value), value, np.nan)[scored]
        plots[0].plot(episodes[scored], finite, **lines.style(0, markersize=4))
        plots[0].set_title(
            f"Exact value of the greedy policy{at_gamma(table.score_gamma)}", loc="left"
        )
        lines.returns_scale(plots[0], [*value, best])

    look = lines.style(1, linestyle="-", marker="s" if len(episodes) < 30 else "")
    plots[-1].plot(episodes, data["reward"], **look)
    starts = ", from chosen starts" if table.chooses_starts else ""
    plots[-1].set_title("Training reward per episode" + starts, loc="left")
    shown = [*data["reward"], data["optimal_undiscounted"]]
    if data["gamma"] != 1 and np.isfinite(data["discounted"]).any():
        look, most = lines.style(2, linestyle="-", marker=""), data["optimal_discounted"]
        label = f"discounted at γ = {data['gamma']:g}"
        (key[label],) = plots[-1].plot(episodes, data["discounted"], **look)
        if most is not None:
            label = f"its optimum: {signed(number(most))}"
            key[label] = plots[-1].axhline(most, color=look["color"], linewidth=1, linestyle="--")
        shown += [*data["discounted"], most]
    lines.returns_scale(plots[-1], shown)

    for axes in plots:
        lines.over_episodes(axes, episodes)
        for change in table.map_changes:
            key["map edited"] = axes.axvline(change.episode, color=slides.GREY, linestyle="-.")
        for episode, _, _ in table.epsilon_changes:
            key["ε changed"] = axes.axvline(episode, color=slides.GREY, linestyle=":")
        of_reward = axes is plots[-1]
        most = data["optimal_undiscounted"] if of_reward else best
        if most is not None:
            label = (
                f"optimum{'' if of_reward else at_gamma(table.score_gamma)}: {signed(number(most))}"
            )
            key[label] = axes.axhline(most, color=slides.INK, linewidth=1)
    if np.isneginf(value).any():
        key["the greedy policy may never finish"] = _endless(plots[0], episodes, value, best)
    if key:
        figure.legend([*key.values()], [*key], loc="outside lower center", ncols=3)


def state_values(figure: Figure, shown: StateValues) -> None:
    game = shown.game
    about = f"{slides.shortened(game.name, 40)}, γ = {shown.gamma:g}. {shown.about}."
    slides.headline(figure, "Values", about)
    tables = {shown.own_title: shown.data["values"]}
    if shown.exact is not None:
        tables[shown.exact_title] = shown.data["exact"]
    visits = np.isfinite(shown.own).astype(float) if shown.visits is None else shown.visits
    _draw_values(figure, game, tables, visits)


def estimates(figure: Figure, data: Data, about: str) -> None:
    slides.headline(figure, "Estimate of the start's value", about)
    axes = figure.subplots()
    axes.plot(data["checkpoints"], data["estimate"], **lines.style(0, markersize=4))
    lines.over_episodes(axes, data["checkpoints"])
    if data["exact"] is not None:
        lines.level(axes, data["exact"], f"exact: {lines.signed(number(data['exact']))}")


def _draw_values(
    figure: Figure, game: Game, tables: dict[str, np.ndarray], visits: np.ndarray
) -> None:
    if game.family == "cards":
        *learned, (last, exact) = tables.items()
        cards.surfaces(figure, dict(learned), exact, last)
    else:
        grids.values(figure, game, tables, visits)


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


def _headline(figure: Figure, what: str, table: QTable, name: str, about: str = "") -> None:
    made = table.label + (f", {plural(table.episodes, 'episode')}" if table.trained else "")
    if not about:
        score = table.score
        about = "The greedy policy may never finish" if score.scored else "Not scored"
        if score.finishes:
            about = f"{'Exact value' if score.exact else 'Value'} {signed(str(score))}"
            about += at_gamma(table.score_gamma)
        if score.regret is not None:
            about += f", regret {number(score.regret)}"
        if score.undiscounted:
            about += f"; undiscounted: {signed(str(score.undiscounted))}"
        plain = (score.undiscounted or score).value
        if plain is not None and (edge := table.game.house_edge(plain)):
            about += f", house edge {edge}"
    title = f"{what} of {name}" if name else what
    slides.headline(figure, title, f"{slides.shortened(table.game.name, 90)}, {made}. {about}.")


DRAW = {"policy": policy, "values": values, "trajectories": greedy_episodes, "curve": curve}
