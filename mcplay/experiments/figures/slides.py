"""A slide to draw on: its size, type and colours, and the file that it ends up in."""

import contextlib
import importlib
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mcplay.errors import McplayError, reason
from mcplay.storage.writing import check_free, writing
from mcplay.words import printable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from mcplay.experiments.figures.slide_figure import Slide

# Okabe and Ito's colours, which stay apart under each kind of colour blindness.
BLUE, VERMILION, GREEN, PURPLE = "#0072B2", "#D55E00", "#009E73", "#CC79A7"
ORANGE, SKY = "#E69F00", "#56B4E9"
INK, GREY, PALE = "#1A1A1A", "#666666", "#E6E6E6"

CENTRED: dict[str, Any] = {"ha": "center", "va": "center_baseline"}

# For each format, the metadata to leave out so that the same seed gives the same bytes.
_FORMATS: dict[str, dict[str, None]] = {
    "png": {},
    "svg": {"Date": None},
    "pdf": {"CreationDate": None},
}
_STYLE: dict[str, Any] = {
    "figure.figsize": (12.8, 7.2),
    "figure.constrained_layout.h_pad": 0.1,
    "figure.constrained_layout.w_pad": 0.15,
    "savefig.dpi": 150,  # 1920 × 1080
    "font.size": 14,
    "axes.titlesize": 15,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "grid.color": PALE,
    "legend.frameon": False,
    "lines.linewidth": 2.2,
    "text.color": INK,
    "text.parse_math": False,  # a save may be called $5 to $10
    "svg.fonttype": "none",  # text stays text, to be searched and edited
    "svg.hashsalt": "mcplay",
    "pdf.fonttype": 42,
}
_LONGEST_TITLE, _LONGEST_SUBTITLE = 90, 170


class NoMatplotlibError(McplayError):
    """Everything else works without it."""


def check_matplotlib() -> None:
    try:
        importlib.import_module("matplotlib.figure")
    except ImportError as error:
        raise NoMatplotlibError(
            f"Figures need matplotlib, the plot extra ({reason(error)}). "
            "To get it: pip install matplotlib"
        ) from None


def check(path: Path, force: bool) -> str:
    """Refuse before the work what could not be written after it. Return the format."""
    kind = path.suffix.lower().removeprefix(".")
    if kind not in _FORMATS:
        raise McplayError(f"A figure's file ends in .png, .svg or .pdf, and {path.name} does not.")
    check_matplotlib()
    check_free(path, force)
    return kind


@contextlib.contextmanager
def slide(path: Path | None, force: bool = False) -> Iterator["Slide"]:
    """An empty figure, which is written to `path` once drawn, if there is one."""
    kind = check(path, force) if path else ""
    check_matplotlib()

    from matplotlib import style

    from mcplay.experiments.figures.slide_figure import Slide

    with style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # a name in a script the font lacks
        figure = Slide(layout="constrained")
        yield figure
        if path is None:
            figure.draw_without_rendering()  # ticks are made only now, and need the style
            return
        with writing(path, force) as file:
            figure.savefig(file, format=kind, metadata=_FORMATS[kind])


def headline(figure: "Figure", title: str, subtitle: str) -> None:
    """Say at the top what the slide shows, and keep the rest of it below."""
    for text in (
        figure.text(0.015, 0.945, shortened(title, _LONGEST_TITLE), size=20, weight="bold"),
        figure.text(0.015, 0.9, shortened(subtitle, _LONGEST_SUBTITLE), size=13, color=GREY),
    ):
        overflow = text.get_window_extent().width / (0.97 * figure.bbox.width)
        text.set_fontsize(float(text.get_fontsize()) / max(overflow, 1))
    engine: Any = figure.get_layout_engine()
    engine.set(rect=(0, 0, 1, 0.88))


def shortened(text: str, length: int) -> str:
    return printable(text if len(text) <= length else text[: length - 1] + "…")
