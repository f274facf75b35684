"""What lies behind Watch, Race and Predict, with no screen: what is training, and keeping it."""

import asyncio
import contextlib
import math
from collections import deque
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Generic, Protocol, TypeVar

from mcplay.api.side_by_side import Lineup
from mcplay.jobs import Job
from mcplay.own_code.process import LearnerProcess
from mcplay.runs.simulation import Simulation
from mcplay.runs.trainer import Frame, Trainer
from mcplay.storage.autosave import Autosave, OpenRun

P = TypeVar("P", bound=Simulation)
V = TypeVar("V")
R = TypeVar("R")

_MOST_DROPPED = 10


class Keeper(Protocol):
    """The app, which sees to it that jobs are stopped and work is rescued at the end."""

    def enlist(self, job: Job[Any]) -> None: ...
    def look_after(self, work: Autosave, keep_copy: Callable[[], object]) -> None: ...
    def let_go(self, work: Autosave) -> None: ...


@dataclass(frozen=True)
class Setup(Generic[P]):
    """What is being trained, and all that it takes to come back to it."""

    simulations: Sequence[P]
    episodes: int  # that a restart plays
    open_runs: Sequence[OpenRun] = ()  # those that can be saved
    lineup: Lineup | None = None  # of a race, or of a person's own learner
    goal: int | None = None  # if it is not `episodes`


class Session(Generic[P, V]):
    """`view` copies a simulation on the trainer's thread, which then calls `advanced`."""

    trainer: Trainer[P, V]

    def __init__(
        self,
        keeper: Keeper,
        setup: Setup[P],
        view: Callable[[P, bool], V],
        advanced: Callable[[], object],
    ) -> None:
        self.setup = setup
        self.frame: Frame[V] | None = None
        self.dropped: deque[Setup[P]] = deque(maxlen=_MOST_DROPPED)
        self.processes: list[LearnerProcess] = []  # of a person's learners
        self.loading: list[LearnerProcess] = []
        self._keeper, self._view, self._advanced = keeper, view, advanced

    def start(self, paused: bool = False) -> None:
        setup, last = self.setup, self.frame
        speed = last.speed if last and last.speed != math.inf else 1
        for open_run in setup.open_runs:
            self._keeper.look_after(open_run, partial(self._keep_copy, open_run))
        learners = (one.run.learner for one in setup.open_runs)
        self.processes = [learner for learner in learners if isinstance(learner, LearnerProcess)]
        goal, self.frame = setup.goal or setup.episodes, None
        self.trainer = Trainer(setup.simulations, goal, self._view, self._advanced, paused, speed)
        self._keeper.enlist(self.trainer)

    def stop(self) -> None:
        """The runs have been saved or given up."""
        self.trainer.cancel()
        for open_run in self.setup.open_runs:
            self._keeper.let_go(open_run)

    def end_learners(self) -> None:
        for process in (*self.processes, *self.loading):
            process.end()

    def switch_to(self, setup: Setup[P], paused: bool = False) -> None:
        self.stop()
        for process in self.processes:
            process.end()
        self.setup = setup
        self.start(paused)

    def begin_afresh(self, setup: Setup[P]) -> bool:
        """Say whether that dropped anything, which `undo` can then bring back."""
        worth_keeping = any(one.unsaved or one.origin for one in self.setup.open_runs)
        if worth_keeping:
            self.dropped.append(self._as_it_stands())
        self.switch_to(setup)
        return worth_keeping

    def undo(self) -> None:
        """What this drops goes to the back, so that enough undoing comes round again."""
        latest = self.dropped.pop()
        self.dropped.appendleft(self._as_it_stands())
        self.switch_to(latest, paused=True)

    def take_frame(self) -> bool:
        """Catch up with the trainer, and say whether there was anything new."""
        before, self.frame = self.frame, self.trainer.frame
        return self.frame is not before

    @property
    def state(self) -> str:
        return self.frame.state if self.frame else "loading"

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

    @property
    def has_learners(self) -> bool:
        return bool(self.setup.lineup and self.setup.lineup.learners)

    def load(self, lineup: Lineup) -> list[LearnerProcess]:
        """Begin to load its learners' files as they are now. The present runs go on meanwhile."""
        self.loading = lineup.start_learners()
        return self.loading

    def end_unused(self, loaded: Sequence[LearnerProcess]) -> None:
        """After `load`, whether or not its learners were taken up."""
        for process in loaded:
            if process not in self.processes:
                process.end()
        if loaded is self.loading:
            self.loading = []

    def waiting_for(self) -> Iterator[str]:
        """Why a person's learner is sending nothing, if it is not."""
        for process in self.loading:
            if not process.ended:
                yield process.delay or f"Loading {process.name}…"
        for process in self.processes:
            if process.delay:
                yield f"{process.delay} a loads the file again."

    def _as_it_stands(self) -> Setup[P]:
        frame = self.trainer.frame
        return replace(self.setup, goal=frame.goal) if frame else self.setup

    def _keep_copy(self, open_run: OpenRun) -> None:
        if self.frame:
            open_run.goal = self.frame.goal
            self.trainer.call(open_run.keep_copy)
