"""Drawing a map with keys or the mouse, while its best way follows."""

import time
from collections.abc import Callable
from functools import partial
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.message import Message

from mcplay.errors import named
from mcplay.games.maps import editing
from mcplay.games.maps.editing import Square
from mcplay.games.maps.file_format import Map
from mcplay.jobs import Job
from mcplay.reports.best_way import BestWay, best_way, fits, square_in_the_way
from mcplay.runs.q_table import QTable
from mcplay.solver import control
from mcplay.storage.autosave import OpenMap
from mcplay.tui import keys
from mcplay.tui.editor import map_tools
from mcplay.tui.editor.easel import Easel
from mcplay.tui.editor.map_tools import BRUSHES
from mcplay.tui.page import Page
from mcplay.tui.pictures.sheet import Part, Sheet
from mcplay.tui.surface import Bindings
from mcplay.tui.widgets.canvas import Canvas
from mcplay.tui.widgets.pane import Pane

_WAYS = {keys.UP: (-1, 0), keys.DOWN: (1, 0), keys.LEFT: (0, -1), keys.RIGHT: (0, 1)}
_PATIENCE = 0.02  # seconds that a stroke may wait for its best way


class Drawing(Page):
    SCOPED_CSS = False
    CSS = """
    Drawing #easel, Drawing #tools { padding: 0; }
    Drawing #tools { width: 23; }
    Drawing.-wide #tools { width: 36; }
    Drawing #advice { height: 2; }
    """
    BINDINGS: ClassVar[Bindings] = [
        keys.NEXT.does("paint", "Paint this square. Or click, or drag.", label="Paint"),
        keys.DELETE.does("paint('.')", "Or use the right button.", label="Erase", footer=False),
        keys.NUMBERS[0].does("brush(0)", "Each brush has its number.", label="Brush", footer=False),
        *(keys.NUMBERS[n].unlisted(f"brush({n})") for n in range(1, 6)),
        keys.RIGHT.does("move(0, 1)", "With shift, an arrow draws a line.", footer=False),
        *(key.unlisted(f"move{way}") for key, way in _WAYS.items()),
        *(
            key._replace(keys=f"shift+{key.keys}").unlisted(f"move{(*way, True)}")
            for key, way in _WAYS.items()
        ),
        keys.PAGE_DOWN.does("leap(1, 0)", "A screen down. Also PgUp, Home and End.", footer=False),
        keys.PAGE_UP.unlisted("leap(-1, 0)"),
        keys.FIRST.unlisted("leap(0, -1)"),
        keys.LAST.unlisted("leap(0, 1)"),
        keys.UNDO.does("undo", "Take back the last change."),
        keys.REDO.does("redo", "Make that change again.", footer=False),
    ]

    class Solved(Message):
        pass

    def __init__(self, open_map: OpenMap, agent: QTable | None) -> None:
        super().__init__()
        self.open_map = open_map
        self.easel = Easel(open_map.world)
        self.agent, self.brush = agent, "#"
        if agent and fits(agent, self.world):
            self.easel.cursor = square_in_the_way(agent, self.world)
        self._stroke_begun = False  # whether the stroke in hand has changed the map yet
        self._solver: Job[None] | None = None
        self._found: BestWay | None = None  # the solver's latest answer
        self._quick = self._loops_loaded = False

    @property
    def world(self) -> Map:
        return self.open_map.world

    @property
    def way(self) -> BestWay | None:
        """The best way across the map as it stands, once that is known."""
        way = self.easel.way
        return way if way and way.world is self.world else None

    def body(self) -> ComposeResult:
        with Horizontal():
            yield self.easel
            yield Pane(self._paint_tools, "tools")
        yield Canvas(self._paint_advice, "advice")

    def on_mount(self) -> None:
        self.app.after_first_frame(self._follow)

    def why_not(self, action: str) -> str:
        if action == "undo" and not self.open_map.earlier:
            return "There is no change to undo."
        if action == "redo" and not self.open_map.later:
            return "There is no undone change to make again."
        return super().why_not(action)

    def advice(self) -> Part:
        """What to say about a map that has nothing wrong with it."""
        return "Move and press enter to paint. Drag, or hold shift, to draw a line.", "muted"

    def change(self, world: Map) -> None:
        self.open_map.change(world)
        self._stroke_begun = False
        self._show()

    def action_paint(self, letter: str = "") -> None:
        self.change(editing.painted(self.world, [self.easel.cursor], letter or self.brush))

    def action_brush(self, index: int) -> None:
        letters = list(BRUSHES[editing.kind_of(self.world)])
        if index < len(letters):
            self.brush = letters[index]
            self.redraw("tools")
        else:
            self.app.say(f"This map has {len(letters)} brushes.")

    def action_move(self, down: int, across: int, painting: bool = False) -> None:
        row, column = self.easel.cursor
        self._go_to((row + down, column + across), self.brush if painting else "")

    def action_leap(self, down: int, across: int) -> None:
        self.action_move(down * self.easel.in_view.height, across * self.easel.in_view.width)

    def action_undo(self) -> None:
        self.open_map.undo()
        self.change(self.world)

    def action_redo(self) -> None:
        self.open_map.redo()
        self.change(self.world)

    def on_easel_touched(self, touch: Easel.Touched) -> None:
        if not touch.dragged:
            self.easel.cursor, self._stroke_begun = touch.square, False
        if touch.square != self.easel.cursor or not touch.dragged:
            self._go_to(touch.square, "." if touch.erasing else self.brush)

    def on_mouse_scroll_down(self, event: events.MouseEvent) -> None:
        by = 3 if isinstance(event, events.MouseScrollDown) else -3
        row, column = self.easel.cursor
        self._go_to((row, column + by) if event.shift or event.ctrl else (row + by, column), "")

    on_mouse_scroll_up = on_mouse_scroll_down

    def on_drawing_solved(self) -> None:
        shown = self.easel.way
        self._follow()
        if self.easel.way is not shown:
            self.redraw("easel", "advice")

    def _follow(self) -> None:
        """Solve the map as it stands, one job at a time, so that no key waits for long."""
        if self._solver is None or self._solver.finished:
            rows, columns = self.world.shape
            if self._found is None or self._found.world is not self.world:
                patience = _PATIENCE if self._quick else 0  # to draw the way with its stroke
                self._start_solver(partial(self._solve, self.world)).wait(patience)
            elif rows * columns > control.SWEPT_FROM and not self._loops_loaded:
                self._loops_loaded = True  # after the first answer, which should not wait for it
                self._start_solver(control.load)
        self.easel.way = self._found

    def _start_solver(self, work: Callable[[], None]) -> Job[None]:
        self._solver = Job("solver", lambda _: work(), lambda _: self.post_message(self.Solved()))
        return self._solver.start()

    def _solve(self, world: Map) -> None:
        began = time.monotonic()
        try:
            self._found = best_way(world, self.agent)
        except Exception as error:  # the drawing must go on, so that it can be saved
            self._found = BestWay(world, trouble=f"The map could not be solved. {named(error)}.")
        self._quick = time.monotonic() - began < _PATIENCE

    def _go_to(self, square: Square, letter: str) -> None:
        """Move the cursor, and paint the squares on the way with `letter` if there is one."""
        before, square = self.easel.cursor, self._on_the_map(square)
        self.easel.cursor = square
        if letter:
            world = editing.painted(self.world, editing.line(before, square), letter)
            self._stroke_begun |= self.open_map.change(world, self._stroke_begun)
        else:
            self._stroke_begun = False
        self._show()

    def _on_the_map(self, square: Square) -> Square:
        rows, columns = self.world.shape
        return min(max(square[0], 0), rows - 1), min(max(square[1], 0), columns - 1)

    def _show(self) -> None:
        easel = self.easel
        if easel.world is not self.world:
            easel.world = self.world
            self._follow()
            easel.cursor = self._on_the_map(easel.cursor)
            if self.brush not in BRUSHES[editing.kind_of(self.world)]:
                self.brush = "#"
        self.redraw()

    def _paint_tools(self, sheet: Sheet) -> None:
        map_tools.draw_tools(sheet, self.world, self.brush, self.easel.cursor, self.easel.in_view)

    def _paint_advice(self, sheet: Sheet) -> None:
        way = self.easel.way
        sheet.wrap(
            0, 0, sheet.width, *((way.trouble, "error") if way and way.trouble else self.advice())
        )
