"""The folder that a comparison is written to."""

import itertools
import json
from collections.abc import Iterator
from pathlib import Path

from mcplay.experiments import plan_file
from mcplay.experiments.results import Results, Row
from mcplay.files.spreadsheet import csv_bytes
from mcplay.files.writing import check_free, writing

PICTURE = "comparison.png"
FILES = ("runs.csv", "summary.csv", plan_file.NAME, PICTURE)


def check(folder: Path, force: bool) -> None:
    for name in FILES:
        check_free(folder / name, force)


def write_numbers(results: Results, folder: Path, force: bool) -> Iterator[Path]:
    """Write all but the picture, and yield each file once it is written."""
    check(folder, force)
    runs, summary, settings, _ = (folder / name for name in FILES)
    about = plan_file.as_dict(results.plan) | {"complete": results.complete}
    for path, content in (
        (runs, _csv(results.each_run())),
        (summary, _csv(iter(results.summary))),
        (settings, json.dumps(about, indent=2).encode() + b"\n"),
    ):
        with writing(path, force) as file:
            file.write(content)
        yield path


def _csv(rows: Iterator[Row]) -> bytes:
    first = next(rows)
    cells = ([*row.values()] for row in itertools.chain([first], rows))
    return csv_bytes(itertools.chain([[*first]], cells))
