"""A map that is being drawn: its cursor, its brush, and the way across it. There is no UI here."""

import time
from collections.abc import Callable
from functools import partial

from mcplay.errors import named
from mcplay.games.maps import editing
from mcplay.games.maps.editing import Square
from mcplay.games.maps.map_files import Map
from mcplay.jobs import Job
from mcplay.reports.best_way import BestWay, best_way, fits, square_in_the_way
from mcplay.runs.q_table import QTable
from mcplay.solver import control
from mcplay.storage.autosave import OpenMap

FLOOR, WALL = ".", "#"
_BRUSHES = {
    "grid": {FLOOR: "floor", WALL: "wall", "S": "start", "G": "goal", "C": "cliff", "H": "hole"},
    "racetrack": {FLOOR: "track", WALL: "off track", "S": "start line", "G": "finish line"},
}
_PATIENCE = 0.025  # seconds that a stroke may wait for its way


class Drawing:
    def __init__(
        self, open_map: OpenMap, agent: QTable | None, on_solved: Callable[[], object]
    ) -> None:
        """`on_solved` is called on the solver's thread, and should lead to a call of `follow`."""
        self.open_map, self.agent, self._on_solved = open_map, agent, on_solved
        self.brush = WALL
        self.cursor = editing.first_start(self.world)
        if agent and fits(agent, self.world):
            self.cursor = square_in_the_way(agent, self.world)
        self.latest_way: BestWay | None = None  # which may be that of a stroke ago
        self._stroke_begun = False  # whether the stroke in hand has changed the map yet
        self._solver: Job[None] | None = None
        self._quick = self._loops_loaded = False

    @property
    def world(self) -> Map:
        return self.open_map.world

    @property
    def brushes(self) -> dict[str, str]:
        """Each one's letter and name."""
        return _BRUSHES[editing.kind_of(self.world)]

    @property
    def way(self) -> BestWay | None:
        """The way across the map as it stands, once that is known."""
        way = self.latest_way
        return way if way and way.world is self.world else None

    @property
    def in_the_agents_way(self) -> bool:
        """Whether the brush would block an agent's path where the cursor is."""
        way, (row, column) = self.latest_way, self.cursor
        if not (way and way.of_agent and self.brush == WALL):
            return False
        return (
            self.world.rows[row][column] == FLOOR
            and row * self.world.shape[1] + column in way.stops
        )

    def change(self, world: Map) -> None:
        self.open_map.change(world)
        self.begin_stroke(self.cursor)
        if self.brush not in self.brushes:
            self.brush = WALL

    def undo(self) -> None:
        self.open_map.undo()
        self.change(self.world)

    def redo(self) -> None:
        self.open_map.redo()
        self.change(self.world)

    def begin_stroke(self, square: Square) -> None:
        """Move the cursor. What is painted from there on is undone together."""
        self.cursor, self._stroke_begun = self._on_the_map(square), False

    def paint_to(self, square: Square, letter: str) -> None:
        """Move the cursor, and paint every square on the way."""
        before, self.cursor = self.cursor, self._on_the_map(square)
        world = editing.painted(self.world, editing.line(before, self.cursor), letter)
        self._stroke_begun |= self.open_map.change(world, self._stroke_begun)

    def follow(self) -> None:
        """Solve the map as it stands, one job at a time, so that no key waits for long."""
        if self._solver and not self._solver.finished:
            return
        rows, columns = self.world.shape
        if self.way is None:
            patience = _PATIENCE if self._quick else 0  # to draw the way with its stroke
            self._start_solver(partial(self._solve, self.world)).wait(patience)
        elif rows * columns > control.SWEPT_FROM and not self._loops_loaded:
            self._loops_loaded = True  # after the first answer, which should not wait for it
            self._start_solver(control.load)

    def _start_solver(self, work: Callable[[], None]) -> Job[None]:
        self._solver = Job("solver", lambda _: work(), lambda _: self._on_solved())
        return self._solver.start()

    def _solve(self, world: Map) -> None:
        began = time.monotonic()
        try:
            self.latest_way = best_way(world, self.agent)
        except Exception as error:  # the drawing must go on, so that it can be saved
            trouble = f"The map could not be solved. {named(error)}."
            self.latest_way = BestWay(world, trouble=trouble)
        self._quick = time.monotonic() - began < 2 * _PATIENCE  # waiting is then no great loss

    def _on_the_map(self, square: Square) -> Square:
        rows, columns = self.world.shape
        return min(max(square[0], 0), rows - 1), min(max(square[1], 0), columns - 1)
