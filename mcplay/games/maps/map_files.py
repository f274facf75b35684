"""From a map file to its map and its game, and back.

docs/reference/games.md describes the format.
"""

import hashlib
import re
import textwrap
from collections.abc import Mapping
from dataclasses import replace
from importlib import resources
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np
from msgspec import Meta

from mcplay.errors import McplayError, unknown
from mcplay.games import grid, racetrack
from mcplay.games.grid import GridGame, GridMap, Rewards
from mcplay.games.racetrack import Racetrack, Track
from mcplay.mdp.game import Game
from mcplay.mdp.outcomes import END, MAX_REWARD, ways_to
from mcplay.paths import text_in, toml_keys
from mcplay.schemas import Strict, convert, lower_keys

Map = GridMap | Track

LETTERS = {"grid": grid.LETTERS, "racetrack": racetrack.LETTERS}
MOST_SQUARES = {"grid": 100_000, "racetrack": 4_000}
_LARGEST_FILE = 1_000_000  # bytes
_ONE_WAY = (
    "The car goes only up and to the right, and cannot go left or down. "
    "To walk the map instead, give it kind=grid."
)
_BETWEEN_LETTERS = re.compile(r"[\s,;|]+")
_AROUND_A_ROW = "\"',;[]"  # as when rows are copied from a Python list or a spreadsheet
_SIZE = re.compile(r"\s*(?:dim:\s*)?(\d{1,6})[\s,;x×]+(\d{1,6})[ \t,;]*\n", re.IGNORECASE)

_Rows = Annotated[str | list[str], Meta(description="text, with a line for each row")]
_Chance = Annotated[float, Meta(ge=0, le=1, description="a chance, from 0 to 1")]
_Reward = Annotated[float, Meta(ge=-MAX_REWARD, le=MAX_REWARD)]
_Wind = Annotated[
    float, Meta(ge=0, le=1e5, multiple_of=1, description="a whole number from 0 to 100,000")
]


class _RewardKeys(Strict):
    step: _Reward = Rewards().step
    goal: _Reward = Rewards().goal
    cliff: _Reward = Rewards().cliff
    hole: _Reward = Rewards().hole


class _GridKeys(Strict):
    map: _Rows
    kind: str = "grid"
    slip: _Chance = GridMap.slip
    wind: Annotated[
        tuple[_Wind, ...], Meta(description="a list with a number for each column, as in [0, 2, 1]")
    ] = ()
    rewards: Annotated[_RewardKeys, Meta(description="a table, as in { step = -1, goal = 10 }")] = (
        msgspec.field(default_factory=_RewardKeys)
    )


class _TrackKeys(Strict):
    map: _Rows
    kind: str = "racetrack"
    noise: _Chance = Track.noise


def parse(text: str) -> dict[str, Any]:
    """The keys of a map in TOML."""
    return toml_keys(text, 'The rows go between map = """ and """.')


def from_keys(given: Mapping[str, Any]) -> Map:
    """The map that these keys describe, which may yet have no start or no way to end."""
    keys = lower_keys(given)
    if "map" not in keys:
        raise McplayError('It has no map. Put the rows between map = """ and """.')
    rows = _rows(convert(keys["map"], _Rows, "map"))
    # F is floor on a frozen lake, and the finish line on most published racetracks.
    letters = set("".join(rows).upper())
    f_ends = "F" in letters and not letters & set("GH")
    is_track = f_ends and "." in letters and "C" not in letters
    is_track = is_track and keys.keys() <= set(_TrackKeys.__struct_fields__)
    kind = str(keys.pop("kind", "racetrack" if is_track else "grid")).strip().lower()
    if kind not in LETTERS:
        raise unknown("kind of map", kind, LETTERS)
    _check_rows(rows, kind)
    spellings = str.maketrans("XF", "#G" if f_ends and "." in letters else "#.")
    squares = tuple(row.upper().translate(spellings) for row in rows)

    if kind == "racetrack":
        return Track(squares, convert(keys, _TrackKeys).noise)
    if isinstance(keys.get("rewards"), Mapping):
        keys["rewards"] = lower_keys(keys["rewards"], "rewards")
    rules = convert(keys, _GridKeys)
    columns = len(squares[0])
    if len(rules.wind) not in (0, columns):
        raise McplayError(f"wind has {len(rules.wind):,} numbers, and the map {columns:,} columns.")
    wind = tuple(map(int, rules.wind)) if any(rules.wind) else ()
    return GridMap(squares, rules.slip, wind, Rewards(*msgspec.structs.astuple(rules.rewards)))


