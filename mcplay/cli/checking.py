"""`mcplay check`."""

from typing import TYPE_CHECKING

import click

from mcplay.cli import options, output
from mcplay.cli.batch import Batch, out_option

if TYPE_CHECKING:
    from mcplay.checking.rows import Row


@click.command()
@click.argument("names", metavar="FILE_OR_FOLDER...", nargs=-1, required=True)
@options.json_option
@options.data_option("csv", "Print CSV.")
@out_option
@options.force_option
def check(
    names: tuple[str, ...], as_json: bool, as_csv: bool, out: str | None, force: bool
) -> None:
    """Check hand-ins of Monte Carlo code again, from their episodes.

    A hand-in is what report.save writes after mcplay.check. Nobody's code is run. Each gets a row
    with the rules that reproduce its table, or with the reason why it cannot be read. The exit
    status is 1 if none can be.
    """
    from mcplay.checking.rows import check_file, csv_rows, with_copies_marked

    batch = Batch(as_json, as_csv, out, force)
    rows = with_copies_marked(batch.results(names, check_file, "checking"))
    batch.report(rows, list(csv_rows(rows)), lambda: _print(rows), "check", "checked")


def _print(rows: list["Row"]) -> None:
    if len(rows) > 1:
        _print_many(rows)
    else:
        for line in rows[0].text.splitlines():
            output.say(line)


def _print_many(rows: list["Row"]) -> None:
    header = ("name", "game", "γ", "episodes", "result", "rule", "remarks")
    cells = [[row.path, row.error] if row.error else _cells(row) for row in rows]
    output.print_table(header, cells, "<<>><<<")
    if any(row.found.get("result") not in (None, "correct", "not correct") for row in rows):
        output.say("")
        output.say("Check one file alone for its whole report, with what is left in doubt.")


def _cells(row: "Row") -> list[str]:
    found, remarks = row.found, []
    if row.same_as:
        more = f" and {len(row.same_as) - 1:,} more" if len(row.same_as) > 1 else ""
        remarks.append(f"identical to {row.same_as[0]}{more}")
    remarks += [remark.partition(". ")[0].rstrip(".") for remark in found["play"]]
    rule = found["matches"][0] if found["matches"] else "none known"
    figures = (f"{found['gamma']:g}", f"{found['episodes']:,}")
    return [row.path, found["game"], *figures, found["result"], rule, "; ".join(remarks)]
