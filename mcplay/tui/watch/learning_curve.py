"""One run's chart: reward, regret or discounted return, in all or since its map was edited."""

from mcplay.runs.q_table import QTable
from mcplay.solver.scoring import optimal_value
from mcplay.tui.pictures.chart import Chart, Series
from mcplay.tui.pictures.sheet import Sheet
from mcplay.words import compact

_REWARD, _REGRET, _DISCOUNTED = "Reward", "Regret", "Discounted return"


def _charts(table: QTable) -> list[str]:
    """The titles of those that the run has, with those at the γ of its score first."""
    solved = table.solution is not None
    has = {_REWARD: True, _DISCOUNTED: table.gamma != 1, _REGRET: solved}
    charts = [title for title, offered in has.items() if offered]
    return sorted(charts, key=lambda chart: _gamma_of(chart, table) != table.score_gamma)


def _gamma_of(chart: str, table: QTable) -> float:
    return {_REWARD: 1, _REGRET: table.score_gamma, _DISCOUNTED: table.gamma}[chart]


def draw_curve(sheet: Sheet, table: QTable, goal: int, turns: int, whole: bool) -> None:
    """`turns` is how often the person has asked for the next chart."""
    changes = table.map_changes
    since_change = bool(changes) and not whole
    curve, best = table.curve(since_change), optimal_value(table.game, table.score_gamma)
    marks = [(episode, f"ε={after:g}") for episode, _, after in table.epsilon_changes]
    charts = _charts(table)
    shown = charts[turns % len(charts)]
    regret = shown == _REGRET
    title = [("g ", "accent")] if len(charts) > 1 else []
    title.append((shown, "bold primary"))
    gamma = _gamma_of(shown, table)
    if regret and gamma < 1:
        title.append((f" at γ = {gamma:g}", "primary"))
    if changes:
        title += [("  c ", "accent"), ("whole run" if whole else "since the edit", "primary")]
    if since_change:
        began = table.changed_at
        goal, changes = goal - began, ()
        marks = [(episode - began, label) for episode, label in marks if episode > began]
        marks.append((1, f"edited at {compact(began)}"))
    marks += [(change.episode, "edited") for change in changes]

    if regret:
        series = [Series("of its best play", curve.episodes, table.regrets(since_change), "accent")]
    else:
        earned = curve.reward if shown == _REWARD else curve.discounted
        label = "training" if shown == _REWARD else f"training, γ = {gamma:g}"
        series = [Series(label, curve.episodes, earned, "primary", sampled=True)]
        if gamma != table.score_gamma:  # the curve's values are in other units than these dots
            best = optimal_value(table.game, gamma)
        elif table.game.table:
            if changes:  # each map has its own optimum, so it is not one level
                series.append(Series("optimum", curve.episodes, table.optima(), "muted"))
            series.append(Series("its best play", curve.episodes, curve.value, "accent"))
    optimum = "optimum", None if regret or changes else best
    Chart(series, goal, title, optimum, sorted(marks), regret).draw(sheet)
