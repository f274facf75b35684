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
from mcplay.checking.episodes import MOST_STEPS, UNKNOWN, Ending, Episodes, parted_at_limits
from mcplay.checking.own_words import Seen, text_of
from mcplay.errors import McplayError, shown
from mcplay.mdp.game import Game
from mcplay.words import printable

_CALLERS = 8  # how far up the stack to look for the lines that play an episode
_INFO = (dict, type(None))
_NO_ACTION = object()
# What stands in place of the action in a row that is no step.
_TERMINATED, _TRUNCATED, _LEFT = (-1 - ending for ending in Ending)
_SOURCE = _LEFT - 1
_NO_START = (
    "The Recorder cannot see where this episode starts. Wrap the object or the module that has "
    "reset, call its reset first, and have that return the state. Or give it a method get_state(), "
    f"or {BY_HAND}."
)


class Callers:
    """Numbers the chains of lines from which episodes are played, and writes down each change."""

    def __init__(self, rows: list[int], numbers: dict[tuple[Any, ...], int] | None = None) -> None:
        self._rows, self._numbers = rows, numbers or {}
        self._stack: list[tuple[FrameType, int]] = []  # for the last episode, with where each was

    def __reduce__(self) -> tuple[Any, ...]:
        return Callers, (self._rows, self._numbers)  # a frame cannot be copied

    def note(self, frame: Any) -> None:
        caller = frame
        for before, place in self._stack:
            if caller is None or caller.f_lasti != place:
                break
            if caller is before:  # that call is still running, so those above it have not moved
                return
            caller = caller.f_back
        self._stack = []
        while frame and len(self._stack) < _CALLERS:
            self._stack.append((frame, frame.f_lasti))
            frame = frame.f_back
        lines = tuple((one.f_code.co_filename, one.f_lineno) for one, _ in self._stack)
        self._rows += self._numbers.setdefault(lines, len(self._numbers)), _SOURCE


