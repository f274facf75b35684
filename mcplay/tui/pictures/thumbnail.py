"""A whole board in little room, two squares to a character. Its cost is that of the room alone."""

from collections.abc import Sequence

from mcplay.tui.pictures.sheet import Box, Sheet

_COLOURS = {
    ".": "ground-odd",
    "#": "faint",
    "S": "accent",
    "G": "success",
    "C": "chasm/error/0.35",
    "H": "chasm/error/0.35",
}
_RARE = "GS"  # these show even where many squares share a dot


def draw_thumbnail(sheet: Sheet, box: Box, tiles: Sequence[str], lit: Box | None = None) -> None:
    """`lit` is a part of the board, in squares, that is to stand out."""
    rows, columns = len(tiles), len(tiles[0])
    scale = min(box.width / columns, 2 * box.height / rows)
    if scale <= 0:
        return
    scale = int(scale) if scale >= 1 else scale
    width, height = max(int(columns * scale), 1), max(int(rows * scale), 1)

    def covered(dot: int, dots: int, squares: int) -> slice:
        first = dot * squares // dots
        return slice(first, max((dot + 1) * squares // dots, first + 1))

    def colour(x: int, y: int) -> str:
        down, across = covered(y, height, rows), covered(x, width, columns)
        letters = "".join(row[across] for row in tiles[down])
        letter = next((rare for rare in _RARE if rare in letters), letters[0])
        if letter == "." and lit and lit.holds(across.start, down.start):
            return "ground-odd/accent/0.3"
        return _COLOURS[letter]

    left, top = box.x + (box.width - width) // 2, box.y + (box.height - (height + 1) // 2) // 2
    for y in range(0, height, 2):
        for x in range(width):
            below = f" on {colour(x, y + 1)}" if y + 1 < height else ""
            sheet.put(left + x, top + y // 2, "▀", colour(x, y) + below)
