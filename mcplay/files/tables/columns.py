"""Tables with a row for each state, or for each state and action."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from mcplay.errors import McplayError
from mcplay.files.tables import charts, hands, labels, sheet
from mcplay.files.tables.draft import Draft
from mcplay.files.tables.sheet import Row
from mcplay.games.game import Game
from mcplay.words import plural

_HEADER_WITHIN = 50  # rows
_ROLES = {
    "state": r"(s|states?|obs|observations?|key|square|cell)( (id|index|number|key|tuple))?",
    "value": r"(q|action|mean|avg)( ?(values?|vals?|table))|q( s a)?|values?|val|estimate",
    "action": r"((best|greedy|optimal|chosen|recommended) )?(action|move|play)( name| id)?"
    r"|a|act|best|greedy|policy|pi|decision|strategy",
    "counter": r"|index|unnamed \d+|id",
}
_BLACKJACK_ROLES = {
    "dealer": r".*(dealer|up ?card|showing).*",
    "soft": r".*\b(use?able|ace|soft|type|kind)\b.*|.*(usable|issoft|handtype).*",
    "hand": r".*(player|total|sum|hand).*",
}
_BOARD_ROLES = {"row": r"rows?", "column": r"col(umn)?s?", "axis": r"[xy]"}
_SUMMARY = re.compile(r"(?i)#.*|(grand )?(totals?|sum|mean|average)\W*")


@dataclass
class _Columns:
    """What each column holds."""

    header: Row
    roles: dict[str, int] = field(default_factory=dict)
    values: list[int] = field(default_factory=list)  # by action, where each has a column
    others: list[int] = field(default_factory=list)


def _role(game: Game, name: str) -> str | None:
    roles = _ROLES | (_BLACKJACK_ROLES if game.rules else _BOARD_ROLES if game.board else {})
    said = " ".join(labels.words(name[:60]))
    return next((role for role, pattern in roles.items() if re.fullmatch(pattern, said)), None)


def _is_data(cell: str) -> bool:
    return bool(re.match(r"[-−+(\[.]*(\d|np\.)", cell))


def _columns(game: Game, row: Row, first: bool) -> _Columns | None:
    """What the columns hold, if this row is a header. Only the `first` can be bare numbers."""
    cells, count = row.cells, game.actions.size
    if len(cells) > count + 100:
        return None
    found = _Columns(row)
    actions = [
        None if "." in c else a for c, a in zip(cells, labels.actions_of(game, cells), strict=True)
    ]
    if set(actions) >= set(range(count)):
        found.values = [actions.index(action) for action in range(count)]
    elif cells[-1] == "0":  # all that pandas calls a Series
        found.roles["last"] = len(cells) - 1
    named = {*found.values, *found.roles.values()}
    if not first and any(_is_data(cells[column]) for column in named):
        return None
    for column, cell in enumerate(cells):
        if column in named:
            continue
        role = _role(game, cell)
        if _is_data(cell) or (found.values and actions[column] is not None and not role):
            return None
        if role in found.roles and role not in ("counter", "axis"):
            role = "twice"
        if role and role != "counter":
            found.roles[role] = column
        else:
            found.others.append(column)
    return found if found.values or {"last", "action", "value"} & set(found.roles) else None


def _header(game: Game, rows: list[Row]) -> tuple[int, _Columns] | None:
    first = True
    for number, row in enumerate(rows[:_HEADER_WITHIN]):
        alone = len(row.filled) == 1 and len(rows[-1].filled) > 1 and len(row.cells) == 1
        if not alone and (found := _columns(game, row, first)):
            # A lone 0 heads a Series, unless it is the first of a bare list of actions.
            if row.cells != ["0"] or len(rows) - number > game.observations.size:
                return number, found
        first = first and not all(map(_is_data, row.filled))
    return None


def has_header(game: Game, rows: list[Row]) -> bool:
    return _header(game, rows) is not None


def is_sideways(game: Game, rows: list[Row]) -> bool:
    """Whether the actions run down and the states across, as `DataFrame(Q)` has them."""
    count = game.actions.size
    rows = [row for row in rows[: count + _HEADER_WITHIN] if len(row.filled) > 1]
    if not count < len(rows) <= count + len(game.observations.shape) + 1:
        return False
    names = labels.actions_of(game, [row.at(0) for row in rows[-count:]])
    return set(names) == set(range(count)) and len(rows[-1].cells) > count + 1


def read(draft: Draft, rows: list[Row]) -> None:
    game = draft.game
    number, columns = _header(game, rows) or _without_header(draft, rows)
    for title in rows[:number]:
        draft.note("skipped text", " ".join(title.filled))
    body, width = [], len(columns.header.cells)
    for row in rows[number + 1 :]:
        lone = len(row.filled) == 1 and width > 1 and not _is_data(row.filled[0])
        if lone or _SUMMARY.fullmatch(row.cells[0]):
            draft.note("skipped text", " ".join(row.filled))
        elif row.cells != columns.header.cells or row.cells[0][:1].isdigit():
            body.append(row)
    if not body:
        raise McplayError("it has a header, but no rows")
    draft.where = columns.header.where
    _settle(draft, columns, body)
    states_in = _state_reader(draft, columns, body)

    roles, width = columns.roles, len(columns.header.cells)
    numeric = columns.values or [roles[role] for role in ("value", "last") if role in roles]
    read_number = sheet.number_reader(
        cell for row in body for cell in map(row.at, numeric) if not _is_list(cell)
    )
    for position, row in enumerate(body):
        draft.where = row.where
        if any(map(_is_data, row.cells[width:])):
            raise McplayError(
                f"there are {len(row.cells)} cells, and the table has {width} columns"
            )
        for state, action in states_in(position, row):
            if columns.values:
                draft.values(state, [read_number(row.at(column)) for column in columns.values])
            elif numeric and _is_list(cell := row.at(numeric[0])):
                draft.values(state, numbers_in(cell))
            elif action is not None and numeric:
                draft.value(state, action, read_number(cell))
            else:
                draft.choose(state, row.at(roles.get("action", width - 1)))


def _is_list(cell: str) -> bool:
    return cell.startswith(("[", "array("))


def numbers_in(text: str) -> list[float]:
    """`[0.1, -0.2]`, or as NumPy prints it, `[ 0.1 -0.2]`."""
    inside = text.partition("[")[2].rpartition("]")[0]
    return list(map(sheet.number_reader(()), inside.replace(",", " ").split()))


def _without_header(draft: Draft, rows: list[Row]) -> tuple[int, _Columns]:
    """Make up the header that the rows' width implies. Returns the row that it stands in for."""
    game, count = draft.game, draft.game.actions.size
    first = next((n for n, row in enumerate(rows) if any(map(_is_data, row.cells[:2]))), None)
    while first is not None and first + 1 < len(rows) and len(rows[first].cells) == 1:
        if len(rows[first + 1].cells) == 1 and _is_data(rows[first].cells[0]):
            break
        first += 1
    if first is None:
        first = 0
        if labels.action_of(game, rows[0].cells[-1]) is None:
            raise McplayError("it has no rows of states and values")
    cells, above = rows[first].cells, rows[first - 1]
    draft.where = rows[first].where
    if first and len(above.cells) == len(cells) > 1:
        if game.action_names:
            draft.where = above.where
            raise McplayError(
                "the header has neither a column named action, nor one for each of "
                f"{labels.action_list(game)}"
            )
        draft.note("read the columns as the actions in order", ", ".join(above.cells[-count:]))

    parts = 1 if cells[0].startswith(("(", "[")) else len(game.observations.shape)
    body = [row for row in rows[first:] if len(row.cells) == len(cells)]
    found = _Columns(Row(rows[first].where, [""] * len(cells)))
    numbered = len(cells) == parts + 1 and sheet.is_counter([row.at(0) for row in body])
    if len(cells) == parts + count or (
        len(cells) == count and len(body) == game.observations.size and not numbered
    ):
        found.values = list(range(len(cells) - count, len(cells)))
    elif len(cells) in (1, parts + 1):
        found.roles["last"] = len(cells) - 1
    else:
        raise McplayError(
            f"there are {plural(len(cells), 'cell')} under no header that names them, and "
            f"{game.name} has {game.observations.size:,} states of {plural(count, 'action')}"
        )
    found.others = list(range(len(cells) - (len(found.values) or 1)))
    for title in rows[:first]:
        if len(title.cells) != len(cells):
            draft.note("skipped text", " ".join(title.filled))
    rows[:first] = [found.header]
    return 0, found


