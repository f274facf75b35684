"""A cell for each of a game's observations, and the cursor among them."""

import numpy as np

from mcplay.mdp.game import Game
from mcplay.mdp.panels import Slices
from mcplay.tui.pictures.sheet import Box, Sheet
from mcplay.tui.views import view_of
from mcplay.tui.views.plain import CellStyle, Looking


def draw_grid(
    sheet: Sheet, box: Box, game: Game, style: CellStyle, looking: Looking | None = None
) -> int:
    """Draw a game that has panels, and return how wide its cells came out."""
    return view_of(game).draw_cells(sheet, box, style, looking or Looking())


def moved(game: Game, states: np.ndarray, looking: Looking, down: int, across: int) -> int | None:
    """Where the cursor goes. It starts where play most often does."""
    cursor, panels = looking.cursor, view_of(game).panels_shown(looking)
    if not panels:
        if not len(states):
            return None
        at = 0 if cursor is None else int(np.searchsorted(states, cursor)) + down + 10 * across
        return int(states[min(max(at, 0), len(states) - 1)])
    rows = max(len(panel.rows) for panel in panels)
    cells = np.hstack([_padded(panel.cells, rows) for panel in panels])
    live = np.isin(cells, game.live)
    if cursor is None:
        start = game.table.observed[game.table.start.argmax()] if game.table else -2
        return int(start) if start in cells else next(iter(cells[live].tolist()), None)
    row, column = np.argwhere(cells == cursor)[0].tolist()
    while True:
        row, column = row + down, column + across
        if not (0 <= row < rows and 0 <= column < cells.shape[1]):
            return cursor
        if live[row, column]:
            return int(cells[row, column])


def turned(game: Game, looking: Looking, by: int) -> Looking:
    """The next slice in which play can be, with the cursor on the same square if there is one.

    Without a cursor, the view's own choice lies between the last slice and the first.
    """
    slices = game.panels
    assert isinstance(slices, Slices)
    if looking.cursor is not None:
        index, square = slices.locate(looking.cursor)
        there = slices.cells.reshape(len(slices), -1)[:, square]
        order = there[np.isin(there, game.live)].tolist()
        cursor = order[(order.index(there[index]) + by) % len(order)]
        return Looking(cursor, int(slices.locate(cursor)[0]))
    order = [None, *np.unique(slices.locate(game.live)[0]).tolist()]
    return Looking(None, order[(order.index(looking.slice) + by) % len(order)])


def _padded(cells: np.ndarray, rows: int) -> np.ndarray:
    return np.pad(cells, ((0, rows - len(cells)), (0, 0)), constant_values=-1)
