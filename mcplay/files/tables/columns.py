"""Tables with a row for each state, or for each state and action."""

import re

from mcplay.errors import McplayError
from mcplay.files.tables import csv_text, headers
from mcplay.files.tables.contents import Contents
from mcplay.files.tables.headers import Columns
from mcplay.games.cells import Entry, Row, is_counter, is_data, transposed
from mcplay.games.game import Game
from mcplay.words import plural

_NO_ENTRY = re.compile(r"(?i)#[^!?/]*|# .*|(grand )?(totals?|sum|mean|average)\W*")
_NUMBER_MEANS = re.compile(r"(?i)(?<![\w.])(\d) ?([=:]|means|is|for|-) ?([a-z]{2,})")
_MEANS_NUMBER = re.compile(r"(?i)([a-z]{2,}) ?(=) ?(\d)(?!\.?\d)")


def read_csv(contents: Contents, rows: list[Row]) -> None:
    """A CSV file, which may also be in a layout of the game's own."""
    game, layout = contents.game, None
    if not rows:
        raise McplayError("it is empty")
    numbers = any(is_data(cell) and not contents.is_entry(cell) for cell in rows[-1].cells[1:])
    if not (numbers and headers.is_sideways(game, rows)):
        layout = game.notation.read_layout(rows, contents.log, contents.is_entry)
    contents.log.where = ""
    _check_legends(game, rows, "=" if layout else ", ")
    if layout is None:
        read(contents, rows)
    else:
        contents.entries += layout


def _check_legends(game: Game, rows: list[Row], between_two: str) -> None:
    """Numbers are read as Gymnasium's actions, so a key that says otherwise cannot be skipped.

    Beside a chart, `0,hit` is such a key. In a list it is a state and its action.
    """
    for row in rows if game.action_names else ():
        if is_data(row.cells[-1]) and len(row.cells) > 2 and "=" not in row.cells[-1]:
            continue
        text = (between_two if len(row.filled) == 2 else ", ").join(row.filled)[:1000]
        found = _NUMBER_MEANS.findall(text) + [m[::-1] for m in _MEANS_NUMBER.findall(text)]
        for digit, mark, word in found:
            action = game.notation.action(word)
            if (mark == "=" or len(found) > 1) and action not in (None, int(digit)):
                raise McplayError(
                    f"{row.where} says that {digit} is {word}, but numbers are read as Gymnasium's "
                    f"actions: {game.notation.action_list}. Write the actions' names instead"
                )


def read(contents: Contents, rows: list[Row]) -> None:
    game, log, notation = contents.game, contents.log, contents.game.notation
    if headers.is_sideways(game, rows):
        rows = transposed(rows) or rows
    columns, body = _split(contents, rows)
    roles, names = columns.roles, columns.header.cells
    log.where = columns.header.where
    if "twice" in roles:
        raise McplayError(f"the column {names[roles['twice']]!r} stands for the same as another")
    parts = {part: roles[part] for part in notation.key_parts(list(roles))}
    part_names = {part: names[column] for part, column in parts.items()}
    keys = _key_columns(contents, columns, body, list(parts.values()))

    numeric = columns.values or columns.having("value", "last")
    lists = not columns.values and bool(numeric) and csv_text.is_list(body[0].at(numeric[0]))
    read_number = csv_text.number_reader([row.at(column) for row in body for column in numeric])
    # If each state is there once, its action is the best one, and its value is the state's.
    by_pair = {"action", "value"} <= set(roles) and bool(keys)
    by_pair = by_pair and len({tuple(map(row.at, keys)) for row in body}) < len(body)
    wanted = ("value", "last", "action") if contents.state_values else ("action", "last", "value")
    singles = []
    for position, row in enumerate(body):
        log.where = row.where
        if any(map(is_data, row.cells[len(names) :])):
            raise McplayError(
                f"there are {len(row.cells)} cells, and {plural(len(names), 'column')}"
            )
        key = ",".join(map(row.at, keys))
        places = (
            notation.places({p: row.at(c) for p, c in parts.items()}, part_names) if parts else None
        )
        places = places if keys else [position]
        log.recognised |= places is not None
        if not (columns.values or lists or by_pair):
            text = row.at(columns.having(*wanted)[0])
            contents.entries += [Entry(place, text, row.where) for place in places or ()]
            singles += [] if places else [Entry(key, text, row.where)]
            continue
        for place in places or [contents.key(key).state]:
            for state in notation.states_at(place, log):
                if columns.values:
                    contents.add_values(state, [read_number(row.at(c)) for c in columns.values])
                elif lists:
                    contents.add_values(state, csv_text.numbers_in(row.at(numeric[0])))
                else:
                    action = notation.need_action(row.at(roles["action"]))
                    contents.add_value(state, action, read_number(row.at(numeric[0])))
    contents.add_singles(singles, read_number)
    if contents.entries and "value" in roles and not contents.state_values:
        if "action" not in roles:
            raise McplayError("there is one value for each state, and state values hold no policy")
        log.note("skipped columns", names[roles["value"]])


def _split(contents: Contents, rows: list[Row]) -> tuple[Columns, list[Row]]:
    """The columns, and the rows that hold entries."""
    headed = headers.find(contents.game, rows)
    number, columns = headed or headers.imply(contents.game, contents.log, rows)
    names, body = columns.header.cells, []
    for title in rows[:number]:
        contents.log.skip(title)
    for row in rows[number + bool(headed) :]:
        lone = len(row.filled) == 1 and len(names) > 1 and not is_data(row.filled[0])
        if lone or _NO_ENTRY.fullmatch(row.cells[0]):
            contents.log.skip(row)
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
    contents: Contents, columns: Columns, body: list[Row], parts: list[int]
) -> list[int]:
    """The columns that say which state a row is for. None, if the order of the rows does."""
    game, names = contents.game, columns.header.cells

    def counts_rows(column: int) -> bool:
        return is_counter([row.at(column) for row in body])

    if not (keys := parts or columns.having("state")):
        end = min(columns.values or columns.having("action", "value", "last"))
        unclaimed = sorted(columns.others + columns.having(*game.notation.column_patterns()))
        keys = [c for c in unclaimed if c < end and any(row.at(c) for row in body)]
        if 1 < len(keys) != len(game.observations.shape) and counts_rows(keys[0]):
            keys = keys[1:]
    for column in columns.others:
        if column not in keys and headers.role_of(game, names[column]) is None:
            contents.log.note("skipped columns", names[column])

    whole_table = len(body) == game.observations.size
    if whole_table and len(keys) == 1 and body[0].at(keys[0]) == "0" and counts_rows(keys[0]):
        keys = []  # numbered from 0, whatever the game's states are called
    contents.flattened = not keys
    if not keys and not whole_table:
        raise McplayError(
            f"no column holds the states, and its {plural(len(body), 'row')} are not one for each "
            f"of the {game.observations.size:,} in {game.name}"
        )
    return keys
