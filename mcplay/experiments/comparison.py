"""Running a plan, and its result as tidy rows."""

import math
from collections.abc import Iterator
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from mcplay.errors import McplayError, reason
from mcplay.experiments import folder, plan_file
from mcplay.experiments.figures.slides import slide
from mcplay.experiments.plan import Plan
from mcplay.experiments.statistics import Mean
from mcplay.experiments.trial import Trial, run_trial
from mcplay.experiments.workers import WORKERS, Watch, run_jobs
from mcplay.files.places import PathLike
from mcplay.games.registry import BUILT_IN
from mcplay.learning.settings import Settings
from mcplay.solver.scoring import Score, optimal_value

Row = dict[str, Any]


@dataclass(repr=False)
class Comparison:
    """The finished runs of a plan. `summary` and `runs` go straight into a pandas DataFrame."""

    plan: Plan
    trials: list[list[Trial]]  # by variant, then by seed
    stopped_by: BaseException | None = None  # Ctrl+C, or what a run raised
    files: tuple[Path, ...] = ()

    def __repr__(self) -> str:
        return f"Comparison({self.plan.game.name!r}, {self.finished} of {self.plan.size} runs)"

    @property
    def finished(self) -> int:
        return sum(map(len, self.trials))

    @property
    def complete(self) -> bool:
        return self.finished == self.plan.size

    @cached_property
    def optimal_value(self) -> float | None:
        return optimal_value(self.plan.game)

    @cached_property
    def runs(self) -> list[Row]:
        """A row for each variant, seed and checkpoint."""
        return list(self.each_run())

    @cached_property
    def by_variant(self) -> list[list[Row]]:
        """For each variant with a finished run, a row for each checkpoint."""
        return [
            [
                self.plan.columns(variant)
                | {"episodes": episodes}
                | self._over_seeds(variant, trials, at)
                for at, episodes in enumerate(self.plan.checkpoints)
            ]
            for variant, trials in self._with_trials()
        ]

    @property
    def summary(self) -> list[Row]:
        """A row for each variant and checkpoint."""
        return [row for rows in self.by_variant for row in rows]

    @property
    def final(self) -> list[Row]:
        """A row for each variant, at the last checkpoint."""
        return [rows[-1] for rows in self.by_variant]

    def as_dict(self) -> dict[str, Any]:
        """All but `runs`, for JSON."""
        return plan_file.as_dict(self.plan) | {
            "complete": self.complete,
            "finished_runs": self.finished,
            "optimal_value": self.optimal_value,
            "summary": self.summary,
            "files": [str(path) for path in self.files],
        }

    def write(self, out: PathLike, *, force: bool = False) -> str | None:
        """Write the tables, settings and figure to a folder. Say why if there is no figure."""
        self._check_any()
        return folder.write(self, Path(out), force)

    def plot(self, out: PathLike, *, force: bool = False) -> None:
        """Draw the figure alone, as PNG, SVG or PDF."""
        self._check_any()
        with slide(Path(out), force) as figure:
            from mcplay.experiments.figures import compared

            compared.draw(figure, self)
        self.files += (Path(out),)

    def raise_failure(self) -> None:
        """Raise what went wrong in a run, if anything did. Ctrl+C is no failure."""
        if isinstance(self.stopped_by, Exception):
            kind = (
                "" if isinstance(self.stopped_by, McplayError) else type(self.stopped_by).__name__
            )
            cause = f"{kind}: {reason(self.stopped_by)}".removeprefix(": ")
            message = f"A run failed, with {self.finished:,} of {self.plan.size:,} done: {cause}."
            raise ComparisonError(message, self) from self.stopped_by

    def _check_any(self) -> None:
        if not self.finished:
            raise McplayError("No run has finished, so there is nothing to write.")

    def each_run(self) -> Iterator[Row]:
        checkpoints = self.plan.checkpoints
        for variant, trials in self._with_trials():
            columns = self.plan.columns(variant)
            for trial in trials:
                for at, episodes in enumerate(checkpoints):
                    score = self._score(trial.value[at])
                    yield columns | {
                        "seed": trial.seed,
                        "episodes": episodes,
                        "value": score.value,
                        "regret": score.regret,
                        "finishes": score.finishes,
                        "reward": float(trial.reward[at]),
                        "cut": float(trial.cut[at]),
                    }

    def _with_trials(self) -> Iterator[tuple[Settings, list[Trial]]]:
        return (pair for pair in zip(self.plan.variants, self.trials, strict=True) if pair[1])

    def _score(self, value: float) -> Score:
        return Score(float(value) if math.isfinite(value) else None, self.optimal_value)

    def _over_seeds(self, variant: Settings, trials: list[Trial], at: int) -> Row:
        values = np.array([trial.value[at] for trial in trials])
        finishing = values[np.isfinite(values)]
        best = self.optimal_value
        regrets = np.array([] if best is None else [self._score(v).regret for v in finishing])
        rewards = np.array([trial.reward[at] for trial in trials])
        cut = float(np.mean([trial.cut[at] for trial in trials]))
        ceiling = math.inf if best is None else best
        whole_episodes = not cut and not variant.how.chooses_starts
        return {
            "seeds": len(trials),
            **Mean.of(finishing, most=ceiling).columns("value"),
            # A run that never finishes has no value to average, but it has a rank: the last.
            "value_median": self._score(round(np.median(values), 10)).value,
            **Mean.of(regrets, least=0).columns("regret"),
            **Mean.of(rewards, most=ceiling if whole_episodes else math.inf).columns("reward"),
            "optimal": None if best is None else int((regrets == 0).sum()) / len(trials),
            "never_finish": (len(trials) - len(finishing)) / len(trials),
            "cut": cut,
        }


class ComparisonError(McplayError):
    """A comparison went wrong part way. `comparison` holds the runs that had finished."""

    def __init__(self, message: str, comparison: Comparison | None = None) -> None:
        super().__init__(message)
        self.comparison = comparison


def run_plan(
    plan: Plan,
    executor: Executor | None = None,
    workers: int | None = None,
    watch: Watch = lambda share: True,
) -> Comparison:
    """Play the runs. Whatever stops them, those that had finished are in the result."""
    if executor is not None and not callable(getattr(executor, "submit", None)):
        raise McplayError(f"executor must be a concurrent.futures.Executor, not {executor!r}.")
    if executor is not None and workers is not None:
        raise McplayError("Give workers or an executor, not both: an executor has its own workers.")
    if workers is not None:
        workers = WORKERS.check("workers", workers)
    elif plan.game.table is None:
        workers = 1  # stepping an environment holds the GIL, so more threads would only take turns
    # Another process can make a built-in game once, from its name, and keep it for all its runs.
    game = plan.game.name if plan.game.name in BUILT_IN else plan.game
    checkpoints = plan.checkpoints
    finished, stopped_by = run_jobs(
        [partial(run_trial, game, settings, checkpoints) for settings in plan.runs()],
        plan.episodes,
        executor,
        workers,
        watch,
    )
    trials: list[list[Trial]] = [[] for _ in plan.variants]
    for place, trial in finished.items():
        trials[place % len(trials)].append(trial)
    return Comparison(plan, trials, stopped_by)
