"""A run: one learner learning one game."""

import dataclasses
import math
from collections.abc import Callable
from typing import Any, Self

import numpy as np

from mcplay.errors import McplayError
from mcplay.learning import kernel_inputs as inputs
from mcplay.learning.defaults import (
    MOST_STEPS,
    OF_A_FALLING_EPSILON,
    default_episodes,
    settings_for,
)
from mcplay.learning.kernel_inputs import ActionValues, Focus, KernelSettings
from mcplay.learning.settings import Settings
from mcplay.mdp import policy
from mcplay.mdp.game import Game
from mcplay.runs.environment_player import EnvironmentPlayer
from mcplay.runs.history import (
    Curve,
    EpisodeLog,
    History,
    MapChange,
    SinceChange,
    discounted_sum,
    next_checkpoint,
)
from mcplay.runs.learner import CompiledLearner, Learner, Playing, table_kernel
from mcplay.runs.q_table import QTable, reported_score
from mcplay.runs.rms_error import ErrorMeasure
from mcplay.runs.simulation import Simulation
from mcplay.runs.trace import Trace, control_trace, empty_notes
from mcplay.solver.scoring import Score, optimal_value

_PLAIN_EPISODES = 20_000  # by default, as plain Python is hundreds of times slower


class Run(Simulation):
    """Arrays here are flat: (observations, actions). Only playing episodes loads numba."""

    def __init__(self, game: Game, settings: Settings, learner: Learner | None = None) -> None:
        """The learner is the compiled core, unless another is given."""
        super().__init__(game, settings.seed, settings.max_steps)
        self.settings = settings
        self.learner = learner or CompiledLearner(game, settings)
        self.history = self.new_history()
        self.log: EpisodeLog | None = None  # to be set before the first episode
        self.epsilon_changes: list[tuple[int, float, float]] = []  # episode, ε before, ε after
        self.map_changes: list[MapChange] = []
        self.since_change: SinceChange | None = None
        self.known_score: Score | None = None
        self.imported_from: str | None = None
        self._recorded = 0  # the last checkpoint

    @classmethod
    def new(cls, game: Game, **chosen: Any) -> "Run":
        """A run with the game's default settings, except for those `chosen`."""
        return cls(game, settings_for(game, **chosen))

    @classmethod
    def imported(cls, game: Game, q: np.ndarray, source: str) -> "Run":
        """Someone's finished table, to be saved and opened as any run is. It cannot learn on."""
        values = ActionValues.knowing(np.asarray(q, float).reshape(game.shape), game.legal)
        run = cls(game, Settings(), Learner("imported", values))
        run.imported_from = source
        return run

    def table(self) -> QTable:
        """What it has learned so far. Further training leaves that as it is."""
        if self.imported_from is not None:
            table = QTable.of(self.game, self.q, f"imported from {self.imported_from}")
            return dataclasses.replace(table, known_score=self.known_score)
        return QTable(
            self.game,
            self.label,
            self.q.copy(),
            self.actions,
            self.counts.sum(axis=1) > 0,
            self.counts.copy(),
            self._standard_errors(),
            self.gamma,
            self.score_gamma,
            self.known_score,
            seed=self.settings.seed,
            settings=self.settings if self.learner.compiled else None,
            chooses_starts=self.settings.how.chooses_starts,
            epsilon=self.epsilon,
            totals=self.totals.copy(),
            usual_episodes=self.usual_episodes,
            max_steps=self.cap,
            history=self.history.copy(),
            since_change=self.since_change.copy() if self.since_change else None,
            epsilon_changes=tuple(self.epsilon_changes),
            map_changes=tuple(self.map_changes),
            v=self.learner.v,
        )

    def scored_table(self) -> QTable:
        """As `table`, with its score even if that takes sampling."""
        self.score()
        return self.table()

    @property
    def usual_episodes(self) -> int:
        usual = min(default_episodes(self.game), self.history.episodes_to_take(MOST_STEPS))
        return usual if self.learner.compiled else min(usual, _PLAIN_EPISODES)

    @property
    def method(self) -> str:
        return self.learner.name

    @property
    def label(self) -> str:
        """What the run is called wherever it appears."""
        return self.settings.label if self.learner.compiled else self.learner.name

    @property
    def score_gamma(self) -> float:
        return self.settings.score_gamma

    @property
    def gamma(self) -> float:
        return self.settings.gamma

    @property
    def values(self) -> ActionValues:
        self.learner.catch_up()
        return self.learner.values

    @property
    def focus(self) -> Focus:
        return self._core("Choosing focused starts").focus

    @property
    def q(self) -> np.ndarray:
        return self.values.pairs["q"]

    @property
    def counts(self) -> np.ndarray:
        return self.values.pairs["n"]

    @property
    def actions(self) -> np.ndarray:
        """(observations,) the greedy action, the lowest among equals."""
        return inputs.greedy_actions(self.values.greedy)

    @property
    def policy(self) -> np.ndarray:
        return policy.deterministic(self.actions, self.game.actions.size)

    def _standard_errors(self) -> np.ndarray:
        """Of each Q, as if its returns were independent. NaN until there are two of them."""
        if not self.learner.compiled:
            return np.full(self.game.shape, np.nan)
        variance, share = self.values.pairs["variance"], self.values.pairs["share"]
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.where(self.counts > 1, np.sqrt(variance * share / (1 - share)), np.nan)

    @property
    def epsilon(self) -> float | None:
        """ε for the next episode, for a method that has one. If each state has its own, their mean
        over the visits so far."""
        if not (self.learner.compiled and self.settings.how.explores):
            return None
        rule = KernelSettings.of(self.settings)
        if rule.epsilon_decay == inputs.PER_STATE and self.episodes:
            visits = self.counts.sum(axis=1)
            return float(np.average(inputs.epsilon_at(rule, visits), weights=visits))
        return inputs.epsilon_at(rule, self.episodes)

    def change_epsilon(self, epsilon: float) -> None:
        """From now on explore with this constant ε."""
        before = self.epsilon
        if before is None:
            raise McplayError(f"{self.method} has no ε to change.")
        constant = {name: getattr(Settings, name) for name in OF_A_FALLING_EPSILON}
        self.settings = dataclasses.replace(
            self.settings, epsilon=epsilon, epsilon_half_life=0, **constant
        )
        if self.epsilon_changes and self.epsilon_changes[-1][0] == self.episodes:
            before = self.epsilon_changes.pop()[1]
        if before != self.settings.epsilon:
            self.epsilon_changes.append((self.episodes, before, self.settings.epsilon))

    def change_game(self, game: Game) -> None:
        """Keep the table and the settings, and from now on learn on another map."""
        self.check_trainable()
        if game.spaces != self.game.spaces or (game.legal != self.game.legal).any():
            raise McplayError(f"A table for {self.game.name} does not fit {game.name}.")
        self.learner.change_game(game)
        if not self.map_changes or self.changed_at < self.episodes:
            best = optimal_value(self.game, self.score_gamma)
            self.map_changes.append(MapChange(self.episodes, math.nan if best is None else best))
        past = self.history.scored_rows()  # each on the map of its time
        self.game, self.known_score, self._stepper = game, None, None
        self.history = self.new_history(past)
        self.since_change = SinceChange(self.totals.copy(), self.new_history())
        self._recorded = self.episodes

    @property
    def changed_at(self) -> int:
        return self.map_changes[-1].episode if self.map_changes else 0

    @property
    def logged(self) -> np.ndarray:
        """(episodes,) each one's "return", "length" and "discounted" return."""
        if self.log is None:
            raise McplayError(
                "This run has no log of its episodes. Train with log=True, or use its curve."
            )
        return self.log.rows[: self.episodes]

    def score(self) -> Score:
        """The greedy policy's, at `score_gamma`: exact if the game has a table, else sampled."""
        if self.known_score is None:
            seed = self.settings.seed + self.steps
            self.known_score = reported_score(self.game, self.policy, seed, self.score_gamma)
        return self.known_score

    def rms_error(self) -> float:
        """From the true values, of what `history.measure.about` says. NaN if they are not known."""
        self.learner.catch_up()
        return self.history.measure.of(self.learner.estimates[self.game.live])

    def new_history(self, rows: np.ndarray | None = None) -> History:
        """One that suits its game, settings and learner as they are now."""
        learner, chooses_starts = self.learner, self.settings.how.chooses_starts
        of_v = learner.v is not None
        measure = ErrorMeasure(self.game, self.gamma, chooses_starts, learner.policy, of_v)
        return History(measure, self.score_gamma, rows)

    def curve(self, since_change: bool = False) -> Curve:
        self.score_checkpoints()
        return (self.scored_table() if self.game.table else self.table()).curve(since_change)

    def score_checkpoints(self) -> None:
        """Do it here and once, or each table that is made would do it for its own copy."""
        self.history.scored_rows()
        if self.since_change:
            self.since_change.history.scored_rows()

    def step(self) -> Trace:
        """Play the next episode, just as it would have been played, and say what happened."""
        core = self._core("Stepping through an update")
        core.trace = empty_notes(self.cap)
        try:
            self.play(1)
            notes = core.trace[: core.last_length]
            return control_trace(self.episodes, self.settings, self._episode, notes)
        finally:
            core.trace = inputs.NO_TRACE

    def goal(self, episodes: object) -> int:
        total = super().goal(episodes)
        if self.log:
            self.log.reserve(total)  # so that too many are refused before any is played
        return total

    def advance(self, until: int) -> None:
        if self.learner.plays_elsewhere:
            self._follow(until)
            return
        if self.log:
            self.log.reserve(until)
        if self.since_change:
            until = min(until, self.changed_at + next_checkpoint(self.episodes - self.changed_at))
        super().advance(until)

    def _follow(self, until: int) -> None:
        """Take up what the learner's process has reported, which never means a long wait."""
        self.check_trainable()
        if self.episodes < until and (progress := self.learner.play_until(until)):
            for checkpoint in progress.checkpoints:
                self.history.record(*checkpoint)
            self.totals[:], self.seconds, self.known_score = progress.totals, progress.seconds, None

    def awaits_compiling(self) -> str | None:
        return super().awaits_compiling() if self.learner.compiled else None

    def check_trainable(self) -> None:
        if self.imported_from is not None:
            raise McplayError(
                "An imported table has no counts to learn on from, so it cannot be trained."
            )
        self.learner.check_trainable()

    def prepare(self) -> None:
        self.check_trainable()
        if not self.learner.plays_elsewhere:
            super().prepare()

    def copy(self) -> Self:
        """Of a plain learner it has the table alone, and so cannot go on."""
        twin = super().copy()
        twin.learner, twin.log = self.learner.copy(), self.log.copy() if self.log else None
        twin.history, twin.epsilon_changes = self.history.copy(), list(self.epsilon_changes)
        twin.map_changes = list(self.map_changes)
        twin.since_change = self.since_change.copy() if self.since_change else None
        return twin

    def _core(self, purpose: str) -> CompiledLearner:
        if not isinstance(self.learner, CompiledLearner):
            raise McplayError(f"{purpose} needs one of mcplay's methods, not {self.method}.")
        return self.learner

    @property
    def _playing(self) -> Playing:
        return Playing(self.settings, self.rng, self._episode, self.totals)

    @property
    def _stepped(self) -> bool:
        return super()._stepped or not self.learner.compiled

    @property
    def _replays(self) -> bool:
        return self.learner.compiled  # what a plain learner has learned cannot be undone

    @property
    def _kernel(self) -> str:
        return "learn_given" if self._stepped else table_kernel(self.settings)

    def _play_compiled(self, until_episode: int, until_step: int) -> None:
        self._core("Compiled play").play_table(self._playing, until_episode, until_step, self.log)

    def _compile_for_stepping(self) -> None:
        assert self._stepper is not None
        self._stepped_player(self._stepper)

    def _stepped_player(self, stepper: EnvironmentPlayer) -> Callable[[], None]:
        play_one, log = self.learner.player(self._playing, stepper), self.log
        if log is None:
            return play_one

        def play_and_log() -> None:
            number = self.episodes
            try:
                play_one()
            finally:  # Ctrl+C may come just after it was counted
                if self.episodes > number:
                    rewards = self.learner.last_rewards(self._playing)
                    log.rows[number] = (
                        sum(rewards),
                        len(rewards),
                        discounted_sum(rewards, self.gamma),
                    )

        return play_and_log

    def _take_back_episode(self) -> None:
        self.learner.take_back_episode()

    def _record(self) -> None:
        self.known_score = None
        since = self.episodes - self.changed_at
        at_checkpoint = any(n == next_checkpoint(n - 1) for n in (self.episodes, since))
        if at_checkpoint and self.episodes > self._recorded:
            try:
                self.learner.catch_up()
            finally:  # a plain learner's q may be unreadable, and the run must stay whole
                known = self.learner.values.greedy, self.learner.estimates
                self.history.record(self.totals, *known)
                if self.since_change:
                    before, history = self.since_change
                    history.record(self.totals - before, *known)
                self._recorded = self.episodes
