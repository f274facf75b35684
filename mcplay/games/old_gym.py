"""Recognising an environment written for the old Gym, by how it fails."""

import contextlib
from collections.abc import Iterator

from mcplay.errors import McplayError

_SIGNS = ("(expected 5, got 4)", "unexpected keyword argument 'seed'")


@contextlib.contextmanager
def explained(name: str) -> Iterator[None]:
    try:
        yield
    except (TypeError, ValueError) as error:
        if not any(sign in str(error) for sign in _SIGNS):
            raise
        raise McplayError(
            f"{name} seems to use the old Gym API. In Gymnasium, reset(seed=None, options=None) "
            "returns (observation, info), and step returns (observation, reward, terminated, "
            "truncated, info)."
        ) from error
