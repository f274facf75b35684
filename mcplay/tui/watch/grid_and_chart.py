"""The layout that watching a run and watching a prediction share: a grid and a chart."""

from collections.abc import Callable, Sequence
from typing import ClassVar

import numpy as np
from textual import events
from textual.app import ComposeResult
from textual.containers import Container, Vertical

from mcplay.mdp.episode import Playthrough
from mcplay.mdp.game import Game
from mcplay.mdp.outcomes import END
from mcplay.mdp.panels import Slices
from mcplay.tui.pictures.sheet import Box, Sheet, width_of
from mcplay.tui.surface import Bindings, quiet_key
from mcplay.tui.views import cells, view_of
from mcplay.tui.views.cell_styles import CountCells
from mcplay.tui.views.plain import CellStyle, Looking
from mcplay.tui.watch.live import Live, P, V
from mcplay.tui.widgets.canvas import Canvas
from mcplay.tui.widgets.pane import Pane

_STEP_SECONDS = 0.25
_PATIENCE = 16  # steps
_AROUND_A_BOARD = 8  # columns, for its frame and its numbers
_LEAST_BESIDE = 61  # columns, for the chart and the inspector


class GridAndChart(Live[P, V]):
    TABS: ClassVar[tuple[str, ...]]
    BINDINGS: ClassVar[Bindings] = [
        quiet_key("v", "tab", "View", "Show the grid's next view. 1 to 4 choose one."),
        *(quiet_key(str(n + 1), f"tab({n})") for n in range(4)),
        quiet_key("right,l", "move(0, 1)", "Inspect", "Move a cursor, or click a cell.", "←↑↓→"),
        quiet_key("left,h", "move(0, -1)"),
        quiet_key("up,k", "move(-1, 0)"),
        quiet_key("down,j", "move(1, 0)"),
        quiet_key(
            "full_stop", "slice(1)", "Next slice", "Show another speed, or other part.", ", ."
        ),
        quiet_key("z", "zoom", "Zoom", "Give the chart the whole screen, or bring the grid back."),
        quiet_key("comma", "slice(-1)"),
    ]
    game: Game

    def __init__(self) -> None:
        super().__init__()
        self.tab_shown = 0
        self.cursor: int | None = None
        self.slice: int | None = None
        self.walker: Playthrough | None = None
        self._steps_drawn = self._remark_rows = 0
        self._laid_out_for: Game | None = None

    def cell_style(self, name: str) -> CellStyle:
        raise NotImplementedError

    def actions_walked(self) -> np.ndarray | None:
        """(observations,) the policy that an agent on the board follows, if one is to be shown."""
        return None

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
        with Container(id="panes"):
            yield Pane(self._paint_grid, "grid")
            with Container(id="below"):
                with Vertical(id="progress"):
                    yield Canvas(self.paint_remarks, "remarks")
                    yield Pane(self._once_ready(self.paint_chart), "chart")
                yield Pane(self._once_ready(self.paint_inspector), "inspector", "Close up")

    def on_mount(self) -> None:
        if self.app.animation_level != "none":
            self.set_interval(_STEP_SECONDS, self.walk_on)

    def on_resize(self) -> None:
        self._share_out_rows()

    def redraw(self, *ids: str) -> None:
        if self.game is not self._laid_out_for:
            self._laid_out_for, self.slice, self.walker = self.game, None, None
            self.set_class(view_of(self.game).is_tall, "-beside")
            self._remark_rows = 0
        if not ids:
            self._share_out_rows()
        super().redraw(*ids)

    def _share_out_rows(self) -> None:
        """The grid and the remarks get the rows that they can use, and the chart all the rest."""
        grid, remarks = self.query("#grid").first(Pane), self.query("#remarks").first()
        width, height = self.app.size
        beside, edges = self.has_class("-beside"), 1 + grid.framed
        rows = view_of(self.game).rows_wanted(width - 2 * edges, height * 9 // 20 - edges)
        grid.styles.height = None if beside else rows + edges
        grid.styles.min_width = self._width_to_read(width) if beside else None

        most = 6 if beside else 2 + height // 35
        trial = Sheet(max(self.query("#progress").first().size.width - 2, 38), most)
        self.paint_remarks(trial)
        used = sum(any(cell != " " for cell in row) for row in trial.text)
        running = self.frame is not None and self.frame.state == "running"
        self._remark_rows = max(used, self._remark_rows if running else 0)  # no jumping to and fro
        remarks.styles.height = self._remark_rows

    def _width_to_read(self, width: int) -> int | None:
        """What a wide board needs for two columns a square, if the chart can spare that."""
        wanted = 2 * len(self.game.panels[0].columns) + _AROUND_A_BOARD
        return wanted if wanted <= width - _LEAST_BESIDE else None

    def action_zoom(self) -> None:
        self.point_at(None)
        self.toggle_class("-zoomed")

    @property
    def looking(self) -> Looking:
        return Looking(self.cursor, self.slice, self.walker, numbered=True)

    def walk_on(self) -> None:
        """The agent takes a step by its present policy. It begins again if it is going nowhere."""
        moving = self.is_active and self.views and self.frame and self.frame.state != "paused"
        if not moving or not view_of(self.game).HAS_BOARD:
            return
        if (actions := self.actions_walked()) is None:
            return
        walker, self._steps_drawn = self.walker, self._steps_drawn + 1
        if walker is None or walker.state == END or _goes_nowhere(walker):
            self.walker = self.game.play(luck=self._steps_drawn)
        else:
            walker.move(int(actions[walker.observation]))
        self.redraw("grid")

    def why_not(self, action: str) -> str:
        if action == "slice" and not isinstance(self.game.panels, Slices):
            return "All of this game is on the grid already, so there is no other slice."
        return super().why_not(action)

    def action_slice(self, by: int) -> None:
        looking = cells.turned(self.game, self.looking, by)
        self.slice = looking.slice
        self.point_at(looking.cursor)

    def action_tab(self, index: int | None = None) -> None:
        self.tab_shown = (self.tab_shown + 1) % len(self.TABS) if index is None else index
        self.redraw("grid")

    def action_move(self, down: int, across: int) -> None:
        if self.views:
            self.point_at(cells.moved(self.game, self.listed(), self.looking, down, across))

    def action_select(self, observation: int) -> None:
        if observation in self.game.live:
            self.point_at(None if observation == self.cursor else observation)

    def action_back(self) -> None:
        if self.cursor is None and self.slice is None:
            super().action_back()
        else:
            self.slice = None
            self.point_at(None)

    def point_at(self, observation: int | None) -> None:
        self.cursor = observation
        if observation is not None:
            self.remove_class("-zoomed")
        self.query("#panes").set_class(observation is not None, "-inspecting")
        self.redraw("grid", "inspector")

    def on_mouse_scroll_down(self, event: events.MouseEvent) -> None:
        if not self.game.panels:
            self.action_move(3 if isinstance(event, events.MouseScrollDown) else -3, 0)

    on_mouse_scroll_up = on_mouse_scroll_down

    def _once_ready(self, paint: Callable[[Sheet], None]) -> Callable[[Sheet], None]:
        return lambda sheet: paint(sheet) if self.views else None

    def _paint_figures(self, sheet: Sheet) -> None:
        figures, x = self.figures() if self.views else [], 0
        gap = 4 if sheet.width > 110 else 2
        for label, figure in figures:
            if x + len(label) + len(figure) >= sheet.width:
                break
            x = sheet.line(x, 0, [(f"{label} ", "muted"), (figure, "bold")]) + gap

    def _paint_grid(self, sheet: Sheet) -> None:
        x, all_named = 0, sum(len(name) + 3 for name in self.TABS) <= sheet.width + 1
        for index, tab in enumerate(self.TABS):
            name = tab if all_named or index == self.tab_shown else ""
            ink = "bold underline primary" if index == self.tab_shown else "muted"
            x = sheet.link(x, 0, [(f"{index + 1} ", "accent"), (name, ink)], f"tab({index})") + 1
        if not self.views:
            return
        style, beside = self.cell_style(self.TABS[self.tab_shown]), self.has_class("-beside")
        box = Box(0, 1, sheet.width, sheet.height - 1 - beside)
        if not self.game.panels:
            table = self.listed(), self.list_columns(), self.list_row
            width = cells.draw_list(sheet, box, self.game, style, self.cursor, *table)
        else:
            looking = self.looking
            if isinstance(self.game.panels, Slices):
                self._paint_slice_title(sheet, looking)
                box = box._replace(y=2, height=box.height - 1)
                counts = self.cell_style("Visits")
                assert isinstance(counts, CountCells)
                looking = looking._replace(visits=counts.counts)
            width = cells.draw_grid(sheet, box, self.game, style, looking)
        legend = style.legend(width)
        room = sheet.width if beside else sheet.width - x
        # A part is left out whole, and so is a sign that has lost its meaning.
        while legend and (width_of(legend) > room or len(legend[-1][0]) == 1):
            legend = legend[:-1]
        if beside:
            sheet.centre(Box(0, sheet.height - 1, sheet.width, 1), legend)
        else:
            sheet.line(sheet.width - width_of(legend), 0, legend)

    def _paint_slice_title(self, sheet: Sheet, looking: Looking) -> None:
        title = view_of(self.game).slice_title(looking)
        x = sheet.link((sheet.width - len(title) - 10) // 2, 1, [(", ◀  ", "accent")], "slice(-1)")
        sheet.link(sheet.put(x, 1, title, "bold"), 1, [("  ▶ .", "accent")], "slice(1)")


def _goes_nowhere(walker: Playthrough) -> bool:
    lately = [move.observation for move in walker.moves[-_PATIENCE:]]
    return len(lately) == _PATIENCE and len(set(lately)) <= 4
