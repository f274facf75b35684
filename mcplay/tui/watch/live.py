"""What Watch, Race and Predict share: a session, the keys that pace it, and what is said of it."""

import asyncio
import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, ClassVar, Generic, NamedTuple

from textual import work
from textual.app import ComposeResult
from textual.containers import HorizontalGroup
from textual.message import Message

from mcplay.api.side_by_side import Lineup
from mcplay.errors import LearnerError, McplayError
from mcplay.mdp.game import Game
from mcplay.own_code.process import LearnerProcess
from mcplay.runs.run import Run
from mcplay.runs.trace import Trace
from mcplay.runs.trainer import Frame
from mcplay.storage.autosave import OpenRun
from mcplay.tui import keys
from mcplay.tui.page import Page
from mcplay.tui.pictures.sheet import Inked
from mcplay.tui.saves import saving
from mcplay.tui.surface import Bindings
from mcplay.tui.watch.printed import Printed, last_line
from mcplay.tui.watch.session import P, Session, Setup, V
from mcplay.tui.watch.step_through import StepThrough
from mcplay.tui.widgets.text import Readout
from mcplay.words import compact

_STATES = {
    "loading": ("loading…", "muted"),
    "paused": ("▮▮ paused", "bold accent"),
    "done": ("✓ done", "bold success"),
    "failed": ("✗ stopped", "bold error"),
}


class Guide(NamedTuple):
    """What a lesson adds to a screen that it opens."""

    hint: str
    episodes: int  # after which the run is done
    chart: str  # "alone" or "reward", if not the usual
    open_run: Callable[[Run], OpenRun]  # which knows what the lesson can play again


class Offer(NamedTuple):
    """The one thing that the screen suggests doing next."""

    key: str
    words: str
    action: str


