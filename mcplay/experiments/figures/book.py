"""Drawing the named figures from the numbers of `book_data`."""

import collections

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mcplay.catalog import get_game
from mcplay.experiments.figures import COMPUTED, boards, cards, lines, slides
from mcplay.experiments.figures.data import Data
from mcplay.experiments.figures.lines import signed
from mcplay.experiments.variants import in_words
from mcplay.learning.methods import ON_POLICY, Q_LEARNING, SARSA
from mcplay.words import number, plural

_WALKERS = {ON_POLICY.name: "Monte Carlo", SARSA.name: "Sarsa", Q_LEARNING.name: "Q-learning"}


def stick_20_values(figure: Figure, data: Data) -> None:
    _headline(
        figure,
        data,
        "More episodes bring the estimates to the true values",
        "Blackjack, sticking on 20 or 21: first-visit Monte Carlo prediction",
        "figure 5.1",
    )
    stages = (f"After {plural(episodes, 'episode')}" for episodes in data["stages"])
    cards.surfaces(figure, dict(zip(stages, data["estimates"], strict=True)), data["exact"])


def learned_blackjack(figure: Figure, data: Data) -> None:
    regret = np.format_float_positional(data["regret"], 2, fractional=False, trim="-")
    _headline(
        figure,
        data,
        "The Blackjack policy and values that exploring starts learn",
        f"{data['episodes']:,} episodes; exact value {signed(number(data['value']))}, "
        f"regret {regret}",
        "figure 5.2",
    )
    figure.set_layout_engine("none")
    charts = figure.add_gridspec(2, 1, left=0.13, right=0.5, top=0.81, bottom=0.09, hspace=0.17)
    hills = figure.add_gridspec(2, 1, left=0.54, right=0.95, top=0.85, bottom=0.04, hspace=0)
    for row, (soft, hand) in enumerate(cards.HANDS):
        axes = figure.add_subplot(charts[row])
        cards.chart(axes, data, soft, 11 + soft)
        axes.text(-0.22, 0.5, hand, size=15, rotation=90, transform=axes.transAxes, va="center")
        cards.surface(figure, hills[row], data["values"], soft, cards.span_of(data["values"]))
    axes.set_xlabel("dealer shows")
    figure.legend(
        handles=cards.chart_key(data, 11), loc="center left", bbox_to_anchor=(0.12, 0.84), ncols=4,
        fontsize=13, handlelength=1.2, columnspacing=1.2,
    )  # fmt: skip
    figure.text(0.76, 0.84, "Value of the best action", size=15, **slides.CENTRED)


def sampling_errors(figure: Figure, data: Data) -> None:
    _headline(
        figure,
        data,
        "Weighted importance sampling has the lower error early on",
        f"stick-20 from soft 13 v 2 (exactly {signed(number(data['exact']))}), from random play",
        "figure 5.3",
    )
    errors = data["mean_squared_error"]
    linear, logarithmic = figure.subplots(1, 2)
    for axes in (linear, logarithmic):
        for series, (name, error) in enumerate(errors.items()):
            look = lines.style(1 - series, marker="")
            axes.plot(data["checkpoints"], error, label=f"{name} importance sampling", **look)
        lines.over_tenfolds(axes, data["checkpoints"])
    linear.set(title="As in the book", ylabel="mean squared error", ylim=(0, None))
    logarithmic.set_title("The same on a log scale")
    lines.errors_scale(logarithmic, list(errors.values()))
    figure.legend(handles=linear.lines, loc="outside lower center", ncols=2, handlelength=3)


def infinite_variance(figure: Figure, data: Data) -> None:
    _headline(
        figure,
        data,
        "With infinite variance, ordinary importance sampling does not settle",
        "One state: the value of always going left, from 50/50 play",
        "figure 5.4",
    )
    axes, top = figure.subplots(), 3
    for series, estimates in enumerate(data["estimates"]):
        look = lines.style(series, marker="", linewidth=1.6)
        axes.plot(data["checkpoints"], estimates, **look)
    axes.axhline(data["exact"], color=slides.INK, linewidth=1.5)
    beside: Data = {"xycoords": axes.get_yaxis_transform(), "va": "center"}
    axes.annotate(f" exact: {number(data['exact'])}", (1, data["exact"]), **beside)
    lines.over_tenfolds(axes, data["checkpoints"])
    highest = data["estimates"].max()
    cut = f" (highest, off the top: {highest:,.1f})" if highest > top else ""
    axes.set(ylim=(-0.03, top), ylabel="each run's estimate" + cut)


