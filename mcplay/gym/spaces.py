"""Gymnasium's spaces as `Space`s, where their values can be counted."""

import json
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium import spaces

from mcplay.errors import McplayError
from mcplay.mdp.space import MOST_PARTS, Form, Space

Ranges = list[tuple[int, int]]
"""The least and the greatest value of each of a space's numbers."""


class _UncountableError(Exception):
    """What kind of values a space has, as in "continuous"."""


def read(space: Any, name: str, what: str) -> Space:
    """`what` is "observations" or "actions"."""
    if not isinstance(space, gym.Space):
        kind = f"{type(space).__module__}.{type(space).__name__}"
        found = "is missing" if space is None else f"is a {kind}"
        raise McplayError(f"{name}'s {what[:-1]}_space {found}. Take one from gymnasium.spaces.")
    try:
        form, ranges = _numbers(space)
        if not 0 < len(ranges) <= MOST_PARTS:
            raise _UncountableError(f"{len(ranges):,} numbers in each of its")
    except _UncountableError as kind:
        raise McplayError(
            f"{name} has {kind} {what}, and a table needs a few whole numbers. Pass "
            f"gymnasium.wrappers.{_wrapper_for(space, what[:-1].title())} to mcplay.train; "
            "docs/reference/games.md has an example."
        ) from None
    parts = space.spaces if isinstance(space, spaces.Tuple) else (space,)
    plain = all(isinstance(part, spaces.Discrete) for part in parts)
    return Space(
        shape=tuple(high - low + 1 for low, high in ranges),
        starts=tuple(low for low, _ in ranges),
        is_tuple=form != "",
        form="" if plain or not form else json.dumps(form),
    )


def _numbers(space: gym.Space) -> tuple[Form, Ranges]:
    if isinstance(space, spaces.Discrete):
        return "", [(int(space.start), int(space.start + space.n - 1))]
    if isinstance(space, spaces.Tuple):
        inner = [_numbers(part) for part in space.spaces]
        return [form for form, _ in inner], [pair for _, ranges in inner for pair in ranges]
    if isinstance(space, spaces.Dict) and all(isinstance(key, str) for key in space.spaces):
        inner = [_numbers(part) for part in space.spaces.values()]
        forms = {key: form for key, (form, _) in zip(space.spaces, inner, strict=True)}
        return forms, [pair for _, ranges in inner for pair in ranges]

    if isinstance(space, spaces.MultiDiscrete):
        low, high = space.start, space.start + space.nvec - 1
    elif isinstance(space, spaces.MultiBinary):
        low, high = np.zeros(space.shape), np.ones(space.shape)
    elif not isinstance(space, spaces.Box):
        raise _UncountableError(type(space).__name__)
    elif np.issubdtype(space.dtype, np.floating):
        raise _UncountableError("continuous")
    elif not space.is_bounded():
        raise _UncountableError("unbounded")
    else:
        low, high = space.low, space.high
    ranges = list(zip(map(int, low.flat), map(int, high.flat), strict=True))
    if isinstance(space, spaces.MultiDiscrete) and low.ndim == 1:
        return [""] * len(ranges), ranges  # which counts as a tuple
    return ",".join(map(str, low.shape)), ranges


def _wrapper_for(space: gym.Space, one: str) -> str:
    # Gymnasium's own binning takes only a flat box with finite bounds, and older ones lack it.
    flat = isinstance(space, spaces.Box) and space.is_bounded() and len(space.shape) == 1
    if flat and hasattr(gym.wrappers, f"Discretize{one}"):
        return f"Discretize{one}(env, bins)"
    return f"Transform{one}(env, function, space)"
