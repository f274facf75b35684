"""What a Recorder has seen. It only appends, so that a step stays cheap."""

import contextlib
import inspect
import sys
from array import array
from collections.abc import Callable, Iterator
from functools import cached_property
from types import FrameType
from typing import Any

import gymnasium as gym
import numpy as np

from mcplay.catalog import get_game
from mcplay.checking import conventions
from mcplay.checking.conventions import BY_HAND, GYMNASIUMS, Order, StateFinder
from mcplay.checking.episodes import MOST_STEPS, UNKNOWN, Ending, Episodes
from mcplay.checking.own_words import Seen, text_of
from mcplay.errors import McplayError, shown
from mcplay.mdp.game import Game
from mcplay.words import printable

_CALLERS = 8  # how far up the stack to look for the lines that play an episode
_INFO = (dict, type(None))
_TERMINATED = int(Ending.TERMINATED)


class Callers:
    """Numbers the chains of lines from which episodes are played."""

    def __init__(self, numbers: dict[tuple[Any, ...], int] | None = None) -> None:
        self._numbers = numbers or {}
        self._stack: list[tuple[FrameType, int]] = []  # for the last episode, with where each was
        self._last = 0

    def __reduce__(self) -> tuple[Any, ...]:
        return Callers, (self._numbers,)  # a frame cannot be copied

    def number(self, frame: Any) -> int:
        caller = frame
        for before, place in self._stack:
            if caller is None or caller.f_lasti != place:
                break
            if caller is before:  # that call is still running, so those above it have not moved
                return self._last
            caller = caller.f_back
        self._stack = []
        while frame and len(self._stack) < _CALLERS:
            self._stack.append((frame, frame.f_lasti))
            frame = frame.f_back
        lines = tuple((one.f_code.co_filename, one.f_lineno) for one, _ in self._stack)
        self._last = self._numbers.setdefault(lines, len(self._numbers))
        return self._last


