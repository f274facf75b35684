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
    share = box.width // len(panels)
    rows, columns = max(len(p.rows) for p in panels), max(len(p.columns) for p in panels)
    margin = max(len(label) for panel in panels for label in (*panel.rows, _corner(panel))) + 1
    width = min(max((share - margin - 1) // columns, 2), _WIDEST_CELL)
    if focus is not None and width < least_width:
        panels, share = [panel for panel in panels if focus in panel.cells], box.width
        width = min(max((share - margin - 1) // columns, least_width), _WIDEST_CELL)
    height = max(min((box.height - 1) // rows, width // 2), 1)
    places = {}
    for number, panel in enumerate(panels):
        found = np.argwhere(panel.cells == focus).tolist() or [[0, 0]]
        down = window(len(panel.rows), (box.height - 1) // height, found[0][0])
        across = window(len(panel.columns), (share - margin) // width, found[0][1])
        left = box.x + number * share + (share - len(across) * width + margin) // 2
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


def _corner(panel: Panel) -> str:
    """A panel among several is named by its title's first word, and a lone one by its axes."""
    word = panel.title.partition(",")[0]
    return word if word.isalpha() else f"{panel.down}↓ {panel.across}→"


def _draw_column_labels(sheet: Sheet, first: Box, labels: Sequence[str]) -> None:
    """As many as can stand apart. Among single letters, ten is T."""
    if first.width < 3 and all(len(label) == 1 or label == "10" for label in labels):
        labels = ["T" if label == "10" else label for label in labels]
    every = -(-(max(map(len, labels)) + 1) // first.width)
    for x in range(0, len(labels), every):
        sheet.centre(first._replace(x=first.x + x * first.width), [(f"{labels[x]:<2}", "muted")])
