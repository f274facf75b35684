"""A plain Python object as a learner, and reading its `q`.

docs/reference/python.md gives the interface.
"""

import contextlib
from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from typing import Any

import numpy as np

from mcplay.errors import LearnerError, McplayError, reason
from mcplay.learning.defaults import score_gamma_of, settings_for
from mcplay.learning.kernel_inputs import (
    CUT,
    DISCOUNTED,
    EPISODES,
    REWARD,
    STEPS,
    ActionValues,
    greedy_in,
)
from mcplay.learning.methods import EXPLORING_STARTS
from mcplay.learning.settings import Settings
from mcplay.mdp.game import Game
from mcplay.mdp.outcomes import MAX_REWARD
from mcplay.mdp.policy import uniform
from mcplay.mdp.space import NumberCache, Value
from mcplay.own_code.loading import THEIR_ERRORS, explained, guarded, make_learner, options_of
from mcplay.runs.environment_player import EnvironmentPlayer
from mcplay.runs.history import discounted_sum
from mcplay.runs.learner import Learner, Playing
from mcplay.runs.run import Run

OF_THE_RUN = ("seed", "max_steps", "score_gamma")
"""The settings that every learner has, as they are the run's and not its class's."""

_LARGEST = 1e100  # that a save takes
_MAPPINGS = (dict, Mapping)  # the first is far quicker to test for
_MOST_UNCOUNTED = 100_000  # steps

_Choice = tuple[Value, Any, int]
"""An action as the learner knows it and as the environment takes it, and its pair's number."""

_Place = tuple[Any, dict[Any, _Choice]]
"""An observation as the learner knows it, and the choices that were found legal there."""

_THE_END: _Place = (None, {})


