"""A map from the text of a map file. docs/worlds.md describes the format."""

import math
import re
import tomllib
from collections.abc import Collection, Mapping
from typing import Any

from mcplay.errors import McplayError, reason, unknown
from mcplay.games.grid.rules import GridMap, Rewards
from mcplay.games.racetrack.rules import Track
from mcplay.games.table import MAX_REWARD

Map = GridMap | Track

LETTERS = {"grid": ".SGHC#", "racetrack": ".SG#"}
MOST_SQUARES = {"grid": 100_000, "racetrack": 4_000}
_KEYS = {"grid": ("slip", "wind", "rewards"), "racetrack": ("noise",)}
_BETWEEN_LETTERS = re.compile(r"[\s,;|]+")
_AROUND_A_ROW = "\"',;[]"  # as when rows are copied from a Python list or a spreadsheet


def parse(text: str) -> dict[str, Any]:
    """The keys of a map in TOML."""
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise McplayError(
            f'It is not TOML: {reason(error)}. The rows go between map = """ and """.'
        ) from None


def from_keys(given: Mapping[str, Any]) -> Map:
    """The map that these keys describe, which may yet have no start or no way to end."""
    keys = _lower_case(given)
    kind = str(keys.pop("kind", "grid")).strip().lower()
    if kind not in LETTERS:
        raise unknown("kind of map", given.get("kind", kind), LETTERS)
    _check_keys(keys, ("kind", "map", *_KEYS[kind]), f"key of a {kind}")
    if "map" not in keys:
        raise McplayError('It has no map. Put the rows between map = """ and """.')
    rows = _rows(keys["map"], kind)
    if kind == "racetrack":
        return Track(rows, _chance("noise", keys.get("noise", Track.noise)))
    return GridMap(
        rows,
        _chance("slip", keys.get("slip", GridMap.slip)),
        _wind(keys.get("wind", ()), len(rows[0])),
        _rewards(keys.get("rewards", {})),
    )


def _lower_case(given: Mapping[str, Any]) -> dict[str, Any]:
    keys: dict[str, Any] = {}
    for key, value in given.items():
        if key.lower() in keys:
            raise McplayError(f"The key {key.lower()} is given twice.")
        keys[key.lower()] = value
    return keys


def _check_keys(keys: Collection[str], known: Collection[str], what: str) -> None:
    for key in keys:
        if key not in known:
            raise unknown(what, key, known)


def _rows(given: object, kind: str) -> tuple[str, ...]:
    lines = given.splitlines() if isinstance(given, str) else given
    if not isinstance(lines, list | tuple) or not all(isinstance(line, str) for line in lines):
        raise McplayError("The map must be text, with a line for each row.")
    rows = [row for line in lines if (row := line.strip().strip(_AROUND_A_ROW).strip())]
    if not rows:
        raise McplayError("The map has no rows.")
    spread = [_BETWEEN_LETTERS.split(row.replace('"', "")) for row in rows]
    if all(len(letter) == 1 for letters in spread for letter in letters):
        rows = ["".join(letters) for letters in spread]

    height, width = len(rows), max(map(len, rows))
    if height * width > MOST_SQUARES[kind]:
        raise McplayError(
            f"The map has {height:,} rows and {width:,} columns, and a {kind} has at most "
            f"{MOST_SQUARES[kind]:,} squares."
        )
    for number, row in enumerate(rows):
        if stranger := re.search(f"[^F{LETTERS[kind]}]", row, re.IGNORECASE | re.ASCII):
            raise McplayError(
                f"Row {number}, column {stranger.start()} (counting from 0) has {stranger[0]!r}. "
                f"The letters of a {kind} are {' '.join(LETTERS[kind])}, with F for . as well."
            )
    lengths = [len(row) for row in rows]
    usual = max(dict.fromkeys(lengths), key=lengths.count)
    for number, length in enumerate(lengths):
        if length != usual:
            raise McplayError(
                f"Row {number} (counting from 0) ends at column {length - 1}, and row "
                f"{lengths.index(usual)} at column {usual - 1}. All rows must be as long."
            )
    return tuple(row.upper().replace("F", ".") for row in rows)


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < math.inf


def _chance(key: str, value: Any) -> float:
    if not _is_number(value) or not 0 <= value <= 1:
        raise McplayError(f"{key} is a chance, from 0 to 1, and cannot be {value!r}.")
    return float(value)


def _wind(given: Any, columns: int) -> tuple[int, ...]:
    if not isinstance(given, list | tuple):
        raise McplayError("wind is a list with a number for each column, as in [0, 1, 2, 0].")
    if len(given) not in (0, columns):
        raise McplayError(f"wind has {len(given):,} numbers, and the map {columns:,} columns.")
    for column, strength in enumerate(given):
        if not _is_number(strength) or strength != int(strength) or not 0 <= strength <= 1e5:
            raise McplayError(
                f"The wind of column {column} (counting from 0) is {strength!r}. It must be a "
                "whole number from 0 to 100,000."
            )
    return tuple(map(int, given)) if any(given) else ()


def _rewards(given: Any) -> Rewards:
    if not isinstance(given, Mapping):
        raise McplayError("Write the rewards as rewards = { step = -1, goal = 10 }.")
    rewards = _lower_case(given)
    _check_keys(rewards, Rewards._fields, "reward")
    for name, reward in rewards.items():
        if not _is_number(reward) or abs(reward) > MAX_REWARD:
            raise McplayError(f"The reward {name} must be a number within ±1e15, not {reward!r}.")
    return Rewards(**rewards)
