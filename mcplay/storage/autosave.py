"""Work that is open, a run or a map: whether it is on disk, and keeping it from being lost."""

import json
import math
import re
import threading
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, ClassVar

import numpy as np

from mcplay.errors import named
from mcplay.games.maps.map_files import Map, to_text
from mcplay.jobs import Job
from mcplay.paths import PathLike
from mcplay.runs.run import Run
from mcplay.storage import places, save_format, saves
from mcplay.storage.recovery import RUN_NAME, CopyFile
from mcplay.storage.saves import Origin
from mcplay.storage.writing import Contents, writing_somewhere
from mcplay.words import plural

_REST = 20  # times as long as the last copy took, so that a large game is not slowed
_MOST_UNDONE = 1000  # changes


class Autosave(ABC):
    """Keeps a recovery copy of unsaved work, and saves or rescues the work itself."""

    NOUN: ClassVar[str]
    COPY_SECONDS: ClassVar[float]  # the least time between two copies, and before the first

    def __init__(self, origin: Origin | None, warn: Callable[[str], None]) -> None:
        """The work as it begins can be had again. `warn` is told, once, if copying fails."""
        self.origin = origin
        self._kept = self._copied = self._state()
        self._warn, self._warned = warn, False
        self._due = time.monotonic() + self.COPY_SECONDS
        self._copy: CopyFile | None = None
        self._copier: Job[None] | None = None
        self._lock = threading.RLock()  # a trainer's thread starts copies, and a screen drops them

    @property
    @abstractmethod
    def path(self) -> Path:
        """Where to offer to save it."""

    @property
    @abstractmethod
    def at_stake(self) -> str:
        """What would be lost, as the subject of a sentence."""

    @abstractmethod
    def _state(self) -> Any:
        """A value that differs whenever the work does."""

    @abstractmethod
    def _contents(self) -> Contents:
        """Its file."""

    @abstractmethod
    def _copy_contents(self) -> tuple[str, Contents]:
        """The name and contents of a recovery copy, which later changes must leave alone."""

    def _plain_name(self) -> str:
        """For when its own name is what cannot be written."""
        return self.NOUN

    @property
    def unsaved(self) -> bool:
        return bool(self._state() != self._kept)

    @property
    def costly(self) -> bool:
        """Whether it is unsaved, and would take more than a moment to make again."""
        return self.unsaved

    def save(self, path: Path, force: bool = False) -> Path:
        """Without `force`, it replaces only the very file that it came from or went to."""
        self._saved(saves.write(path, self._contents(), force, self.origin))
        return path

    def rescue(self, wanted: Path | None = None) -> Path:
        """Save with nobody there to ask: and so over no file, not even its own."""
        path = writing_somewhere(self._contents(), wanted or self.path, self._plain_name())
        self._saved(Origin.of(path))
        return path

    @property
    def needs_copying(self) -> bool:
        return time.monotonic() >= self._due and self._state() != self._copied

    def keep_copy(self) -> None:
        """Renew the recovery copy if that is due. Call it only while the work holds still."""
        with self._lock:
            if not self.needs_copying:
                return
            if not self.unsaved:  # as when every stroke has been undone
                self.drop_copy()
                return
            self._copied, self._due = self._state(), math.inf
            self._copy = self._copy or CopyFile()
            write = partial(self._write_copy, self._copy, *self._copy_contents())
            self._copier = Job("recovery", lambda _: write(), self._warn_of_failure).start()

    def drop_copy(self) -> None:
        """The work has been saved or given up."""
        with self._lock:
            if self._copier:
                self._copier.wait()
            if self._copy:
                self._copy.remove()
            self._copy, self._copied = None, self._kept
            self._due = time.monotonic() + self.COPY_SECONDS

    def _saved(self, origin: Origin) -> None:
        self.origin, self._kept = origin, self._state()
        self.drop_copy()

    def _write_copy(self, copy: CopyFile, name: str, contents: Contents) -> None:
        began = time.monotonic()
        try:
            copy.write(name, contents)
        finally:
            now = time.monotonic()
            self._due = now + max(self.COPY_SECONDS, _REST * (now - began))

    def _warn_of_failure(self, copier: Job[None]) -> None:
        if copier.error and not self._warned:
            self._warned = True
            cause = named(copier.error)
            self._warn(f"No recovery copy of this {self.NOUN} is being kept. {cause}.")


