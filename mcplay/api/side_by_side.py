"""Several learners side by side: methods in a race, or estimators on the same episodes."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from mcplay.api.predicting import new_prediction
from mcplay.errors import McplayError
from mcplay.experiments.variants import check_used
from mcplay.learning.defaults import score_gamma_of
from mcplay.learning.methods import METHODS
from mcplay.learning.settings import ESTIMATORS
from mcplay.mdp.game import Game
from mcplay.own_code.loading import LearnerFile
from mcplay.own_code.named import checked_option, split_methods
from mcplay.own_code.process import LearnerProcess
from mcplay.runs.prediction import Prediction
from mcplay.runs.run import Run

MOST_RACERS = 4


@dataclass(frozen=True)
class Lineup:
    """Who races, on what, and for how long. A shared setting goes to each racer that has it."""

    game: Game
    methods: Sequence[str] = ()
    shared: Mapping[str, Any] = field(default_factory=dict)
    episodes: int | None = None
    learners: Sequence[str] = ()  # each a name, or a file and class, just as the person gave it

    def __post_init__(self) -> None:
        """A method that has no compiled form races as a learner."""
        methods, plain = split_methods(self.methods)
        object.__setattr__(self, "methods", tuple(dict.fromkeys(methods)))
        object.__setattr__(self, "learners", (*self.learners, *dict.fromkeys(plain)))

    def method_runs(self, taken: Collection[str] = ()) -> list[Run]:
        """A new run of each method. `taken` are the settings that the learners have."""
        methods = self.methods
        count = len(methods) + len(self.learners)
        if not 1 <= count <= MOST_RACERS:
            raise McplayError(f"A race is of 1 to {MOST_RACERS} methods or learners, not {count}.")
        given = {name: value for name, value in self.shared.items() if value is not False}
        check_used(given, methods, self.learners, taken)

        def run(method: str) -> Run:
            own = {name: value for name, value in given.items() if METHODS[method].has(name)}
            return Run.new(self.game, method=method, **own)

        return list(map(run, methods))

    def start_learners(self) -> list[LearnerProcess]:
        """Begin to load each learner's file, as it is now."""
        files = [LearnerFile.read(given) for given in self.learners]
        settings = {name: checked_option(name, value) for name, value in self.shared.items()}
        settings["score_gamma"] = score_gamma_of(settings)  # even for one that takes no γ itself
        return [LearnerProcess(self.game, file, settings) for file in files]

    def runs(self, loaded: Sequence[LearnerProcess] = ()) -> list[Run]:
        """The learners come first: they are the slowest, and so must set the pace."""
        ours = self.method_runs(taken_by(loaded))
        return [*(process.new_run() for process in loaded), *ours]

    def goal(self, runs: Sequence[Run]) -> int:
        return self.episodes or min(run.usual_episodes for run in runs)


def taken_by(loaded: Sequence[LearnerProcess]) -> list[str]:
    return [name for process in loaded for name in process.takes]


def racers(game: Game, methods: Sequence[str], **shared: Any) -> list[Run]:
    return Lineup(game, methods, shared).runs()


def new_predictions(game: Game, estimator: str = "weighted", **options: Any) -> list[Prediction]:
    """That estimator first, then each other one that would differ from it."""
    first = new_prediction(game, estimator=estimator, **options)
    if (first.behavior == first.target).all():
        return [first]
    twins = ("discount-aware", "discount-aware-weighted") if first.gamma == 1 else ()
    others = [name for name in ESTIMATORS if name != first.estimator and name not in twins]
    rest = [new_prediction(game, estimator=name, **options) for name in others]
    for prediction in rest:
        prediction.share_exact_values(first)
    return [first, *rest]
