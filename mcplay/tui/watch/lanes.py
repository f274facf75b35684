"""A race's lanes: each racer's name, its policy where there is room, and its figures."""

from collections.abc import Sequence
from typing import NamedTuple

from textual.app import ComposeResult
from textual.containers import Vertical

from mcplay.mdp.game import Game
from mcplay.mdp.panels import Panel, Slices
from mcplay.reports.report import Fact
from mcplay.runs.q_table import QTable
from mcplay.tui.pictures.facts import brief_value
from mcplay.tui.pictures.sheet import Box, Inked, Sheet, clip, wrapped
from mcplay.tui.themes import SERIES
from mcplay.tui.views import view_of
from mcplay.tui.views.cell_styles import PolicyCells
from mcplay.tui.views.cells import draw_grid
from mcplay.tui.views.plain import Looking
from mcplay.tui.widgets.canvas import Canvas, Perform
from mcplay.tui.widgets.text import Readout
from mcplay.words import number

_ONE_LINE = 32  # columns that hold the value and the earnings side by side
_COLUMN = 17  # columns for a label and its figure
_LABEL = 3  # columns for the label of a row


class LaneRows(NamedTuple):
    """The rows of each part of a lane, which are the same in all so that they line up."""

    name: int
    picture: int
    figures: int

    @property
    def rows(self) -> int:
        return sum(self)

    @classmethod
    def fitting(
        cls, tables: Sequence[QTable], names: Sequence[str], width: int, height: int
    ) -> "LaneRows":
        game = tables[0].game
        name = max(len(wrapped(f"1 {name} ★", width)) for name in names)
        figures = len(_figures(tables[0], drawn=True))
        if figures == 2 and width >= _ONE_LINE:
            figures = 1
        picture, room = _picture_rows(game, width), height - name - figures
        if picture and (picture <= room or view_of(game).HAS_BOARD):  # a board can shrink
            return cls(name, min(picture, room), figures)
        return cls(name, 0, len(_figures(tables[0], drawn=False)))


class Lane(Vertical):
    def __init__(self, number: int) -> None:
        super().__init__()
        self._number, self.display = number, False
        self._table: QTable | None = None
        self._racer, self._figures = Readout(classes="racer"), Readout(classes="figures")
        self._picture = Canvas(self._paint)

    def compose(self) -> ComposeResult:
        yield from (self._racer, self._picture, self._figures)

    def show(self, table: QTable, name: str, won: bool, layout: LaneRows) -> None:
        self._table, self._picture.display = table, layout.picture > 0
        self._racer.styles.height, self._figures.styles.height = layout.name, layout.figures
        ink = f"bold {'reverse ' if won else ''}{SERIES[self._number]}"
        self._racer.show([(f"{self._number + 1} {name}{' ★' if won else ''}", ink)])
        facts = _figures(table, drawn=layout.picture > 0)
        width = 0 if layout.picture else _COLUMN
        lines = [_in_line(fact, width) for fact in facts]
        if len(lines) > layout.figures:
            lines = [[*lines[0], ("  ", ""), *lines[1]]]
        self._figures.show(*lines)

    def on_click(self) -> None:
        self.post_message(Perform(f"inspect({self._number})"))

    def _paint(self, sheet: Sheet) -> None:
        if self._table:
            _draw_policy(sheet, sheet.box, self._table)
            sheet.targets.clear()  # a click anywhere opens the racer


def _figures(table: QTable, drawn: bool) -> list[Fact]:
    """More of them stand in for a picture that is not `drawn`."""
    score = table.score if table.is_scored else None
    figures = [("value", brief_value(score) if score else "–")]
    if score and score.scored and not score.finishes:
        figures = [("", "may never finish")]
    if table.score_gamma < 1:
        plain = score and score.undiscounted
        figures.append(("undiscounted", brief_value(plain) if plain else "–"))
    if table.solution and not drawn:
        figures.append(("regret", number(score.regret if score else None)))
        figures.append(("not optimal", f"{len(table.wrong_cells()):,}"))
    rewards = table.curve().reward
    return [*figures, ("earns", number(rewards[-1] if table.episodes and len(rewards) else None))]


def _in_line(fact: Fact, width: int) -> list[Inked]:
    """With its figure at the right of that `width`, so that a column of them lines up."""
    label, figure = fact
    return [(f"{label} ".ljust(width - len(figure)) if label else "", "muted"), (figure, "bold")]


def has_picture(game: Game, width: int) -> bool:
    """A board can be shrunk to a lane's width, but a part of a table would pass for the whole."""
    panels = view_of(game).panels_shown(Looking())
    if not panels or view_of(game).HAS_BOARD:
        return bool(panels)
    return _columns_of(panels) + len(panels) - 1 <= width


def part_shown(game: Game, width: int) -> str:
    """The title of the one slice that the lanes draw. Nothing if they draw all, or none."""
    if not isinstance(game.panels, Slices) or not has_picture(game, width):
        return ""
    view = view_of(game)
    title = view.panels_shown(Looking())[0].title
    return title if view.slice_title(Looking()) == title else ""


def _picture_rows(game: Game, width: int) -> int:
    if not has_picture(game, width):
        return 0
    panels = view_of(game).panels_shown(Looking())
    if not view_of(game).HAS_BOARD:
        return _rows_of(panels)
    rows, columns = panels[0].cells.shape
    high = max(min(width // columns // 2, width // 15, 3), 1)  # of a square
    return rows * high + (1 if panels[0].wind else 0)


def _draw_policy(sheet: Sheet, box: Box, table: QTable) -> None:
    """Tables are packed closer than in Watch, down to a letter for each cell and no labels."""
    game, style = table.game, PolicyCells(table)
    if view_of(game).HAS_BOARD:
        draw_grid(sheet, box, game, style)
        return
    panels, live = view_of(game).panels_shown(Looking()), set(game.live.tolist())
    columns, gaps = _columns_of(panels), len(panels) - 1
    label = _LABEL if columns + gaps + _LABEL * len(panels) <= box.width else 0
    spare = box.width - gaps - label * len(panels)
    wide = min(spare // columns, 3)
    x, top = box.x + (spare - wide * columns) // 2, box.y + (box.height - _rows_of(panels)) // 2
    for panel in panels:
        x, width, last = x + label, wide * len(panel.columns), panel.columns[-1]
        sheet.put(x, top, panel.columns[0], "muted")
        sheet.centre(Box(x, top, width, 1), [(clip(_caption(panel), width - 5), "muted")])
        sheet.put(x + width - len(last), top, last, "muted")
        for y, (name, row) in enumerate(
            zip(panel.rows, panel.cells.tolist(), strict=True), top + 1
        ):
            if label:
                sheet.put(x - label, y, clip(name, label - 1).rjust(label - 1), "muted")
            for column, observation in enumerate(row):
                if observation in live:
                    text, ink = style.cell(observation, wide)
                    sheet.put(x + column * wide, y, text[:wide].ljust(wide), ink)
        x += width + 1


def _caption(panel: Panel) -> str:
    return panel.title.partition(",")[0] or f"{panel.down}↓ {panel.across}→"


def _columns_of(panels: Sequence[Panel]) -> int:
    return sum(len(panel.columns) for panel in panels)


def _rows_of(panels: Sequence[Panel]) -> int:
    return 1 + max(len(panel.rows) for panel in panels)