class Tape:
    """States and actions are numbered as they first come, by `states` and `actions`."""

    def __init__(self, env: Any, stated_order: Order | None) -> None:
        self.env = env
        self.states, self.actions = Seen(), Seen()
        self.unseen_starts = 0  # episodes that began somewhere that the Recorder could not see
        self.same_seeds = 0  # resets with the seed of the reset before
        self.illegal_moves = 0  # by the environment's own word
        self.masks: dict[int, np.ndarray] = {}
        self._stated_order = stated_order
        self._order: Order | None = None  # of what `step` returns
        self._places: tuple[slice | None, slice] | None = None  # of what it is given
        self._finder = StateFinder(getattr(env, "unwrapped", getattr(env, "__self__", env)))
        self._callers = Callers()
        self._playing = self._cut = self._is_quick = False
        self._state, self._seed = UNKNOWN, None
        self._moves: list[int] = []  # for each step, its state and its action
        self._rewards = array("d")
        self._beginnings: list[int] = []  # for each episode, its first step and its source
        self._ends: list[int] = []  # for each episode, its last state and its Ending

    def clear(self) -> None:
        Tape.__init__(self, self.env, self._stated_order)

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        kept = vars(self).copy()
        self.clear()
        try:
            yield
        finally:
            vars(self).update(kept)

    def reset(self, *args: Any, **kwargs: Any) -> Any:  # check_env looks for the name `kwargs`
        """Reset the environment, which may return a state, a state and its info, or nothing."""
        if args or kwargs:
            result, seed = self.env.reset(*args, **kwargs), kwargs.get("seed")
            self.same_seeds += seed is not None and seed == self._seed
        else:
            result, seed = self.env.reset(), None
        self._seed = seed
        if self._playing:
            self._leave()
        if type(result) is tuple and len(result) == 2 and isinstance(result[1], _INFO):
            state, info = result
        else:
            state, info = result, None
        try:
            self._state = self.states.known[state]
        except Exception:  # it is new, or of a kind that can change
            self._state = UNKNOWN if state is None else self.states.number(state)
        if info:
            self._read_info(info)
        if self._finder.place is None:
            self._finder.note_reset(None if state is None else self.states.parts[self._state])
        return result

    def change_to(self, env: Any) -> None:
        """Some code makes a new environment in place of a reset."""
        if self._playing:
            self._leave()
        self.env = self._finder.core = env
        self._state = UNKNOWN

    def step(self, action: Any, *more: Any, depth: int = 1) -> Any:
        """Step a Gymnasium environment. This is `call`, with the usual case made quick.

        The code that plays is `depth` calls up the stack.
        """
        if not self._is_quick:
            result = self.call(self.env.step, (action, *more), {}, sys._getframe(depth))
            self._is_quick = self._order is GYMNASIUMS and not (more or self._finder.on_trial)
            return result
        known = self.states.known
        if not self._playing:
            try:
                unmoved = known[self._finder.place()] == self._state  # type: ignore[misc]
            except Exception:  # there is no such place, or what it holds is new
                unmoved = False
            if not unmoved:
                self._find_start()
            self._beginnings += len(self._rewards), self._callers.number(sys._getframe(depth))
            self._playing = True
        result = self.env.step(action)
        following, reward, done, self._cut, info = result
        try:
            move, state = self.actions.known[action], known[following]
            self._rewards.append(reward)
        except Exception:  # something is new, or of a kind that can change
            self._record(self.actions.number(action), *result)
            return result
        self._moves += self._state, move
        self._state = state
        if info:
            self._read_info(info)
        if done:
            self._ends += state, _TERMINATED
            self._playing = False
        return result

    def call(self, step: Callable[..., Any], args: tuple, kwargs: dict, caller: Any) -> Any:
        """Call someone's `step`, however it is written."""
        # A keyword that is True or False is a switch, such as `render`.
        named = sorted(kwargs, key=lambda name: name in ("action", "a"))
        given = (*args, *(kwargs[name] for name in named if not isinstance(kwargs[name], bool)))
        given = given or tuple(kwargs.values())
        if not given:
            raise McplayError(f"step was given no action, so {BY_HAND}.")
        if self._places is None:
            start = None if self._state == UNKNOWN else self.states.parts[self._state]
            self._places = conventions.places_of(given, start)
        state_at, action_at = self._places
        if state_at is not None:
            self._go_to(self.states.number(_alone(given[state_at])))
        elif not self._playing or (self._order and "state" not in self._order):
            self._find_start()
        self._begin(caller)
        move = self.actions.number(_alone(given[action_at]))  # before `step` can change it

        result = step(*args, **kwargs)
        values = result if isinstance(result, tuple | list) else (result,)
        if self._order is None:
            self._refuse_continuous(self.states.parts[self._state], self.actions.parts[move])
            order = conventions.order_of(values, self.states.parts[self._state], self._stated_order)
            self._order = GYMNASIUMS if order == GYMNASIUMS else order
        if len(values) != len(self._order):
            raise McplayError(
                f"step returned {len(self._order)} values at first, and now {shown(result)}. "
                f"Return the same ones every time, or {BY_HAND}."
            )
        following, *outcome = conventions.in_gymnasiums_order(values, self._order)
        if "state" not in self._order and (following := self._finder.moved_from(None)) is None:
            raise McplayError(f"step returned {shown(result)} and no state, so {BY_HAND}.")
        self._record(move, following, *outcome)
        if self._finder.on_trial and self._playing and state_at is None and "done" in self._order:
            self._finder.test(self.states.parts[self._state])
        return result

    def add(
        self, state: Any, action: Any, reward: Any, following: Any, done: Any, caller: Any
    ) -> None:
        self._go_to(self.states.number(state))
        move = self.actions.number(action)
        if not self._rewards:
            self._refuse_continuous(self.states.parts[self._state], self.actions.parts[move])
            if not (isinstance(done, int | np.integer | np.bool_) and done in (0, 1)):
                raise McplayError(
                    "add takes (state, action, reward, next_state, done), and done is True or "
                    f"False, not {shown(done)}."
                )
        self._begin(caller)
        self._record(move, following, reward, done, False, None)

    def _refuse_continuous(self, state: tuple, action: tuple) -> None:
        for what, parts in (("state", state), ("action", action)):
            if any(isinstance(part, float) and round(part, 6) != part for part in parts):
                raise McplayError(
                    f"The {what} {text_of(parts)} is continuous, and a table needs a few values. "
                    f"Put the Recorder outside the code that rounds it, or {BY_HAND}."
                )

    def _go_to(self, state: int) -> None:
        """Code that passes the state itself begins an episode by passing another."""
        if self._playing and state != self._state:
            self._leave()
        self._state = state

    def _find_start(self) -> None:
        finder = self._finder
        moved = finder.moved_from(
            None if self._state == UNKNOWN else self.states.parts[self._state]
        )
        if moved is not None:
            self._go_to(self.states.number(moved))
        elif self._state == UNKNOWN or (not finder.places and not hasattr(self.env, "reset")):
            raise McplayError(
                "The Recorder cannot see where this episode starts. Wrap the object or the module "
                f"that has reset, call its reset first, and have that return the state. Or "
                f"{BY_HAND}."
            )
        elif not finder.places and not finder.is_untouched():
            self.unseen_starts += 1

    def _begin(self, caller: Any) -> None:
        if not self._playing:
            self._beginnings += len(self._rewards), self._callers.number(caller)
            self._playing = True

    def _record(
        self, move: int, following: Any, reward: Any, done: Any, cut: Any, info: Any
    ) -> None:
        state = self.states.number(following)
        try:
            self._rewards.append(reward.item() if isinstance(reward, np.ndarray) else reward)
        except (TypeError, ValueError):
            raise McplayError(f"A reward must be a number, not {shown(reward)}.") from None
        self._moves += self._state, move
        self._state = state
        self._cut = cut  # which ends nothing yet: some code plays on past a time limit
        if isinstance(info, dict):
            self._read_info(info)
        if done:
            self._ends += state, _TERMINATED
            self._playing = False

    def _read_info(self, info: Any) -> None:
        if info.get("illegal_action"):
            self.illegal_moves += 1
        if "action_mask" in info and self._state not in self.masks:
            self.masks[self._state] = np.array(info["action_mask"], bool).ravel()

    def _leave(self) -> None:
        self._ends += self._state, self._if_left
        self._playing = False

    @property
    def _if_left(self) -> Ending:
        return Ending.TRUNCATED if self._cut else Ending.LEFT

    @property
    def name(self) -> str:
        if self.env is None or inspect.isroutine(self.env):
            return "your game"
        core = getattr(self.env, "unwrapped", self.env)
        named = getattr(getattr(self.env, "spec", None), "id", None)
        return printable(str(named or getattr(core, "__name__", type(core).__name__)))

    @cached_property
    def game(self) -> Game | None:
        """The game that a Gymnasium environment declares. Finding it may try the environment."""
        if not isinstance(self.env, gym.Env) or self._order is not GYMNASIUMS:
            return None
        try:
            return get_game(self.env)
        except McplayError:  # its spaces or its methods are not in order, and neither is needed
            return None

    def episodes(self) -> Episodes:
        steps = len(self._rewards)
        if steps == 0:
            raise McplayError("Nothing was played through this Recorder. Give it to your code.")
        if steps > MOST_STEPS:
            raise McplayError(f"There are {steps:,} steps to check. The limit is {MOST_STEPS:,}.")
        if not np.isfinite(self._rewards).all():
            raise McplayError("The environment gave a reward that is NaN or infinite.")
        states, actions = _two_columns(self._moves)
        firsts, sources = _two_columns(self._beginnings)
        last_states, endings = _two_columns([*self._ends, self._state, self._if_left])
        last_states, endings = last_states[: len(firsts)], endings[: len(firsts)].astype(np.int8)
        lengths = np.diff(firsts, append=steps).astype(np.int64)
        if self._order and "done" not in self._order:
            # An end is where nobody ever moves. Other episodes were cut short if they are all the
            # longest. If not, the game can end in a live state, as it does when a player sticks.
            goes_on = np.isin(last_states, states)
            are_cuts = (lengths == lengths.max())[:-1][goes_on[:-1]].all()
            endings[~(goes_on & are_cuts)] = Ending.TERMINATED
        kept = lengths > 0  # a first step may have raised an error
        by_episode = (lengths, last_states, endings, sources)
        return Episodes(states, actions, np.array(self._rewards), *(a[kept] for a in by_episode))


def _alone(values: tuple) -> Any:
    return values[0] if len(values) == 1 else values


def _two_columns(numbers: list[int]) -> np.ndarray:
    return np.array(numbers, np.int32).reshape(-1, 2).T.copy()
