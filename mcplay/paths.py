"""Paths that people give, and the text of the small files that they write."""

import os
from pathlib import Path
from typing import Any

from mcplay.errors import McplayError, reason

PathLike = str | os.PathLike[str]


def path_text(given: object, wanted: str) -> str:
    if not isinstance(given, str | os.PathLike):
        raise McplayError(f"Give {wanted}, not this {type(given).__name__}.")
    return os.fspath(given)


def expanded(file: PathLike) -> Path:
    """With `~` as the home folder. `Path.expanduser` would raise at `~nobody`."""
    return Path(os.path.expanduser(path_text(file, "a file's path")))  # noqa: PTH111


def text_in(path: Path, most_bytes: int, noun: str, **detection: Any) -> str:
    """The text of a map or a lesson. `detection` is for charset_normalizer."""
    from charset_normalizer import from_bytes

    try:
        with path.open("rb") as file:
            data = file.read(most_bytes + 1)
    except (OSError, ValueError) as error:
        raise McplayError(f"{reason(error)}.") from None
    if len(data) > most_bytes:
        limit = f"{most_bytes / 1e6:g} MB" if most_bytes >= 1e6 else f"{most_bytes / 1e3:g} kB"
        raise McplayError(f"It is larger than {limit}, the limit for a {noun}.")
    text = from_bytes(data, **detection).best()
    if text is None:
        raise McplayError("It is not text.")
    return str(text)
