"""What a run holds: something that knows action values, and may be able to learn more.

`CompiledLearner` is the compiled core as one. Only playing episodes loads numba.
"""

import copy
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from mcplay.errors import McplayError
from mcplay.learning import kernel_inputs as inputs
from mcplay.learning.alias_table import alias_table_for
from mcplay.learning.kernel_inputs import ActionValues, EpisodeBuffer, Focus, KernelSettings
from mcplay.learning.methods import Starts
from mcplay.learning.settings import Settings
from mcplay.mdp.game import Game
from mcplay.runs.environment_player import EnvironmentPlayer
from mcplay.runs.history import EpisodeLog


class Playing(NamedTuple):
    """What a run lends to its learner to play with."""

    settings: Settings
    rng: np.ndarray
    episode: EpisodeBuffer
    totals: np.ndarray


class Progress(NamedTuple):
    """How far a learner has come that plays in another process."""

    totals: np.ndarray
    checkpoints: list[tuple[np.ndarray, ...]]  # as `History.record` takes them, since the last
    seconds: float


class Learner:
    """By itself, all that a save or a copy keeps of a person's learner: its name and its table.

    Three kinds can play: `CompiledLearner`, and in own_code/ `PlainLearner` and `LearnerProcess`.
    """

    compiled = False
    plays_elsewhere = False  # if so it has `play_until`, and else `player`
    own: Any = None  # the person's object, while it is here

    def __init__(self, name: str, values: ActionValues) -> None:
        self.name, self.values = name, values
        self.last_length = 0  # of the episode that it played last
        # Only for a learner that values a given policy. They are replaced, and never changed.
        self.policy: np.ndarray | None = None  # (observations, actions)
        self.v: np.ndarray | None = None  # (observations,) if it keeps a V

    @property
    def estimates(self) -> np.ndarray:
        """What its RMS error is of."""
        return self.values.pairs["q"] if self.v is None else self.v

    def catch_up(self) -> None:
        """Bring `values` up to date, if learning does not keep them so."""

    def check_trainable(self) -> None:
        raise McplayError(
            f"This is the table that {self.name} learned, without {self.name} itself, "
            "so it cannot learn on. Train a new one."
        )

    def player(self, playing: Playing, stepper: EnvironmentPlayer) -> Callable[[], None]:
        """A function that plays one episode through `stepper`, learns from it and counts it."""
        raise NotImplementedError

    def last_rewards(self, playing: Playing) -> list[float]:
        """Of the episode that `player` played last."""
        return playing.episode.reward[: self.last_length].tolist()

    def play_until(self, episodes: int) -> Progress | None:
        """Have it play towards that many episodes. None if it has nothing to report yet."""
        raise NotImplementedError

    def change_game(self, game: Game) -> None:
        """Learn on in a game with the same observations and actions."""
        raise McplayError(f"{self.name} cannot be moved to another map in the middle of a run.")

    def take_back_episode(self) -> None:
        """Forget what was learned during an episode that was broken off."""

    def copy(self) -> "Learner":
        self.catch_up()
        twin = Learner(self.name, copy.deepcopy(self.values))
        twin.policy, twin.v = self.policy, self.v
        return twin


def table_kernel(settings: Settings) -> str:
    """The loop in `kernels/training.py` that trains with these settings."""
    if settings.how.starts == Starts.FOCUSED:
        return "train_focused"
    by_state = KernelSettings.of(settings).epsilon_decay == inputs.PER_STATE
    whole = not (settings.how.one_step or settings.stretch or by_state)
    return "train" if whole else "train_step_by_step"


def _stepping_kernels(given: tuple) -> tuple[Callable[..., Any], ...]:
    """Binding them takes as long as a hundred steps, so a learner does it once."""
    from mcplay import compiling
    from mcplay.learning import kernels

    return (
        compiling.bound(kernels.learn_given, *given, False, 0),
        compiling.bound(kernels.epsilon_greedy, 0.0, 0, 0, 0),
        compiling.bound(kernels.visits_to, given[0], 0),
    )


