"""What `score` and `check` share: a row for each input, printed and perhaps written to a file."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import click

from mcplay.cli import output, progress
from mcplay.errors import McplayError
from mcplay.paths import expanded

if TYPE_CHECKING:
    from mcplay.grading.batch import Row

out_option = click.option(
    "--out", metavar="FILE", help="Also write the results to this .csv or .json file."
)


class Batch:
    """Each result is a `grading.batch.Row`."""

    def __init__(self, as_json: bool, as_csv: bool, out: str | None, force: bool) -> None:
        """Refuse before the work what could not be printed or written after it."""
        from mcplay.grading.batch import check_report

        if as_json and as_csv:
            raise click.UsageError("Choose --json or --csv, not both.")
        self._as_json, self._as_csv, self._force = as_json, as_csv, force
        self._file = None if out is None else expanded(out).absolute()
        if self._file:
            check_report(self._file, force)

    def results(
        self, names: Sequence[str], row_of: Callable[[str], Any], kind: "type[Row]", doing: str
    ) -> list:
        from mcplay.grading.batch import inputs, rows_for

        found = inputs(names, self._file)
        with progress.progress_bar(doing) as show:
            return rows_for(found, row_of, kind, lambda done: show(done / len(found)))

    def report(self, results: list, print_text: Callable[[], None], verb: str, done: str) -> None:
        """It is an error only if every input failed. `verb` and `done` are as score and scored."""
        from mcplay.grading.batch import csv_rows, write_rows
        from mcplay.storage.export import csv_text

        dicts = [one.as_dict() for one in results]
        lines = csv_rows(type(results[0]), results)
        if self._as_json:
            output.print_json(dicts)
        elif self._as_csv:
            output.print_data(csv_text(lines))
        else:
            print_text()
        if self._file:
            write_rows(dicts, lines, self._file, self._force)

        count, failed = len(results), [one for one in results if one.error]
        written = f" The results are in {self._file}." if self._file else ""
        if count == len(failed) == 1:
            raise McplayError(f"Cannot {verb} {failed[0].path}. {failed[0].error}{written}")
        if count == len(failed):
            raise McplayError(f"None of the {count:,} could be {done}.{written}")
        if failed or self._file:
            output.note(f"{done.capitalize()} {count - len(failed):,} of {count:,}.{written}")


def print_rows(rows: "Sequence[Row]", print_one: Callable[[Any], None]) -> None:
    """A table, or all that is known of a lone row. A lone error is left for `report` to raise."""
    from mcplay.grading.batch import rows_report

    if len(rows) > 1:
        output.print_report(rows_report(rows))
    elif not rows[0].error:
        print_one(rows[0])
