"""What Watch shows of a learned table: its figures, its grid, each state close up, and a chart."""

from collections.abc import Iterator, Sequence

import numpy as np

from mcplay.reports.grid import explores_on_policy
from mcplay.reports.report import Fact, at_gamma
from mcplay.reports.run_report import brief_facts
from mcplay.reports.verdict import verdict
from mcplay.runs.q_table import QTable
from mcplay.solver.scoring import optimal_value
from mcplay.tui.pictures.chart import LineChart, Series
from mcplay.tui.pictures.sheet import Sheet
from mcplay.tui.views.cell_styles import CellStyle, CountCells, PolicyCells, ValueCells
from mcplay.tui.watch.panes import CloseUp
from mcplay.tui.widgets.table import Rows
from mcplay.words import compact, number, small

TABS = ("Policy", "Value", "Visits", "Error", "Q")

_ACTIONS_LISTED, _ACTIONS_INSPECTED, _CELLS_LISTED = 16, 9, 20
_REWARD, _REGRET, _DISCOUNTED = "Reward", "Regret", "Discounted return"


class Learned:
    """A `Subject`. `chart_turns` is how often the person has asked for the next chart."""

    def __init__(self, table: QTable, goal: int, chart_turns: int) -> None:
        self.table, self.game = table, table.game
        self._goal, self._chart_turns = max(goal, table.episodes), chart_turns

    def figures(self) -> list[Fact]:
        return brief_facts(self.table)

    def cell_style(self, tab: str) -> CellStyle:
        table = self.table
        if tab in ("Policy", "Q"):
            return PolicyCells(table, show_q=tab == "Q")
        if tab == "Visits":
            return CountCells(table.counts.sum(axis=1))
        if tab == "Value":
            return ValueCells(table.values)
        return ValueCells(table.values - table.true_q.max(axis=1), around_zero=True)

    def listed(self) -> np.ndarray:
        return self.game.live if self.game.table else np.flatnonzero(self.table.visited)

    def list_columns(self) -> Sequence[str]:
        return [self.game.action_name(a) for a in range(min(self.game.shape[1], _ACTIONS_LISTED))]

    def list_row(self, observation: int) -> Sequence[str]:
        row = self.table.q[observation, :_ACTIONS_LISTED].tolist()
        return [f"{q:z.3f}" if abs(q) < 1000 else number(q) for q in row]

    def close_up(self, observation: int | None) -> CloseUp:
        if observation is None:
            return _costliest(self.table)
        return _one_state(self.table, observation)

    def draw_chart(self, sheet: Sheet) -> None:
        if self.table.trained:
            charts = _charts(self.table)
            shown, since_edit = charts[self._chart_turns % len(charts)]
            _chart(self.table, self._goal, shown, since_edit).draw(sheet)


def _one_state(table: QTable, observation: int) -> CloseUp:
    q, counts, errors = (a[observation] for a in (table.q, table.counts, table.standard_errors))
    legal = table.game.legal[observation].nonzero()[0]
    highest_first = legal[(-q[legal]).argsort(kind="stable")]
    rows = [
        [
            ("▶ " if action == table.actions[observation] else "  ")
            + table.game.action_name(action),
            number(q[action] if table.has_values else None),
            number(errors[action]),
            compact(counts[action]),
            number(table.true_q[observation, action]),
            number(table.lost.gaps[observation, action] if table.solution else None),
        ]
        for action in sorted(highest_first[:_ACTIONS_INSPECTED].tolist())
    ]
    header = ["", "Q", "± s.e.", "count", "true Q", "cost"]
    words = [(verdict(table, observation), "accent"), *((one, "muted") for one in _asides(table))]
    return CloseUp(table.game.describe(observation), Rows(header, rows), words)


def _asides(table: QTable) -> Iterator[str]:
    """What the columns measure, where they do not all measure the same."""
    if table.solution is None:
        return
    if table.solution.limit:
        yield "True Q assumes a full clock. Cost is for the time usually left here."
    if table.gamma != table.score_gamma:
        cost = f"is{at_gamma(table.score_gamma)}" if table.score_gamma < 1 else "is undiscounted"
        yield f"Q and true Q are at γ = {table.gamma:g}. Cost {cost}, as value and regret are."
    if explores_on_policy(table):
        yield "Q is learned with random moves to come. True Q is for optimal play."


def _costliest(table: QTable) -> CloseUp:
    """What the inspector shows while no cell is chosen."""
    game, solution, wrong = table.game, table.solution, table.wrong_cells()
    words = [("Click a cell, or use the arrows, to look inside it.", "muted")]
    if solution is None or not wrong:
        return CloseUp("Every visited cell is optimal." if solution else "", Rows(), words)
    finishes, listed = table.score.finishes, wrong[:_CELLS_LISTED]
    rows = [
        [
            game.describe(s),
            game.action_name(int(table.actions[s])),
            game.action_name(int(solution.actions[s])),
            small(table.costs[s]) if finishes and table.met[s] else "–",
        ]
        for s in listed
    ]
    header, actions = ["", "plays", "optimal", "cost/episode"], [f"select({s})" for s in listed]
    title = f"Differs from optimal play in {len(wrong):,}, the costliest first"
    return CloseUp(title, Rows(header, rows, actions, names=3), words)


def _charts(table: QTable) -> list[tuple[str, bool]]:
    """Each one's title, and whether it begins at the edit. Those at the score's γ come first."""
    has = {_REWARD: True, _DISCOUNTED: table.gamma != 1, _REGRET: table.solution is not None}
    titles = [title for title, offered in has.items() if offered]
    titles.sort(key=lambda title: _gamma_of(title, table) != table.score_gamma)
    spans = (True, False) if table.map_changes else (False,)
    return [(title, since_edit) for title in titles for since_edit in spans]


def _gamma_of(chart: str, table: QTable) -> float:
    return {_REWARD: 1, _REGRET: table.score_gamma, _DISCOUNTED: table.gamma}[chart]


def _chart(table: QTable, goal: int, shown: str, since_edit: bool) -> LineChart:
    changes, regret, gamma = table.map_changes, shown == _REGRET, _gamma_of(shown, table)
    curve, best = table.curve(since_edit), optimal_value(table.game, table.score_gamma)
    marks = [(episode, f"ε={after:g}") for episode, _, after in table.epsilon_changes]
    title = [("g ", "accent")] if len(_charts(table)) > 1 else []
    title += [(shown, "bold primary"), (at_gamma(gamma) if regret else "", "primary")]
    if changes:
        title.append((" since the edit" if since_edit else ", whole run", "primary"))
    if since_edit:
        began = table.changed_at
        goal, changes = goal - began, ()
        marks = [(episode - began, label) for episode, label in marks if episode > began]
        marks.append((1, f"edited at {compact(began)}"))
    marks += [(change.episode, "edited") for change in changes]

    if regret:
        series = [Series("of its best play", curve.episodes, table.regrets(since_edit), "accent")]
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
    return LineChart(series, goal, title, optimum, sorted(marks), regret)
