"""A lesson's page as a column of text, which is drawn on a sheet as tall as it needs."""

from collections.abc import Callable, Mapping, Sequence

from rich.cells import cell_len, chop_cells

from mcplay.lessons.lesson import paragraphs
from mcplay.tui.pictures.sheet import Box, Sheet, clip, wrapped
from mcplay.words import printable

_TERM = 13  # columns; a longer word stands above its meaning


class Column:
    """Blocks one below another, with a blank row between them."""

    def __init__(self, width: int) -> None:
        self.width = max(width, 1)
        self.blocks: list[Sheet] = []
        self.chosen_rows = (0, 0)  # from and to, of the choice that is marked

    @property
    def height(self) -> int:
        return sum(block.height + 1 for block in self.blocks) - 1 if self.blocks else 0

    def draw(self, sheet: Sheet, top: int = 0) -> None:
        """From its row `top` on."""
        y = -top
        for block in self.blocks:
            if -block.height < y < sheet.height:
                sheet.paste(_from_row(block, max(-y, 0)), 0, max(y, 0))
            y += block.height + 1

    def picture(self, height: int, paint: Callable[[Sheet], object]) -> None:
        paint(self._block(height))

    def prose(self, text: str, ink: str = "") -> None:
        for paragraph in paragraphs(text):
            lines = _lines(paragraph, self.width)
            _write(self._block(len(lines)), 0, 0, lines, ink)

    def labelled(self, rows: Sequence[tuple[str, str]], ink: str, indent: int = _TERM) -> None:
        """Labels in `ink`, each with its text beside it, or below it if it is too long."""
        texts = [_lines(text, self.width - indent) for _, text in rows]
        above = [cell_len(label) >= indent for label, _ in rows]
        block, y = self._block(sum(map(len, texts)) + sum(above)), 0
        for (label, _), lines, own_row in zip(rows, texts, above, strict=True):
            block.put(0, y, label, ink)
            y = _write(block, indent, y + own_row, lines)

    def words(self, meanings: Mapping[str, str], indent: int = _TERM) -> None:
        if meanings:
            self.labelled(list(meanings.items()), "bold secondary", indent)

    def choices(self, texts: Sequence[str], chosen: int | None) -> None:
        wrapped_texts = [_lines(text, self.width - 7) for text in texts]
        block, y = self._block(sum(map(len, wrapped_texts))), 0
        top = self.height - block.height
        for index, lines in enumerate(wrapped_texts):
            band = Box(0, y, self.width, len(lines))
            if index == chosen:
                block.fill(band, "on panel")
                block.put(1, y, "▶", "accent")
                self.chosen_rows = top + y, top + y + len(lines)
            block.put(3, y, str(index + 1), "bold accent")
            block.targets.append((band, f"choose({index})"))
            y = _write(block, 6, y, lines, "bold" if index == chosen else "")

    def table(self, rows: Sequence[Sequence[str]]) -> None:
        """The first row names the columns, unless it is blank."""
        header, *body = rows
        if not body:
            return
        widths = [max(map(cell_len, cells)) + 2 for cells in zip(*rows, strict=True)]
        widths[0] = max(min(widths[0], self.width - sum(widths[1:]) - 3), 1)
        shown = rows if any(header) else body
        block = self._block(len(shown))
        block.fill(Box(0, 0, self.width, len(shown)), "on surface")
        block.fill(Box(0, 0, 1, len(shown)), "primary", "▎")
        for y, (label, *cells) in enumerate(shown):
            block.put(2, y, clip(label, widths[0]), "muted")
            block.row(2 + widths[0], y, cells, widths[1:], "bold" if label else "primary")

    def _block(self, height: int) -> Sheet:
        self.blocks.append(Sheet(self.width, height))
        return self.blocks[-1]


def _lines(text: str, width: int) -> list[str]:
    """`wrapped` counts characters, and some scripts take two columns for each."""
    lines = wrapped(printable(text), width) or [""]
    return [part for line in lines for part in chop_cells(line, max(width, 2)) or [""]]


def _write(sheet: Sheet, x: int, y: int, lines: Sequence[str], ink: str = "") -> int:
    for row, line in enumerate(lines, y):
        sheet.put(x, row, line, ink)
    return y + len(lines)


def _from_row(sheet: Sheet, top: int) -> Sheet:
    rest = Sheet(sheet.width, sheet.height - top)
    rest.text, rest.inks, rest.papers = sheet.text[top:], sheet.inks[top:], sheet.papers[top:]
    rest.targets = [(box._replace(y=box.y - top), action) for box, action in sheet.targets]
    return rest
