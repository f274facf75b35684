"""Drawing what was learned, from the numbers of `data`, whatever the game."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mcplay.experiments.figures import boards, cards, grids, lines, slides
from mcplay.experiments.figures.data import Data, StateValues, origin_of
from mcplay.experiments.figures.lines import signed
from mcplay.mdp.game import Game
from mcplay.reports.grid import Grid
from mcplay.reports.report import at_gamma, score_facts
from mcplay.runs.q_table import QTable
from mcplay.words import clipped, number


def policy(figure: Figure, data: Data, table: QTable, name: str) -> None:
    _headline(figure, "Greedy policy", name, table.game, _about(table))
    if key := grids.policy(figure, Grid.of(table), table.counts.sum(axis=1)):
        figure.legend(
            handles=key,
            loc="outside lower center",
            ncols=len(key) if len(key) <= 6 else 4,
            fontsize=13,
            title=f"judged at γ = {data['gamma']:g}" if data["gamma"] != 1 else None,
        )


def greedy_episodes(figure: Figure, data: Data, table: QTable, name: str) -> None:
    _headline(figure, "Greedy trajectories", name, table.game, _about(table))
    boards.trajectories(figure, table.game, data)


def curve(figure: Figure, data: Data, table: QTable, name: str) -> None:
    _headline(figure, "Learning curve", name, table.game, _about(table))
    if table.error_measure.predicts and np.isfinite(data["rms_error"]).any():
        _errors(figure.subplots(), data, table.error_measure.about)
    else:
        _returns(figure, data, table)


def _errors(axes: Axes, data: Data, about: str) -> None:
    known = np.isfinite(data["rms_error"])
    axes.plot(data["checkpoints"][known], data["rms_error"][known], **lines.style(0, markersize=4))
    axes.set_title(f"RMS error of {about}", loc="left")
    axes.set_ylim(bottom=0)
    lines.over_episodes(axes, data["checkpoints"])


def _returns(figure: Figure, data: Data, table: QTable) -> None:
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


def values(figure: Figure, data: Data, shown: StateValues, name: str) -> None:
    game = shown.game
    _headline(figure, "Values", name, game, shown.about)
    tables = {shown.own_title: data["values"]}
    if shown.exact is not None:
        tables[shown.exact_title] = data["exact"]
    if game.family == "cards":
        *learned, (last, exact) = tables.items()
        cards.surfaces(figure, dict(learned), exact, last)
    else:
        visits = np.isfinite(shown.own).astype(float) if shown.visits is None else shown.visits
        grids.values(figure, game, tables, visits)


def estimates(figure: Figure, data: Data, about: str) -> None:
    slides.headline(figure, "Estimate of the start's value", about)
    axes = figure.subplots()
    axes.plot(data["checkpoints"], data["estimate"], **lines.style(0, markersize=4))
    lines.over_episodes(axes, data["checkpoints"])
    if data["exact"] is not None:
        lines.level(axes, data["exact"], f"exact: {lines.signed(number(data['exact']))}")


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


def _headline(figure: Figure, what: str, name: str, game: Game, about: str) -> None:
    title = f"{what} of {name}" if name else what
    slides.headline(figure, title, f"{clipped(game.name, 90)}, {about}.")


def _about(table: QTable) -> str:
    """Where it came from, and as much of its score as one line has room for."""
    score = table.score
    left_out = ("optimum", "clock", "regret") if score.regret is None else ("optimum", "clock")
    facts = [f"{label} {text}" for label, text in score_facts(score) if label not in left_out]
    plain = (score.undiscounted or score).value
    if plain is not None and (edge := table.game.house_edge(plain)):
        facts.append(f"house edge {edge}")
    return f"{origin_of(table)}: {signed('; '.join(facts))}"


DRAW: dict[str, Callable[..., None]] = {
    "policy": policy,
    "values": values,
    "trajectories": greedy_episodes,
    "curve": curve,
    "estimates": estimates,
}
