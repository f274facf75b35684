"""What a strategy chart's cells say, whichever of those moves a game allows."""

import re
from functools import lru_cache

# A code is the moves that a cell asks for, the most wanted first. A lone "double", "split" or
# "surrender" leaves the game to say what is done where that is not allowed.
Code = tuple[str, ...]

_SPELLINGS: dict[Code, str] = {
    ("hit",): "h hit hits draw twist",
    ("stand",): "s st stand stands stick stay",
    ("double",): "d db dd dbl double doubledown",
    ("split",): "p sp split",
    ("surrender",): "r sr su sur surr surrender u",
    ("yes",): "y yes",  # in a table of pairs or of surrenders
    ("no",): "n no",
}
_MOVES = {word: code for code, spelled in _SPELLINGS.items() for word in spelled.split()}
_CODES = {
    first + second: wanted + otherwise
    for first, wanted in _MOVES.items()
    for second, otherwise in _MOVES.items()
    if wanted[0] in ("double", "split", "surrender", "yes") and wanted != otherwise
    if (wanted[0] == "yes") == (otherwise[0] == "no") and otherwise[0] != "yes"
} | _MOVES


@lru_cache(maxsize=1024)
def code_of(text: str) -> Code | None:
    """`Dh`, `D/H` and `Double if allowed, else hit` are all ("double", "hit")."""
    spelled = re.sub(r"\b(if|allowed|possible|not|otherwise|else|or)\b", "", text.lower())
    return _CODES.get(re.sub(r"[^a-z0-9]", "", spelled))


def is_move(text: str) -> bool:
    code = code_of(text)
    return code[0] not in ("yes", "no") if code else text in ("0", "1")


def splits(text: str) -> bool:
    return "split" in (code_of(text) or ())