class Live(Page, Generic[P, V]):
    """Its result is true if a lesson is to go on."""

    BINDINGS: ClassVar[Bindings] = [
        keys.GO_ON.does("pause('running')", "Stop for now.", label="Pause"),
        keys.GO_ON.does("pause('paused')", "Go on from here."),
        keys.GO_ON.does("pause('done')", "Go on to ten times as many episodes.", label="Train on"),
        keys.MORE.does("speed(1)", "Double the pace.", label="Faster", footer=False),
        keys.LESS.does("speed(-1)", "Halve the pace.", label="Slower", footer=False),
        keys.FLAT_OUT.does("flat_out", "As fast as the machine can, or back to the usual pace."),
        keys.OPTIONS.does("options", "Choose the game, the method and its settings."),
        keys.AGAIN.does("again", "Begin again. A learner's file is read afresh."),
        keys.UNDO.does("undo", "Bring back the run that beginning afresh dropped."),
        keys.OUTPUT.does("printed", "Read what your learner has printed, and its error."),
        keys.NEXT.does("explain", "Go on to what happened, and why.", footer=False),
    ]

    class Advanced(Message):
        pass

    def __init__(
        self,
        setup: Setup[P],
        view: Callable[[P, bool], V],
        guide: Guide | None = None,
        paused: bool = False,
    ) -> None:
        super().__init__()
        self.session = Session(self.app, setup, view, lambda: self.post_message(self.Advanced()))
        self.guide, self._starts_paused = guide, paused
        self._hint, self._way_on = Readout("hint"), Readout("way-on")
        self._error_shown: object = None  # the trainer whose error that was

    def show_frame(self) -> None:
        """Bring the screen's own widgets up to date."""
        raise NotImplementedError

    def setup_of(self, lineup: Lineup, runs: Sequence[Run]) -> Setup[Any]:
        return Setup(runs, lineup.goal(runs), [self.open_run(run) for run in runs], lineup)

    def open_run(self, run: Run) -> OpenRun:
        if self.guide:
            return self.guide.open_run(run)
        return OpenRun(run, None, self.app.saves, self.app.warn_once)

    @property
    def frame(self) -> Frame[V] | None:
        return self.session.frame

    @property
    def views(self) -> Sequence[V]:
        return self.frame.views if self.frame else ()

    def on_mount(self) -> None:
        self.session.start(self._starts_paused)
        if self.session.has_learners:
            self.set_interval(0.25, self._look_in)
        self.redraw()

    def on_unmount(self) -> None:
        self.session.end_learners()

    def on_resize(self) -> None:
        self.redraw()

    def on_live_advanced(self) -> None:
        if self.session.take_frame():
            self.redraw()

    def redraw(self, *ids: str) -> None:
        if not ids:
            self.show_frame()
            self._show_guidance()
        super().redraw(*ids)

    # Pace

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        stage = self.session.state if self.session.state in ("paused", "done") else "running"
        if (action == "pause" and parameters != (stage,)) or (
            action == "explain" and not self.guide
        ):
            return False
        return super().check_action(action, parameters)

    def why_not(self, action: str) -> str:
        if action == "undo" and not self.session.dropped:
            return "No run has been dropped, so there is none to bring back."
        if action == "printed" and not self.session.has_learners:
            return "No learner of yours is running. mcplay starter writes one."
        return super().why_not(action)

    def action_pause(self, _stage: str) -> None:
        self.session.trainer.toggle()

    def action_speed(self, notches: int) -> None:
        self.session.trainer.change_speed(notches)

    def action_flat_out(self) -> None:
        self.session.trainer.flat_out()

    def status(self) -> list[Inked]:
        frame = self.frame
        if frame is None:
            return [_STATES["loading"]]
        pace = f"{frame.speed:g}×" if frame.speed >= 1 else f"1/{1 / frame.speed:g}×"
        pace = "flat out" if frame.speed == math.inf else pace
        if frame.state == "running":
            return [(f"{compact(round(frame.rate))}/s  ", "muted"), (f"▶ {pace}", "bold success")]
        return [_STATES[frame.state], (f"  {pace}" if frame.speed != 1 else "", "muted")]

    def troubles(self) -> list[Inked]:
        """What keeps the training from going on. It is said in place of any other remark."""
        if waiting := next(self.session.waiting_for(), ""):
            return [(waiting, "accent")]
        if self.frame and self.frame.state == "failed":
            return [
                (f"Training stopped: {self.frame.error}. What it has learned is kept.", "error")
            ]
        if self.frame and self.frame.compiling:
            return [("Compiling the core. This takes a few seconds, once.", "accent")]
        return []

    def step_through(self, game: Game, step: Callable[[], Trace]) -> None:
        """Show one episode after another. `step` plays each, on the trainer's thread."""

        async def steps() -> None:
            self.session.trainer.pause()
            again: bool | None = True
            while again:
                await self.session.call(self.session.trainer.prepare)
                again = await self.ask(StepThrough(game, await self.session.call(step)))

        if self.frame and not self.frame.compiling:
            self.converse(steps)
        else:
            self.app.say("The core is still loading. Try again in a moment.")

    # Beginning afresh, and leaving

    async def may_leave(self) -> bool:
        async with self.session.held():
            return await self._settle()

    def leaving(self) -> None:
        self.session.stop()

    async def begin_afresh(self, setup: Setup[P]) -> None:
        async with self.session.held():
            if await self._settle() and self.session.begin_afresh(setup):
                self.app.say("Begun afresh. u brings back what was here.", 3)

    def action_undo(self) -> None:
        async def bring_back() -> None:
            async with self.session.held():
                if await self._settle():
                    self.session.undo()
                    self.app.say("Brought back, paused. u again brings back the next.", 3)

        self.converse(bring_back)

    async def _settle(self) -> bool:
        return await saving.settle(self, self.session.call, self.session.setup.open_runs)

    # A person's own learners

    @work(exclusive=True, group="loading")
    async def begin_with(self, lineup: Lineup) -> None:
        """The present runs go on until any new learners have loaded, and stay if they cannot.

        This is no conversation, as a file may never finish loading and `q` must still quit.
        """
        loaded: list[LearnerProcess] = []
        try:
            loaded = self.session.load(lineup)
            while not all(one.is_loaded() for one in loaded) or self._busy or not self.is_active:
                await asyncio.sleep(0.02)
            self.converse(
                partial(self._take_up, self.setup_of(lineup, lineup.runs(loaded)), loaded)
            )
            loaded = []
        except McplayError as error:
            traceback = error.traceback if isinstance(error, LearnerError) else ""
            kept = "Nothing was restarted: what had been learned is still there."
            if self.is_active:
                self._show_output(loaded, [(traceback, ""), (str(error), "bold error"), (kept, "")])
            else:
                self.app.complain(f"{error} {kept}")
        finally:
            self.session.end_unused(loaded)

    async def _take_up(self, setup: Setup[P], loaded: Sequence[LearnerProcess]) -> None:
        try:
            await self.begin_afresh(setup)
        finally:
            self.session.end_unused(loaded)

    def action_printed(self) -> None:
        failed = self.frame if self.frame and self.frame.state == "failed" else None
        error = [(failed.traceback, ""), (failed.error, "bold error")] if failed else []
        self._show_output(self.session.processes, error)

    def _show_output(self, processes: Sequence[LearnerProcess], error: list[Inked]) -> None:
        self.app.push_screen(Printed(processes, error), self.perform)

    def _look_in(self) -> None:
        """A learner that hangs or only prints sends no frame."""
        if not self.is_active:
            return
        self.show_frame()
        frame, trainer = self.frame, self.session.trainer
        if frame and frame.traceback and self._error_shown is not trainer and not self._busy:
            self._error_shown = trainer
            self.action_printed()

    def last_printed(self) -> Offer | None:
        line = last_line(self.session.processes)
        return Offer("^o", line, "printed") if line else None

    # In a lesson

    def guidance(self) -> ComposeResult:
        if self.guide:
            yield HorizontalGroup(self._hint, self._way_on, id="guidance")

    @property
    def finished(self) -> bool:
        return bool(self.guide and self.frame and self.frame.episodes >= self.guide.episodes)

    def action_explain(self) -> None:
        self.leave(True)

    def _show_guidance(self) -> None:
        if self.guide:
            done = "The run is done. Look around as long as you like."
            self._hint.show([(done if self.finished else self.guide.hint, "bold")])
            label = "See what happened" if self.finished else "Skip"
            self._way_on.show([("enter ", "bold accent"), (label, "")], action="explain")
            self.set_class(self.finished, "-finished")


def show_offer(line: Readout, offer: Offer | None) -> None:
    parts = [(f"{offer.key} ", "bold accent"), (offer.words, "muted")] if offer else []
    line.show(parts, action=offer.action if offer else "")
