"""What Watch shows of a run: its figures, remarks, grid, inspector and chart."""

from collections.abc import Sequence

import numpy as np

from mcplay.reports.report import at_gamma
from mcplay.reports.run_report import Snapshot
from mcplay.runs.q_table import QTable
from mcplay.runs.run import Run
from mcplay.solver.scoring import Score
from mcplay.tui.pictures.sheet import Part, Sheet
from mcplay.tui.views.cell_styles import CellStyle, CountCells, PolicyCells, ValueCells
from mcplay.tui.watch import inspector
from mcplay.tui.watch.grid_and_chart import GridAndChart
from mcplay.tui.watch.learning_curve import draw_curve
from mcplay.words import compact, number, plural

_ACTIONS_LISTED = 16


class RunPanes(GridAndChart[Run, Snapshot]):
    TABS = ("Policy", "Value", "Visits", "Error")
    _untrainable: str  # why, if it is

    def __init__(self) -> None:
        super().__init__()
        self.chart_turns, self.whole_run_shown = 0, False

    @property
    def table(self) -> QTable:
        return self.views[0].table

    def view(self, simulation: Run, at_goal: bool) -> Snapshot:
        return Snapshot.of(simulation, sample=at_goal)

    def action_wrong(self) -> None:
        wrong = self.table.wrong_cells() if self.views else []
        if wrong:
            after = wrong.index(self.cursor) + 1 if self.cursor in wrong else 0
            self.point_at(wrong[after % len(wrong)])
        else:
            self.app.say("No visited cell is wrong.")

    def action_chart(self) -> None:
        self.chart_turns += 1
        self.redraw("chart")

    def action_span(self) -> None:
        self.whole_run_shown = not self.whole_run_shown
        self.redraw("chart")

    def figures(self) -> list[tuple[str, str]]:
        table, figures = self.table, []
        if table.trained:
            episodes = table.episodes
            figures.append(("episode", f"{episodes:,}" if episodes < 1e7 else compact(episodes)))
        if table.epsilon is not None:
            figures.append(("ε", f"{table.epsilon:.2g}"))
        if table.gamma != table.score_gamma:
            figures.append(("γ", f"{table.gamma:g}"))
        figures += (
            _score_figures(table.score) if table.is_scored else [("value", "sampled when done")]
        )
        if table.cut:
            figures.append(("unfinished", compact(table.cut)))
        return [*figures, ("seed", str(table.seed))] if table.trained else figures

    def remarks(self) -> list[Part]:
        table, report = self.views[0]
        notes = [*report.notes]
        if report.remedy:
            notes[-1] += f" t tries {report.remedy.name}."
        remarks = [(note, "accent") for note in notes]
        if self._untrainable:
            remarks.append((self._untrainable, ""))
        if self.frame and self.frame.state != "running" and (wrong := len(table.wrong_cells())):
            remarks.append(
                (f"Not optimal: {plural(wrong, 'cell')}. w inspects the costliest.", "muted")
            )
        return remarks

    def cell_style(self, name: str) -> CellStyle:
        table = self.table
        if name == "Policy":
            return PolicyCells(table)
        if name == "Visits":
            return CountCells(table.counts.sum(axis=1))
        if name == "Value":
            return ValueCells(table.values)
        return ValueCells(table.values - table.true_q.max(axis=1), around_zero=True)

    def actions_walked(self) -> np.ndarray:
        return self.table.actions

    def listed(self) -> np.ndarray:
        return self.game.live if self.game.table else np.flatnonzero(self.table.visited)

    def list_columns(self) -> Sequence[str]:
        return [self.game.action_name(a) for a in range(min(self.game.shape[1], _ACTIONS_LISTED))]

    def list_row(self, observation: int) -> Sequence[str]:
        row = self.table.q[observation, :_ACTIONS_LISTED].tolist()
        return [f"{q:z.3f}" if abs(q) < 1000 else number(q) for q in row]

    def paint_inspector(self, sheet: Sheet) -> None:
        if self.cursor is None:
            inspector.draw_wrong_cells(sheet, self.table)
        else:
            inspector.draw_learned(sheet, self.table, self.cursor)

    def paint_chart(self, sheet: Sheet) -> None:
        if self.frame and self.table.trained:
            goal = max(self.frame.goal, self.frame.episodes)
            draw_curve(sheet, self.table, goal, self.chart_turns, self.whole_run_shown)


def _score_figures(score: Score) -> list[tuple[str, str]]:
    if score.exact and not score.finishes:
        return [("its best play", "may never finish")]
    figures = [(f"value{at_gamma(score.gamma)}", score.brief if score.exact else str(score))]
    if score.exact:
        figures.append(("regret", number(score.regret)))
    if score.undiscounted:
        figures.append(("undiscounted", score.undiscounted.brief))
    return figures
