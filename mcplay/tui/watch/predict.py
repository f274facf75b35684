"""Watching a given policy's values being estimated."""

import itertools
from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np

from mcplay.api.side_by_side import new_predictions
from mcplay.mdp.game import Game
from mcplay.runs.estimates import Doubt, Estimates
from mcplay.runs.prediction import Prediction
from mcplay.runs.trace import Trace
from mcplay.tui.pictures.chart import Chart, Series
from mcplay.tui.pictures.sheet import Box, Part, Sheet
from mcplay.tui.shared import SharedApp
from mcplay.tui.surface import Bindings, key
from mcplay.tui.themes import SERIES
from mcplay.tui.views import view_of
from mcplay.tui.views.cell_styles import CellStyle, CountCells, ValueCells
from mcplay.tui.watch.forms import PredictForm
from mcplay.tui.watch.grid_and_chart import GridAndChart
from mcplay.tui.watch.step_through import StepThrough
from mcplay.words import compact, number

_SIGNS = {
    "weighted": "W",
    "ordinary": "O",
    "per-decision": "P",
    "discount-aware": "D",
    "discount-aware-weighted": "A",
}


def show(
    app: SharedApp, game: Game, options: dict[str, Any] | None = None, episodes: int | None = None
) -> None:
    app.push_screen(Predict(game, options or game.usual_prediction, episodes))


