"""JSON: mappings of states, nested arrays, and tables as pandas writes them."""

import json
import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from mcplay.errors import McplayError
from mcplay.files.tables import columns, csv_text, headers
from mcplay.files.tables.contents import Contents
from mcplay.games.cells import Entry, Row, is_counter, is_data, words
from mcplay.games.game import Game

_TABLE_KEYS = ("q", "qtable", "qvalues", "actionvalues", "table", "values", "policy", "data")
_DEEPEST = 40  # levels; a state has at most 30 parts


def parse(text: str) -> Any:
    try:
        return json.loads(text, object_pairs_hook=_without_conflicts)
    except json.JSONDecodeError as error:
        printed = text.lstrip("{ \r\n").startswith(("(", "'")) or "array(" in text
        hint = ". Write it with json.dump and str(state) as keys, not with print"
        where = f"line {error.lineno}, column {error.colno}"
        raise McplayError(
            f"it is not valid JSON at {where} ({error.msg}){hint if printed else ''}"
        ) from None
    except RecursionError:
        raise McplayError("its JSON is nested too deeply to be a table") from None
    except McplayError:
        raise
    except ValueError:
        raise McplayError("it holds a number with thousands of digits") from None


def _without_conflicts(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if found.setdefault(key, value) is not value and found[key] != value:
            raise McplayError(f"the key {key[:60]!r} is there twice, with different values")
    return found


def plain(data: Any, tuple_actions: bool) -> Any:
    """A table in memory as JSON would have it. pandas' tables have `to_dict`."""
    if isinstance(data, Mapping) or hasattr(data, "to_dict"):
        items = (data if isinstance(data, Mapping) else data.to_dict()).items()
        return {str(key): plain(value, tuple_actions) for key, value in items}
    data = data.tolist() if hasattr(data, "tolist") else data
    if isinstance(data, tuple) and tuple_actions and all(isinstance(v, int) for v in data):
        return str(data)
    return [plain(item, tuple_actions) for item in data] if isinstance(data, list | tuple) else data


def named_game(data: Any) -> str | None:
    names = (data.get(key) for key in ("game", "env", "env_id")) if isinstance(data, dict) else ()
    return next((name for name in names if isinstance(name, str)), None)


def read(contents: Contents, data: Any) -> None:
    game, order = contents.game, None
    if isinstance(data, dict) and not _is_split(data):
        keys = {"".join(words(key)): key for key in data if key[:1].isalpha()}
        inner = next((keys[name] for name in _TABLE_KEYS if name in keys), None)
        if inner is not None and isinstance(data[inner], dict | list) and "state" not in keys:
            order, data = _action_order(contents, data.get("actions")), data[inner]
    if not isinstance(data, dict | list) or not data:
        raise McplayError("it holds no table")
    csv_text.check_count(len(data), "entries", csv_text.most_rows(game))

    if frame := _frame(game, data):
        texts = (
            Row(f"entry {n}" if n else "its keys", [*map(_text, r)]) for n, r in enumerate(frame)
        )
        rows = [row for row in texts if row.filled]
        if not rows:
            raise McplayError("it holds no table")
        columns.read(contents, rows)
    elif isinstance(data, dict):
        _enter_all(contents, list(data.items()), order)
    elif _is_array(data):
        array = _as_array(data)
        if order and array.shape[-1] == len(order):
            array = array[..., np.argsort(order)]
        contents.add_array(array)
    elif all(isinstance(item, list) and len(item) == 2 for item in data):
        _enter_all(contents, [(_text(key), value) for key, value in data], order)  # list(Q.items())
    else:
        raise McplayError(f"its lists are not all of one length, as a table for {game.name} is")


def _action_order(contents: Contents, names: Any) -> list[int] | None:
    """The actions that the entries of each list are for, if the file says."""
    if not isinstance(names, list):
        return None
    game = contents.game
    found = game.notation.actions_in([_text(name) for name in names])
    order = [action for action in found if action is not None]
    if len(order) == len(found) and sorted(order) == list(range(game.actions.size)):
        return order
    if game.action_names or len(names) != game.actions.size:
        raise McplayError(f"its actions are not those of {game.name}: {game.notation.action_list}")
    return None


def _text(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join('…' if isinstance(v, dict) else str(v) for v in value)}]"
    return "" if value is None else str(value).strip()


def _number(value: Any) -> float:
    if type(value) is float:
        return value
    return math.nan if value is None else csv_text.lone_number(_text(value))