class Tape:
    """States and actions are numbered as they first come, by `states` and `actions`."""

    def __init__(self, env: Any, stated_order: Order | None) -> None:
        self.env = env
        self.states, self.actions = Seen(), Seen()
        self.unseen_starts = 0  # episodes that began somewhere that the Recorder could not see
        self.same_seeds = 0  # resets with the seed of the reset before
        self.illegal_moves = 0  # by the environment's own word
        self.was_reset = False  # whether the code has ever said that an episode begins
        self.masks: dict[int, np.ndarray] = {}
        self._stated_order = stated_order
        self._order: Order | None = None  # of what `step` returns
        self._places: tuple[slice | None, slice] | None = None  # of what it is given
        self._finder = StateFinder(getattr(env, "unwrapped", getattr(env, "__self__", env)))
        self._playing = self._cut = self._is_quick = False
        self._state, self._seed = UNKNOWN, None
        # Rows of two numbers: a step's state and action, an episode's last state and how it ended,
        # or the source of the episodes that follow. One list is the quickest to write.
        self._rows: list[int] = []
        self._rewards = array("d")
        self._callers = Callers(self._rows)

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
            self._seed = seed
        else:
            result, self._seed = self.env.reset(), None
        if self._playing:
            self._leave()
        if self._is_quick:
            try:
                state, info = result
                self._state = self.states.known[state]
                if not info and self._finder.place:
                    return result
            except Exception:  # the state is new, or of a kind that can change
                pass

        has_info = type(result) is tuple and len(result) == 2 and isinstance(result[1], _INFO)
        state, info = result if has_info else (result, None)
        self._state = UNKNOWN if state is None else self.states.number(state)
        self.was_reset = True
        if info:
            self._read_info(info)
        if self._finder.place is None:
            self._finder.note_reset(None if state is None else self.states.parts[self._state])
        return result

    def change_to(self, env: Any) -> None:
        """Some code makes a new environment in place of a reset."""
        self.end_episode()
        self.env = self._finder.core = env

    def end_episode(self) -> None:
        """What stands in for a reset, where the environment has none."""
        if self._playing:
            self._leave()
        self._state, self.was_reset = UNKNOWN, True

    def step(self, action: Any = _NO_ACTION, *more: Any) -> Any:
        """Step a Gymnasium environment. This is `call`, with the usual case made quick."""
        if not self._is_quick:
            given = () if action is _NO_ACTION else (action, *more)
            result = self.call(self.env.step, given, {}, sys._getframe(1))
            usual = self._order is GYMNASIUMS and len(given) == 1
            self._is_quick = usual and self.was_reset and not self._finder.on_trial
            return result
        if not self._playing:
            try:
                start = self.states.known[self._finder.place()]  # type: ignore[misc]
            except Exception:  # there is no such place, or what it holds is new
                start = None
            if start != self._state:
                self._find_start()
            self._callers.note(sys._getframe(1))
            self._playing = True
        result = self.env.step(action)
        following, reward, done, self._cut, info = result
        try:
            move, state = self.actions.known[action], self.states.known[following]
            self._rewards.append(reward)
        except Exception:  # something is new, or of a kind that can change
            self._record(self.actions.number(action), *result)
            return result
        rows = self._rows
        rows.append(self._state)
        rows.append(move)
        self._state = state
        if info:
            self._read_info(info)
        if done:
            rows.append(state)
            rows.append(_TERMINATED)
            self._playing = False
        return result

    def call(self, step: Callable[..., Any], args: tuple, kwargs: dict, caller: Any) -> Any:
        """Call someone's `step`, however it is written."""
        # A keyword that is True or False is a switch, such as `render`.
        named = sorted(kwargs, key=lambda name: name in ("action", "a"))
        given = (*args, *(kwargs[name] for name in named if not isinstance(kwargs[name], bool)))
        given = given or tuple(kwargs.values())
        if self._places is None:
            self._places = self._places_of(given)
        state_at, action_at = self._places
        if state_at is not None:
            state = self.states.number(_alone(given[state_at]))
            if len(given) == len(self._rewards) == 1 and self._playing and state != self._state:
                raise McplayError(_NO_START)  # so that lone argument was an action after all
            self._go_to(state)
        elif not self._playing or (self._order and "state" not in self._order):
            self._find_start()
        self._begin(caller)
        move = self.actions.number(_alone(given[action_at]))  # before `step` can change it

        result = step(*args, **kwargs)
        values = conventions.values_of(result)
        if self._order is None:
            self._refuse_continuous(self.states.parts[self._state], self.actions.parts[move])
            before = self.states.parts[self._state]
            if self._places is conventions.STATE_ALONE and conventions.outgrows(values, before):
                raise McplayError(_NO_START)  # so that lone argument was an action
            order = conventions.order_of(values, before, self._stated_order)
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

    def _places_of(self, given: tuple) -> tuple[slice | None, slice]:
        start = None if self._state == UNKNOWN else self.states.parts[self._state]
        hidden = start is None and self._finder.moved_from(None) is None
        if len(given) == 1 and hidden and not hasattr(self.env, "reset"):
            return conventions.STATE_ALONE
        return conventions.places_of(given, start)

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
            raise McplayError(_NO_START)
        elif not finder.places and not finder.is_untouched():
            self.unseen_starts += 1

    def _begin(self, caller: Any) -> None:
        if not self._playing:
            self._callers.note(caller)
            self._playing = True

    def _record(
        self, move: int, following: Any, reward: Any, done: Any, cut: Any, info: Any
    ) -> None:
        state = self.states.number(following)
        try:
            self._rewards.append(reward.item() if isinstance(reward, np.ndarray) else reward)
        except (TypeError, ValueError):
            raise McplayError(f"A reward must be a number, not {shown(reward)}.") from None
        self._rows += self._state, move
        self._state = state
        self._cut = cut  # which ends nothing yet: some code plays on past a time limit
        if isinstance(info, dict):
            self._read_info(info)
        if done:
            self._rows += state, _TERMINATED
            self._playing = False

    def _read_info(self, info: Any) -> None:
        if info.get("illegal_action"):
            self.illegal_moves += 1
        if "action_mask" in info and self._state not in self.masks:
            self.masks[self._state] = np.array(info["action_mask"], bool).ravel()

    def _leave(self) -> None:
        self._rows += self._state, self._if_left
        self._playing = False

    @property
    def _if_left(self) -> int:
        return _TRUNCATED if self._cut else _LEFT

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
        played = _read([*self._rows, self._state, self._if_left], self._rewards)
        if not self.was_reset:
            played = parted_at_limits(played)
        if self._order and "done" not in self._order:
            # An end is where nobody ever moves. Other episodes were cut short if they are all the
            # longest. If not, the game can end in a live state, as it does when a player sticks.
            goes_on = np.isin(played.last_states, played.states)
            are_cuts = (played.lengths == played.lengths.max())[:-1][goes_on[:-1]].all()
            played.endings[~(goes_on & are_cuts)] = Ending.TERMINATED
        return played


def _alone(values: tuple) -> Any:
    """A step with no action, as in a random walk, has the one action 0."""
    return values[0] if len(values) == 1 else values or 0


def _read(rows: list[int], rewards: Any) -> Episodes:
    numbers, kinds = np.array(rows, np.int32).reshape(-1, 2).T
    steps, sources = kinds >= 0, np.flatnonzero(kinds == _SOURCE)
    ends = np.flatnonzero(~steps & (kinds != _SOURCE))
    lengths = np.diff(np.cumsum(steps, dtype=np.int64)[ends], prepend=0)
    ends, lengths = ends[lengths > 0], lengths[lengths > 0]  # a first step may have raised an error
    return Episodes(
        states=numbers[steps],
        actions=kinds[steps],
        rewards=np.array(rewards),
        lengths=lengths,
        last_states=numbers[ends],
        endings=(-1 - kinds[ends]).astype(np.int8),
        sources=numbers[sources[np.searchsorted(sources, ends) - 1]],
    )
