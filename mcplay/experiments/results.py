"""The finished runs of a comparison, as tidy rows."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from mcplay.experiments.plan import Plan
from mcplay.experiments.trial import Trial
from mcplay.experiments.variants import chooses_starts
from mcplay.solver.optimum import solution_if_any
from mcplay.solver.scoring import Score
from mcplay.statistics import Mean

Row = dict[str, Any]


@dataclass(repr=False)
class Results:
    """`summary` and `runs` go straight into a pandas DataFrame. So does this, as its summary."""

    plan: Plan
    trials: list[list[Trial]]  # by variant, then by seed

    def __iter__(self) -> Iterator[Row]:
        return iter(self.summary)

    @property
    def any_discounts(self) -> bool:
        """Whether the discounted returns say anything that the rewards do not."""
        curves = (trial.curve for some in self.trials for trial in some)
        return not all(np.allclose(one.discounted, one.reward, 1e-9, 0) for one in curves)

    @property
    def any_chooses_starts(self) -> bool:
        """If so, the variants' training rewards do not compare."""
        return any(chooses_starts(self.plan.variants[place]) for place in self.places)

    @property
    def only_predicts(self) -> bool:
        """If no variant seeks a policy, the RMS error is all that tells them apart."""
        return all(self.trials[place][0].predicts for place in self.places)

    @property
    def errors_of(self) -> dict[str, list[str]]:
        """Each thing that an RMS error here measures, with the methods for which it does."""
        found: dict[str, list[str]] = {}
        for place in self.places:
            methods = found.setdefault(self.trials[place][0].error_of, [])
            if self.plan.variants[place].method not in methods:
                methods.append(self.plan.variants[place].method)
        return found

    @property
    def finished(self) -> int:
        return sum(map(len, self.trials))

    @property
    def complete(self) -> bool:
        return self.finished == self.plan.size

    @property
    def places(self) -> list[int]:
        """Of the variants that have a finished run."""
        return [place for place, trials in enumerate(self.trials) if trials]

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
        if self.plan.score_gamma is None:
            return " at each variant's own γ"
        return f" at γ = {self.plan.score_gamma:g}" if self.plan.score_gamma < 1 else ""

    @cached_property
    def runs(self) -> list[Row]:
        """A row for each variant, seed and checkpoint."""
        return list(self.each_run())

    @cached_property
    def by_variant(self) -> list[list[Row]]:
        """For each variant with a finished run, a row for each checkpoint."""
        return [
            [
                self.plan.columns(place) | {"episodes": episodes} | self._over_seeds(place, at)
                for at, episodes in enumerate(self.plan.checkpoints)
            ]
            for place in self.places
        ]

    @property
    def summary(self) -> list[Row]:
        """A row for each variant and checkpoint."""
        return [row for rows in self.by_variant for row in rows]

    @property
    def final(self) -> list[Row]:
        """A row for each variant, at the last checkpoint."""
        return [rows[-1] for rows in self.by_variant]

    def each_run(self) -> Iterator[Row]:
        for place in self.places:
            columns = self.plan.columns(place)
            for trial in self.trials[place]:
                for point, plain in zip(trial.curve, trial.undiscounted, strict=True):
                    score = self._score(place, point["value"])
                    row = columns | {
                        "seed": trial.seed,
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

    def _over_seeds(self, place: int, at: int) -> Row:
        variant, trials = self.plan.variants[place], self.trials[place]
        values, rewards, cuts, discounted = (
            np.array([getattr(trial.curve, name)[at] for trial in trials])
            for name in ("value", "reward", "cut", "discounted")
        )
        plain = np.array([trial.undiscounted[at] for trial in trials])
        finite, best = values[np.isfinite(values)], self._perfect[variant.score_gamma].value
        regrets = np.array([] if best is None else [self._score(place, v).regret for v in finite])
        ceiling = math.inf if best is None else best
        bounds_rewards = variant.score_gamma == 1 and not cuts.any() and not chooses_starts(variant)
        row = {
            "seeds": len(trials),
            **Mean.of(finite, most=ceiling).columns("value"),
            # A run that never finishes has no value to average, but it has a rank: the last.
            "value_median": _finite(float(f"{np.median(values):.12g}")),
            **Mean.of(regrets, least=0).columns("regret"),
            **Mean.of(rewards, most=ceiling if bounds_rewards else math.inf).columns("reward"),
            "optimal": None if best is None else int((regrets == 0).sum()) / len(trials),
            "never_finish": None if np.isnan(plain).any() else float(np.isinf(plain).mean()),
            "cut": float(cuts.mean()),
            **Mean.of(discounted).columns("discounted"),
        }
        if self.at_gamma:
            row |= Mean.of(plain[np.isfinite(plain)]).columns("undiscounted")
        errors = np.array([trial.curve.rms_error[at] for trial in trials])
        row |= Mean.of(errors[np.isfinite(errors)], least=0).columns("rms_error")
        return row | {"rms_error_of": trials[0].error_of if np.isfinite(errors).any() else None}


def _finite(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None
