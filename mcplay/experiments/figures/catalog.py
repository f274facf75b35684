"""From a figure's name to its numbers and its file."""

import dataclasses
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mcplay.errors import McplayError, unknown
from mcplay.experiments import examples, run_data, value_data
from mcplay.experiments.figures import slides
from mcplay.experiments.figures.names import COMPUTED, OF_A_SAVE
from mcplay.experiments.plan import SEEDS
from mcplay.experiments.trajectories import trajectories_of
from mcplay.experiments.workers import Watch
from mcplay.learning.settings import EPISODES, checked
from mcplay.training.finished_table import Learned
from mcplay.training.prediction import Prediction

if TYPE_CHECKING:
    from mcplay.experiments.figures.slide_figure import Slide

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


@dataclass
class Picture:
    """A figure's numbers, its drawing, and the file that it was written to if there is one."""

    name: str
    data: run_data.Data = dataclasses.field(repr=False)
    draw: Callable[["Slide"], None] = dataclasses.field(repr=False, compare=False)
    path: Path | None = None

    @cached_property
    def figure(self) -> "Slide":
        """matplotlib's figure. It is drawn when first asked for, so `data` needs no matplotlib."""
        with slides.slide(None) as figure:
            self.draw(figure)
        return figure

    def written(self, path: Path | None, force: bool) -> "Picture":
        if path is not None:
            with slides.slide(path, force) as figure:
                self.draw(figure)
            self.figure, self.path = figure, path
        return self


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
    return Picture(name, data, partial(_draw_computed, name, data)).written(path, force)


def of_a_run(name: str, run: Learned, title: str) -> Picture:
    data = _READ[name](run)
    return Picture(name, data, partial(_draw_run, name, data, run.copy(), title))  # it may learn on


def of_values(values: value_data.StateValues) -> Picture:
    return Picture("values", values.data, partial(_draw_values, values))


def of_an_estimate(prediction: Prediction) -> Picture:
    data, about = value_data.curve_of(prediction), f"{prediction.game.name}: {prediction.summary}."
    return Picture("curve", data, partial(_draw_estimate, data, about))


# These import matplotlib, which only drawing needs.


def _draw_computed(name: str, data: run_data.Data, figure: "Slide") -> None:
    from mcplay.experiments.figures import book

    book.DRAW[name](figure, data)


def _draw_run(name: str, data: run_data.Data, run: Learned, title: str, figure: "Slide") -> None:
    from mcplay.experiments.figures import of_a_run

    of_a_run.DRAW[name](figure, data, run, title)


def _draw_values(values: value_data.StateValues, figure: "Slide") -> None:
    from mcplay.experiments.figures import of_values

    of_values.values(figure, values)


def _draw_estimate(data: run_data.Data, about: str, figure: "Slide") -> None:
    from mcplay.experiments.figures import of_values

    of_values.curve(figure, data, about)
