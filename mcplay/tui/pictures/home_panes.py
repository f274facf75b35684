"""The panes of Home, and where each goes. None of this imports NumPy."""

from collections.abc import Sequence
from typing import NamedTuple

from mcplay.tui.pictures.cards import draw_hand
from mcplay.tui.pictures.sheet import Box, Part, Sheet, clip, width_of, wrapped
from mcplay.tui.pictures.windows import window

TAGLINE = "Monte Carlo learning, measured against the truth."
_LOGO = (
    "                  ▄▄             ",
    "█▀▄▀▄ ▄▀▀▀  █▀▀▄   █   ▀▀▀▄ █   █",
    "█ █ █ █     █  █   █  ▄▀▀▀█ ▀▄ ▄▀",
    "▀ ▀ ▀  ▀▀▀  █▀▀   ▀▀▀  ▀▀▀▀  ▄█  ",
)
_CARD_SIZES = ((17, 11), (13, 9), (11, 7), (7, 5))
_THREE_COLUMNS = 160  # wide
_MENU_WIDTH = 64


class Layout(NamedTuple):
    logo: Box  # with no height in a low terminal
    games: Box
    game: Box
    menu: Box
    next: Box

    @classmethod
    def of(cls, width: int, height: int, items: int) -> "Layout":
        top = 0 if height < 31 else 5 if height < 44 else 7
        left, tall = 24 if width < 110 else 34, height - top
        logo = Box(0, 0, width, top)
        if width >= _THREE_COLUMNS and tall >= 2 * items + 9:
            right = width - _MENU_WIDTH
            games, game = Box(0, top, left, tall), Box(left + 1, top, right - left - 2, tall)
            return cls(
                logo,
                games,
                game,
                Box(right, top, _MENU_WIDTH, tall - 6),
                Box(right, height - 6, _MENU_WIDTH, 6),
            )
        menu = Box(left + 1, height - items - 2, width - left - 1, items + 2)
        game = menu._replace(y=top, height=tall - menu.height)
        return cls(logo, Box(0, top, left, tall - 6), game, menu, Box(0, height - 6, left, 6))


class Row(NamedTuple):
    parts: Sequence[Part]
    action: str
    note: Part = ("", "")  # on the right


def draw_logo(sheet: Sheet, box: Box) -> None:
    y = (box.height - len(_LOGO)) // 2
    for row, line in enumerate(_LOGO):
        sheet.line(2, y + row, [(line[:11], "accent"), (line[11:], "primary")])
    sheet.put(len(_LOGO[0]) + 6, y + 2, TAGLINE, "muted")


def draw_frame(sheet: Sheet, box: Box, title: str, lit: bool = False) -> Box:
    """Return the room inside."""
    x, y, width, height = box
    ink = "primary" if lit else "faint"
    sheet.put(x, y, "╭" + "─" * (width - 2) + "╮", ink)
    for side in (x, x + width - 1):
        sheet.fill(Box(side, y + 1, 1, height - 2), ink, "│")
    sheet.put(x, y + height - 1, "╰" + "─" * (width - 2) + "╯", ink)
    sheet.put(x + 2, y, f" {clip(title, width - 6)} ", "bold primary" if lit else "bold")
    return Box(x + 1, y + 1, width - 2, height - 2)


def draw_list(sheet: Sheet, box: Box, rows: Sequence[Row], chosen: int, lit: bool) -> None:
    """Spread out if there is room, and scrolling if there is too little."""
    gap = min(max((box.height - 1) // len(rows), 1), 3)
    shown = window(len(rows), box.height, chosen)
    for place, index in enumerate(shown):
        row, band = rows[index], Box(box.x, box.y + place * gap + (gap > 1), box.width, 1)
        if index == chosen:
            sheet.fill(band, "on background/cool/0.7" if lit else "on panel")
        x = sheet.put(box.x, band.y, "▌" if index == chosen else " ", "accent" if lit else "muted")
        end = box.x + box.width - width_of([row.note]) - 1
        for text, ink in row.parts:
            plain = index == chosen and ink == "muted"
            x = sheet.put(x, band.y, clip(text, end - x), "" if plain else ink)
        sheet.line(end, band.y, [row.note])
        sheet.targets.append((band, row.action))
    if below := len(rows) - shown.stop:
        sheet.put(box.x + box.width - 11, box.y + box.height, f" ↓ {below} more ", "muted")


def split_card(box: Box) -> tuple[Box, Box]:
    """The room for a game's picture, and for the words about it."""
    if box.height >= 20:
        words = Box(box.x + 2, box.y + box.height - 7, box.width - 4, 7)
        return Box(box.x + 2, box.y + 1, box.width - 4, box.height - 9), words
    width = 28 if box.width < 70 else box.width * 3 // 5
    margin = 1 if box.height > 10 else 0
    words = Box(box.x + width + 1, box.y + margin, box.width - width - 2, box.height - margin)
    return Box(box.x + 1, box.y, width - 2, box.height), words


def draw_cards(sheet: Sheet, box: Box, cards: str) -> None:
    """`cards` is as in "? K♥ A♠", where ? is face down."""
    sheet.fill(box, "on felt")
    faces = [None if card == "?" else (card[:-1], card[-1]) for card in cards.split()]
    fitting = (s for s in _CARD_SIZES if s[1] + 2 <= box.height and 3 * s[0] + 6 <= box.width)
    width, height = next(fitting, _CARD_SIZES[-1])
    hand = Box(box.x + 1, box.y + (box.height - height) // 2, box.width - 2, height)
    draw_hand(sheet, hand, faces, width)


def draw_words(sheet: Sheet, box: Box, paragraphs: Sequence[Row]) -> None:
    """As many as fit. A paragraph's first part may be a key, and its last is the text."""
    broken = [wrapped("".join(text for text, _ in row.parts), box.width) for row in paragraphs]
    gap = sum(map(len, broken)) + len(broken) - 1 <= box.height
    y, bottom = box.y, box.y + box.height
    for row, lines in zip(paragraphs, broken, strict=True):
        if y > box.y and y + len(lines) > bottom:
            continue
        for line_number, line in enumerate(lines[: bottom - y]):
            sheet.put(box.x, y + line_number, line, row.parts[-1][1])
        sheet.line(box.x, y, row.parts[:-1])
        if row.action:
            sheet.targets.append((Box(box.x, y, box.width, len(lines)), row.action))
        y += len(lines) + gap
