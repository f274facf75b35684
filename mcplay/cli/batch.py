"""What `score` and `check` share: a row for each input, printed and perhaps written to a file."""

from collections.abc import Callable, Sequence
from typing import Any

import click

from mcplay.cli import output, progress
from mcplay.errors import McplayError
from mcplay.paths import expanded

out_option = click.option(
    "--out", metavar="FILE", help="Also write the results to this .csv or .json file."
)


class Batch:
    """Each result has a `path`, an `error` and `as_dict`."""

    def __init__(self, as_json: bool, as_csv: bool, out: str | None, force: bool) -> None:
        """Refuse before the work what could not be printed or written after it."""
        from mcplay.grading.grades import check_report

        if as_json and as_csv:
            raise click.UsageError("Choose --json or --csv, not both.")
        self._as_json, self._as_csv, self._force = as_json, as_csv, force
        self._file = None if out is None else expanded(out).absolute()
        if self._file:
            check_report(self._file, force)

    def results(self, names: Sequence[str], result_of: Callable[[str], Any], doing: str) -> list:
        from mcplay.grading.grades import inputs

        found, results = inputs(names, self._file), []
        with progress.progress_bar(doing, len(found)) as show:
            for name in found:
                results.append(result_of(name))
                show(len(results))
        return results

    def report(
        self,
        results: list,
        csv_rows: list[Sequence[object]],
        print_text: Callable[[], None],
        verb: str,
        done: str,
    ) -> None:
        """It is an error only if every input failed. `verb` and `done` are as score and scored."""
        from mcplay.files.spreadsheet import csv_text
        from mcplay.grading.grades import write_rows

        dicts = [one.as_dict() for one in results]
        if self._as_json:
            output.print_json(dicts)
        elif self._as_csv:
            output.print_data(csv_text(csv_rows))
        else:
            print_text()
        if self._file:
            write_rows(dicts, csv_rows, self._file, self._force)

        count, failed = len(results), [one for one in results if one.error]
        written = f" The results are in {self._file}." if self._file else ""
        if count == len(failed) == 1:
            raise McplayError(f"Cannot {verb} {failed[0].path}. {failed[0].error}{written}")
        if count == len(failed):
            raise McplayError(f"None of the {count:,} could be {done}.{written}")
        if failed or self._file:
            output.note(f"{done.capitalize()} {count - len(failed):,} of {count:,}.{written}")
