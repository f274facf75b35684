"""A game's observations through a lens: as Blackjack's tables, as the board, or as a list."""

from collections.abc import Callable, Sequence

import numpy as np

from mcplay.games import layout
from mcplay.games.game import Game
from mcplay.tui.pictures.board import draw_board
from mcplay.tui.pictures.lenses import UNSEEN, Lens
from mcplay.tui.pictures.sheet import Box, Sheet

_LIST_WIDTHS = (-14, 10)
_FIGURE = 9
_CURSOR = "bold background on foreground"


def draw_grid(sheet: Sheet, box: Box, game: Game, lens: Lens, cursor: int | None = None) -> int:
    """Draw a game that has panels, and return how wide its cells came out."""
    if game.board:
        squares = dict(enumerate(draw_board(sheet, box, game.board, bare=True)))
        places = {s: squares[s] for s in game.live.tolist()}
    else:
        places = _draw_tables(sheet, box, layout.panels(game))
    for observation, place in places.items():
        text, ink = lens.cell(observation, place.width)
        if observation == cursor:
            ink = _CURSOR
        elif game.board and (text, ink) == UNSEEN:
            ink = "faint"
        sheet.fill(place, ink)
        sheet.centre(place, [(text[: place.width], ink)])
        sheet.targets.append((place, f"select({observation})"))
    return place.width


def draw_list(
    sheet: Sheet,
    box: Box,
    game: Game,
    lens: Lens,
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
        text, ink = lens.cell(observation, _LIST_WIDTHS[1] - 2)
        cells = [game.describe(observation), text + " ", *figures(observation)]
        sheet.row(box.x, y, cells, widths, _CURSOR if observation == cursor else "")
        if observation != cursor:
            sheet.row(box.x - _LIST_WIDTHS[0], y, cells[1:2], widths[1:], ink)
        sheet.targets.append((Box(box.x, y, box.width, 1), f"select({observation})"))
    return _LIST_WIDTHS[1] - 2


def moved(game: Game, states: np.ndarray, cursor: int | None, down: int, across: int) -> int | None:
    """Where the cursor goes. It starts where play most often does."""
    panels = layout.panels(game)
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


def _draw_tables(sheet: Sheet, box: Box, panels: list[layout.Panel]) -> dict[int, Box]:
    share = box.width // len(panels)
    width = max(min((share - 6) // 10, 7), 1)
    height = max(min((box.height - 1) // 10, width // 2), 1)
    places = {}
    for number, panel in enumerate(panels):
        left = box.x + number * share + (share - 10 * width + 5) // 2
        top = box.y + 1 + max(box.height - 1 - 10 * height, 0) // 2
        sheet.put(left - 5, top - 1, panel.title[:4], "bold")
        for column, label in enumerate(panel.columns):
            label = "T" if width < 3 and label == "10" else label
            sheet.centre(Box(left + column * width, top - 1, width, 1), [(f"{label:<2}", "muted")])
        for row, label in enumerate(panel.rows):
            sheet.centre(Box(left - 3, top + row * height, 2, height), [(f"{label:>2}", "muted")])
            for column, observation in enumerate(panel.cells[row].tolist()):
                places[observation] = Box(left + column * width, top + row * height, width, height)
        if len(panel.rows) < 10:
            sheet.put(left - 3, top + 9 * height, "you down, dealer across", "muted")
    return places
