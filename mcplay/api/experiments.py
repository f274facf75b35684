"""Comparisons over many seeds, and figures."""

import warnings
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Executor
from pathlib import Path
from typing import Any

from mcplay.api.agent import Agent, load
from mcplay.errors import McplayError
from mcplay.experiments import folder, plan_file
from mcplay.experiments.comparison import Comparison, ComparisonError, run_plan
from mcplay.experiments.figures import catalog
from mcplay.experiments.figures.names import OF_A_SAVE
from mcplay.experiments.plan import Plan, make_plan
from mcplay.experiments.workers import Watch
from mcplay.files.places import PathLike
from mcplay.games.catalog import GameLike

Progress = Callable[[float], object]


def compare(
    game: "GameLike | None" = None,
    methods: str | Iterable[str] | None = None,
    *,
    seeds: int | None = None,
    episodes: int | float | None = None,
    vary: Mapping[str, Any] | None = None,
    rerun: PathLike | None = None,
    workers: int | None = None,
    executor: Executor | None = None,
    out: PathLike | None = None,
    force: bool = False,
    progress: Progress | None = None,
    **settings: Any,
) -> Comparison:
    """Train each method with each value of the varied settings, over many seeds.

    `settings` are those of `train`, and a list varies one: `epsilon=[0, 0.01, 0.1]`. `rerun` is an
    earlier `out` folder. Runs go to `workers` threads or to any `executor`, with the same result.
    `progress` is called with the share done. Ctrl+C returns the finished runs, with a warning.
    """
    plan = plan_for(
        game, rerun, methods=methods, seeds=seeds, episodes=episodes, vary=vary, **settings
    )
    if out is not None:
        folder.check(Path(out), force)
    comparison = run_plan(plan, executor, workers, _watch(progress))
    try:
        if out is not None and comparison.finished and (why := comparison.write(out, force=force)):
            warnings.warn(why, stacklevel=2)
    except McplayError as error:
        raise ComparisonError(str(error), comparison) from None
    comparison.raise_failure()
    if not comparison.complete:
        warnings.warn(f"Interrupted: {comparison!r} is incomplete.", stacklevel=2)
    return comparison


def plan_for(game: "GameLike | None", rerun: PathLike | None, **chosen: Any) -> Plan:
    """The plan that `compare`'s arguments describe."""
    if rerun is None:
        if game is None:
            raise McplayError("Name a game, such as blackjack or cliff, or a comparison to rerun.")
        return make_plan(game, **chosen)
    if given := [name for name, value in chosen.items() if value is not None]:
        raise McplayError(f"A rerun takes everything from its file. Leave out {', '.join(given)}.")
    return plan_file.read(Path(rerun), game)


def figure(
    name: str,
    out: PathLike | None = None,
    *,
    save: Agent | PathLike | None = None,
    seed: int | None = None,
    episodes: int | float | None = None,
    seeds: int | None = None,
    force: bool = False,
    saves: PathLike | None = None,
    progress: Progress | None = None,
) -> catalog.Picture:
    """Draw a figure in `out`, a .png, .svg or .pdf file. The result's `data` has its numbers.

    5.1, 5.2, 5.3, 5.4, cliff and agents are computed afresh; policy, values and curve are of a
    `save` or an agent. Without `out` nothing is drawn, and matplotlib is not needed.
    """
    name, path = catalog.known_name(name), None if out is None else Path(out)
    if name not in OF_A_SAVE:
        if save is not None:
            raise McplayError(f"Figure {name} takes no save. {', '.join(OF_A_SAVE)} do.")
        return catalog.computed(name, path, force, seed, episodes, seeds, _watch(progress))
    if save is None:
        raise McplayError(f"Say which save to draw the {name} of.")
    if (seed, episodes, seeds) != (None, None, None):
        raise McplayError("A save is drawn as it is, so leave out seed, seeds and episodes.")
    agent = save if isinstance(save, Agent) else load(save, saves=saves)
    title = agent.origin.path.stem if agent.origin else ""
    return catalog.of_a_save(name, path, force, agent.run, title)


def _watch(progress: Progress | None) -> Watch:
    def watch(share: float) -> bool:
        if progress:
            progress(share)
        return True

    return watch
