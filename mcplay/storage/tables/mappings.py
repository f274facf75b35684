"""JSON: mappings of states, nested arrays, and tables as pandas writes them."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from mcplay.errors import McplayError
from mcplay.storage.tables import arrays, cells, columns, headers
from mcplay.storage.tables.cells import Row, is_counter, is_data, words
from mcplay.storage.tables.entries import Entry, RawTable, ReadingLog, for_each_action
from mcplay.storage.tables.notation import Notation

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
    if type(data) in (float, int, str):  # as nearly all that comes here is
        return data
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


def read(notation: Notation, log: ReadingLog, data: Any) -> RawTable:
    game = notation.game
    data, order = _unwrapped(notation, data)
    if not isinstance(data, dict | list) or not data:
        raise McplayError("it holds no table")
    cells.check_count(len(data), "entries", cells.most_rows(game))

    if frame := _frame(notation, data):
        return columns.read(notation, log, _rows_of(frame))
    if isinstance(data, dict):
        return _items(notation, log, list(data.items()), order)
    if _is_array(data):
        array = _as_array(data)
        if order and array.shape[-1] == len(order):
            array = array[..., np.argsort(order)]
        return arrays.read(notation, log, array)
    if all(isinstance(item, list) and len(item) == 2 for item in data):  # list(Q.items())
        return _items(notation, log, [(_text(key), value) for key, value in data], order)
    raise McplayError(f"its lists are not all of one length, as a table for {game.name} is")


def _unwrapped(notation: Notation, data: Any) -> tuple[Any, list[int] | None]:
    """The table under a key such as `q`, and the order of its actions."""
    if isinstance(data, dict) and not _is_split(data):
        keys = {"".join(words(key)): key for key in data if key[:1].isalpha()}
        inner = next((keys[name] for name in _TABLE_KEYS if name in keys), None)
        if inner is not None and isinstance(data[inner], dict | list) and "state" not in keys:
            return data[inner], _action_order(notation, data.get("actions"))
    return data, None


def _action_order(notation: Notation, names: Any) -> list[int] | None:
    """The actions that the entries of each list are for, if the file says."""
    if not isinstance(names, list):
        return None
    game = notation.game
    found = notation.actions_in([_text(name) for name in names])
    order = [action for action in found if action is not None]
    if len(order) == len(found) and sorted(order) == list(range(game.actions.size)):
        return order
    if game.action_names or len(names) != game.actions.size:
        raise McplayError(f"its actions are not those of {game.name}: {notation.action_list}")
    return None


def _text(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join('…' if isinstance(v, dict) else str(v) for v in value)}]"
    return "" if value is None else str(value).strip()


def _number_or_text(value: Any) -> Any:
    """Writing a float out and reading it back would take longer than all the rest."""
    return value if isinstance(value, float) else _text(value)


def _is_array(data: list[Any]) -> bool:
    level = data
    for _ in range(_DEEPEST):
        lengths = {len(item) if isinstance(item, list) else None for item in level}
        if len(lengths) != 1 or lengths == {None}:
            return lengths == {None} and not any(isinstance(item, dict) for item in level)
        level = [inner for item in level for inner in item]
    return False


def _as_array(data: list[Any]) -> np.ndarray:
    array = np.array(data, dtype=object)
    try:
        return array.astype(np.float64)  # null becomes NaN
    except (ValueError, OverflowError):
        return array.astype("U30")


def _items(
    notation: Notation, log: ReadingLog, items: list[tuple[str, Any]], order: list[int] | None
) -> Iterator[Entry]:
    for key, value in items:
        if key[:1].isalpha() and not any(map(str.isdigit, key)) and _is_single(value):
            log.note("skipped keys", key)
        else:
            yield from _under(notation, log, key, value, order)


def _is_single(value: Any) -> bool:
    return not isinstance(value, dict | list)


def _under(
    notation: Notation, log: ReadingLog, key: str, value: Any, order: list[int] | None
) -> Iterator[Entry]:
    """The entries under one key."""
    where = log.where = f"key {key[:60]!r}"
    log.recognised = log.recognised or notation.fits(key, with_action=False)
    if isinstance(value, str) and cells.is_list(value.lstrip()):
        value = cells.items_in(value)
    if _is_single(value):
        yield Entry(key, None, _text(int(value) if isinstance(value, bool) else value), where)
    elif isinstance(value, list):
        if order and len(order) == len(value):
            value = [value[order.index(action)] for action in range(len(order))]
        yield for_each_action(notation.game, key, list(map(_number_or_text, value)), where)
    elif notation.key(key) and all(map(_is_single, value.values())):
        for name, action in zip(value, notation.actions_in(list(value)), strict=True):
            known = notation.need_action(name) if action is None else action
            yield Entry(key, known, _number_or_text(value[name]), where)
    elif key.count(",") < _DEEPEST:  # Q[total][dealer][ace]
        for part, item in value.items():
            yield from _under(notation, log, f"{key[:200]}, {part}", item, order)
    else:
        raise McplayError("its JSON is nested too deeply to be a table")


def _rows_of(frame: list[list[Any]]) -> list[Row]:
    rows = [
        Row(f"entry {number}" if number else "its keys", list(map(_text, values)))
        for number, values in enumerate(frame)
    ]
    if not any(row.filled for row in rows):
        raise McplayError("it holds no table")
    return [row for row in rows if row.filled]


def _is_split(data: dict[str, Any]) -> bool:
    return "data" in data and ("columns" in data or "index" in data)


def _frame(notation: Notation, data: Any) -> list[list[Any]] | None:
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
    if isinstance(data, dict) and _is_by_column(notation, data):
        table = [c if isinstance(c, dict) else dict(enumerate(c)) for c in data.values()]
        index = dict.fromkeys(key for column in table for key in column)
        return [["", *data], *([key, *(column.get(key) for column in table)] for key in index)]
    if isinstance(data, dict) and _is_by_row(notation, data):
        data = [{"": key, **record} for key, record in data.items()]
    if isinstance(data, list) and all(isinstance(record, dict) for record in data):
        names = list(data[0])[: notation.game.actions.size + _DEEPEST]
        return [names, *([record.get(name) for name in names] for record in data)]
    return None


def _is_by_column(notation: Notation, data: dict[str, Any]) -> bool:
    """Whether the keys name a table's columns, which is how pandas writes one unless told."""
    sizes = {0 if _is_single(column) else len(column) for column in data.values()}
    if len(sizes) > 1 or not min(sizes) or not headers.names_columns(notation, list(data)):
        return False
    return sizes != {notation.game.actions.size} or not all(map(is_data, data))


def _is_by_row(notation: Notation, data: dict[str, Any]) -> bool:
    """Whether the keys only number some records, as with pandas' orient="index"."""
    records = list(data.values())
    if not all(isinstance(record, dict) for record in records) or not is_counter(list(data)):
        return False
    observations = notation.game.observations
    flat = observations.is_tuple and len(data) == observations.size
    beyond_actions = None in notation.actions_in(list(records[0]))
    return (flat or beyond_actions) and headers.names_columns(notation, list(records[0]))
