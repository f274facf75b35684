"""A slide to draw on: its size, type and colours."""

import contextlib
import io
import warnings
from collections.abc import Iterator
from typing import Any

from matplotlib import style
from matplotlib.figure import Figure

from mcplay.words import clipped

# Okabe and Ito's colours, which stay apart under each kind of colour blindness.
BLUE, VERMILION, GREEN, PURPLE = "#0072B2", "#D55E00", "#009E73", "#CC79A7"
ORANGE, SKY = "#E69F00", "#56B4E9"
INK, GREY, PALE = "#1A1A1A", "#666666", "#E6E6E6"

CENTRED: dict[str, Any] = {"ha": "center", "va": "center_baseline"}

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
_WIDTH_SHOWN = 860  # pixels in a notebook


class Slide(Figure):
    """matplotlib's figure, such that a notebook shows it even if pyplot has never been used."""

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        with io.BytesIO() as file, _missing_letters_allowed():
            self.savefig(file, format="png", dpi=100)
            return file.getvalue(), {"width": _WIDTH_SHOWN}


@contextlib.contextmanager
def new_slide() -> Iterator[Slide]:
    """An empty figure. The style holds only within this."""
    with style.context(["default", _STYLE]), _missing_letters_allowed():
        yield Slide(layout="constrained")


@contextlib.contextmanager
def _missing_letters_allowed() -> Iterator[None]:
    """A name may be in a script that the font lacks."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def headline(figure: Figure, title: str, subtitle: str) -> None:
    """Say at the top what the slide shows, and keep the rest of it below."""
    for text in (
        figure.text(0.015, 0.945, clipped(title, _LONGEST_TITLE), size=20, weight="bold"),
        figure.text(0.015, 0.9, clipped(subtitle, _LONGEST_SUBTITLE), size=13, color=GREY),
    ):
        overflow = text.get_window_extent().width / (0.97 * figure.bbox.width)
        text.set_fontsize(float(text.get_fontsize()) / max(overflow, 1))
    engine: Any = figure.get_layout_engine()
    engine.set(rect=(0, 0, 1, 0.88))
