"""A grid world's board, and walkers on it."""

from collections.abc import Sequence
from typing import NamedTuple

from mcplay.games.panels import TILES
from mcplay.games.playthrough import Move
from mcplay.games.table import END, Event
from mcplay.tui.pictures.sheet import Box, Part, Sheet

_LARGEST = (13, 6)  # of one square


class Walker(NamedTuple):
    sign: str
    name: str
    ink: str
    trail: str  # its marks for a step up, right, down and left
    start: int
    moves: Sequence[Move]

    @property
    def square(self) -> int:
        if not self.moves:
            return self.start
        last = self.moves[-1]
        return last.place if last.following == END else last.following

    @classmethod
    def person(cls, start: int, moves: Sequence[Move]) -> "Walker":
        return cls("●", "you", "accent", "↑→↓←", start, moves)

    @classmethod
    def agent(cls, start: int, moves: Sequence[Move]) -> "Walker":
        return cls("◆", "AI", "primary", "△▷▽◁", start, moves)


def draw_board(sheet: Sheet, box: Box, board: Sequence[str], bare: bool = False) -> list[Box]:
    """Draw the board as large as fits, and return each square's place.

    A `bare` one leaves the start unlabelled, to make room for a figure there.
    """
    rows, columns = len(board), len(board[0])
    width = max(min(box.width // columns, _LARGEST[0]), 1)
    height = max(min(box.height // rows, _LARGEST[1], width // 2 + (width in (3, 4))), 1)
    width = min(width, 3 * height + 1)
    left = box.x + (box.width - width * columns) // 2
    top = box.y + max(box.height - height * rows, 0) // 2
    squares = []
    for number, tile in enumerate("".join(board)):
        row, column = divmod(number, columns)
        square = Box(left + column * width, top + row * height, width, height)
        squares.append(square)
        if tile in "CH":
            sheet.fill(square, "chasm/error/0.35 on chasm", "╱")
        elif tile == "#":
            sheet.fill(square, "on faint")
        elif tile == "G":
            sheet.fill(square, "on ground/success/0.35")
            sheet.centre(square, [("GOAL" if width >= 4 else "G", "bold")])
        else:
            sheet.fill(square, "on ground-odd" if (row + column) % 2 else "on ground")
            if tile == "S" and height > 1 and not bare:
                foot = Box(square.x, square.y + height - 1, width, 1)
                sheet.centre(foot, [("start" if width >= 5 else "S", "muted")])
    return squares


def draw_walkers(sheet: Sheet, squares: list[Box], walkers: Sequence[Walker]) -> None:
    """Each walker has its own lane within a square, so that two never hide each other."""
    for lane, walker in enumerate(walkers):
        lanes = [_lane(square, lane, len(walkers)) for square in squares]
        for move in walker.moves:
            here, there = squares[move.observation], squares[move.place]
            if here != there:
                way = (there.y < here.y, there.x > here.x, there.y > here.y, True).index(True)
                sheet.centre(lanes[move.observation], [(walker.trail[way], walker.ink)])
            if Event.FELL in move.event:
                fresh = move is walker.moves[-1]
                ink = "bold background on error" if fresh else f"bold {walker.ink}"
                sheet.centre(lanes[move.place], [(" × ", ink)])
        place = lanes[walker.square]
        label = f"{walker.sign} {walker.name}" if place.width > 5 else walker.sign
        sheet.fill(place, f"on {walker.ink}")
        sheet.centre(place, [(label, "bold background")])


def walker_legend(walkers: Sequence[Walker], board: Sequence[str]) -> list[Part]:
    parts = [(f"{w.sign} {w.name} {w.trail[1]} trail   ", w.ink) for w in walkers]
    dangers = " or ".join(TILES[letter] for letter in "CH" if letter in "".join(board))
    return [*parts, (f"╱╱ {dangers}  × fall" if dangers else "", "error")]


def _lane(square: Box, lane: int, lanes: int) -> Box:
    height = max(square.height // lanes, 1)
    return square._replace(y=square.y + min(lane * height, square.height - 1), height=height)
