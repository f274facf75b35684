"""`mcplay check`."""

from typing import TYPE_CHECKING

import click

from mcplay.cli import options, output, progress
from mcplay.errors import McplayError

if TYPE_CHECKING:
    from mcplay.checking.rows import Row


@click.command()
@click.argument("names", metavar="FILE_OR_FOLDER...", nargs=-1, required=True)
@options.json_option
@options.data_option("csv", "Print CSV.")
@click.option("--out", metavar="FILE", help="Also write the results to this .csv or .json file.")
@options.force_option
def check(
    names: tuple[str, ...], as_json: bool, as_csv: bool, out: str | None, force: bool
) -> None:
    """Check hand-ins of Monte Carlo code again, from their episodes.

    A hand-in is what report.save writes after mcplay.check. Nobody's code is run. Each gets a row
    with the rules that reproduce its table, or with the reason why it cannot be read. The exit
    status is 1 if none can be.
    """
    from mcplay.api.tables import expanded
    from mcplay.checking import rows as checking
    from mcplay.files import spreadsheet
    from mcplay.grading import grades as grading

    if as_json and as_csv:
        raise click.UsageError("Choose --json or --csv, not both.")
    report = None if out is None else expanded(out).absolute()
    if report:
        grading.check_report(report, force)
    found, rows = grading.inputs(names, report), []
    with progress.progress_bar("checking", len(found)) as show:
        for name in found:
            rows.append(checking.check_file(name))
            show(len(rows))
    rows = checking.with_copies_marked(rows)

    failed = [row for row in rows if row.error]
    if as_json:
        output.print_json([row.as_dict() for row in rows])
    elif as_csv:
        output.print_data(spreadsheet.csv_text(checking.csv_rows(rows)))
    elif len(rows) > 1:
        _print_many(rows)
    else:
        for line in rows[0].text.splitlines():
            output.say(line)
    if report:
        grading.write_rows([row.as_dict() for row in rows], checking.csv_rows(rows), report, force)
    written = f" The results are in {report}." if report else ""
    if len(rows) == len(failed) == 1:
        raise McplayError(f"Cannot check {failed[0].path}. {failed[0].error}{written}")
    if len(rows) == len(failed):
        raise McplayError(f"None of the {len(rows):,} could be checked.{written}")
    if failed or report:
        output.note(f"Checked {len(rows) - len(failed):,} of {len(rows):,}.{written}")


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
