"""What each column of a table holds, from its header or, where it has none, from its width."""

import re
from dataclasses import dataclass, field

from mcplay.errors import McplayError
from mcplay.mdp.game import Game
from mcplay.storage.tables.cells import Row, is_counter, is_data, is_list, words
from mcplay.storage.tables.entries import ReadingLog
from mcplay.storage.tables.notation import Notation
from mcplay.words import plural

_WITHIN = 50  # rows from the top
_MOST_OTHERS = 100  # columns besides the actions'
_ROLES = {
    "state": r"(s|states?|obs|observations?|key|square|cell)( (id|index|number|key|tuple))?",
    "value": r"(q|action|mean|avg)( ?(values?|vals?|table))|q( s a)?|v( s)?|values?|val|estimate",
    "action": r"((best|greedy|optimal|chosen|recommended) )?(action|move|play)( name| id)?"
    r"|a|act|best|greedy|policy|pi|decision|strategy",
    "counter": r"|index|unnamed \d+|id",
}


@dataclass
class Columns:
    """The role "last" is an unnamed last column: actions, lists of values, or single values."""

    header: Row
    roles: dict[str, int] = field(default_factory=dict)
    values: list[int] = field(default_factory=list)  # by action, where each has a column
    others: list[int] = field(default_factory=list)

    @property
    def named(self) -> int:
        return len(self.roles) + len(self.values)

    def having(self, *roles: str) -> list[int]:
        return [self.roles[role] for role in roles if role in self.roles]


def role_of(notation: Notation, name: str) -> str | None:
    roles = [*_ROLES.items(), *notation.column_patterns().items()]
    said = " ".join(words(name[:60]))
    return next((role for role, pattern in roles if re.fullmatch(pattern, said)), None)


def names_columns(notation: Notation, names: list[str]) -> bool:
    """Whether these could be the names of a table's columns."""
    return _columns(notation, Row("", ["", *names]), True) is not None


def find(notation: Notation, rows: list[Row]) -> tuple[int, Columns] | None:
    """The header's place among the rows, and what it says."""
    first, wide = True, _is_wide(rows)
    for number, row in enumerate(rows[:_WITHIN]):
        if first and number + 1 < len(rows) and _heads_items(notation, row, rows[number + 1]):
            last = len(row.cells) - 1
            return number, Columns(row, {"state": last - 1, "last": last})
        # A lone word above a wider table is its title, and a lone 0 may be the first of a list.
        lone = len(row.cells) == 1 and (
            wide or (row.cells == ["0"] and len(rows) - number <= notation.game.observations.size)
        )
        if not lone and (found := _columns(notation, row, first)):
            below = rows[min(number + 1, len(rows) - 1)]
            lower = _columns(notation, below, not below.cells[0])
            return (number + 1, lower) if lower and lower.named > found.named else (number, found)
        first = first and ((wide and lone) or not all(map(is_data, row.filled)))
    return None


def _is_wide(rows: list[Row]) -> bool:
    return any(len(row.cells) > 1 for row in rows[-_WITHIN:])


def _heads_items(notation: Notation, row: Row, below: Row) -> bool:
    """`DataFrame(Q.items())` calls its two columns 0 and 1, as if they were two actions."""
    if row.cells not in (["0", "1"], ["", "0", "1"]) or len(below.cells) != len(row.cells):
        return False
    state, last = below.cells[-2:]
    no_q_table = len(row.cells) == 3 and notation.game.actions.size != 2
    return is_list(last) or (state.startswith("(") and "," in state) or no_q_table


def _columns(notation: Notation, row: Row, first: bool) -> Columns | None:
    """What the columns hold, if this row is a header. Only the `first` can be bare numbers."""
    cells, count = row.cells, notation.game.actions.size
    if len(cells) > count + _MOST_OTHERS:
        return None
    found = Columns(row)
    actions = notation.actions_in(cells)
    columns = {a: c for c, a in enumerate(actions) if a is not None}
    if len(columns) == count:
        found.values = [columns[action] for action in range(count)]
    elif cells[-1] == "0":  # all that pandas calls a Series
        found.roles["last"] = len(cells) - 1
    named = {*found.values, *found.roles.values()}
    # A first row of 0.0 and 1.0 is a header only under an empty corner.
    if any(is_data(cells[c]) and (not first or ("." in cells[c] and cells[0])) for c in named):
        return None
    for column, cell in enumerate(cells):
        if column in named:
            continue
        if is_data(cell):
            return None
        role = role_of(notation, cell)
        again = found.values and actions[column] is not None and not role
        if again or role in found.roles:
            role = "twice"
        if role and role != "counter":
            found.roles[role] = column
        else:
            found.others.append(column)
    return found if found.values or found.having("last", "action", "value") else None


