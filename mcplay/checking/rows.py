"""Checking a class's hand-ins: one row each, whatever is wrong with some."""

import dataclasses
import os
from dataclasses import dataclass
from typing import Any

from mcplay.checking import hand_in
from mcplay.checking.report import check
from mcplay.errors import McplayError
from mcplay.grading.batch import Row
from mcplay.paths import expanded


@dataclass(frozen=True)
class Checked(Row):
    """What was found in one hand-in. The episodes are not kept."""

    report: dict[str, Any] = dataclasses.field(default_factory=dict)
    text: str = ""
    fingerprint: str = ""
    same_as: tuple[str, ...] = ()

    columns = (
        *("path", "game", "table", "gamma", "alpha", "episodes", "result", "ok", "matches"),
        *("undecided", "verdict", "details", "play", "notes", "same_as", "error"),
    )
    headings = ("name", "game", "γ", "episodes", "result", "rule", "remarks")
    alignment = "<<>><<<"

    def found(self) -> dict[str, Any]:
        return {**self.report, "same_as": list(self.same_as)}

    def summary(self) -> list[str]:
        found, remarks = self.report, []
        if self.same_as:
            more = f" and {len(self.same_as) - 1:,} more" if len(self.same_as) > 1 else ""
            remarks.append(f"identical to {self.same_as[0]}{more}")
        remarks += [remark.partition(". ")[0].rstrip(".") for remark in found["play"]]
        rule = found["matches"][0] if found["matches"] else "none known"
        figures = (f"{found['gamma']:g}", f"{found['episodes']:,}")
        return [self.path, found["game"], *figures, found["result"], rule, "; ".join(remarks)]


def check_file(name: str) -> Checked:
    path = expanded(name)
    if os.path.isdir(path):  # noqa: PTH112 - False for a name that is too long
        raise McplayError("It is a folder that holds no files, or a link to a folder.")
    report = check(hand_in.load(path))
    return Checked(name, report.as_dict(), str(report), report.work.fingerprint)


def with_copies_marked(rows: list[Checked]) -> list[Checked]:
    alike: dict[str, list[str]] = {}
    for row in rows:
        if row.fingerprint:
            alike.setdefault(row.fingerprint, []).append(row.path)
    others = ([path for path in alike.get(row.fingerprint, ()) if path != row.path] for row in rows)
    return [
        dataclasses.replace(row, same_as=tuple(paths))
        for row, paths in zip(rows, others, strict=True)
    ]
