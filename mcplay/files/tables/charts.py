"""Policies drawn as a grid: Blackjack strategy charts, and boards of arrows."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from mcplay.errors import McplayError
from mcplay.files.tables import hands, labels
from mcplay.files.tables.draft import Draft
from mcplay.files.tables.sheet import Row, is_counter

_CARDS_IN_A_HEADER = 7  # fewer than all ten, so that a chart that lacks some is told which
_WIDEST = 100  # columns; three charts side by side take about 40
_FLAG = re.compile("(?i)ace|soft|is.?hard")


@dataclass
class _Block:
    """One chart of those that stand side by side."""

    labels: list[int]  # columns
    dealers: dict[int, tuple[int, ...]] = field(default_factory=dict)  # column: cards
    flag: int | None = None  # the column, if any, that says whether a hand is soft
    flag_name: str = ""

    @property
    def cards(self) -> set[int]:
        return {card for cards in self.dealers.values() for card in cards}


def _blocks(row: Row) -> list[_Block]:
    """The charts that this row heads, if it lists the dealer's cards."""
    if not 2 < len(row.cells) <= _WIDEST:
        return []
    found = [hands.dealer_cards(cell) for cell in row.cells]
    if sum(map(bool, found)) < 2 or len(set().union(*found)) < _CARDS_IN_A_HEADER:
        return []
    if any((labels.whole(cell) or 0) > 11 for cell in row.cells):
        return []
    blocks: list[_Block] = []
    since: list[int] = []
    for column, cards in enumerate(found):
        if not cards:
            since += [column] * (row.cells[column] != "0")  # Gymnasium's arrays have a card 0
            continue
        again = bool(blocks) and len(blocks[-1].cards) == 10
        if not blocks or (again and since):
            flags = [c for c in since[:-1] + since[1:] if _FLAG.search(row.cells[c])]
            name = " ".join(labels.words(row.cells[flags[0]])) if flags else ""
            blocks.append(_Block(since, flag=next(iter(flags), None), flag_name=name))
        elif again and cards != (10,) and sum(map(bool, found[column:])) >= _CARDS_IN_A_HEADER:
            blocks.append(_Block(blocks[-1].labels))  # two charts share one column of hands
        blocks[-1].dealers[column], since = cards, []
    return blocks


def is_chart(rows: list[Row]) -> bool:
    return any(map(_blocks, rows[:100]))


def has_moves(row: Row) -> bool:
    return sum(cell.isalpha() and hands.is_move(cell) for cell in row.cells[:_WIDEST]) > 5


def read_chart(draft: Draft, rows: list[Row]) -> None:
    rows = _labels_on_top(draft, rows)
    blocks: list[_Block] = []
    sections: dict[int, str] = {}  # by the column in which the heading stands
    for number, row in enumerate(rows):
        draft.where = row.where
        header = _blocks(row)
        if headings := _headings(row, bool(header)):
            sections = headings if not header or len(header) == 1 else sections | headings
        if header:
            if not blocks and len(header[0].labels) > 1:
                below = [later.at(0) for later in rows[number + 1 :]]
                header[0].labels = header[0].labels[is_counter(below) :]
            blocks = header
        elif not headings:
            entered = list(_entered(draft, row, blocks, sections)) if blocks else []
            if not any(entered):
                draft.skip(row.filled)


def _labels_on_top(draft: Draft, rows: list[Row]) -> list[Row]:
    """With any dealer's cards and captions that stand below their tables moved above them."""
    if _stand_below(rows, lambda row: bool(_blocks(row))):
        rows = _raised(rows, lambda row: bool(_blocks(row)))
    # Captions name each kind once, and are shorter than a footnote that mentions one.
    captions = [row for row in rows if _is_caption(row)]
    kinds = [kind for row in captions for kind in _headings(row, False).values()]
    each_once = kinds.count(hands.HARD) == kinds.count(hands.SOFT) == 1
    if each_once and _stand_below(rows, _is_caption):
        if len(max(captions[-1].filled, key=len).split()) > 5:
            raise McplayError(
                f"{captions[-1].where} may be a caption. Put a heading above each table"
            )
        draft.note("read each caption as naming the table above it")
        rows = _raised(rows, _is_caption)
    return rows


def _is_caption(row: Row) -> bool:
    return not _blocks(row) and bool(_headings(row, False))


def _is_body(row: Row) -> bool:
    return sum(map(hands.is_move, row.cells[:_WIDEST])) > 5 and not _is_caption(row)


def _stand_below(rows: list[Row], is_label: Callable[[Row], bool]) -> bool:
    order = [is_label(row) for row in rows if is_label(row) or _is_body(row)]
    return bool(order) and order[-1] and not order[0]


def _raised(rows: list[Row], is_label: Callable[[Row], bool]) -> list[Row]:
    done: list[Row] = []
    table: list[Row] = []
    for row in rows:
        if is_label(row):
            done += [row, *table]
            table = []
        else:
            (table if table or _is_body(row) else done).append(row)
    return done + table


