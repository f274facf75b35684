"""Writing a file whole or not at all, and never over another without consent."""

import contextlib
import os
import secrets
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO

from mcplay.errors import McplayError, reason
from mcplay.storage import places

Contents = Callable[[BinaryIO], object]
"""Writes what a file is to hold."""


class TakenError(McplayError):
    """There is a file in the way, and no consent to replace it."""

    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} exists already. Choose another name, or replace it with --force.")
        self.path = path


def check_free(path: Path, force: bool = False) -> None:
    """Refuse before the work what `writing` would refuse after it."""
    with _explained(path):
        if os.path.lexists(path) and not force:
            raise TakenError(path)
        if path.is_dir():
            raise McplayError(f"Cannot write {path}: it is a folder.")
        path.parent.mkdir(parents=True, exist_ok=True)
        # Only the file system knows which names it takes. Trying one in a folder of its own gets
        # in nobody's way, and shows when Windows takes it for a device or a stream instead.
        with tempfile.TemporaryDirectory(prefix=".mcplay-", dir=path.parent) as trial:
            Path(trial, path.name).touch()
            if [made.suffix for made in Path(trial).iterdir()] != [path.suffix]:
                raise McplayError(f"Cannot write {path}: a file here cannot have that name.")


@contextlib.contextmanager
def writing(path: Path, force: bool | Callable[[], bool] = False) -> Iterator[BinaryIO]:
    """A file to write to, which takes the place of `path` only once it is complete.

    A `force` that is a function is asked at that last moment.
    """
    with _explained(path), _temporary(path) as (temporary, file):
        yield file
        file.flush()
        os.fsync(file.fileno())
        file.close()
        move(temporary, path, force() if callable(force) else force)


def writing_somewhere(write: Contents, wanted: Path, plain_name: str) -> Path:
    """Write without replacing anything: at `wanted`, beside it, or wherever there is room.

    `plain_name` is for when the wanted name is itself the trouble.
    """
    failures = []
    for folder in _folders_to_try(wanted.parent):
        for name in (wanted.name, plain_name + wanted.suffix):
            while True:
                path = places.unused(folder / name)
                try:
                    with writing(path) as file:
                        write(file)
                    return path
                except TakenError:
                    continue  # another process took that name just now
                except McplayError as error:
                    failures.append(error)
                    break
    raise failures[0]


def _folders_to_try(first: Path) -> Iterator[Path]:
    yield first
    yield places.data_folder() / "saves"
    with contextlib.suppress(OSError):  # on a full disk, no temporary folder is usable
        yield Path(tempfile.gettempdir())


def move(source: Path, target: Path, force: bool = False) -> None:
    with _explained(target):
        if not force:
            try:
                target.touch(exist_ok=False)  # of two processes, only one can claim the name
            except FileExistsError:
                raise TakenError(target) from None
        try:
            source.replace(target)
        except OSError:
            if not force:
                target.unlink()
            raise


@contextlib.contextmanager
def _temporary(path: Path) -> Iterator[tuple[Path, BinaryIO]]:
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".mcplay-{secrets.token_hex(6)}.tmp")
    try:
        with temporary.open("xb") as file:
            yield temporary, file
    finally:
        temporary.unlink(missing_ok=True)


@contextlib.contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except FileExistsError:
        raise McplayError(f"Cannot write {path}: {path.parent} is not a folder.") from None
    except (OSError, UnicodeEncodeError) as error:
        raise McplayError(f"Cannot write {path}: {reason(error)}.") from None
