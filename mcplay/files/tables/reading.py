"""From a file to a table: the limits, the kind of file, and the game that it is for."""

import io
import json
import re
import stat
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from mcplay.errors import McplayError, reason
from mcplay.files import saves
from mcplay.files.tables import arrays, charts, columns, headers, labels, mappings, sheet
from mcplay.files.tables.draft import Draft, Table
from mcplay.games.catalog import get_game
from mcplay.games.game import Game
from mcplay.games.registry import BUILT_IN
from mcplay.training.run import Run

MOST_BYTES = 2_000_000
BYTES_PER_PAIR = 200  # for games so large that this comes to more
MOST_SAVE_BYTES = 500_000_000  # a save can hold the outcome table of the largest game

_MOST_DEALER_ROWS = 24  # with titles, in a chart that has the dealer down its side
_PICKLES = (b"\x80", b"}q", b"]q", b"(dp", b"(lp", b"ccollections\n", b"ccopy_reg\n", b"cnumpy")
_OTHER_KINDS = {
    (
        b"\x1f\x8b",
        b"BZh9",
        b"\xfd7zXZ",
        b"7z\xbc\xaf",
        b"Rar!",
    ): "it is compressed. Unpack it first",
    (b"\xd0\xcf\x11\xe0",): "it is a workbook or a document. Save the table as CSV",
    _PICKLES: arrays.PICKLE,
}

_NUMBER_MEANS = re.compile(r"(?i)(?<![\w.])(\d) ?([=:]|means|is|for|-) ?([a-z]{2,})")
_MEANS_NUMBER = re.compile(r"(?i)([a-z]{2,}) ?(=) ?(\d)(?!\.?\d)")

Reader = Callable[[Draft], None]


class UnreadableError(McplayError):
    def __init__(self, path: Path, cause: str) -> None:
        self.cause = cause.rstrip(".") + "."
        super().__init__(f"Cannot read {path}: {self.cause}")


def open_file(path: Path, game: Game | None = None) -> Table | Run:
    """Someone's table, or the run if the file is a save."""
    try:
        reader, named = _reader(path, game)
    except (McplayError, OSError) as error:
        raise UnreadableError(path, reason(error)) from None
    if reader is None:
        try:
            return saves.load(path, game)
        except McplayError as error:
            raise UnreadableError(path, str(error).removeprefix(f"Cannot open {path}: ")) from None

    try:
        return _read(reader, game, named)
    except McplayError as error:
        cause = str(error)
        if "\ufffd" in cause:
            cause = f"it is not in UTF-8, so {cause.partition('. ')[0]}. Save it as CSV UTF-8"
        raise UnreadableError(path, cause) from None


def read_object(table: Any, game: Game | None = None) -> Table:
    """A dict or an array, read as the JSON or .npy file of it would be."""
    try:
        if isinstance(table, np.ndarray) and table.dtype.kind in "biufU":
            return _read(partial(arrays.read, array=np.asarray(table)), game, None)
        data = mappings.plain(table, bool(game and game.actions.is_tuple))
        return _read(partial(mappings.read, data=data), game, None)
    except McplayError as error:
        cause = str(error).rstrip(".")
        raise McplayError(f"Cannot read this {type(table).__name__}: {cause}.") from None


def _read(reader: Reader, game: Game | None, named: str | None) -> Table:
    draft = Draft(game or (_known(named) if named else get_game("blackjack")))
    if game and named and named != game.name:
        draft.note(f"it says that it is for {named[:60]}")
    elif not game and not named:
        draft.note("took the game to be blackjack; --game chooses other rules")
    try:
        reader(draft)
        return draft.finish()
    except McplayError as error:
        cause = f"in {draft.where}, {error}" if draft.where else str(error)
        if not (game or named or draft.recognised):
            cause = (
                "it does not name its game, and is not a Blackjack table. "
                "Say which with --game, such as --game cliff"
            )
        raise McplayError(cause) from None