def random_walk(figure: Figure, data: Data) -> None:
    _headline(
        figure,
        data,
        "On the random walk, TD(0) learns faster than Monte Carlo",
        "Every estimate starts at 0.5; Monte Carlo is every-visit",
        "example 6.2",
    )
    values, errors = figure.subplots(1, 2, width_ratios=(1, 1.4))
    states = list("ABCDE")
    values.plot(states, data["exact"], color=slides.INK, linewidth=3, label="true values")
    for series, (episodes, v) in enumerate(zip(data["stages"], data["estimates"], strict=True)):
        look = lines.style(series + 2, linewidth=1.6, markersize=7)
        values.plot(states, v, label=f"after {plural(episodes, 'episode')}", **look)
    values.set(xlabel="state", ylabel="estimated value", ylim=(0, 1))
    values.set_title(f"One run of TD(0), α = {data['alpha']:g}", size=14, loc="left")
    values.legend(loc="upper left", fontsize=12, handlelength=3)

    for method, (name, by_alpha) in enumerate(data["rms_error"].items()):
        for series, (alpha, error) in enumerate(by_alpha.items()):
            look = lines.style(series, color=lines.style(method)["color"], marker="", linewidth=2)
            errors.plot(data["checkpoints"], error, label=f"{name}, α = {alpha}", **look)
    lines.over_episodes(errors, data["checkpoints"][1:])
    errors.set(ylabel="RMS error over the five states", ylim=(0, 0.3))
    errors.set_title("Mean error over the runs", size=14, loc="left")
    errors.legend(loc="upper right", fontsize=12, handlelength=3)


def cliff_walkers(figure: Figure, data: Data) -> None:
    _headline(
        figure,
        data,
        "On-policy methods keep off the edge, and earn more while exploring",
        f"Cliff walking with ε = {data['epsilon']:g}, {data['episodes']:,} episodes; "
        "bands are 95% intervals",
    )
    (cliff,), grid = get_game("cliff").panels, figure.add_gridspec(3, 2, width_ratios=(1, 1.35))
    rewards = figure.add_subplot(grid[:, 1])
    for series, (method, found) in enumerate(data["methods"].items()):
        board, look = figure.add_subplot(grid[series, 0]), lines.style(series)
        boards.squares(board, cliff, size=12)
        walks = collections.Counter(zip(map(tuple, found["paths"]), found["values"], strict=True))
        for path, _ in walks:
            boards.walk(board, cliff, path, color=look["color"], alpha=0.2)
        (path, value), count = walks.most_common(1)[0]
        boards.walk(board, cliff, path, **look, linewidth=3.5, markevery=[0])
        steps = "a loop" if value is None else plural(len(path) - 1, "step")
        title = f"{_WALKERS[method]}: {steps} ({count} of {plural(data['seeds'], 'run')})"
        board.set_title(title, size=14, loc="left")

        reward = found["reward"]
        name = _WALKERS[method] + (f" ({in_words(found['settings'])})" if found["settings"] else "")
        label = f"{name},\nending at {signed(format(reward['mean'][-1], '.1f'))}"
        lines.band(rewards, data["checkpoints"], reward, series, label=label, markevery=0.12)
    board.set_xlabel("Bold: the commonest greedy path. Faint: the others.", size=12)

    lines.over_episodes(rewards, data["checkpoints"])
    means = [found["reward"]["mean"] for found in data["methods"].values()]
    lines.returns_scale(rewards, np.append(means, data["optimal_value"]))
    _ceilings(rewards, data)
    rewards.set_title("Reward per episode while training", size=14, loc="left")
    rewards.legend(loc="lower right", handlelength=3, fontsize=13)


def three_agents(figure: Figure, data: Data) -> None:
    _headline(
        figure,
        data,
        "Three Monte Carlo agents learn Blackjack",
        "blackjack-plain: the exact value of each agent's play; bands are 95% intervals",
    )
    names = {
        "greedy": "greedy (exploring starts)",
        "epsilon-greedy": f"ε-greedy, with its random moves (ε = {data['epsilon']:g})",
    }
    axes = figure.subplots()
    for series, (agent, value) in enumerate(data["agents"].items()):
        label = names.get(agent, agent.replace("epsilon", "ε"))
        lines.band(axes, data["checkpoints"], value, series, label=label, markersize=8)
    lines.over_tenfolds(axes, data["checkpoints"], "hands of training")
    axes.set_ylabel("expected return per hand")
    _ceilings(axes, data)
    axes.set_ylim(top=data["optimal_value"] + 0.015)
    axes.legend(loc="lower right", handlelength=3.5)


def _ceilings(axes: Axes, data: Data) -> None:
    optimum, exploring = data["optimal_value"], data["best_epsilon_greedy"]
    lines.level(axes, optimum, f"optimum: {signed(number(optimum))}")
    lines.level(axes, exploring, f"best with ε = {data['epsilon']:g}: {signed(number(exploring))}")


def _headline(figure: Figure, data: Data, title: str, about: str, in_the_book: str = "") -> None:
    """`title` says what the usual runs show. Fewer or shorter ones may not, and get a plain one."""
    usual = COMPUTED[data["figure"]]
    if data["episodes"] < usual.episodes or data["seeds"] < (usual.seeds or 1):
        title = usual.about
    runs = [f"{data['seeds']:,} runs"] if data["seeds"] > 1 else []
    source = f". After Sutton & Barto, {in_the_book}" if in_the_book else ""
    slides.headline(figure, title, "; ".join([about, *runs, f"seed {data['seed']}"]) + source + ".")


DRAW = {
    "5.1": stick_20_values,
    "5.2": learned_blackjack,
    "5.3": sampling_errors,
    "5.4": infinite_variance,
    "6.2": random_walk,
    "cliff": cliff_walkers,
    "agents": three_agents,
}