class Predict(GridAndChart[Prediction, Prediction]):
    ABOUT = (
        "The grid is the policy's value in each state, estimated from episodes. Off-policy, every "
        "estimator is given the same episodes, and the chart shows each one's value of the start."
    )
    TABS = ("Estimate", "Exact", "Visits", "Error")
    FOOTER = ("pause", "flat_out", "settings", "estimator", "step")
    BINDINGS: ClassVar[Bindings] = [
        key("e", "estimator", "Estimator", "Show the next estimator's values in the grid."),
        key("t", "step", "Step", "Go through the next episode, and what it does to the estimates."),
    ]

    def __init__(self, game: Game, options: dict[str, Any], episodes: int | None) -> None:
        super().__init__()
        self.game, self.options, self.episodes = game, options, episodes
        self.chosen = 0

    def on_mount(self) -> None:
        self.action_restart()

    def view(self, simulation: Prediction, at_goal: bool) -> Prediction:
        simulation.work_out_exact_values()
        return simulation.copy()

    @property
    def shown(self) -> Prediction:
        return self.views[self.chosen % len(self.views)]

    def heading(self) -> list[str]:
        return ["Predict", self.game.name, f"how good is {self.options['policy']}?"]

    def action_restart(self) -> None:
        predictions = new_predictions(self.game, saves=self.app.saves, **self.options)
        self.train(predictions, self.episodes or predictions[0].default_episodes)

    def action_settings(self) -> None:
        async def choose() -> None:
            async with self.held():
                form = PredictForm(self.game, self.options, self.episodes)
                if chosen := await self.ask(form):
                    self.point_at(None)
                    self.game, self.options, self.episodes = chosen
                    self.action_restart()

        self.converse(choose)

    def action_estimator(self, index: int | None = None) -> None:
        self.chosen = self.chosen + 1 if index is None else index
        self.redraw()

    def action_step(self) -> None:
        def step_all() -> Trace:
            """Every estimator gets the episode, so that they stay on the same ones."""
            self.trainer.prepare()
            predictions = self.trainer.simulations
            shown = predictions[self.chosen % len(predictions)]
            for prediction in predictions:
                if prediction is not shown:
                    prediction.play(1)
            return shown.step()

        async def step_through() -> None:
            self.trainer.pause()
            again: bool | None = True
            while again:
                trace = await self.call(step_all)
                again = await self.ask(StepThrough(self.game, trace))

        if self.frame and not self.frame.compiling:
            self.converse(step_through)

    def figures(self) -> list[tuple[str, str]]:
        shown = self.shown
        return [
            ("episode", compact(shown.episodes)),
            (shown.estimator if len(self.views) > 1 else "estimate", shown.estimate_text),
            ("exact", number(shown.exact)),
            ("γ", f"{shown.gamma:g}"),
        ]

    def remarks(self) -> list[Part]:
        notes = self.shown.notes
        inks = ["muted" if note == Doubt.ALL_EQUAL.note else "accent" for note in notes]
        remarks = [*zip(notes, inks, strict=True), (self._whose_episodes(), "")]
        for first, second in itertools.combinations(self.views, 2):
            if first.episodes > 100 and np.array_equal(first.curve, second.curve, equal_nan=True):
                same = f"{first.estimator} and {second.estimator}"
                remarks.append((f"Here {same} give the same estimate, so share a line.", "muted"))
        return remarks

    def _whose_episodes(self) -> str:
        in_words, behavior = view_of(self.game).policy_in_words, self.options.get("behavior")
        policy = in_words(str(self.options["policy"]))
        episodes = f"{self.game.episode_noun}s"
        if len(self.views) == 1:
            return f"Valuing {policy}, by averaging the returns of its own {episodes}."
        player = in_words(str(behavior)) if behavior else "a copy of it that explores"
        return f"Valuing {policy}, from {episodes} of {player}."

    def cell_style(self, name: str) -> CellStyle:
        v = self.shown.flat_v
        if name == "Visits":
            return CountCells(v.samples)
        if name == "Error":
            return ValueCells(v.estimate - v.exact, around_zero=True)
        return ValueCells(v.estimate if name == "Estimate" else v.exact)

    def listed(self) -> np.ndarray:
        return self.game.live if self.game.table else np.flatnonzero(self.shown.flat_v.samples)

    def list_columns(self) -> Sequence[str]:
        self._listed = self.shown.flat_v
        return ["estimate", "± s.e.", "exact", "count"]

    def list_row(self, observation: int) -> Sequence[str]:
        return [*self._listed.cells(observation), compact(self._listed.samples[observation])]

    def paint_inspector(self, sheet: Sheet) -> None:
        if self.cursor is not None:
            self._paint_state(sheet, self.cursor)
            return
        widths = [19 - sheet.width, 9, 10]
        sheet.row(0, 0, ["Value of the start", "estimate", "± s.e."], widths, "bold primary")
        for y, p in enumerate(self.views, 1):
            name = f"{'▶' if p is self.shown else ' '} {_SIGNS[p.estimator]} {p.estimator}"
            row = [name, number(p.estimate), p.doubt.label or number(p.standard_error)]
            sheet.row(0, y, row, widths, SERIES[y - 1])
            sheet.targets.append((Box(0, y, sheet.width, 1), f"estimator({y - 1})"))
        sheet.row(0, len(self.views) + 1, ["    exact", number(self.shown.exact)], widths, "bold")

    def _paint_state(self, sheet: Sheet, s: int) -> None:
        v, q = self.shown.flat_v, self.shown.flat_q
        actions = np.flatnonzero(self.game.legal[s])[: max(sheet.height - 3, 1)].tolist()
        entries: list[tuple[str, Estimates, Any]] = [("V", v, s)]
        entries += [(f"Q {self.game.action_name(action)}", q, (s, action)) for action in actions]
        widths = [-17, *[min((sheet.width - 17) // 4, 11)] * 4]
        header = [self.game.describe(s), "estimate", "± s.e.", "exact", "count"]
        sheet.row(0, 0, header, widths, "bold primary")
        for y, (name, each, at) in enumerate(entries, 1):
            sheet.row(0, y, [name, *each.cells(at), compact(each.samples[at])], widths)
        y = len(entries) + 1
        for doubt in dict.fromkeys(Doubt(each.doubt[at]) for _, each, at in entries):
            if doubt:
                y = sheet.wrap(0, y, sheet.width, f"{doubt.label}: {doubt.reason}.", "muted")

    def paint_chart(self, sheet: Sheet) -> None:
        assert self.frame is not None
        series = []
        for prediction, ink in zip(self.views, SERIES, strict=False):
            episodes, values = np.array(prediction.curve).reshape(-1, 2).T
            name, sign = prediction.estimator, _SIGNS[prediction.estimator]
            if len(self.views) == 1:
                name, sign = "estimate", ""
            series.append(Series(name, episodes, values, ink, sign))
        start = self.shown.start
        title = f"Value of {'the start' if start is None else self.game.describe(start)}"
        exact = "exact", self.shown.exact
        Chart(series, self.frame.goal, [(title, "bold primary")], exact, skips_start=True).draw(
            sheet
        )
