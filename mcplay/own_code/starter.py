"""A first file for a person's own learner: a copy of one of the plain learners."""

import inspect
import keyword
import re
from pathlib import Path

from mcplay.errors import McplayError, unknown
from mcplay.own_code.named import plain_name
from mcplay.paths import expanded
from mcplay.storage.writing import TakenError, writing
from mcplay.textbook import LEARNERS

_IMPORTED = ("Any", "Callable", "Counter")  # by the plain learners
_ADVICE = """
# This file is yours to change. To see it learn:
#
#     mcplay watch blackjack --learner FILE:CLASS
#
# There, the key a loads the file again after a change, and ctrl+o shows what it has printed.
# mcplay calls act at each step and learn after each episode, and draws q[observation][action].

"""


def class_name(path: Path) -> str:
    """After the file, so that two starters in one race can be told apart."""
    name = "".join(word.capitalize() for word in re.findall("[A-Za-z0-9]+", path.stem))
    taken = keyword.iskeyword(name) or len(name) == 1 or name in _IMPORTED
    return name if name.isidentifier() and not taken else "Mine"


def write_starter(file: str, origin: str | None = None) -> Path:
    name = "on-policy-control" if origin is None else plain_name(origin)
    if name is None:
        raise unknown("learner", origin, LEARNERS)
    plain = LEARNERS[name]
    path = expanded(file)
    if path.suffix.lower() != ".py":
        raise McplayError(f"A learner's file ends in .py, and {file} does not.")
    source = Path(inspect.getfile(plain)).read_text("utf-8")
    source = re.sub(rf"\b{plain.__name__}\b", class_name(path), source)
    about, _, code = source.partition('"""\n\n')
    shown = path.name if path.name.isprintable() else "FILE"
    advice = _ADVICE.replace("FILE:CLASS", f"{shown}:{class_name(path)}")
    try:
        with writing(path) as stream:
            stream.write(f'{about}"""\n{advice}{code}'.encode())
    except TakenError:
        raise McplayError(f"{path} exists already, and is left alone. Name another file.") from None
    return path
