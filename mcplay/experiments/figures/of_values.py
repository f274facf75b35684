"""Drawing the state values of a prediction, a solution or a person's table."""

import numpy as np
from matplotlib.figure import Figure

from mcplay.experiments.figures import lines, of_a_run, slides
from mcplay.experiments.run_data import Data
from mcplay.experiments.value_data import StateValues
from mcplay.words import number


def values(figure: Figure, shown: StateValues) -> None:
    game = shown.game
    about = f"{slides.shortened(game.name, 40)}, γ = {shown.gamma:g}. {shown.about}."
    slides.headline(figure, "Values", about)
    tables = {shown.own_title: shown.data["values"]}
    if shown.exact is not None:
        tables[shown.exact_title] = shown.data["exact"]
    visits = np.isfinite(shown.own).astype(float) if shown.visits is None else shown.visits
    of_a_run.pictures(game).values(figure, game, tables, visits)


def curve(figure: Figure, data: Data, about: str) -> None:
    slides.headline(figure, "Estimate of the start's value", about)
    axes = figure.subplots()
    axes.plot(data["checkpoints"], data["estimate"], **lines.style(0, markersize=4))
    lines.over_episodes(axes, data["checkpoints"])
    if data["exact"] is not None:
        lines.level(axes, data["exact"], f"exact: {lines.signed(number(data['exact']))}")