def learner_run(
    game: Game,
    given: Any,
    seed: Any = None,
    max_steps: Any = None,
    score_gamma: Any = None,
    **options: Any,
) -> Run:
    """A run of `"td0"`, `"mine.py:Mine"` or a class, with `options`, or of an object."""
    goal = score_gamma_of(options | {"score_gamma": score_gamma})
    usual = settings_for(game, seed=seed, max_steps=max_steps, score_gamma=goal)
    learner = PlainLearner(game, given, usual.seed, options)
    return Run(game, learner.settings(usual), learner)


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
        self._places: dict[Any, _Place] = {}  # by the environment's observation, as they are met
        self._rewards: list[float] = []  # of the last episode
        # The pairs played that `values` do not count yet, and how many are of whole episodes.
        self._played: list[int] = []
        self._whole = 0
        self.policy = _valued_policy(self.own, game)
        if self.policy is not None and hasattr(self.own, "v"):
            self.v = np.zeros(game.observations.size)
        self._behind = True
        self.catch_up()

    def settings(self, usual: Settings) -> Settings:
        """As far as they can be told from outside: its γ, and whether it chooses its starts."""
        method = EXPLORING_STARTS.name if self._method("start") else Settings.method
        gamma = getattr(self.own, "gamma", Settings.gamma)
        of_the_run = {name: getattr(usual, name) for name in OF_THE_RUN}
        return Settings(method=method, gamma=gamma, **of_the_run)

    def check_trainable(self) -> None:
        pass

    def catch_up(self) -> None:
        if self._behind:
            self._behind = False  # first, so that after an error the last sound table stands
            self._count_played()
            q = self._reader.read(guarded(getattr, f"{self.name}.q")(self.own, "q"))
            self.values.pairs["q"] = np.where(self._game.legal, q, -np.inf)
            self.values.greedy[:] = greedy_in(q, self._game.legal)
            if self.v is not None:
                self.v = self._read_v()

    def _count_played(self) -> None:
        """The steps of an episode that was broken off are dropped."""
        played = np.array(self._played[: self._whole], np.int64)
        counts = self.values.pairs.reshape(-1)["n"]
        more = np.bincount(played, minlength=len(counts))
        self._played, self._whole = [], 0  # no call comes between these, so neither can Ctrl+C
        counts += more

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
        """The loop is the one that a person would write, and calls nothing of ours at each step.

        So it catches the learner's errors itself, where `guarded` would cost a call.
        """
        act, learn, learn_step, start = map(self._method, ("act", "learn", "learn_step", "start"))
        if act is None or not (learn or learn_step):
            raise LearnerError(f"{self.name}'s act and learn must be methods.")
        if self._whole > _MOST_UNCOUNTED or self._whole < len(self._played):
            self._count_played()
        reset, step, places, name = stepper.env.reset, stepper.env.step, self._places, self.name
        times, low, high = range(len(playing.episode.action)), -MAX_REWARD, MAX_REWARD
        totals: Any = playing.totals.data
        gamma = playing.settings.gamma

        def play_one() -> None:
            self._behind = True
            first = self._checked_start(guarded(start, f"{name}.start")()) if start else None
            seen = (reset(options={"start": first[0]}) if first else reset())[0]
            try:
                S, choices = places[seen]
            except (KeyError, TypeError):  # not met yet, or an array
                S, choices = self._place(seen)
            episode: list[tuple[Value, Value, float]] = []
            rewards: list[float] = []
            played = self._played
            for _ in times:
                try:
                    chosen = first[1] if first and not rewards else act(S)
                except THEIR_ERRORS as error:
                    raise explained(error, f"{name}.act") from error
                try:
                    A, move, pair = choices[chosen]
                except (KeyError, TypeError):
                    A, move, pair = self._choice(S, chosen, stepper.moves)
                    choices[A] = A, move, pair

                seen, R, ended, cut, _ = step(move)
                R = float(R)
                if not low <= R <= high:
                    raise McplayError(f"{self._game.name} gave the reward {R}.")
                if learn:
                    episode.append((S, A, R))
                played.append(pair)
                rewards.append(R)
                try:
                    S_next, choices = _THE_END if ended else places[seen]
                except (KeyError, TypeError):
                    S_next, choices = self._place(seen)

                if learn_step:
                    try:
                        learn_step(S, A, R, S_next)
                    except THEIR_ERRORS as error:
                        raise explained(error, f"{name}.learn_step") from error
                if ended or cut:
                    break
                S = S_next
            if learn:
                try:
                    learn(episode)
                except THEIR_ERRORS as error:
                    raise explained(error, f"{name}.learn") from error

            self._rewards, steps, earned = rewards, len(rewards), sum(rewards)
            discounted = earned if gamma == 1 else discounted_sum(rewards, gamma)
            # No call or loop comes between these, so neither can Ctrl+C.
            self._whole += steps
            if not ended:
                totals[CUT] += 1.0
            totals[REWARD] += earned
            totals[DISCOUNTED] += discounted
            totals[STEPS] += steps
            totals[EPISODES] += 1.0

        return play_one

    def last_rewards(self, playing: Playing) -> list[float]:
        return self._rewards

    def take_back_episode(self) -> None:
        """What it has learned cannot be undone. Keep that, or else the last sound table."""
        with contextlib.suppress(LearnerError):
            self.catch_up()

    def _method(self, name: str) -> Callable[..., Any] | None:
        method = getattr(self.own, name, None)
        return method if callable(method) else None

    def _place(self, seen: Any) -> _Place:
        S = self._observations[self._reader.observations.of(seen)]
        place = self._places.setdefault(S, (S, {}))
        with contextlib.suppress(TypeError):
            self._places[seen] = place
        return place

    def _choice(self, S: Value, action: Any, moves: Sequence[Any]) -> _Choice:
        s = self._reader.observations[S]
        a = self._checked(s, action, "act")
        return self._actions[a], moves[a], s * len(self._actions) + a

    def _checked(self, s: int, action: Any, method: str) -> int:
        game = self._game
        try:
            a = self._reader.actions.of(action)
        except McplayError as error:
            raise LearnerError(f"{self.name}.{method} gave no action: {error}") from None
        if not game.legal[s, a]:
            raise LearnerError(
                f"{self.name}.{method} chose {game.action_name(a)}, which is not legal in "
                f"{game.describe(s)}. env.actions(observation) lists the legal actions."
            )
        return a

    def _checked_start(self, pair: Any) -> tuple[Value, Value]:
        try:
            observation, action = pair
            s = self._game.observations.index(observation)
        except (TypeError, ValueError):
            raise LearnerError(
                f"{self.name}.start gave {pair!r}, and not one of env.states with an action."
            ) from None
        return self._observations[s], self._actions[self._checked(s, action, "start")]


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
        self.observations, self.actions = NumberCache(game.observations), NumberCache(game.actions)

    def read(self, q: Any) -> np.ndarray:
        """(observations, actions) from `q[observation][action]` or `q[observation, action]`.

        An action that is missing, NaN or -inf never beats one that is there.
        """
        table = np.full(self._game.shape, np.nan)
        try:
            if isinstance(q, Mapping):
                entries = self._entries(q)
                places = np.fromiter(entries, np.int64, len(entries))
                table.put(places, np.array(list(entries.values()), np.float64))
            else:
                table[self._game.live] = self._live_rows(np.asarray(q, np.float64))
        except (TypeError, ValueError, OverflowError) as error:
            raise LearnerError(f"Cannot read the learner's q: {reason(error)}.") from None
        known = (table > -np.inf) & self._game.legal
        runaway = known & (np.abs(table) >= _LARGEST)
        if runaway.any():
            where = self._game.describe(int(runaway.any(axis=1).argmax()))
            raise LearnerError(f"The learner's q has grown without bound in {where}.")
        lowest = reduce(np.minimum, np.where(known, table, np.inf).T)[:, None]
        return np.where(known, table, np.where(lowest < np.inf, np.nextafter(lowest, -np.inf), 0))

    def _entries(self, q: Mapping) -> dict[int, Any]:
        """By place in the flat table. Looking up a key of `q` would add it to a defaultdict."""
        n_actions, observations, actions = self._game.actions.size, self.observations, self.actions
        entries = {}
        for key, row in q.items():
            if key is None:  # what `learn_step` is given for the end
                continue
            if isinstance(row, _MAPPINGS):
                first = observations[key] * n_actions if row else 0
                for action, value in row.items():
                    entries[first + actions[action]] = value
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
