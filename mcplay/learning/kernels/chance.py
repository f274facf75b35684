"""Random bits, and drawing an outcome from them."""

from typing import Any

import numpy as np

from mcplay.compiling import inlined
from mcplay.learning.kernel_inputs import AliasTable

uint = np.uint64
signed: Any = np.int64  # int() would leave an unsigned number unsigned
HALF, LOW_HALF = uint(32), uint(2**32 - 1)
_STRIDE = uint(0x9E3779B97F4A7C15)


@inlined
def _scramble(z: np.uint64) -> np.uint64:
    """SplitMix64: of a counter that goes up by _STRIDE, this makes 64 random bits each time."""
    z = (z ^ (z >> uint(30))) * uint(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> uint(27))) * uint(0x94D049BB133111EB)
    return z ^ (z >> uint(31))


@inlined
def coming_bits(rng: np.ndarray) -> np.uint64:
    """The bits whose turn is next. Looking at them does not use them up."""
    return _scramble(rng[0] + _STRIDE)


@inlined
def move_on(rng: np.ndarray) -> None:
    rng[0] += _STRIDE


@inlined
def random_bits(rng: np.ndarray) -> np.uint64:
    move_on(rng)
    return _scramble(rng[0])


@inlined
def start_bits(rng: np.ndarray, number: int) -> np.uint64:
    """The luck for the start of episode `number`, which can be had before its turn."""
    return _scramble(rng[1] + uint(number) * _STRIDE)


@inlined
def below(n: int, bits: np.uint64) -> int:
    """A whole number below n, from the low 32 bits."""
    return signed(((bits & LOW_HALF) * uint(n)) >> HALF)


@inlined
def draw(table: AliasTable, row: int, bits: np.uint64) -> np.uint64:
    """One of a row's outcomes, from 32 random bits, by the alias method."""
    first = uint(table.first[uint(row)])
    size = uint(table.first[uint(row + 1)]) - first
    if table.certain and size == 1:  # elsewhere the processor would often guess `size` wrong
        return first
    scaled = bits * size
    column = first + (scaled >> HALF)
    alias = uint(table.outcomes[column]["alias"])
    return column if (scaled & LOW_HALF) < table.outcomes[column]["keep"] else alias
