"""The error that mcplay raises for anything a user can put right."""

import difflib
from collections.abc import Iterable


class McplayError(ValueError):
    """Bad input or an unusable file. The message is one line that names the cause."""


def unknown(
    kind: str, given: object, choices: Iterable[str], more: str = "", also: Iterable[str] = ()
) -> McplayError:
    """The error for a name that is not among `choices`, with the nearest of those or of `also`."""
    names = list(choices)
    spellings = {name.lower(): name for name in (*also, *names)}
    near = difflib.get_close_matches(str(given).lower(), spellings, n=1)
    hint = f" Did you mean {spellings[near[0]]}?" if near else ""
    return McplayError(f"Unknown {kind} {given!r}.{hint} Choose from {', '.join(names)}{more}.")


def reason(error: BaseException) -> str:
    """Another library's exception as a short phrase on one line."""
    text = getattr(error, "strerror", None) or str(error) or type(error).__name__
    phrase = " ".join(text.split()).rstrip(".")
    return f"no key {phrase}" if isinstance(error, KeyError) else phrase


def named(error: BaseException) -> str:
    """`reason`, after the kind of an exception that mcplay did not expect."""
    kind = "" if isinstance(error, McplayError) else f"{type(error).__name__}: "
    return kind + reason(error)
