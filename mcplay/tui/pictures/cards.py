"""Playing cards, and the table that they lie on."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from mcplay.tui.pictures.sheet import Box, Inked, Sheet, width_of, wrapped

Face = tuple[str, str] | None
"""A rank and a suit, or None for face down."""

_SIZES = ((23, 15), (17, 11), (13, 9), (11, 7), (7, 5), (5, 3))
_CORNER = 3  # columns of a covered card that must still show
_PIPS = {  # on a large card: which of seven rows have a pip at each side, and in the middle
    "2": ("", "06"),
    "3": ("", "036"),
    "4": ("06", ""),
    "5": ("06", "3"),
    "6": ("036", ""),
    "7": ("036", "1"),
    "8": ("036", "15"),
    "9": ("0246", "3"),
    "10": ("0246", "15"),
}


class Seat(NamedTuple):
    name: list[Inked]
    total: str
    outcome: list[Inked]  # the bet or the result
    cards: Sequence[Face]


def draw_table(
    sheet: Sheet,
    box: Box,
    dealer: Seat,
    players: Sequence[Seat],
    news: Inked | None = None,
    inscription: str = "",
) -> None:
    """The dealer above the players, with the news between them. In a low box, beside them."""
    rows = [[dealer], list(players)] if box.height >= 14 else [[dealer, *players]]
    between = 0 if len(rows) == 1 else 5 if box.height > 36 else 3
    room = (box.height - between - 1 - bool(inscription)) // len(rows) - 1
    narrowest = box.width // len(rows[-1])
    size = next((s for s in _SIZES if s[1] <= room and 2.2 * s[0] <= narrowest), _SIZES[-1])
    top = box.y + (box.height - len(rows) * (size[1] + 1) - between - bool(inscription)) // 2
    for row, seats in enumerate(rows):
        width, y = box.width // len(seats), top + row * (size[1] + 1 + between)
        for column, seat in enumerate(seats):
            _draw_seat(sheet, Box(box.x + column * width, y, width, size[1]), seat, size[0])
    if news:
        lines = wrapped(news[0], box.width - 4)[:between]
        for y, line in enumerate(lines, top + size[1] + 1 + (between - len(lines)) // 2):
            ink = f"bold {news[1]} on surface"
            sheet.centre(Box(box.x, y, box.width, 1), [(f" {line} ", ink)])
    sheet.centre(Box(box.x, box.y + box.height - 1, box.width, 1), [(inscription, "muted")])


def _draw_seat(sheet: Sheet, box: Box, seat: Seat, card_width: int) -> None:
    """The label is above the cards. Where it is too long, the total goes below them."""
    label = [*seat.name, (f"  {seat.total}", ""), *seat.outcome]
    if width_of(label) >= box.width:
        label = [*seat.name, *seat.outcome]
        sheet.centre(box._replace(y=box.y + box.height + 1, height=1), [(seat.total, "")])
    sheet.centre(box._replace(height=1), label)
    draw_hand(sheet, Box(box.x + 1, box.y + 1, box.width - 2, box.height), seat.cards, card_width)


def draw_chances(sheet: Sheet, box: Box, title: str, chances: Mapping[str, float]) -> None:
    """A bar for each."""
    sheet.put(box.x, box.y, title, "bold")
    for y, (label, chance) in enumerate(chances.items(), box.y + 2):
        x = sheet.put(box.x, y, f"{label:>4} {chance:4.0%} ", "muted")
        sheet.put(x, y, "━" * math.ceil(chance * (box.x + box.width - x)), "primary")


def draw_hand(sheet: Sheet, box: Box, cards: Sequence[Face], width: int) -> None:
    """Cards side by side, fanned if they must be. Of a very long hand, the last ones."""
    most = max((box.width - width) // _CORNER + 1, 1)
    if len(cards) > most:
        sheet.put(box.x - 1, box.y + box.height // 2, "…", "bold")
    cards = cards[-most:]
    step = min(width + 1, (box.width - width) // max(len(cards) - 1, 1))
    x = box.x + (box.width - width - step * (len(cards) - 1)) // 2
    for place, card in enumerate(cards):
        _draw_card(sheet, Box(x + place * step, box.y, width, box.height), card)


def _draw_card(sheet: Sheet, box: Box, face: Face) -> None:
    x, y, width, height = box
    edge = "card-edge on card"
    sheet.put(x, y, "╭" + "─" * (width - 2) + "╮", edge)
    for row in range(1, height - 1):
        sheet.put(x, y + row, "│" + " " * (width - 2) + "│", edge)
    sheet.put(x, y + height - 1, "╰" + "─" * (width - 2) + "╯", edge)
    if face is None:
        sheet.fill(Box(x + 1, y + 1, width - 2, height - 2), "card-back/card/0.3 on card-back", "╳")
        return
    rank, suit = face
    ink = "bold card-red" if suit in "♥♦" else "bold card-black"
    if height < 5:
        sheet.put(x + 1, y + 1, rank + suit, ink)
        return
    sheet.put(x + 1, y + 1, rank, ink)
    if height >= 9 and rank in _PIPS:
        apart = 2 if height > 13 else 1
        top, middle = y + (height - 6 * apart - 1) // 2, x + width // 2
        reach = min(width // 2 - 4, 5)
        for offset, rows in zip((-reach, 0, reach), _PIPS[rank] + _PIPS[rank][:1], strict=True):
            for row in map(int, rows):
                sheet.put(middle + offset, top + row * apart, suit, ink)
    else:
        sheet.centre(box, [(f"{suit} {rank} {suit}" if height >= 9 else suit, ink)])
    sheet.put(x + width - 1 - len(rank), y + height - 2, rank, ink)
    if height > 5:
        sheet.put(x + 1, y + 2, suit, ink)
        sheet.put(x + width - 2, y + height - 3, suit, ink)
