"""Paths that people give, and the text of the small files that they write."""

import os
import re
from pathlib import Path
from typing import Any

from mcplay.errors import McplayError, reason, shortened

PathLike = str | os.PathLike[str]
MAP_SUFFIXES = (".toml", ".txt")

# Unicode, and what Windows saves. Among all encodings, a few accents are too little to go by.
_ENCODINGS = [
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp932", "gb18030", "cp949", "big5hkscs"),
]

_TOML_TEXT = "|".join(
    (
        r'"""[^"\\]*(?:(?:\\.|"(?!""))[^"\\]*)*"{0,5}',
        r"'''[^']*(?:'(?!'')[^']*)*'{0,5}",
        r'"[^"\\\n]*(?:\\.[^"\\\n]*)*"?',
        r"'[^'\n]*'?",
        r"#[^\n]*",
    )
)
"""Each kind of string, and a comment. One that is not closed matches too, so none is retried."""
_MOST_KEYS, _MOST_KEY_PARTS, _LONGEST_WORD = 10_000, 16, 1000


def path_text(given: object, wanted: str) -> str:
    if not isinstance(given, str | os.PathLike):
        raise McplayError(f"Give {wanted}, not this {type(given).__name__}.")
    return os.fspath(given)


def expanded(file: PathLike) -> Path:
    """With `~` as the home folder. `Path.expanduser` would raise at `~nobody`."""
    return Path(os.path.expanduser(path_text(file, "a file's path")))  # noqa: PTH111


def map_file(source: str) -> Path | None:
    """The file that a GAME names: any that ends as maps do, or that is there and is plainly a path.

    A bare word is left to be a game's name, whatever files happen to be in the folder.
    """
    path = expanded(source)
    is_a_path = bool(path.suffix) or path.name != source
    is_there = is_a_path and os.path.isfile(path)  # noqa: PTH113 - never raises
    return path if is_there or source.lower().endswith(MAP_SUFFIXES) else None


def decoded(data: bytes) -> str:
    """The text of any file that people save: a map, a lesson, a table or settings.json."""
    import chardet

    guess = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)
    encoding = guess["encoding"]
    if encoding is None:
        raise McplayError("It is not text.")
    return data.decode(encoding, "replace")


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


def toml_keys(text: str, hint: str = "") -> dict[str, Any]:
    """The keys of a map or a lesson. `hint` follows the refusal of text that is not TOML."""
    import tomllib

    _check_toml_size(text)
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        cause = shortened(reason(error), 120)
        raise McplayError(f"It is not TOML: {cause}. {hint}".strip()) from None


def _check_toml_size(text: str) -> None:
    """tomllib has no limits: a table takes a kilobyte, and a.a.a… the square of its length."""
    outline = re.sub(_TOML_TEXT, "_", text, flags=re.DOTALL)
    if max(map(len, re.findall(r"\w+", outline)), default=0) > _LONGEST_WORD:
        raise McplayError(f"It has a number or a key of more than {_LONGEST_WORD:,} characters.")
    # Each run of characters that could be a key, and the sign that would make it one.
    runs = re.findall(r"([\w.-]+)([=\]]?)", re.sub(r"[ \t]", "", outline))
    parts = [(1 + len(re.findall(r"[\w-]\.(?=[\w-])", run)), sign) for run, sign in runs]
    if any(count > _MOST_KEY_PARTS for count, _ in parts):
        raise McplayError(f"It has a key of more than {_MOST_KEY_PARTS} parts.")
    if sum(count for count, sign in parts if sign) > _MOST_KEYS:
        raise McplayError(f"It has more than {_MOST_KEYS:,} keys.")
