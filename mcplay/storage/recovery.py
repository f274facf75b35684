"""Copies of runs and maps in progress, for when a process ends with no chance to save.

A process holds a lock on each copy of its own, and the system frees that lock however the process
ends. So a copy whose lock is free has been abandoned.
"""

import contextlib
import json
import os
import secrets
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from mcplay.errors import McplayError, named
from mcplay.paths import PathLike
from mcplay.storage import places
from mcplay.storage.store import Store
from mcplay.storage.writing import Contents, writing, writing_somewhere
from mcplay.words import plural

RUN_NAME = "run.npz"


class CopyFile:
    """It has a folder to itself, so that a half-written file goes when the folder does."""

    def __init__(self) -> None:
        self._folder = _copies_folder() / secrets.token_hex(8)
        self._held = contextlib.ExitStack()
        self._locked = False

    def write(self, name: str, contents: Contents) -> None:
        if not self._locked:
            self._folder.parent.mkdir(parents=True, exist_ok=True)
            self._locked = self._held.enter_context(_holding(self._folder))
        with writing(self._folder / name, force=True) as file:
            contents(file)

    def remove(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)
        self._held.close()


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
                if abandoned and (copy / RUN_NAME).exists():
                    recovered.append(_as_save(copy / RUN_NAME, places.saves_folder(folder)))
                for drawing in copy.iterdir() if abandoned and copy.is_dir() else ():
                    if drawing.suffix.lower() == places.MAP_SUFFIX:
                        kept = _moved(drawing, places.maps_folder(), drawing.stem)
                        warn(f"A map was never saved, and has been recovered as {kept}.")
                if abandoned:
                    shutil.rmtree(copy, ignore_errors=True)
        except (McplayError, OSError) as error:
            warn(f"Work that was cut off is still in {copy}. {named(error)}.")
    return recovered


def note_rescues(paths: list[Path]) -> None:
    """Leave word of what was saved as the app ended, when there may be nobody to read of it."""
    if paths:
        _rescues().update(lambda noted: noted.extend(map(str, paths)))


def take_rescues() -> list[Path]:
    """What has been noted and is still there. Each is given once."""
    taken: list[str] = []

    def take(noted: list[str]) -> None:
        taken.extend(noted)
        noted.clear()

    store = _rescues()
    if store.read():
        store.update(take)
    return [Path(path) for path in taken if os.path.isfile(path)]  # noqa: PTH113 - never raises


def _rescues() -> Store[list[str]]:
    """It warns of nothing, as the work itself is safe even if word of it is lost."""
    return Store(
        "rescued",
        lambda saved: [str(path) for path in saved.get("paths", [])],
        lambda paths: {"paths": paths},
        lambda _: None,
    )


def _as_save(copy: Path, folder: Path) -> Recovered:
    from mcplay.storage.save_parts import opened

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
