"""How far a V or Q table is from a policy's true values, and how far correct code would be."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from mcplay.catalog import get_game
from mcplay.errors import McplayError
from mcplay.grading.batch import ResultRow
from mcplay.grading.grades import HandIn, locate
from mcplay.learning.kernel_inputs import generator
from mcplay.learning.settings import EPISODES
from mcplay.mdp.game import Game
from mcplay.paths import PathLike
from mcplay.reports.report import Report
from mcplay.runs.estimates import Doubt, Estimates
from mcplay.runs.prediction import Prediction
from mcplay.runs.q_table import QTable
from mcplay.solver import rounding
from mcplay.solver.evaluation import reachable
from mcplay.storage.tables.meaning import LARGEST, GivenNumbers, ImportedTable
from mcplay.storage.tables.reading import USUAL_GAME, open_file, read_numbers
from mcplay.words import number, plural

FURTHEST = 5
LEAST_RUNS, MOST_RUNS = 30, 200
STEPS_IN_A_RUN = 1_000_000  # about; a longer run's errors are worked out from its beginning
_WORK = 10_000_000  # steps and entries, after which the least number of runs will do
_SPREADS = 3.5  # standard deviations, on either side of the runs' mean error
_VERDICTS = {
    "within": "within the range; `mcplay check` can find mistakes that are smaller than the noise",
    "above": "above the range: a mistake, other rules, or fewer episodes",
    "below": "below the range: more episodes, or values that were not sampled",
}


class Miss(NamedTuple):
    where: str
    given: float
    exact: float

    def __str__(self) -> str:
        return f"{self.where}: {number(self.given)}, not {number(self.exact)}"


@dataclass(frozen=True)
class Accuracy:
    """`low`, `typical` and `high` are the RMS errors of correct code after `episodes`."""

    table: str  # "V" or "Q"
    rms_error: float
    entries: int  # that were compared
    furthest: tuple[Miss, ...]
    notes: tuple[str, ...]
    episodes: int | None = None
    low: float | None = None
    typical: float | None = None
    high: float | None = None

    @property
    def verdict(self) -> str | None:
        """Where the error lies beside the range, if there is one: within, above or below."""
        if self.low is None or self.high is None:
            return None
        if self.rms_error > self.high:
            return "above"
        return "below" if self.rms_error < self.low else "within"

    @property
    def range_text(self) -> str:
        return (
            number(None) if self.verdict is None else f"{number(self.low)} to {number(self.high)}"
        )

    def report(self) -> Report:
        compared = f"{plural(self.entries, 'value')} of {self.table}"
        facts = [("RMS error", f"{number(self.rms_error)}, over {compared}")]
        if self.verdict and self.episodes:
            after = plural(self.episodes, "episode")
            facts.append(("range", f"{self.range_text} for correct code after {after}"))
            facts.append(("verdict", _VERDICTS[self.verdict]))
        elif not self.episodes:
            facts.append(("range", "give --episodes to see what correct code gets"))
        facts += [("furthest", str(miss)) for miss in self.furthest]
        return Report(facts=facts, notes=self.notes)

    def as_dict(self) -> dict[str, Any]:
        lists = {"furthest": [miss._asdict() for miss in self.furthest], "notes": [*self.notes]}
        return asdict(self) | {"verdict": self.verdict} | lists

    def __repr__(self) -> str:
        text = f"RMS error {number(self.rms_error)} over {self.entries:,} of {self.table}'s entries"
        if self.verdict and self.episodes:
            after = plural(self.episodes, "episode")
            text += f", {self.verdict} the {self.range_text} of correct code after {after}"
        return "\n".join([text, *(f"Note: {note}" for note in self.notes)])


class _Sample(NamedTuple):
    """One table from each run of correct code, at the entries that its episodes can reach."""

    errors: np.ndarray  # (runs, entries) as if an entry that has no estimate held 0
    estimated: np.ndarray  # (runs, entries)
    rough: np.ndarray  # (entries,) where a run was too short to tell what the whole would give


class TrueValues:
    """A policy's values, as a prediction with no episodes yet describes them."""

    def __init__(self, prediction: Prediction, episodes: object = None) -> None:
        self.game: Game = prediction.game
        self.gamma = prediction.gamma
        self.episodes: int | None = (
            None if episodes is None else EPISODES.check("episodes", episodes)
        )
        self._prediction = prediction
        self._exact = {"V": prediction.flat_v.exact, "Q": prediction.flat_q.exact}
        self._reached = self._within_reach()

    def accuracy(self, numbers: GivenNumbers) -> Accuracy:
        values, notes = numbers.values, [*numbers.notes]
        kind = "V" if values.ndim == 1 else "Q"
        exact, reached = self._exact[kind], self._reached[kind]
        compared = numbers.given & reached
        # Where play never goes, 0 is what the table began with, and no estimate.
        others = numbers.given & np.isfinite(exact) & ~reached & (values != 0)
        if self.episodes is None:
            compared |= others
        elif others.any():
            notes.append(
                f"left out {plural(others.sum(), 'value')} where such episodes never go; if "
                "another policy played, name it as the behaviour"
            )
        if not compared.any():
            raise McplayError("It has no value for any state that the policy reaches.")
        if (np.abs(values[compared]) > LARGEST).any():
            raise McplayError(f"A value in it is infinite or beyond {LARGEST:g}.")

        errors = values[compared] - exact[compared]
        places = np.argwhere(compared)[np.argsort(-np.abs(errors), kind="stable")[:FURTHEST]]
        furthest = tuple(
            Miss(self._describe(*at), float(values[at]), float(exact[at]))
            for at in map(tuple, places.tolist())
            if abs(values[at] - exact[at]) > rounding.tie(self.game.table, exact[at])
        )
        expected, usual = reached, None
        if self.episodes is not None:
            sample, expected = self._samples[kind], reached.copy()
            expected[reached] = sample.estimated.all(axis=0)
            usual = _usual_errors(sample, compared[reached], rounding.unit(self.game.table))
            if usual is None:
                notes.append("there is no range, as correct code would take too long to sample")
        if (expected & ~compared).any():
            lacking = (reached & ~compared).sum()
            notes.append(f"it lacks {lacking:,} of the {reached.sum():,} values that play reaches")
        rms = math.sqrt(np.mean(errors**2))
        return Accuracy(kind, rms, len(errors), furthest, (*notes,), self.episodes, *(usual or ()))

    def _describe(self, state: int, action: int | None = None) -> str:
        where = self.game.describe(state)
        return where if action is None else f"{where}, {self.game.action_name(action)}"

    def _within_reach(self) -> dict[str, np.ndarray]:
        prediction, table = self._prediction, self.game.require_table("A true value")
        behavior, start = prediction.behavior[table.observed], table.start
        if prediction.start is not None:
            start = np.arange(table.n_states) == table.entries[prediction.start]
        states = np.zeros(self.game.observations.size, bool)
        states[table.observed[reachable(table, behavior, start[:, None] * behavior)]] = True
        reached = {"V": states, "Q": states[:, None] & (prediction.behavior > 0)}
        return {kind: where & np.isfinite(self._exact[kind]) for kind, where in reached.items()}

    @cached_property
    def _samples(self) -> dict[str, _Sample]:
        """Correct code's tables. The seeds are fixed, so that a whole class gets one range."""
        assert self.episodes is not None
        runs: dict[str, list[_Sample]] = {"V": [], "Q": []}
        work = 0
        for seed in range(MOST_RUNS):
            run = self._prediction.copy()
            run.rng = generator(2**32 + seed)  # far from any that a person would try
            while run.episodes < self.episodes and run.steps < STEPS_IN_A_RUN:
                run.advance(self.episodes)
            for kind, estimates in (("V", run.flat_v), ("Q", run.flat_q)):
                runs[kind].append(self._sample(kind, estimates, run.episodes / self.episodes))
            work += run.steps + 10 * self.game.legal.size
            if work > _WORK and seed + 1 >= LEAST_RUNS:
                break
        return {
            kind: _Sample(
                np.array([one.errors for one in some]),
                np.array([one.estimated for one in some]),
                np.mean([one.rough for one in some], axis=0) > 0.5,
            )
            for kind, some in runs.items()
        }

    def _sample(self, kind: str, estimates: Estimates, share: float) -> _Sample:
        """From a run that has played this `share` of the episodes."""
        reached = self._reached[kind]
        estimate, visited = estimates.estimate[reached], estimates.samples[reached] > 0
        # Once an average has a sound standard error, its error falls as 1/√n.
        errors = (np.nan_to_num(estimate) - self._exact[kind][reached]) * math.sqrt(share)
        settled = estimates.doubt[reached] == Doubt.NONE
        return _Sample(errors, visited, ~settled & (share < 1))


