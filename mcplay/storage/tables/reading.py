"""From a file to a table: the limits, the kind of file, and the game that it is for."""

import io
import stat
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from mcplay.catalog import can_come_from_a_file, get_game
from mcplay.errors import McplayError, reason
from mcplay.mdp.game import Game
from mcplay.mdp.recipe import Recipe
from mcplay.paths import decoded
from mcplay.runs.q_table import QTable
from mcplay.storage import saves
from mcplay.storage.tables import arrays, cells, columns, mappings, meaning
from mcplay.storage.tables.entries import RawTable, ReadingLog
from mcplay.storage.tables.families import notation_of
from mcplay.storage.tables.meaning import GivenNumbers, ImportedTable
from mcplay.storage.tables.notation import Notation

MOST_BYTES = 2_000_000
BYTES_PER_PAIR = 200  # for games so large that this comes to more
MOST_SAVE_BYTES = 500_000_000  # a save can hold the outcome table of the largest game

USUAL_GAME = "blackjack"
_NOT_A_TABLE = (
    "it is not a table in CSV, JSON or NumPy's formats, or it is damaged or cut short. "
    "Save a workbook as CSV, unpack an archive, and write a pickle again with json.dump"
)

Reader = Callable[[Notation, ReadingLog], RawTable]


class UnreadableError(McplayError):
    def __init__(self, path: Path, cause: str) -> None:
        self.cause = cause.rstrip(".") + "."
        super().__init__(f"Cannot read {path}: {self.cause}")


def open_file(path: Path, game: Game | None = None) -> ImportedTable | QTable:
    """Someone's table, or the run's if the file is a save."""
    with _naming(path):
        reader, named = _reader(path, game)
        return saves.load(path, game).table() if reader is None else _table(reader, game, named)


def read_object(table: Any, game: Game | None = None) -> ImportedTable:
    """A dict or an array, read as the JSON or .npy file of it would be."""
    with _naming(table):
        return _table(_object_reader(table, game), game, None)


def read_numbers(table: Any, game: Game) -> GivenNumbers:
    """Action values or state values, with nothing filled in, from a dict, an array or a `Path`."""
    notation, log = notation_of(game), ReadingLog(state_values=True)
    with _naming(table, log.located):
        reader = _reader(table, game)[0] if isinstance(table, Path) else _object_reader(table, game)
        if reader is None:
            raise McplayError("it is a save, not a table")
        return meaning.given_numbers(notation, log, reader(notation, log))


@contextmanager
def _naming(table: Any, located: Callable[[str], str] = str) -> Iterator[None]:
    """Make a reader's phrase into a sentence that says what could not be read."""
    try:
        yield
    except (McplayError, OSError) as error:
        cause = located(reason(error) if isinstance(error, OSError) else str(error).rstrip("."))
        if isinstance(table, Path):
            raise UnreadableError(table, cause.removeprefix(f"Cannot open {table}: ")) from None
        raise McplayError(f"Cannot read this {type(table).__name__}: {cause}.") from None


def _table(reader: Reader, game: Game | None, named: str | None) -> ImportedTable:
    notation, log = notation_of(game or _known(named or USUAL_GAME)), ReadingLog()
    if game and named and named != game.name:
        log.note(f"it says that it is for {named[:60]}")
    elif not game and not named:
        log.note(f"took the game to be {USUAL_GAME}; --game chooses other rules")
    try:
        return meaning.playable_table(notation, log, reader(notation, log))
    except McplayError as error:
        cause = log.located(str(error))
    if not (game or named or log.recognised):
        cause = (
            "it does not name its game, and is not a Blackjack table. "
            "Say which with --game, such as --game cliff"
        )
    elif game and game.spaces != get_game(USUAL_GAME).spaces and not log.played_as_chart:
        with suppress(McplayError):
            _table(reader, None, None)
            cause = f"it is a Blackjack table, not one for {game.name}"
    raise McplayError(cause)


def _object_reader(table: Any, game: Game | None) -> Reader:
    if isinstance(table, np.ndarray) and table.dtype.kind in "biufU":
        return partial(arrays.read, array=np.asarray(table))
    return partial(mappings.read, data=mappings.plain(table, bool(game and game.actions.is_tuple)))


def _known(name: str) -> Game:
    """The game that a file names. An id such as `module:Name` would import the module."""
    if not can_come_from_a_file(Recipe.named(name)):
        raise McplayError(f"it is for {name[:60]!r}, which is not known. Say which with --game")
    return get_game(name)


def _check_size(what: str, size: int, game: Game | None) -> None:
    pairs = game.observations.size * game.actions.size if game else 0
    limit = max(MOST_BYTES, BYTES_PER_PAIR * pairs)
    if size > limit:
        scope = f"a table of {game.name}" if game else "a table, unless --game names a larger game,"
        raise McplayError(f"{what} {size:,} bytes, and the limit for {scope} is {limit:,}")


def _reader(path: Path, game: Game | None) -> tuple[Reader | None, str | None]:
    """What reads this file, or None for a save; and the game, if the file names one."""
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise McplayError("it is not a file")
    suffix = path.suffix.lower()
    if suffix in (".pkl", ".pickle", ".p"):
        raise McplayError(arrays.PICKLE)
    if zipfile.is_zipfile(path):
        if status.st_size > MOST_SAVE_BYTES:
            raise McplayError(f"it is over {MOST_SAVE_BYTES:,} bytes, the limit for a save")
        return _archive_reader(path, game), None
    _check_size("it has", status.st_size, game)
    data = path.read_bytes()
    if data.startswith(np.lib.format.MAGIC_PREFIX):
        return _object_reader(arrays.load_npy(io.BytesIO(data), len(data)), game), None
    return _text_reader(data, suffix, game)


def _text_reader(data: bytes, suffix: str, game: Game | None) -> tuple[Reader, str | None]:
    try:
        text = decoded(data)
    except McplayError:
        raise McplayError(_NOT_A_TABLE) from None
    if not text.strip():
        raise McplayError("it is empty")
    if "\0" in text or suffix in (".npy", ".npz"):
        raise McplayError(_NOT_A_TABLE)
    bracketed = text.lstrip()[0] in "{[" and suffix not in (".csv", ".tsv")
    if bracketed or suffix == ".json":
        parsed = mappings.parse(text)
        return partial(mappings.read, data=parsed), mappings.named_game(parsed)
    rows = cells.without_margin(cells.rows_of(text, cells.most_rows(game)))
    return partial(columns.read_csv, rows=rows), None


def _archive_reader(path: Path, game: Game | None) -> Reader | None:
    with arrays.refusing_damage(), zipfile.ZipFile(path) as archive:
        if {"format.npy", "about.npy"} <= set(archive.namelist()):
            return None
        member = arrays.table_in(archive)
        _check_size("it inflates to", member.file_size, game)
        with archive.open(member) as stream:
            return _object_reader(arrays.load_npy(stream, member.file_size), game)