def _rows(given: str | list[str]) -> list[str]:
    """A letter for each square, without the size, quotes and separators that may surround them."""
    text = "\n".join(given.splitlines() if isinstance(given, str) else given)
    size = None
    if sized := _SIZE.match(text):
        size, text = (int(sized[1]), int(sized[2])), text[sized.end() :]
    lines = text.splitlines()
    rows = [row for line in lines if (row := line.strip().strip(_AROUND_A_ROW).strip())]
    if not rows:
        raise McplayError("The map has no rows.")
    spread = [_BETWEEN_LETTERS.split(row.replace('"', "")) for row in rows]
    if all(len(letter) == 1 for letters in spread for letter in letters):
        rows = ["".join(letters) for letters in spread]
    if _has_blank_floor(text, rows, size):
        rows = _with_blank_floor(lines, size)
    if size and not _has_size(rows, size):
        raise McplayError(
            "Its first line gives the size as {} by {}, and the map has {:,} rows and {:,} "
            "columns.".format(*size, *_shape(rows))
        )
    return rows


def _shape(rows: list[str]) -> tuple[int, int]:
    return len(rows), max(map(len, rows))


def _has_size(rows: list[str], size: tuple[int, int]) -> bool:
    """Some files give the rows first, and some the columns."""
    return sorted(size) == sorted(_shape(rows))


def _has_blank_floor(text: str, rows: list[str], size: tuple[int, int] | None) -> bool:
    """Whether the spaces are squares: there is no other floor, and no map without them."""
    letters = set(text.upper())
    if " " not in letters or "." in letters or ("F" in letters and letters & set("GH")):
        return False
    margins = {len(line) - len(line.lstrip()) for line in text.splitlines() if line.strip()}
    is_ragged = len(set(map(len, rows))) > 1 or ("X" in letters and len(margins) > 1)
    return is_ragged or " " in "".join(rows) or bool(size and not _has_size(rows, size))


def _with_blank_floor(lines: list[str], size: tuple[int, int] | None) -> list[str]:
    """Editors drop the spaces that end a line, so a short row is filled out with floor."""
    quoted = (re.fullmatch(r"""[\s\[]*(["'])(.*)\1[\],;\s]*""", line) for line in lines)
    lines = [match[2] if match else line for line, match in zip(lines, quoted, strict=True)]
    width = max(len(line.rstrip()) for line in lines)
    # An empty line is a row of floor only if the size counts it.
    drawn = [line for line in lines if line.strip(" []") or len(line) >= width]
    for rows in (drawn, lines):
        if size and len(rows) in size and sum(size) - len(rows) >= width:
            width = sum(size) - len(rows)
            break
    else:
        rows = textwrap.dedent("\n".join(drawn)).split("\n")
        width = max(len(row.rstrip()) for row in rows)
    _check_size(len(rows), width, "grid")  # the larger kind, before the filling takes any memory
    return [row.rstrip().ljust(width).replace(" ", ".") for row in rows]


def _check_size(height: int, width: int, kind: str) -> None:
    if height * width > MOST_SQUARES[kind]:
        raise McplayError(
            f"The map has {height:,} rows and {width:,} columns, and a {kind} has at most "
            f"{MOST_SQUARES[kind]:,} squares."
        )


