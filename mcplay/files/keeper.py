"""Knowing whether an open run has work that is not on disk, and putting it there."""

import contextlib
from pathlib import Path

from mcplay.errors import McplayError
from mcplay.files import places, saves
from mcplay.files.saves import Origin
from mcplay.training.run import Run


class Keeper:
    def __init__(self, run: Run, origin: Origin | None, folder: places.PathLike | None) -> None:
        self.run, self.origin, self.folder = run, origin, folder
        self._kept = self._progress()

    @property
    def unsaved(self) -> bool:
        return self.run.episodes > 0 and self._kept != self._progress()

    @property
    def path(self) -> Path:
        """Where it came from or went last, or else a free name."""
        return self.origin.path if self.origin else saves.usual_path(self.run, self.folder)

    def save(self, path: Path, force: bool = False) -> Path:
        self.origin = saves.save(self.run, path, force, self.origin)
        self._kept = self._progress()
        return path

    def rescue(self) -> Path:
        """Save with nobody there to ask: over its own file if it has one, but over no other."""
        with contextlib.suppress(McplayError):
            return self.save(self.path)
        path = saves.rescue(self.run, self.path)
        self._kept = self._progress()
        return path

    def _progress(self) -> object:
        return self.run.episodes, self.run.settings
