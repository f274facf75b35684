"""Comparisons over many seeds."""

import warnings
from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from typing import Any

from mcplay.api.progress import progress_bar
from mcplay.catalog import GameLike
from mcplay.errors import McplayError
from mcplay.experiments import folder
from mcplay.experiments.comparison import Comparison, ComparisonError, run_plan
from mcplay.experiments.plan import Plan, make_plan
from mcplay.experiments.workers import OnProgress
from mcplay.paths import PathLike, expanded


def compare(
    game: "GameLike | None" = None,
    methods: str | Iterable[str] | None = None,
    *,
    learner: Any = None,
    seeds: int | None = None,
    episodes: int | float | None = None,
    vary: Mapping[str, Any] | None = None,
    rerun: PathLike | None = None,
    workers: int | None = None,
    executor: Executor | None = None,
    out: PathLike | None = None,
    force: bool = False,
    progress: OnProgress | None = None,
    **settings: Any,
) -> Comparison:
    """Train each method with each value of the varied settings, over many seeds.

    `settings` are those of `train`, and a list varies one: `epsilon=[0, 0.01, 0.1]`. `rerun` is an
    earlier `out` folder. Runs go to `workers` threads or to any `executor`, with the same result.
    `learner` is a class, an object or "mine.py:Mine", or a list of them, to set beside the methods.
    `progress` is called with the share done. Ctrl+C returns the finished runs, with a warning.
    """
    plan = plan_for(
        game, rerun, learner, methods=methods, seeds=seeds, episodes=episodes, vary=vary, **settings
    )
    if out is not None:
        folder.check(expanded(out), force)
    with progress_bar(plan.title) as show:
        comparison = run_plan(plan, progress or show, executor, workers)
    try:
        if out is not None and comparison.finished and (why := comparison.write(out, force=force)):
            warnings.warn(why, stacklevel=2)
    except McplayError as error:
        raise ComparisonError(str(error), comparison) from None
    comparison.raise_failure()
    if not comparison.complete:
        warnings.warn(f"Interrupted: {comparison!r} is incomplete.", stacklevel=2)
    return comparison


def plan_for(game: "GameLike | None", rerun: PathLike | None, learner: Any, **chosen: Any) -> Plan:
    """The plan that `compare`'s arguments describe."""
    if rerun is None:
        if game is None:
            raise McplayError("Name a game, such as blackjack or cliff, or a comparison to rerun.")
        return make_plan(game, learner=learner, **chosen)
    if given := [name for name, value in chosen.items() if value is not None]:
        raise McplayError(f"A rerun takes everything from its file. Leave out {', '.join(given)}.")
    return folder.read_plan(expanded(rerun), game, learner)
