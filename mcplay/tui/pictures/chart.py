"""A chart in Braille dots, over a log axis of episodes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mcplay.tui.pictures.scales import Scale, is_wide
from mcplay.tui.pictures.sheet import Box, Inked, Sheet, width_of
from mcplay.words import compact, number

_GUTTER = 8
_DOT_BITS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]])
_SETTLED = 0.4  # of the way along the axis so far; the wild values before it do not set the scale
_FEW_ROWS = 8


@dataclass(frozen=True)
class Series:
    name: str
    episodes: np.ndarray
    values: np.ndarray  # NaN: not known; infinite: the policy may never finish
    ink: str
    sign: str = ""  # repeated along the line, so that lines differ by more than colour
    sampled: bool = False  # drawn as loose dots


@dataclass(frozen=True)
class LineChart:
    series: Sequence[Series]
    goal: int
    title: Sequence[Inked] = ()
    reference: tuple[str, float | None] = ("", None)
    marks: Sequence[tuple[int, str]] = ()  # episode and label
    logarithmic: bool = False
    skips_start: bool = False  # leave out the first, wild episodes, and fit all of the rest
    notes: Sequence[str] = ()  # more entries for the legend

    def draw(self, sheet: Sheet) -> None:
        top = self._draw_legend(sheet)
        plot = Box(_GUTTER, top, sheet.width - _GUTTER - 1, sheet.height - top - 1)
        if plot.width < 10 or plot.height < 2:
            return
        scale = self._scale(plot.height)
        self._draw_axes(sheet, plot, scale)
        traces = [self._trace(plot, scale, series) for series in self.series]
        for series, trace in zip(self.series, traces, strict=True):
            _draw_line(sheet, plot, series, trace)
        for place, trace in enumerate(traces):
            self._draw_signs(sheet, plot, place, trace)
        free = sheet.width
        for episode, label in reversed(self.marks):  # where labels would collide, the latest wins
            x = min(self._column(plot, episode), sheet.width - len(label) - 1)
            if x + len(label) < free:
                free = x
                sheet.put(x, plot.y, "┊" + label, "bold secondary")

    def _column(self, plot: Box, episode: int) -> int:
        return plot.x + int(self._across(episode) * (plot.width - 1))

    @property
    def _powers(self) -> tuple[int, float]:
        """The powers of ten at which the axis begins and ends."""
        latest = max((s.episodes.max(initial=1) for s in self.series), default=1)
        first = int(_SETTLED * math.log10(latest) + 0.4) if self.skips_start else 0
        return first, math.log10(max(self.goal, latest, 10))

    def _across(self, episodes: np.ndarray | int) -> np.ndarray:
        first, last = self._powers
        return (np.log10(np.maximum(episodes, 1)) - first) / (last - first)

    def _scale(self, rows: int) -> Scale:
        def fitted(series: Series) -> np.ndarray:
            settled = series.episodes.max(initial=1) ** _SETTLED
            first = 10 ** self._powers[0] if self.skips_start else settled
            return series.values[series.episodes >= first]

        def finite(parts: list[np.ndarray]) -> np.ndarray:
            values = np.concatenate([*parts, np.array([self.reference[1]], dtype=float)])
            return values[np.isfinite(values)]

        values = finite([fitted(series) for series in self.series])
        if self.logarithmic:
            return Scale.logarithmic(values)
        lines = [fitted(series) for series in self.series if not series.sampled]
        if rows <= _FEW_ROWS and len(finite(lines)) > 1 and not is_wide(values):
            # The scatter of the early dots would leave the line's rise no room.
            values = finite([*lines, *(s.values[-3:] for s in self.series if s.sampled)])
        return Scale.fitting(values, rows)

    def _draw_legend(self, sheet: Sheet) -> int:
        """The title and the legend, on as many rows as they need. Return how many."""
        entries = [
            (f"{s.sign or ('···' if s.sampled else '⠒⠒')} {s.name}  ", s.ink)
            for s in self.series
            if s.name
        ]
        if self.reference[1] is not None:
            entries.append((f"╌╌ {self.reference[0]}  ", "muted"))
        if any(np.isinf(series.values).any() and not series.sign for series in self.series):
            entries.append(("× endless  ", "muted"))
        entries += [(f"{note}  ", "muted") for note in self.notes]
        room = sheet.width - (sheet.link(0, 0, self.title, "chart") + 2 if self.title else 0)
        rows: list[list[Inked]] = [[]]
        for entry in entries:
            if width_of([*rows[-1], entry]) > room:
                rows.append([])
                room = sheet.width
            rows[-1].append(entry)
        for y, row in enumerate(rows):
            sheet.line(sheet.width - width_of(row), y, row)
        return len(rows)

    def _draw_axes(self, sheet: Sheet, plot: Box, scale: Scale) -> None:
        bottom, level = plot.y + plot.height, self.reference[1]
        sheet.fill(Box(plot.x - 1, plot.y, 1, plot.height), "faint", "│")
        sheet.put(plot.x - 1, bottom, "└" + "─" * plot.width, "faint")
        labelled = set()
        for tick in [level, *scale.ticks] if level is not None else scale.ticks:
            share = float(scale.share(np.array(tick)))
            row = plot.y + int(_dot_row(share, plot) // 4)
            if plot.y <= row < bottom and row not in labelled:
                labelled.add(row)
                label = number(tick) if tick is level else _tick_label(tick)
                sheet.line(0, row, [(f"{label:>{_GUTTER - 1}}", "muted"), ("┤", "faint")])
                if tick is level:
                    sheet.put(plot.x, row, "╌" * plot.width, "muted")
        free = 0
        for power in range(self._powers[0], int(self._powers[1]) + 1):
            label = compact(10**power)
            x = min(self._column(plot, 10**power), sheet.width - len(label) - 1)
            if x >= free:
                free = sheet.put(x, bottom, label, "muted") + 2
        sheet.put(0, bottom, "episode", "muted")
        for episode, _ in self.marks:
            sheet.fill(Box(self._column(plot, episode), plot.y, 1, plot.height), "secondary", "┊")

    def _trace(self, plot: Box, scale: Scale, series: Series) -> np.ndarray:
        """For each column of dots, the row of the series' dot: NaN for none, inf where it loops."""
        known = ~np.isnan(series.values)
        if not known.any():
            return np.full(2 * plot.width, np.nan)
        x = (self._across(series.episodes[known]) * (2 * plot.width - 1)).round()
        values, columns = series.values[known], np.arange(2 * plot.width)
        loops = np.isinf(values)
        rows = _dot_row(scale.share(np.where(loops, np.nan, values)), plot)
        latest = np.maximum(np.searchsorted(x, columns, side="right") - 1, 0)
        between = np.interp(columns, x, rows)
        trace = np.where(loops[latest], np.inf, np.where(np.isnan(between), rows[latest], between))
        return np.where((columns >= x[0]) & (columns <= x[-1]), trace, np.nan)

    def _draw_signs(self, sheet: Sheet, plot: Box, place: int, trace: np.ndarray) -> None:
        """Series with signs take turns in columns. One without has × where it may never end."""
        series = self.series[place]
        worst = plot.y if self.logarithmic else plot.y + plot.height - 1
        for column in () if series.sign else np.unique(np.flatnonzero(np.isinf(trace)) // 2):
            sheet.put(plot.x + int(column), worst, "×", series.ink)
        for column in range(2 * place + 1, plot.width, 14) if series.sign else ():
            if 0 <= trace[2 * column] < 4 * plot.height - 0.5:
                row = plot.y + int(trace[2 * column].round() // 4)
                sheet.put(plot.x + column, row, series.sign, f"bold {series.ink}")


def _draw_line(sheet: Sheet, plot: Box, series: Series, trace: np.ndarray) -> None:
    trace = np.where(np.isinf(trace), np.nan, trace.round())
    if series.sampled:
        trace[1::2] = np.nan
    before = np.append(np.nan, trace[:-1])
    rows = np.arange(4 * plot.height)[:, None]
    lit = (rows == trace) | ((rows - before) * (rows - trace) < 0)
    cells = np.einsum("aibj,ij->ab", lit.reshape(plot.height, 4, plot.width, 2), _DOT_BITS)
    for (row, column), bits in zip(np.argwhere(cells).tolist(), cells[cells > 0], strict=True):
        sheet.put(plot.x + column, plot.y + row, chr(0x2800 + bits), series.ink)


def _dot_row(share: np.ndarray | float, plot: Box) -> np.ndarray:
    """The scale's ends fall in the middle of the first and last rows, beside their labels."""
    return np.round(1 + np.asarray(share) * (4 * plot.height - 3))


def _tick_label(value: float) -> str:
    if abs(value) >= 1e15:
        return f"{value:.0e}".replace("+", "")
    if abs(value) >= 1e4:
        return ("-" if value < 0 else "") + compact(abs(value))
    return f"{value:z.5g}".replace("e-0", "e-")
