"""Tables with a row for each state, or for each state and action."""

import re

from mcplay.errors import McplayError
from mcplay.files.tables import charts, hands, headers, labels, sheet
from mcplay.files.tables.draft import Draft
from mcplay.files.tables.headers import Columns, is_data, is_list
from mcplay.files.tables.sheet import Row
from mcplay.words import plural

_NO_ENTRY = re.compile(r"(?i)#[^!?/]*|# .*|(grand )?(totals?|sum|mean|average)\W*")
_PLAINLY_SOFT_OR_HARD = ("0", "1", "true", "false", "hard", "soft")


def read(draft: Draft, rows: list[Row]) -> None:
    if headers.is_sideways(draft.game, rows):
        rows = sheet.transposed(rows) or rows
    columns, body = _split(draft, rows)
    draft.where = columns.header.where
    _check(columns, body)
    keys = _key_columns(draft, columns, body)

    numeric = columns.values or columns.having("value", "last")
    lists = not columns.values and bool(numeric) and is_list(body[0].at(numeric[0]))
    cells = [] if lists else [row.at(column) for row in body for column in numeric]
    read_number = sheet.number_reader(cells)
    by_pair = not columns.values and not lists and _is_by_pair(draft, columns, keys, body, cells)
    width = len(columns.header.cells)
    for position, row in enumerate(body):
        draft.where = row.where
        if any(map(is_data, row.cells[width:])):
            raise McplayError(f"there are {len(row.cells)} cells, and {plural(width, 'column')}")
        found = _keys_in(draft, columns, keys, row, by_pair) if keys else [(position, None)]
        for state, action in found:
            if columns.values:
                draft.values(state, [read_number(row.at(column)) for column in columns.values])
            elif lists:
                draft.values(state, numbers_in(row.at(numeric[0])))
            elif action is not None and by_pair:
                draft.value(state, action, read_number(row.at(numeric[0])))
            else:
                draft.choose(state, row.at(columns.having("action", "last")[0]))


def numbers_in(text: str) -> list[float]:
    """`[0.1, -0.2]`, or as NumPy prints it, `[ 0.1 -0.2]`."""
    inside = text.partition("[")[2].rpartition("]")[0]
    return list(map(sheet.number_reader(()), inside.replace(",", " ").split()))


def _split(draft: Draft, rows: list[Row]) -> tuple[Columns, list[Row]]:
    """The columns, and the rows that hold entries."""
    headed = headers.find(draft.game, rows)
    number, columns = headed or headers.imply(draft, rows)
    names, body = columns.header.cells, []
    for title in rows[:number]:
        draft.skip(title.filled)
    for row in rows[number + bool(headed) :]:
        lone = len(row.filled) == 1 and len(names) > 1 and not is_data(row.filled[0])
        if lone or _NO_ENTRY.fullmatch(row.cells[0]):
            draft.skip(row.filled)
        elif row.cells != names or is_data(names[0]):  # a header may be repeated
            body.append(row)
    if not body:
        raise McplayError("it has a header, but no rows")
    if 0 in columns.values and {len(row.cells) for row in body} == {len(names) + 1}:
        names.insert(0, "")  # R, and pandas when it prints, do not head the column of states
        columns.values, columns.others = [column + 1 for column in columns.values], [0]
    if sheet.is_counter([row.at(len(names)) for row in body]):
        names.append("")  # pandas' unnamed index, moved to the end
    return columns, body


def _check(columns: Columns, body: list[Row]) -> None:
    roles, names = columns.roles, columns.header.cells
    if "twice" in roles:
        raise McplayError(f"the column {names[roles['twice']]!r} stands for the same as another")
    if "axis" in roles and not columns.having("state", "row"):
        raise McplayError("x and y could be either way round. Name the columns row and column")
    only_value = "value" in roles and "action" not in roles and not columns.values
    if only_value and not is_list(body[0].at(roles["value"])):
        raise McplayError("there is one value for each state, and state values hold no policy")


