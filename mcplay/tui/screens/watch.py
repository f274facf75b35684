"""Watching one agent learn."""

import dataclasses
from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from mcplay.explanations.snapshot import Snapshot
from mcplay.files.open_run import OpenRun
from mcplay.files.saves import Origin
from mcplay.games.registry import PLAYABLE
from mcplay.learning.defaults import default_episodes
from mcplay.match.terms import Terms
from mcplay.training.run import Run
from mcplay.tui.dialogs import saving
from mcplay.tui.dialogs.settings import SettingsForm
from mcplay.tui.pictures import inspector
from mcplay.tui.pictures.chart import Chart, Series
from mcplay.tui.pictures.sheet import Part, Sheet
from mcplay.tui.screens import match
from mcplay.tui.screens.grid_and_chart import GridAndChart
from mcplay.tui.screens.step_through import StepThrough
from mcplay.tui.shared import SharedApp
from mcplay.tui.surface import Bindings, key, quiet_key
from mcplay.tui.views.cell_styles import CellStyle, CountCells, PolicyCells, ValueCells
from mcplay.words import compact, number, plural

_EPSILONS = (0, 0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.5, 0.75, 1)
_NEEDS_TRAINING = ("pause", "speed", "flat_out", "restart", "reseed", "step", "epsilon")
_ACTIONS_LISTED = 16


def show(
    app: SharedApp,
    run: Run,
    episodes: int | None = None,
    origin: Origin | None = None,
    paused: bool = False,
) -> None:
    """Watch that run for that many more episodes."""
    app.push_screen(Watch(OpenRun(run, origin, app.saves), episodes, paused))


