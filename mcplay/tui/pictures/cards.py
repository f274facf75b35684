"""Playing cards, and the Blackjack table."""

from collections.abc import Sequence
from typing import NamedTuple

from mcplay.tui.pictures.sheet import Box, Part, Sheet

Face = tuple[str, str] | None
"""A rank and a suit, or None for face down."""

_SIZES = ((17, 11), (13, 9), (11, 7), (7, 5), (5, 3))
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
    label: list[Part]
    cards: Sequence[Face]


def draw_table(sheet: Sheet, box: Box, dealer: Seat, players: Sequence[Seat]) -> None:
    """The dealer above the players or, if the box is low, beside them."""
    sheet.fill(box, "on felt")
    rows = [[dealer], list(players)] if box.height >= 14 else [[dealer, *players]]
    height, narrowest = box.height // len(rows), box.width // len(rows[-1])
    size = next((s for s in _SIZES if s[1] + 3 <= height and 2.8 * s[0] <= narrowest), _SIZES[-1])
    for row, seats in enumerate(rows):
        width, y = box.width // len(seats), box.y + row * height + (height - size[1] - 1) // 2
        for column, seat in enumerate(seats):
            x = box.x + column * width
            sheet.centre(Box(x, y, width, 1), seat.label)
            draw_hand(sheet, Box(x + 1, y + 1, width - 2, size[1]), seat.cards, size[0])


def draw_hand(sheet: Sheet, box: Box, cards: Sequence[Face], width: int) -> None:
    """Cards side by side, fanned if they must be. Of a very long hand, the last ones."""
    cards = cards[-max((box.width - width) // _CORNER + 1, 1) :]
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
        top, middle, reach = y + (height - 7) // 2, x + width // 2, width // 2 - 4
        for offset, rows in zip((-reach, 0, reach), _PIPS[rank] + _PIPS[rank][:1], strict=True):
            for row in map(int, rows):
                sheet.put(middle + offset, top + row, suit, ink)
    else:
        sheet.centre(box, [(f"{suit} {rank} {suit}" if height >= 9 else suit, ink)])
    sheet.put(x + width - 1 - len(rank), y + height - 2, rank, ink)
    if height > 5:
        sheet.put(x + 1, y + 2, suit, ink)
        sheet.put(x + width - 2, y + height - 3, suit, ink)