def _is_array(data: list[Any]) -> bool:
    level = data
    for _ in range(_DEEPEST):
        lengths = {len(item) if isinstance(item, list) else None for item in level}
        if len(lengths) != 1 or lengths == {None}:
            return lengths == {None} and not any(isinstance(item, dict) for item in level)
        level = [inner for item in level for inner in item]
    return False


def _as_array(data: list[Any]) -> np.ndarray:
    cells = np.array(data, dtype=object)
    try:
        return cells.astype(np.float64)  # null becomes NaN
    except (ValueError, OverflowError):
        return cells.astype("U30")


def _enter_all(contents: Contents, items: list[tuple[str, Any]], order: list[int] | None) -> None:
    singles: list[Entry] = []
    for key, value in items:
        if key[:1].isalpha() and not any(map(str.isdigit, key)) and _is_single(value):
            contents.log.note("skipped keys", key)
        else:
            singles += _enter(contents, key, value, order)
    contents.add_singles(singles)


def _is_single(value: Any) -> bool:
    return not isinstance(value, dict | list)


def _enter(contents: Contents, key: str, value: Any, order: list[int] | None) -> list[Entry]:
    """Enter lists of values. What a single entry is depends on the others, so those come back."""
    notation = contents.game.notation
    where = contents.log.where = f"key {key[:60]!r}"
    if isinstance(value, str) and csv_text.is_list(value.lstrip()):
        value = csv_text.numbers_in(value)
    if _is_single(value):
        return [Entry(key, _text(int(value) if isinstance(value, bool) else value), where)]
    if isinstance(value, list):
        values = list(map(_number, value))
        if order and len(order) == len(values):
            values = [values[order.index(action)] for action in range(len(order))]
        contents.add_values(contents.key(key).state, values)
    elif notation.key(key) and all(map(_is_single, value.values())):
        state, names = contents.key(key).state, list(value)
        for name, action in zip(names, notation.actions_in(names), strict=True):
            known = notation.need_action(name) if action is None else action
            contents.add_value(state, known, _number(value[name]))
    elif key.count(",") < _DEEPEST:  # Q[total][dealer][ace]
        inner = (_enter(contents, f"{key[:200]}, {p}", item, order) for p, item in value.items())
        return [entry for entries in inner for entry in entries]
    else:
        raise McplayError("its JSON is nested too deeply to be a table")
    return []


def _is_split(data: dict[str, Any]) -> bool:
    return "data" in data and ("columns" in data or "index" in data)


def _frame(game: Game, data: Any) -> list[list[Any]] | None:
    """A header and rows, if this is a table in one of the ways that pandas writes one."""
    if isinstance(data, dict) and _is_split(data):
        names, rows, index = data.get("columns"), data["data"], data.get("index")
        if names is None and isinstance(rows, list):  # a Series
            names, rows = ["0"], [[item] for item in rows]
        lists = [names, rows, index or [], *(rows if isinstance(rows, list) else ())]
        if not all(isinstance(part, list) for part in lists) or len(index or rows) != len(rows):
            raise McplayError("its columns, index and data do not make a table")
        table: list[Any] = [names, *rows]
        return (
            [[key, *row] for key, row in zip(["", *index], table, strict=True)] if index else table
        )
    if isinstance(data, dict) and _is_by_column(game, data):
        table = [c if isinstance(c, dict) else dict(enumerate(c)) for c in data.values()]
        index = dict.fromkeys(key for column in table for key in column)
        return [["", *data], *([key, *(column.get(key) for column in table)] for key in index)]
    if isinstance(data, dict) and _is_by_row(game, data):
        data = [{"": key, **record} for key, record in data.items()]
    if isinstance(data, list) and all(isinstance(record, dict) for record in data):
        names = list(data[0])[: game.actions.size + _DEEPEST]
        return [names, *([record.get(name) for name in names] for record in data)]
    return None


def _is_by_column(game: Game, data: dict[str, Any]) -> bool:
    """Whether the keys name a table's columns, which is how pandas writes one unless told."""
    sizes = {0 if _is_single(column) else len(column) for column in data.values()}
    if len(sizes) > 1 or not min(sizes) or not headers.names_columns(game, list(data)):
        return False
    return sizes != {game.actions.size} or not all(map(is_data, data))


def _is_by_row(game: Game, data: dict[str, Any]) -> bool:
    """Whether the keys only number some records, as with pandas' orient="index"."""
    records = list(data.values())
    if not all(isinstance(record, dict) for record in records) or not is_counter(list(data)):
        return False
    flat = game.observations.is_tuple and len(data) == game.observations.size
    beyond_actions = None in game.notation.actions_in(list(records[0]))
    return (flat or beyond_actions) and headers.names_columns(game, list(records[0]))
