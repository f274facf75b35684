"""Watching a given policy's values being estimated."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from textual.app import ComposeResult

from mcplay.api.side_by_side import new_predictions
from mcplay.games.registry import title_of
from mcplay.mdp.game import Game
from mcplay.reports.report import Fact
from mcplay.runs.estimates import Doubt, Estimates
from mcplay.runs.prediction import Prediction
from mcplay.runs.trace import Trace
from mcplay.tui import keys
from mcplay.tui.pictures.chart import LineChart, Series
from mcplay.tui.pictures.sheet import Inked, Sheet
from mcplay.tui.shared import SharedApp
from mcplay.tui.surface import Bindings
from mcplay.tui.themes import SERIES
from mcplay.tui.views import view_of
from mcplay.tui.views.cell_styles import CellStyle, CountCells, ValueCells
from mcplay.tui.watch.forms import PredictForm
from mcplay.tui.watch.live import Guide, Live
from mcplay.tui.watch.panes import CloseUp, Panes
from mcplay.tui.watch.session import Setup
from mcplay.tui.widgets.table import Rows
from mcplay.words import compact, number

_MOST_ACTIONS = 9
_TABS = ("Estimate", "Exact", "Visits", "Error")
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


def _copy(prediction: Prediction, _at_goal: bool) -> Prediction:
    prediction.work_out_exact_values()
    return prediction.copy()


class Predict(Live[Prediction, Prediction]):
    ABOUT = (
        "The grid is the policy's value in each state, estimated from episodes. Off-policy, every "
        "estimator is given the same episodes, and the chart shows each one's value of the start."
    )
    AUTO_FOCUS: ClassVar[str | None] = "Panes"
    FOOTER = ("pause", "move", "flat_out", "options", "step", "chart")
    BINDINGS: ClassVar[Bindings] = [
        keys.CHART.does("chart", "Bring the next estimator to the front, in the chart and grid."),
        keys.STEP.does("step", "Step through the next episode, and what it does to the estimates."),
    ]

    def __init__(
        self, game: Game, options: dict[str, Any], episodes: int | None, guide: Guide | None = None
    ) -> None:
        self.game, self.options, self.episodes = game, options, episodes
        super().__init__(self._new_setup(), _copy, guide)
        self.panes = Panes(_TABS, zoomed=bool(guide and guide.chart == "alone"))
        self._chosen = 0

    def _new_setup(self) -> Setup[Prediction]:
        predictions = new_predictions(self.game, saves=self.app.saves, **self.options)
        return Setup(predictions, self.episodes or predictions[0].usual_episodes)

    def body(self) -> ComposeResult:
        yield from self.guidance()
        yield self.panes

    @property
    def shown(self) -> Prediction:
        return self.views[self._chosen % len(self.views)]

    def heading(self) -> list[str]:
        return ["Predict", title_of(self.game), f"how good is {self.options['policy']}?"]

    def show_frame(self) -> None:
        remarks = self.troubles()
        if self.frame and self.views:
            self.panes.show(Estimated(self.views, self.shown, self.frame.goal))
            remarks = remarks or self._remarks()
        self.panes.say(remarks, None, steady=self.session.state == "running")

    def _remarks(self) -> list[Inked]:
        notes = self.shown.notes
        inks = ["muted" if note == Doubt.ALL_EQUAL.note else "accent" for note in notes]
        return [*zip(notes, inks, strict=True), (self._whose_episodes(), "")]

    def _whose_episodes(self) -> str:
        in_words, behavior = view_of(self.game).policy_in_words, self.options.get("behavior")
        policy = in_words(str(self.options["policy"]))
        episodes = f"{self.game.episode_noun}s"
        if len(self.views) == 1:
            return f"Valuing {policy}, by averaging the returns of its own {episodes}."
        player = in_words(str(behavior)) if behavior else "a copy of it that explores"
        return f"Valuing {policy}, from {episodes} of {player}."

    def why_not(self, action: str) -> str:
        if action == "chart" and len(self.session.setup.simulations) == 1:
            return "On-policy there is only one estimate, the average."
        return super().why_not(action)

    def action_back(self) -> None:
        if not self.panes.step_back():
            super().action_back()

    def action_again(self) -> None:
        self.session.switch_to(self._new_setup())

    def action_options(self) -> None:
        async def choose() -> None:
            async with self.session.held():
                if chosen := await self.ask(PredictForm(self.game, self.options, self.episodes)):
                    self.game, self.options, self.episodes = chosen
                    self.action_again()

        self.converse(choose)

    def action_chart(self, index: int | None = None) -> None:
        self._chosen = self._chosen + 1 if index is None else index
        self.redraw()

    def action_step(self) -> None:
        def step_all() -> Trace:
            """Every estimator gets the episode, so that they stay on the same ones."""
            predictions = self.session.trainer.simulations
            shown = predictions[self._chosen % len(predictions)]
            for prediction in predictions:
                if prediction is not shown:
                    prediction.play(1)
            return shown.step()

        self.step_through(self.game, step_all)


class Estimated:
    """A `Subject`: every estimator's prediction, of which one is `shown` in the grid."""

    def __init__(self, predictions: Sequence[Prediction], shown: Prediction, goal: int) -> None:
        self.game, self._all, self._shown, self._goal = shown.game, predictions, shown, goal
        self._v = shown.flat_v

    def figures(self) -> list[Fact]:
        shown = self._shown
        return [
            ("episode", compact(shown.episodes)),
            (shown.estimator if len(self._all) > 1 else "estimate", shown.estimate_text),
            ("exact", number(shown.exact)),
            ("γ", f"{shown.gamma:g}"),
        ]

    def cell_style(self, tab: str) -> CellStyle:
        if tab == "Visits":
            return CountCells(self._v.samples)
        if tab == "Error":
            return ValueCells(self._v.estimate - self._v.exact, around_zero=True)
        return ValueCells(self._v.estimate if tab == "Estimate" else self._v.exact)

    def listed(self) -> np.ndarray:
        return self.game.live if self.game.table else np.flatnonzero(self._v.samples)

    def list_columns(self) -> Sequence[str]:
        return ["estimate", "± s.e.", "exact", "count"]

    def list_row(self, observation: int) -> Sequence[str]:
        return [*self._v.cells(observation), compact(self._v.samples[observation])]

    def close_up(self, observation: int | None) -> CloseUp:
        return self._estimators() if observation is None else self._one_state(observation)

    def _estimators(self) -> CloseUp:
        rows = [
            [
                self._row_name(one),
                number(one.estimate),
                one.doubt.label or number(one.standard_error),
            ]
            for one in self._all
        ]
        actions = [f"chart({index})" for index in range(len(rows))]
        rows.append(["    exact" if self._all[1:] else "exact", number(self._shown.exact), ""])
        return CloseUp(self._title, Rows(["", "estimate", "± s.e."], rows, actions))

    def _row_name(self, one: Prediction) -> str:
        if len(self._all) == 1:  # on-policy, nothing is weighted
            return "average"
        return f"{'▶' if one is self._shown else ' '} {_SIGNS[one.estimator]} {one.estimator}"

    def _one_state(self, s: int) -> CloseUp:
        q, actions = self._shown.flat_q, np.flatnonzero(self.game.legal[s]).tolist()
        entries: list[tuple[str, Estimates, Any]] = [("V", self._v, s)]
        entries += [(f"Q {self.game.action_name(a)}", q, (s, a)) for a in actions[:_MOST_ACTIONS]]
        rows = [[name, *each.cells(at), compact(each.samples[at])] for name, each, at in entries]
        doubts = dict.fromkeys(Doubt(each.doubt[at]) for _, each, at in entries)
        words = [(f"{doubt.label}: {doubt.reason}.", "muted") for doubt in doubts if doubt]
        return CloseUp(self.game.describe(s), Rows(["", *self.list_columns()], rows), words)

    @property
    def _title(self) -> str:
        start = self._shown.start
        return f"Value of {'the start' if start is None else self.game.describe(start)}"

    def draw_chart(self, sheet: Sheet) -> None:
        """The shown estimator is drawn last. One that would lie on another's line is only named."""
        series: list[Series] = []
        same = []
        inked = zip(self._all, SERIES, strict=False)
        for one, ink in sorted(inked, key=lambda pair: pair[0] is not self._shown):
            episodes, values = np.array(one.curve).reshape(-1, 2).T
            name, sign = (
                (one.estimator, _SIGNS[one.estimator]) if self._all[1:] else ("estimate", "")
            )
            twins = [s.sign for s in series if np.array_equal(s.values, values, equal_nan=True)]
            if twins:
                same.append(f"{sign} {name} = {twins[0]}")
            else:
                series.append(Series(name, episodes, values, ink, sign))
        title, exact = [(self._title, "bold primary")], ("exact", self._shown.exact)
        LineChart(series[::-1], self._goal, title, exact, skips_start=True, notes=same).draw(sheet)
