"""Loops over a table, which run as plain Python until compiling them has become worth it.

Loading numba takes about a second, in which Python makes some five million steps of a loop. So
loops run plain until they have made that many in all: a short job never waits for numba, and a
long one loses at most that second. The results are the same either way, bit for bit.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

_WORTH_COMPILING = 5_000_000  # steps
_TOO_FEW_TO_COUNT = 2_000  # so that a small game never loads numba, however long it is played


class Loop:
    """Decorates a function of numbers and flat arrays, which allocates nothing."""

    steps_made: float = 0  # by all loops

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function

    def __call__(self, *arguments: Any, steps: int) -> Any:
        """`steps` is about how many times the innermost line will run."""
        if steps > _TOO_FEW_TO_COUNT:
            Loop.steps_made += steps
        if Loop.steps_made > _WORTH_COMPILING:
            return self._compiled(*arguments)
        # Python indexes a memoryview several times faster than an array.
        return self.function(*(a.data if isinstance(a, np.ndarray) else a for a in arguments))

    @cached_property
    def _compiled(self) -> Callable[..., Any]:
        from mcplay.compiling import compiled

        return compiled(self.function)


def expect(calls: int, steps: int) -> None:
    """If calls that are coming would end up compiled, spend no time on running the first plain."""
    if steps > _TOO_FEW_TO_COUNT and calls * steps > _WORTH_COMPILING:
        compile_from_now_on()


def compile_from_now_on() -> None:
    Loop.steps_made = np.inf
