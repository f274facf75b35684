"""A wrapper that keeps the episodes played through an environment, and changes nothing."""

import contextlib
import sys
from array import array
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import gymnasium as gym
import numpy as np

from mcplay.catalog import get_game
from mcplay.checking.episodes import MOST_STEPS, UNKNOWN, Ending, Episodes
from mcplay.checking.starts import StateFinder
from mcplay.errors import McplayError
from mcplay.gym import spaces, wrappers
from mcplay.gym.env_as_game import check_kind
from mcplay.mdp.game import Game, check_size
from mcplay.mdp.space import Numbers
from mcplay.words import plural

_CALLERS = 8  # how far up the stack to look for the lines that play an episode


class Recorder(gym.Wrapper, gym.utils.RecordConstructorArgs):
    """Use it in place of `env`, then pass it to `mcplay.check` with the table that you made."""

    only_records = True  # so the rest of mcplay takes it for the environment that it wraps

    def __init__(self, env: gym.Env) -> None:
        if isinstance(env, str):
            raise McplayError(f"A Recorder wraps an environment, such as mcplay.make({env!r}).")
        check_kind(env)
        gym.utils.RecordConstructorArgs.__init__(self)  # so that its spec can make it again
        gym.Wrapper.__init__(self, env)
        self._tape = Tape(env)

    def reset(self, *args: Any, **kwargs: Any) -> Any:  # check_env looks for the name `kwargs`
        result = self.env.reset(*args, **kwargs)
        if not (
            isinstance(result, tuple) and len(result) == 2 and isinstance(result[1], dict | None)
        ):
            raise McplayError("reset() must return (observation, info), as in Gymnasium.")
        self._tape.reset(result[0], result[1], kwargs.get("seed"))
        return result

    def step(self, action: Any) -> Any:
        tape = self._tape
        if not tape.playing:
            tape.begin(sys._getframe(1))
        result = self.env.step(action)
        if len(result) != 5:
            raise McplayError("step() must return five values, as in Gymnasium.")
        tape.step(action, *result)
        return result

    def clear(self) -> None:
        """Forget the episodes so far."""
        self._tape = Tape(self.env)

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        """Keep none of the episodes that are played inside this `with` block."""
        kept = self._tape
        self.clear()
        try:
            yield
        finally:
            self._tape = kept

    # Code that was written for the bare environment reads and sets its attributes, as in `env.P`.
    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or "_tape" not in vars(self):
            raise AttributeError(name)
        return getattr(self.env, name)

    def __setattr__(self, name: str, value: Any) -> None:
        own = "_tape" not in vars(self) or name in vars(self)
        if own:
            super().__setattr__(name, value)
        else:
            setattr(self.env, name, value)


def tape_of(env: Any) -> "Tape":
    """The recording in `env`, which may have been wrapped again."""
    for layer in wrappers.layers(env):
        if isinstance(layer, Recorder):
            return layer._tape
    raise McplayError(
        "check needs the episodes. Write env = mcplay.Recorder(env) before your code runs, "
        "and pass that env first."
    )


class _Numbers(Numbers):
    """What is outside the space is UNKNOWN: the person's code must go on as it would have."""

    def of(self, value: Any) -> int:
        try:
            return self[value]
        except TypeError:
            flat = isinstance(value, np.ndarray) and value.ndim == 1 and self._space.is_tuple
            return self[tuple(value.tolist())] if flat else self._index(value)

    def __missing__(self, value: Any) -> int:
        self[value] = number = self._index(value)
        return number

    def _index(self, value: Any) -> int:
        try:
            return self._space.index(value)
        except McplayError:
            return UNKNOWN


