"""The map in the editor: the part that is in view, the way across it, and the mouse on it."""

import itertools

from textual import events
from textual.message import Message

from mcplay.games.maps import editing
from mcplay.games.maps.editing import Square
from mcplay.mdp.panels import Panel
from mcplay.reports.best_way import BestWay
from mcplay.tui.editor.drawing import Drawing
from mcplay.tui.pictures.board import Board, board_on, within_numbers
from mcplay.tui.pictures.sheet import Box, Sheet
from mcplay.tui.views.board import ON_PATH
from mcplay.tui.widgets.canvas import Canvas

_RIGHT_BUTTON = 3


class MapCanvas(Canvas):
    class Touched(Message):
        """The mouse was pressed on a square or, if `dragged`, has come to it while held."""

        def __init__(self, square: Square, dragged: bool, erasing: bool) -> None:
            super().__init__()
            self.square, self.dragged, self.erasing = square, dragged, erasing

    class Scrolled(Message):
        """Another part of the map has come into view."""

    def __init__(self, drawing: Drawing) -> None:
        super().__init__(self._paint_map, "board")
        self._drawing = drawing
        self.in_view = Box(0, 0, 0, 0)  # in squares
        self._corner, self._square_size = (0, 0), (1, 1)  # on the sheet
        self._button = 0  # that is held down

    def on_mouse_down(self, event: events.MouseDown) -> None:
        row, column = self._square_under(event)
        if self.in_view.holds(column, row):
            self._button = event.button
            self.capture_mouse()
            self.post_message(self.Touched((row, column), False, event.button == _RIGHT_BUTTON))

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if self._button and not event.button:  # it was let go outside the terminal
            self.on_mouse_up()
        elif self._button:
            square = self._square_under(event)
            self.post_message(self.Touched(square, True, self._button == _RIGHT_BUTTON))

    def on_mouse_up(self) -> None:
        self._button = 0
        self.release_mouse()

    def _square_under(self, event: events.MouseEvent) -> Square:
        x, y = event.screen_offset - self.content_region.offset - self._corner
        wide, high = self._square_size
        return self.in_view.y + y // high, self.in_view.x + x // wide

    def _paint_map(self, sheet: Sheet) -> None:
        world, way = self._drawing.world, self._drawing.latest_way
        columns, wind = world.shape[1], tuple(editing.rules_of(world).get("wind", ()))
        panel = Panel.board(world.rows, wind=wind)
        middle = self._middle(within_numbers(sheet.box, panel), bool(wind))
        with board_on(sheet, sheet.box, panel, middle) as board:
            if way and way.world.shape == world.shape:
                self._draw_way(board, way)
            row, column = self._drawing.cursor
            _draw_cursor(board, board.squares.get(row * columns + column))
        (row, column), (wide, high) = divmod(min(board.squares), columns), board.size
        width, height = board.sheet.width // wide, (board.sheet.height - bool(wind)) // high
        before, self.in_view = self.in_view, Box(column, row, width, height)
        self._corner, self._square_size = board.corner, board.size
        if self.in_view != before:
            self.post_message(self.Scrolled())

    def _middle(self, box: Box, windy: bool) -> int:
        """The view moves only when the cursor would leave it, so it is still under the mouse."""
        room = max(box.height - windy, 1), max(box.width // 2, 1)
        middle = []
        for first, count, at, size in zip(
            (self.in_view.y, self.in_view.x),
            room,
            self._drawing.cursor,
            self._drawing.world.shape,
            strict=True,
        ):
            middle.append(min(min(max(first, at - count + 1), at) + count // 2, size - 1))
        return middle[0] * self._drawing.world.shape[1] + middle[1]

    def _draw_way(self, board: Board, way: BestWay) -> None:
        tiles, all_arrows = "".join(self._drawing.world.rows), not (way.arrives or way.of_agent)
        for square in board.squares:
            if tiles[square] != ".":
                continue
            if square in way.stops:
                ink = "bold on warm" if way.of_agent and square in way.bumps else "bold on cool"
                board.put(square, ON_PATH.get(way.arrows.get(square, ""), "•"), ink)
            elif square in way.passed:
                board.put(square, "", "on cool")
            elif all_arrows and square in way.arrows:
                board.put(square, way.arrows[square], "muted")


def _draw_cursor(board: Board, box: Box | None) -> None:
    """It leaves the square's own colour to be seen."""
    if box is None:
        return
    if box.width < 3:
        letter = board.sheet.text[box.y][box.x + box.width - 1]
        board.sheet.put(box.x, box.y, "[" + ("]" if letter == " " else letter), "bold reverse")
    elif box.height < 2:
        board.sheet.put(box.x, box.y, "[", "bold accent")
        board.sheet.put(box.x + box.width - 1, box.y, "]", "bold accent")
    else:
        right, bottom = box.x + box.width - 1, box.y + box.height - 1
        for (x, y), corner in zip(
            itertools.product((box.x, right), (box.y, bottom)), "┏┗┓┛", strict=True
        ):
            if not board.sheet.text[y][x].isalpha():
                board.sheet.put(x, y, corner, "bold accent")
