"""Many files in, and one row for each out, whatever is wrong with some."""

import json
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from mcplay.errors import McplayError, named
from mcplay.paths import PathLike, expanded
from mcplay.reports.report import Report, Table
from mcplay.storage.export import as_text, csv_bytes
from mcplay.storage.tables.reading import UnreadableError
from mcplay.storage.writing import check_free, writing
from mcplay.words import some

_CLUTTER = (".", "~$", "__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini")


@dataclass(frozen=True)
class ResultRow:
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


AnyRow = TypeVar("AnyRow", bound=ResultRow)


class Batch:
    """The inputs to judge, and the .csv or .json file that their rows go to, if there is one."""

    def __init__(
        self, names: Iterable[str], out: PathLike | None = None, force: bool = False
    ) -> None:
        """Refuse before the work what could not be written after it."""
        self.out = None if out is None else expanded(out).absolute()
        self._force = force
        if self.out:
            if self.out.suffix.lower() not in (".csv", ".json"):
                raise McplayError(
                    f"Cannot write results as {self.out.name}. End it in .csv or .json."
                )
            check_free(self.out, force)
        self.names = [found for name in names for found in self._inputs(name)]

    def rows(
        self,
        row_of: Callable[[str], AnyRow],
        kind: type[AnyRow],
        progress: Callable[[float], object],
    ) -> list[AnyRow]:
        """Where `row_of` fails, the name gets a row of that `kind` with only its error."""
        rows = []
        for name in self.names:
            try:
                rows.append(row_of(name))
            except Exception as error:  # one student's file must not cost the others their rows
                rows.append(kind(name, error=_cause(name, error)))
            progress(len(rows) / len(self.names))
        return rows

    def write(self, kind: type[ResultRow], rows: Sequence[ResultRow]) -> None:
        if self.out is None:
            return
        with writing(self.out, self._force) as file:
            if self.out.suffix.lower() == ".csv":
                file.write(csv_bytes(csv_rows(kind, rows)))
            else:
                file.write(json.dumps([row.as_dict() for row in rows], indent=1).encode() + b"\n")

    def _inputs(self, name: str) -> list[str]:
        """A folder stands for the files in it and in its subfolders, but for the results."""
        inside = files_in(name) if name and os.path.isdir(name) else []  # noqa: PTH112
        results = self.out and os.path.realpath(self.out)
        return [file for file in inside if os.path.realpath(file) != results] or [name]


def files_in(folder: str) -> list[str]:
    found: list[str] = []
    walk = os.walk(folder, onerror=lambda error: found.append(error.filename))
    for parent, folders, files in walk:
        folders[:] = [name for name in folders if not name.startswith(_CLUTTER)]
        # Links to folders are not followed, but they get a row, so that no work is passed over.
        links = [name for name in folders if Path(parent, name).is_symlink()]
        found += [str(Path(parent, n)) for n in files + links if not n.startswith(_CLUTTER)]
    return sorted(found, key=lambda path: (path.casefold(), path))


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


def rows_report(rows: Sequence[ResultRow]) -> Report:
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


def csv_rows(kind: type[ResultRow], rows: Iterable[ResultRow]) -> list[Sequence[object]]:
    """A header, and then the rows with their text kept as text."""
    lines: list[Sequence[object]] = [kind.columns]
    for row in rows:
        lines.append([as_text(c) if isinstance(c, str) else c for c in row.cells().values()])
    return lines
