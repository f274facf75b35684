"""Many files in, and one row for each out, whatever is wrong with some."""

import json
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from mcplay.errors import McplayError, named
from mcplay.paths import expanded
from mcplay.reports.report import Report, Table
from mcplay.storage.export import as_text, csv_bytes
from mcplay.storage.tables.reading import UnreadableError
from mcplay.storage.writing import check_free, writing
from mcplay.words import some

_CLUTTER = (".", "~$", "__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini")


@dataclass(frozen=True)
class Row:
    """One input's result, or else the `error` that prevented one.

    A subclass adds what was found, in fields that have defaults, and says how that is shown.
    """

    path: str
    error: str | None = field(default=None, kw_only=True)

    columns: ClassVar[tuple[str, ...]]  # in CSV
    headings: ClassVar[tuple[str, ...]]  # in a printed table
    alignment: ClassVar[str]  # < or > for each heading

    def found(self) -> dict[str, Any]:
        """Its fields in JSON."""
        raise NotImplementedError

    def in_words(self) -> dict[str, list[str]]:
        """For CSV, the lists whose items in JSON are not already text."""
        return {}

    def summary(self) -> list[str]:
        """What stands under `headings`."""
        raise NotImplementedError

    def remarks(self) -> Sequence[str]:
        """What is said of it below a printed table."""
        return ()

    def as_dict(self) -> dict[str, Any]:
        return {"path": self.path, **({"error": self.error} if self.error else self.found())}

    def cells(self) -> dict[str, Any]:
        """What stands under `columns`. A list is one cell."""
        fields = self.as_dict() | self.in_words()
        values = {name: fields.get(name) for name in self.columns}
        return {n: " | ".join(v) if isinstance(v, list) else v for n, v in values.items()}


AnyRow = TypeVar("AnyRow", bound=Row)


def inputs(names: Iterable[str], leave_out: Path | None = None) -> list[str]:
    """The names, with each folder replaced by the files in it and in its subfolders."""
    unwanted = leave_out and os.path.realpath(leave_out)
    found = []
    for name in names:
        inside = files_in(name) if name and os.path.isdir(name) else []  # noqa: PTH112
        found += [f for f in inside if not unwanted or os.path.realpath(f) != unwanted] or [name]
    return found


def files_in(folder: str) -> list[str]:
    found: list[str] = []
    walk = os.walk(folder, onerror=lambda error: found.append(error.filename))
    for parent, folders, files in walk:
        folders[:] = [name for name in folders if not name.startswith(_CLUTTER)]
        # Links to folders are not followed, but they get a row, so that no work is passed over.
        links = [name for name in folders if Path(parent, name).is_symlink()]
        found += [str(Path(parent, n)) for n in files + links if not n.startswith(_CLUTTER)]
    return sorted(found, key=lambda path: (path.casefold(), path))


def rows_for(
    names: Sequence[str],
    row_of: Callable[[str], AnyRow],
    kind: type[AnyRow],
    show_done: Callable[[int], None],
) -> list[AnyRow]:
    """Where `row_of` fails, the name gets a row of that `kind` with only its error."""
    rows = []
    for name in names:
        try:
            rows.append(row_of(name))
        except Exception as error:  # one student's file must not cost the others their rows
            rows.append(kind(name, error=_cause(name, error)))
        show_done(len(rows))
    return rows


def _cause(name: str, error: Exception) -> str:
    """A sentence that need not name the file, as its row does."""
    if not isinstance(error, McplayError):
        if os.environ.get("MCPLAY_DEBUG"):
            raise error
        return f"It cannot be read ({named(error)})."
    said = str(error)
    cause = said.removeprefix(f"Cannot open {expanded(name)}: ")
    if isinstance(error, UnreadableError):
        cause = error.cause
    return said if cause == said else cause[0].upper() + cause[1:]


def rows_report(rows: Sequence[Row]) -> Report:
    """A class makes the same few omissions, so each is said once, with whom it is about."""
    lines = [[row.path, row.error] if row.error else row.summary() for row in rows]
    sound = [row for row in rows if not row.error]
    about: dict[str, list[str]] = {}
    for row in sound:
        for remark in row.remarks():
            about.setdefault(remark, []).append(row.path)
    notes = [
        f"{'all' if len(paths) == len(sound) > 1 else some(paths, len(paths))}: {remark}"
        for remark, paths in about.items()
    ]
    return Report(tables=[Table(rows[0].headings, lines, rows[0].alignment)], notes=notes)


def csv_rows(kind: type[Row], rows: Iterable[Row]) -> list[Sequence[object]]:
    """A header, and then the rows with their text kept as text."""
    lines: list[Sequence[object]] = [kind.columns]
    for row in rows:
        lines.append([as_text(c) if isinstance(c, str) else c for c in row.cells().values()])
    return lines


def check_report(path: Path, force: bool = False) -> None:
    """Refuse before the work what `write_rows` would refuse after it."""
    if path.suffix.lower() not in (".csv", ".json"):
        raise McplayError(f"Cannot write results as {path.name}. End it in .csv or .json.")
    check_free(path, force)


def write_rows(
    dicts: list[dict], rows: Iterable[Sequence[object]], path: Path, force: bool = False
) -> None:
    """Write `rows` to a .csv file, or `dicts` to a .json file."""
    with writing(path, force) as file:
        if path.suffix.lower() == ".csv":
            file.write(csv_bytes(rows))
        else:
            file.write(json.dumps(dicts, indent=1).encode() + b"\n")