def is_sideways(notation: Notation, rows: list[Row]) -> bool:
    """Whether the actions run down and the states across, as `DataFrame(Q)` has them."""
    count = notation.game.actions.size
    rows = [row for row in rows[: count + _WITHIN] if len(row.filled) > 1]
    if not count < len(rows) <= count + len(notation.game.observations.shape) + 1:
        return False
    names = notation.actions_in([row.at(0) for row in rows[-count:]])
    above = notation.action(rows[-count - 1].at(0))
    return set(names) == set(range(count)) and above is None and len(rows[-1].cells) > count + 1


def imply(notation: Notation, log: ReadingLog, rows: list[Row]) -> tuple[int, Columns]:
    """For a table with no header that `find` knows: its first row, and what its width implies."""
    game, first = notation.game, _first_of_body(notation, rows)
    count = game.actions.size
    cells, above = rows[first].cells, rows[first - 1]
    order = _order_in_titles(notation, rows[:first])
    if first and not order and len(above.cells) == len(cells) > 1:
        log.where = above.where
        if game.action_names:
            raise McplayError(
                "the header has neither a column named action, nor one for each of "
                f"{notation.action_list}"
            )
        log.note("read these columns as the actions in order", ", ".join(above.cells[-count:]))

    log.where = rows[first].where
    from_1 = ["", *map(str, range(1, count + 1))]
    if cells == from_1 and notation.action(cells[-1]) is None:
        raise McplayError(
            "the actions are numbered from 1. Number states and actions as Gymnasium does, with "
            f"the actions {notation.action_list}"
        )
    return first, _by_width(game, log, rows[first:], order)


def _first_of_body(notation: Notation, rows: list[Row]) -> int:
    wide = _is_wide(rows)
    for number, row in enumerate(rows):
        if len(row.cells) == 1:
            cell = row.cells[0]
            if not wide and (is_data(cell) or notation.action(cell) is not None):
                return number
        elif any(map(is_data, row.cells[:2])) and not _order_in_titles(notation, [row]):
            return number
    raise McplayError("it has no rows of states with their values or actions")


def _by_width(game: Game, log: ReadingLog, rows: list[Row], order: list[int]) -> Columns:
    """After the state comes a cell for each action, or a single one."""
    size, count = game.shape
    cells = rows[0].cells
    body = [row for row in rows if len(row.cells) == len(cells)]
    numbered = len(cells) > 1 and is_counter([row.at(0) for row in body]) and len(body) > 1
    whole = numbered or cells[0].startswith(("(", "["))
    parts = 1 if whole else len(game.observations.shape)
    found = Columns(Row(rows[0].where, [""] * len(cells)))
    if len(cells) == parts + count or (len(cells) == count and len(body) == size and not whole):
        places = [order.index(action) for action in range(count)] if order else range(count)
        found.values = [len(cells) - count + place for place in places]
        if order:
            log.note("read the columns as " + ", ".join(map(game.action_name, order)))
    elif len(cells) in (1, parts + 1):
        found.roles["last"] = len(cells) - 1
    else:
        raise McplayError(
            f"there are {plural(len(cells), 'cell')} under no header that names them, and "
            f"{game.name} has {plural(size, 'state')} of {plural(count, 'action')}"
        )
    found.others = list(range(len(cells) - (len(found.values) or 1)))
    return found


def _order_in_titles(notation: Notation, titles: list[Row]) -> list[int]:
    """Any line above the numbers that names every action gives their order, however it is split."""
    known = notation.action_words
    for title in reversed(titles[-_WITHIN:]):
        said = [word for word in words(" ".join(title.cells)) if word in known]
        for names in ([word for word in said if len(word) > 1], said):
            order = [known[name] for name in names]
            if sorted(order) == list(range(notation.game.actions.size)):
                return order
    return []
