"""The layout that watching a run and watching a prediction share: a grid over a chart."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np
from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from mcplay.games.game import Game
from mcplay.tui.pictures.sheet import Box, Sheet, width_of
from mcplay.tui.screens.live import Live, P, V
from mcplay.tui.surface import Bindings, quiet_key
from mcplay.tui.views import cells
from mcplay.tui.views.cell_styles import CellStyle
from mcplay.tui.widgets.canvas import Canvas


class GridAndChart(Live[P, V]):
    TABS: ClassVar[tuple[str, ...]]
    BINDINGS: ClassVar[Bindings] = [
        quiet_key("v", "tab", "View", "Show the grid's next view. 1 to 4 choose one."),
        *(quiet_key(str(n + 1), f"tab({n})") for n in range(4)),
        quiet_key("right,l", "move(0, 1)", "Inspect", "Move a cursor, or click a cell.", "←↑↓→"),
        quiet_key("left,h", "move(0, -1)"),
        quiet_key("up,k", "move(-1, 0)"),
        quiet_key("down,j", "move(1, 0)"),
    ]
    game: Game

    def __init__(self) -> None:
        super().__init__()
        self.tab_shown = 0
        self.cursor: int | None = None

    def cell_style(self, name: str) -> CellStyle:
        raise NotImplementedError

    def figures(self) -> list[tuple[str, str]]:
        """The line of labelled figures at the top."""
        raise NotImplementedError

    def listed(self) -> np.ndarray:
        """The observations to list, in a game that has no board."""
        raise NotImplementedError

    def list_columns(self) -> Sequence[str]:
        raise NotImplementedError

    def list_row(self, observation: int) -> Sequence[str]:
        raise NotImplementedError

    def paint_chart(self, sheet: Sheet) -> None:
        raise NotImplementedError

    def paint_inspector(self, sheet: Sheet) -> None:
        raise NotImplementedError

    def body(self) -> ComposeResult:
        yield Canvas(self._paint_figures, "figures")
        yield Canvas(self._paint_grid, "grid")
        with Horizontal(id="below"):
            with Vertical(id="progress"):
                yield Canvas(self.paint_remarks, "remarks")
                yield Canvas(lambda sheet: self.paint_chart(sheet) if self.views else None, "chart")
            yield Canvas(lambda s: self.paint_inspector(s) if self.views else None, "inspector")

    def action_tab(self, index: int | None = None) -> None:
        self.tab_shown = (self.tab_shown + 1) % len(self.TABS) if index is None else index
        self.redraw("grid")

    def action_move(self, down: int, across: int) -> None:
        if self.views:
            self.point_at(cells.moved(self.game, self.listed(), self.cursor, down, across))

    def action_select(self, observation: int) -> None:
        if observation in self.game.live:
            self.point_at(None if observation == self.cursor else observation)

    def action_back(self) -> None:
        if self.cursor is None:
            super().action_back()
        else:
            self.point_at(None)

    def point_at(self, observation: int | None) -> None:
        self.cursor = observation
        self.query("#below").set_class(observation is not None, "-inspecting")
        self.redraw("grid", "inspector")

    def on_mouse_scroll_down(self, event: events.MouseEvent) -> None:
        if not self.game.panels:
            self.action_move(3 if isinstance(event, events.MouseScrollDown) else -3, 0)

    on_mouse_scroll_up = on_mouse_scroll_down

    def _paint_figures(self, sheet: Sheet) -> None:
        figures, x = self.figures() if self.views else [], 0
        gap = 4 if sheet.width > 110 else 2
        for label, figure in figures:
            x = sheet.line(x, 0, [(f"{label} ", "muted"), (figure, "bold")]) + gap

    def _paint_grid(self, sheet: Sheet) -> None:
        x = 0
        for index, name in enumerate(self.TABS):
            ink = "bold underline primary" if index == self.tab_shown else "muted"
            x = sheet.link(x, 0, [(f"{index + 1} ", "accent"), (name, ink)], f"tab({index})") + 1
            x += sheet.width > 110
        if not self.views:
            return
        style, box = (
            self.cell_style(self.TABS[self.tab_shown]),
            Box(0, 1, sheet.width, sheet.height - 1),
        )
        if self.game.panels:
            width = cells.draw_grid(sheet, box, self.game, style, self.cursor)
        else:
            table = self.listed(), self.list_columns(), self.list_row
            width = cells.draw_list(sheet, box, self.game, style, self.cursor, *table)
        legend = style.legend(width)
        sheet.line(max(sheet.width - width_of(legend), x), 0, legend)
