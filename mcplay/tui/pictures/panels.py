"""Tables with labelled rows and columns, side by side."""

from collections.abc import Sequence

from mcplay.games.panels import Panel
from mcplay.tui.pictures.sheet import Box, Sheet


def draw_panels(sheet: Sheet, box: Box, panels: Sequence[Panel]) -> dict[int, Box]:
    """Draw their labels, and return the place of each observation's cell."""
    share = box.width // len(panels)
    rows, columns = max(len(p.rows) for p in panels), max(len(p.columns) for p in panels)
    width = max(min((share - 6) // columns, 7), 1)
    height = max(min((box.height - 1) // rows, width // 2), 1)
    places = {}
    for number, panel in enumerate(panels):
        left = box.x + number * share + (share - columns * width + 5) // 2
        top = box.y + 1 + max(box.height - 1 - rows * height, 0) // 2
        sheet.put(left - 5, top - 1, panel.title[:4], "bold")
        for column, label in enumerate(panel.columns):
            label = "T" if width < 3 and label == "10" else label
            sheet.centre(Box(left + column * width, top - 1, width, 1), [(f"{label:<2}", "muted")])
        for row, label in enumerate(panel.rows):
            sheet.centre(Box(left - 3, top + row * height, 2, height), [(f"{label:>2}", "muted")])
            for column, observation in enumerate(panel.cells[row].tolist()):
                places[observation] = Box(left + column * width, top + row * height, width, height)
        if len(panel.rows) < rows:
            sheet.put(
                left - 3,
                top + (rows - 1) * height,
                f"{panel.down} down, {panel.across} across",
                "muted",
            )
    return places
