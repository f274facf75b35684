"""The folder that a comparison is written to."""

import contextlib
import itertools
import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from mcplay.experiments import plan_file
from mcplay.experiments.figures.slides import NoMatplotlibError
from mcplay.files.spreadsheet import csv_bytes
from mcplay.files.writing import check_free, writing

if TYPE_CHECKING:
    from mcplay.experiments.comparison import Comparison, Row

FILES = ("runs.csv", "summary.csv", plan_file.NAME, "comparison.png")


def check(folder: Path, force: bool) -> None:
    for name in FILES:
        check_free(folder / name, force)


def write(comparison: "Comparison", folder: Path, force: bool) -> str | None:
    """Write the numbers and then the figure. Return why there is no figure, if there is none."""
    check(folder, force)
    runs, summary, settings, picture = (folder / name for name in FILES)
    about = plan_file.as_dict(comparison.plan) | {"complete": comparison.complete}
    for path, content in (
        (runs, _csv(comparison.each_run())),
        (summary, _csv(iter(comparison.summary))),
        (settings, json.dumps(about, indent=2).encode() + b"\n"),
    ):
        with writing(path, force) as file:
            file.write(content)
        comparison.files += (path,)

    try:
        comparison.plot(picture, force=force)
    except NoMatplotlibError as error:
        if force:  # an earlier comparison's figure would pass for this one's
            with contextlib.suppress(OSError):
                picture.unlink()
        return f"The numbers are written, but not {picture.name}. {error}"
    return None


def _csv(rows: Iterator["Row"]) -> bytes:
    first = next(rows)
    cells = ([*row.values()] for row in itertools.chain([first], rows))
    return csv_bytes(itertools.chain([[*first]], cells))
