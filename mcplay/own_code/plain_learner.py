"""A plain Python object as a learner, and reading its `q`. docs/learners.md gives the interface."""

import contextlib
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from mcplay.errors import LearnerError, McplayError, reason
from mcplay.learning.defaults import settings_for
from mcplay.learning.kernel_inputs import CUT, DISCOUNTED, EPISODES, REWARD, STEPS, ActionValues
from mcplay.learning.methods import EXPLORING_STARTS
from mcplay.learning.settings import Settings
from mcplay.mdp.game import Game
from mcplay.mdp.outcomes import END
from mcplay.mdp.policy import uniform
from mcplay.mdp.space import Numbers
from mcplay.own_code.loading import THEIR_ERRORS, explained, guarded, make_learner, options_of
from mcplay.runs.environment_player import EnvironmentPlayer
from mcplay.runs.history import discounted_sum
from mcplay.runs.learner import Learner, Playing
from mcplay.runs.run import Run

_LARGEST = 1e100  # that a save takes
_MAPPINGS = (dict, Mapping)  # the first is far quicker to test for


def learner_run(
    game: Game, given: Any, seed: Any = None, max_steps: Any = None, **options: Any
) -> Run:
    """A run of `"td0"`, `"mine.py:Mine"` or a class, with `options`, or of an object."""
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
        self.own, name = make_learner(given, env, rng, options)
        nothing = ActionValues.knowing(np.zeros(game.shape), game.legal)
        super().__init__(name, nothing)
        self._game, self._reader = game, QReader(game)
        self._observations, self._actions = (space.values() for space in game.spaces)
        if self._method("start"):
            game.require_table(f"{self.name}.start")
        self._allowed: list[dict[Any, int]] = [{} for _ in self._observations]  # as they are met
        self._episode: list[list] = []
        self._counts = [0] * game.legal.size
        self.policy = _valued_policy(self.own, game)
        if self.policy is not None and hasattr(self.own, "v"):
            self.v = np.zeros(game.observations.size)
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
            self.values.pairs["n"].flat[:] = self._counts
            q = self._reader.read(guarded(getattr, f"{self.name}.q")(self.own, "q"))
            self.values.pairs["q"] = np.where(self._game.legal, q, -np.inf)
            self.values.greedy[:] = ActionValues.knowing(q, self._game.legal).greedy
            if self.v is not None:
                self.v = self._read_v()

    def _read_v(self) -> np.ndarray:
        """A state that it lacks counts as 0. All NaN if it is no table: a V is not required."""
        v, live = np.zeros(len(self._observations)), self._game.live.tolist()
        states = [self._observations[s] for s in live]
        try:
            own = self.own.v
            v[live] = [own.get(S, 0) if isinstance(own, Mapping) else own[S] for S in states]
        except Exception:
            v[:] = np.nan
        return np.where(np.abs(v) < _LARGEST, v, np.nan)

    def player(self, playing: Playing, stepper: EnvironmentPlayer) -> Callable[[], None]:
        """These functions run at every step, so they keep to lists and dicts.

        They also catch the learner's errors themselves, as `guarded` costs a call each time.
        """
        act, learn, learn_step, start = map(self._method, ("act", "learn", "learn_step", "start"))
        if act is None or not (learn or learn_step):
            raise LearnerError(f"{self.name}'s act and learn must be methods.")
        observations, actions, allowed = self._observations, self._actions, self._allowed
        self._episode = self._episode or [[0] * len(column) for column in playing.episode]
        (seen, taken, rewards, _), counts = self._episode, self._counts
        totals: Any = playing.totals.data
        gamma, name, n_actions = playing.settings.gamma, self.name, len(actions)
        first_action: list[int] = []

        def choose(s: int, luck: int) -> tuple[int, float]:
            if first_action:
                return first_action.pop(), 1.0
            try:
                action = act(observations[s])
            except THEIR_ERRORS as error:
                raise explained(error, f"{name}.act") from error
            try:
                return allowed[s][action], 1.0
            except (KeyError, TypeError):  # not met yet, or an array
                return self._checked(s, action, "act"), 1.0

        def choose_start() -> dict[str, Any]:
            assert start is not None
            s, a = self._checked_start(guarded(start, f"{name}.start")())
            first_action.append(a)
            return {"start": observations[s]}

        def after_step(steps: int) -> None:
            assert learn_step is not None
            t, following = steps - 1, seen[steps]
            S_next = None if following == END else observations[following]
            try:
                learn_step(observations[seen[t]], actions[taken[t]], rewards[t], S_next)
            except THEIR_ERRORS as error:
                raise explained(error, f"{name}.learn_step") from error

        play = stepper.player(
            self._episode,
            choose,
            after_step if learn_step else None,
            choose_start if start else None,
        )

        def play_one() -> None:
            self._behind = True
            self.last_length = steps = play()
            times = range(steps)
            if learn_step:
                after_step(steps)
            if learn:
                episode = []
                for t in times:
                    episode.append((observations[seen[t]], actions[taken[t]], rewards[t]))
                try:
                    learn(episode)
                except THEIR_ERRORS as error:
                    raise explained(error, f"{name}.learn") from error
            reward = 0.0
            for t in times:
                counts[seen[t] * n_actions + taken[t]] += 1
                reward += rewards[t]
            discounted = reward if gamma == 1 else discounted_sum(rewards[:steps], gamma)
            # No call or loop comes between these, so neither can Ctrl+C.
            if seen[steps] != END:
                totals[CUT] += 1
            totals[REWARD] += reward
            totals[DISCOUNTED] += discounted
            totals[STEPS] += steps
            totals[EPISODES] += 1

        return play_one

    def last_rewards(self, playing: Playing) -> list[float]:
        return self._episode[2][: self.last_length]

    def take_back_episode(self) -> None:
        """What it has learned cannot be undone. Keep that, or else the last sound table."""
        with contextlib.suppress(LearnerError):
            self.catch_up()

    def _method(self, name: str) -> Callable[..., Any] | None:
        method = getattr(self.own, name, None)
        return method if callable(method) else None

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
        self._allowed[s][self._actions[a]] = a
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


