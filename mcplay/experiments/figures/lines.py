"""Curves over episodes. Each series has its own dashes and marker as well as its own colour."""

import math
from typing import Any

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from mcplay.experiments.figures import slides
from mcplay.words import compact

_COLOURS = (slides.BLUE, slides.VERMILION, slides.GREEN, slides.PURPLE, slides.ORANGE, slides.SKY)
_DASHES = ("-", (0, (4, 1.5)), (0, (5, 1.2, 1, 1.2)), (0, (1, 1)))
_MARKERS = "os^DvP<X>p*h"
_ROUND = [step * 10.0**power for power in range(-12, 16) for step in (1, 2, 5)]
_SHORT_RUN = 1000  # episodes
MOST_SERIES = len(_MARKERS)


def style(series: int, **more: Any) -> dict[str, Any]:
    return {
        "color": _COLOURS[series % len(_COLOURS)],
        "linestyle": _DASHES[series % len(_DASHES)],
        "marker": _MARKERS[series % len(_MARKERS)],
        **more,
    }


def band(axes: Axes, x: ArrayLike, y: dict[str, np.ndarray], series: int, **more: Any) -> None:
    """A line through y's `mean`, shaded from its `low` to its `high`. NaN leaves a gap."""
    look = style(series, **more)
    # The first episodes' intervals are so wide that they would flatten the line, so only the
    # last interval has a say in the scale.
    limits, end = axes.dataLim.frozen(), np.asarray(x)[-1]
    axes.fill_between(x, y["low"], y["high"], color=look["color"], alpha=0.16, linewidth=0)
    axes.dataLim.set(limits)
    axes.update_datalim([(end, y["low"][-1]), (end, y["high"][-1])])
    axes.plot(x, y["mean"], **look)


def level(axes: Axes, value: float, text: str) -> None:
    """A line across for an exact value, named at its left end."""
    axes.axhline(value, color=slides.INK, linewidth=1, zorder=1.8)
    axes.annotate(
        text,
        (0, value),
        xycoords=("axes fraction", "data"),
        xytext=(6, 3),
        textcoords="offset points",
        va="bottom",
        size=12,
    )


def over_episodes(axes: Axes, episodes: Any, label: str | None = "episodes") -> None:
    """An axis that spans the checkpoints: linear for a short run, and else logarithmic."""
    if episodes[-1] > _SHORT_RUN:
        over_tenfolds(axes, episodes, label)
        return
    axes.set_xlim(0, episodes[-1] * 1.025)
    axes.xaxis.set_major_locator(ticker.MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    axes.grid(True)
    if label:
        axes.set_xlabel(label)


def over_tenfolds(axes: Axes, episodes: Any, label: str | None = "episodes") -> None:
    """A log axis that spans the checkpoints."""
    axes.set_xscale("log")
    first, last = episodes[0], episodes[-1]
    margin = (last / first) ** 0.025 if last > first else 2
    axes.set_xlim(first / margin, last * margin)
    if last <= 100 * first:
        ticks = [tick for tick in _ROUND if first <= tick <= last]
        axes.set_xticks(ticks or [first])
    axes.xaxis.set_major_formatter(lambda value, _: compact(value))
    axes.xaxis.set_minor_formatter(ticker.NullFormatter())
    axes.grid(True)
    if label:
        axes.set_xlabel(label)


def returns_scale(axes: Axes, values: ArrayLike) -> None:
    """Linear, unless a few dreadful early returns would flatten all the rest."""
    finite = np.array(values, dtype=np.float64).ravel()
    finite = finite[np.isfinite(finite)]
    if len(finite) and finite.min() < -20 * max(abs(finite.max()), 1):
        best = finite.max()
        axes.set_yscale("symlog", linthresh=10 ** math.ceil(math.log10(max(best, 1))))
        narrow = bool(best <= -1 and finite.min() / best < 40)
        top = best / 1.7 if best <= -1 else max(best * 2.5, 0.3)
        if best <= -1 and not narrow:  # the best values need a tick on each side
            top = max(top, -(10.0 ** math.floor(math.log10(-best))))
        axes.set_ylim(finite.min() * 1.5, top)
        _plain_powers(axes, narrow)


def errors_scale(axes: Axes, values: ArrayLike) -> None:
    """Logarithmic, with a place for 0 if an error gets there."""
    errors = np.array(values, dtype=np.float64).ravel()
    positive = errors[errors > 0]
    if not len(positive):
        axes.set_ylim(-0.05, 1)
        return
    least, most = positive.min(), positive.max()
    if (errors == 0).any():
        floor = 10.0 ** math.floor(math.log10(least))
        axes.set_yscale("symlog", linthresh=floor, linscale=0.6)
        axes.set_ylim(-floor / 5, max(most * 2, floor * 10))
        _plain_powers(axes, False)
    else:
        axes.set_yscale("log")
        axes.set_ylim(least / 1.8, most * 1.8)
        _plain_powers(axes, bool(most / least < 30))


def _plain_powers(axes: Axes, narrow: bool) -> None:
    """Ticks as ordinary numbers, and on a narrow axis at 2 and 5 as well."""
    if narrow:
        steps = [sign * step for sign in (1, -1) for step in _ROUND]
        low, high = axes.get_ylim()
        axes.set_yticks([step for step in steps if low <= step <= high])
    axes.yaxis.set_major_formatter(lambda value, _: signed(_tick(value)))
    axes.yaxis.set_minor_locator(ticker.NullLocator())


def _tick(value: float) -> str:
    if 1e3 <= abs(value) < 1e15:
        return ("-" if value < 0 else "") + compact(abs(value))
    return np.format_float_positional(value, 8, trim="-") if abs(value) >= 1e-6 else f"{value:g}"


def signed(text: str) -> str:
    """With the minus sign that the axes have."""
    return text.replace("-", "\N{MINUS SIGN}")
