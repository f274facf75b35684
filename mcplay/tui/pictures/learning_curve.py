"""One run's chart: its reward or its regret, over the whole run or since its map was edited."""

import numpy as np

from mcplay.explanations.snapshot import Snapshot
from mcplay.training.map_changes import optima
from mcplay.training.run import Run
from mcplay.tui.pictures.chart import Chart, Series
from mcplay.tui.pictures.sheet import Sheet
from mcplay.words import compact


def draw_curve(sheet: Sheet, snapshot: Snapshot, goal: int, regret: bool, whole: bool) -> None:
    run, curve, changes = snapshot.run, snapshot.curve, snapshot.run.map_changes
    best = snapshot.score.optimal_value if snapshot.score else None
    marks = [(episode, f"ε={after:g}") for episode, _, after in run.epsilon_changes]
    regret = regret and best is not None
    title = [] if best is None else [("g ", "accent")]
    title.append(("Regret" if regret else "Reward", "bold primary"))
    if changes:
        title += [("  c ", "accent"), ("whole run" if whole else "since the edit", "primary")]
    if isinstance(run, Run) and changes and not whole:
        began = run.changed_at
        curve, goal, changes = run.curve(since_change=True), goal - began, []
        marks = [(episode - began, label) for episode, label in marks if episode > began]
        marks.append((1, f"edited at {compact(began)}"))
    marks += [(change.episode, "edited") for change in changes]

    bests = optima(changes, curve.episodes, np.nan if best is None else best)
    if regret:
        regrets = np.round(bests - curve.value, 9)
        series = [Series("of its best play", curve.episodes, regrets, "accent")]
    else:
        series = [Series("training", curve.episodes, curve.reward, "primary", sampled=True)]
        if changes:  # each map has its own optimum, so it is no longer one level
            series.append(Series("optimum", curve.episodes, bests, "muted"))
        if run.game.table:
            series.append(Series("its best play", curve.episodes, curve.value, "accent"))
    optimum = "optimum", None if regret or changes else best
    Chart(series, goal, title, optimum, sorted(marks), regret).draw(sheet)
