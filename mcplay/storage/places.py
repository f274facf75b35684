"""Where files live."""

import contextlib
import itertools
import os
from pathlib import Path

import platformdirs

from mcplay.errors import McplayError
from mcplay.paths import PathLike, expanded, path_text

SUFFIX = ".npz"
MAP_SUFFIX = ".toml"
_LONGEST_NAME = 200  # bytes; file systems allow 255


def data_folder() -> Path:
    """For the player's record and preferences."""
    return Path(os.environ.get("MCPLAY_HOME") or platformdirs.user_data_dir("mcplay", False))


def saves_folder(chosen: PathLike | None = None) -> Path:
    return _folder("saves", chosen or os.environ.get("MCPLAY_SAVES"))


def maps_folder() -> Path:
    return _folder("maps", os.environ.get("MCPLAY_MAPS"))


def _folder(name: str, chosen: PathLike | None) -> Path:
    if chosen:
        return expanded(chosen).absolute()
    here = Path(name)
    return here.absolute() if here.is_dir() else data_folder().absolute() / name


def is_table_file(name: PathLike, folder: PathLike | None = None) -> bool:
    """Whether SAVE names no save, but a file such as q.csv."""
    with contextlib.suppress(McplayError):
        if os.path.exists(save_path(name, folder)):  # noqa: PTH110 - never raises
            return False
    path = os.path.expanduser(path_text(name, "an agent or a save"))  # noqa: PTH111
    return Path(path).suffix.lower() not in ("", SUFFIX) and os.path.isfile(path)  # noqa: PTH113


def save_path(save: PathLike, folder: PathLike | None = None) -> Path:
    """Where SAVE is: a path that ends in .npz, or else a name in the saves folder."""
    return _named("save", path_text(save, "a save's name or path"), saves_folder(folder), SUFFIX)


def map_path(name: str) -> Path:
    """Where to save a map: at a path that ends in .toml, or else by name in the maps folder."""
    return _named("map", name, maps_folder(), MAP_SUFFIX)


def renamed_map(path: Path, name: str) -> Path:
    """The same kind of file in the same folder."""
    if "/" in name or "\\" in name:
        raise McplayError("A map's name has no slash.")
    name = name.strip()
    name = name[: -len(path.suffix)] if name.lower().endswith(path.suffix.lower()) else name
    return path.with_name(_named("map", name, path.parent, path.suffix).name)


def _named(noun: str, name: str, folder: Path, suffix: str) -> Path:
    name = name.strip()
    if not name.isprintable():
        raise McplayError(f"A {noun}'s name cannot hold control characters, as {name!r} does.")
    if name.lower().endswith(suffix):
        return expanded(name).absolute()
    if not name.strip("."):
        raise McplayError(f"A {noun} needs a name.")
    if "/" in name or "\\" in name:
        raise McplayError(
            f"A {noun}'s name has no slash. To give a path, end it in {suffix}: {name}"
        )
    if len(name.encode()) > _LONGEST_NAME:
        raise McplayError(f"A {noun}'s name is at most {_LONGEST_NAME} bytes long.")
    return folder / (name + suffix)


def unused(path: Path) -> Path:
    """`path`, or if that is taken the first free one of name-2, name-3, …"""
    others = (path.with_stem(f"{path.stem}-{n}") for n in itertools.count(2))
    return next(p for p in itertools.chain([path], others) if not os.path.lexists(p))
