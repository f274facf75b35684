"""Observations and actions that come as arrays, dictionaries or nested tuples, as flat numbers.

A form says how the numbers are arranged, in plain data so that a save can hold it. A dictionary
of forms stands for a dictionary, a list for a tuple, "2,3" for an array of that shape, and "" for
one number.
"""

import itertools
import math
from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np

Form: TypeAlias = "str | list[Form] | dict[str, Form]"


def flattened(value: Any, form: Form) -> list[Any]:
    """The numbers in `value`, in order. A ValueError or TypeError if it has another form."""
    if isinstance(form, dict):
        if set(value) != set(form):
            raise ValueError(value)
        return [number for key in form for number in flattened(value[key], form[key])]
    if isinstance(form, list):
        items = zip(value, form, strict=True)
        return [number for item, inner in items for number in flattened(item, inner)]
    array = np.asarray(value)
    if array.shape != _shape(form):
        raise ValueError(value)
    return array.ravel().tolist()


def arranged(numbers: Iterator[int], form: Form) -> Any:
    """The inverse of `flattened`."""
    if isinstance(form, dict):
        return {key: arranged(numbers, inner) for key, inner in form.items()}
    if isinstance(form, list):
        return tuple(arranged(numbers, inner) for inner in form)
    taken = list(itertools.islice(numbers, math.prod(_shape(form))))
    return np.reshape(taken, _shape(form)) if form else taken[0]


def _shape(form: str) -> tuple[int, ...]:
    return tuple(map(int, form.split(","))) if form else ()
