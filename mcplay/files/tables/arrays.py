"""NumPy files, and any table that is indexed by position."""

import math
import zipfile
from typing import IO

import numpy as np
from numpy.lib import format as npy

from mcplay.errors import McplayError, reason
from mcplay.files.tables import hands
from mcplay.files.tables.draft import Draft

PICKLE = (
    "it is a pickle, and opening one can run any code. Convert it where you trust it: json.dump("
    '{str(s): list(map(float, v)) for s, v in Q.items()}, open("q.json", "w")) for a dict, or '
    'numpy.save("q.npy", Q) for an array'
)
_NAMES = ("q", "q_table", "qtable", "q_values", "policy")


def load_npy(stream: IO[bytes], size: int) -> np.ndarray:
    """An array from `size` bytes. Its header is believed only if they can hold what it claims."""
    try:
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
    except McplayError:
        raise
    except Exception as error:  # altered bytes can make zip or npy raise almost anything
        raise McplayError(f"it is damaged or cut short ({reason(error)[:80]})") from None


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


def read(draft: Draft, array: np.ndarray) -> None:
    game = draft.game
    states, actions = game.shape
    by_state = [game.observations.shape, (states,)]
    if game.board:
        by_state.append((len(game.board), len(game.board[0])))
    if game.rules:
        array = _all_totals(array)

    numeric = array.dtype.kind != "U"
    by_pair = [s + a for s in by_state for a in (game.actions.shape, (actions,))]
    if numeric and array.shape not in by_pair + by_state and array.shape == (actions, states):
        draft.note("read its rows as actions and its columns as states")
        array = array.T
    if numeric and array.shape in by_pair:
        with np.errstate(over="ignore"):
            draft.array(array.astype(np.float64).reshape(game.shape))
    elif array.shape in by_state or array.shape == (states, 1):
        draft.recognised = True
        cells = (array + 0 if array.dtype.kind == "b" else array).ravel().tolist()
        for state, cell in enumerate(cells):
            draft.choose(state, str(cell).strip())
        if game.rules:
            hands.check_indexing(array)
    else:
        draft.recognised = bool(game.rules) and array.shape[-2:] == (2, 2)
        raise McplayError(
            f"its array has shape {array.shape}. A table for {game.name} is indexed by Gymnasium's "
            f"observation, and has shape {by_pair[0]} for values or {by_state[0]} for actions"
        )


def _all_totals(array: np.ndarray) -> np.ndarray:
    """A Blackjack table need not go on past 21."""
    if array.shape[1:3] != (11, 2) or not 22 <= len(array) < 32:
        return array
    return np.concatenate([array, np.zeros((32 - len(array), *array.shape[1:]), array.dtype)])
