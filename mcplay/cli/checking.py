"""`mcplay check`."""

from typing import TYPE_CHECKING

import click

from mcplay.cli import options, output
from mcplay.cli.batch import Batch, out_option, print_rows

if TYPE_CHECKING:
    from mcplay.checking.rows import Checked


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
    from mcplay.checking.rows import Checked, check_file, with_copies_marked

    batch = Batch(as_json, as_csv, out, force)
    rows = with_copies_marked(batch.results(names, check_file, Checked, "checking"))
    batch.report(rows, lambda: _print(rows), "check", "checked")


def _print(rows: list["Checked"]) -> None:
    print_rows(rows, _print_one)
    results = {row.report["result"] for row in rows if not row.error}
    if len(rows) > 1 and results - {"correct", "not correct"}:
        output.say("")
        output.say("Check one file alone for its whole report, with what is left in doubt.")


def _print_one(row: "Checked") -> None:
    for line in row.text.splitlines():
        output.say(line)
