"""Running the app in a real terminal, and leaving it in good order whatever happens."""

import asyncio
import contextlib
import gc
import os
import select
import signal
import sys
import threading
from collections.abc import Callable
from typing import Any

from mcplay.tui.app import McplayApp

_MANY_MODULES = 50


def run(app: McplayApp) -> int:
    """Return the exit status."""

    def leave(number: int, _: Any) -> None:
        app.exit(return_code=128 + number)
        with contextlib.suppress(RuntimeError):  # the loop has yet to start, or has ended
            asyncio.get_running_loop().call_soon_threadsafe(lambda: None)  # it may be asleep

    def hung_up(number: int, _: Any) -> None:
        # With the terminal gone, Textual could wait for ever to write to it.
        signal.signal(number, signal.SIG_IGN)
        try:
            app.keep_everything()
        finally:
            os._exit(128 + number)

    for name, handler in (
        ("SIGTERM", leave),
        ("SIGINT", leave),
        ("SIGHUP", hung_up),
        ("SIGBREAK", hung_up),
    ):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), handler)
    if hasattr(select, "poll"):
        threading.Thread(target=_hang_up_with_the_terminal, name="terminal", daemon=True).start()
    sys.setswitchinterval(0.001)  # a key should not wait long for the trainer's Python code
    gc.callbacks.append(setting_aside := _setting_imports_aside())
    try:
        app.run()
    finally:
        gc.callbacks.remove(setting_aside)
        app.keep_everything()
    return app.return_code or int(app.lost_work)


def _hang_up_with_the_terminal() -> None:
    """Not every process is told that its terminal has gone, and Textual would read it for ever."""
    watcher = select.poll()
    watcher.register(sys.stdin, select.POLLHUP)
    if any(happened & select.POLLHUP for _, happened in watcher.poll()):
        os.kill(os.getpid(), signal.SIGHUP)


def _setting_imports_aside() -> Callable[[str, dict[str, int]], None]:
    """Keep a large library that is loaded late, such as numba, out of later searches for garbage.

    Each search would go through all of its objects, and a key would wait for that.
    """
    known = len(sys.modules)

    def after_collecting(phase: str, info: dict[str, int]) -> None:
        nonlocal known
        if phase == "stop" and info["generation"] == 2 and len(sys.modules) > known + _MANY_MODULES:
            known = len(sys.modules)
            gc.freeze()

    return after_collecting
