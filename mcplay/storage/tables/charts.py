"""Finding the cells of a strategy chart, and the hand and dealer's card that each is for."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from mcplay.errors import McplayError
from mcplay.games.blackjack.family import HARD, PAIRS, SOFT
from mcplay.storage.tables import headers
from mcplay.storage.tables.cells import Row, is_counter, transposed, whole, words
from mcplay.storage.tables.chart_words import (
    SURRENDER,
    TOTALS,
    ChartCell,
    Hands,
    code_of,
    dealer_cards,
    hands_of,
    is_move,
    kind_of,
    section_of,
    splits,
)
from mcplay.storage.tables.entries import Entry, ReadingLog
from mcplay.storage.tables.notation import Notation

_CARDS_IN_A_HEADER = 7  # fewer than all ten, so that a chart that lacks some is told which
_WIDEST = 100  # columns; three charts side by side take about 40
_MOST_DEALER_ROWS = 24  # with titles, in a chart that has the dealer down its side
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
    found = [dealer_cards(cell) for cell in row.cells]
    if sum(map(bool, found)) < 2 or len(set().union(*found)) < _CARDS_IN_A_HEADER:
        return []
    if any((whole(cell) or 0) > 11 for cell in row.cells):
        return []
    blocks: list[_Block] = []
    since: list[int] = []
    for column, cards in enumerate(found):
        if not cards:
            if row.cells[column] != "0":  # Gymnasium's arrays have a card 0
                since.append(column)
            continue
        again = bool(blocks) and len(blocks[-1].cards) == 10
        if not blocks or (again and since):
            flags = [c for c in since[:-1] + since[1:] if _FLAG.search(row.cells[c])]
            name = " ".join(words(row.cells[flags[0]])) if flags else ""
            blocks.append(_Block(since, flag=next(iter(flags), None), flag_name=name))
        elif again and cards != (10,) and sum(map(bool, found[column:])) >= _CARDS_IN_A_HEADER:
            blocks.append(_Block(blocks[-1].labels))  # two charts share one column of hands
        blocks[-1].dealers[column], since = cards, []
    return blocks


def read(notation: Notation, log: ReadingLog, rows: list[Row]) -> list[Entry] | None:
    """A chart's cells, each at its `ChartCell`. None if the rows are no chart."""
    turned = transposed(rows) if len(rows) <= _MOST_DEALER_ROWS else []
    for chart in (rows, turned):
        if any(map(_blocks, chart[:100])):
            return list(_entries(_labels_on_top(log, chart), log))
    body = _moves_alone(notation, rows)
    if not body:
        return None
    log.recognised = True
    if all(is_move(row.cells[0]) for row in body):
        raise McplayError("the chart has no labels. Add the dealer's cards above, and hands beside")
    raise McplayError("the chart has no row of dealer's cards. Add one, such as ,2,3,…,10,A")


def _moves_alone(notation: Notation, rows: list[Row]) -> list[Row]:
    """The rows of what would be a chart if it had the dealer's cards."""
    lettered = [row for row in rows[:100] if sum(bool(code_of(cell)) for cell in row.cells) > 5]
    if len(lettered) >= 3:
        return lettered
    # In numbers or unknown codes, a chart shows by its shape: no bare list of states is so wide.
    wide = [row for row in rows if 10 <= len(row.filled) <= 12]
    return wide if 10 <= len(wide) <= 100 and not headers.find(notation, rows) else []


def _entries(rows: list[Row], log: ReadingLog) -> Iterator[Entry]:
    blocks: list[_Block] = []
    sections: dict[int, str] = {}  # by the column in which the heading stands
    for number, row in enumerate(rows):
        log.where = row.where
        below = rows[number + 1 : number + 4]
        header = _blocks(row) and _blocks(_without_corner(row, below))
        if headings := _headings(row, bool(header)):
            sections = headings if not header or len(header) == 1 else sections | headings
        if header:
            if not blocks and len(header[0].labels) > 1:
                first = [later.at(0) for later in rows[number + 1 :]]
                header[0].labels = header[0].labels[is_counter(first) :]
            blocks = header
        elif not headings:
            entries = list(_in_row(log, row, blocks, sections)) if blocks else []
            if not entries:
                log.skip(row)
            yield from entries


def _without_corner(header: Row, below: list[Row]) -> Row:
    """Above the hands there may be a 0, an X or a T, which is no dealer's card."""
    corner, *rest = header.cells
    cards = {card for cell in rest for card in dealer_cards(cell)}
    spare = corner == "0" or (dealer_cards(corner) and len(cards) == 10)
    if spare and any(len(row.cells) == len(header.cells) for row in below):
        return Row(header.where, ["", *rest])
    return header


def _labels_on_top(log: ReadingLog, rows: list[Row]) -> list[Row]:
    """With any dealer's cards and captions that stand below their tables moved above them."""
    if _stand_below(rows, _blocks):
        rows = _raised(rows, _blocks)
    # Captions name each kind once, and are shorter than a footnote that mentions one.
    captions = [row for row in rows if _is_caption(row)]
    kinds = [kind for row in captions for kind in _headings(row, False).values()]
    each_once = kinds.count(HARD) == kinds.count(SOFT) == 1
    if each_once and _stand_below(rows, _is_caption):
        if len(max(captions[-1].filled, key=len).split()) > 5:
            raise McplayError(
                f"{captions[-1].where} may be a caption. Put a heading above each table"
            )
        log.note("read each caption as naming the table above it")
        rows = _raised(rows, _is_caption)
    return rows


