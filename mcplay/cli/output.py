"""Printing. Results go to stdout and everything else to stderr; no text is read as markup."""

import contextlib
import json
import math
import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, TextIO

import click

from mcplay.reports.report import Fact, Report
from mcplay.words import printable

if TYPE_CHECKING:
    from rich.console import Console

_IN_ASCII = str.maketrans(
    dict(zip("↑→↓←–•", "^>v<-*", strict=True))
    | {"ε": "epsilon", "γ": "gamma", "±": "+/-", "…": "..."}
)


def console(stderr: bool = False) -> "Console":
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def say(text: str) -> None:
    click.echo(_legible(printable(text)))


def note(text: str) -> None:
    click.echo(_legible(printable(text)), err=True)


def warn(text: str) -> None:
    note(f"mcplay: {text}")


def reserve_stdout() -> None:
    """Until the command ends, send to stderr whatever an environment prints."""
    context = click.get_current_context().find_root()
    context.meta.setdefault("stdout", sys.stdout)
    context.with_resource(contextlib.redirect_stdout(sys.stderr))


def print_data(text: str) -> None:
    """In UTF-8 always, as a pipe's own encoding may have no letters for someone's name."""
    stream = click.get_current_context().meta.get("stdout") or sys.stdout
    # Where UTF-8 is not what a reader expects, a byte order mark tells it, as it does Excel.
    as_it_is = text.isascii() or _is_unicode(stream)
    click.echo(text if as_it_is else text.encode("utf-8-sig", "replace"), stream, nl=False)


def print_json(value: Any) -> None:
    print_data(json.dumps(_for_json(value), allow_nan=False) + "\n")


def print_facts(facts: Iterable[tuple[str, object]]) -> None:
    facts = list(facts)
    width = max([10, *(len(label) + 2 for label, _ in facts)])
    for label, value in facts:
        say(f"{label:<{width}}{value}")


def print_report(report: Report, *more_facts: Fact) -> None:
    for columns, rows, alignment in report.tables:
        print_table(columns, rows, alignment or "<".ljust(len(columns), ">"))
        if report.facts or report.notes:
            say("")
    print_facts([*report.facts, *more_facts])
    for note in report.notes:
        say(f"• {note}")
    if report.remedy:
        say(f"• Try {report.remedy.name}: {report.remedy.as_command()}")


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]], align: str) -> None:
    """Columns that are never wrapped or cut. `align` has < or > for each.

    A row with fewer cells than the header lets its last one run on.
    """
    from rich.cells import cell_len

    lines = [
        list(map(_legible, header)),
        *([_legible(printable(cell)) for cell in row] for row in rows),
    ]
    widths = [
        max(cell_len(line[i]) for line in lines if len(line) == len(header) or i < len(line) - 1)
        for i in range(len(header))
    ]

    def padded(cell: str, width: int, side: str) -> str:
        space = " " * (width - cell_len(cell))
        return cell + space if side == "<" else space + cell

    first, *rest = ("  ".join(map(padded, line, widths, align)).rstrip() for line in lines)
    click.echo("\n".join([click.style(first, bold=True), *rest]))


def _legible(text: str) -> str:
    """Where the terminal has no arrows, a policy of question marks would say nothing."""
    return text if _is_unicode(sys.stdout) else text.translate(_IN_ASCII)


def _is_unicode(stream: TextIO) -> bool:
    return "utf" in (stream.encoding or "utf").lower()


def _for_json(value: Any) -> Any:
    """JSON has lists and null, but no arrays, NaN or infinity."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: _for_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_for_json(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
