"""What Watch shows of a run: its figures, remarks, grid, inspector and chart."""

from collections.abc import Sequence

import numpy as np

from mcplay.explanations.after_edit import about_the_edit
from mcplay.explanations.snapshot import Snapshot
from mcplay.training.finished_table import FinishedTable, Learned
from mcplay.training.run import Run
from mcplay.tui.pictures import inspector
from mcplay.tui.pictures.learning_curve import draw_curve
from mcplay.tui.pictures.sheet import Part, Sheet
from mcplay.tui.screens.grid_and_chart import GridAndChart
from mcplay.tui.views.cell_styles import CellStyle, CountCells, PolicyCells, ValueCells
from mcplay.words import compact, number, plural

_ACTIONS_LISTED = 16


class RunPanes(GridAndChart[Run, Snapshot]):
    TABS = ("Policy", "Value", "Visits", "Error")
    learned: Learned
    _untrainable: str  # why, if it is

    def __init__(self) -> None:
        super().__init__()
        self.chart_turns, self.whole_run_shown = 0, False

    @property
    def imported(self) -> bool:
        return isinstance(self.learned, FinishedTable)

    def view(self, simulation: Run, at_goal: bool) -> Snapshot:
        if simulation.map_changes:
            simulation.curve(since_change=True)  # so that it is scored here, and not while drawing
        return Snapshot.of(simulation, sample=at_goal)

    def action_wrong(self) -> None:
        wrong = self.views[0].wrong_cells() if self.views else []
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
        assert self.frame is not None
        run, score = self.views[0].run, self.views[0].score
        figures = [
            ("episode", f"{run.episodes:,}" if run.episodes < 1e7 else compact(run.episodes))
        ]
        figures += [("ε", f"{run.epsilon:.2g}")] if run.epsilon is not None else []
        if isinstance(run, Run) and run.settings.gamma != 1:
            figures.append(("γ", f"{run.settings.gamma:g}"))
        if score is None:
            figures.append(("value", "sampled when done"))
        elif score.exact and not score.finishes:
            figures.append(("its best play", "may never finish"))
        else:
            figures.append(("value", score.brief if score.exact else str(score)))
            if score.exact:
                figures.append(("regret", number(score.regret)))
        figures += [("unfinished", compact(run.cut))] if run.cut else []
        if isinstance(run, FinishedTable):
            return [*figures[1:], ("from", run.source)]
        return [*figures, ("seed", str(run.settings.seed))]

    def caveat(self) -> str:
        return self.views[0].caveat if self.views else ""

    def remarks(self) -> list[Part]:
        snapshot = self.views[0]
        edited = about_the_edit(snapshot.run) if isinstance(snapshot.run, Run) else ""
        remarks = [(sentence, "accent") for sentence in ([edited] if edited else snapshot.insights)]
        if self._untrainable:
            remarks.append((self._untrainable, ""))
        if self.frame and self.frame.state != "running" and (wrong := len(snapshot.wrong_cells())):
            remarks.append(
                (f"Not optimal: {plural(wrong, 'cell')}. w inspects the costliest.", "muted")
            )
        return remarks

    def cell_style(self, name: str) -> CellStyle:
        snapshot = self.views[0]
        if name == "Policy":
            return PolicyCells(snapshot)
        if name == "Visits":
            return CountCells(snapshot.run.counts.sum(axis=1))
        if name == "Value":
            return ValueCells(snapshot.values)
        return ValueCells(snapshot.values - snapshot.true_q.max(axis=1), around_zero=True)

    def actions_walked(self) -> np.ndarray:
        return self.views[0].run.actions

    def listed(self) -> np.ndarray:
        return self.game.live if self.game.table else np.flatnonzero(self.views[0].run.visited)

    def list_columns(self) -> Sequence[str]:
        return [self.game.action_name(a) for a in range(min(self.game.shape[1], _ACTIONS_LISTED))]

    def list_row(self, observation: int) -> Sequence[str]:
        row = self.views[0].run.q[observation, :_ACTIONS_LISTED].tolist()
        return [f"{q:z.3f}" if abs(q) < 1000 else number(q) for q in row]

    def paint_inspector(self, sheet: Sheet) -> None:
        if self.cursor is None:
            inspector.draw_wrong_cells(sheet, self.views[0])
        else:
            inspector.draw_learned(sheet, self.views[0], self.cursor)

    def paint_chart(self, sheet: Sheet) -> None:
        if self.frame and not self.imported:
            goal = max(self.frame.goal, self.frame.episodes)
            draw_curve(sheet, self.views[0], goal, self.chart_turns, self.whole_run_shown)