def _settle(draft: Draft, columns: _Columns, body: list[Row]) -> None:
    """Decide what the header left open, from the rows below it."""
    roles, names = columns.roles, columns.header.cells
    if "twice" in roles:
        raise McplayError(f"the column {names[roles['twice']]!r} says the same as an earlier one")
    if "axis" in roles and not {"state", "row"} & set(roles):
        raise McplayError("x and y could be either way round. Name the columns row and column")
    if columns.values and _is_list(body[0].at(len(names) - 1)):  # DataFrame(Q.items())
        columns.others = sorted({*columns.others, *columns.values} - {len(names) - 1})
        columns.values, roles["last"] = [], len(names) - 1
    if 0 in columns.values and {len(row.cells) for row in body} == {len(names) + 1}:
        names.insert(0, "")  # R heads no column of row names
        columns.values, columns.others = [column + 1 for column in columns.values], [0]
    if "value" in roles and "action" not in roles and not columns.values:
        if not _is_list(body[0].at(roles["value"])):
            raise McplayError("it has one value for each state, and state values hold no policy")


def _state_reader(
    draft: Draft, columns: _Columns, body: list[Row]
) -> Callable[[int, Row], list[tuple[int, int | None]]]:
    """A function from a row to its states, each with the action that the row's value is for."""
    game, roles, names = draft.game, columns.roles, columns.header.cells
    first_value = min(
        columns.values or [roles[r] for r in ("action", "value", "last") if r in roles]
    )
    by_hand = {"hand", "dealer"} <= set(roles)
    if by_hand:
        used = [roles[role] for role in ("hand", "dealer", "soft") if role in roles]
    elif {"row", "column"} <= set(roles):
        used = [roles["row"], roles["column"]]
    elif "state" in roles:
        used = [roles["state"]]
    else:
        parts = [roles[role] for role in ("hand", "dealer", "soft") if role in roles]
        used = sorted(c for c in columns.others + parts if c < first_value)
        used = [column for column in used if any(row.at(column) for row in body)]
        if len(used) > 1 and sheet.is_counter([row.at(used[0]) for row in body]):
            used = used[1:] if len(used) != len(game.observations.shape) else used
    for column in columns.others:
        if column not in used and _role(game, names[column]) is None:
            draft.note("skipped columns", names[column])

    # A column that only counts the rows of a whole table says no more than their order does.
    counted = len(used) == 1 and sheet.is_counter([row.at(used[0]) for row in body])
    whole_table = len(body) == game.observations.size
    if not used and not whole_table:
        raise McplayError(
            f"no column holds the states, and its {plural(len(body), 'row')} are not one for each "
            f"of the {game.observations.size:,} in {game.name}"
        )
    in_order = not used or (counted and whole_table and body[0].at(used[0]) == "0")
    pairs = {"action", "value"} <= set(roles) and not columns.values
    if pairs and len({tuple(map(row.at, used)) for row in body}) == len(body) > 1:
        # Each state is there once, so this is its best action, and the value is the state's.
        draft.note("skipped columns", names[roles.pop("value")])
        pairs = False
    in_key = "last" in roles and any("." in row.at(roles["last"]) for row in body)
    in_key = in_key and not _is_list(body[0].at(roles["last"]))

    def states_in(position: int, row: Row) -> list[tuple[int, int | None]]:
        action = None
        if pairs and (action := labels.action_of(game, row.at(roles["action"]))) is None:
            raise McplayError(
                f"{row.at(roles['action'])[:30]!r} is not one of the actions, "
                f"{labels.action_list(game)}"
            )
        if in_order:
            draft.recognised = True
            return [(position, action)]
        cells = [row.at(column) for column in used]
        if by_hand and not (len(cells) == 3 and cells[0].isdecimal() and _plain(cells[2])):
            return [(state, action) for state in _hands(draft, *cells)]
        key = draft.key(",".join(cells), in_key)
        return [(key.state, key.action if action is None else action)]

    return states_in


def _plain(soft: str) -> bool:
    return soft.lower() in ("0", "1", "true", "false", "hard", "soft")


def _hands(draft: Draft, hand: str, dealer: str, soft: str | None = None) -> list[int]:
    """The states in a row that names its hand as a chart does."""
    draft.recognised = True
    kind = None if soft is None else hands.kind_of(soft)
    if soft is not None and kind is None:
        raise McplayError(f"{soft[:30]!r} says neither hard nor soft")
    found, cards = hands.hands_of(hand, kind), hands.dealer_cards(dealer)
    if not found or not cards:
        raise McplayError(f"cannot tell which hand {hand[:30]!r} against {dealer[:30]!r} is")
    return found.states(cards) if charts.enter_hands(draft, found, hand) else []
