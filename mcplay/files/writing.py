"""Writing a file whole or not at all, and never over another without consent."""

import contextlib
import os
import secrets
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO

from mcplay.errors import McplayError, reason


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
        with _draft(path):
            pass


@contextlib.contextmanager
def writing(path: Path, force: bool | Callable[[], bool] = False) -> Iterator[BinaryIO]:
    """A file to write to, which takes the place of `path` only once it is complete.

    A `force` that is a function is asked at that last moment.
    """
    with _explained(path), _draft(path) as (draft, file):
        yield file
        file.flush()
        os.fsync(file.fileno())
        file.close()
        move(draft, path, force() if callable(force) else force)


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
def _draft(path: Path) -> Iterator[tuple[Path, BinaryIO]]:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".mcplay-{secrets.token_hex(6)}.tmp")
    try:
        with draft.open("xb") as file:
            yield draft, file
    finally:
        draft.unlink(missing_ok=True)


@contextlib.contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except FileExistsError:
        raise McplayError(f"Cannot write {path}: {path.parent} is not a folder.") from None
    except OSError as error:
        raise McplayError(f"Cannot write {path}: {reason(error)}.") from None
