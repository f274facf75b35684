"""A board of squares, as large as fits."""

import contextlib
from collections.abc import Iterator, Mapping
from functools import lru_cache

from rich.cells import cell_len

from mcplay.mdp.panels import PASSENGER, Panel
from mcplay.tui.pictures.sheet import Box, Inked, Sheet, window

_LARGEST = (15, 6)  # of one square
_SEEN_FROM_AFAR = ("accent", "primary", "error")  # inks that show even where letters cannot
_PAPERS = {
    "#": "faint",
    "G": "ground/success/0.35",
    "S": "ground/accent/0.2",
    "C": "chasm",
    "H": "chasm",
}
_TINTS = {
    "red": "ground/card-red/0.55",
    "green": "ground/success/0.35",
    "yellow": "warm/success/0.2",
    "blue": "cool",
}
# What a shrunk board keeps even where many squares share a dot, the most needed last.
_KEPT = {
    _PAPERS["S"]: "ground/accent/0.5",
    _PAPERS["G"]: _PAPERS["G"],
    "primary": "primary",
    "accent": "accent",
}


class Board:
    """The squares that are in view, on a sheet of their own.

    A board that is too large is shown around its `focus`. With no focus it is shown whole but
    `shrunk`: each square is then a dot of colour, with no room for a letter.
    """

    def __init__(self, panel: Panel, room: Box, focus: int | None) -> None:
        self.panel, (rows, columns) = panel, panel.cells.shape
        self.corner = (room.x, room.y)  # where `board_on` puts it, once it has
        height = room.height - bool(panel.wind)
        fitting = _fitting(panel, room, focus)
        self.shrunk, self.size = fitting is None and focus is None, fitting or (2, 1)
        if self.shrunk:
            self.size, down, across = (1, 1), range(rows), range(columns)
        else:
            row, column = divmod(focus or 0, columns)
            down = window(rows, height // self.size[1], row)
            across = window(columns, room.width // self.size[0], column)
        self._down, self._across = down, across
        wide, high = self.size
        self.squares = _places(down, across, columns, self.size)
        windy = bool(panel.wind) and not self.shrunk
        self.sheet = Sheet(len(across) * wide, len(down) * high + windy)
        for x, column in enumerate(across if windy else ()):
            gusts = panel.wind[column]
            text = "↑" * gusts if gusts < wide else f"{gusts}"
            self.sheet.centre(Box(x * wide, len(down) * high, wide, 1), [(text, "secondary")])

    def put(self, square: int, text: str, ink: str) -> None:
        """Write in the middle of a square, if it is in view. An ink's paper fills the square."""
        if box := self.squares.get(square):
            if "on " in ink:
                self.sheet.paste(_filled(self.size, text, ink), box.x, box.y)
            else:
                across, down, fitted = _centred(self.size, text)
                self.sheet.put(box.x + across, box.y + down, fitted, ink)

    def link(self, square: int, action: str) -> None:
        if box := self.squares.get(square):
            self.sheet.targets.append((box, action))

    def draw_ground(self, labels: bool) -> None:
        """A row at a time, as a large board has thousands of squares and few kinds of them."""
        sheet, high, chequered = self.sheet, self.size[1], not self.shrunk
        for place, row in enumerate(self._down):
            tiles = self.panel.tiles[row]
            squares = [
                _ground(self.size, tiles[column], chequered and (row + column) % 2 == 1, labels)
                for column in self._across
            ]
            for line, y in enumerate(range(place * high, (place + 1) * high)):
                sheet.text[y] = [cell for square in squares for cell in square.text[line]]
                sheet.inks[y] = [cell for square in squares for cell in square.inks[line]]
                sheet.papers[y] = [cell for square in squares for cell in square.papers[line]]
        for square, colour in self.panel.tints.items():
            self.put(square, "", f"on {_TINTS[colour]}")

    def draw_signs_and_fences(self) -> None:
        for square, sign in self.panel.signs.items():
            if (box := self.squares.get(square)) and (box.height > 1 or box.width > 2):
                y, room = box.y + box.height - 1, box.width - 1 if box.height > 1 else 1
                while len(sign) > room and " " in sign:  # it goes beside what the square holds
                    sign = PASSENGER if sign.endswith(PASSENGER) else sign.rpartition(" ")[0]
                covered = self.sheet.papers[y][box.x] in _SEEN_FROM_AFAR  # by a walker
                if box.height > 1 or not covered:
                    self.sheet.put(box.x, y, sign, "bold background" if covered else "bold")
        for square in self.panel.fences:
            if box := self.squares.get(square):
                self.sheet.fill(Box(box.x + box.width - 1, box.y, 1, box.height), "foreground", "▐")


@lru_cache(maxsize=8)
def _places(down: range, across: range, columns: int, size: tuple[int, int]) -> Mapping[int, Box]:
    """Of the squares in those rows and columns."""
    wide, high = size
    return {
        row * columns + column: Box(x * wide, y * high, wide, high)
        for y, row in enumerate(down)
        for x, column in enumerate(across)
    }


@lru_cache(maxsize=4096)
def _centred(size: tuple[int, int], text: str) -> tuple[int, int, str]:
    """Where in a square the text begins, and as much of it as fits."""
    wide, high = size
    return (wide - cell_len(text[:wide]) + 1) // 2, (high - 1) // 2, text[:wide]


@lru_cache(maxsize=256)
def _ground(size: tuple[int, int], tile: str, odd: bool, labels: bool) -> Sheet:
    square, (wide, high) = Sheet(*size), size
    paper = _PAPERS.get(tile, "ground-odd" if odd else "ground")
    if tile in "CH":
        square.fill(square.box, f"chasm/error/0.35 on {paper}", "╱" if tile == "C" else "○")
    else:
        square.fill(square.box, f"on {paper}")
    if tile == "G":
        square.centre(square.box, [("GOAL" if wide >= 4 else "G", "bold")])
    elif tile == "S" and labels:
        square.centre(Box(0, high - 1, wide, 1), [("start" if wide >= 5 else "S", "muted")])
    return square


@lru_cache(maxsize=4096)
def _filled(size: tuple[int, int], text: str, ink: str) -> Sheet:
    square = Sheet(*size)
    square.fill(square.box, ink)
    square.centre(square.box, [(text[: square.width], ink)])
    return square


def tile_sample(tile: str) -> Inked:
    """A square as it looks on a board, two columns wide."""
    sign = {"C": "╱╱", "H": "○○", "S": " S", "G": " G"}.get(tile, "  ")
    return sign, f"{'error' if tile in 'CH' else 'bold'} on {_PAPERS.get(tile, 'ground-odd')}"


@contextlib.contextmanager
def board_on(
    sheet: Sheet,
    box: Box,
    panel: Panel,
    focus: int | None = None,
    labels: bool = True,
    numbers: bool = False,
) -> Iterator[Board]:
    """A board to draw on, which then appears in the middle of the box.

    With `labels`, it names its start and numbers its rows and columns. With only `numbers`, it
    numbers them if its squares can still be read.
    """
    inner = within_numbers(box, panel)
    size, within = _fitting(panel, box, focus), _fitting(panel, inner, focus)
    spare = within[0] >= min(size[0], 2) if size and within else not size and focus is not None
    numbered = labels or (numbers and spare)
    box = inner if numbered else box
    board = Board(panel, box, focus)
    board.draw_ground(labels)
    yield board
    board.draw_signs_and_fences()
    picture = _shrunk(board.sheet, box) if board.shrunk else board.sheet
    x, y = (box.width - picture.width) // 2, (box.height - picture.height) // 2
    board.corner = box.x + x, box.y + y
    sheet.paste(picture, *board.corner)
    if numbered and not board.shrunk:
        _draw_numbers(sheet, board, *board.corner)


def within_numbers(box: Box, panel: Panel) -> Box:
    """What is left of a box beside the numbers by which the coach names a square."""
    margin = len(panel.rows[-1]) + 1
    return Box(box.x + margin, box.y + 1, box.width - margin, box.height - 1)


def _draw_numbers(sheet: Sheet, board: Board, left: int, top: int) -> None:
    """Of the rows, and of as many columns as can stand apart."""
    columns = len(board.panel.columns)
    every = 1 if len(str(columns - 1)) < board.size[0] else 5
    for square, box in board.squares.items():
        if box.x and box.y:
            continue
        row, column = divmod(square, columns)
        if box.x == 0:
            y = top + box.y + (box.height - 1) // 2
            sheet.put(left - len(str(row)) - 1, y, str(row), "muted")
        if box.y == 0 and column % every == 0:
            sheet.centre(Box(left + box.x, top - 1, box.width, 1), [(str(column), "muted")])


def _fitting(panel: Panel, room: Box, focus: int | None) -> tuple[int, int] | None:
    """A square's size, if the whole board fits. Twice as wide as high looks square."""
    rows, columns = panel.cells.shape
    wide, high = min(room.width // columns, _LARGEST[0]), (room.height - bool(panel.wind)) // rows
    if high < 1 or wide < (1 if focus is None else 2):
        return None
    high = max(min(high, _LARGEST[1], wide // 2 + (wide in (3, 4))), 1)
    return min(wide, 4 * high if high > 1 else 3), high


def _shrunk(full: Sheet, box: Box) -> Sheet:
    """Each character of `full` as half a character's colour, scaled to fit the box."""
    scale = max(min(box.width / full.width, 2 * box.height / full.height), 1e-3)
    scale = int(scale) if scale >= 1 else scale
    small = Sheet(int(full.width * scale), min(int(full.height * scale + 1) // 2, box.height))

    kept = {}
    for wanted, shown_as in _KEPT.items():
        for row, papers in enumerate(full.papers):
            y = min(int(row * scale), 2 * small.height - 1)
            for column, paper in enumerate(papers if wanted in papers else ()):
                if paper == wanted:
                    kept[min(int(column * scale), small.width - 1), y] = shown_as

    def colour(x: int, y: int) -> str:
        column, row = int(x / scale), int(y / scale)
        if scale < 1 and (x, y) in kept:  # or a thin line would fall between two dots
            return kept[x, y]
        if row >= full.height:
            return "background"
        ink, paper = full.inks[row][column].split()[-1:], full.papers[row][column]
        stands_out = full.text[row][column] != " " and ink and ink[0] in _SEEN_FROM_AFAR
        return ink[0] if stands_out else _KEPT.get(paper, paper)

    for y in range(small.height):
        small.text[y] = ["▀"] * small.width
        small.inks[y] = [colour(x, 2 * y) for x in range(small.width)]
        small.papers[y] = [colour(x, 2 * y + 1) for x in range(small.width)]
    for (x, y, _, _), action in full.targets:
        side = max(int(scale), 1)
        small.targets.append(
            (Box(int(x * scale), int(y * scale) // 2, side, -(-side // 2)), action)
        )
    return small
