"""Telling a map file from a game's name. This imports no NumPy, so that menus can use it."""

from pathlib import Path

from mcplay.paths import expanded

_SUFFIXES = (".toml", ".txt")


def map_file(source: str) -> Path | None:
    """The file that a GAME names, if it names one."""
    if not source.lower().endswith(_SUFFIXES):
        return None
    return expanded(source)
