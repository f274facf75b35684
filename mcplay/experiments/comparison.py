"""Running a plan, and keeping its results."""

import contextlib
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mcplay.errors import McplayError, named
from mcplay.experiments import folder
from mcplay.experiments.figures.result import NoMatplotlibError, drawn
from mcplay.experiments.plan import Plan
from mcplay.experiments.results import MeasuredRun, Results, SentGame, measure_run
from mcplay.experiments.workers import WORKERS, OnProgress, run_tasks, run_tasks_here
from mcplay.paths import PathLike, expanded

if TYPE_CHECKING:
    from mcplay.experiments.figures.slides import Slide


@dataclass(repr=False)
class Comparison(Results):
    """A plan's results, with what stopped it and the files that it has been written to."""

    stopped_by: BaseException | None = None  # Ctrl+C, or what a run raised
    files: tuple[Path, ...] = ()

    def __repr__(self) -> str:
        return f"Comparison({self.plan.game.name!r}, {self.finished} of {self.plan.size} runs)"

    def as_dict(self) -> dict[str, Any]:
        """All but `runs`, for JSON."""
        return folder.plan_as_dict(self.plan) | {
            "complete": self.complete,
            "finished_runs": self.finished,
            "score_gamma": self.plan.score_gamma,
            "optimal_value": self.optimal_value,
            "summary": self.summary,
            "files": [str(path) for path in self.files],
        }

    def write(self, out: PathLike, *, force: bool = False) -> str | None:
        """Write the tables, settings and figure to a folder. Say why if there is no figure."""
        self._check_any()
        for path in folder.write_numbers(self, expanded(out), force):
            self.files += (path,)
        file = expanded(out) / folder.FIGURE
        try:
            self.plot(file, force=force)
        except NoMatplotlibError as error:
            if force:  # an earlier comparison's figure would pass for this one's
                with contextlib.suppress(OSError):
                    file.unlink()
            return f"The numbers are written, but not {file.name}. {error}"
        return None

    def plot(self, out: PathLike, *, force: bool = False) -> None:
        """Draw the figure alone, as PNG, SVG or PDF."""
        self._check_any()
        drawn(self._draw, expanded(out), force)
        self.files += (expanded(out),)

    @cached_property
    def figure(self) -> "Slide":
        """The same, as matplotlib's figure."""
        self._check_any()
        return drawn(self._draw)

    def _draw(self, figure: "Slide") -> None:
        from mcplay.experiments.figures import compared

        compared.draw(figure, self)

    def raise_failure(self) -> None:
        """Raise what went wrong in a run, if anything did. Ctrl+C is no failure."""
        if isinstance(self.stopped_by, Exception):
            cause = named(self.stopped_by)
            message = f"A run failed, with {self.finished:,} of {self.plan.size:,} done: {cause}."
            raise ComparisonError(message, self) from self.stopped_by

    def _check_any(self) -> None:
        if not self.finished:
            raise McplayError("No run has finished, so there is nothing to write.")


class ComparisonError(McplayError):
    """A comparison went wrong part way. `comparison` holds the runs that had finished."""

    def __init__(self, message: str, comparison: Comparison | None = None) -> None:
        super().__init__(message)
        self.comparison = comparison


def run_plan(
    plan: Plan,
    progress: OnProgress,
    executor: Executor | None = None,
    workers: int | None = None,
) -> Comparison:
    """Play the runs. Whatever stops them, those that had finished are in the result."""
    if executor is not None and hasattr(executor, "get_executor"):
        executor = executor.get_executor()  # a Dask client's own futures are of another kind
    if executor is not None and not callable(getattr(executor, "submit", None)):
        raise McplayError(f"executor must be a concurrent.futures.Executor, not {executor!r}.")
    if executor is not None and workers is not None:
        raise McplayError("Give workers or an executor, not both: an executor has its own workers.")
    # Plain Python holds the GIL, so threads would gain nothing, and could not be interrupted.
    here = plan.has_learners and executor is None and workers is None
    if workers is not None:
        workers = WORKERS.check("workers", workers)
    elif plan.game.table is None:
        workers = 1  # stepping an environment holds the GIL, so more threads would only take turns
    game, checkpoints = SentGame(plan.game), plan.checkpoints
    tasks = [partial(measure_run, game, variant, checkpoints) for variant in plan.runs()]
    if here:
        finished, stopped_by = run_tasks_here(tasks, plan.episodes, progress)
    else:
        finished, stopped_by = run_tasks(tasks, plan.episodes, progress, executor, workers)
    measured: list[list[MeasuredRun]] = [[] for _ in plan.variants]
    for place, run in finished.items():
        measured[place % len(measured)].append(run)
    return Comparison(plan, measured, stopped_by)
