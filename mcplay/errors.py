"""The error that mcplay raises for anything a user can put right."""

import difflib
from collections.abc import Iterable
from typing import Any

_LONGEST_MESSAGE, _LONGEST_ECHO = 1000, 60  # characters


class McplayError(ValueError):
    """Bad input or an unusable file. The message is one line that names the cause."""

    def __str__(self) -> str:
        # Whatever a message echoes, its start names the place and its end the cause.
        return shortened(super().__str__(), _LONGEST_MESSAGE)


class LearnerError(McplayError):
    """A person's learner failed. If it raised, `traceback` is Python's own account of where."""

    traceback = ""
    agent: Any = None  # with the work so far, where the call would have returned one


def shortened(text: str, longest: int = _LONGEST_ECHO) -> str:
    """Someone's text for a message, without its middle if it is long."""
    kept = (longest - 3) // 2
    return text if len(text) <= longest else f"{text[:kept]}...{text[-kept:]}"


def shown(value: object) -> str:
    """Someone's value for a message: its `repr`, shortened."""
    try:
        return shortened(repr(value))
    except ValueError:  # Python will not write an integer of over 4,300 digits
        return "a number of thousands of digits"


def unknown(
    kind: str, given: object, choices: Iterable[str], more: str = "", also: Iterable[str] = ()
) -> McplayError:
    """The error for a name that is not among `choices`, with the nearest of those or of `also`."""
    names = list(choices)
    spellings = {name.lower(): name for name in (*also, *names)}
    typed = shortened(given) if isinstance(given, str) else shown(given)
    near = difflib.get_close_matches(typed.lower(), spellings, n=1)
    hint = f" Did you mean {spellings[near[0]]}?" if near else ""
    choose = f"Choose from {', '.join(names)}{more}."
    return McplayError(f"Unknown {kind} {shown(given)}.{hint} {choose}")


def reason(error: BaseException) -> str:
    """Another library's exception as a short phrase on one line."""
    text = getattr(error, "strerror", None) or str(error) or type(error).__name__
    phrase = " ".join(text.split()).rstrip(".")
    return f"no key {phrase}" if isinstance(error, KeyError) else phrase


def named(error: BaseException) -> str:
    """`reason`, after the kind of an exception that mcplay did not expect."""
    kind = "" if isinstance(error, McplayError) else f"{type(error).__name__}: "
    return kind + reason(error)
