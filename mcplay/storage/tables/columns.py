"""Tables with a row for each state, or for each state and action."""

import re
from collections.abc import Hashable, Iterable, Iterator

from mcplay.errors import McplayError
from mcplay.storage.tables import headers
from mcplay.storage.tables.cells import Row, is_counter, is_data, is_list, items_in, transposed
from mcplay.storage.tables.entries import Entry, ReadingLog, for_each_action
from mcplay.storage.tables.headers import Columns
from mcplay.storage.tables.notation import Notation
from mcplay.words import plural

_NO_ENTRY = re.compile(r"(?i)#[^!?/]*|# .*|(grand )?(totals?|sum|mean|average)\W*")
_NUMBER_MEANS = re.compile(r"(?i)(?<![\w.])(\d) ?([=:]|means|is|for|-) ?([a-z]{2,})")
_MEANS_NUMBER = re.compile(r"(?i)([a-z]{2,}) ?(=) ?(\d)(?!\.?\d)")


def read_csv(notation: Notation, log: ReadingLog, rows: list[Row]) -> Iterable[Entry]:
    """A CSV file, which may also be in a layout of the game's own."""
    if not rows:
        raise McplayError("it is empty")
    numbers = any(is_data(cell) and not notation.is_value(cell, log) for cell in rows[-1].cells[1:])
    sideways = numbers and headers.is_sideways(notation, rows)
    layout = None if sideways else notation.read_layout(rows, log)
    log.where = ""
    _check_legends(notation, rows, "=" if layout else ", ")
    return read(notation, log, rows) if layout is None else layout


def _check_legends(notation: Notation, rows: list[Row], between_two: str) -> None:
    """Numbers are read as Gymnasium's actions, so a key that says otherwise cannot be skipped.

    Beside a chart, `0,hit` is such a key. In a list it is a state and its action.
    """
    for row in rows if notation.game.action_names else ():
        if is_data(row.cells[-1]) and len(row.cells) > 2 and "=" not in row.cells[-1]:
            continue
        text = (between_two if len(row.filled) == 2 else ", ").join(row.filled)[:1000]
        found = _NUMBER_MEANS.findall(text) + [m[::-1] for m in _MEANS_NUMBER.findall(text)]
        for digit, mark, word in found:
            action = notation.action(word)
            if (mark == "=" or len(found) > 1) and action not in (None, int(digit)):
                raise McplayError(
                    f"{row.where} says that {digit} is {word}, but numbers are read as Gymnasium's "
                    f"actions: {notation.action_list}. Write the actions' names instead"
                )


def read(notation: Notation, log: ReadingLog, rows: list[Row]) -> Iterator[Entry]:
    if headers.is_sideways(notation, rows):
        rows = transposed(rows) or rows
    columns, body = _split(notation, log, rows)
    log.where = columns.header.where
    if "twice" in columns.roles:
        name = columns.header.cells[columns.roles["twice"]]
        raise McplayError(f"the column {name!r} stands for the same as another")
    parts = {part: columns.roles[part] for part in notation.key_parts(list(columns.roles))}
    keys = _key_columns(notation, log, columns, body, list(parts.values()))
    by_state = _with_states(notation, log, columns.header, body, parts, keys)

    game, numeric = notation.game, columns.having("value", "last")
    if columns.values:  # a column for each action
        for state, row in by_state:
            yield for_each_action(game, state, [*map(row.at, columns.values)], row.where)
    elif numeric and is_list(body[0].at(numeric[0])):  # all the values in one cell
        for state, row in by_state:
            yield for_each_action(game, state, items_in(row.at(numeric[0])), row.where)
    elif _is_by_pair(columns, body, keys):
        for state, row in by_state:
            action = notation.need_action(row.at(columns.roles["action"]))
            yield Entry(state, action, row.at(numeric[0]), row.where)
    else:
        yield from _one_for_each(notation, log, columns, list(by_state))