class CompiledLearner(Learner):
    compiled = True

    def __init__(self, game: Game, settings: Settings) -> None:
        if settings.how.chooses_starts:
            game.require_table(f"The method {settings.method}")
        values = ActionValues.knowing(np.full(game.shape, settings.initial_q), game.legal)
        super().__init__(settings.method, values)
        self._game = game
        focused = settings.how.starts == Starts.FOCUSED
        sizes = (game.observations.size, len(game.live)) if focused else (0, 0)
        self.focus = Focus.empty(*sizes, game.actions.size)
        self.trace = inputs.NO_TRACE
        self._bound: tuple[Callable[..., Any], ...] = ()
        # Each observation of the stepped episode in hand, with its pairs and greedy action before.
        self._before: dict[int, tuple[bytes, int]] = {}

    def check_trainable(self) -> None:
        pass

    def change_game(self, game: Game) -> None:
        self._game = game
        if len(self.focus.met):
            # The plan was of the old table's states, and the visits were on the old map. Until
            # the next plan is made, every pair has its turn.
            self.focus = Focus.empty(game.observations.size, len(game.live), game.actions.size)
            pairs = np.argwhere(game.require_table("Choosing starts").legal)
            self.focus.plan[:] = np.resize(pairs, self.focus.plan.shape)

    def copy(self) -> "CompiledLearner":
        twin = copy.copy(self)
        twin.values, twin.focus = copy.deepcopy((self.values, self.focus))
        twin._before = {}
        return twin

    def play_table(
        self, playing: Playing, until_episode: int, until_step: int, log: EpisodeLog | None
    ) -> None:
        """Play and learn whole episodes, all in compiled code, until either total is reached."""
        from mcplay.learning import kernels

        table, rule = self._game.table, KernelSettings.of(playing.settings)
        assert table is not None
        if not table.has_cycles:
            rule = rule._replace(every_visit=True)  # the same thing here, with less to track
        train = getattr(kernels, table_kernel(playing.settings))
        if train is kernels.train_focused:
            train = partial(train, self.focus)
        given = alias_table_for(table), self.values, rule, playing.rng, playing.episode
        notes = self.trace, inputs.NO_LOG if log is None else log.rows
        self.last_length = train(*given, playing.totals, until_episode, until_step, *notes)

    def player(self, playing: Playing, stepper: EnvironmentPlayer) -> Callable[[], None]:
        rule, totals, before = KernelSettings.of(playing.settings), playing.totals, self._before
        values, given = self.values, (self.values, rule, playing.episode, totals, self.trace)
        self._bound = self._bound or _stepping_kernels(given)
        learn_given, epsilon_greedy, visits_to = self._bound
        learn = partial(learn_given, *given)
        greedy, n_actions, epsilon = values.greedy.data, self._game.actions.size, rule.epsilon
        rows, width = self._rows(), values.pairs.strides[0]
        one_step, by_visits = playing.settings.how.one_step, rule.epsilon_decay == inputs.PER_STATE

        def choose(s: int, luck: int) -> tuple[int, float]:
            if one_step and s not in before:
                before[s] = rows[s * width : (s + 1) * width].tobytes(), greedy[s]
            here = inputs.epsilon_at(rule, visits_to(values, s)) if by_visits else epsilon
            return epsilon_greedy(here, n_actions, greedy[s], luck)

        play = stepper.player(playing.episode, choose, partial(learn, False) if one_step else None)

        def play_one() -> None:
            nonlocal epsilon
            if rule.epsilon_half_life:
                epsilon = inputs.epsilon_at(rule, totals[inputs.EPISODES])
            self.last_length = play()
            learn(True, self.last_length)
            before.clear()

        before.clear()  # Ctrl+C may have come just after an episode was counted
        return play_one

    def take_back_episode(self) -> None:
        rows, width = self._rows(), self.values.pairs.strides[0]
        for s, (pairs, greedy) in self._before.items():
            rows[s * width : (s + 1) * width], self.values.greedy[s] = pairs, greedy
            self.values.rival[s] = np.inf

    def _rows(self) -> memoryview:
        """`values.pairs` as bytes, which are several times quicker to copy than its rows."""
        return self.values.pairs.reshape(-1).view(np.uint8).data
