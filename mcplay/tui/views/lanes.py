"""A race's lanes: each racer's name, its policy where there is room, and its figures."""

from collections.abc import Collection, Sequence

from mcplay.explanations.snapshot import Snapshot
from mcplay.games.game import Game
from mcplay.games.panels import Panel
from mcplay.tui.pictures.sheet import Box, Sheet, clip, width_of
from mcplay.tui.themes import SERIES
from mcplay.tui.views import view_of
from mcplay.tui.views.cell_styles import PolicyCells
from mcplay.tui.views.cells import draw_grid
from mcplay.tui.views.plain import Looking
from mcplay.words import number

_ONE_LINE = 25  # columns that hold the value and the earnings side by side
_WITHOUT_PICTURE = 5
_LABELS = 6  # columns beside a table


def has_picture(game: Game, width: int) -> bool:
    """A board can be shrunk to a lane's width, but a part of a table would pass for the whole."""
    panels = view_of(game).panels_shown(Looking())
    if not panels or view_of(game).HAS_BOARD:
        return bool(panels)
    return len(panels) * (2 * max(len(panel.columns) for panel in panels) + _LABELS) <= width


def rows_wanted(game: Game, width: int) -> int:
    """By a lane of that width."""
    if not has_picture(game, width):
        return _WITHOUT_PICTURE
    panels = view_of(game).panels_shown(Looking())
    rows, columns = panels[0].cells.shape
    if view_of(game).HAS_BOARD:
        high = min(max(width // columns // 2, 1), 2 if width < 40 else 3)  # of a square
        return _around(width) + rows * high + (1 if panels[0].wind else 0)
    return _around(width) + _rows_of(panels)


def draw(sheet: Sheet, racers: Sequence[Snapshot], winners: Collection[int]) -> None:
    for lane, snapshot in enumerate(racers):
        width = (sheet.width + 1) // len(racers)
        box = Box(lane * width, 0, width - 1, sheet.height)
        _draw_lane(sheet, box, lane, snapshot, lane in winners)
        sheet.targets.append((box, f"inspect({lane})"))


def _draw_lane(sheet: Sheet, box: Box, lane: int, snapshot: Snapshot, won: bool) -> None:
    run, score = snapshot.run, snapshot.score
    figures = {"value": score.brief if score else "–"}
    picture = box._replace(y=1, height=box.height - _around(box.width))
    if drawn := _has_room(run.game, picture):
        draw_grid(sheet, picture, run.game, PolicyCells(snapshot))
    elif snapshot.solution:
        figures["regret"] = number(score.regret if score else None)
        figures["wrong"] = f"{len(snapshot.wrong_cells()):,}"
    figures["earns"] = number(snapshot.curve.reward[-1:].sum())

    label = clip(f"{lane + 1} {run.method}{' ★' if won else ''}", box.width)
    name = [(label, f"bold reverse {SERIES[lane]}" if won else f"bold {SERIES[lane]}")]
    with_epsilon = [*name, ("" if run.epsilon is None else f" ε={run.epsilon:.2g}", "muted")]
    sheet.centre(
        box._replace(height=1), name if width_of(with_epsilon) > box.width else with_epsilon
    )
    if drawn and box.width >= _ONE_LINE:
        value, earns = figures.values()
        parts = [("value ", "muted"), (value, "bold"), (" earns ", "muted"), (earns, "bold")]
        sheet.centre(
            Box(box.x, box.height - 1, box.width, 1),
            parts if width_of(parts) <= box.width else parts[:2],
        )
        return
    for y, (what, figure) in enumerate(figures.items(), box.height - 2 if drawn else 1):
        sheet.centre(
            Box(box.x, y, box.width, 1), [(f"{what:<6}", "muted"), (f"{figure:>8}", "bold")]
        )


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
