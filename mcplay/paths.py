"""Paths that people give, and the text of the small files that they write."""

import os
from pathlib import Path

from mcplay.errors import McplayError, reason

PathLike = str | os.PathLike[str]

# Among all encodings, a few accents are too little to go by.
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]
_ANY_MESS = 9  # a map or a board of arrows looks like noise to a judge of prose


def path_text(given: object, wanted: str) -> str:
    if not isinstance(given, str | os.PathLike):
        raise McplayError(f"Give {wanted}, not this {type(given).__name__}.")
    return os.fspath(given)


def expanded(file: PathLike) -> Path:
    """With `~` as the home folder. `Path.expanduser` would raise at `~nobody`."""
    return Path(os.path.expanduser(path_text(file, "a file's path")))  # noqa: PTH111


def decoded(data: bytes) -> str:
    """The text of any file that people save: a map, a lesson, a table or settings.json."""
    from charset_normalizer import from_bytes

    text = from_bytes(data, cp_isolation=_ENCODINGS, threshold=_ANY_MESS).best()
    if text is None:
        raise McplayError("It is not text.")
    return str(text)


def text_in(path: Path, most_bytes: int, noun: str) -> str:
    """The text of a file that has at most `most_bytes`, the limit for a `noun`."""
    try:
        with path.open("rb") as file:
            data = file.read(most_bytes + 1)
    except (OSError, ValueError) as error:
        raise McplayError(f"{reason(error)}.") from None
    if len(data) > most_bytes:
        limit = f"{most_bytes / 1e6:g} MB" if most_bytes >= 1e6 else f"{most_bytes / 1e3:g} kB"
        raise McplayError(f"It is larger than {limit}, the limit for a {noun}.")
    return decoded(data)
