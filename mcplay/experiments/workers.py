"""Running many jobs on an executor, so that stopping is prompt and loses no finished one."""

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

WORKERS = Option("Workers", "How many threads. By default, one for each core.", int, 1, 1024)

_LOOK_EVERY = 0.05  # seconds


class StoppedError(Exception):
    """Ends a job whose result is no longer wanted."""


class JobControl:
    """Lets the caller stop jobs in mid-run and see how far they are, if they share its memory."""

    def __init__(self, name: str) -> None:
        # Dask takes equal calls for one, so a retry would be handed the jobs that were cancelled.
        self.name = name
        self.stopped = False
        self.playing: dict[int, Simulation] = {}  # by thread
        self.go_on: Callable[[], bool] = lambda: not self.stopped

    def __reduce__(self) -> tuple[Any, ...]:
        return JobControl, (self.name,)  # another process gets one that nobody holds

    def play(self, simulation: Simulation, until: int) -> None:
        """Play on until the simulation has that many episodes in all."""
        self.playing[threading.get_ident()] = simulation
        while simulation.episodes < until:
            if not self.go_on():
                raise StoppedError
            simulation.advance(until)

    @property
    def episodes_in_hand(self) -> int:
        return sum(simulation.episodes for simulation in [*self.playing.values()])

    def hold(self, job: "Job[T]") -> T:
        try:
            return job(self)
        finally:
            self.playing.pop(threading.get_ident(), None)


Job = Callable[[JobControl], T]
Watch = Callable[[float], bool]
"""Is told what share of the work is done, several times a second. False stops the rest."""


def cores() -> int:
    """Those that this process may use, which in a container can be few of the machine's."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run_jobs_here(
    jobs: Sequence[Job[T]], episodes: int, watch: Watch
) -> tuple[dict[int, T], BaseException | None]:
    """As `run_jobs`, but on this thread, where Ctrl+C can break off code that never returns."""
    finished: dict[int, T] = {}
    control = JobControl("here")
    control.go_on = lambda: watch((len(finished) + control.episodes_in_hand / episodes) / len(jobs))
    try:
        for place, job in enumerate(jobs):
            finished[place] = control.hold(job)
    except StoppedError:
        pass
    except (KeyboardInterrupt, Exception) as error:
        return finished, error
    return finished, None


def run_jobs(
    jobs: Sequence[Job[T]],
    episodes: int,
    executor: Executor | None = None,
    workers: int | None = None,
    watch: Watch = lambda share: True,
) -> tuple[dict[int, T], BaseException | None]:
    """The finished jobs' results by their place in `jobs`, and the exception that ended the rest.

    Each job plays `episodes`. Without an executor they get threads: the kernels release the GIL.
    """
    pool = executor or ThreadPoolExecutor(workers or cores(), "mcplay")
    control, stopped_by = JobControl(uuid.uuid4().hex), None
    futures: list[Future[T]] = []
    arrivals: queue.SimpleQueue[Future[T]] = queue.SimpleQueue()
    done = 0
    try:
        while done < len(jobs) and watch((done + control.episodes_in_hand / episodes) / len(jobs)):
            if len(futures) < len(jobs):
                futures.append(pool.submit(control.hold, jobs[len(futures)]))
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