class Tape:
    """What a Recorder has seen. It only appends, so that a step stays cheap."""

    def __init__(self, env: gym.Env) -> None:
        self._env = env
        name = env.spec.id if env.spec else type(env.unwrapped).__name__
        observations, actions = (
            spaces.read(getattr(env, f"{what}_space", None), name, f"{what}s")
            for what in ("observation", "action")
        )
        check_size(name, observations, actions)
        self.playing = False
        self.unseen_starts = 0  # episodes that began somewhere that the Recorder could not see
        self.same_seeds = 0  # resets with the seed of the reset before
        self.illegal_moves = 0  # by the environment's own word
        self._state_number = _Numbers(observations).of
        self._action_number = _Numbers(actions).of
        self._finder = StateFinder(env.unwrapped, self._state_number)
        self._state, self._seed, self._cut = UNKNOWN, None, False
        self._states, self._actions, self._rewards = array("i"), array("i"), array("d")
        self._firsts, self._sources = array("q"), array("i")
        self._last_states, self._endings = array("i"), array("b")
        self._callers: dict[tuple[Any, ...], int] = {}
        self._masks: dict[int, Any] = {}

    @cached_property
    def game(self) -> Game:
        """Not asked for until the play is over, as finding it may try the environment out."""
        return get_game(self._env)

    def reset(self, observation: Any, info: dict[str, Any], seed: Any) -> None:
        if self.playing:
            self._end(self._if_left)
        self._arrive(observation, info)
        self._finder.remember(self._state)
        if seed is not None:
            self.same_seeds += seed == self._seed
        self._seed = seed

    def begin(self, frame: Any) -> None:
        """An episode's first step is about to be taken, by the code that is running in `frame`."""
        start = self._finder.start(self._state)
        if start is None:
            self.unseen_starts += 1
        else:
            self._state = start
        lines = []
        for _ in range(_CALLERS):
            lines.append((frame.f_code.co_filename, frame.f_lineno))
            frame = frame.f_back
            if frame is None:
                break
        self._sources.append(self._callers.setdefault(tuple(lines), len(self._callers)))
        self._firsts.append(len(self._states))
        self.playing = True

    def step(
        self, action: Any, observation: Any, reward: Any, ended: Any, cut: Any, info: Any
    ) -> None:
        self._rewards.append(reward)
        self._states.append(self._state)
        self._actions.append(self._action_number(action))
        self._arrive(observation, info)
        if info and info.get("illegal_action"):
            self.illegal_moves += 1
        self._cut = cut  # which ends nothing yet: some code plays on past a time limit
        if ended:
            self._end(Ending.TERMINATED)

    @property
    def _if_left(self) -> Ending:
        return Ending.TRUNCATED if self._cut else Ending.LEFT

    def _arrive(self, observation: Any, info: Any) -> None:
        self._state = state = self._state_number(observation)
        if self._finder.on_trial and state != UNKNOWN:
            self._finder.test(state)
        if info and state not in self._masks and "action_mask" in info:
            self._masks[state] = np.array(info["action_mask"], bool).ravel()

    def _end(self, ending: Ending) -> None:
        self._last_states.append(self._state)
        self._endings.append(ending)
        self.playing = False

    def episodes(self) -> Episodes:
        steps = len(self._states)
        if steps == 0:
            raise McplayError("Nothing was played through this Recorder. Give it to your code.")
        if steps > MOST_STEPS:
            raise McplayError(f"There are {steps:,} steps to check. The limit is {MOST_STEPS:,}.")
        states, actions = np.array(self._states), np.array(self._actions)
        for what, numbers in (("observation", states), ("action", actions)):
            if strays := int((numbers == UNKNOWN).sum()):
                raise McplayError(
                    f"In {plural(strays, 'step')}, the {what} was outside the environment's "
                    f"{what}_space. Make the space cover every {what}."
                )
        if not np.isfinite(self._rewards).all():
            raise McplayError("The environment gave a reward that is NaN or infinite.")
        count = len(self._firsts)
        lengths = np.diff(np.array(self._firsts), append=steps)
        kept = lengths > 0  # a first step may have raised an error
        last_states = np.append(np.array(self._last_states), np.int32(self._state))[:count]
        endings = np.append(np.array(self._endings), np.int8(self._if_left))[:count]
        by_episode = (lengths, last_states, endings, np.array(self._sources))
        return Episodes(states, actions, np.array(self._rewards), *(a[kept] for a in by_episode))

    def legal(self, episodes: Episodes) -> np.ndarray:
        """(observations, actions) the choices that the code had: the masks, if it kept to them."""
        legal = self.game.legal.copy()
        for state, mask in self._masks.items():
            if state != UNKNOWN and mask.shape == legal[state].shape and mask.any():
                legal[state] = mask
        return legal if legal[episodes.states, episodes.actions].all() else np.ones_like(legal)