def _known(name: str) -> Game:
    """The game that a file names. An id such as `module:Name` would import the module."""
    if name not in BUILT_IN and name != "Blackjack-v1":
        import gymnasium

        if ":" in name or name not in gymnasium.registry:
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
    with path.open("rb") as file:
        start = file.read(16)
        for beginnings, cause in _OTHER_KINDS.items():
            if start.startswith(beginnings):
                raise McplayError(cause)
        if start.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            if status.st_size > MOST_SAVE_BYTES:
                raise McplayError(f"it is over {MOST_SAVE_BYTES:,} bytes, the limit for a save")
            return _archive_reader(file, game), None
        _check_size("it has", status.st_size, game)
        data = start + file.read(status.st_size)
    if data.startswith(b"\x93NUMPY"):
        return partial(arrays.read, array=arrays.load_npy(io.BytesIO(data), len(data))), None

    text = data.decode(json.detect_encoding(data), errors="replace")
    if not text.strip():
        raise McplayError("it is empty")
    if "\0" in text or data.startswith(b"%PDF") or path.suffix.lower() in (".npy", ".npz"):
        raise McplayError("it is not a table in CSV, JSON or NumPy's formats")
    bracketed = text.lstrip()[0] in "{[" and path.suffix.lower() not in (".csv", ".tsv")
    if bracketed or path.suffix.lower() == ".json":
        parsed = mappings.parse(text)
        return partial(mappings.read, data=parsed), mappings.named_game(parsed)
    rows = sheet.rows_of(text, sheet.most_rows(game))
    return partial(_read_sheet, rows=sheet.without_margin(rows)), None


def _archive_reader(file: io.BufferedReader, game: Game | None) -> Reader | None:
    try:
        with zipfile.ZipFile(file) as archive:
            if {"format.npy", "about.npy"} <= set(archive.namelist()):
                return None
            member = arrays.table_in(archive)
            _check_size("it inflates to", member.file_size, game)
            with archive.open(member) as stream:
                return partial(arrays.read, array=arrays.load_npy(stream, member.file_size))
    except McplayError:
        raise
    except Exception as error:  # altered bytes can make zipfile raise almost anything
        raise McplayError(f"it is damaged or cut short ({reason(error)[:80]})") from None


def _read_sheet(draft: Draft, rows: list[sheet.Row]) -> None:
    game = draft.game
    if not rows:
        raise McplayError("it is empty")
    _check_legends(game, rows)
    turned = sheet.transposed(rows) if len(rows) <= _MOST_DEALER_ROWS else []
    if board := charts.board_rows(draft, rows):
        charts.read_board(draft, board)
    elif headers.is_sideways(game, rows):
        columns.read(draft, rows)
    elif game.rules and (chart := next(filter(charts.is_chart, (rows, turned)), None)):
        charts.read_chart(draft, chart)
    elif charts.is_chart(rows) and any(map(charts.has_moves, rows[:100])):
        raise McplayError(f"it is a Blackjack chart, not a table for {game.name}")
    else:
        columns.read(draft, rows)


def _check_legends(game: Game, rows: list[sheet.Row]) -> None:
    """Numbers are read as Gymnasium's actions, so a key that says otherwise cannot be skipped."""
    is_chart = charts.is_chart(rows)
    for row in rows if game.action_names else ():
        # In a chart, a key may also be two columns. Elsewhere `0,hit` is a state and its action.
        text = ("=" if is_chart and len(row.filled) == 2 else ", ").join(row.filled)[:1000]
        found = _NUMBER_MEANS.findall(text) + [m[::-1] for m in _MEANS_NUMBER.findall(text)]
        for digit, mark, word in found:
            action = labels.action_of(game, word)
            if (mark == "=" or len(found) > 1) and action not in (None, int(digit)):
                raise McplayError(
                    f"{row.where} says that {digit} is {word}, but numbers are read as Gymnasium's "
                    f"actions: {labels.action_list(game)}. Write the actions' names instead"
                )
