"""The parts of a save, each checked as it is read.

Nothing in a file is trusted: compiled code checks no bounds, so every number that it could index
with or divide by is checked by its reader or in `OutcomeTable`.
"""

import contextlib
import json
import math
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, TypeVar

import numpy as np
from msgspec import Meta, Struct
from numpy.lib.npyio import NpzFile

from mcplay.errors import McplayError, reason
from mcplay.mdp.space import MOST_PARTS, Space
from mcplay.schemas import convert

T = TypeVar("T")

_LONGEST_ABOUT = 4_000_000  # characters


class DamagedError(McplayError):
    """What is wrong with a save's contents, as a phrase."""


class ForeignError(McplayError):
    """The file is an .npz, but mcplay did not write it."""


class SaveParts:
    def __init__(self, file: NpzFile, marker: str) -> None:
        """`marker` is the array that holds the format's number."""
        if marker not in file or "about" not in file:
            if marker == "format" and "hand_in_format" in file:
                raise McplayError("it is a hand-in, not a save. Use mcplay check")
            raise ForeignError
        self._file = file
        self.replaced: dict[str, np.ndarray] = {}  # by a migration
        self.format = int(self.array(marker, "i", ()))
        self.about = json.loads(str(self.array("about", "U", (), 4 * _LONGEST_ABOUT)))

    def __contains__(self, name: str) -> bool:
        return name in self.replaced or name in self._file

    def check_format(self, newest: int) -> None:
        if self.format > newest:
            raise McplayError(
                f"it has format {self.format}, from a newer mcplay. Upgrade to open it"
            )
        require(self.format >= 1, "format")

    def array(
        self, name: str, kind: str, shape: tuple[int, ...] | None, most_bytes: int = 0
    ) -> np.ndarray:
        """One array, refused before it is read if it would inflate to more than it should be."""
        if name in self.replaced:
            return self.replaced[name]
        require(name in self._file, f"{name}, which is missing")
        most_bytes = most_bytes or 8 * math.prod(shape or ())
        assert self._file.zip is not None
        size = self._file.zip.getinfo(f"{name}.npy").file_size
        require(size <= most_bytes + 1024, f"{name}'s size")
        array = self._file[name]
        require(array.dtype.kind == kind, f"{name}'s type")
        require(array.shape == shape if shape is not None else array.ndim == 1, f"{name}'s shape")
        return array if kind == "U" else np.require(array, f"{kind}8", ("C", "W"))


@contextlib.contextmanager
def opened(path: Path, kind: str = "save", marker: str = "format") -> Iterator[SaveParts]:
    """The parts of a file. Any fault in reading them becomes one line that names the cause."""
    try:
        if not path.is_file():
            raise McplayError("it is not a file" if path.exists() else f"there is no such {kind}")
        with path.open("rb") as stream:
            if stream.read(2) != b"PK":
                raise ForeignError
            with NpzFile(stream) as file:
                yield SaveParts(file, marker)
                return
    except ForeignError:
        cause = f"it is not an mcplay {kind}"
    except DamagedError as error:
        cause = f"it is damaged: {error}"
    except (McplayError, PermissionError) as error:
        cause = reason(error)
    except zipfile.BadZipFile as error:
        cause = f"it is damaged or cut short ({reason(error)})"
    except (TypeError, LookupError, AttributeError):
        cause = f"it is damaged: its parts are not laid out as a {kind}'s are"
    except Exception as error:  # altered bytes can make zip, npy or JSON raise almost anything
        cause = f"it is damaged ({reason(error)[:80]})"
    raise McplayError(f"Cannot open {path}: {cause}.") from None


def sound(data: object, schema: type[T]) -> T:
    """Some of a file's JSON as `schema`."""
    try:
        return convert(data, schema)
    except McplayError as error:
        cause = reason(error)
        raise DamagedError(cause[0].lower() + cause[1:]) from None


class _SavedSpace(Struct):
    shape: Annotated[
        tuple[Annotated[int, Meta(ge=1)], ...], Meta(min_length=1, max_length=MOST_PARTS)
    ]
    starts: tuple[Annotated[int, Meta(ge=-(2**62), lt=2**62)], ...]
    is_tuple: bool
    form: str = ""


def read_space(data: object) -> Space:
    saved = sound(data, _SavedSpace)
    require(len(saved.shape) == len(saved.starts) and math.prod(saved.shape) < 2**62, "game")
    space = Space(saved.shape, saved.starts, saved.is_tuple, saved.form)
    for index in (0, space.size - 1):  # whatever else describes it must agree with its shape
        require(space.index(space.value(index)) == index, "game")
    return space


def require(condition: Any, what: str) -> None:
    if not condition:
        raise DamagedError(f"there is a fault in its {what}")
