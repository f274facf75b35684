"""Knowing whether an open run has work that is not on disk, and putting it there."""

from collections.abc import Callable
from pathlib import Path

from mcplay.files import saves
from mcplay.files.recovery import RecoveryCopy
from mcplay.files.saves import Origin
from mcplay.paths import PathLike
from mcplay.training.finished_table import Learned
from mcplay.training.run import Run
from mcplay.words import plural


class OpenRun:
    def __init__(
        self,
        run: Learned,
        origin: Origin | None,
        folder: PathLike | None,
        warn: Callable[[str], None],
    ) -> None:
        self.run, self.origin, self.folder = run, origin, folder
        self._kept = self._copied = self._progress()
        self._copy = RecoveryCopy(warn)

    @property
    def needs_copying(self) -> bool:
        return self._copy.due and self.unsaved and self._copied != self._progress()

    def keep_copy(self, goal: int) -> None:
        """Renew the recovery copy if that is due. Call it only between two chunks of training."""
        if self.needs_copying and isinstance(self.run, Run):
            self._copied = self._progress()
            self._copy.keep(self.run, goal)

    def drop_copy(self) -> None:
        self._copied = self._kept
        self._copy.drop()

    @property
    def unsaved(self) -> bool:
        return (
            self.run.episodes > 0 or bool(self.run.map_changes)
        ) and self._kept != self._progress()

    @property
    def at_stake(self) -> str:
        """What would be lost, as the subject of a sentence."""
        if self.origin is None:
            return f"This run of {plural(self.run.episodes, 'episode')}"
        since = self.run.episodes - self._kept[0]
        changed = "ε" if self.run.game is self._kept[1][0] else "map"
        work = f"The {plural(since, 'episode')}" if since else f"The change of {changed}"
        return f"{work} since the save {self.origin.path.stem}"

    @property
    def path(self) -> Path:
        """Where it came from or went last, or else a free name."""
        return self.origin.path if self.origin else saves.usual_path(self.run, self.folder)

    def save(self, path: Path, force: bool = False) -> Path:
        self.origin = saves.save(self.run, path, force, self.origin)
        self._kept = self._progress()
        self.drop_copy()
        return path

    def rescue(self) -> Path:
        """Save with nobody there to ask: and so over no file, not even its own."""
        path = saves.rescue(self.run, self.path)
        self._kept = self._progress()
        self.drop_copy()
        return path

    def _progress(self) -> tuple[int, tuple[object, ...]]:
        return self.run.episodes, (self.run.game, self.run.epsilon, tuple(self.run.epsilon_changes))
