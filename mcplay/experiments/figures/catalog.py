"""From a figure's name to its numbers and its file."""

import dataclasses
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mcplay.errors import McplayError, unknown
from mcplay.experiments import examples, run_data
from mcplay.experiments.figures import slides
from mcplay.experiments.figures.names import COMPUTED, OF_A_SAVE
from mcplay.experiments.plan import SEEDS
from mcplay.experiments.trajectories import trajectories_of
from mcplay.experiments.workers import Watch
from mcplay.learning.settings import EPISODES, checked
from mcplay.training.finished_table import Learned

_EPISODES = dataclasses.replace(EPISODES, low=100)
_SEEDS = dataclasses.replace(SEEDS, high=10_000)

_COMPUTE = {
    "5.1": examples.stick_20_values,
    "5.2": examples.learned_blackjack,
    "5.3": examples.sampling_errors,
    "5.4": examples.infinite_variance,
    "cliff": examples.cliff_walkers,
    "agents": examples.three_agents,
}
_READ = {
    "policy": run_data.policy_of,
    "values": run_data.values_of,
    "trajectories": trajectories_of,
    "curve": run_data.curve_of,
}


@dataclass(frozen=True)
class Picture:
    """A figure's numbers, and the file that it was drawn in if there is one."""

    name: str
    path: Path | None
    data: run_data.Data = dataclasses.field(repr=False)


def known_name(given: object) -> str:
    name = str(given).strip().lower()
    if name not in COMPUTED and name not in OF_A_SAVE:
        raise unknown("figure", given, [*COMPUTED, *OF_A_SAVE])
    return name


def computed(
    name: str, path: Path | None, force: bool, seed: Any, episodes: Any, seeds: Any, watch: Watch
) -> Picture:
    usual = COMPUTED[name]
    if seeds is not None and usual.seeds is None:
        raise McplayError(f"Figure {name} shows one run, so it takes a seed but not seeds.")
    size = {
        "seed": checked("seed", 0 if seed is None else seed),
        "episodes": _EPISODES.check("episodes", usual.episodes if episodes is None else episodes),
        "seeds": _SEEDS.check("seeds", (usual.seeds or 1) if seeds is None else seeds),
    }
    if path:
        slides.check(path, force)
    data = size | _COMPUTE[name](examples.Sample(**size, watch=watch))
    if path:
        with slides.slide(path, force) as figure:
            from mcplay.experiments.figures import book

            book.DRAW[name](figure, data)
    return Picture(name, path, data)


def of_a_save(name: str, path: Path | None, force: bool, run: Learned, title: str) -> Picture:
    data = _READ[name](run)
    if path:
        with slides.slide(path, force) as figure:
            from mcplay.experiments.figures import of_a_run

            of_a_run.DRAW[name](figure, data, run, title)
    return Picture(name, path, data)
