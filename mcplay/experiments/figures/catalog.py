"""From a figure's name to its numbers and its file."""

import dataclasses
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mcplay.errors import McplayError, unknown
from mcplay.experiments.figures import book_data, slides
from mcplay.experiments.figures.data import (
    Data,
    StateValues,
    curve_of,
    estimates_of,
    policy_of,
    trajectories_of,
    values_of,
)
from mcplay.experiments.figures.names import COMPUTED, OF_A_SAVE
from mcplay.experiments.plan import SEEDS
from mcplay.experiments.workers import Watch
from mcplay.learning.settings import EPISODES, checked
from mcplay.runs.prediction import Prediction
from mcplay.runs.q_table import QTable

if TYPE_CHECKING:
    from mcplay.experiments.figures.slide_figure import Slide

_EPISODES = dataclasses.replace(EPISODES, low=100)
_SEEDS = dataclasses.replace(SEEDS, high=10_000)

_COMPUTE = {
    "5.1": book_data.stick_20_values,
    "5.2": book_data.learned_blackjack,
    "5.3": book_data.sampling_errors,
    "5.4": book_data.infinite_variance,
    "6.2": book_data.random_walk,
    "cliff": book_data.cliff_walkers,
    "agents": book_data.three_agents,
}
_READ = {
    "policy": policy_of,
    "values": values_of,
    "trajectories": trajectories_of,
    "curve": curve_of,
}


@dataclass
class Picture:
    """A figure's numbers, its drawing, and the file that it was written to if there is one."""

    name: str
    data: Data = dataclasses.field(repr=False)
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
    data = size | _COMPUTE[name](book_data.Sample(**size, watch=watch))
    return Picture(name, data, partial(_draw_computed, name, data)).written(path, force)


def of_table(name: str, table: QTable, title: str) -> Picture:
    data = _READ[name](table)
    return Picture(name, data, partial(_draw_run, name, data, table, title))


def of_values(values: StateValues) -> Picture:
    return Picture("values", values.data, partial(_draw_values, values))


def of_an_estimate(prediction: Prediction) -> Picture:
    data, about = estimates_of(prediction), f"{prediction.game.name}: {prediction.summary}."
    return Picture("curve", data, partial(_draw_estimate, data, about))


# These import matplotlib, which only drawing needs.


def _draw_computed(name: str, data: Data, figure: "Slide") -> None:
    from mcplay.experiments.figures import book

    book.DRAW[name](figure, data)


def _draw_run(name: str, data: Data, table: QTable, title: str, figure: "Slide") -> None:
    from mcplay.experiments.figures import learned

    learned.DRAW[name](figure, data, table, title)


def _draw_values(values: StateValues, figure: "Slide") -> None:
    from mcplay.experiments.figures import learned

    learned.state_values(figure, values)


def _draw_estimate(data: Data, about: str, figure: "Slide") -> None:
    from mcplay.experiments.figures import learned

    learned.estimates(figure, data, about)