def _check_rows(rows: list[str], kind: str) -> None:
    _check_size(*_shape(rows), kind)
    for number, row in enumerate(rows):
        if stranger := re.search(f"[^FX{LETTERS[kind]}]", row, re.IGNORECASE | re.ASCII):
            raise McplayError(
                f"Row {number}, column {stranger.start()} (counting from 0) has {stranger[0]!r}. "
                f"The letters of a {kind} are {' '.join(LETTERS[kind])}, with X for # as well."
            )
    lengths = [len(row) for row in rows]
    usual = max(dict.fromkeys(lengths), key=lengths.count)
    for number, length in enumerate(lengths):
        if length != usual:
            raise McplayError(
                f"Row {number} (counting from 0) ends at column {length - 1}, and row "
                f"{lengths.index(usual)} at column {usual - 1}. All rows must be as long."
            )


def to_text(world: Map) -> str:
    """TOML that `from_keys` turns back into this map. Rules that are the default are left out."""
    lines = ['map = """', *world.rows, '"""']
    if isinstance(world, Track):
        lines = ['kind = "racetrack"', *lines, f"noise = {_plain(world.noise)}"]
    else:
        if world.slip:
            lines.append(f"slip = {_plain(world.slip)}")
        if any(world.wind):
            lines.append(f"wind = {list(world.wind)}")
        if world.rewards != Rewards():
            rewards = (f"{name} = {_plain(r)}" for name, r in world.rewards._asdict().items())
            lines.append(f"rewards = {{ {', '.join(rewards)} }}")
    return "\n".join(lines) + "\n"


def checksum(world: Map) -> str:
    """The same for the same squares and rules, however their file was typed."""
    return hashlib.sha256(to_text(world).encode()).hexdigest()[:12]


def _plain(number: float) -> str:
    return repr(float(number) + 0).removesuffix(".0")  # adding 0 turns -0 into 0


def game_of(name: str, world: Map, like: Game | None = None) -> Game:
    """The game, if the map has a start and a way to end from each.

    A grid numbers its actions as the grid `like` does, so that the same table can play both.
    """
    tiles = "".join(world.rows)
    if "S" not in tiles:
        raise McplayError("The map has no start. Put an S on it.")
    if "G" not in tiles and "H" not in tiles:
        raise McplayError("The map has no way to end. Put a G on it.")
    game = Racetrack.of(name, world) if isinstance(world, Track) else GridGame.of(name, world)
    if isinstance(world, GridMap) and like and like.action_names != game.action_names:
        game = replace(game, table=world.table(like.action_names), action_names=like.action_names)
    table = game.require_table("A map")
    stuck = (ways_to(table, np.ones(len(table.pair), bool), [END]) < 0) & (table.start > 0)
    if stuck.any():
        square = table.observed[stuck.argmax()] * len(tiles) // game.observations.size
        row, column = divmod(square, world.shape[1])
        raise McplayError(
            f"The map has no way to end from the start at row {row}, column {column} "
            f"(counting from 0). {_ONE_WAY if isinstance(world, Track) else ''}".strip()
        )
    return game


def map_of(game: Game) -> Map | None:
    """The map that a game is played on, if it has one that can be drawn again."""
    return game.map if isinstance(game, GridGame | Racetrack) else None


def read(path: Path, **changes: Any) -> Map:
    """The map in a file, with those of its keys changed."""
    text = text_in(path, _LARGEST_FILE, "map")
    keys = parse(text) if path.suffix.lower() == ".toml" else {"map": text}
    return _changed(keys, changes)


def from_file(path: Path, name: str, /, **changes: Any) -> Game:
    try:
        return game_of(name, read(path, **changes))
    except McplayError as error:
        raise McplayError(f"Cannot use the map {path}. {error}") from None


def built_in(name: str, map_name: str, /, **changes: Any) -> Game:
    file = resources.files(__package__).joinpath("built_in", f"{map_name}.toml")
    return game_of(name, _changed(parse(file.read_text("utf-8")), changes))


def _changed(keys: dict[str, Any], changes: dict[str, Any]) -> Map:
    kept = {key: value for key, value in keys.items() if key.lower() not in changes}
    return from_keys(kept | changes)