def _valued_policy(own: Any, game: Game) -> np.ndarray | None:
    """(observations, actions) the chances `pi(A, S)`, if its class takes such a policy to value."""
    if game.table is None or "pi" not in options_of(type(own)):
        return None
    observations, actions = (space.values() for space in game.spaces)
    policy = uniform(game)
    try:
        for s in game.live.tolist():
            choices = zip(actions, game.legal[s].tolist(), strict=True)
            policy[s] = [own.pi(A, observations[s]) if legal else 0 for A, legal in choices]
    except Exception:  # its pi is something else, which is the person's own affair
        return None
    return policy if (policy >= 0).all() and np.allclose(policy.sum(axis=1), 1) else None


class QReader:
    def __init__(self, game: Game) -> None:
        self._game = game
        self._numbers, self._moves = Numbers(game.observations), Numbers(game.actions)

    def read(self, q: Any) -> np.ndarray:
        """(observations, actions) from `q[observation][action]` or `q[observation, action]`.

        An action that is missing, NaN or -inf never beats one that is there.
        """
        table = np.full(self._game.shape, np.nan)
        try:
            if isinstance(q, Mapping):
                entries = self._entries(q)
                table.put(list(entries), np.array(list(entries.values()), np.float64))
            else:
                table[self._game.live] = self._live_rows(np.asarray(q, np.float64))
        except (TypeError, ValueError, OverflowError) as error:
            raise LearnerError(f"Cannot read the learner's q: {reason(error)}.") from None
        known = (table > -np.inf) & self._game.legal
        runaway = known & (np.abs(table) >= _LARGEST)
        if runaway.any():
            where = self._game.describe(int(runaway.any(axis=1).argmax()))
            raise LearnerError(f"The learner's q has grown without bound in {where}.")
        lowest = np.where(known, table, np.inf).min(axis=1, keepdims=True)
        return np.where(known, table, np.where(lowest < np.inf, np.nextafter(lowest, -np.inf), 0))

    def _entries(self, q: Mapping) -> dict[int, Any]:
        """By place in the flat table. Looking up a key of `q` would add it to a defaultdict."""
        n_actions, observations, actions = self._game.actions.size, self._numbers, self._moves
        entries = {}
        for key, row in q.items():
            if key is None:  # what `learn_step` is given for the end
                continue
            if isinstance(row, _MAPPINGS):
                for action, value in row.items():
                    entries[observations[key] * n_actions + actions[action]] = value
            elif not isinstance(row, float) and np.ndim(row):
                if np.size(row) != n_actions:
                    raise ValueError(f"q[{key}] has {np.size(row)} values, for {n_actions} actions")
                values = self._by_action(np.asarray(row))[0].tolist()
                entries.update(enumerate(values, observations[key] * n_actions))
            elif not isinstance(key, tuple) or len(key) != 2:
                raise ValueError(f"q[{key}] is one number, and not one for each action")
            elif key[0] is not None:
                entries[observations[key[0]] * n_actions + actions[key[1]]] = row
        return entries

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
