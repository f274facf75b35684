"""The folder that a comparison is written to."""

import contextlib
import csv
import io
import itertools
import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from mcplay.experiments import plan_file
from mcplay.experiments.figures.canvas import NoMatplotlibError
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
    for path, rows in ((runs, comparison.each_run()), (summary, iter(comparison.summary))):
        _write_csv(path, rows, force)
        comparison.files += (path,)
    about = plan_file.as_dict(comparison.plan) | {"complete": comparison.complete}
    with writing(settings, force) as file:
        file.write(json.dumps(about, indent=2).encode() + b"\n")
    comparison.files += (settings,)

    try:
        comparison.plot(picture, force=force)
    except NoMatplotlibError as error:
        if force:  # an earlier comparison's figure would pass for this one's
            with contextlib.suppress(OSError):
                picture.unlink()
        return f"The numbers are written, but not {picture.name}. {error}"
    return None


def _write_csv(path: Path, rows: Iterator["Row"], force: bool) -> None:
    first = next(rows)
    with writing(path, force) as file:
        text = io.TextIOWrapper(file, "utf-8", newline="", write_through=True)
        writer = csv.DictWriter(text, list(first), lineterminator="\n")
        writer.writeheader()
        writer.writerows(itertools.chain([first], rows))
        text.detach()  # `writing` closes the file itself