def _headings(row: Row, is_header: bool) -> dict[int, str]:
    name, *answers = row.filled
    if name.lower() in ("ace", "aces") and not answers:  # anywhere else it is a card
        return {row.cells.index(name): hands.SOFT}
    if len(answers) > 6 and hands.section_of(name) in hands.TOTALS:  # usable_ace,False,…,True
        said = {c: hands.kind_of(cell, name) for c, cell in enumerate(row.cells) if cell in answers}
        if all(said.values()):
            return {column: kind for column, kind in said.items() if kind}
    if not is_header and any(len(cell) < 4 and hands.is_move(cell) for cell in row.cells):
        return {}
    if not is_header and len(row.filled) > 6:
        return {}
    found = {column: hands.section_of(cell) for column, cell in enumerate(row.cells) if cell}
    return {column: kind for column, kind in found.items() if kind}


def _entered(
    draft: Draft, row: Row, blocks: list[_Block], sections: dict[int, str]
) -> Iterator[bool]:
    """Enter the row's moves in each chart, and say whether it had a hand there."""
    shift = int(not blocks[0].labels)  # a header without a corner cell stands one to the left
    for block in blocks:
        first, last = min(block.dealers), max(block.dealers)
        columns = [column + shift for column in block.labels] if block.labels else [0]
        parts = {column: row.at(column) for column in columns if row.at(column)}
        longer = len(row.cells) > max(blocks[-1].dealers) + shift + 1
        while parts and _goes_on(",".join(parts.values()), row.at(first + shift), longer):
            parts[first + shift], shift = row.at(first + shift), shift + 1
        cells = [(cards, row.at(column + shift)) for column, cards in block.dealers.items()]
        moves = sum(hands.is_move(text) for _, text in cells)
        draft.recognised |= 2 * moves > len(cells)

        for column, part in list(parts.items()):
            kind = (
                hands.kind_of(part, block.flag_name)
                if column == block.flag
                else hands.section_of(part)
            )
            if kind and len(parts) > 1:  # a cell that is merged down the side holds for later rows
                sections[column] = kind
                del parts[column]
        section = sections.get(max((c for c in sections if c <= last), default=-1))
        if section is None and len(blocks) == 1 and len(sections) == 1:
            (section,) = sections.values()
        said = list(parts.values())
        label = ",".join(said)
        found = hands.hands_of(label, section)
        if not found and len(said) > 1 and not re.search(r"\d", "".join(said[:-1])):
            found = hands.hands_of(label := said[-1], section)  # after a caption such as "Player"
        if not found and 2 * moves > len(block.dealers):
            raise McplayError(
                f"cannot tell which hand {label[:30]!r} is. Write it as 16, hard 16, A,7 or soft 18"
                if label
                else "there are moves, but no hand"
            )
        if found:
            draft.where = f"{row.where} ({label})"
            if enter_hands(draft, found, label):
                for cards, text in cells:
                    for state in found.states(cards):
                        draft.choose(state, text)
                if len(blocks) == 1 and hands.is_move(row.at(last + shift + 1)) and longer:
                    raise McplayError("there are more moves than dealer's cards")
        yield bool(found)


def _goes_on(label: str, cell: str, longer: bool) -> bool:
    """Whether a cell is the rest of a label: in `A,7,S,D,…` the comma was left unquoted."""
    if not cell or len(label) > 20 or hands.is_move(cell):
        return False
    found = hands.hands_of(f"{label},{cell}")
    return found is not None and (longer or found.kind != hands.HARD)


def enter_hands(draft: Draft, found: hands.Hands, label: str) -> bool:
    """Whether this game has such hands. If not, they are noted as skipped."""
    if found.kind == hands.PAIRS:
        draft.note("skipped pairs, as the game has no splitting", label)
    elif found.kind == hands.SURRENDER:
        draft.note("skipped the surrender table")
    return found.kind in hands.TOTALS


def board_rows(draft: Draft, rows: list[Row]) -> list[Row]:
    """The rows of a board of moves without its labels, or nothing if that is not what this is."""
    game = draft.game
    if not game.board or len(rows) > len(game.board) + 20:
        return []
    height, width = len(game.board), len(game.board[0])

    def is_move(cell: str) -> bool:
        return labels.action_of(game, cell) is not None

    rows = [row for row in rows if len(row.filled) > 1 or is_move(row.filled[0])]
    if len(rows) == height + 1 and is_counter(rows[0].cells[-width:]):
        rows = rows[1:]
    if len(rows) != height:
        return []
    if max(len(row.cells) for row in rows) > width:
        # With labels and decimals, it is the first few rows of a Q-table.
        if not is_counter([row.at(0) for row in rows]) or re.search(
            r"\d[.,]\d", "".join(rows[0].cells)
        ):
            return []
        rows = [Row(row.where, row.cells[1:]) for row in rows]
    cells = [cell for row in rows for cell in row.filled]
    fits = max(len(row.cells) for row in rows) == width
    return rows if fits and 2 * sum(map(is_move, cells)) > len(cells) else []


def read_board(draft: Draft, rows: list[Row]) -> None:
    width = len(draft.game.board[0])
    for number, row in enumerate(rows):
        draft.where = row.where
        for column in range(width):
            draft.choose(number * width + column, row.at(column))
