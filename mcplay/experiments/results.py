"""The finished runs of a comparison, as tidy rows."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from mcplay.experiments.own_variants import Variant, chooses_starts
from mcplay.experiments.plan import Plan
from mcplay.experiments.trial import Trial
from mcplay.solver.scoring import Score, optimal_value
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
        trials = (trial for some in self.trials for trial in some)
        return not all(np.allclose(trial.discounted, trial.reward, 1e-9, 0) for trial in trials)

    @property
    def any_chooses_starts(self) -> bool:
        """If so, the variants' training rewards do not compare."""
        return any(chooses_starts(variant) for variant, _ in self._with_trials())

    @property
    def finished(self) -> int:
        return sum(map(len, self.trials))

    @property
    def complete(self) -> bool:
        return self.finished == self.plan.size

    @cached_property
    def optimal_value(self) -> float | None:
        return optimal_value(self.plan.game)

    @cached_property
    def runs(self) -> list[Row]:
        """A row for each variant, seed and checkpoint."""
        return list(self.each_run())

    @cached_property
    def by_variant(self) -> list[list[Row]]:
        """For each variant with a finished run, a row for each checkpoint."""
        return [
            [
                self.plan.columns(variant)
                | {"episodes": episodes}
                | self._over_seeds(variant, trials, at)
                for at, episodes in enumerate(self.plan.checkpoints)
            ]
            for variant, trials in self._with_trials()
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
        checkpoints = self.plan.checkpoints
        for variant, trials in self._with_trials():
            columns = self.plan.columns(variant)
            for trial in trials:
                for at, episodes in enumerate(checkpoints):
                    score = self._score(trial.value[at])
                    yield columns | {
                        "seed": trial.seed,
                        "episodes": episodes,
                        "value": score.value,
                        "regret": score.regret,
                        "finishes": score.finishes,
                        "reward": float(trial.reward[at]),
                        "cut": float(trial.cut[at]),
                        "discounted": float(trial.discounted[at]),
                    }

    def _with_trials(self) -> Iterator[tuple[Variant, list[Trial]]]:
        return (pair for pair in zip(self.plan.variants, self.trials, strict=True) if pair[1])

    def _score(self, value: float) -> Score:
        return Score(float(value) if math.isfinite(value) else None, self.optimal_value)

    def _over_seeds(self, variant: Variant, trials: list[Trial], at: int) -> Row:
        values = np.array([trial.value[at] for trial in trials])
        finishing = values[np.isfinite(values)]
        best = self.optimal_value
        regrets = np.array([] if best is None else [self._score(v).regret for v in finishing])
        rewards = np.array([trial.reward[at] for trial in trials])
        cut = float(np.mean([trial.cut[at] for trial in trials]))
        ceiling = math.inf if best is None else best
        whole_episodes = not cut and not chooses_starts(variant)
        return {
            "seeds": len(trials),
            **Mean.of(finishing, most=ceiling).columns("value"),
            # A run that never finishes has no value to average, but it has a rank: the last.
            "value_median": self._score(round(np.median(values), 10)).value,
            **Mean.of(regrets, least=0).columns("regret"),
            **Mean.of(rewards, most=ceiling if whole_episodes else math.inf).columns("reward"),
            "optimal": None if best is None else int((regrets == 0).sum()) / len(trials),
            "never_finish": (len(trials) - len(finishing)) / len(trials),
            "cut": cut,
            **Mean.of(np.array([trial.discounted[at] for trial in trials])).columns("discounted"),
        }
