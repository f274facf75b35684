"""One run's chart: reward, regret or discounted return, in all or since its map was edited."""

import numpy as np

from mcplay.explanations.snapshot import Snapshot
from mcplay.solver import rounding
from mcplay.solver.scoring import optimal_value
from mcplay.training.map_changes import optima
from mcplay.training.run import Run
from mcplay.tui.pictures.chart import Chart, Series
from mcplay.tui.pictures.sheet import Sheet
from mcplay.words import compact

_REWARD, _REGRET, _DISCOUNTED = "Reward", "Regret", "Discounted return"


def _charts(snapshot: Snapshot) -> list[str]:
    """The titles of those that the run has, with those at the γ of its score first."""
    solved = snapshot.score is not None and snapshot.score.optimal_value is not None
    has = {_REWARD: True, _DISCOUNTED: snapshot.run.gamma != 1, _REGRET: solved}
    charts = [title for title, offered in has.items() if offered]
    return sorted(charts, key=lambda chart: _gamma_of(chart, snapshot) != snapshot.run.score_gamma)


def _gamma_of(chart: str, snapshot: Snapshot) -> float:
    return {_REWARD: 1, _REGRET: snapshot.run.score_gamma, _DISCOUNTED: snapshot.run.gamma}[chart]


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
    gamma = _gamma_of(shown, snapshot)
    if regret and gamma < 1:
        title.append((f" at γ = {gamma:g}", "primary"))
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
        regrets = np.round(bests - curve.value, rounding.decimals(rounding.tie(run.game.table)))
        series = [Series("of its best play", curve.episodes, regrets, "accent")]
    else:
        earned = curve.reward if shown == _REWARD else curve.discounted
        label = "training" if shown == _REWARD else f"training, γ = {gamma:g}"
        series = [Series(label, curve.episodes, earned, "primary", sampled=True)]
        if gamma != run.score_gamma:  # the curve's values are in other units than these dots
            best = optimal_value(run.game, gamma)
        elif run.game.table:
            if changes:  # each map has its own optimum, so it is not one level
                series.append(Series("optimum", curve.episodes, bests, "muted"))
            series.append(Series("its best play", curve.episodes, curve.value, "accent"))
    optimum = "optimum", None if regret or changes else best
    Chart(series, goal, title, optimum, sorted(marks), regret).draw(sheet)