def _key_columns(draft: Draft, columns: Columns, body: list[Row]) -> list[int]:
    """The columns that say which state a row is for. None, if the order of the rows does."""
    game, names = draft.game, columns.header.cells

    def counts_rows(column: int) -> bool:
        return sheet.is_counter([row.at(column) for row in body])

    if len(columns.having("hand", "dealer")) == 2:
        keys = columns.having("hand", "dealer", "soft")
    elif len(columns.having("row", "column")) == 2:
        keys = columns.having("row", "column")
    elif not (keys := columns.having("state")):
        end = min(columns.values or columns.having("action", "value", "last"))
        unclaimed = sorted(columns.others + columns.having("hand", "dealer", "soft"))
        keys = [c for c in unclaimed if c < end and any(row.at(c) for row in body)]
        if 1 < len(keys) != len(game.observations.shape) and counts_rows(keys[0]):
            keys = keys[1:]
    for column in columns.others:
        if column not in keys and headers.role_of(game, names[column]) is None:
            draft.note("skipped columns", names[column])

    whole_table = len(body) == game.observations.size
    if whole_table and len(keys) == 1 and body[0].at(keys[0]) == "0" and counts_rows(keys[0]):
        keys = []  # numbered from 0, whatever the game's states are called
    if not keys and not whole_table:
        raise McplayError(
            f"no column holds the states, and its {plural(len(body), 'row')} are not one for each "
            f"of the {game.observations.size:,} in {game.name}"
        )
    draft.recognised |= not keys
    return keys


def _is_by_pair(
    draft: Draft, columns: Columns, keys: list[int], body: list[Row], cells: list[str]
) -> bool:
    """Whether each row is one action's value, and not the action that a policy takes."""
    if "last" in columns.roles:
        return any(is_data(cell) and labels.action_of(draft.game, cell) is None for cell in cells)
    if "value" not in columns.roles:
        return False
    if keys and len({tuple(map(row.at, keys)) for row in body}) < len(body):
        return True
    # Each state is there once, so this is its best action, and the value is the state's.
    draft.note("skipped columns", columns.header.cells[columns.roles["value"]])
    return False


def _keys_in(
    draft: Draft, columns: Columns, keys: list[int], row: Row, by_pair: bool
) -> list[tuple[int, int | None]]:
    """A row's states, each with the action that the row's value is for, if it is for one."""
    cells, action = [row.at(column) for column in keys], None
    if (flag := columns.roles.get("soft")) in keys:
        name = " ".join(labels.words(columns.header.cells[flag]))
        cells[keys.index(flag)] = hands.kind_of(row.at(flag), name) or row.at(flag)
    if by_pair and "action" in columns.roles:
        action = labels.need_action(draft.game, row.at(columns.roles["action"]))
    plain = len(cells) == 3 and cells[0].isdecimal() and cells[2].lower() in _PLAINLY_SOFT_OR_HARD
    by_hand = len(keys) > 1 and keys[:2] == columns.having("hand", "dealer")
    if by_hand and not (plain and cells[1].isdecimal()):
        return [(state, action) for state in _hands(draft, *cells)]
    key = draft.key(",".join(cells), with_action=by_pair and action is None)
    return [(key.state, key.action if action is None else action)]


def _hands(draft: Draft, hand: str, dealer: str, soft: str | None = None) -> list[int]:
    """The states in a row that names its hand as a chart does."""
    draft.recognised = True
    kind = None if soft is None else hands.kind_of(soft)
    if soft is not None and kind is None:
        raise McplayError(f"{soft[:30]!r} says neither hard nor soft")
    hand, dealer = (str(labels.whole(text) or text) for text in (hand, dealer))
    found, cards = hands.hands_of(hand, kind), hands.dealer_cards(dealer)
    if not found or not cards:
        raise McplayError(f"cannot tell which hand {hand[:30]!r} against {dealer[:30]!r} is")
    return found.states(cards) if charts.enter_hands(draft, found, hand) else []
