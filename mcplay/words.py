"""Numbers and names as people read them, alike in the CLI, the app and the figures."""

import itertools
import math
import os
import re
import shlex
import subprocess
from collections.abc import Iterable, Sequence
from decimal import Decimal

NOISE = 1e-13
"""Where a game's scale is not known, what is smaller than this is taken for rounding."""


def number(value: float | None, signed: bool = False) -> str:
    """A value with as many decimals as its size calls for: -0.0431, -64.71, -13, -65,375, 1e-09."""
    if value is None or not math.isfinite(value):
        return "–"
    size = abs(value)
    if size >= 1e9:
        return f"{value:{'+' if signed else ''}.2e}"
    if NOISE < size < 5e-5:  # four decimals would show nothing
        return f"{value:{'+' if signed else ''}.3g}"
    decimals = 0 if size >= 1000 or value == round(value) else 2 if size >= 2 else 4
    return f"{value:{'+' if signed and value else ''}z,.{decimals}f}"


def small(cost: float) -> str:
    """A cost with two significant digits, so that it never rounds to nothing."""
    if not 1e-6 <= cost < 2:
        return number(cost)
    return f"{Decimal(f'{cost:.2g}'):f}"


def amount(value: float, signed: bool = False) -> str:
    """A score as money is written: 3, or 1.50. One that would show as 0.00 gets more decimals."""
    if math.isinf(value):
        return f"{value:{'+' if signed else ''}}".replace("inf", "∞")
    if value == round(value) or not 0.005 <= abs(value) < 1000:
        return number(float(f"{value:.12g}") if abs(value) > NOISE else 0, signed)
    return f"{value:{'+' if signed else ''},.2f}".removesuffix(".00")


def compact(count: float) -> str:
    """A count in at most five characters: 950, 12.5k, 1M."""
    count = float(f"{count:.3g}")
    for unit, suffix in ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k")):
        if count >= unit:
            return f"{count / unit:.3g}{suffix}"
    return f"{count:.3g}"


def plural(count: int, noun: str) -> str:
    """1 hand, 2,000 hands."""
    ending = "" if count == 1 else "es" if noun.endswith(("sh", "ch", "s")) else "s"
    return f"{count:,} {noun}{ending}"


def listed(names: Sequence[str]) -> str:
    """a, b and c."""
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))


def some(things: Iterable[object], count: int, most: int = 6) -> str:
    """The first few of `count` things: a; b and 12 more."""
    named = "; ".join(map(str, itertools.islice(things, most)))
    return f"{named} and {count - most:,} more" if count > most else named


def as_typed(value: object) -> str:
    """A setting's value, as it is typed: 0.1, 3, true, or a class's name."""
    if isinstance(value, bool):
        return str(value).lower()
    return str(getattr(value, "__name__", value)).removesuffix(".0")


def command_line(words: Iterable[str]) -> str:
    """A command as a person would type it, where possible alike for every shell."""
    return " ".join(quoted(word, windows=os.name == "nt") for word in words)


def quoted(word: str, windows: bool) -> str:
    # To PowerShell a bare comma makes a list, and to a POSIX shell a backslash is an escape.
    if re.fullmatch(r"[\w+=:./\\-]+" if windows else r"[\w+=:./,-]+", word):
        return word
    if windows:  # cmd knows no single quotes; the space makes list2cmdline use double ones
        return '"' + subprocess.list2cmdline([" " + word])[2:]
    return shlex.quote(word) if re.search(r'["$`\\!]', word) else f'"{word}"'


def clipped(text: str, length: int) -> str:
    """`printable`, and without its end if it is longer than that."""
    return printable(text if len(text) <= length else text[: length - 1] + "…")


def printable(text: str) -> str:
    """Someone else's text on one line, with nothing in it that a terminal would obey."""
    return "".join(c if c.isprintable() else "?" for c in text)