def _is_caption(row: Row) -> bool:
    return not _blocks(row) and bool(_headings(row, False))


def _is_body(row: Row) -> bool:
    return sum(map(is_move, row.cells[:_WIDEST])) > 5 and not _is_caption(row)


def _stand_below(rows: list[Row], is_label: Callable[[Row], object]) -> bool:
    order = [bool(is_label(row)) for row in rows if is_label(row) or _is_body(row)]
    return bool(order) and order[-1] and not order[0]


def _raised(rows: list[Row], is_label: Callable[[Row], object]) -> list[Row]:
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
        return {row.cells.index(name): SOFT}
    if len(answers) > 6 and section_of(name) in TOTALS:  # usable_ace,False,…,True
        said = {c: kind_of(cell, name) for c, cell in enumerate(row.cells) if cell in answers}
        if all(said.values()):
            return {column: kind for column, kind in said.items() if kind}
    has_moves = any(len(cell) < 4 and is_move(cell) for cell in row.cells)
    if not is_header and (has_moves or len(row.filled) > 6):
        return {}
    found = {column: section_of(cell) for column, cell in enumerate(row.cells) if cell}
    return {column: kind for column, kind in found.items() if kind}


def _in_row(
    log: ReadingLog, row: Row, blocks: list[_Block], sections: dict[int, str]
) -> Iterator[Entry]:
    shift = int(not blocks[0].labels)  # a header without a corner cell stands one to the left
    end = max(blocks[-1].dealers) + 1
    for block in blocks:
        longer = len(row.cells) > end + shift
        parts, shift = _label_parts(row, block, shift, longer)
        cells = [(cards, row.at(column + shift)) for column, cards in block.dealers.items()]
        texts = [text for _, text in cells]
        has_moves = 2 * sum(map(is_move, texts)) > len(texts)
        log.recognised |= has_moves

        said = _without_sections(parts, block, sections)
        section = _section_over(block, len(blocks) == 1, sections)
        surrender = section == SURRENDER
        hands, label = _hands_in(said, None if surrender else section, texts)
        if not hands:
            if has_moves and not surrender:
                raise _unknown_hand(label)
            continue
        log.where = f"{row.where} ({label})"
        for cards, text in cells:
            for card in cards:
                yield Entry(ChartCell(hands, card, label, surrender), None, text, log.where)
        one_more = len(blocks) == 1 and longer and is_move(row.at(end + shift))
        if one_more and hands.kind in TOTALS and not surrender:
            raise McplayError("there are more moves than dealer's cards")


def _label_parts(row: Row, block: _Block, shift: int, longer: bool) -> tuple[dict[int, str], int]:
    """The cells that label a row, by column, and how far to the right its moves then stand."""
    columns = [column + shift for column in block.labels] if block.labels else [0]
    parts = {column: row.at(column) for column in columns if row.at(column)}
    first = min(block.dealers)
    while parts and _goes_on(",".join(parts.values()), row.at(first + shift), longer):
        parts[first + shift] = row.at(first + shift)
        shift += 1
    return parts, shift


def _without_sections(parts: dict[int, str], block: _Block, sections: dict[int, str]) -> list[str]:
    """A part such as `Soft` goes into `sections`: merged down the side, it holds for later rows."""
    rest = dict(parts)
    for column, part in parts.items():
        kind = kind_of(part, block.flag_name) if column == block.flag else section_of(part)
        if kind and len(rest) > 1:
            sections[column] = kind
            del rest[column]
    return list(rest.values())


def _section_over(block: _Block, alone: bool, sections: dict[int, str]) -> str | None:
    """The nearest heading that is not to the right of the chart, or else the only one."""
    if columns := [column for column in sections if column <= max(block.dealers)]:
        return sections[max(columns)]
    return next(iter(sections.values())) if alone and len(sections) == 1 else None


def _hands_in(said: list[str], section: str | None, texts: list[str]) -> tuple[Hands | None, str]:
    """The hands that a row is for, and the label that says so."""
    label = ",".join(said)
    hands = hands_of(label, section)
    if not hands and len(said) > 1 and not re.search(r"\d", "".join(said[:-1])):
        label = said[-1]  # after a caption such as "Player"
        hands = hands_of(label, section)
    if not hands and any(map(splits, texts)):
        hands = Hands(PAIRS)  # however it is spelled, only a pair can be split
    return hands, label


def _unknown_hand(label: str) -> McplayError:
    if not label:
        return McplayError("there are moves, but no hand")
    return McplayError(
        f"cannot tell which hand {label[:30]!r} is. Write it as 16, hard 16, A,7 or soft 18"
    )


def _goes_on(label: str, cell: str, longer: bool) -> bool:
    """Whether a cell is the rest of a label: in `A,7,S,D,…` the comma was left unquoted."""
    if not cell or len(label) > 20 or is_move(cell):
        return False
    found = hands_of(f"{label},{cell}")
    return found is not None and (longer or found.kind != HARD)
