"""Checking a class's hand-ins: one row each, whatever is wrong with some."""

import dataclasses
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from mcplay.checking import hand_in
from mcplay.checking.report import check
from mcplay.errors import McplayError, named
from mcplay.files.spreadsheet import as_text
from mcplay.paths import expanded


@dataclass(frozen=True)
class Row:
    """What was found in one hand-in, or else its `error`. The episodes are not kept."""

    path: str
    found: dict[str, Any] = dataclasses.field(default_factory=dict)
    text: str = ""
    fingerprint: str = ""
    same_as: tuple[str, ...] = ()
    error: str | None = None

    def as_dict(self) -> dict[str, Any]:
        if self.error:
            return {"path": self.path, "error": self.error}
        return {"path": self.path, **self.found, "same_as": list(self.same_as)}


def check_file(name: str) -> Row:
    path = expanded(name)
    try:
        if os.path.isdir(path):  # noqa: PTH112 - False for a name that is too long
            raise McplayError("It is a folder that holds no files, or a link to a folder.")
        report = check(hand_in.load(path))
        return Row(name, report.as_dict(), str(report), report.work.fingerprint)
    except McplayError as error:
        cause = str(error).removeprefix(f"Cannot open {path}: ")
        return Row(name, error=cause[0].upper() + cause[1:])
    except Exception as error:  # one student's file must not cost the others their rows
        if os.environ.get("MCPLAY_DEBUG"):
            raise
        return Row(name, error=f"It cannot be checked ({named(error)}).")


def with_copies_marked(rows: list[Row]) -> list[Row]:
    alike: dict[str, list[str]] = {}
    for row in rows:
        if row.fingerprint:
            alike.setdefault(row.fingerprint, []).append(row.path)
    others = ([path for path in alike.get(row.fingerprint, ()) if path != row.path] for row in rows)
    return [
        dataclasses.replace(row, same_as=tuple(paths))
        for row, paths in zip(rows, others, strict=True)
    ]


def csv_rows(rows: Iterable[Row]) -> Iterator[Sequence[object]]:
    header = ["path", "game", "table", "gamma", "alpha", "episodes", "result", "ok", "matches"]
    header += ["undecided", "verdict", "details", "play", "notes", "same_as", "error"]
    yield header
    for row in rows:
        cells = map(row.as_dict().get, header)
        joined = (" | ".join(cell) if isinstance(cell, list) else cell for cell in cells)
        yield [as_text(cell) if isinstance(cell, str) else cell for cell in joined]
