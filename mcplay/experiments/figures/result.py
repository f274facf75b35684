"""A figure's numbers, its drawing and its file. matplotlib is loaded only to draw."""

import importlib
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mcplay.errors import McplayError, reason
from mcplay.storage.writing import check_free, writing

if TYPE_CHECKING:
    from mcplay.experiments.figures.slides import Slide

# For each format, the metadata to leave out so that the same seed gives the same bytes.
_FORMATS: dict[str, dict[str, None]] = {
    "png": {},
    "svg": {"Date": None},
    "pdf": {"CreationDate": None},
}


class NoMatplotlibError(McplayError):
    """Everything else works without it."""


@dataclass
class FigureResult:
    """What `mcplay.figure` returns. `path` is the file that it was written to, if there is one."""

    name: str
    data: dict[str, Any] = field(repr=False)
    draw: Callable[["Slide"], None] = field(repr=False, compare=False)
    path: Path | None = None

    @cached_property
    def figure(self) -> "Slide":
        """matplotlib's figure. It is drawn when first asked for, so `data` needs no matplotlib."""
        return drawn(self.draw)


def drawn(
    draw: Callable[["Slide"], None], path: Path | None = None, force: bool = False
) -> "Slide":
    """A new slide that `draw` has filled. It is also written to `path`, if there is one."""
    kind = check_file(path, force) if path else ""
    _check_matplotlib()

    from mcplay.experiments.figures.slides import new_slide

    with new_slide() as figure:
        draw(figure)
        if path is None:
            figure.draw_without_rendering()  # ticks are made only now, and need the style
        else:
            with writing(path, force) as file:
                figure.savefig(file, format=kind, metadata=_FORMATS[kind])
    return figure


def check_file(path: Path, force: bool) -> str:
    """Refuse before the work what could not be written after it. Return the format."""
    kind = path.suffix.lower().removeprefix(".")
    if kind not in _FORMATS:
        raise McplayError(f"A figure's file ends in .png, .svg or .pdf, and {path.name} does not.")
    _check_matplotlib()
    check_free(path, force)
    return kind


def _check_matplotlib() -> None:
    try:
        importlib.import_module("matplotlib.figure")
    except ImportError as error:
        raise NoMatplotlibError(
            f"Figures need matplotlib, the plot extra ({reason(error)}). "
            "To get it: pip install matplotlib"
        ) from None
