"""Long work in the foreground: a progress bar, and signals that stop it without losing it."""

import contextlib
import os
import signal
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from mcplay.cli.output import console, note, warn

if TYPE_CHECKING:
    from mcplay.runs.simulation import Simulation

_STOP_NAMES = ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")
_STOPS = [getattr(signal, name) for name in _STOP_NAMES if hasattr(signal, name)]


class Stop:
    """Whether a signal has asked the work to stop."""

    signal = 0
    _at_once = False

    def ask(self, number: int, _frame: Any) -> None:
        self.signal = number
        if self._at_once:
            self._at_once = False
            raise KeyboardInterrupt

    @contextlib.contextmanager
    def at_once(self, wanted: bool) -> Iterator[None]:
        """Within this a signal also breaks off the work, as a person's code may never return."""
        self._at_once = wanted
        try:
            yield
        finally:
            self._at_once = False

    def __bool__(self) -> bool:
        return self.signal != 0

    @property
    def exit_status(self) -> int:
        return 128 + self.signal if self else 0


@contextlib.contextmanager
def _handling(handler: Callable[[int, Any], None]) -> Iterator[None]:
    # A signal that was ignored on purpose, as by nohup, stays ignored.
    wanted = [number for number in _STOPS if signal.getsignal(number) != signal.SIG_IGN]
    before = {number: signal.signal(number, handler) for number in wanted}
    try:
        yield
    finally:
        for number, old in before.items():
            signal.signal(number, old)


@contextlib.contextmanager
def stoppable() -> Iterator[Stop]:
    """Within this, Ctrl+C, SIGTERM and a closed terminal only ask the work to stop."""
    stop = Stop()
    with _handling(stop.ask):
        yield stop


@contextlib.contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float], None]]:
    """A bar on stderr, if that is a terminal. Call the result with the share that is done."""
    from rich import progress

    screen = console(stderr=True)
    columns = (progress.BarColumn(), progress.TaskProgressColumn(), progress.TimeRemainingColumn())
    bar = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        *columns,
        console=screen,
        transient=True,
        refresh_per_second=5,
        disable=not screen.is_terminal,
    )
    task = bar.add_task(label, total=1)
    bar.start()
    try:
        yield lambda share: bar.update(task, completed=share)
    finally:
        # The terminal may be gone, and the work is not saved yet.
        with contextlib.suppress(OSError):
            if not bar.disable:
                bar.stop()


def prepare(simulation: "Simulation") -> None:
    """Get the core ready, and say so if that takes a compile."""

    def leave(number: int, _: Any) -> None:
        # Nothing can be lost yet, and an exception would surface somewhere inside the compiler.
        warn("Interrupted.")
        os._exit(128 + number)

    with _handling(leave):
        if console(stderr=True).is_terminal and simulation.awaits_compiling():
            note("Compiling the core. This takes a few seconds, once.")
        simulation.prepare()


def play(
    simulation: "Simulation",
    episodes: int | None,
    label: str,
    stop: Stop,
    between: Callable[[], None] = lambda: None,
) -> None:
    """Play that many more episodes under a progress bar, or as many as come before a stop.

    `between` is called before each chunk of episodes.
    """
    began, more = simulation.episodes, episodes or simulation.usual_episodes
    with progress_bar(label) as show:

        def go_on() -> bool:
            show((simulation.episodes - began) / more)
            between()
            return not stop

        simulation.play(episodes, go_on)
