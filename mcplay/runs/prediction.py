"""Prediction: estimating a given policy's values from episodes, beside their exact values."""

import math
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from mcplay.errors import McplayError
from mcplay.learning.alias_table import alias_table_for
from mcplay.learning.kernel_inputs import Policy
from mcplay.learning.settings import ESTIMATOR, checked
from mcplay.learning.tallies import UPDATE, Estimator, Tallies, means
from mcplay.mdp.game import Game
from mcplay.mdp.outcomes import END
from mcplay.mdp.space import shaped
from mcplay.runs.environment_player import Choose, EnvironmentPlayer, chooser
from mcplay.runs.estimates import Doubt, Estimates, judge, judge_without_table
from mcplay.runs.exact_values import ExactValues, Variances, exact_variances
from mcplay.runs.history import next_checkpoint
from mcplay.runs.simulation import Simulation
from mcplay.runs.trace import Trace, prediction_trace
from mcplay.solver import evaluation, rounding
from mcplay.words import number, plural

_DEFAULT_EPISODES, _DEFAULT_STEPS = 500_000, 50_000_000
_LONGEST_CAP, _CAP_IF_ENDLESS, _CAP_IF_STEPPED = 200_000, 1_000, 10_000


class Point(NamedTuple):
    """The estimate of the start's value, after that many episodes."""

    episodes: int
    estimate: float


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
        self.visits: str = checked("visits", visits)
        self.start, self.exploring_starts = start, bool(exploring_starts)
        self.seed: int = checked("seed", seed)
        self.curve: list[Point] = []  # at checkpoints
        self._estimator = Estimator.named(self.estimator, self.target, self.gamma, self.visits)
        self._behaving = Policy.given(self.behavior)
        self._tallies = Tallies.empty(*game.shape)
        self._plan = _Plan(game, self.target, self.behavior, start, self.exploring_starts)
        cap = self._plan.usual_cap() if max_steps is None else checked("max_steps", max_steps)
        super().__init__(game, self.seed, cap)
        self._exact_values = self._new_exact_values() if game.table else None

    def __repr__(self) -> str:
        return f"Prediction({self.summary}, {plural(self.episodes, 'episode')})"

    def __iter__(self) -> Iterator[dict[str, Any]]:
        """A row for each state, as `pandas.DataFrame` takes them."""
        v, names = self.flat_v, ("estimate", "standard_error", "exact", "samples")
        for s in self.game.live.tolist():
            figures = {name: getattr(v, name)[s].item() for name in names}
            yield {"state": self.game.observations.native(s), **figures}

    @property
    def estimate(self) -> float | None:
        """None while no episode has any weight."""
        return _known(means(self._tallies.v[-1:]).item())

    @property
    def standard_error(self) -> float | None:
        """None where the sample does not support one; `unsupported` then says why."""
        return _known(self._judge_start()[0].item())

    @property
    def doubt(self) -> Doubt:
        return Doubt(self._judge_start()[1].item())

    @property
    def unsupported(self) -> str | None:
        """Why there is no standard error, or None if there is one."""
        return self.doubt.reason or None

    @property
    def exact(self) -> float | None:
        """None without an outcome table, or if at γ = 1 the policy may never finish."""
        return _known(self._exact_values.of_start) if self._exact_values else None

    @property
    def flat_v(self) -> Estimates:
        return self._estimates(self._tallies.v[:-1], self._variances().v, self._exact_tables()[0])

    @property
    def flat_q(self) -> Estimates:
        return self._estimates(self._tallies.q, self._variances().q, self._exact_tables()[1])

    @property
    def v(self) -> Estimates:
        """Indexed by Gymnasium's observation."""
        return self.flat_v.map(lambda array: shaped(array, self.game.observations))

    @property
    def q(self) -> Estimates:
        """Indexed by Gymnasium's observation, then action."""
        return self.flat_q.map(lambda a: shaped(a, self.game.observations, self.game.actions))

    @property
    def estimate_text(self) -> str:
        """The estimate with its standard error, or marked as having none."""
        if self.estimate is None:
            return number(None)
        if self.doubt == Doubt.NONE:
            return f"{number(self.estimate)} ± {number(self.standard_error)}"
        mark = "every time" if self.doubt == Doubt.ALL_EQUAL else "unsupported"
        return f"{number(self.estimate)} ({mark})"

    @property
    def summary(self) -> str:
        return f"estimate {self.estimate_text}, exact {number(self.exact)}"

    @property
    def notes(self) -> list[str]:
        """Reasons not to take the estimates at face value."""
        notes = [self.doubt.note] if self.episodes and self.doubt else []
        if self.cut:
            notes.append(self._note_on_cuts())
        if self.game.table and self.exact is None:
            notes.append("The policy may never finish, so it has no exact value at γ = 1.")
        return notes

    @cached_property
    def usual_episodes(self) -> int:
        """As many as take about a second."""
        if self.game.table is None:
            return 10_000
        table = self.game.table
        visits, _ = evaluation.visits(table, self.behavior[table.observed], self.game.time_limit)
        length = min(visits.sum(), self.cap)
        return min(_DEFAULT_EPISODES, 10 ** int(math.log10(_DEFAULT_STEPS / length)))

    def work_out_exact_values(self) -> None:
        """Do now, and once for all copies, what the first look at the estimates would do."""
        _ = self.exact, self._variances(), self._exact_tables()

    def copy(self) -> Self:
        twin = super().copy()
        twin._tallies, twin.curve = self._tallies.copy(), list(self.curve)
        return twin

    def step(self) -> Trace:
        """Play one more episode, and say what it did to V."""
        from mcplay.learning.kernels.prediction import evaluate_noting

        tallies, steps = self._tallies.copy(), self.steps
        self.play(1)
        notes = np.zeros(self.steps - steps, UPDATE)
        evaluate_noting(tallies, self._estimator, self._episode, notes)  # again, on the copy
        return prediction_trace(
            self.episodes, self.estimator, self._estimator, self._episode, notes
        )

    def share_exact_values(self, other: "Prediction") -> None:
        """Take them from a prediction that differs in its estimator alone, to save the work."""
        self._exact_values = other._exact_values

    def _judge_start(self) -> tuple[np.ndarray, np.ndarray]:
        error, doubt = self._judge(self._tallies.v[-1:], self._variances().start)
        bias = self._bias_of_the_cap()
        if doubt != Doubt.NO_WEIGHT and (bias == math.inf or bias > error / 2):
            return np.array([math.nan]), np.array([Doubt.CAPPED])
        return error, doubt

    def _bias_of_the_cap(self) -> float:
        """In the start's estimate. Infinite if episodes were cut and it is not known."""
        if self._exact_values and self._exact_values.timed and self.exact is not None:
            tie = rounding.tie(self.game.table, self.exact)
            return abs(rounding.beyond(self._exact_values.timed.start - self.exact, tie))
        loses_rewards = self.cap != self.game.time_limit and self.gamma**self.cap > 1e-9
        return math.inf if self.cut and loses_rewards else 0.0

    def _estimates(self, tally: np.ndarray, variance: np.ndarray, exact: np.ndarray) -> Estimates:
        error, doubt = self._judge(tally, variance)
        return Estimates(means(tally), error, exact, tally["samples"].copy(), doubt)

    def _judge(self, tally: np.ndarray, variance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if self.game.table:
            return judge(tally, variance)
        least, greatest = self._tallies.returns
        on_policy = np.array_equal(self.target, self.behavior)
        return judge_without_table(tally, on_policy, greatest - least)

    def _variances(self) -> Variances:
        if self._exact_values is None or (self.cut and not self._exact_values.timed):
            return Variances.full(self.game.shape, math.nan)
        return exact_variances(self._exact_values, self._estimator.stop, self._estimator.weighted)

    def _exact_tables(self) -> tuple[np.ndarray, np.ndarray]:
        if self._exact_values is None:
            return np.full(self.game.shape[0], math.nan), np.full(self.game.shape, math.nan)
        return self._exact_values.of_states(any_cut=self.cut > 0)

    def _note_on_cuts(self) -> str:
        cut = f"{self.cut:,} of {plural(self.episodes, 'episode')}"
        if self.cap == self.game.time_limit:
            note = f"{cut} ran into the time limit, so states met late had less time left."
        else:
            note = (
                f"{cut} were cut short by the cap of {self.cap:,} steps or by the game, which "
                "biases the estimates: their later rewards are missing."
            )
        if self._exact_values is None:
            return note
        if self._exact_values.timed:
            return f"{note} Each state's exact value allows for that."
        return f"{note} Exact values that allow for that would take too long to work out."

    def _new_exact_values(self) -> ExactValues:
        table = self.game.require_table("An exact value")
        return ExactValues(
            self.game,
            table,
            self.target[table.observed],
            self.behavior[table.observed],
            self.gamma,
            self._estimator.every_visit,
            self._plan.start_chances,
            self._plan.first_pairs,
            self._plan.explored,
            self.cap,
        )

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
            self._plan.start_state,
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
        kernels.evaluate_given(scratch, self._estimator, self._episode, 0, self.totals.copy())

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
            self.curve.append(Point(self.episodes, means(self._tallies.v[-1:]).item()))


class _Plan:
    """Where the episodes begin, what they reach, and when they are cut.

    It refuses a start that play never meets, and policies that could not give an estimate.
    """

    def __init__(
        self,
        game: Game,
        target: np.ndarray,
        behavior: np.ndarray,
        start: int | None,
        exploring_starts: bool,
    ) -> None:
        self._game, self._behavior, self._exploring_starts = game, behavior, exploring_starts
        self.start_state = END  # in the table; END for the game's own starts
        if start is not None or exploring_starts:
            table = game.require_table("Choosing where episodes start", "Use its own starts.")
            if start is not None and start not in table.entries:
                raise McplayError(f"Play in {game.name} is never at {game.describe(start)}.")
            self.start_state = END if start is None else table.entries[start]
        self._check_policies(target)

    @cached_property
    def start_chances(self) -> np.ndarray:
        """(states,) where the episodes that the start's estimate is about begin."""
        table = self._game.require_table("A start")
        if self.start_state == END:
            return table.start
        return (np.arange(table.n_states) == self.start_state).astype(np.float64)

    @cached_property
    def explored(self) -> np.ndarray:
        """(states,) the chance that an episode is an exploring start there."""
        table = self._game.require_table("A start")
        chances = np.zeros(table.n_states)
        if self._exploring_starts:
            chances[list(table.entries.values())] = 0.5 / len(table.entries)
        return chances

    @cached_property
    def first_pairs(self) -> np.ndarray:
        """(states, actions) the chance of each first pair, over all episodes."""
        table = self._game.require_table("A start")
        usual = self.start_chances[:, None] * self._behavior[table.observed]
        exploring = self.explored[:, None] * table.legal / table.legal.sum(axis=1, keepdims=True)
        return (1 - self.explored.sum()) * usual + exploring

    def usual_cap(self) -> int:
        table, time_limit = self._game.table, self._game.time_limit
        if table is None:
            return min(time_limit or _CAP_IF_STEPPED, _LONGEST_CAP)
        if steps := evaluation.horizon(table, time_limit):
            return min(steps, _LONGEST_CAP)
        endless = evaluation.may_never_finish(table, self._behavior[table.observed])
        return _CAP_IF_ENDLESS if endless[self._reachable].any() else _LONGEST_CAP

    @cached_property
    def _reachable(self) -> np.ndarray:
        table = self._game.require_table("A start")
        return evaluation.reachable(table, self._behavior[table.observed], self.first_pairs)

    def _check_policies(self, target: np.ndarray) -> None:
        game, behavior = self._game, self._behavior
        for name, policy in (("policy", target), ("behaviour policy", behavior)):
            for s, action in np.argwhere((policy > 0) & ~game.legal):
                raise McplayError(
                    f"In {game.describe(s)} the {name} chooses {game.action_name(action)}, "
                    "which is not allowed there."
                )
        met = np.unique(game.table.observed[self._reachable]) if game.table else game.live
        for row, action in np.argwhere((target[met] > 0) & (behavior[met] == 0)):
            raise McplayError(
                f"The behaviour policy does not cover the target: in {game.describe(met[row])} it "
                f"never chooses {game.action_name(action)}, which the target does. "
                "Give it some ε, or use random."
            )


def _known(value: float) -> float | None:
    return value if math.isfinite(value) else None
