"""What the screens that show learning as it happens share: a trainer, and the keys that pace it."""

import asyncio
import contextlib
import math
from collections import deque
from collections.abc import AsyncIterator, Callable, Sequence
from functools import partial
from typing import ClassVar, Generic, TypeVar

from textual.message import Message

from mcplay.runs.simulation import Simulation
from mcplay.runs.trainer import Frame, Trainer
from mcplay.storage.autosave import OpenRun
from mcplay.tui.page import Page
from mcplay.tui.pictures.sheet import Part, Sheet, wrapped
from mcplay.tui.saves import saving
from mcplay.tui.surface import Bindings, key, quiet_key
from mcplay.words import compact

P = TypeVar("P", bound=Simulation)
V = TypeVar("V")
R = TypeVar("R")

_STATES = {
    "loading": ("loading…", "muted"),
    "paused": ("▮▮ paused", "bold accent"),
    "done": ("✓ done", "bold success"),
    "failed": ("✗ stopped", "bold error"),
}

_MOST_DROPPED = 10

UNDO = key(
    "u", "undo", "Undo", "Bring back the run that a restart, a new seed or settings dropped."
)


class Live(Page, Generic[P, V]):
    BINDINGS: ClassVar[Bindings] = [
        key("space", "pause('running')", "Pause", "Stop for now."),
        key("space", "pause('paused')", "Go on", "Go on from here."),
        key("space", "pause('done')", "More", "Go on to ten times as many episodes."),
        key("plus,equals_sign", "speed(1)", "Faster", "Double the pace.", "+"),
        key("minus,underscore", "speed(-1)", "Slower", "Halve the pace.", "-"),
        key("f", "flat_out", "Flat out", "As fast as the machine can, or back to the usual pace."),
        key("o", "settings", "Settings", "Choose the game, the method and its settings."),
        quiet_key("r", "restart", "Restart", "Begin again with the same settings."),
    ]

    class Advanced(Message):
        pass

    trainer: Trainer[P, V]

    def __init__(self) -> None:
        super().__init__()
        self.frame: Frame[V] | None = None
        self.open_runs: list[OpenRun] = []
        self._ways_back: deque[Callable[[], None]] = deque(maxlen=_MOST_DROPPED)

    def view(self, simulation: P, at_goal: bool) -> V:
        """A copy for the screen. It is made on the trainer's thread."""
        raise NotImplementedError

    @property
    def views(self) -> Sequence[V]:
        return self.frame.views if self.frame else ()

    def train(
        self,
        simulations: Sequence[P],
        goal: int,
        open_runs: Sequence[OpenRun] = (),
        paused: bool = False,
    ) -> None:
        """Start on these, in place of whatever was being trained."""
        speed = self.frame.speed if self.frame and self.frame.speed != math.inf else 1
        self._let_go()
        self.open_runs = list(open_runs)
        for open_run in self.open_runs:
            self.app.look_after(open_run, partial(self._keep_copy, open_run))
        self.frame = None
        self.trainer = Trainer(simulations, goal, self.view, self._post_advanced, paused, speed)
        self.app.enlist(self.trainer)
        self.refresh_bindings()

    async def call(self, function: Callable[[], R]) -> R:
        """Run `function` where it is safe to touch the simulations."""
        return await asyncio.wrap_future(self.trainer.call(function))

    @contextlib.asynccontextmanager
    async def held(self) -> AsyncIterator[None]:
        """Training waits meanwhile."""
        trainer = self.trainer
        was_running = await asyncio.wrap_future(trainer.pause())
        try:
            yield
        finally:
            if was_running:
                trainer.resume()

    async def may_leave(self) -> bool:
        async with self.held():
            return await saving.settle(self, self.call, self.open_runs)

    def way_back(self, goal: int) -> Callable[[], None]:
        """For a screen with `UNDO`: a function that shows the present runs again, paused."""
        raise NotImplementedError

    async def start_afresh(self, begin: Callable[[], None]) -> None:
        """Call `begin`, and keep the runs that it drops one key away."""
        if way_back := await self._make_way():
            if any(open_run.unsaved or open_run.origin for open_run in self.open_runs):
                self._ways_back.append(way_back)
                self.app.say("Begun afresh. u brings back what was here.", 3)
            begin()

    def action_undo(self) -> None:
        async def bring_back() -> None:
            if way_back := await self._make_way():
                restore = self._ways_back.pop()
                self._ways_back.appendleft(way_back)  # so that enough presses come round again
                restore()
                self.app.say("Brought back, paused. u again brings back the next.", 3)

        self.converse(bring_back)

    async def _make_way(self) -> Callable[[], None] | None:
        """The way back to the present runs, or None if the person would rather keep to them."""
        async with self.held():
            if not await saving.settle_if_costly(self, self.call, self.open_runs):
                return None
            way_back = self.way_back(self.trainer.frame.goal if self.trainer.frame else 1)
            self.trainer.cancel()
            return way_back

    def _keep_copy(self, open_run: OpenRun) -> None:
        if self.frame:
            open_run.goal = self.frame.goal
            self.trainer.call(open_run.keep_copy)

    def leaving(self) -> None:
        self._let_go()

    def on_live_advanced(self) -> None:
        if self.trainer.frame is not self.frame:
            before, self.frame = self._stage, self.trainer.frame
            self.redraw()
            if self._stage != before:
                self.refresh_bindings()

    @property
    def _stage(self) -> str:
        return (
            self.frame.state if self.frame and self.frame.state in ("paused", "done") else "running"
        )

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        in_turn = action != "pause" or parameters == (self._stage,)
        return in_turn and super().check_action(action, parameters)

    def why_not(self, action: str) -> str:
        if action == "undo" and not self._ways_back:
            return "No run has been dropped, so there is none to bring back."
        return super().why_not(action)

    def action_pause(self, _stage: str) -> None:
        self.trainer.toggle()

    def action_speed(self, notches: int) -> None:
        self.trainer.change_speed(notches)

    def action_flat_out(self) -> None:
        self.trainer.flat_out()

    def status(self) -> list[Part]:
        frame = self.frame
        if frame is None:
            return [_STATES["loading"]]
        pace = f"{frame.speed:g}×" if frame.speed >= 1 else f"1/{1 / frame.speed:g}×"
        pace = "flat out" if frame.speed == math.inf else pace
        if frame.state == "running":
            return [
                (f"{compact(round(frame.rate))}/s  ", "muted"),
                (f"▶ {pace}", "bold success"),
            ]
        return [_STATES[frame.state], (f"  {pace}" if frame.speed != 1 else "", "muted")]

    def remarks(self) -> list[Part]:
        """What there is to say about the learning."""
        return []

    def paint_remarks(self, sheet: Sheet) -> None:
        frame, y = self.frame, 0
        remarks = self.remarks() if self.views else []
        if frame and frame.state == "failed":
            remarks = [(f"Training stopped: {frame.error}. What it has learned is kept.", "error")]
        elif frame and frame.compiling:
            remarks = [("Compiling the core. This takes a few seconds, once.", "accent")]
        for text, ink in remarks:
            if not y or y + len(wrapped(text, sheet.width)) <= sheet.height:
                y = sheet.wrap(0, y, sheet.width, text, ink)

    def _post_advanced(self) -> None:
        self.post_message(self.Advanced())

    def _let_go(self) -> None:
        if hasattr(self, "trainer"):
            self.trainer.cancel()
        for open_run in self.open_runs:
            self.app.let_go(open_run)
        self.open_runs = []
