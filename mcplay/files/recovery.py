"""Copies of runs and maps in progress, for when a process ends with no chance to save.

A process holds a lock on each copy of its own, and the system frees that lock however the process
ends. So a copy whose lock is free has been abandoned.
"""

import contextlib
import json
import secrets
import shutil
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from mcplay.errors import McplayError, named
from mcplay.files import places
from mcplay.files.writing import writing, writing_somewhere
from mcplay.paths import PathLike
from mcplay.words import plural

if TYPE_CHECKING:
    from mcplay.training.run import Run

EVERY_SECONDS = 5.0  # and a run that is younger than this is as quick to repeat as to recover
_RUN = "run.npz"
_REST = 20  # times as long as the last copy took, so that a large game is not slowed


class RecoveryCopy:
    """`warn` is told, once, if the copy cannot be written."""

    def __init__(self, warn: Callable[[str], None]) -> None:
        self._warn, self._warned = warn, False
        self._due = time.monotonic() + EVERY_SECONDS
        self._file: CopyFile | None = None

    @property
    def due(self) -> bool:
        return time.monotonic() >= self._due

    def keep(self, run: "Run", goal: int) -> None:
        """Call between two chunks of training. The writing goes on behind, on another thread."""
        self._due, self._file = float("inf"), self._file or CopyFile(_RUN)
        work = partial(self._write, self._file, run.copy(), goal)
        threading.Thread(target=work, name="recovery").start()

    def drop(self) -> None:
        """The run has been saved or given up."""
        if self._file:
            self._file.remove()
        self._due, self._file = time.monotonic() + EVERY_SECONDS, None

    def _write(self, file: "CopyFile", run: "Run", goal: int) -> None:
        import numpy as np

        from mcplay.files import save_format, saves

        began = time.monotonic()
        try:
            # A save cannot make a stepped game by itself, so the command has to name it.
            game = run.game.recipe.arguments if run.game.recipe and not run.game.table else []
            goal = goal if run.learner.compiled else run.episodes  # only its table is kept
            note = json.dumps([saves.usual_name(run), run.episodes, goal, game])
            arrays = save_format.to_arrays(run, sample=False)
            file.write(lambda stream: np.savez(stream, recovery=note, **arrays))
        except Exception as error:  # whatever goes wrong here, training must go on
            if not self._warned:
                self._warn(f"No recovery copy of this run is being kept. {named(error)}.")
            self._warned = True
        now = time.monotonic()
        self._due = now + max(EVERY_SECONDS, _REST * (now - began))


class CopyFile:
    """It has a folder to itself, so that a half-written file goes when the folder does."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._folder = _copies_folder() / secrets.token_hex(8)
        self._held = contextlib.ExitStack()
        self._busy = threading.Lock()
        self._locked = self._removed = False

    def write(self, write: Callable[[BinaryIO], object]) -> None:
        try:
            with self._busy:
                if not self._locked and not self._removed:
                    self._folder.parent.mkdir(parents=True, exist_ok=True)
                    self._locked = self._held.enter_context(_holding(self._folder))
                if not self._removed:
                    with writing(self._folder / self._name, force=True) as stream:
                        write(stream)
        finally:
            if self._removed:
                self.remove()

    def remove(self) -> None:
        """If a write is under way this does not wait: the writer removes the copy afterwards."""
        self._removed = True
        if self._busy.acquire(blocking=False):
            shutil.rmtree(self._folder, ignore_errors=True)
            self._held.close()
            self._busy.release()


@dataclass(frozen=True)
class Recovered:
    path: Path
    episodes: int
    goal: int
    game_arguments: list[str]

    def __str__(self) -> str:
        played = plural(self.episodes, "episode")
        return f"A run was cut off after {played}, and has been recovered as {self.path}."


def recover(folder: PathLike | None, warn: Callable[[str], None]) -> list[Recovered]:
    """Make a save of each abandoned run. A map goes to the maps folder, and `warn` is told."""
    recovered = []
    for copy in sorted(_copies_folder().glob("*/")):
        try:
            with _holding(copy) as abandoned:
                if abandoned and (copy / _RUN).exists():
                    recovered.append(_as_save(copy / _RUN, places.saves_folder(folder)))
                for drawing in copy.iterdir() if abandoned and copy.is_dir() else ():
                    if drawing.suffix.lower() == places.MAP_SUFFIX:
                        kept = _moved(drawing, places.maps_folder(), drawing.stem)
                        warn(f"A map was never saved, and has been recovered as {kept}.")
                if abandoned:
                    shutil.rmtree(copy, ignore_errors=True)
        except (McplayError, OSError) as error:
            warn(f"Work that was cut off is still in {copy}. {named(error)}.")
    return recovered


def _as_save(copy: Path, folder: Path) -> Recovered:
    from mcplay.files.save_parts import opened

    with opened(copy) as parts:
        name, episodes, goal, game = json.loads(str(parts.array("recovery", "U", (), 10**7)))
    return Recovered(_moved(copy, folder, Path(name).name), episodes, goal, game)


def _moved(copy: Path, folder: Path, name: str) -> Path:
    wanted = folder / f"{name}-recovered{copy.suffix.lower()}"
    return writing_somewhere(lambda stream: stream.write(copy.read_bytes()), wanted, "recovered")


def _copies_folder() -> Path:
    return places.data_folder() / "recovery"


@contextlib.contextmanager
def _holding(copy: Path) -> Iterator[bool]:
    """Take a copy's lock, and say whether that could be done."""
    from filelock import FileLock, Timeout

    path = copy.with_suffix(".lock")
    lock = FileLock(path, timeout=0, thread_local=False)
    try:
        # Where there are no locks, it is better to offer a living run's copy than to lose a run.
        with contextlib.suppress(NotImplementedError):
            lock.acquire()
    except Timeout:
        yield False
        return
    try:
        yield True
    finally:
        lock.release()
        with contextlib.suppress(OSError):
            path.unlink()
