"""Tables that are indexed by position, and .npy and .npz files, which are not trusted."""

import math
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

import numpy as np
from numpy.lib import format as npy

from mcplay.errors import McplayError, reason
from mcplay.storage.tables.entries import Entry, RawTable, ReadingLog
from mcplay.storage.tables.notation import Notation

PICKLE = (
    "it is a pickle, and opening one can run any code. Convert it where you trust it: json.dump("
    '{str(s): list(map(float, v)) for s, v in Q.items()}, open("q.json", "w")) for a dict, or '
    'numpy.save("q.npy", Q) for an array'
)
_NAMES = ("q", "q_table", "qtable", "q_values", "policy")


def read(notation: Notation, log: ReadingLog, array: np.ndarray) -> RawTable:
    game = notation.game
    states, actions = game.shape
    array = notation.padded(array)
    by_state = notation.state_shapes()
    by_pair = [s + a for s in by_state for a in (game.actions.shape, (actions,))]
    numeric = array.dtype.kind != "U"
    if numeric and array.shape not in by_pair + by_state and array.shape == (actions, states):
        log.note("read its rows as actions and its columns as states")
        array = array.T
    log.flattened = array.shape[:1] == (states,)
    log.recognised = True
    if numeric and array.shape in by_pair:
        with np.errstate(over="ignore"):
            return array.astype(np.float64).reshape(game.shape)
    if array.shape in [*by_state, (states, 1)]:
        cells = (array + 0 if array.dtype.kind == "b" else array).ravel().tolist()
        return [Entry(state, None, str(cell).strip(), "") for state, cell in enumerate(cells)]
    log.recognised = array.ndim > 1 and array.shape[-2:] == by_pair[0][-2:]
    raise McplayError(
        f"its array has shape {array.shape}. A table for {game.name} is indexed by "
        f"Gymnasium's observation, and has shape {by_pair[0]} for values or {by_state[0]} "
        "for actions"
    )


@contextmanager
def refusing_damage() -> Iterator[None]:
    try:
        yield
    except McplayError:
        raise
    except Exception as error:  # altered bytes can make zipfile or NumPy raise almost anything
        raise McplayError(f"it is damaged or cut short ({reason(error)[:80]})") from None


def load_npy(stream: IO[bytes], size: int) -> np.ndarray:
    """An array from `size` bytes. Its header is believed only if they can hold what it claims."""
    with refusing_damage():
        old = npy.read_magic(stream) == (1, 0)
        shape, _, dtype = (npy.read_array_header_1_0 if old else npy.read_array_header_2_0)(stream)
        if dtype.hasobject:
            raise McplayError(PICKLE)
        if dtype.kind not in "biufU" or not dtype.itemsize:
            raise McplayError(f"its array holds {str(dtype)[:60]}, not plain numbers")
        if math.prod(shape) * dtype.itemsize > size:
            raise McplayError(
                f"it is damaged or cut short: {size:,} bytes cannot hold an array of shape "
                f"{str(shape)[:60]}"
            )
        stream.seek(0)
        return npy.read_array(stream, allow_pickle=False)


def table_in(archive: zipfile.ZipFile) -> zipfile.ZipInfo:
    """The member of someone's own .npz that is the table."""
    members = {member.filename: member for member in archive.infolist()}
    if any(name.endswith((".pkl", ".pickle")) for name in members):
        raise McplayError(PICKLE)
    if "[Content_Types].xml" in members or "content.xml" in members:
        raise McplayError("it is a workbook or a document. Save the table as CSV")
    if not members or not all(name.endswith(".npy") for name in members):
        raise McplayError("it is a zip archive. Unpack it, and name the folder")
    named = {name.removesuffix(".npy").lower(): member for name, member in members.items()}
    for name in list(named) if len(members) == 1 else _NAMES:
        if name in named:
            return named[name]
    raise McplayError(f"it holds {len(members):,} arrays, and none is named q")
