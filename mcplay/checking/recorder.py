"""Keeping the episodes that someone's code plays, while changing nothing."""

import sys
from contextlib import AbstractContextManager
from typing import Any

import gymnasium as gym

from mcplay.checking import conventions
from mcplay.checking.tape import Tape
from mcplay.errors import McplayError
from mcplay.gym import wrappers

_STEP_NAMES = ("step", "move", "take_action", "take_step", "do_action", "act")


class _Recording:
    """What every Recorder does, whatever it wraps."""

    env: Any
    _tape: Tape

    def reset(self, *args: Any, **kwargs: Any) -> Any:
        return self._tape.reset(*args, **kwargs)

    def clear(self) -> None:
        """Forget the episodes so far."""
        self._tape.clear()

    def paused(self) -> AbstractContextManager[None]:
        """Keep none of the episodes that are played inside this `with` block."""
        return self._tape.paused()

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


class Recorder(_Recording, gym.Wrapper, gym.utils.RecordConstructorArgs):
    """Use it in place of `env`, then pass it to `mcplay.check` with the table that you made.

    `env` is anything with `reset` and `step`, its class, or a function `step(state, action)`. With
    no `env`, call `add` after each step. `returns` names what `step` gives, as in "reward, state,
    done".
    """

    only_records = True  # so the rest of mcplay takes it for the environment that it wraps

    def __new__(cls, env: Any = None, *args: Any, **kwargs: Any) -> Any:
        if cls is Recorder and not isinstance(env, gym.Env):  # which no Wrapper can hold
            return PlainRecorder(env, *args, **kwargs)
        return super().__new__(cls)

    def __getnewargs__(self) -> tuple[Any]:
        return (self.env,)

    def __init__(self, env: Any = None, returns: str | None = None) -> None:
        gym.utils.RecordConstructorArgs.__init__(self, returns=returns)  # for its spec
        gym.Wrapper.__init__(self, env)
        self._tape = Tape(env, None if returns is None else conventions.stated_order(returns))
        if type(self) is Recorder:  # a call less at each step; a subclass may have its own methods
            vars(self).update(reset=self._tape.reset, step=self._tape.step)

    def step(self, *args: Any, **kwargs: Any) -> Any:
        return self._tape.step(*args, **kwargs)


class PlainRecorder(_Recording):
    """What `Recorder` gives for anything but a Gymnasium environment."""

    def __init__(self, env: Any = None, returns: str | None = None) -> None:
        if isinstance(env, str):
            raise McplayError(f"A Recorder wraps an environment, such as mcplay.make({env!r}).")
        if isinstance(env, gym.vector.VectorEnv):
            raise McplayError("A Recorder wraps a single environment, not a vector of them.")
        step_name = next((name for name in _STEP_NAMES if callable(getattr(env, name, None))), "")
        if not (env is None or step_name or callable(env)):
            raise McplayError(
                f"This {type(env).__name__} has no step method. Wrap the one that makes a move, as "
                f"in env.play = mcplay.Recorder(env.play), or {conventions.BY_HAND}."
            )
        self.env = env
        self._class = env if isinstance(env, type) else None
        self._step_name = step_name
        self._tape = Tape(env, None if returns is None else conventions.stated_order(returns))

    def __getattr__(self, name: str) -> Any:
        return self.step if name == vars(self).get("_step_name") else super().__getattr__(name)

    def reset(self, *args: Any, **kwargs: Any) -> Any:
        """Where there is nothing to reset, this only says that the next step begins an episode."""
        if hasattr(self.env, "reset"):
            return self._tape.reset(*args, **kwargs)
        return self._tape.end_episode()

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """Stand in for a step function, or for a class that is made anew for each episode."""
        if self._class is None:
            return self._step(args, kwargs)
        self.env = self._class(*args, **kwargs)
        self._tape.change_to(self.env)
        return self

    def step(self, *args: Any, **kwargs: Any) -> Any:
        return self._step(args, kwargs)

    def _step(self, args: tuple, kwargs: dict) -> Any:
        if self.env is None:
            raise McplayError("This Recorder wraps nothing. Call its add after each step.")
        if self.env is self._class:
            name = self._tape.name
            raise McplayError(f"{name} is a class. Give an environment: {name}().")
        step = getattr(self.env, self._step_name, self.env)
        return self._tape.call(step, args, kwargs, sys._getframe(2))

    def add(self, state: Any, action: Any, reward: float, next_state: Any, done: bool) -> None:
        """Record one step. An episode ends at `done`, or where a step begins somewhere else."""
        self._tape.add(state, action, reward, next_state, done, sys._getframe(1))


def tape_of(env: Any) -> Tape:
    """The recording in `env`, which may have been wrapped again."""
    for layer in wrappers.layers(env):
        if isinstance(layer, _Recording):
            return layer._tape
    raise McplayError(
        "check needs the episodes. Write env = mcplay.Recorder(env) before your code runs, "
        "and pass that env first."
    )
