"""Work in the background: a function on a thread, or a module in a process of its own."""

import os
import subprocess
import sys
import threading
from collections.abc import Callable
from typing import Generic, Self, TypeVar

from mcplay.errors import McplayError, named

R = TypeVar("R")


class Job(Generic[R]):
    """Runs `work(job)` on a thread.

    A thread cannot be ended from outside, so long work looks at `job.cancelled` now and then.
    `news(job)` is called on the thread after each `report`, and once more with the job's result or
    error. A job that has been cancelled has no news and no result.
    """

    def __init__(
        self,
        name: str,
        work: Callable[["Job[R]"], R],
        news: Callable[["Job[R]"], object] = lambda job: None,
    ) -> None:
        self.status = ""
        self.cancelled = self.finished = False
        self.error: Exception | None = None
        self._result: R | None = None
        self._news = news
        self._thread = threading.Thread(target=self._run, args=[work], name=name, daemon=True)

    def start(self) -> Self:
        self._thread.start()
        return self

    def cancel(self) -> None:
        """Ask the work to stop. This does not wait for it."""
        self.cancelled = True

    def wait(self, seconds: float | None = None) -> bool:
        """Say whether the thread is at rest, and so what it worked on is free to use."""
        if self.running:
            self._thread.join(seconds)
        return not self.running

    def report(self, status: str) -> None:
        """For the work to say how far it is."""
        if status != self.status and not self.cancelled:
            self.status = status
            self._news(self)

    @property
    def running(self) -> bool:
        return self._thread.is_alive()

    @property
    def result(self) -> R | None:
        """None until it has finished. If it failed, this raises an error that names the cause."""
        if self.error:
            raise McplayError(named(self.error))
        return self._result

    def _run(self, work: Callable[["Job[R]"], R]) -> None:
        result, failure = None, None
        try:
            result = work(self)
        except Exception as error:
            failure = error
        if not self.cancelled:
            self._result, self.error, self.finished = result, failure, True
            self._news(self)


def start_python(module: str, *arguments: str, piped: bool = False) -> subprocess.Popen[bytes]:
    """Run a module's `main()` in a process, which unlike a thread can be ended at any moment.

    Nothing that it prints reaches the screen: its streams are pipes, or else lead nowhere.
    """
    streams = subprocess.PIPE if piped else subprocess.DEVNULL
    # -P keeps a person's own random.py, in the current folder, from hiding Python's.
    command = [sys.executable, "-P", "-u", "-c", f"from {module} import main; main()", *arguments]
    environment = os.environ | {"PYTHONIOENCODING": "utf-8"}
    return subprocess.Popen(command, stdin=streams, stdout=streams, stderr=streams, env=environment)
