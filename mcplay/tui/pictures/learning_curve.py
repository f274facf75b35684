"""One run's chart: reward, regret or discounted return, in all or since its map was edited."""

import numpy as np

from mcplay.explanations.snapshot import Snapshot
from mcplay.training.map_changes import optima
from mcplay.training.run import Run
from mcplay.tui.pictures.chart import Chart, Series
from mcplay.tui.pictures.sheet import Sheet
from mcplay.words import compact

_REWARD, _REGRET, _DISCOUNTED = "Reward", "Regret", "Discounted return"


def _charts(snapshot: Snapshot) -> list[str]:
    """The titles of those that the run has."""
    solved = snapshot.score is not None and snapshot.score.optimal_value is not None
    has = {_REWARD: True, _REGRET: solved, _DISCOUNTED: snapshot.run.gamma != 1}
    return [title for title, offered in has.items() if offered]


def draw_curve(sheet: Sheet, snapshot: Snapshot, goal: int, turns: int, whole: bool) -> None:
    """`turns` is how often the person has asked for the next chart."""
    run, curve, changes = snapshot.run, snapshot.curve, snapshot.run.map_changes
    best = snapshot.score.optimal_value if snapshot.score else None
    marks = [(episode, f"ε={after:g}") for episode, _, after in run.epsilon_changes]
    charts = _charts(snapshot)
    shown = charts[turns % len(charts)]
    regret = shown == _REGRET
    title = [("g ", "accent")] if len(charts) > 1 else []
    title.append((shown, "bold primary"))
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
    elif shown == _DISCOUNTED:
        label = f"training, γ = {run.gamma:g}"
        series = [Series(label, curve.episodes, curve.discounted, "primary", sampled=True)]
        best = snapshot.solution.value if snapshot.solution else None
    else:
        series = [Series("training", curve.episodes, curve.reward, "primary", sampled=True)]
        if changes:  # each map has its own optimum, so it is no longer one level
            series.append(Series("optimum", curve.episodes, bests, "muted"))
        if run.game.table:
            series.append(Series("its best play", curve.episodes, curve.value, "accent"))
    optimum = "optimum", None if regret or changes else best
    Chart(series, goal, title, optimum, sorted(marks), regret).draw(sheet)
