"""What a lesson runs. It depends on game, settings and seed alone, so it can always be repeated."""

import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from mcplay.api.side_by_side import new_predictions, racers
from mcplay.errors import McplayError, unknown
from mcplay.learning.settings import OPTIONS
from mcplay.lessons.measures import OF_A_PREDICTION, OF_A_RUN, Measure, as_shown
from mcplay.lessons.passages import Fact, Numbers
from mcplay.mdp.game import Game
from mcplay.runs.history import CHECKPOINTS
from mcplay.runs.prediction import Prediction
from mcplay.runs.run import Run


@dataclass(frozen=True, eq=False)
class Experiment:
    screen: str
    game: Game
    episodes: int
    settings: Mapping[str, Any]  # with the seed
    methods: tuple[str, ...] = ()

    measures: ClassVar[Mapping[str, Measure]]

    def begin(self) -> list[Any]:
        """Its simulations, with no episodes yet."""
        raise NotImplementedError

    def name_of(self, simulation: Any) -> str:
        raise NotImplementedError

    def seed_of(self, simulation: Any) -> int:
        raise NotImplementedError

    def _alike(self, one: Any, other: Any) -> bool:
        """Whether they differ in nothing but their seeds and how far they have come."""
        raise NotImplementedError

    @property
    def seed(self) -> int:
        return self.settings["seed"]

    @cached_property
    def _models(self) -> list[Any]:
        return self.begin()

    @property
    def run_labels(self) -> list[str]:
        """What its runs are called. A prediction has no such name."""
        return [model.label for model in self._models if isinstance(model, Run)]

    def with_seed(self, seed: int) -> Self:
        return dataclasses.replace(self, settings={**self.settings, "seed": seed % 2**64})

    def play(self) -> list[Any]:
        return [simulation.play(self.episodes) for simulation in self.begin()]

    def includes(self, simulation: Any) -> bool:
        return any(self._alike(simulation, model) for model in self._models)

    def is_played_by(self, simulations: Sequence[Any]) -> bool:
        """Whether these are this experiment, with any seed, and so what its text is about."""
        models = self._models
        return len(simulations) == len(models) and all(map(self._alike, simulations, models))

    def check(self, fact: Fact) -> None:
        names = [self.name_of(model) for model in self._models]
        if fact.subject and fact.subject not in names:
            raise unknown("method or estimator", fact.subject, names)
        if fact.measure not in self.measures:
            raise unknown("number", fact.measure, self.measures)
        if fact.episode is None:
            return
        if self.measures[fact.measure].at is None:
            raise McplayError(f"{fact.measure} is known only at the end, so it takes no @.")
        kept = [episode for episode in CHECKPOINTS if episode <= self.episodes]
        if fact.episode not in kept:
            nearest = min(kept, key=lambda episode: abs(episode - (fact.episode or 0)))
            raise McplayError(
                f"The run keeps no numbers for episode {fact.episode}. The nearest is @{nearest}."
            )

    def label(self, fact: Fact) -> str:
        measure = self.measures[fact.measure]
        if fact.episode is None:
            return measure.label
        return f"{measure.label} {measure.at_label} episode {fact.episode:,}"

    def numbers(self, facts: Iterable[Fact], simulations: Sequence[Any]) -> Numbers:
        named = {"": simulations[0]} | {self.name_of(one): one for one in simulations}

        def measured(fact: Fact) -> float | None:
            measure, simulation = self.measures[fact.measure], named[fact.subject]
            if measure.at and fact.episode:
                return measure.at(simulation, fact.episode)
            return measure.now(simulation)

        return {fact: as_shown(measured(fact)) for fact in set(facts)}


class Learning(Experiment):
    """One method to watch, or several in a race."""

    measures = OF_A_RUN
    SETTINGS = tuple(name for name in OPTIONS if name != "method")

    def begin(self) -> list[Run]:
        return racers(self.game, self.methods, **self.settings)

    def name_of(self, simulation: Run) -> str:
        return simulation.method

    def seed_of(self, simulation: Run) -> int:
        return simulation.settings.seed

    def _alike(self, one: Run, other: Run) -> bool:
        settings = dataclasses.replace(one.settings, seed=other.settings.seed)
        unchanged = settings == other.settings and not one.epsilon_changes
        return one.game is other.game and one.method == other.method and unchanged


class Predicting(Experiment):
    measures = OF_A_PREDICTION
    SETTINGS = (
        *("policy", "behavior", "estimator", "start", "exploring_starts", "epsilon"),
        *("behavior_epsilon", "gamma", "visits", "seed", "max_steps"),
    )

    def begin(self) -> list[Prediction]:
        return new_predictions(self.game, **self.settings)

    def name_of(self, simulation: Prediction) -> str:
        return simulation.estimator

    def seed_of(self, simulation: Prediction) -> int:
        return simulation.seed

    def _alike(self, one: Prediction, other: Prediction) -> bool:
        names = ["target", "behavior", "estimator", "gamma", "visits", "cap"]
        names += ["start", "exploring_starts"]
        same = (np.array_equal(getattr(one, name), getattr(other, name)) for name in names)
        return one.game is other.game and all(same)
