"""What stepping through an episode shows and says: one script for control, one for prediction."""

from collections.abc import Sequence
from typing import Any, Protocol

from mcplay.mdp.game import Game
from mcplay.reports import commentary, prediction_commentary
from mcplay.reports.commentary import finely
from mcplay.reports.prediction_commentary import value
from mcplay.runs.prediction_trace import PredictionStep, PredictionTrace
from mcplay.runs.trace import EpisodeTrace, Step
from mcplay.words import compact, number


class Script(Protocol):
    learner: str
    caveat: str = ""  # to be said before the first step
    updates: Sequence[Any]  # the steps that were learned from, in that order
    columns: dict[str, int]  # and their widths, after those of the play itself

    def cells(self, step: Any) -> dict[str, str]:
        """By column, for a step that has been learned from."""

    def played(self, step: Any) -> str: ...

    def learned(self, step: Any) -> str: ...


class ControlScript(Script):
    def __init__(self, game: Game, trace: EpisodeTrace) -> None:
        self._game, self._trace = game, trace
        self.learner, self.updates = trace.settings.label, trace.updates
        self.caveat = commentary.about_stretches(trace.settings)
        method = trace.settings.how
        if method.one_step:
            self.columns = {"target": 9}
        elif method.weighs_returns:
            self.columns = {"t": 4, "action": -6, "G": 8, "first": 6, "W": 6, "C": 6}
        else:
            self.columns = {"G": 8, "first": 7, "C": 7}
        self.columns |= {"old Q": 9, "new Q": 9}

    def cells(self, step: Step) -> dict[str, str]:
        return {
            "G": number(step.G),
            "target": number(step.G),
            "first": "yes" if step.first_visit else "no",
            "W": _weight(step.W),
            "C": _weight(step.C),
            "old Q": finely(step.before),
            "new Q": finely(step.after) if step.updated else "same",
        }

    def played(self, step: Step) -> str:
        return commentary.played(self._game, self._trace, step)

    def learned(self, step: Step) -> str:
        return commentary.learned(self._game, self._trace, step)


class PredictionScript(Script):
    def __init__(self, game: Game, trace: PredictionTrace) -> None:
        self._game, self._trace = game, trace
        self.learner = trace.estimator if trace.off_policy else "prediction"
        self.updates = trace.steps[::-1]
        self.columns = {"t": 4, "G": 8, "first": 6}
        if trace.off_policy:
            self.columns["W"] = 8
        self.columns |= {"old V": 10, "new V": 10}

    def cells(self, step: PredictionStep) -> dict[str, str]:
        counted = step.first_visit or self._trace.how.every_visit
        return {
            "G": number(step.G),
            "first": "yes" if step.first_visit else "no",
            "W": _weight(step.W),
            "old V": value(step.before),
            "new V": value(step.after) if counted else "same",
        }

    def played(self, step: PredictionStep) -> str:
        return prediction_commentary.played(self._game, self._trace, step)

    def learned(self, step: PredictionStep) -> str:
        return prediction_commentary.learned(self._trace, step)


def _weight(weight: float) -> str:
    return compact(weight) if weight < 1e14 else f"{weight:.0e}".replace("+", "")
