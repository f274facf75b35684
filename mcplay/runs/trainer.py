"""Advancing runs on a thread, at a pace that a person can follow, with copies for the screen."""

import contextlib
import math
import queue
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from mcplay.errors import LearnerError, named
from mcplay.jobs import Job
from mcplay.learning.settings import EPISODES
from mcplay.runs import warm_up
from mcplay.runs.simulation import Simulation

P = TypeVar("P", bound=Simulation)
V = TypeVar("V")
R = TypeVar("R")

SHOW_SECONDS = 30
"""How long a run takes at the usual pace. Every tenfold of episodes gets an equal part of it."""

SPEEDS = (1 / 16, 1 / 8, 1 / 4, 1 / 2, 1, 2, 4, 8, 16)
_HEAD_START = 3  # episodes; a geometric pace cannot begin from 0
_FRAME_SECONDS, _FRAME_SECONDS_FLAT_OUT = 0.1, 0.25


@dataclass(frozen=True)
class Frame(Generic[V]):
    """How things stand. It shares nothing with the thread."""

    views: Sequence[V]
    episodes: int
    goal: int
    state: str  # loading, running, paused, done or failed
    speed: float  # a multiple of the usual pace; inf is flat out
    rate: float  # episodes a second
    error: str
    compiling: bool  # which goes on while it is paused
    traceback: str = ""  # of `error`, if a person's learner raised it


