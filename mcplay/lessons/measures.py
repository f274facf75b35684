"""The numbers that a lesson can ask of a run or a prediction. docs/lessons.md lists them."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mcplay.mdp.outcomes import Event
from mcplay.mdp.policy import soften
from mcplay.reports.run_report import times_per_episode
from mcplay.runs.prediction import Prediction
from mcplay.runs.run import Run
from mcplay.solver.optimum import solve
from mcplay.solver.scoring import exact_value, expected_visits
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


def _exploring(run: Run, policy: np.ndarray) -> np.ndarray:
    return soften(policy, run.epsilon or 0, run.game.legal)


def _value_exploring(run: Run, policy: np.ndarray) -> float | None:
    return exact_value(run.game, _exploring(run, policy), run.score_gamma)


def _falls(run: Run, policy: np.ndarray) -> float:
    """In 100 episodes of that policy with the run's random moves, on average."""
    return 100 * times_per_episode(run.game, _exploring(run, policy), Event.FELL)


def _best(run: Run) -> np.ndarray:
    return solve(run.game, run.score_gamma).policy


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
        "Learned policy with ε: value", lambda run: _value_exploring(run, run.policy)
    ),
    "best_exploring": Measure(
        "Optimal policy with ε: value", lambda run: _value_exploring(run, _best(run))
    ),
    "falls": Measure("Learned policy with ε: falls in 100", lambda run: _falls(run, run.policy)),
    "best_falls": Measure(
        "Optimal policy with ε: falls in 100", lambda run: _falls(run, _best(run))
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
