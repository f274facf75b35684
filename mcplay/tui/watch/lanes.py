"""A race's lanes: each racer's name, its policy where there is room, and its figures."""

from collections.abc import Collection, Sequence

from mcplay.mdp.game import Game
from mcplay.mdp.panels import Panel, Slices
from mcplay.runs.q_table import QTable
from mcplay.tui.pictures.facts import brief_value
from mcplay.tui.pictures.sheet import Box, Sheet, clip, width_of
from mcplay.tui.themes import SERIES
from mcplay.tui.views import view_of
from mcplay.tui.views.cell_styles import PolicyCells
from mcplay.tui.views.cells import draw_grid
from mcplay.tui.views.plain import Looking
from mcplay.words import number

_ONE_LINE = 25  # columns that hold the value and the earnings side by side
_WITHOUT_PICTURE = 5
_ENDLESS = "may never end"
_LABEL = 3  # columns for the label of a row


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


def rows_wanted(game: Game, width: int) -> int:
    """By a lane of that width."""
    if not has_picture(game, width):
        return _WITHOUT_PICTURE
    panels = view_of(game).panels_shown(Looking())
    rows, columns = panels[0].cells.shape
    if view_of(game).HAS_BOARD:
        high = max(min(width // columns // 2, width // 15, 3), 1)  # of a square
        return _around(width) + rows * high + (1 if panels[0].wind else 0)
    return _around(width) + _rows_of(panels)


def draw(
    sheet: Sheet, racers: Sequence[QTable], names: Sequence[str], winners: Collection[int]
) -> None:
    for lane, (table, name) in enumerate(zip(racers, names, strict=True)):
        width = (sheet.width + 1) // len(racers)
        box = Box(lane * width, 0, width - 1, sheet.height)
        _draw_lane(sheet, box, lane, table, name, lane in winners)
        sheet.targets.append((box, f"inspect({lane})"))


def _draw_lane(sheet: Sheet, box: Box, lane: int, table: QTable, racer: str, won: bool) -> None:
    score = table.score if table.is_scored else None
    figures = {"value": brief_value(score) if score else "–"}
    endless = score is not None and score.scored and not score.finishes
    picture = box._replace(y=1, height=box.height - _around(box.width))
    if drawn := _has_room(table.game, picture):
        _draw_policy(sheet, picture, table)
    elif table.solution:
        figures["regret"] = number(score.regret if score else None)
        figures["wrong"] = f"{len(table.wrong_cells()):,}"
    earned = table.curve().reward[-1:].sum()
    figures["earns"] = number(earned)

    label = clip(f"{lane + 1} {racer}{' ★' if won else ''}", box.width)
    name = [(label, f"bold reverse {SERIES[lane]}" if won else f"bold {SERIES[lane]}")]
    with_epsilon = [*name, ("" if table.epsilon is None else f" ε={table.epsilon:.2g}", "muted")]
    sheet.centre(
        box._replace(height=1), name if width_of(with_epsilon) > box.width else with_epsilon
    )
    if drawn and box.width >= _ONE_LINE:
        value, earns = figures.values()
        if box.width < _ONE_LINE + 5:
            earns = f"{earned:z.2f}" if abs(earned) < 10 else number(round(earned))
        parts = [("value ", "muted"), (value, "bold"), (" earns ", "muted"), (earns, "bold")]
        if endless:
            parts[:2] = [("", ""), (_ENDLESS, "bold")]
        sheet.centre(
            Box(box.x, box.height - 1, box.width, 1),
            parts if width_of(parts) <= box.width else parts[:2],
        )
        return
    for y, (what, figure) in enumerate(figures.items(), box.height - 2 if drawn else 1):
        parts = [(f"{what:<6}", "muted"), (f"{figure:>8}", "bold")]
        if what == "value" and endless:
            parts = [(_ENDLESS, "bold")]
        sheet.centre(Box(box.x, y, box.width, 1), parts)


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
                sheet.row(x - label, y, [name], [label - 1], "muted")
            for column, observation in enumerate(row):
                if observation in live:
                    text, ink = style.cell(observation, wide)
                    sheet.put(x + column * wide, y, text[:wide].ljust(wide), ink)
        x += width + 1


def _caption(panel: Panel) -> str:
    return panel.title.partition(",")[0] or f"{panel.down}↓ {panel.across}→"


def _columns_of(panels: Sequence[Panel]) -> int:
    return sum(len(panel.columns) for panel in panels)


def _has_room(game: Game, box: Box) -> bool:
    view = view_of(game)
    if not has_picture(game, box.width):
        return False
    return view.HAS_BOARD or _rows_of(view.panels_shown(Looking())) <= box.height


def _around(width: int) -> int:
    """The rows of a lane that are not its picture."""
    return 2 if width >= _ONE_LINE else 3


def _rows_of(panels: Sequence[Panel]) -> int:
    return 1 + max(len(panel.rows) for panel in panels)