class Trainer(Job[None], Generic[P, V]):
    """Only its thread touches the simulations. Other threads `call` on it, and read `frame`."""

    def __init__(
        self,
        simulations: Sequence[P],
        goal: int,
        view: Callable[[P, bool], V],
        published: Callable[[], object],
        paused: bool = False,
        speed: float = 1,
    ) -> None:
        """`view(simulation, at_goal)` makes a copy; `published()` follows each frame."""
        super().__init__("trainer", lambda _: self._work())
        self.simulations = simulations
        self.frame: Frame[V] | None = None
        self._view, self._published = view, published
        self._paused, self._speed = paused, speed
        self._compiling, self._failure, self._traceback = False, "", ""
        self._calls: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
        self._ready = False
        self._next_frame = 0.0
        self._lately = [(time.monotonic(), self._episodes)]
        # The pace is geometric from here, so that a recovery is as slow at first as a new run.
        self._zero = max((one.changed_at for one in simulations), default=0) - _HEAD_START
        self._set_goal(goal)

    def cancel(self) -> None:
        super().cancel()
        self._calls.put(lambda: None)  # an idle thread sleeps until it is called

    def call(self, function: Callable[[], R]) -> Future[R]:
        """Run `function` on the thread, between two chunks. A frame follows."""
        future: Future[R] = Future()

        def serve() -> None:
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(function())
                except Exception as error:
                    future.set_exception(error)

        self._calls.put(serve)
        return future

    def pause(self) -> Future[bool]:
        """The result is whether it was running."""

        def hold() -> bool:
            running, self._paused = not self._paused and self._episodes < self._goal, True
            return running

        return self.call(hold)

    def resume(self) -> None:
        self.call(lambda: setattr(self, "_paused", False))

    def toggle(self) -> None:
        """Pause or go on; at the goal, go on to ten times as many."""

        def flip() -> None:
            self._paused = not self._paused and self._episodes < self._goal
            self._extend()

        self.call(flip)

    def change_speed(self, notches: int) -> None:
        def shift() -> None:
            now = SPEEDS.index(self._speed) if self._speed in SPEEDS else len(SPEEDS)
            if now + notches <= len(SPEEDS):
                self._speed = (*SPEEDS, math.inf)[max(now + notches, 0)]

        self.call(shift)

    def flat_out(self) -> None:
        """Go as fast as can be or, if it is doing so, at the usual pace again."""

        def switch() -> None:
            racing = self._speed == math.inf and not self._paused and self._episodes < self._goal
            self._speed, self._paused = 1 if racing else math.inf, False
            self._extend()

        self.call(switch)

    @property
    def _episodes(self) -> int:
        return min((simulation.episodes for simulation in self.simulations), default=0)

    def _set_goal(self, goal: int) -> None:
        self._goal, self._due = min(goal, int(EPISODES.high)), float(self._episodes)
        self._growth = math.log((goal - self._zero) / (self._due - self._zero)) / SHOW_SECONDS

    def _extend(self) -> None:
        if self._episodes >= self._goal:
            self._set_goal(10 * self._goal)

    def _work(self) -> None:
        self._publish()
        last = time.monotonic()
        while not self.cancelled:
            idle = self._paused or bool(self._failure) or self._episodes >= self._goal
            behind = self._speed == math.inf or self._episodes < int(self._due)
            called = self._serve(None if idle else 0 if behind else _FRAME_SECONDS)
            now = time.monotonic()
            before = self._episodes
            if idle:
                self._lately = [(now, before)]
            elif not called or not (self._paused or self.cancelled):
                self._try(lambda seconds=now - last: self._advance(seconds))  # type: ignore[misc]
            last = now
            arrived = before < self._goal <= self._episodes
            if (
                called
                or arrived
                or self._failure
                or (self._episodes > before and now >= self._next_frame)
            ):
                self._publish()

    def _serve(self, wait: float | None) -> bool:
        """Run any calls, waiting up to `wait` seconds for the first. Say if there were any."""
        called = False
        with contextlib.suppress(queue.Empty):
            while not self.cancelled:
                self._calls.get(block=not called and wait != 0, timeout=wait or None)()
                called = True
        return called

    def _try(self, work: Callable[[], None]) -> None:
        try:
            work()
        except Exception as error:  # a stepped environment can raise anything; the run is kept
            self._fail(error)

    def _fail(self, error: Exception) -> None:
        if not self._failure:  # the first is the cause of any others
            self._failure = named(error)
            self._traceback = error.traceback if isinstance(error, LearnerError) else ""

    def prepare(self) -> None:
        """Load the core, compiling it first if need be. Only for the thread, as within `call`."""
        if not self._ready:
            self._ready = warm_up.prepare(self.simulations, self._while_compiling)
            self._compiling = False

    def _while_compiling(self) -> bool:
        if not self._compiling or self._serve(0):
            self._compiling = True
            self._publish()
        return not self.cancelled

    def _advance(self, seconds: float) -> None:
        if not self._ready:
            self.prepare()
            self._next_frame = 0
            return
        until = self._goal
        if self._speed != math.inf:
            # Never get far ahead of what the machine has managed, or slowing down would not show.
            played = self._episodes - self._zero
            due = max(min(self._due - self._zero, 2.0 * played + 7), played)
            self._due = due * math.exp(self._growth * self._speed * min(seconds, 0.5)) + self._zero
            until = min(until, int(self._due))
        slowest = min(self.simulations, key=lambda simulation: simulation.episodes)
        slowest.advance(until)
        for simulation in self.simulations:  # keep a race level
            if simulation.episodes < slowest.episodes:
                simulation.advance(slowest.episodes)

    def _publish(self) -> None:
        if self.cancelled:
            return
        began, episodes = time.monotonic(), self._episodes
        self._lately = [*self._lately[-8:], (began, episodes)]
        then, episodes_then = self._lately[0]
        done = episodes >= self._goal
        views: Any = self.frame.views if self.frame else ()
        try:
            views = [self._view(simulation, done) for simulation in self.simulations]
        except Exception as error:
            self._fail(error)
        moving = "paused" if self._paused else "running" if self._ready else "loading"
        state = "failed" if self._failure else "done" if done else moving
        rate = (episodes - episodes_then) / max(began - then, 1e-3) if state == "running" else 0.0
        self.frame = Frame(
            views,
            episodes,
            self._goal,
            state,
            self._speed,
            rate,
            self._failure,
            self._compiling,
            self._traceback,
        )
        self._published()
        # A large game's frames are dear, and then come less often.
        least = _FRAME_SECONDS_FLAT_OUT if self._speed == math.inf else _FRAME_SECONDS * 0.9
        self._next_frame = began + max(least, 8 * (time.monotonic() - began))
