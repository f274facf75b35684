"""A run: one agent learning one game."""

import dataclasses
import math
from collections.abc import Callable
from functools import partial
from typing import Any, Self

import numpy as np

from mcplay.errors import McplayError
from mcplay.games import policy
from mcplay.games.game import Game
from mcplay.learning import kernel_inputs as inputs
from mcplay.learning.alias_table import alias_table_for
from mcplay.learning.defaults import settings_for
from mcplay.learning.kernel_inputs import ActionValues, Focus, KernelSettings
from mcplay.learning.methods import Starts
from mcplay.learning.settings import Settings
from mcplay.solver.scoring import Score, exact_score
from mcplay.training.environment_player import EnvironmentPlayer, sampled_score
from mcplay.training.history import Curve, History
from mcplay.training.simulation import Simulation
from mcplay.training.trace import EpisodeTrace, empty_trace


class Run(Simulation):
    """Arrays here are flat: (observations, actions). Only playing episodes loads numba."""

    def __init__(self, game: Game, settings: Settings) -> None:
        super().__init__(game, settings.seed, settings.max_steps)
        if settings.how.chooses_starts:
            game.require_table(f"The method {settings.method}")
        self.settings = settings
        self.learner = ActionValues.knowing(np.full(game.shape, settings.initial_q), game.legal)
        focused = settings.how.starts == Starts.FOCUSED
        sizes = (game.observations.size, len(game.live)) if focused else (0, 0)
        self.focus = Focus.empty(*sizes, game.actions.size)
        self.history = History(game)
        self.epsilon_changes: list[tuple[int, float, float]] = []  # episode, ε before, ε after
        self.imported_from: str | None = None
        self.known_score: Score | None = None
        self._trace = inputs.NO_TRACE
        self._last_length = 0

    @classmethod
    def new(cls, game: Game, **chosen: Any) -> "Run":
        """A run with the game's default settings, except for those `chosen`."""
        return cls(game, settings_for(game, **chosen))

    @classmethod
    def imported(cls, game: Game, q: np.ndarray, source: str) -> "Run":
        """Someone's finished table, to be shown, scored and played against."""
        run = cls(game, Settings())
        run.learner, run.imported_from = (
            ActionValues.knowing(q.reshape(game.shape), game.legal),
            source,
        )
        return run

    @property
    def method(self) -> str:
        return "imported" if self.imported_from is not None else self.settings.method

    @property
    def q(self) -> np.ndarray:
        return self.learner.pairs["q"]

    @property
    def counts(self) -> np.ndarray:
        return self.learner.pairs["n"]

    @property
    def actions(self) -> np.ndarray:
        """(observations,) the greedy action, the lowest among equals."""
        return inputs.greedy_actions(self.learner.greedy)

    @property
    def policy(self) -> np.ndarray:
        return policy.deterministic(self.actions, self.game.actions.size)

    @property
    def visited(self) -> np.ndarray:
        """(observations,) whether the table says anything there."""
        if self.imported_from is not None:
            return np.ones(self.game.observations.size, dtype=bool)
        return self.counts.sum(axis=1) > 0

    @property
    def standard_errors(self) -> np.ndarray:
        """Of each Q, as if its returns were independent. NaN until there are two of them."""
        variance, share = self.learner.pairs["variance"], self.learner.pairs["share"]
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.where(self.counts > 1, np.sqrt(variance * share / (1 - share)), np.nan)

    @property
    def epsilon(self) -> float | None:
        """ε for the next episode, for a method that has one."""
        if self.imported_from is not None or not self.settings.how.explores:
            return None
        return inputs.epsilon_at(KernelSettings.of(self.settings), self.episodes)

    def change_epsilon(self, epsilon: float) -> None:
        """From now on explore with this constant ε."""
        before = self.epsilon
        if before is None:
            raise McplayError(f"{self.method} has no ε to change.")
        self.settings = dataclasses.replace(
            self.settings, epsilon=epsilon, epsilon_half_life=0, epsilon_floor=0
        )
        if self.epsilon_changes and self.epsilon_changes[-1][0] == self.episodes:
            before = self.epsilon_changes.pop()[1]
        if before != self.settings.epsilon:
            self.epsilon_changes.append((self.episodes, before, self.settings.epsilon))

    def score(self) -> Score:
        """The greedy policy's: exact if the game has a table, else sampled."""
        if self.known_score is None:
            self.known_score = (
                exact_score(self.game, self.policy)
                if self.game.table
                else sampled_score(self.game, self.policy, self.settings.seed + self.steps)
            )
        return self.known_score

    def curve(self) -> Curve:
        value = self.score().value if self.game.table else math.nan
        return self.history.curve(self.totals, -math.inf if value is None else value)

    def step(self) -> EpisodeTrace:
        """Play the next episode, just as it would have been played, and say what happened."""
        self._trace = empty_trace(self.cap)
        try:
            self.play(1)
            return EpisodeTrace.read(
                self.episodes, self.settings, self._episode, self._last_length, self._trace
            )
        finally:
            self._trace = inputs.NO_TRACE

    def check_trainable(self) -> None:
        if self.imported_from is not None:
            raise McplayError("An imported table has no counts to learn on from. Train a new one.")

    def prepare(self) -> None:
        self.check_trainable()
        super().prepare()

    def copy(self) -> Self:
        twin = super().copy()
        twin.learner = ActionValues(*(array.copy() for array in self.learner))
        twin.focus = Focus(*(array.copy() for array in self.focus))
        twin.history, twin.epsilon_changes = self.history.copy(), list(self.epsilon_changes)
        return twin

    @property
    def _kernel(self) -> str:
        return "train" if self.game.table else "learn_given"

    def _play_compiled(self, until_episode: int, until_step: int) -> None:
        from mcplay.learning import kernels

        assert self.game.table is not None
        rule = KernelSettings.of(self.settings)
        if not self.game.table.has_cycles:
            rule = rule._replace(every_visit=True)  # the same thing here, with less to track
        self._last_length = kernels.train(
            alias_table_for(self.game.table),
            self.learner,
            self.focus,
            rule,
            self.rng,
            self._episode,
            self.totals,
            until_episode,
            until_step,
            self._trace,
        )

    def _compile_for_stepping(self) -> None:
        from mcplay.learning import kernels

        rule = KernelSettings.of(Settings())
        kernels.epsilon_greedy(0.0, 1, 0, 0)
        kernels.learn_given(
            self.learner, rule, self._episode, self.totals, inputs.NO_TRACE, False, 0
        )

    def _stepped_player(self, stepper: EnvironmentPlayer) -> Callable[[], None]:
        from mcplay import compiling
        from mcplay.learning import kernels

        learner, episode, totals, trace = self.learner, self._episode, self.totals, self._trace
        rule = KernelSettings.of(self.settings)
        given = learner, rule, episode, totals, trace
        learn = partial(compiling.bound(kernels.learn_given, *given, False, 0), *given)
        epsilon_greedy = compiling.bound(kernels.epsilon_greedy, 0.0, 0, 0, 0)
        greedy, n_actions, epsilon = learner.greedy.data, self.game.actions.size, rule.epsilon

        def choose(s: int, luck: int) -> tuple[int, float]:
            return epsilon_greedy(epsilon, n_actions, greedy[s], luck)

        play = stepper.player(episode, choose, partial(learn, False) if rule.one_step else None)

        def play_one() -> None:
            nonlocal epsilon
            if rule.epsilon_half_life:
                epsilon = inputs.epsilon_at(rule, self.episodes)
            self._last_length = play()
            learn(True, self._last_length)

        return play_one

    def _record(self) -> None:
        self.known_score = None
        self.history.record(self.totals, self.learner.greedy)
