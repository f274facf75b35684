"""What a lesson runs, and the numbers that it can ask of that.

docs/reference/lessons.md lists them.

An experiment depends on game, settings and seed alone, so it can always be repeated.
"""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from mcplay.api.side_by_side import new_predictions, racers
from mcplay.errors import McplayError, unknown
from mcplay.learning.settings import OPTIONS
from mcplay.lessons.passages import NumberName, RunNumbers
from mcplay.mdp.game import Game
from mcplay.mdp.outcomes import Event
from mcplay.mdp.policy import soften
from mcplay.runs.history import CHECKPOINTS
from mcplay.runs.prediction import Prediction
from mcplay.runs.run import Run
from mcplay.solver.exploring import optimal_way_while_exploring
from mcplay.solver.scoring import exact_value, expected_visits, times_per_episode
from mcplay.words import number


@dataclass(frozen=True)
class Measure:
    label: str
    now: Callable[[Any], float | None]
    at: Callable[[Any, int], float | None] | None = None  # for `name@episode`
    at_label: str = "after"


def as_shown(value: float | None) -> float | None:
    """Rounded as it is printed, so that no comparison contradicts the figures beside it."""
    if value is None or not math.isfinite(value):
        return None
    return float(number(float(value)).replace(",", ""))


def _gap(one: float | None, other: float | None) -> float | None:
    one, other = as_shown(one), as_shown(other)
    return None if one is None or other is None else abs(one - other)


def _value_at(run: Run, episode: int) -> float:
    curve = run.curve()
    return curve.value[curve.episodes == episode].item()


def _regret_at(run: Run, episode: int) -> float | None:
    return replace(run.score(), value=_value_at(run, episode)).regret


def _earned_at(run: Run, episode: int) -> float:
    curve = run.curve()
    return curve.reward[curve.episodes == episode].item()


def _length(run: Run) -> float | None:
    return expected_visits(run.game, run.policy)[0].sum() if run.score().finishes else None


def _tries(run: Run) -> np.ndarray:
    """How many returns each legal pair has learned from."""
    return run.counts[run.game.live][run.game.legal[run.game.live]]


def _exploring(run: Run) -> np.ndarray:
    """Its greedy policy with its random moves."""
    return soften(run.policy, run.epsilon or 0, run.game.legal)


def _best_exploring(run: Run) -> np.ndarray:
    """The optimal way with those random moves, and the best way back to it after one."""
    return optimal_way_while_exploring(run.game, run.epsilon or 0, run.score_gamma)


def _falls(run: Run, policy: np.ndarray) -> float:
    """In 100 episodes, on average."""
    return 100 * times_per_episode(run.game, policy, Event.FELL)


OF_A_RUN = {
    "episodes": Measure("Episodes played", lambda run: run.episodes),
    "steps": Measure("Steps taken in all", lambda run: run.steps),
    "epsilon": Measure("ε", lambda run: run.epsilon),
    "finishes": Measure("The policy finishes (1 is yes)", lambda run: run.score().finishes),
    "value": Measure("Value of the learned policy", lambda run: run.score().value, _value_at),
    "best": Measure("Value of optimal play", lambda run: run.score().optimal_value),
    "regret": Measure("Regret", lambda run: run.score().regret, _regret_at),
    "earns": Measure("Average return lately", lambda run: run.curve().reward[-1], _earned_at),
    "length": Measure("Steps of the learned policy", _length),
    "states": Measure("States", lambda run: len(run.game.live)),
    "wrong": Measure("States with a wrong choice", lambda run: len(run.table().wrong_cells())),
    "pairs": Measure("Pairs of state and action", lambda run: len(_tries(run))),
    "untried": Measure("Pairs never tried", lambda run: (_tries(run) == 0).sum()),
    "rarest": Measure("Tries of the rarest pair", lambda run: _tries(run).min()),
    "value_exploring": Measure(
        "Learned policy with ε: value",
        lambda run: exact_value(run.game, _exploring(run), run.score_gamma),
    ),
    "best_exploring": Measure(
        "Optimal play with ε: value",
        lambda run: exact_value(run.game, _best_exploring(run), run.score_gamma),
    ),
    "falls": Measure(
        "Learned policy with ε: falls in 100", lambda run: _falls(run, _exploring(run))
    ),
    "best_falls": Measure(
        "Optimal play with ε: falls in 100", lambda run: _falls(run, _best_exploring(run))
    ),
}


def _estimate_at(prediction: Prediction, episode: int) -> float:
    return dict(prediction.curve)[episode]


def _since(prediction: Prediction, episode: int) -> list[float]:
    """The estimates on the chart from that episode on."""
    curve = [*prediction.curve, (prediction.episodes, prediction.estimate)]
    return [v for at, v in curve if at >= episode and v is not None and math.isfinite(v)]


def _highest(prediction: Prediction, episode: int = 1) -> float | None:
    return max(_since(prediction, episode), default=None)


def _lowest(prediction: Prediction, episode: int = 1) -> float | None:
    return min(_since(prediction, episode), default=None)


def _behavior_exact(p: Prediction) -> float | None:
    return Prediction(p.game, p.behavior, gamma=p.gamma, start=p.start, max_steps=p.cap).exact


OF_A_PREDICTION = {
    "episodes": Measure("Episodes played", lambda p: p.episodes),
    "steps": Measure("Steps taken in all", lambda p: p.steps),
    "estimate": Measure("Estimate", lambda p: p.estimate, _estimate_at),
    "exact": Measure("Exact value", lambda p: p.exact),
    "error": Measure(
        "Error",
        lambda p: _gap(p.estimate, p.exact),
        lambda p, episode: _gap(_estimate_at(p, episode), p.exact),
    ),
    "standard_error": Measure("Standard error", lambda p: p.standard_error),
    "highest": Measure("Highest estimate", _highest, _highest, "from"),
    "lowest": Measure("Lowest estimate", _lowest, _lowest, "from"),
    "behavior_exact": Measure("Exact value of the policy that played", _behavior_exact),
}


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

    def heading_of(self, subject: str) -> str:
        """What to call the method or estimator that a lesson's file names so."""
        runs = (model for model in self._models if isinstance(model, Run))
        return next((run.label for run in runs if run.method == subject), subject)

    def with_seed(self, seed: int) -> Self:
        return replace(self, settings={**self.settings, "seed": seed % 2**64})

    def play(self) -> list[Any]:
        return [simulation.play(self.episodes) for simulation in self.begin()]

    def includes(self, simulation: Any) -> bool:
        return any(self._alike(simulation, model) for model in self._models)

    def is_played_by(self, simulations: Sequence[Any]) -> bool:
        """Whether these are this experiment, with any seed, and so what its text is about."""
        models = self._models
        return len(simulations) == len(models) and all(map(self._alike, simulations, models))

    def check(self, fact: NumberName) -> None:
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

    def label(self, fact: NumberName) -> str:
        measure = self.measures[fact.measure]
        if fact.episode is None:
            return measure.label
        return f"{measure.label} {measure.at_label} episode {fact.episode:,}"

    def numbers(self, facts: Iterable[NumberName], simulations: Sequence[Any]) -> RunNumbers:
        named = {"": simulations[0]} | {self.name_of(one): one for one in simulations}

        def measured(fact: NumberName) -> float | None:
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
        settings = replace(one.settings, seed=other.settings.seed)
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
