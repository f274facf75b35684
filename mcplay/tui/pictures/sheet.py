"""A grid of characters to draw on. Nothing put on it is ever read as markup."""

import textwrap
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from rich.cells import cell_len

from mcplay.words import printable

Inked = tuple[str, str]
"""Some text and its ink.

An ink is "bold accent on felt", or any part of that. Colours are the theme's variables, and
"surface/cool/0.4" is one that lies 40% of the way from the first to the second.
"""


class Box(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    def holds(self, x: int, y: int) -> bool:
        return 0 <= x - self.x < self.width and 0 <= y - self.y < self.height


def width_of(parts: Sequence[Inked]) -> int:
    return sum(cell_len(text) for text, _ in parts)


def clip(text: str, width: int) -> str:
    """`text`, ending in … if it is wider than that."""
    if cell_len(text) <= width:
        return text
    text = text[: max(width, 0)]
    while text and cell_len(text) >= width:
        text = text[:-1]
    return text + "…"


def wrapped(text: str, width: int) -> list[str]:
    return textwrap.wrap(text, max(width, 1), break_on_hyphens=False)


def window(length: int, room: int, focus: int) -> range:
    """As many of `length` places as there is room for, with `focus` near the middle."""
    first = max(min(focus - room // 2, length - room), 0)
    return range(first, min(first + max(room, 1), length))


class Sheet:
    """What falls outside is dropped, so no size of terminal can make drawing fail."""

    def __init__(self, width: int, height: int) -> None:
        self.width, self.height = width, height
        self.text = [[" "] * width for _ in range(height)]
        self.inks = [[""] * width for _ in range(height)]
        self.papers = [[""] * width for _ in range(height)]
        self.targets: list[tuple[Box, str]] = []  # and the action that a click there runs

    @property
    def box(self) -> Box:
        return Box(0, 0, self.width, self.height)

    def put(self, x: int, y: int, text: str, ink: str = "") -> int:
        """Write from (x, y), and return the x just after."""
        cells = _cells(text)
        first, last = max(x, 0), min(x + len(cells), self.width)
        if 0 <= y < self.height and first < last:
            ink, _, paper = f" {ink}".partition(" on ")
            self.text[y][first:last] = cells[first - x : last - x]
            self.inks[y][first:last] = [ink] * (last - first)
            if paper:
                self.papers[y][first:last] = [paper] * (last - first)
        return x + len(cells)

    def line(self, x: int, y: int, parts: Sequence[Inked]) -> int:
        for text, ink in parts:
            x = self.put(x, y, text, ink)
        return x

    def centre(self, box: Box, parts: Sequence[Inked]) -> None:
        """Write on the box's middle row, or the upper of the two."""
        x = box.x + (box.width - width_of(parts) + 1) // 2
        self.line(x, box.y + (box.height - 1) // 2, parts)

    def fill(self, box: Box, ink: str, character: str = " ") -> None:
        """With a character that is one column wide."""
        first, last = max(box.x, 0), min(box.x + box.width, self.width)
        if first >= last:
            return
        ink, _, paper = f" {ink}".partition(" on ")
        text, inks, papers = ([one] * (last - first) for one in (character, ink, paper))
        for y in range(max(box.y, 0), min(box.y + box.height, self.height)):
            self.text[y][first:last], self.inks[y][first:last] = text, inks
            if paper:
                self.papers[y][first:last] = papers

    def paste(self, other: "Sheet", x: int, y: int) -> None:
        """Lay a smaller sheet on this one, with its top left corner at (x, y)."""
        x, y = max(x, 0), max(y, 0)
        width = max(min(other.width, self.width - x), 0)
        for row in range(min(other.height, self.height - y)):
            self.text[y + row][x : x + width] = other.text[row][:width]
            self.inks[y + row][x : x + width] = other.inks[row][:width]
            self.papers[y + row][x : x + width] = other.papers[row][:width]
        for box, action in other.targets:
            self.targets.append((Box(box.x + x, box.y + y, box.width, box.height), action))

    def link(self, x: int, y: int, parts: Sequence[Inked], action: str) -> int:
        end = self.line(x, y, parts)
        self.targets.append((Box(x, y, end - x, 1), action))
        return end

    def action_at(self, x: int, y: int) -> str | None:
        return next((action for box, action in reversed(self.targets) if box.holds(x, y)), None)


@lru_cache(maxsize=4096)
def _cells(text: str) -> Sequence[str]:
    """One string for each column: a wide character's second is empty."""
    if not text.isprintable():
        text = printable(text)
    if text.isascii():
        return text
    cells: list[str] = []
    for character in text:
        if size := cell_len(character):
            cells += [character, ""][:size]
        elif cells:
            cells[-1] += character
    return tuple(cells)
