"""What Watch and Predict both show: figures, a grid with its views, a chart and an inspector."""

from collections.abc import Sequence
from typing import ClassVar, NamedTuple, Protocol

import numpy as np
from textual import on
from textual.app import ComposeResult
from textual.containers import Container, Vertical

from mcplay.mdp.episode import Playthrough
from mcplay.mdp.game import Game
from mcplay.mdp.panels import Slices
from mcplay.reports.report import Fact
from mcplay.tui import keys
from mcplay.tui.pictures.sheet import Box, Inked, Sheet, width_of, wrapped
from mcplay.tui.surface import Bindings
from mcplay.tui.views import cells, view_of
from mcplay.tui.views.cell_styles import CountCells
from mcplay.tui.views.plain import CellStyle, Looking
from mcplay.tui.watch.live import Offer, show_offer
from mcplay.tui.widgets.canvas import Canvas, Perform
from mcplay.tui.widgets.table import LIST_CELL, Figures, Rows, StateList
from mcplay.tui.widgets.text import Link, Links, Readout

_AROUND_A_BOARD = 8  # columns, for its frame and its numbers
_WIDE = 120  # columns, from which the views' names stand further apart
_LEAST_BESIDE = 61  # columns, for the chart and the inspector


class CloseUp(NamedTuple):
    title: str
    rows: Rows
    words: Sequence[Inked] = ()


class Subject(Protocol):
    """What the panes show at one moment: a learned table, or a policy's estimated values."""

    game: Game

    def figures(self) -> Sequence[Fact]:
        """The most important first, as the last may find no room."""

    def cell_style(self, tab: str) -> CellStyle: ...

    def listed(self) -> np.ndarray:
        """The observations to list, in a game that has no board."""

    def list_columns(self) -> Sequence[str]: ...

    def list_row(self, observation: int) -> Sequence[str]: ...

    def close_up(self, observation: int | None) -> CloseUp: ...

    def draw_chart(self, sheet: Sheet) -> None: ...