class Watch(GridAndChart[Run, Snapshot]):
    ABOUT = (
        "The grid is what the agent has learned so far. Value is the exact worth of always taking "
        "its best action, and regret is how far that falls short of perfect play."
    )
    TABS = ("Policy", "Value", "Visits", "Error")
    FOOTER = ("pause", "flat_out", "settings", "step", "save", "match")
    BINDINGS: ClassVar[Bindings] = [
        key("e", "step", "Step", "Step through the next episode, and its updates."),
        key("s", "save", "Save", "Save this run."),
        key("m", "match", "Match", "Play against this agent as it is now."),
        key("w", "wrong", "Wrong cell", "Go to the costliest wrong cell, then to the next."),
        quiet_key("right_square_bracket", "epsilon(1)", "Raise ε", "Explore more from now on."),
        quiet_key("left_square_bracket", "epsilon(-1)", "Lower ε", "Explore less from now on."),
        quiet_key("g", "chart", "Chart", "Switch the chart between reward and regret."),
        quiet_key("n", "reseed", "New seed", "Begin again with the next seed."),
    ]

    def __init__(self, open_run: OpenRun, episodes: int | None, paused: bool) -> None:
        super().__init__()
        self._first = open_run, episodes, paused
        run = open_run.run
        self.game, self.settings, self.method = run.game, run.settings, run.method
        self.regret_shown = False

    def on_mount(self) -> None:
        self._begin(*self._first)

    def view(self, simulation: Run, at_goal: bool) -> Snapshot:
        return Snapshot.of(simulation, sample=at_goal)

    def heading(self) -> list[str]:
        return ["Watch", self.game.name, self.method + ", textbook" * self.settings.textbook]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "match":
            return self.game.name in PLAYABLE
        if action == "epsilon":
            return self.method != "imported" and self.settings.how.explores
        if action in ("wrong", "chart"):
            return self.game.table is not None
        trainable = self.method != "imported" or action not in _NEEDS_TRAINING
        return trainable and super().check_action(action, parameters)

    def status(self) -> list[Part]:
        return [] if self.method == "imported" else super().status()

    def action_restart(self) -> None:
        self.converse(lambda: self._replace(Run(self.game, self.settings), self._episodes))

    def action_reseed(self) -> None:
        settings = dataclasses.replace(self.settings, seed=(self.settings.seed + 1) % 2**64)
        self.converse(lambda: self._replace(Run(self.game, settings), self._episodes))

    def action_settings(self) -> None:
        async def choose() -> None:
            async with self.held():
                form = SettingsForm(self.game, self.settings, self._episodes)
                if chosen := await self.ask(form):
                    await self._replace(*chosen)

        self.converse(choose)

    def action_save(self) -> None:
        async def save() -> None:
            async with self.held():
                await saving.save_as(self, self.open_runs[0])

        self.converse(save)

    def action_match(self) -> None:
        async def challenge() -> None:
            self.trainer.pause()
            run = await self.call(self.open_runs[0].run.copy)
            name = run.method + f" after {compact(run.episodes)}" * (run.episodes > 0)
            match.show(self.app, Terms(self.game, agent=(name, run)), at_once=True)

        self.converse(challenge)

    def action_step(self) -> None:
        async def step_through() -> None:
            self.trainer.pause()
            run = self.open_runs[0].run
            again: bool | None = True
            while again:
                await self.call(self.trainer.prepare)
                again = await self.ask(StepThrough(run.game, await self.call(run.step)))

        if self.frame and not self.frame.compiling:
            self.converse(step_through)

    def action_epsilon(self, way: int) -> None:
        run = self.open_runs[0].run

        def change() -> None:
            beyond = [e for e in _EPSILONS[::way] if way * (e - (run.epsilon or 0)) > 1e-9]
            if beyond:
                run.change_epsilon(beyond[0])

        self.trainer.call(change)

    def action_wrong(self) -> None:
        wrong = self.views[0].wrong_cells() if self.views else []
        if wrong:
            after = wrong.index(self.cursor) + 1 if self.cursor in wrong else 0
            self.point_at(wrong[after % len(wrong)])
        else:
            self.app.say("No visited cell is wrong.")

    def action_chart(self) -> None:
        self.regret_shown = not self.regret_shown
        self.redraw("chart")

    def figures(self) -> list[tuple[str, str]]:
        assert self.frame is not None
        run, score = self.views[0].run, self.views[0].score
        figures = [
            ("episode", f"{run.episodes:,}" if run.episodes < 1e7 else compact(run.episodes))
        ]
        figures += [("ε", f"{run.epsilon:.2g}")] if run.epsilon is not None else []
        figures += [("γ", f"{run.settings.gamma:g}")] if run.settings.gamma != 1 else []
        if score is None:
            figures.append(("value", "sampled when done"))
        else:
            figures.append(("value", score.brief if score.exact else str(score)))
            if score.exact:
                figures.append(("regret", number(score.regret)))
        figures += [("cut", compact(run.cut))] if run.cut else []
        if run.imported_from is not None:
            return [*figures[1:], ("from", run.imported_from)]
        return [*figures, ("seed", str(run.settings.seed))]

    def remarks(self) -> list[Part]:
        snapshot = self.views[0]
        remarks = [(sentence, "accent") for sentence in snapshot.insights]
        if self.method == "imported":
            remarks.append(("An imported table can be inspected and played, but not trained.", ""))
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
        if self.frame is None or self.method == "imported":
            return
        snapshot = self.views[0]
        curve, best = snapshot.curve, snapshot.score.optimal_value if snapshot.score else None
        marks = [(episode, f"ε={after:g}") for episode, _, after in snapshot.run.epsilon_changes]
        as_regret = self.regret_shown and best is not None
        title = [("g ", "accent"), ("Regret" if as_regret else "Reward", "bold primary")]
        if as_regret:
            series = [Series("of the greedy policy", curve.episodes, snapshot.regrets, "accent")]
        else:
            series = [Series("training", curve.episodes, curve.reward, "primary", sampled=True)]
            if self.game.table:
                series.append(Series("greedy, exact", curve.episodes, curve.value, "accent"))
        optimum = "optimum", None if as_regret else best
        goal = max(self.frame.goal, self.frame.episodes)
        Chart(series, goal, title[best is None :], optimum, marks, as_regret).draw(sheet)

    def _begin(self, open_run: OpenRun, episodes: int | None, paused: bool = False) -> None:
        run = open_run.run
        if run.game is not self.game:
            self.point_at(None)
        self.game, self.settings, self.method = run.game, run.settings, run.method
        if run.epsilon_changes:  # a restart begins as this run did
            self.settings = dataclasses.replace(run.settings, epsilon=run.epsilon_changes[0][1])
        self._episodes = episodes or default_episodes(run.game)
        unfinished = episodes is None and run.episodes < self._episodes
        goal = self._episodes if unfinished else run.episodes + self._episodes
        self.train([run], goal, [open_run], paused or run.imported_from is not None)

    async def _replace(self, run: Run, episodes: int) -> None:
        async with self.held():
            if await saving.settle_if_costly(self, self.open_runs):
                self._begin(OpenRun(run, None, self.app.saves), episodes)
