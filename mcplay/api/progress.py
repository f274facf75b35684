"""A progress bar for long calls in a notebook. Anywhere else it shows nothing."""

import contextlib
import html
import importlib
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

from mcplay.runs.simulation import Simulation

_FIRST_SECONDS, _EVERY_SECONDS = 0.7, 0.2


def notebook() -> Any:
    """IPython's shell, if this is a notebook's kernel."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return shell if hasattr(shell, "kernel") else None


@contextlib.contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float], None]]:
    """Call the result with the share that is done. A quick call never gets as far as a bar."""
    if notebook() is None:
        yield lambda share: None
        return
    display = importlib.import_module("IPython.display").display
    began, handle = time.monotonic(), None
    due = began + _FIRST_SECONDS

    def show(share: float) -> None:
        nonlocal due, handle
        if (now := time.monotonic()) < due:
            return
        due, text = now + _EVERY_SECONDS, f"{label}: {share:.0%} in {now - began:.0f} s"
        bar = f'<progress value="{share:.3f}"></progress> {html.escape(text)}'
        bundle = {"text/plain": text, "text/html": bar}
        if handle is None:
            handle = display(bundle, raw=True, display_id=True)
        else:
            handle.update(bundle, raw=True)

    try:
        yield show
    finally:
        if handle is not None:
            handle.update({"text/plain": "", "text/html": ""}, raw=True)


def play(simulation: Simulation, episodes: object, what: str) -> None:
    """Play that many more episodes, or the usual number, under a bar."""
    before = simulation.episodes
    more = simulation.goal(episodes) - before
    with progress_bar(f"{simulation.game.name}, {what}") as show:

        def go_on() -> bool:
            show((simulation.episodes - before) / more)
            return True

        simulation.play(episodes, go_on)
