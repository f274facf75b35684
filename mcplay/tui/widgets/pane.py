"""A canvas with a frame, whose first row lies on the frame's top edge."""

import re
from collections.abc import Callable

from mcplay.tui.pictures.sheet import Box, Sheet
from mcplay.tui.widgets.canvas import Canvas

ROOM_FOR_FRAMES = (100, 30)
"""In a smaller terminal a pane keeps only its top edge, which costs no room."""

_GAP = re.compile(r"^ +$|^ +(?= \S)|(?<=\S ) {2,}(?= \S)|(?<=\S ) +$")


class Pane(Canvas):
    def __init__(self, paint: Callable[[Sheet], None], id: str, title: str = "") -> None:
        """A `title` goes on a whole frame's edge, and `paint` then gets the rows below it."""
        super().__init__(self._paint_framed, id)
        self._paint_inside, self._title = paint, title

    @property
    def framed(self) -> bool:
        width, height = self.app.size
        return width >= ROOM_FOR_FRAMES[0] and height >= ROOM_FOR_FRAMES[1]

    def _paint_framed(self, sheet: Sheet) -> None:
        title = self._title if self.framed else ""
        margin, top = 1 + self.framed, int(bool(title))
        inside = Sheet(max(sheet.width - 2 * margin, 0), max(sheet.height - self.framed - top, 0))
        if inside.width and inside.height:
            self._paint_inside(inside)
        sheet.paste(inside, margin, top)
        sheet.put(margin, 0, title, "bold primary")

        edge = "".join(
            " " if cell == " " and not paper else "x"
            for cell, paper in zip(sheet.text[0], sheet.papers[0], strict=True)
        )
        for gap in re.finditer(_GAP, edge):
            sheet.put(gap.start(), 0, "─" * len(gap[0]), "faint")
        if self.framed:
            right, bottom = sheet.width - 1, sheet.height - 1
            for x in (0, right):
                sheet.fill(Box(x, 1, 1, bottom), "faint", "│")
            sheet.put(0, 0, "╭", "faint")
            sheet.put(right, 0, "╮", "faint")
            sheet.put(0, bottom, "╰" + "─" * (right - 1) + "╯", "faint")