class Panes(Container, can_focus=True):
    """It keeps where the person is looking: the view, the cursor and the slice."""

    BINDINGS: ClassVar[Bindings] = [
        keys.RIGHT._replace(shown_as="←↑↓→").does(
            "move(0, 1)", "Look inside a cell. So does a click.", label="Inspect"
        ),
        keys.LEFT.unlisted("move(0, -1)"),
        keys.UP.unlisted("move(-1, 0)"),
        keys.DOWN.unlisted("move(1, 0)"),
        keys.NUMBERS[0].does(
            "tab(0)", "Each number shows that view of the grid.", label="Views", footer=False
        ),
        *(keys.NUMBERS[n].unlisted(f"tab({n})") for n in range(1, 5)),
        keys.NEXT_SLICE.does("slice(1)", "Show another speed, or other part."),
        keys.PREVIOUS_SLICE.unlisted("slice(-1)"),
        keys.ZOOM.does("zoom", "Give the chart the whole screen, or bring the grid back."),
    ]

    def __init__(self, tabs: Sequence[str], zoomed: bool = False) -> None:
        super().__init__()
        self.subject: Subject | None = None
        self.tab, self._names = tabs[0], tabs
        self.cursor: int | None = None
        self.slice: int | None = None
        self.walker: Playthrough | None = None
        self._zoomed_at_first, self._remark_rows = zoomed, 0
        self._sized_for: object = None
        self.set_class(zoomed, "-zoomed")

        self._tabs = Links("tabs")
        self._figures, self._legend = Readout("figures"), Readout("legend")
        self._remarks, self._offer = Readout("remarks"), Readout("offer")
        self._board = Canvas(self._paint_grid, "cells")
        self._list, self._more_legend = StateList(), Readout("more-legend")
        self._more_legend.display = False
        views = Container(self._tabs, self._legend, id="views")
        self._grid = Vertical(views, self._board, self._list, id="grid")
        self._title, self._table, self._words = Readout("close-up"), Figures(), Readout("verdict")

    def compose(self) -> ComposeResult:
        yield self._figures
        with Container(id="panes"):
            yield self._grid
            with Container(id="below"):
                with Vertical(id="progress"):
                    yield from (self._more_legend, self._remarks, self._offer)
                    yield Canvas(self._paint_chart, "chart")
                yield Vertical(self._title, self._table, self._words, id="inspector")

    def on_resize(self) -> None:
        self._show_tabs()

    def watch_has_focus(self, _has_focus: bool) -> None:
        """No style depends on it, and Textual would work out those of all its widgets again."""

    def show(self, subject: Subject) -> None:
        before, self.subject = self.subject, subject
        if before is None or before.game is not subject.game:
            self.slice, self._remark_rows = None, 0
            self.set_class(view_of(subject.game).is_tall, "-beside")
            self._board.display = bool(subject.game.panels)
            self._list.display = not self._board.display
            self.point_at(None)
        if self._sized_for != (conditions := (subject.game, self.app.size, self._grid.gutter)):
            self._sized_for = conditions  # as sizing lays the whole screen out again
            self._size_grid(subject.game)
        self._show_figures(subject.figures())
        self._show_list()
        self._show_close_up()

    def say(self, remarks: Sequence[Inked], offer: Offer | None, steady: bool) -> None:
        """Two remarks, and each other that fits whole. While `steady`, no room is given up."""
        width = self._remarks.size.width or self.query_one("#progress").size.width or 78
        most = 7 if self.has_class("-beside") else 3 + self.app.size.height // 35
        said, rows = list[list[Inked]](), 0
        for remark in remarks:
            if (needed := rows + len(wrapped(remark[0], width))) <= most or len(said) < 2:
                said.append([remark])
                rows = needed
        # The chart would jump to and fro as remarks come and go.
        self._remark_rows = max(rows + bool(offer), self._remark_rows if steady else 0)
        spare = self._remark_rows - rows - bool(offer)
        self.query_one("#chart").styles.margin = (spare, 0, 0, 0)
        self._remarks.show(*said)
        show_offer(self._offer, offer)

    def show_walker(self, walker: Playthrough | None) -> None:
        self.walker = walker
        self._board.redraw()

    @property
    def looking(self) -> Looking:
        return Looking(self.cursor, self.slice, self.walker, numbered=True)

    def point_at(self, observation: int | None) -> None:
        self.cursor = observation
        if observation is not None:
            self.remove_class("-zoomed")
        self.set_class(observation is not None, "-inspecting")
        self._show_close_up()
        self._show_list()
        self._board.redraw()

    def step_back(self) -> bool:
        """Put away the cursor, or else the slice, or else the zoom. Say if there was any."""
        if self.cursor is not None:
            self.point_at(None)
        elif self.slice is not None:
            self.slice = None
            self._board.redraw()
        elif self.has_class("-zoomed") and not self._zoomed_at_first:
            self.remove_class("-zoomed")
        else:
            return False
        return True

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "slice":
            return bool(self.subject and isinstance(self.subject.game.panels, Slices))
        return action != "tab" or parameters[0] in range(len(self._names))

    def action_zoom(self) -> None:
        self.point_at(None)
        self.toggle_class("-zoomed")

    def action_tab(self, index: int) -> None:
        self.tab = self._names[index]
        self._show_tabs()
        self._show_list()
        self._board.redraw()

    def action_slice(self, by: int) -> None:
        if self.subject:
            looking = cells.turned(self.subject.game, self.looking, by)
            self.slice = looking.slice
            self.point_at(looking.cursor)

    def action_move(self, down: int, across: int) -> None:
        if subject := self.subject:
            self.point_at(cells.moved(subject.game, subject.listed(), self.looking, down, across))

    def action_select(self, observation: int) -> None:
        if self.subject and observation in self.subject.game.live:
            self.point_at(None if observation == self.cursor else observation)

    @on(Perform)
    async def _clicked(self, message: Perform) -> None:
        """Any other click is for the screen."""
        if message.action.startswith(("select(", "slice(", "tab(")):
            message.stop()
            await self.run_action(message.action)

    def _size_grid(self, game: Game) -> None:
        """The grid gets the rows that it can use, and the chart all the rest."""
        (width, height), styles = self.app.size, self._grid.styles
        if self.has_class("-beside"):
            # A wide board gets two columns a square, if the chart can spare that.
            wanted = 2 * len(game.panels[0].columns) + _AROUND_A_BOARD
            styles.height = None
            styles.min_width = wanted if wanted <= width - _LEAST_BESIDE else None
        else:
            edges = 1 + styles.gutter.height
            room = width - 2 - styles.gutter.width, height * 9 // 20 - edges
            styles.height, styles.min_width = view_of(game).rows_wanted(*room) + edges, None

    def _show_tabs(self) -> None:
        gap, links = "  " if self.app.size.width >= _WIDE else " ", []
        for index, name in enumerate(self._names):
            ink = "bold underline primary" if name == self.tab else "muted"
            links.append(
                Link([(f"{index + 1} ", "accent"), (name, ink), (gap, "")], f"tab({index})")
            )
        self._tabs.show(links)

    def _show_figures(self, figures: Sequence[Fact]) -> None:
        room, parts = self.app.size.width - 2, list[Inked]()
        gap = "    " if room > 110 else "  "
        for label, figure in figures:
            if width_of(parts) + len(label) + len(figure) < room:
                parts += [(f"{label} ", "muted"), (figure + gap, "bold")]
        self._figures.show(parts)

    def _show_close_up(self) -> None:
        in_view = self.cursor is not None or self.screen.has_class("-wide")
        if self.subject and in_view:
            title, rows, words = self.subject.close_up(self.cursor)
            self._title.show([(title, "bold primary")] if title else [])
            self._table.show(rows)
            self._words.show(*([part] for part in words))

    def _show_list(self) -> None:
        if (subject := self.subject) is None or subject.game.panels:
            return
        style = subject.cell_style(self.tab)

        def row(state: int) -> list[Inked]:
            figures = [(figure, "") for figure in subject.list_row(state)]
            return [(subject.game.describe(state), ""), style.cell(state, LIST_CELL), *figures]

        header = ["state", self.tab.lower(), *subject.list_columns()]
        self._list.show(subject.listed(), header, row, self.cursor)
        self._show_legend(style.legend(LIST_CELL))

    def _paint_chart(self, sheet: Sheet) -> None:
        if self.subject:
            self.subject.draw_chart(sheet)

    def _paint_grid(self, sheet: Sheet) -> None:
        if (subject := self.subject) is None or not subject.game.panels:
            return
        game, style, looking = subject.game, subject.cell_style(self.tab), self.looking
        if isinstance(game.panels, Slices):
            _draw_slice_title(sheet, view_of(game).slice_title(looking))
            counts = subject.cell_style("Visits")
            assert isinstance(counts, CountCells)
            box = Box(0, 1, sheet.width, sheet.height - 1)
            width = cells.draw_grid(sheet, box, game, style, looking._replace(visits=counts.counts))
        else:
            width = cells.draw_grid(sheet, sheet.box, game, style, looking)
        self._show_legend(style.legend(width))

    def _show_legend(self, legend: list[Inked]) -> None:
        """What has no room beside the views goes under the grid. A sign stays with its meaning."""
        room, first = self._legend.size.width or self.app.size.width, legend
        while first and (width_of(first) > room or len(first[-1][0]) == 1):
            first = first[:-1]
        self._legend.show(first or [(" ", "")])
        self._more_legend.show(legend[len(first) :])


def _draw_slice_title(sheet: Sheet, title: str) -> None:
    x = sheet.link((sheet.width - len(title) - 10) // 2, 0, [(", ◀  ", "accent")], "slice(-1)")
    sheet.link(sheet.put(x, 0, title, "bold"), 0, [("  ▶ .", "accent")], "slice(1)")
