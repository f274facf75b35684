"""Tables with labelled rows and columns, side by side."""

from collections.abc import Sequence

import numpy as np

from mcplay.mdp.panels import Panel
from mcplay.tui.pictures.sheet import Box, Sheet
from mcplay.tui.pictures.windows import window

_WIDEST_CELL = 7


def draw_panels(
    sheet: Sheet, box: Box, panels: Sequence[Panel], focus: int | None, least_width: int = 2
) -> dict[int, Box]:
    """Draw their labels, and return the place of each observation's cell.

    A panel that is too large is shown around the observation `focus`. So are panels whose
    cells would be narrower than `least_width`.
    """
    rows, columns = max(len(p.rows) for p in panels), max(len(p.columns) for p in panels)

    def cell_width(least: int) -> int:
        room = box.width - sum(_margin(panel) + 1 for panel in panels)
        return min(max(room // (len(panels) * columns), least), _WIDEST_CELL)

    width = cell_width(2)
    if focus is not None and width < least_width:
        panels = [panel for panel in panels if focus in panel.cells]
        width = cell_width(least_width)
    share, spare = divmod(box.width - sum(map(_margin, panels)), len(panels))  # for their cells
    height = max(min((box.height - 1) // rows, width // 2), 1)
    places, edge = {}, box.x
    for number, panel in enumerate(panels):
        margin = _margin(panel)
        found = np.argwhere(panel.cells == focus).tolist() or [[0, 0]]
        down = window(len(panel.rows), (box.height - 1) // height, found[0][0])
        across = window(len(panel.columns), share // width, found[0][1])
        left = edge + margin + (share - len(across) * width) // 2
        edge += margin + share + (number < spare)
        top = box.y + 1 + max(box.height - 1 - rows * height, 0) // 2
        sheet.put(left - margin, top - 1, _corner(panel), "bold")
        _draw_column_labels(sheet, Box(left, top - 1, width, 1), [panel.columns[c] for c in across])
        for y, row in enumerate(down):
            label = Box(left - margin, top + y * height, margin - 1, height)
            sheet.centre(label, [(panel.rows[row].rjust(label.width), "muted")])
            for x, column in enumerate(across):
                place = Box(left + x * width, top + y * height, width, height)
                places[int(panel.cells[row, column])] = place
        if len(panel.rows) < rows:
            key = f"{panel.down} ↓, {panel.across} →"
            sheet.put(left - 3, top + (rows - 1) * height, key, "muted")
    return places


def _margin(panel: Panel) -> int:
    return max(len(label) for label in (*panel.rows, _corner(panel))) + 1


def _corner(panel: Panel) -> str:
    """A panel among several is named by its title's first word, and a lone one by its axes."""
    word = panel.title.partition(",")[0]
    return word if word.isalpha() else f"{panel.down}↓ {panel.across}→"


def _draw_column_labels(sheet: Sheet, first: Box, labels: Sequence[str]) -> None:
    """As many as can stand apart. One may move to the right within its column, as A does by 10."""
    free = first.x
    for column, label in enumerate(labels):
        left = first.x + column * first.width
        x = max(left + (first.width - max(len(label), 2) + 1) // 2, left, free)
        if x + len(label) <= left + max(first.width, len(label)):
            free = sheet.put(x, first.y, label, "muted") + 1
