"""What a run remembers: its learning curve, its changes of map and, if asked, each episode.

The curve takes the same fixed space however long the run is.
"""

import bisect
import copy
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mcplay.errors import McplayError
from mcplay.learning import kernel_inputs as inputs
from mcplay.mdp.policy import deterministic
from mcplay.runs.rms_error import ErrorMeasure
from mcplay.solver.scoring import exact_value

# Twenty round numbers to each tenfold, evenly spaced on a log axis. Part of the save format.
_STEPS = (100, 112, 125, 140, 160, 180, 200, 224, 250, 280, 315, 355, 400, 450, 500, 560, 630, 710, 800, 900)  # fmt: skip  # noqa: E501
CHECKPOINTS = sorted({step * 10**power // 100 for power in range(12) for step in _STEPS} | {10**12})

VALUE, ERROR, COLUMNS = range(inputs.TOTALS, inputs.TOTALS + 3)
"""A row of `History.rows` is the run's totals, its policy's value and its RMS error."""

_SCORED_OUTCOMES = 30_000  # a game with more outcomes is scored at fewer checkpoints


MAX_LOGGED = 50_000_000
"""The most episodes in a log, at 24 bytes each."""


def next_checkpoint(episodes: int) -> int:
    return CHECKPOINTS[bisect.bisect_right(CHECKPOINTS, episodes)]


def thinned_checkpoints(episodes: int, least: int) -> list[int]:
    """Round numbers from 1 to `episodes`: few, but at least `least` if it has so many."""
    for steps in ((100, 200, 500), (100, 200, 315, 500, 710), _STEPS[::2], _STEPS):
        rounds = {step * 10**power // 100 for power in range(12) for step in steps}
        points = [*sorted(point for point in rounds if point < episodes), episodes]
        if len(points) >= least:
            return points
    return list(range(1, episodes + 1))


@dataclass(frozen=True)
class Curve:
    """How a run went, with an entry for each of its points. `History` makes every curve."""

    episodes: np.ndarray
    reward: np.ndarray  # mean training reward per episode, over about the last third of the run
    cut: np.ndarray  # the share of those episodes that were cut
    value: np.ndarray  # the greedy policy's, at `score_gamma`; -inf: may never finish; NaN: unknown
    discounted: np.ndarray  # as `reward`, at the run's own γ; NaN where an old save lacks it
    rms_error: np.ndarray  # of its estimates, as `ErrorMeasure` has it; NaN: unknown

    def __repr__(self) -> str:
        return f"Curve({', '.join(vars(self))}: arrays of {len(self.episodes)} checkpoints)"

    def __iter__(self) -> Iterator[dict[str, float]]:
        """A row for each checkpoint, as `pandas.DataFrame` takes them."""
        rows = zip(*(column.tolist() for column in vars(self).values()), strict=True)
        return (dict(zip(vars(self), row, strict=True)) for row in rows)


class History:
    """Totals, the greedy policy and the estimates at each checkpoint.

    Scoring a policy can take longer than the training between two checkpoints, so policies and
    estimates wait until someone asks for the curve.
    """

    def __init__(self, measure: ErrorMeasure, gamma: float, rows: np.ndarray | None = None) -> None:
        """Policies are scored at `gamma`."""
        self.game, self.measure, self.gamma = measure.game, measure, gamma
        self.rows = np.zeros((len(CHECKPOINTS), COLUMNS)) if rows is None else rows
        self._unscored: dict[int, tuple[np.ndarray, np.ndarray]] = {}

    def copy(self) -> "History":
        twin = copy.copy(self)
        twin.rows, twin._unscored = self.rows.copy(), dict(self._unscored)
        return twin

    def record(self, totals: np.ndarray, greedy: np.ndarray, estimates: np.ndarray) -> None:
        """Note the run's state, if it is at a checkpoint."""
        row = bisect.bisect_left(CHECKPOINTS, totals[inputs.EPISODES])
        if CHECKPOINTS[row] == totals[inputs.EPISODES]:
            self.rows[row, :VALUE], self.rows[row, VALUE:] = totals, math.nan
            table = self.game.table
            if table and row % min(1 + len(table.pair) // _SCORED_OUTCOMES, 20) == 0:
                live, smallest = self.game.live, np.min_scalar_type(self.game.actions.size)
                actions = inputs.greedy_actions(greedy[live]).astype(smallest)
                self._unscored[row] = actions, estimates[live]

    def episodes_to_take(self, steps: int) -> int:
        """The first checkpoint by which the run had taken that many steps, or else the last."""
        reached = np.flatnonzero(self.rows[:, inputs.STEPS] >= steps)
        return CHECKPOINTS[reached[0] if len(reached) else -1]

    def scored_rows(self) -> np.ndarray:
        scored, value = None, None
        everywhere = np.zeros(self.game.observations.size, np.int64)
        for row, (actions, estimates) in self._unscored.items():
            if scored is None or (actions != scored).any():
                everywhere[self.game.live] = actions
                policy = deterministic(everywhere, self.game.actions.size)
                scored, value = actions, exact_value(self.game, policy, self.gamma)
            self.rows[row, VALUE] = -math.inf if value is None else value
            self.rows[row, ERROR] = self.measure.of(estimates)
        self._unscored.clear()
        return self.rows

    def curve(self, totals: np.ndarray, value_now: float, error_now: float) -> Curve:
        """A point for each checkpoint that the run has passed, and a last one for now."""
        past = self.scored_rows()[: bisect.bisect_left(CHECKPOINTS, totals[inputs.EPISODES])]
        now = [np.append(totals, [value_now, error_now])] if totals[inputs.EPISODES] else []
        return self.curve_through([*past, *now])

    def curve_through(self, points: Sequence[np.ndarray]) -> Curve:
        """Each point is laid out as a row is, but need not be at a checkpoint."""
        rows = np.reshape(points, (-1, COLUMNS))
        episodes = rows[:, inputs.EPISODES]
        # A mean is taken from the last checkpoint that leaves it a third of the run, and at
        # least 30 episodes, or else from the start.
        at_start = np.zeros(COLUMNS)
        if np.isnan(self.rows[0, inputs.DISCOUNTED]):
            at_start[inputs.DISCOUNTED] = np.nan  # it was not counted from the first episode
        latest = np.minimum(episodes / 1.5, episodes - 30)
        before = np.vstack([at_start, self.rows])[np.searchsorted(CHECKPOINTS, latest, "right")]
        window = rows[:, :VALUE] - before[:, :VALUE]
        means = window / window[:, [inputs.EPISODES]]
        return Curve(
            episodes.astype(np.int64),
            means[:, inputs.REWARD],
            means[:, inputs.CUT],
            rows[:, VALUE],
            means[:, inputs.DISCOUNTED],
            rows[:, ERROR],
        )


class MapChange(NamedTuple):
    episode: int
    optimum_before: float  # of the map that was left; NaN if it had none


class SinceChange(NamedTuple):
    """The history since the latest change, counted from there.

    A run's own checkpoints are by then so far apart that a recovery can fall between two.
    """

    totals_before: np.ndarray
    history: History

    def copy(self) -> "SinceChange":
        return SinceChange(self.totals_before, self.history.copy())


def discounted_sum(rewards: Sequence[float], gamma: float) -> float:
    if gamma == 1:
        return sum(rewards)
    G = 0.0
    for reward in reversed(rewards):
        G = gamma * G + reward
    return G


class EpisodeLog:
    def __init__(self) -> None:
        self.rows = np.zeros(0, inputs.LOGGED)  # by episode; some spare

    def reserve(self, episodes: int) -> None:
        """Make room for that many in all."""
        if episodes > MAX_LOGGED:
            raise McplayError(
                f"A log holds at most {MAX_LOGGED:,} episodes. The curve has no such limit."
            )
        if episodes > len(self.rows):
            rows = np.zeros(min(max(episodes, 2 * len(self.rows)), MAX_LOGGED), self.rows.dtype)
            rows[: len(self.rows)] = self.rows
            self.rows = rows

    def copy(self) -> "EpisodeLog":
        return copy.deepcopy(self)