def _with_states(
    notation: Notation,
    log: ReadingLog,
    header: Row,
    body: list[Row],
    parts: dict[str, int],
    keys: list[int],
) -> Iterator[tuple[Hashable, Row]]:
    """Each row with its state: by its position, by its named `parts`, or as a key in writing."""
    names = {part: header.cells[column] for part, column in parts.items()}
    for position, row in enumerate(body):
        log.where = row.where
        if any(map(is_data, row.cells[len(header.cells) :])):
            raise McplayError(
                f"there are {len(row.cells)} cells, and {plural(len(header.cells), 'column')}"
            )
        cells = {part: row.at(column) for part, column in parts.items()}
        places = notation.places(cells, names) if parts else []
        if not keys:
            places = [position]
        log.recognised |= bool(places)
        for state in places or [",".join(map(row.at, keys))]:
            yield state, row


def _is_by_pair(columns: Columns, body: list[Row], keys: list[int]) -> bool:
    """If each state is there once, its action is the best one, and its value is the state's."""
    if not keys or not {"action", "value"} <= set(columns.roles):
        return False
    return len({tuple(map(row.at, keys)) for row in body}) < len(body)


def _one_for_each(
    notation: Notation, log: ReadingLog, columns: Columns, by_state: list[tuple[Hashable, Row]]
) -> list[Entry]:
    """Each row has one thing to say. Its key may hold an action as well as the state."""
    wanted = ("value", "last", "action") if log.state_values else ("action", "last", "value")
    column = columns.having(*wanted)[0]
    entries = [Entry(state, None, row.at(column), row.where) for state, row in by_state]
    if "value" in columns.roles and not log.state_values:
        if "action" in columns.roles:
            log.note("skipped columns", columns.header.cells[columns.roles["value"]])
        elif not notation.keys_hold_actions(entries):
            log.recognised |= notation.fits(str(entries[0].state), with_action=False)
            raise McplayError("there is one value for each state, and state values hold no policy")
    return entries


def _split(notation: Notation, log: ReadingLog, rows: list[Row]) -> tuple[Columns, list[Row]]:
    """The columns, and the rows that hold entries."""
    headed = headers.find(notation, rows)
    number, columns = headed or headers.imply(notation, log, rows)
    names, body = columns.header.cells, []
    for title in rows[:number]:
        log.skip(title)
    for row in rows[number + bool(headed) :]:
        lone = len(row.filled) == 1 and len(names) > 1 and not is_data(row.filled[0])
        if lone or _NO_ENTRY.fullmatch(row.cells[0]):
            log.skip(row)
        elif row.cells != names or is_data(names[0]):  # a header may be repeated
            body.append(row)
    if not body:
        raise McplayError("it has a header, but no rows")
    if 0 in columns.values and {len(row.cells) for row in body} == {len(names) + 1}:
        names.insert(0, "")  # R, and pandas when it prints, do not head the column of states
        columns.values, columns.others = [column + 1 for column in columns.values], [0]
    if is_counter([row.at(len(names)) for row in body]):
        names.append("")  # pandas' unnamed index, moved to the end
    return columns, body


def _key_columns(
    notation: Notation, log: ReadingLog, columns: Columns, body: list[Row], parts: list[int]
) -> list[int]:
    """The columns that say which state a row is for. None, if the order of the rows does."""
    game, names = notation.game, columns.header.cells

    def counts_rows(column: int) -> bool:
        return is_counter([row.at(column) for row in body])

    if not (keys := parts or columns.having("state")):
        end = min(columns.values or columns.having("action", "value", "last"))
        unclaimed = sorted(columns.others + columns.having(*notation.column_patterns()))
        keys = [c for c in unclaimed if c < end and any(row.at(c) for row in body)]
        if 1 < len(keys) != len(game.observations.shape) and counts_rows(keys[0]):
            keys = keys[1:]
    for column in columns.others:
        if column not in keys and headers.role_of(notation, names[column]) is None:
            log.note("skipped columns", names[column])

    whole_table = len(body) == game.observations.size
    if whole_table and len(keys) == 1 and body[0].at(keys[0]) == "0" and counts_rows(keys[0]):
        keys = []  # numbered from 0, whatever the game's states are called
    log.flattened = not keys
    if not keys and not whole_table:
        raise McplayError(
            f"no column holds the states, and its {plural(len(body), 'row')} are not one for each "
            f"of the {game.observations.size:,} in {game.name}"
        )
    return keys
