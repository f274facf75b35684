"""A plain Python object as a learner, and reading its `q`. docs/learners.md gives the interface."""

import contextlib
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from typing import Any

import numpy as np

from mcplay.errors import LearnerError, McplayError, reason
from mcplay.learning import kernel_inputs as inputs
from mcplay.learning.defaults import settings_for
from mcplay.learning.kernel_inputs import ActionValues
from mcplay.learning.methods import EXPLORING_STARTS
from mcplay.learning.settings import Settings
from mcplay.mdp.game import Game
from mcplay.mdp.outcomes import END
from mcplay.own_code.loading import guarded, make_learner
from mcplay.runs.environment_player import EnvironmentPlayer
from mcplay.runs.history import discounted_sum
from mcplay.runs.learner import Learner, Playing
from mcplay.runs.run import Run

_LARGEST = 1e100  # that a save takes


def learner_run(
    game: Game, given: Any, seed: Any = None, max_steps: Any = None, **options: Any
) -> Run:
    """A run of a plain learner: `"mine.py:Mine"` or a class with `options`, or an object."""
    usual = settings_for(game, seed=seed, max_steps=max_steps)
    learner = PlainLearner(game, given, usual.seed, options)
    return Run(game, learner.settings(usual.seed, usual.max_steps), learner)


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


class QReader:
    def __init__(self, game: Game) -> None:
        self._game = game
        self._observation, self._action = cache(game.observations.index), cache(game.actions.index)

    def read(self, q: Any) -> np.ndarray:
        """(observations, actions) from `q[observation][action]` or `q[observation, action]`.

        An action that is missing, NaN or -inf never beats one that is there.
        """
        table = np.full(self._game.shape, np.nan)
        try:
            if isinstance(q, Mapping):
                for place, value in self._entries(q):
                    table[place] = value
            else:
                table[self._game.live] = self._live_rows(np.asarray(q, np.float64))
        except (TypeError, ValueError, OverflowError) as error:
            raise LearnerError(f"Cannot read the learner's q: {reason(error)}.") from None
        known = (table > -np.inf) & self._game.legal
        runaway = (known & (np.abs(table) >= _LARGEST)).any(axis=1)
        if runaway.any():
            where = self._game.describe(int(runaway.argmax()))
            raise LearnerError(f"The learner's q has grown without bound in {where}.")
        lowest = np.where(known, table, np.inf).min(axis=1, keepdims=True)
        return np.where(known, table, np.where(lowest < np.inf, np.nextafter(lowest, -np.inf), 0))

    def _entries(self, q: Mapping) -> Iterator[tuple[Any, Any]]:
        """By `items`, since looking up a key would add it to a defaultdict."""
        n_actions = self._game.actions.size
        for key, row in q.items():
            if key is None:  # what `learn_step` is given for the end
                continue
            if isinstance(row, Mapping):
                for action, value in row.items():
                    yield (self._observation(key), self._action(action)), value
            elif np.ndim(row):
                if np.size(row) != n_actions:
                    raise ValueError(f"q[{key}] has {np.size(row)} values, for {n_actions} actions")
                yield self._observation(key), self._by_action(np.asarray(row))
            elif not isinstance(key, tuple) or len(key) != 2:
                raise ValueError(f"q[{key}] is one number, and not one for each action")
            elif key[0] is not None:
                yield (self._observation(key[0]), self._action(key[1])), row

    def _live_rows(self, q: np.ndarray) -> np.ndarray:
        """Any array that the observations index will do, however much spare room it has."""
        observations, actions = self._game.spaces
        parts = np.unravel_index(self._game.live, observations.shape)
        n = len(parts)
        if q.shape[n:] == actions.shape:
            places = tuple(map(np.add, parts, observations.starts))
            sizes = zip(places, q.shape, strict=False)
            if all(-size <= place.min() and place.max() < size for place, size in sizes):
                return self._by_action(q[places])
        if q.shape not in (self._game.shape, observations.shape + actions.shape):
            raise ValueError(f"its shape is {q.shape}, not {observations.shape + actions.shape}")
        return q.reshape(self._game.shape)[self._game.live]

    def _by_action(self, rows: np.ndarray) -> np.ndarray:
        """With actions of -1, 0 and 1, `row[-1]` is the first action's value."""
        actions = self._game.actions
        if not actions.is_tuple and -actions.size <= actions.starts[0] < 0:
            rows = np.roll(rows, -actions.starts[0], axis=-1)
        return rows.reshape(-1, actions.size)
