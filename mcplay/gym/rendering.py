"""What `render` gives: a board and a few lines about the game, as text or as an RGB picture."""

from typing import NamedTuple

import numpy as np

from mcplay.mdp.panels import Panel

_PAPER, _INK, _PLAYER = (250, 250, 245), (30, 30, 30), (30, 90, 220)
_TILES = {
    ".": (222, 222, 212),
    "S": (170, 200, 240),
    "G": (80, 180, 100),
    "H": (20, 40, 80),
    "C": (200, 70, 60),
    "#": (90, 90, 90),
}
_WIDTH, _LINE, _DOT = 512, 32, 2  # in pixels: a picture, a line of text, and a dot of a letter

# A letter is three dots wide and five high. Each digit is a row, whose three bits are its dots.
_FONT = {
    "A": "25755", "B": "65656", "C": "34443", "D": "65556", "E": "74647", "F": "74644",
    "G": "34553", "H": "55755", "I": "72227", "J": "11152", "K": "55655", "L": "44447",
    "M": "57755", "N": "65555", "O": "25552", "P": "65644", "Q": "25573", "R": "65655",
    "S": "34216", "T": "72222", "U": "55557", "V": "55552", "W": "55775", "X": "55255",
    "Y": "55222", "Z": "71247", "0": "75557", "1": "26227", "2": "71747", "3": "71717",
    "4": "55711", "5": "74717", "6": "74757", "7": "71111", "8": "75757", "9": "75717",
    "-": "00700", "+": "02720", ".": "00002", ",": "00024", ":": "02020", "/": "11244",
    "(": "12221", ")": "42224", "↑": "27222", "→": "21712", "↓": "22272", "←": "24742",
}  # fmt: skip


class Rendered(NamedTuple):
    board: Panel | None
    square: int  # the player's, or -1
    last_step: str
    situation: str


def as_text(scene: Rendered) -> str:
    """The player is @."""
    rows = []
    if scene.board and scene.square >= 0:
        tiles = np.array([list(row) for row in scene.board.tiles])
        tiles.flat[scene.square] = "@"
        rows = ["".join(row) for row in tiles]
    return "".join(f"{line}\n" for line in (*rows, scene.last_step, scene.situation) if line)


def as_picture(scene: Rendered) -> np.ndarray:
    """(height, width, 3) bytes. All of a game's pictures have one size, as a video needs."""
    parts = [_board(scene.board, scene.square)] if scene.board else []
    parts += [_writing(scene.last_step), _writing(scene.situation)]
    width = max(part.shape[1] for part in parts)
    picture = np.full((sum(map(len, parts)), width, 3), _PAPER, np.uint8)
    top = 0
    for part in parts:
        left = (width - part.shape[1]) // 2
        picture[top : top + len(part), left : left + part.shape[1]] = part
        top += len(part)
    return picture


def _board(board: Panel, square: int) -> np.ndarray:
    side = 2 * int(np.clip(_WIDTH // 2 // max(board.cells.shape), 2, 24))  # videos need even sizes
    colours = np.array([[_TILES[tile] for tile in row] for row in board.tiles], np.uint8)
    picture = colours.repeat(side, axis=0).repeat(side, axis=1)
    picture[::side] = picture[:, ::side] = _PAPER

    def pixels_of(square: int) -> np.ndarray:
        row, column = divmod(square, len(board.columns))
        return picture[row * side : (row + 1) * side, column * side : (column + 1) * side]

    for fence in board.fences:
        pixels_of(fence)[:, -2:] = _INK
    if square >= 0:
        down, across = np.indices((side, side)) - side / 2
        pixels_of(square)[np.hypot(down, across) < 0.35 * side] = _PLAYER
    for signed, sign in board.signs.items():
        letter = _dots(sign[0])[:side, :side]
        pixels_of(signed)[: letter.shape[0], : letter.shape[1]][letter] = _INK
    return picture


def _writing(text: str) -> np.ndarray:
    line = np.full((_LINE, _WIDTH, 3), _PAPER, np.uint8)
    dots = _dots(text)[:, :_WIDTH]
    top, left = (_LINE - dots.shape[0]) // 2, (_WIDTH - dots.shape[1]) // 2
    line[top : top + dots.shape[0], left : left + dots.shape[1]][dots] = _INK
    return line


def _dots(text: str) -> np.ndarray:
    """(height, width) where the ink goes. A character that the font lacks is a space."""
    letters = [_FONT.get(character, "00000") for character in text.upper()]
    rows = ["".join(f"{int(letter[row]):04b}" for letter in letters) for row in range(5)]
    dots = np.array([[bit == "1" for bit in row] for row in rows], bool)
    return dots.repeat(_DOT, axis=0).repeat(_DOT, axis=1)
