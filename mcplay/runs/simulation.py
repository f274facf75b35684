"""What training and prediction share: playing episodes in short chunks, and counting them."""

import copy
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Self

import numpy as np

from mcplay.errors import McplayError
from mcplay.learning import kernel_inputs as inputs
from mcplay.learning.kernel_inputs import EpisodeBuffer
from mcplay.learning.settings import EPISODES
from mcplay.mdp.game import Game
from mcplay.runs.environment_player import EnvironmentPlayer
from mcplay.runs.history import next_checkpoint

# A chunk is 10 to 20 ms, after which the caller can look, stop or pause.
_CHUNK_STEPS = 450_000
_CHUNK_SECONDS = 0.02


class Simulation(ABC):
    """The outcome depends on the seed alone, and never on how the episodes are split up."""

    def __init__(self, game: Game, seed: int, max_steps: int) -> None:
        self.game = game
        self.rng = inputs.generator(seed)
        self.totals = np.zeros(inputs.TOTALS)
        self.env_random_state: dict | None = None
        self.seconds = 0.0  # spent playing and learning since it was made or loaded
        self._seed = seed
        self._episode = EpisodeBuffer.empty(min(max_steps, game.time_limit or max_steps))
        self._stepper: EnvironmentPlayer | None = None

    @property
    def episodes(self) -> int:
        return int(self.totals[inputs.EPISODES])

    @property
    def steps(self) -> int:
        return int(self.totals[inputs.STEPS])

    @property
    def cut(self) -> int:
        """How many episodes reached the step cap or the time limit."""
        return int(self.totals[inputs.CUT])

    @property
    def changed_at(self) -> int:
        """The episode at which the game last changed, from which a recovery is counted."""
        return 0

    @property
    def cap(self) -> int:
        return len(self._episode.action)

    @property
    @abstractmethod
    def usual_episodes(self) -> int:
        """How many it plays unless told otherwise. That can turn out fewer as it goes."""

    def goal(self, episodes: object) -> int:
        """The total after that many more episodes, or with None, after the usual number."""
        more = self.usual_episodes if episodes is None else episodes
        total = self.episodes + EPISODES.check("episodes", more)
        if total > EPISODES.high:
            raise McplayError(f"A run has at most {EPISODES.high:,} episodes in all.")
        return total

    def play(self, episodes: object, go_on: Callable[[], bool] = lambda: True) -> Self:
        """Play that many more episodes, or the usual number, asking `go_on` about every 20 ms."""
        began, until = self.episodes, self.goal(episodes)
        while self.episodes < until and go_on():
            if episodes is None:  # any checkpoint may show that the usual number is reached
                self.advance(min(until, next_checkpoint(self.episodes)))
                until = began + self.usual_episodes
            else:
                self.advance(until)
        return self

    def advance(self, until: int) -> None:
        """Play one chunk of episodes, stopping early if their total reaches `until`."""
        self.prepare()
        began = time.perf_counter()
        until_step = self.steps + _CHUNK_STEPS
        if self._stepper:
            self._stepper.take_up(self.env_random_state, self.steps)
        while self.episodes < until and self.steps < until_step:
            stop = min(until, next_checkpoint(self.episodes))
            try:
                if self._stepper:
                    self._play_stepped(self._stepper, stop, began + _CHUNK_SECONDS)
                    if time.perf_counter() - began > _CHUNK_SECONDS:
                        break
                else:
                    self._play_compiled(stop, until_step)
            finally:  # Ctrl+C surfaces just here, and a save with a checkpoint missing is damaged
                self._record()
        self.seconds += time.perf_counter() - began

    def _play_stepped(self, stepper: EnvironmentPlayer, stop: int, deadline: float) -> None:
        """An episode that an error or Ctrl+C breaks off leaves no trace, and is played again."""
        play_one, replays = self._stepped_player(stepper), self._replays
        begun = None
        try:
            for number in range(self.episodes, stop):
                begun = number, stepper.random_state if replays else None
                play_one()
                if time.perf_counter() > deadline:
                    break
        finally:
            if begun and begun[0] == self.episodes:
                self.env_random_state = begun[1]
                self._take_back_episode()
            else:
                self.env_random_state = stepper.put_down(self.steps)

    def awaits_compiling(self) -> str | None:
        """The kernel that `prepare` would have to compile and could cache, if there is one."""
        from mcplay import compiling
        from mcplay.learning import kernels

        return self._kernel if compiling.awaits_caching(getattr(kernels, self._kernel)) else None

    def prepare(self) -> None:
        """Load or compile the core and make the environment, so that neither counts as training."""
        if not self._stepped:
            self._play_compiled(0, 0)
        elif self._stepper is None:
            self._stepper = EnvironmentPlayer(self.game, self._seed)
            self._compile_for_stepping()

    def copy(self) -> Self:
        """An independent twin, which goes on exactly as this one would."""
        twin = copy.copy(self)
        twin.rng, twin.totals = self.rng.copy(), self.totals.copy()
        twin._episode, twin._stepper = EpisodeBuffer.empty(self.cap), None
        return twin

    @property
    def _stepped(self) -> bool:
        """Whether episodes are played through an environment's `step`, and not in compiled code."""
        return self.game.table is None

    @property
    def _replays(self) -> bool:
        """Whether a broken episode gets the same luck again, for which each one's is noted."""
        return True

    def _take_back_episode(self) -> None:  # noqa: B027 - most learn only once an episode is over
        """Forget what was learned during an episode that was broken off."""

    @property
    @abstractmethod
    def _kernel(self) -> str: ...

    @abstractmethod
    def _play_compiled(self, until_episode: int, until_step: int) -> None: ...

    @abstractmethod
    def _compile_for_stepping(self) -> None: ...

    @abstractmethod
    def _stepped_player(self, stepper: EnvironmentPlayer) -> Callable[[], None]:
        """A function that plays one episode through `stepper` and learns from it."""

    @abstractmethod
    def _record(self) -> None:
        """Called at every checkpoint, and at other times too."""
