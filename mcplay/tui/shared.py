"""What every screen may ask of the app: to remember, to keep work safe, and to speak."""

import contextlib
import dataclasses
from collections.abc import Callable, Generator
from typing import TYPE_CHECKING, Any

from textual.app import App

from mcplay.errors import McplayError
from mcplay.files.preferences import preferences_store
from mcplay.files.record import RecordBook
from mcplay.words import printable

if TYPE_CHECKING:
    from mcplay.files.open_run import OpenRun
    from mcplay.training.trainer import Trainer


class SharedApp(App[None], inherit_bindings=False):
    def __init__(self, saves: str | None) -> None:
        super().__init__()
        self.saves = saves
        self.trainers: list[Trainer[Any, Any]] = []
        self.open_runs: list[OpenRun] = []
        self.farewell: list[str] = []  # to print once the terminal is back
        self.records = RecordBook(self.warn_once)
        self._warned: set[str] = set()
        self._held_back: list[Callable[[], object]] | None = []  # None once a frame is out
        self._open_batches = 0
        self._preferences_file = preferences_store(self.warn_once)
        self.preferences = self._preferences_file.read()

    def after_first_frame(self, work: Callable[[], object]) -> None:
        """Keep work from delaying the start. `call_after_refresh` calls too early for that."""
        if self._held_back is None:
            work()
        else:
            self._held_back.append(work)

    @contextlib.contextmanager
    def batch_update(self) -> Generator[None, None, None]:
        self._open_batches += 1
        try:
            with super().batch_update():
                yield
        finally:
            self._open_batches -= 1

    def post_display_hook(self) -> None:
        if self._held_back is not None and not self._open_batches:  # a batch drops its frames
            held_back, self._held_back = self._held_back, None
            for work in held_back:
                work()

    def on_unmount(self) -> None:
        self.keep_everything()

    def keep_everything(self) -> None:
        """Stop all training, and write down whatever has been neither saved nor discarded."""
        for trainer in self.trainers:
            trainer.stop(wait=0)
        for trainer in self.trainers:
            trainer.stop()
        for open_run in self.open_runs:
            try:
                if open_run.unsaved:
                    self.farewell.append(f"Your run is saved in {open_run.rescue()}")
            except McplayError as error:
                self.farewell.append(f"Your run could not be saved. {error}")
        self.records.close()

    def enlist(self, trainer: "Trainer[Any, Any]") -> None:
        """Start a trainer, which is then sure to be stopped at the end."""
        self.trainers = [*(known for known in self.trainers if known.alive), trainer]
        trainer.start()

    def prefer(self, **changes: Any) -> None:
        """Change some preferences, now and for next time."""
        if dataclasses.replace(self.preferences, **changes) != self.preferences:
            vars(self.preferences).update(changes)
            self._preferences_file.update(lambda saved: vars(saved).update(changes))

    def say(self, text: str, seconds: float = 4) -> None:
        self.clear_notifications()
        self.notify(printable(text), timeout=seconds, markup=False)

    def complain(self, text: str) -> None:
        self.notify(printable(text), severity="error", timeout=8, markup=False)

    def warn_once(self, text: str) -> None:
        if text not in self._warned:
            self._warned.add(text)
            self.complain(text)
