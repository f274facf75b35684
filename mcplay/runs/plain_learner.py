"""A plain Python object as a learner. docs/learners.md gives the interface."""

import contextlib
from collections.abc import Callable
from typing import Any

import numpy as np

from mcplay.errors import McplayError
from mcplay.learning import kernel_inputs as inputs
from mcplay.learning.kernel_inputs import ActionValues
from mcplay.learning.methods import EXPLORING_STARTS
from mcplay.learning.settings import Settings
from mcplay.mdp.game import Game
from mcplay.mdp.outcomes import END
from mcplay.runs.environment_player import EnvironmentPlayer
from mcplay.runs.episode_log import discounted_sum
from mcplay.runs.learner import Learner, Playing
from mcplay.runs.learner_code import LearnerError, guarded, make_learner
from mcplay.runs.reading_q import QReader


class PlainLearner(Learner):
    """`values` mirror the object's `q`, and count how often each pair was played."""

    def __init__(self, game: Game, given: Any, seed: int, options: dict[str, Any]) -> None:
        from mcplay.gym.game_as_env import env_for

        rng = np.random.default_rng(np.random.SeedSequence(seed).spawn(1)[0])  # not the game's
        env = env_for(game)
        for space in (env.observation_space, env.action_space):  # people explore with `sample`
            space.seed(int(rng.integers(2**32)))
        if game.table:  # else it may be the very environment that the run plays
            env.reset(seed=int(rng.integers(2**32)))
        self.own = make_learner(given, env, rng, options)
        nothing = ActionValues.knowing(np.zeros(game.shape), game.legal)
        super().__init__(type(self.own).__name__, nothing)
        self._game, self._reader = game, QReader(game)
        self._observations, self._actions = (space.values() for space in game.spaces)
        if self._method("start"):
            game.require_table(f"{self.name}.start")
        self._behind = True
        self.catch_up()

    def settings(self, seed: int, max_steps: int) -> Settings:
        """As far as they can be told from outside: its γ, and whether it chooses its starts."""
        method = EXPLORING_STARTS.name if self._method("start") else Settings.method
        gamma = getattr(self.own, "gamma", Settings.gamma)
        return Settings(method=method, seed=seed, gamma=gamma, max_steps=max_steps)

    def check_trainable(self) -> None:
        pass

    def catch_up(self) -> None:
        if self._behind:
            self._behind = False  # first, so that after an error the last sound table stands
            q = self._reader.read(guarded(getattr, f"{self.name}.q")(self.own, "q"))
            read = ActionValues.knowing(q, self._game.legal)
            self.values.pairs["q"], self.values.greedy[:] = read.pairs["q"], read.greedy

    def player(self, playing: Playing, stepper: EnvironmentPlayer) -> Callable[[], None]:
        act, learn, learn_step, start = map(self._method, ("act", "learn", "learn_step", "start"))
        if act is None or not (learn or learn_step):
            raise LearnerError(f"{self.name}'s act and learn must be methods.")
        observations, actions, counts = self._observations, self._actions, self.values.pairs["n"]
        seen, taken, rewards = (array.data for array in playing.episode[:3])
        first_action: list[int] = []

        def choose(s: int, luck: int) -> tuple[int, float]:
            if first_action:
                return first_action.pop(), 1.0
            return self._checked(s, act(observations[s]), "act"), 1.0

        def choose_start() -> dict[str, Any]:
            assert start is not None
            s, a = self._checked_start(start())
            first_action.append(a)
            return {"start": observations[s]}

        def step(t: int) -> tuple[Any, Any, float]:
            return observations[seen[t]], actions[taken[t]], rewards[t]

        def after_step(steps: int) -> None:
            assert learn_step is not None
            learn_step(*step(steps - 1), None if seen[steps] == END else observations[seen[steps]])

        play = stepper.player(
            playing.episode,
            choose,
            after_step if learn_step else None,
            choose_start if start else None,
        )

        def play_one() -> None:
            self._behind = True
            self.last_length = steps = play()
            if learn_step:
                after_step(steps)
            if learn:
                learn([step(t) for t in range(steps)])
            for t in range(steps):
                counts[seen[t], taken[t]] += 1
            counted = np.zeros(len(playing.totals))
            counted[inputs.EPISODES], counted[inputs.STEPS] = 1, steps
            counted[inputs.CUT], counted[inputs.REWARD] = seen[steps] != END, sum(rewards[:steps])
            counted[inputs.DISCOUNTED] = discounted_sum(rewards[:steps], playing.settings.gamma)
            playing.totals[:] += counted  # all at once, whenever Ctrl+C may come

        return play_one

    def take_back_episode(self) -> None:
        """What it has learned cannot be undone. Keep that, or else the last sound table."""
        with contextlib.suppress(LearnerError):
            self.catch_up()

    def _method(self, name: str) -> Callable[..., Any] | None:
        method = getattr(self.own, name, None)
        return guarded(method, f"{self.name}.{name}") if callable(method) else None

    def _checked(self, s: int, action: Any, method: str) -> int:
        game = self._game
        try:
            a = game.actions.index(action)
        except McplayError as error:
            raise LearnerError(f"{self.name}.{method} gave no action: {error}") from None
        if not game.legal[s, a]:
            raise LearnerError(
                f"{self.name}.{method} chose {game.action_name(a)}, which is not legal in "
                f"{game.describe(s)}. env.actions(observation) lists the legal actions."
            )
        return a

    def _checked_start(self, pair: Any) -> tuple[int, int]:
        try:
            observation, action = pair
            s = self._game.observations.index(observation)
        except (TypeError, ValueError):
            raise LearnerError(
                f"{self.name}.start gave {pair!r}, and not one of env.states with an action."
            ) from None
        return s, self._checked(s, action, "start")