def _usual_errors(
    sample: _Sample, compared: np.ndarray, unit: float
) -> tuple[float, float, float] | None:
    """The low, typical and high RMS errors of correct code, on the same entries."""
    if (sample.rough & compared).any():
        return None
    # A whole table holds 0 where no episode went. One with gaps has nothing there.
    counted = compared & (sample.estimated | compared.all())
    counted[~counted.any(axis=1)] = compared
    rms = np.sqrt((sample.errors**2 * counted).sum(axis=1) / counted.sum(axis=1))
    margin = _SPREADS * rms.std(ddof=1) + 1e-6 * (unit + rms.mean())  # for single precision
    low, high = min(rms.mean() - margin, rms.min()), max(rms.mean() + margin, rms.max())
    return max(float(low), 0.0), float(np.median(rms)), float(high)


@dataclass(frozen=True)
class ValueGrade(ResultRow):
    """How near one input's numbers are to the truth."""

    game: Game | None = None
    gamma: float = 1.0
    accuracy: Accuracy | None = None

    columns = (
        *("path", "game", "gamma", "table", "entries", "rms_error", "episodes"),
        *("low", "typical", "high", "verdict", "furthest", "notes", "error"),
    )
    headings = ("name", "game", "table", "values", "RMS error", "correct code", "verdict")
    alignment = "<<<>>><"

    def found(self) -> dict[str, object]:
        assert self.game and self.accuracy
        return {"game": self.game.name, "gamma": self.gamma, **self.accuracy.as_dict()}

    def in_words(self) -> dict[str, list[str]]:
        return {"furthest": list(map(str, self.accuracy.furthest))} if self.accuracy else {}

    def summary(self) -> list[str]:
        found = self.accuracy
        assert self.game and found
        figures = f"{found.entries:,}", number(found.rms_error), found.range_text
        return [self.path, self.game.name, found.table, *figures, found.verdict or ""]

    def remarks(self) -> tuple[str, ...]:
        return self.accuracy.notes if self.accuracy else ()


def grade_values(
    name: str,
    truth: Callable[[Game], TrueValues],
    game: Game | None,
    folder: PathLike | None,
    hand_in: HandIn,
) -> ValueGrade:
    """Score a file, or a save by its name, against the `truth` for its game."""
    path = locate(name, None, folder)
    name = name if path == Path(name) else str(path)
    numbers = hand_in(path, game) or numbers_in(path, game)
    true = truth(numbers.game)
    return ValueGrade(name, numbers.game, true.gamma, true.accuracy(numbers))


def numbers_in(path: Path, game: Game | None) -> GivenNumbers:
    """With no `game`, it is the one that the file names, or else Blackjack."""
    opened = None
    with suppress(McplayError):  # state values are no table to play by
        opened = open_file(path, game)
    if opened is None:
        return read_numbers(path, game or get_game(USUAL_GAME))
    if isinstance(opened, ImportedTable):
        return read_numbers(path, opened.game)
    return numbers_of(opened)


def numbers_of(table: QTable) -> GivenNumbers:
    return GivenNumbers(table.game, np.where(table.visited[:, None], table.q, np.nan), ())
