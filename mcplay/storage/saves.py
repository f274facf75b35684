"""Saving, opening, listing, renaming and deleting runs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mcplay.errors import McplayError, reason
from mcplay.mdp.game import Game
from mcplay.mdp.space import Space
from mcplay.paths import PathLike
from mcplay.runs.run import Run
from mcplay.solver.scoring import Score
from mcplay.storage import places, save_format
from mcplay.storage.places import SUFFIX
from mcplay.storage.save_parts import opened
from mcplay.storage.writing import Contents, writing


@dataclass(frozen=True)
class Origin:
    """The file that a run came from or went to, as it was then."""

    path: Path
    stamp: tuple[int, int, int] | None

    @classmethod
    def of(cls, path: Path) -> "Origin":
        try:
            status = path.stat()
        except OSError:
            return cls(path, None)
        return cls(path, (status.st_ino, status.st_size, status.st_mtime_ns))

    def still_at(self, path: Path) -> bool:
        """Whether replacing `path` would replace this run's own file, and nobody else's work."""
        return self.stamp is not None and Origin.of(path).stamp == self.stamp


def save(run: Run, path: Path, force: bool = False, origin: Origin | None = None) -> Origin:
    return write(path, contents(run), force, origin)


def contents(run: Run) -> Contents:
    arrays = save_format.to_arrays(run)
    return lambda file: np.savez(file, **arrays)


def write(path: Path, fill: Contents, force: bool, origin: Origin | None) -> Origin:
    """Without `force`, the only file that this replaces is the `origin`."""
    with writing(path, lambda: force or (origin is not None and origin.still_at(path))) as file:
        fill(file)
    return Origin.of(path)


def usual_name(run: Run) -> str:
    """A name that every file system takes."""
    return re.sub(r"\W+", "-", f"{run.game.name[:80]} {run.label}", flags=re.ASCII).strip("-")


def usual_path(run: Run, folder: PathLike | None) -> Path:
    """A free name for a run that has none."""
    return places.unused(places.saves_folder(folder) / (usual_name(run) + SUFFIX))


def load(path: Path, game: Game | None = None) -> Run:
    with opened(path) as parts:
        return save_format.from_arrays(parts, game)


def delete(path: Path) -> None:
    try:
        path.unlink(missing_ok=True)
    except OSError as error:
        raise McplayError(f"Cannot delete {path}: {reason(error)}.") from None


@dataclass(frozen=True)
class ListedSave:
    """A row of the list of saves. A save that cannot be opened has only its `error`."""

    path: Path
    game: str = ""
    method: str = ""
    episodes: int = 0
    score: Score | None = None
    error: str = ""
    spaces: tuple[Space, Space] | None = None

    def as_dict(self) -> dict[str, object]:
        where = {"name": self.path.stem, "path": str(self.path)}
        if self.score is None:
            return {**where, "error": self.error}
        run = {"game": self.game, "method": self.method, "episodes": self.episodes}
        return {**where, **run, **self.score.as_dict()}


def listing(folder: Path) -> Iterator[ListedSave]:
    """The saves in a folder, newest first."""
    try:
        paths = [path for path in folder.iterdir() if path.suffix.lower() == SUFFIX]
    except FileNotFoundError:
        return
    except OSError as error:
        raise McplayError(f"Cannot list {folder}: {reason(error)}.") from None
    for path in sorted(paths, key=lambda p: (-(Origin.of(p).stamp or (0,))[-1], p.name)):
        try:
            run = load(path)
            yield ListedSave(
                path, run.game.name, run.label, run.episodes, run.score(), "", run.game.spaces
            )
        except McplayError as error:
            yield ListedSave(path, error=str(error).removeprefix(f"Cannot open {path}: "))
