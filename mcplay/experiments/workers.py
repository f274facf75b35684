"""Running many tasks on an executor, so that stopping is prompt and loses no finished one."""

import os
import queue
import threading
import uuid
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from typing import Any, TypeVar

from mcplay.options import Option
from mcplay.runs.simulation import Simulation

T = TypeVar("T")

OnProgress = Callable[[float], object]
"""Is told what share of the work is done, several times a second. To stop the work, it raises."""

WORKERS = Option("Workers", "How many threads. By default, one for each core.", int, 1, 1024)

_LOOK_EVERY = 0.05  # seconds


class StoppedError(Exception):
    """Ends a task whose result is no longer wanted."""


class TaskControl:
    """Lets the caller stop tasks in mid-run and see how far they are, if they share its memory."""

    def __init__(self, name: str) -> None:
        # Dask takes equal calls for one, so a retry would be handed the tasks that were cancelled.
        self.name = name
        self.stopped = False
        self.playing: dict[int, Simulation] = {}  # by thread
        self.between_chunks: Callable[[], object] = lambda: None

    def __reduce__(self) -> tuple[Any, ...]:
        return TaskControl, (self.name,)  # another process gets one that nobody holds

    def play(self, simulation: Simulation, until: int) -> None:
        """Play on until the simulation has that many episodes in all."""
        self.playing[threading.get_ident()] = simulation
        while simulation.episodes < until:
            self.between_chunks()
            if self.stopped:
                raise StoppedError
            simulation.advance(until)

    @property
    def episodes_in_hand(self) -> int:
        return sum(simulation.episodes for simulation in [*self.playing.values()])

    def hold(self, task: "Task[T]") -> T:
        try:
            return task(self)
        finally:
            self.playing.pop(threading.get_ident(), None)


Task = Callable[[TaskControl], T]
"""A function that plays one run, through the control that it is given."""


def cores() -> int:
    """Those that this process may use, which in a container can be few of the machine's."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run_tasks_here(
    tasks: Sequence[Task[T]], episodes: int, progress: OnProgress
) -> tuple[dict[int, T], BaseException | None]:
    """As `run_tasks`, but on this thread, where Ctrl+C can break off code that never returns."""
    finished: dict[int, T] = {}
    control = TaskControl("here")
    control.between_chunks = lambda: progress(
        (len(finished) + control.episodes_in_hand / episodes) / len(tasks)
    )
    try:
        for place, task in enumerate(tasks):
            finished[place] = control.hold(task)
    except (KeyboardInterrupt, Exception) as error:
        return finished, error
    return finished, None


def run_tasks(
    tasks: Sequence[Task[T]],
    episodes: int,
    progress: OnProgress,
    executor: Executor | None = None,
    workers: int | None = None,
) -> tuple[dict[int, T], BaseException | None]:
    """The finished tasks' results by their place in `tasks`, and the exception that ended the rest.

    Each task plays `episodes`. Without an executor they get threads: the kernels release the GIL.
    """
    pool = executor or ThreadPoolExecutor(workers or cores(), "mcplay")
    control, stopped_by = TaskControl(uuid.uuid4().hex), None
    futures: list[Future[T]] = []
    arrivals: queue.SimpleQueue[Future[T]] = queue.SimpleQueue()
    done = 0
    try:
        while done < len(tasks):
            progress((done + control.episodes_in_hand / episodes) / len(tasks))
            if len(futures) < len(tasks):
                futures.append(pool.submit(control.hold, tasks[len(futures)]))
                futures[-1].add_done_callback(arrivals.put)
                if arrivals.empty():
                    continue
            try:
                arrival = arrivals.get(timeout=_LOOK_EVERY)
            except queue.Empty:
                continue
            arrival.result()
            done += 1
    except (KeyboardInterrupt, Exception) as error:
        stopped_by = error
    finally:
        for future in reversed(futures):
            if not future.done():  # some executors would throw the result away
                future.cancel()
        control.stopped = True
        if executor is None:
            pool.shutdown(wait=False)
    finished = {
        place: future.result()
        for place, future in enumerate(futures)
        if future.done() and not future.cancelled() and future.exception() is None
    }
    return finished, stopped_by
