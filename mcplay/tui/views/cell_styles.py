"""The ways of looking at a table: what each observation's cell shows, and the legend for it."""

import math
from collections.abc import Sequence

import numpy as np

from mcplay.explanations.snapshot import Snapshot
from mcplay.solver.scoring import NEAR_TIE
from mcplay.tui.pictures.sheet import Part
from mcplay.tui.views import view_of
from mcplay.tui.views.plain import UNSEEN, CellStyle
from mcplay.words import compact, number

_LEAST_SIZE = 0.005  # so that rounding noise does not get the whole range of colours
_BARS = "▁▂▃▄▅▆▇█"


class PolicyCells(CellStyle):
    def __init__(self, snapshot: Snapshot) -> None:
        self.view, self.known = view_of(snapshot.game), snapshot.solution is not None
        self.actions, self.visited = snapshot.run.actions, snapshot.run.visited
        self.losses, self.q = snapshot.losses, snapshot.run.q if snapshot.has_values else None
        self.paths = snapshot.game.paths(self.actions)
        self._on_path = {square for path in self.paths for square in path}

    def cell(self, observation: int, width: int) -> Part:
        if not self.visited[observation]:
            return UNSEEN
        action, loss = int(self.actions[observation]), self.losses[observation]
        mark = "*" if loss >= NEAR_TIE else "~" if loss else " "
        return self.view.policy_cell(action, mark, observation in self._on_path)

    def action_values(self, observation: int) -> Sequence[str]:
        if self.q is None or not self.visited[observation]:
            return ()
        return [_fit(value, 4) for value in self.q[observation].tolist()]

    def legend(self, width: int) -> list[Part]:
        marks = [("*", "bold error"), (" wrong ~ near tie ", "muted")] if self.known else []
        return [*self.view.policy_legend(bool(self.paths)), *marks, ("· unvisited", "muted")]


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

    def cell(self, observation: int, width: int) -> Part:
        value = float(self.values[observation])
        return (self._text(value, width), self._ink(value)) if math.isfinite(value) else UNSEEN

    def legend(self, width: int) -> list[Part]:
        levels = np.sinh(np.linspace(math.asinh(self.low), math.asinh(self.high), 5))
        unit = f" ×{self._unit(width):g}" * (width < 6) + ", X≥10" * (width < 4)
        ramp = [(" ", self._ink(level)) for level in levels]
        low, high = (_fit(end, 5) for end in (self.low, self.high))
        return [
            (f"{low} ", "muted"),
            *ramp,
            (f" {high}", "muted"),
            (" cells" * bool(unit) + unit, ""),
        ]

    def _unit(self, width: int) -> float:
        """What the last digit of a cell that is too narrow for a whole number counts."""
        return 10.0 ** (math.ceil(math.log10(self.size / 1.06)) - max(width - 2, 1))

    def _text(self, value: float, width: int) -> str:
        if width >= 6:
            return _fit(value, width - 1)
        count = round(value / self._unit(width))
        if width > 3:
            return str(count) if len(str(count)) <= width else "-" * (count < 0) + "X"
        # A raised minus leaves a gap between two cells, where a full one would join them.
        return ("⁻" if count < 0 else " ") + (str(abs(count)) if abs(count) < 10 else "X")

    def _ink(self, value: float) -> str:
        low, high = math.asinh(self.low), math.asinh(self.high)
        share = 2 * (math.asinh(value) - low) / (high - low) - 1 if high > low else 0
        return f"on surface/{'cool' if share > 0 else 'warm'}/{min(abs(share), 1):.1f}"


class CountCells(CellStyle):
    def __init__(self, counts: np.ndarray) -> None:
        seen = counts[counts > 0]
        self.counts = counts
        self.low, self.high = (int(seen.min()), int(seen.max())) if len(seen) else (1, 1)

    def cell(self, observation: int, width: int) -> Part:
        count = int(self.counts[observation])
        if not count:
            return UNSEEN
        share = math.log(count / self.low) / math.log(max(self.high / self.low, 2))
        if width < 4:
            return _bar(share)
        brief = compact(float(f"{count:.2g}"))
        brief = brief if len(brief) < width else compact(float(f"{count:.1g}"))
        return brief, f"on surface/cool/{share:.1f}"

    def legend(self, width: int) -> list[Part]:
        shares = np.linspace(0, 1, len(_BARS))
        ramp = [_bar(s) if width < 4 else (" ", f"on surface/cool/{s:.1f}") for s in shares]
        ends = f"{compact(self.low)} ", f" {compact(self.high)}, log scale"
        return [(ends[0], "muted"), *ramp, (ends[1], "muted")]


def _bar(share: float) -> Part:
    return _BARS[round(share * (len(_BARS) - 1))], f"cool/primary/{share:.1f} on surface"


def _fit(value: float, room: int) -> str:
    forms = [number(value), *(f"{value:z.{decimals}f}" for decimals in (3, 2, 1, 0))]
    brief = "-" * (value < 0) + compact(float(f"{abs(value):.2g}"))
    return next((form for form in forms if len(form) <= room), brief)
