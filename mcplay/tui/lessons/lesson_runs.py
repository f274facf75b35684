"""Watch, Race and Predict as a lesson opens them: with a line of guidance, and a way back to it."""

from collections.abc import Sequence
from typing import Any

from textual.app import ComposeResult

from mcplay.api.side_by_side import Lineup
from mcplay.lessons.experiment import Experiment
from mcplay.lessons.lesson import Question
from mcplay.storage.autosave import OpenRun
from mcplay.tui.pictures.sheet import Sheet, clip, width_of
from mcplay.tui.shared import SharedApp
from mcplay.tui.surface import quiet_key
from mcplay.tui.watch.live import Live
from mcplay.tui.watch.predict import Predict
from mcplay.tui.watch.race import Race
from mcplay.tui.watch.watch import Watch
from mcplay.tui.widgets.canvas import Canvas

_QUICK = 2  # seconds of training
_DONE = "The run is done. Look around as long as you like."


class _Repeatable(OpenRun):
    """A lesson's own run. Nothing is lost with it, unless the person has made more of it."""

    def __init__(self, opened: OpenRun, experiment: Experiment, app: SharedApp) -> None:
        super().__init__(opened.run, opened.origin, app.saves, app.warn_once)
        self._experiment = experiment

    @property
    def unsaved(self) -> bool:
        run = self.run
        quick = run.episodes <= self._experiment.episodes or run.seconds < _QUICK
        return super().unsaved and not (quick and not run.epsilon_changes)


class InLesson(Live[Any, Any]):
    """It follows the real screen among a class's bases, so that the screen's own styles apply."""

    experiment: Experiment
    question: Question
    wants_explaining = False

    def guide(self, question: Question, experiment: Experiment) -> None:
        self.question, self.experiment = question, experiment
        self.bind([quiet_key("enter", "explain", "Lesson", "Go on to what happened, and why.")])

    def on_mount(self) -> None:
        self.perform({"alone": "zoom", "reward": "chart"}.get(self.question.chart))

    @property
    def played(self) -> list[Any]:
        """The simulations, once the screen has been left and its trainer has let go of them."""
        self.trainer.cancel()
        return list(self.trainer.simulations) if self.trainer.wait(2) else []

    def contents(self) -> ComposeResult:
        widgets = iter(super().contents())  # one at a time, or containers would lose their contents
        guidance = Canvas(self._paint_guidance, "guidance")
        guidance.styles.height, guidance.styles.padding = 1, 0
        yield from (next(widgets), guidance)
        yield from widgets

    def train(
        self,
        simulations: Sequence[Any],
        goal: int,
        open_runs: Sequence[OpenRun] = (),
        paused: bool = False,
    ) -> None:
        def kept(one: OpenRun) -> OpenRun:
            own = not one.run.episodes and self.experiment.includes(one.run)
            return _Repeatable(one, self.experiment, self.app) if own else one

        super().train(simulations, goal, [kept(one) for one in open_runs], paused)

    def action_explain(self) -> None:
        async def leave() -> None:
            if await self.may_leave() and self.is_active:
                self.wants_explaining = True
                self.leaving()
                self.dismiss()

        self.converse(leave)

    @property
    def finished(self) -> bool:
        return bool(self.frame and self.frame.episodes >= self.experiment.episodes)

    def _paint_guidance(self, sheet: Sheet) -> None:
        paper = "on warm" if self.finished else "on cool"
        label = "See what happened" if self.finished else "Skip"
        button = [(" enter ", "bold accent on panel"), (f"{label} ", "on panel")]
        x = sheet.width - width_of(button)
        words = _DONE if self.finished else self.question.hint
        sheet.fill(sheet.box, paper)
        sheet.put(1, 0, clip(words, x - 2), f"bold {paper}")
        sheet.link(x, 0, button, "explain")


class LessonWatch(Watch, InLesson):
    pass


class LessonRace(Race, InLesson):
    pass


class LessonPredict(Predict, InLesson):
    pass


def screen_for(app: SharedApp, question: Question, experiment: Experiment) -> InLesson:
    game, settings, episodes = experiment.game, dict(experiment.settings), experiment.episodes
    screen: InLesson
    if experiment.screen == "predict":
        screen = LessonPredict(game, settings, episodes)
    elif experiment.screen == "race":
        screen = LessonRace(Lineup(game, experiment.methods, settings, episodes))
    else:
        opened = OpenRun(experiment.begin()[0], None, app.saves, app.warn_once)
        screen = LessonWatch(opened, episodes, False)
    screen.guide(question, experiment)
    return screen
