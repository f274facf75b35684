"""Saving, opening, listing, renaming and deleting runs."""

import re
import tempfile
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mcplay.errors import McplayError, reason
from mcplay.files import places, save_format
from mcplay.files.places import SUFFIX
from mcplay.files.writing import TakenError, writing
from mcplay.games.game import Game
from mcplay.games.space import Space
from mcplay.solver.scoring import Score
from mcplay.training.run import Run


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
    arrays = save_format.to_arrays(run)
    with writing(path, lambda: force or (origin is not None and origin.still_at(path))) as file:
        np.savez(file, **arrays)
    return Origin.of(path)


def rescue(run: Run, wanted: Path) -> Path:
    """Save without replacing anything: at `wanted`, beside it, or wherever there is room."""
    folders = (wanted.parent, places.data_folder() / "saves", Path(tempfile.gettempdir()))
    failures = []
    for folder in folders:
        while True:
            try:
                return save(run, places.unused(folder / wanted.name)).path
            except TakenError:
                continue  # another process took that name just now
            except McplayError as error:
                failures.append(error)
                break
    raise failures[0]


def usual_path(run: Run, folder: places.PathLike | None) -> Path:
    """A free name for a run that has none."""
    name = re.sub(r"[^\w.]+", "-", f"{run.game.name[:80]} {run.method}")
    return places.unused(places.saves_folder(folder) / (name + SUFFIX))


def load(path: Path, game: Game | None = None) -> Run:
    try:
        if not path.is_file():
            raise McplayError("there is no such save" if not path.exists() else "it is not a file")
        with path.open("rb") as stream:
            if stream.read(2) != b"PK":
                raise save_format.ForeignError
            with np.lib.npyio.NpzFile(stream) as file:
                return save_format.from_arrays(file, game)
    except save_format.ForeignError:
        cause = "it is not an mcplay save"
    except save_format.DamagedError as error:
        cause = f"it is damaged: {error}"
    except (McplayError, PermissionError) as error:
        cause = reason(error)
    except zipfile.BadZipFile as error:
        cause = f"it is damaged or cut short ({reason(error)})"
    except (TypeError, LookupError, AttributeError):
        cause = "it is damaged: its parts are not laid out as a save's are"
    except Exception as error:  # altered bytes can make zip, npy or JSON raise almost anything
        cause = f"it is damaged ({reason(error)[:80]})"
    raise McplayError(f"Cannot open {path}: {cause}.")


def delete(path: Path) -> None:
    try:
        path.unlink(missing_ok=True)
    except OSError as error:
        raise McplayError(f"Cannot delete {path}: {reason(error)}.") from None


@dataclass(frozen=True)
class Listed:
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


def listing(folder: Path) -> Iterator[Listed]:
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
            yield Listed(
                path, run.game.name, run.method, run.episodes, run.score(), "", run.game.spaces
            )
        except McplayError as error:
            yield Listed(path, error=str(error).removeprefix(f"Cannot open {path}: "))
