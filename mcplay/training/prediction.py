"""Prediction: estimating a given policy's values from episodes, beside their exact values."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from mcplay.errors import McplayError
from mcplay.games.game import Game
from mcplay.games.space import shaped
from mcplay.games.table import END
from mcplay.learning.alias_table import alias_table_for
from mcplay.learning.kernel_inputs import Estimator, Policy, Tallies
from mcplay.learning.settings import ESTIMATOR, checked
from mcplay.solver import evaluation
from mcplay.training.environment_player import Choose, EnvironmentPlayer, chooser
from mcplay.training.history import next_checkpoint
from mcplay.training.simulation import Simulation
from mcplay.words import number, plural

_CAP, _CAP_IF_ENDLESS, _CAP_IF_STEPPED = 200_000, 1_000, 10_000
_DEFAULT_EPISODES, _DEFAULT_STEPS = 500_000, 50_000_000


@dataclass(frozen=True)
class Estimates:
    """Arrays of one shape, with NaN for what is not known."""

    estimate: np.ndarray
    standard_error: np.ndarray
    exact: np.ndarray
    samples: np.ndarray  # episodes that visited

    @classmethod
    def of(cls, tally: np.ndarray, exact: np.ndarray) -> "Estimates":
        """Σx / Σw, and its standard error as a ratio of sums over independent episodes."""
        with np.errstate(all="ignore"):
            mean = tally["x"] / tally["w"]
            squares = tally["xx"] - 2 * mean * tally["xw"] + mean**2 * tally["ww"]
            effective = tally["w"] ** 2 / tally["ww"]  # how many equal weights would do as well
            error = np.sqrt(np.maximum(squares, 0) * effective / (effective - 1)) / tally["w"]
        return cls(mean, np.where(effective > 1.5, error, np.nan), exact, tally["samples"].copy())

    def map(self, function: Callable[[np.ndarray], np.ndarray]) -> "Estimates":
        return Estimates(*map(function, vars(self).values()))


class Prediction(Simulation):
    """`estimate`, `standard_error` and `exact` are of the start; `v` and `q` are of everything."""

    def __init__(
        self,
        game: Game,
        target: np.ndarray,
        behavior: np.ndarray | None = None,
        *,
        estimator: str = "weighted",
        gamma: float = 1.0,
        visits: str = "first",
        start: int | None = None,
        exploring_starts: bool = False,
        seed: int = 0,
        max_steps: int | None = None,
    ) -> None:
        self.game = game
        self.target = np.array(target, np.float64, order="C")
        self.behavior = (
            self.target if behavior is None else np.array(behavior, np.float64, order="C")
        )
        self.estimator: str = ESTIMATOR.check("estimator", estimator)
        self.gamma: float = checked("gamma", gamma)
        self.start, self.exploring_starts = start, bool(exploring_starts)
        self.seed: int = checked("seed", seed)
        self.curve: list[tuple[int, float]] = []  # episodes and the estimate, at checkpoints
        self._estimator = Estimator.named(
            self.estimator, self.target, self.gamma, checked("visits", visits)
        )
        self._behaving = Policy.given(self.behavior)
        self._tallies = Tallies.empty(*game.shape)
        self._start_state = END
        if start is not None or exploring_starts:
            table = game.require_table("Choosing where episodes start", "Use its own starts.")
            if start is not None and start not in table.entries:
                raise McplayError(f"Play in {game.name} is never at {game.describe(start)}.")
            self._start_state = END if start is None else table.entries[start]
        self._check_coverage()
        cap = self._usual_cap() if max_steps is None else checked("max_steps", max_steps)
        super().__init__(game, self.seed, cap)

    def __repr__(self) -> str:
        return f"Prediction({self.summary}, {plural(self.episodes, 'episode')})"

    @property
    def estimate(self) -> float | None:
        """None while no episode has any weight."""
        return _known(self._of_start().estimate)

    @property
    def standard_error(self) -> float | None:
        return _known(self._of_start().standard_error)

    @property
    def exact(self) -> float | None:
        """None without an outcome table, or if at γ = 1 the policy may never finish."""
        return _known(self._truth[0])

    @property
    def flat_v(self) -> Estimates:
        return Estimates.of(self._tallies.v[:-1], self._truth[1])

    @property
    def flat_q(self) -> Estimates:
        return Estimates.of(self._tallies.q, self._truth[2])

    @property
    def v(self) -> Estimates:
        """Indexed by Gymnasium's observation."""
        return self.flat_v.map(lambda array: shaped(array, self.game.observations))

    @property
    def q(self) -> Estimates:
        """Indexed by Gymnasium's observation, then action."""
        return self.flat_q.map(lambda a: shaped(a, self.game.observations, self.game.actions))

    @property
    def summary(self) -> str:
        estimate, error, exact = map(number, (self.estimate, self.standard_error, self.exact))
        return f"estimate {estimate} ± {error}, exact {exact}"

    @property
    def notes(self) -> list[str]:
        """Reasons not to take the estimates at face value."""
        notes = []
        cut = f"{self.cut:,} of {plural(self.episodes, 'episode')}"
        if self.cut and self.cap == self.game.time_limit:
            notes.append(
                f"{cut} ran into the time limit. The start's estimate allows for it, but later "
                "states had less time left, which biases theirs."
            )
        elif self.cut:
            notes.append(
                f"{cut} were cut short by the cap of {self.cap:,} steps or by the game, which "
                "biases the estimates: their later rewards are missing."
            )
        if self.game.table and self.exact is None:
            notes.append("The policy may never finish, so it has no exact value at γ = 1.")
        if self.episodes and self.estimate is None:
            notes.append("No episode followed the target policy to the end, so none has weight.")
        elif self.estimate is not None and self.exact is not None and not self.cut:
            miss = abs(self.estimate - self.exact) - 1e-6 * (1 + abs(self.exact))
            if miss > 4 * (self.standard_error or 0) and self.episodes >= 100:
                notes.append(
                    "The estimate is further off than its standard error suggests: it hangs on "
                    "rare episodes. Play more, or behave more like the target."
                )
        return notes

    @property
    def default_episodes(self) -> int:
        """As many as take about a second."""
        if self.game.table is None:
            return 10_000
        table = self.game.table
        visits, _ = evaluation.visits(table, self.behavior[table.observed], self.game.time_limit)
        length = min(visits.sum(), self.cap)
        return min(_DEFAULT_EPISODES, 10 ** int(math.log10(_DEFAULT_STEPS / length)))

    def copy(self) -> Self:
        twin = super().copy()
        twin._tallies = Tallies(*(array.copy() for array in self._tallies))
        twin.curve = list(self.curve)
        return twin

    def _of_start(self) -> Estimates:
        return Estimates.of(self._tallies.v[-1:], np.array(math.nan))

    @cached_property
    def _start_chances(self) -> np.ndarray:
        """(states,) where the episodes that `estimate` is about begin."""
        table = self.game.require_table("A start")
        if self.start is None:
            return table.start
        return (np.arange(table.n_states) == self._start_state).astype(np.float64)

    @cached_property
    def _first_pairs(self) -> np.ndarray:
        """(states, actions) the chance of each first pair, over all episodes."""
        table = self.game.require_table("A start")
        first = self._start_chances[:, None] * self.behavior[table.observed]
        if self.exploring_starts:
            first[list(table.entries.values())] += 1 / len(table.entries) / table.n_actions
        return first / first.sum()

    @cached_property
    def _reachable(self) -> np.ndarray:
        table = self.game.require_table("A start")
        return evaluation.reachable(table, self.behavior[table.observed], self._first_pairs)

    @cached_property
    def _truth(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Exact values of the start, of each observation and of each pair."""
        table, n = self.game.table, self.game.observations.size
        if table is None:
            return np.array(math.nan), np.full(n, math.nan), np.full(self.game.shape, math.nan)
        steps, target = evaluation.horizon(table, self.game.time_limit), self.target[table.observed]
        later = evaluation.state_values(table, target, self.gamma, steps and steps - 1)
        q = evaluation.action_values(table, later, self.gamma)
        v = (target * np.where(target > 0, q, 0)).sum(axis=1)
        # States that look alike share an estimate, in proportion to how often each is met.
        met, _ = evaluation.visits(table, self.behavior[table.observed], steps, self._first_pairs)
        begins = self._start_chances > 0
        start, v, q = (
            np.where(np.isfinite(values), values, math.nan).round(10)
            for values in (
                self._start_chances[begins] @ v[begins],
                evaluation.by_observation(table, n, v, met.sum(axis=1)),
                evaluation.by_observation(table, n, q, met),
            )
        )
        return start, v, q

    def _check_coverage(self) -> None:
        table = self.game.table
        met = np.unique(table.observed[self._reachable]) if table else self.game.live
        for row, action in np.argwhere((self.target[met] > 0) & (self.behavior[met] == 0)):
            raise McplayError(
                "The behaviour policy does not cover the target: in "
                f"{self.game.describe(met[row])} it never chooses {self.game.action_name(action)}, "
                "which the target does. Give it some ε, or use random."
            )

    def _usual_cap(self) -> int:
        table = self.game.table
        if table is None:
            return min(self.game.time_limit or _CAP_IF_STEPPED, _CAP)
        if steps := evaluation.horizon(table, self.game.time_limit):
            return min(steps, _CAP)
        endless = evaluation.may_never_finish(table, self.behavior[table.observed])
        return _CAP_IF_ENDLESS if endless[self._reachable].any() else _CAP

    @property
    def _kernel(self) -> str:
        return "predict" if self.game.table else "evaluate_given"

    def _play_compiled(self, until_episode: int, until_step: int) -> None:
        from mcplay.learning import kernels

        assert self.game.table is not None
        kernels.predict(
            alias_table_for(self.game.table),
            self._behaving,
            self._tallies,
            self._estimator,
            self._start_state,
            self.exploring_starts,
            self.rng,
            self._episode,
            self.totals,
            until_episode,
            until_step,
        )

    def _compile_for_stepping(self) -> None:
        from mcplay.learning import kernels

        scratch = Tallies.empty(0, 0)
        kernels.evaluate_given(scratch, self._estimator, self._episode, 0, np.zeros(4))

    def _stepped_player(self, stepper: EnvironmentPlayer) -> Callable[[], None]:
        from mcplay import compiling
        from mcplay.learning import kernels

        play = stepper.player(self._episode, self._choose)
        given = self._tallies, self._estimator, self._episode
        evaluate = compiling.bound(kernels.evaluate_given, *given, 0, self.totals)
        return lambda: evaluate(*given, play(), self.totals)

    @cached_property
    def _choose(self) -> Choose:
        return chooser(self._behaving)

    def _record(self) -> None:
        noted = self.curve[-1][0] if self.curve else 0
        if noted < self.episodes == next_checkpoint(self.episodes - 1):
            x, w = self._tallies.v[-1].item()[:2]
            self.curve.append((self.episodes, x / w if w else math.nan))


def _known(value: np.ndarray) -> float | None:
    return value.item() if math.isfinite(value.item()) else None
