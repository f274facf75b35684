"""Drawing the episodes that a greedy policy plays."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mcplay.experiments.figures import boards, lines, panels, slides
from mcplay.experiments.figures.data import Data
from mcplay.mdp.game import Game
from mcplay.mdp.panels import Panel, Slices
from mcplay.words import number, plural

_ALONE = 3  # paths that also get a board of their own
_MOST_NAMED = 25  # states


def draw(figure: Figure, game: Game, data: Data) -> None:
    if data["paths"]:
        _from_each_start(figure, game.panels[0], data["paths"])
    elif game.panels and game.panels[0].tiles:
        _sampled_on_boards(figure, game, data["episodes"][:6])
    else:
        _over_time(figure.subplots(), game, data["episodes"][:6])


def _from_each_start(figure: Figure, board: Panel, paths: list[list[int]]) -> None:
    alone = np.unique(np.linspace(0, len(paths) - 1, _ALONE).round().astype(int)).tolist()
    groups = [range(len(paths)), *([start] for start in alone)] if len(paths) > 1 else [[0]]
    for axes, group in zip(panels.arranged(figure, board, len(groups)), groups, strict=True):
        boards.squares(axes, board)
        for start in group:
            look = lines.style(start, linestyle="-", marker="o", markersize=4, linewidth=2)
            boards.walk(axes, board, paths[start], **look)
        path = paths[group[0]]
        ending = "".join(board.tiles)[path[-1]]
        steps = plural(len(path) - 1, "step")
        outcome = steps if ending == "G" else f"no goal after {steps}"
        title = "from row {}, column {}: ".format(*divmod(path[0], len(board.columns))) + outcome
        axes.set_title(title if len(group) == 1 else "from every start, with no slips", size=12)


def _sampled_on_boards(figure: Figure, game: Game, episodes: list[Data]) -> None:
    places = panels.arranged(figure, game.panels[0], len(episodes))
    for axes, episode in zip(places, episodes, strict=True):
        index, squares = 0, episode["states"]
        if isinstance(game.panels, Slices):
            (index, *_), squares = game.panels.locate(squares)
        board = game.panels[index]
        boards.squares(axes, board, size=11)
        starts, ends = (boards.points(board, part) for part in (squares, episode["squares"]))
        # Later steps lie a little further down and right, so that a way back does not hide one.
        drift = np.linspace(-0.15, 0.15, len(starts) + 1)[:, None]
        steps = np.stack([starts + drift[:-1], ends + drift[1:]])
        axes.plot(steps[..., 0], steps[..., 1], color=slides.BLUE, linewidth=2)
        axes.plot(*steps[0, 0], "o", color=slides.BLUE)
        axes.plot(*steps[1, episode["mishaps"]].T, "X", color=slides.VERMILION, markersize=9)
        axes.set_title(_summary(episode), size=12)


def _over_time(axes: Axes, game: Game, episodes: list[Data]) -> None:
    states = np.unique(np.concatenate([episode["states"] for episode in episodes]))
    for series, episode in enumerate(episodes):
        heights = np.searchsorted(states, episode["states"])
        axes.plot(heights, label=_summary(episode), markersize=8, **lines.style(series))
    named = range(0, len(states), -(-len(states) // _MOST_NAMED))
    axes.set_yticks(named, [slides.shortened(game.describe(states[n]), 30) for n in named], size=11)
    axes.locator_params(axis="x", integer=True)
    axes.set_xlabel("step")
    axes.grid(True)
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), title="sampled episodes")


def _summary(episode: Data) -> str:
    steps = plural(len(episode["states"]), "step")
    earned = lines.signed(number(episode["return"]))
    return f"{steps}, return {earned}" if episode["ended"] else f"not over after {steps}"