class OpenRun(Autosave):
    NOUN = "run"
    COPY_SECONDS = 5.0  # a run that is younger than this is as quick to repeat as to recover
    COSTLY_SECONDS = 2.0  # of training; a run that took less is as quick to repeat as to load

    def __init__(
        self,
        run: Run,
        origin: Origin | None,
        folder: PathLike | None,
        warn: Callable[[str], None],
    ) -> None:
        self.run, self.folder = run, folder
        self.goal = 0  # the episodes that a recovered copy should go on to
        super().__init__(origin, warn)

    @property
    def unsaved(self) -> bool:
        return (self.run.episodes > 0 or bool(self.run.map_changes)) and super().unsaved

    @property
    def costly(self) -> bool:
        changed_by_hand = bool(self.run.epsilon_changes or self.run.map_changes)
        return self.unsaved and (changed_by_hand or self.run.seconds >= self.COSTLY_SECONDS)

    @property
    def path(self) -> Path:
        return self.origin.path if self.origin else saves.usual_path(self.run, self.folder)

    @property
    def at_stake(self) -> str:
        if self.origin is None:
            return f"This run of {plural(self.run.episodes, 'episode')}"
        episodes, game, *_ = self._kept
        since = self.run.episodes - episodes
        changed = "ε" if self.run.game is game else "map"
        work = f"The {plural(since, 'episode')}" if since else f"The change of {changed}"
        return f"{work} since the save {self.origin.path.stem}"

    def _state(self) -> tuple[object, ...]:
        return self.run.episodes, self.run.game, self.run.epsilon, tuple(self.run.epsilon_changes)

    def _contents(self) -> Contents:
        return saves.contents(self.run)

    def _plain_name(self) -> str:
        return saves.usual_name(self.run)

    def _copy_contents(self) -> tuple[str, Contents]:
        run = self.run.copy()
        goal = self.goal if run.learner.compiled else run.episodes  # only its table is kept
        # A save cannot make a stepped game by itself, so the command has to name it.
        game = run.game.recipe.arguments if run.game.recipe and not run.game.table else []
        note = json.dumps([saves.usual_name(run), run.episodes, goal, game])

        def write(file: BinaryIO) -> None:
            np.savez(file, recovery=note, **save_format.to_arrays(run, sample=False))

        return RUN_NAME, write


class OpenMap(Autosave):
    """A map that is being drawn, with its earlier states."""

    NOUN = "map"
    COPY_SECONDS = 0.0

    def __init__(self, world: Map, path: Path, warn: Callable[[str], None]) -> None:
        self.world, self._first_path = world, path
        self.earlier: deque[Map] = deque(maxlen=_MOST_UNDONE)
        self.later: list[Map] = []
        self.played: list[Map] = []  # the states of it that have been made into games
        super().__init__(None, warn)  # its file may hold comments, so replacing that needs consent

    @property
    def path(self) -> Path:
        return self.origin.path if self.origin else self._first_path

    @property
    def at_stake(self) -> str:
        return f"What you drew on {self.path.stem}"

    def begin(self, world: Map, path: Path) -> None:
        """Take up another map, which has nothing to do with the last one's file or history."""
        self.world, self._first_path, self.origin, self._kept = world, path, None, None
        self.earlier.clear()
        self.later, self.played = [], []
        self.drop_copy()

    def change(self, world: Map, same_stroke: bool = False) -> bool:
        """Say whether it was a change. One in the `same_stroke` is undone with the last."""
        if world == self.world:
            return False
        if not same_stroke:
            self.earlier.append(self.world)
        self.world, self.later = world, []
        return True

    def undo(self) -> None:
        self.later.append(self.world)
        self.world = self.earlier.pop()

    def redo(self) -> None:
        self.earlier.append(self.world)
        self.world = self.later.pop()

    def _state(self) -> Map:
        return self.world

    def _contents(self) -> Contents:
        world = self.world
        return lambda file: file.write(to_text(world).encode())

    def _copy_contents(self) -> tuple[str, Contents]:
        return self.path.name, self._contents()


def usual_map_path(name: str, file: Path | None = None) -> Path:
    """Where to offer to save a map: in its `file` if that can hold rules, or under a free name."""
    if file and file.suffix.lower() == places.MAP_SUFFIX:
        return file
    if file:
        return places.unused(file.with_suffix(places.MAP_SUFFIX))
    plain = re.sub(r"\W+", "-", name[:80].replace(places.MAP_SUFFIX, "")).strip("-")
    return places.unused(places.maps_folder() / (plain + places.MAP_SUFFIX))
