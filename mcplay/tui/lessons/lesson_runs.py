"""Watch, Race and Predict as a lesson opens them: with a line of guidance, and a way back to it."""

from typing import Any

from mcplay.api.side_by_side import Lineup
from mcplay.lessons.experiment import Experiment
from mcplay.lessons.lesson import LessonQuestion
from mcplay.runs.run import Run
from mcplay.storage.autosave import OpenRun
from mcplay.tui.page import Page
from mcplay.tui.shared import SharedApp
from mcplay.tui.watch.live import Guide, Live
from mcplay.tui.watch.predict import Predict
from mcplay.tui.watch.race import Race
from mcplay.tui.watch.watch import Watch

_QUICK = 2  # seconds of training


class _Repeatable(OpenRun):
    """A lesson's own run. Nothing is lost with it, unless the person has made more of it."""

    def __init__(self, run: Run, experiment: Experiment, app: SharedApp) -> None:
        super().__init__(run, None, app.saves, app.warn_once)
        self._experiment = experiment

    @property
    def unsaved(self) -> bool:
        run = self.run
        quick = run.episodes <= self._experiment.episodes or run.seconds < _QUICK
        return super().unsaved and not (quick and self._experiment.includes(run))


async def watch_it(
    page: Page, question: LessonQuestion, experiment: Experiment
) -> list[Any] | None:
    """The simulations as they were left, or None if the person went back before the end."""
    screen = _screen_for(page.app, question, experiment)
    if not (await page.ask(screen) or screen.finished):
        return None
    trainer = screen.session.trainer
    return list(trainer.simulations) if trainer.wait(2) else []


def _screen_for(app: SharedApp, question: LessonQuestion, experiment: Experiment) -> Live[Any, Any]:
    game, settings, episodes = experiment.game, dict(experiment.settings), experiment.episodes
    guide = Guide(
        question.hint, episodes, question.chart, lambda run: _Repeatable(run, experiment, app)
    )
    if experiment.screen == "predict":
        return Predict(game, settings, episodes, guide)
    if experiment.screen == "race":
        return Race(Lineup(game, experiment.methods, settings, episodes), guide=guide)
    return Watch(guide.open_run(experiment.begin()[0]), episodes, guide=guide)
