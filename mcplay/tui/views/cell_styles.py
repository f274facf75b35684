"""The ways of looking at a table: what each observation's cell shows, and the legend for it."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from mcplay.reports.grid import MEANINGS, Grid, Mark, fitted
from mcplay.runs.q_table import QTable
from mcplay.tui.pictures.sheet import Inked
from mcplay.tui.views import view_of
from mcplay.tui.views.plain import MARK_INKS, UNSEEN, CellStyle
from mcplay.words import compact, number

_LEAST_SIZE = 0.005  # so that rounding noise does not get the whole range of colours
_Q_WIDTH = 5
_BARS = "▁▂▃▄▅▆▇█"


class PolicyCells(CellStyle):
    """The greedy action and its mark. With `show_q`, Q too, wherever it has room to be read."""

    def __init__(self, table: QTable, show_q: bool = False) -> None:
        self.grid, self.view = Grid.of(table), view_of(table.game)
        self.paths = self.grid.paths
        self._on_path = {square for path in self.paths for square in path}
        self._q = self.grid.q if show_q else None
        self.least_width = 2 if self._q is None else _Q_WIDTH + 4

    def cell(self, observation: int, width: int) -> Inked:
        mark, action = self.grid.mark(observation), int(self.grid.actions[observation])
        if mark == Mark.UNVISITED:
            return UNSEEN
        return self.view.policy_cell(action, mark, observation in self._on_path)

    def figure(self, observation: int) -> str:
        value = float(self.grid.values[observation])
        return "" if self._q is None or math.isnan(value) else fitted(value, _Q_WIDTH)

    def action_values(self, observation: int) -> Sequence[str]:
        return () if self._q is None else [fitted(q, 4) for q in self._q[observation].tolist()]

    def legend(self, width: int) -> list[Inked]:
        """Only of the marks that there are."""
        legend = self.view.policy_legend(bool(self.paths))
        for mark in self.grid.marks_used:
            sign = UNSEEN[0].strip() if mark == Mark.UNVISITED else str(mark)
            if width == 1 and mark != Mark.UNVISITED:  # only a colour fits
                sign = "■" if mark == Mark.WRONG else ""
            if sign:
                legend += [(sign, MARK_INKS.get(mark, "muted")), (f" {MEANINGS[mark]} ", "muted")]
        if self._q is not None and width <= _Q_WIDTH:
            legend.append((" ←→ for Q", "muted"))
        return legend


class ValueCells(CellStyle):
    """Values, blue above and amber below: zero if they have both signs, else their middle."""

    def __init__(self, values: np.ndarray, around_zero: bool = False) -> None:
        self.values = values  # NaN where there is none
        known = values[np.isfinite(values)]
        self.low = float(known.min()) if len(known) else 0.0
        self.high = float(known.max()) if len(known) else 0.0
        self.size = max(-self.low, self.high, _LEAST_SIZE)
        if around_zero and len(known):  # errors, of which a few are always far above the rest
            self.size = max(float(np.quantile(np.abs(known), 0.9)), _LEAST_SIZE)
        if around_zero or self.low < 0 < self.high:
            self.low, self.high = -self.size, self.size

        self.low, self.high = _rounded(self.low, math.floor), _rounded(self.high, math.ceil)
        self._decimals = sum(self.size < limit for limit in (20, 3, 0.3, 0.03))
        self.least_width = 1 + max(len(self._text(end)) for end in (self.low, self.high))

    def cell(self, observation: int, width: int) -> Inked:
        """The value if it fits with a gap beside it, and else a bar that is as high."""
        value = float(self.values[observation])
        if not math.isfinite(value):
            return UNSEEN
        if width < self.least_width:
            return self._bar(value, width)
        return self._text(value).rjust(self.least_width - 1), f"on {self._colour(value)}"

    def legend(self, width: int) -> list[Inked]:
        if not np.isfinite(self.values).any():
            return []
        levels = np.sinh(np.linspace(math.asinh(self.low), math.asinh(self.high), 6)).tolist()
        ends = [f"{end:z.2g}" if abs(end) < 100 else number(end) for end in (self.low, self.high)]
        if width >= self.least_width:
            ramp, hint = [(" ", f"on {self._colour(level)}") for level in levels], ""
        else:
            ramp, hint = [self._bar(level, 1) for level in levels], "  ←→ for figures"
        return [(f"{ends[0]} ", "muted"), *ramp, (f" {ends[1]}{hint}", "muted")]

    def _text(self, value: float) -> str:
        return f"{value:z.{self._decimals}f}" if abs(value) < 1000 else fitted(value, 5)

    def _share(self, value: float) -> float:
        """0 at the low end of the legend, and 1 at the high end."""
        low, high = math.asinh(self.low), math.asinh(self.high)
        return min(max((math.asinh(value) - low) / (high - low), 0), 1) if high > low else 0.5

    def _colour(self, value: float) -> str:
        side = 2 * self._share(value) - 1
        return f"surface/{'cool' if side > 0 else 'warm'}/{abs(side):.1f}"

    def _bar(self, value: float, width: int) -> Inked:
        share = self._share(value)
        bar = _BARS[round(share * (len(_BARS) - 2))]  # never full, so that rows stay apart
        ink = f"faint/{'primary' if share > 0.5 else 'accent'}/{abs(2 * share - 1):.1f}"
        paper = "surface" if width > 1 else self._colour(value)  # a mere dot has only its paper
        return bar.ljust(min(width, 2)), f"{ink} on {paper}"


class CountCells(CellStyle):
    def __init__(self, counts: np.ndarray) -> None:
        seen = counts[counts > 0]
        self.counts, self.least_width = counts, 4
        self.low, self.high = (int(seen.min()), int(seen.max())) if len(seen) else (1, 1)

    def cell(self, observation: int, width: int) -> Inked:
        count = int(self.counts[observation])
        if not count:
            return UNSEEN
        share = math.log(count / self.low) / math.log(max(self.high / self.low, 2))
        if width < 4:
            bar, ink = _bar(share)
            return bar, ink if width > 1 else f"{ink}/cool/{share:.1f}"
        brief = compact(float(f"{count:.2g}"))
        brief = brief if len(brief) < width else compact(float(f"{count:.1g}"))
        return brief, f"on surface/cool/{share:.1f}"

    def legend(self, width: int) -> list[Inked]:
        shares = np.linspace(0, 1, len(_BARS))
        ramp = [_bar(s) if width < 4 else (" ", f"on surface/cool/{s:.1f}") for s in shares]
        ends = f"{compact(self.low)} ", f" {compact(self.high)}, log scale"
        return [(ends[0], "muted"), *ramp, (ends[1], "muted")]


def _bar(share: float) -> Inked:
    return _BARS[round(share * (len(_BARS) - 1))], f"cool/primary/{share:.1f} on surface"


def _rounded(value: float, way: Callable[[float], int]) -> float:
    """To a round number, with two digits at most: the second is 0 or 5."""
    if not value:
        return 0.0
    unit = 10.0 ** math.floor(math.log10(abs(value))) / 2
    return float(f"{way(value / unit - math.copysign(0.02, value)) * unit:.2g}")
