"""A cell for each of a game's observations: in its panels, or in a list."""

from collections.abc import Callable, Sequence

import numpy as np

from mcplay.games.game import Game
from mcplay.tui.pictures.sheet import Box, Sheet
from mcplay.tui.views import view_of
from mcplay.tui.views.cell_styles import UNSEEN, CellStyle

_LIST_WIDTHS = (-14, 10)
_FIGURE = 9
_CURSOR = "bold background on foreground"


def draw_grid(
    sheet: Sheet, box: Box, game: Game, style: CellStyle, cursor: int | None = None
) -> int:
    """Draw a game that has panels, and return how wide its cells came out."""
    view = view_of(game)
    for observation, place in view.place_cells(sheet, box).items():
        text, ink = style.cell(observation, place.width)
        if observation == cursor:
            ink = _CURSOR
        elif (text, ink) == UNSEEN:
            text, ink = view.UNVISITED
        sheet.fill(place, ink)
        sheet.centre(place, [(text[: place.width], ink)])
        sheet.targets.append((place, f"select({observation})"))
    return place.width


def draw_list(
    sheet: Sheet,
    box: Box,
    game: Game,
    style: CellStyle,
    cursor: int | None,
    states: np.ndarray,
    columns: Sequence[str],
    figures: Callable[[int], Sequence[str]],
) -> int:
    """A row for each of `states` around the cursor, with `figures` under `columns`."""
    rows = max(box.height - 1, 1)
    at = int(np.searchsorted(states, cursor or 0))
    first = max(min(at - rows // 2, len(states) - rows), 0)
    fitting = max((box.width - sum(map(abs, _LIST_WIDTHS))) // _FIGURE, 0)
    widths = [*_LIST_WIDTHS, *[_FIGURE] * min(len(columns), fitting)]
    sheet.row(box.x, box.y, ["", "", *columns], widths, "muted")
    shown = f"{first + 1:,}-{min(first + rows, len(states)):,} of {len(states):,}"
    sheet.put(box.x, box.y, shown if len(states) else "", "muted")
    for y, observation in enumerate(states[first : first + rows].tolist(), box.y + 1):
        text, ink = style.cell(observation, _LIST_WIDTHS[1] - 2)
        cells = [game.describe(observation), text + " ", *figures(observation)]
        sheet.row(box.x, y, cells, widths, _CURSOR if observation == cursor else "")
        if observation != cursor:
            sheet.row(box.x - _LIST_WIDTHS[0], y, cells[1:2], widths[1:], ink)
        sheet.targets.append((Box(box.x, y, box.width, 1), f"select({observation})"))
    return _LIST_WIDTHS[1] - 2


def moved(game: Game, states: np.ndarray, cursor: int | None, down: int, across: int) -> int | None:
    """Where the cursor goes. It starts where play most often does."""
    panels = game.panels
    if not panels:
        if not len(states):
            return None
        at = 0 if cursor is None else int(np.searchsorted(states, cursor)) + down + 10 * across
        return int(states[min(max(at, 0), len(states) - 1)])
    if cursor is None:
        table = game.require_table("A grid")
        return int(table.observed[table.start.argmax()])
    cells = np.hstack([_padded(panel.cells, len(panels[-1].rows)) for panel in panels])
    row, column = np.argwhere(cells == cursor)[0].tolist()
    while 0 <= (row := row + down) < len(cells) and 0 <= (column := column + across) < len(
        cells[0]
    ):
        if cells[row, column] in game.live:
            return int(cells[row, column])
    return cursor


def _padded(cells: np.ndarray, rows: int) -> np.ndarray:
    return np.pad(cells, ((0, rows - len(cells)), (0, 0)), constant_values=-1)
