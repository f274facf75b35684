"""What stands on each kind of a lesson's pages, and the marks of how far one has come."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from mcplay.games.maps.loading import map_of
from mcplay.lessons.lesson import Outcome
from mcplay.lessons.sitting import Attempt, Kind, Sitting, Stage
from mcplay.tui.pictures.lesson_figures import draw_board, draw_result
from mcplay.tui.pictures.lesson_text import Column
from mcplay.tui.pictures.sheet import Box, Sheet, clip
from mcplay.tui.views import view_of

_FIGURE_ROWS = (11, 18)  # the least that is worth drawing, and the most that it gains by
_MOST_BOARD_ROWS, _MOST_DOTS = 40, 14
_RUNNING = "The run takes half a minute. space pauses it, and f hurries it to the end."


def lay_out(column: Column, stage: Stage, rows: int, views: Sequence[Any]) -> None:
    """`rows` is the room without scrolling. `views` are of the run, if it is finished."""
    kind, page, attempt = stage
    if kind in (Kind.READ, Kind.PREDICT):
        column.prose(page.text)
        column.words(page.words)
        if page.board and (world := map_of(page.board)):
            least = min(world.shape[0] + 1, _MOST_BOARD_ROWS)
            spare = least if attempt else max(rows - column.height - 1, least)
            height = max(least, view_of(page.board).rows_wanted(column.width, spare))
            column.picture(height, partial(draw_board, game=page.board))
    if attempt is None:
        return
    question = attempt.question
    if kind == Kind.PREDICT:
        column.prose(question.text, "bold accent")
        column.choices([choice.text for choice in question.choices], attempt.chosen)
    elif kind == Kind.LOOK:
        column.prose(question.look or question.hint)
        column.labelled([("You predict", _said(attempt, attempt.chosen))], "bold accent")
        column.prose(_RUNNING, "muted")
    elif attempt.outcome:
        _explain(column, attempt, attempt.outcome)
        if views and (spare := rows - column.height - 1) >= _FIGURE_ROWS[0]:
            paint = partial(draw_result, experiment=attempt.experiment, views=views)
            column.picture(min(spare, _FIGURE_ROWS[1]), paint)
    else:
        column.prose(attempt.note, "muted")


def _explain(column: Column, attempt: Attempt, outcome: Outcome) -> None:
    if attempt.right:
        column.labelled([("✓ As you said", _said(attempt, attempt.chosen))], "bold success", 15)
    else:
        rows = [("You said", attempt.chosen), ("It was", outcome.answer)]
        column.labelled([(label, _said(attempt, n)) for label, n in rows], "bold accent", 10)
    column.prose(attempt.note, "italic muted")
    column.table(outcome.table)
    for paragraph in outcome.paragraphs:
        column.prose(paragraph)


def _said(attempt: Attempt, choice: int | None) -> str:
    return "None of the answers." if choice is None else attempt.question.choices[choice].text


def draw_dots(sitting: Sitting, sheet: Sheet, right: int) -> None:
    """One for each page, on the top row and ending at `right`."""
    if len(sitting.stages) > _MOST_DOTS:
        return
    x = right - 2 * len(sitting.stages) + 1
    for index in range(len(sitting.stages)):
        dot = ("●", "primary") if index <= sitting.furthest else ("○", "faint")
        sheet.link(
            x + 2 * index, 0, [("◉", "accent") if index == sitting.at else dot], f"page({index})"
        )


def draw_outline(sitting: Sitting, sheet: Sheet) -> None:
    first = max(min(sitting.at - sheet.height // 2, len(sitting.stages) - sheet.height), 0)
    for y, stage in enumerate(sitting.stages[first : first + sheet.height]):
        index = first + y
        ink = "bold" if index == sitting.at else "" if index <= sitting.furthest else "muted"
        indent = 4 if stage.kind in (Kind.LOOK, Kind.EXPLAIN) else 2
        sheet.put(0, y, "▶" if index == sitting.at else "", "accent")
        sheet.put(indent, y, clip(stage.heading, sheet.width - indent), ink)
        if index <= sitting.furthest:
            sheet.targets.append((Box(0, y, sheet.width, 1), f"page({index})"))
