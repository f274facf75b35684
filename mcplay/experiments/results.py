"""What a comparison finds: each run measured at its checkpoints, and all of them as tidy rows."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from typing import Any

import cloudpickle
import numpy as np

from mcplay.catalog import get_game
from mcplay.experiments.plan import Plan, tenfolds
from mcplay.experiments.variants import Variant, chooses_starts, new_run
from mcplay.experiments.workers import TaskControl
from mcplay.games.registry import BUILT_IN
from mcplay.gym.p_table import as_played
from mcplay.mdp.game import Game
from mcplay.reports.report import at_gamma
from mcplay.runs.history import Curve
from mcplay.runs.run import Run
from mcplay.solver.optimum import solution_if_any
from mcplay.solver.scoring import Score, exact_value
from mcplay.solver.statistics import Mean

DataRow = dict[str, Any]
"""A line of runs.csv or summary.csv."""


@dataclass(frozen=True)
class MeasuredRun:
    seed: int
    curve: Curve  # at the plan's checkpoints
    undiscounted: np.ndarray  # as the curve's `value`, but at γ = 1
    error_of: str  # what the curve's `rms_error` measures
    predicts: bool  # whether its learner values a given policy, and seeks no better one


@dataclass
class SentGame:
    """A game on its way to a worker, which may be in another process."""

    game: Game

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpack, (self._packed,)

    @cached_property
    def _packed(self) -> bytes:
        # A built-in game is quicker made than sent. Unlike pickle, cloudpickle sends the code of a
        # class that was defined in a notebook, which no other process can import.
        recipe = self.game.recipe
        return cloudpickle.dumps(recipe if recipe and recipe.source in BUILT_IN else self.game)


@lru_cache(maxsize=1)  # so that a worker keeps one game for all its runs
def _unpack(packed: bytes) -> SentGame:
    sent = cloudpickle.loads(packed)
    return SentGame(sent if isinstance(sent, Game) else get_game(sent.source, **sent.options))


def measure_run(
    sent: SentGame, variant: Variant, checkpoints: Sequence[int], control: TaskControl
) -> MeasuredRun:
    """This is what a worker does."""
    run = new_run(sent.game, variant)
    points, undiscounted = [], []
    scored, values = None, (math.nan, math.nan)
    for episodes in checkpoints:
        control.play(run, episodes)
        if not run.game.table and episodes not in tenfolds(checkpoints[-1]):
            scored, values = None, (math.nan, math.nan)  # a sampled score costs many episodes
        elif scored is None or (run.actions != scored).any():  # scoring holds the GIL
            scored, values = run.actions, _values(run)
        points.append(np.append(run.totals, [values[0], run.rms_error()]))
        undiscounted.append(values[1])
    if run.game.table:
        as_played(run.game, run.policy).require_table("An exact value")
    curve, measure = run.history.curve_through(points), run.history.measure
    return MeasuredRun(variant.seed, curve, np.array(undiscounted), measure.about, measure.predicts)


def _values(run: Run) -> tuple[float, float]:
    """The greedy policy's at the run's `score_gamma`, and at 1. -inf if it may never finish."""
    if run.game.table:
        value = exact_value(run.game, run.policy, run.score_gamma)
        plain = exact_value(run.game, run.policy) if run.score_gamma < 1 else value
    else:
        score = run.score()
        value, plain = score.value, (score.undiscounted or score).value
    return -math.inf if value is None else value, -math.inf if plain is None else plain


@dataclass(repr=False)
class Results:
    """`summary` and `runs` go straight into a pandas DataFrame. So does this, as its summary."""

    plan: Plan
    measured: list[list[MeasuredRun]]  # by variant, then by seed

    def __iter__(self) -> Iterator[DataRow]:
        return iter(self.summary)

    @property
    def any_discounts(self) -> bool:
        """Whether the discounted returns say anything that the rewards do not."""
        curves = (run.curve for some in self.measured for run in some)
        return not all(np.allclose(one.discounted, one.reward, 1e-9, 0) for one in curves)

    @property
    def only_predicts(self) -> bool:
        """If no variant seeks a policy, the RMS error is all that tells them apart."""
        return all(self.measured[place][0].predicts for place in self.places)

    @property
    def errors_of(self) -> dict[str, list[str]]:
        """Each thing that an RMS error here measures, with the methods for which it does."""
        found: dict[str, list[str]] = {}
        for place in self.places:
            methods = found.setdefault(self.measured[place][0].error_of, [])
            if self.plan.variants[place].method not in methods:
                methods.append(self.plan.variants[place].method)
        return found

    @property
    def reward_remark(self) -> str:
        """What follows "reward" where the variants' training rewards do not compare."""
        variants = (self.plan.variants[place] for place in self.places)
        return ", from each method's own starts" if any(map(chooses_starts, variants)) else ""

    @property
    def finished(self) -> int:
        return sum(map(len, self.measured))

    @property
    def complete(self) -> bool:
        return self.finished == self.plan.size

    @property
    def places(self) -> list[int]:
        """Of the variants that have a finished run."""
        return [place for place, measured in enumerate(self.measured) if measured]

    @property
    def solved(self) -> bool:
        """Whether there is an optimum to take regrets from."""
        return any(best.finishes for best in self._perfect.values())

    @property
    def optimal_value(self) -> float | None:
        """None if it is not known, or if each variant is scored at its own γ."""
        gamma = self.plan.score_gamma
        return None if gamma is None else self._perfect[gamma].value

    @property
    def at_gamma(self) -> str:
        """What follows "value" or "regret" to say their discount, if they have one."""
        gamma = self.plan.score_gamma
        return " at each variant's own γ" if gamma is None else at_gamma(gamma)

    @cached_property
    def runs(self) -> list[DataRow]:
        """A row for each variant, seed and checkpoint."""
        return list(self.each_run())

    @cached_property
    def by_variant(self) -> list[list[DataRow]]:
        """For each variant with a finished run, a row for each checkpoint."""
        return [
            [
                self.plan.columns(place) | {"episodes": episodes} | self._over_seeds(place, at)
                for at, episodes in enumerate(self.plan.checkpoints)
            ]
            for place in self.places
        ]

    @property
    def summary(self) -> list[DataRow]:
        """A row for each variant and checkpoint."""
        return [row for rows in self.by_variant for row in rows]

    @property
    def final(self) -> list[DataRow]:
        """A row for each variant, at the last checkpoint."""
        return [rows[-1] for rows in self.by_variant]

    def each_run(self) -> Iterator[DataRow]:
        for place in self.places:
            columns = self.plan.columns(place)
            for run in self.measured[place]:
                for point, plain in zip(run.curve, run.undiscounted, strict=True):
                    score = self._score(place, point["value"])
                    row = columns | {
                        "seed": run.seed,
                        "episodes": point["episodes"],
                        "value": score.value,
                        "regret": score.regret,
                        "finishes": None if math.isnan(plain) else math.isfinite(plain),
                        "reward": point["reward"],
                        "cut": point["cut"],
                        "discounted": point["discounted"],
                    }
                    row |= {"undiscounted": _finite(plain)} if self.at_gamma else {}
                    yield row | {"rms_error": _finite(point["rms_error"])}

    @cached_property
    def _perfect(self) -> dict[float, Score]:
        """Optimal play's score, at each γ that a variant is scored at. Its value may be unknown."""
        scores = {}
        for gamma in {variant.score_gamma for variant in self.plan.variants}:
            scores[gamma] = Score(None, None)
            if best := solution_if_any(self.plan.game, gamma):
                scores[gamma] = Score(best.value, best.value, tie=best.tie)
        return scores

    def _score(self, place: int, value: float) -> Score:
        return replace(self._perfect[self.plan.variants[place].score_gamma], value=_finite(value))

    def _over_seeds(self, place: int, at: int) -> DataRow:
        variant, measured = self.plan.variants[place], self.measured[place]
        values, rewards, cuts, discounted = (
            np.array([getattr(run.curve, name)[at] for run in measured])
            for name in ("value", "reward", "cut", "discounted")
        )
        plain = np.array([run.undiscounted[at] for run in measured])
        finite, best = values[np.isfinite(values)], self._perfect[variant.score_gamma].value
        regrets = np.array([] if best is None else [self._score(place, v).regret for v in finite])
        ceiling = math.inf if best is None else best
        bounds_rewards = variant.score_gamma == 1 and not cuts.any() and not chooses_starts(variant)
        mean = partial(Mean.of, table=self.plan.game.table)
        row = {
            "seeds": len(measured),
            **mean(finite, most=ceiling).columns("value"),
            # A run that never finishes has no value to average, but it has a rank: the last.
            "value_median": _finite(float(f"{np.median(values):.12g}")),
            **mean(regrets, least=0).columns("regret"),
            **mean(rewards, most=ceiling if bounds_rewards else math.inf).columns("reward"),
            "optimal": None if best is None else int((regrets == 0).sum()) / len(measured),
            "never_finish": None if np.isnan(plain).any() else float(np.isinf(plain).mean()),
            "cut": float(cuts.mean()),
            **mean(discounted).columns("discounted"),
        }
        if self.at_gamma:
            row |= mean(plain[np.isfinite(plain)]).columns("undiscounted")
        errors = np.array([run.curve.rms_error[at] for run in measured])
        row |= mean(errors[np.isfinite(errors)], least=0).columns("rms_error")
        return row | {"rms_error_of": measured[0].error_of if np.isfinite(errors).any() else None}


def _finite(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None
