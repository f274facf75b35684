"""What stands on each kind of a lesson's pages, and the marks of how far one has come."""

from functools import partial

from mcplay.games.maps.loading import map_of
from mcplay.lessons.lesson import Outcome, too_large_to_draw
from mcplay.lessons.progress import Attempt, Kind, Sitting, Stage
from mcplay.mdp.game import Game
from mcplay.tui.lessons.lesson_figures import draw_board, draw_result
from mcplay.tui.lessons.lesson_text import Column
from mcplay.tui.pictures.sheet import Box, Sheet, clip
from mcplay.tui.views import view_of

_FIGURE_ROWS = (11, 18)  # the least that is worth drawing, and the most that it gains by
_MOST_DOTS = 14
_RUNNING = "The run takes half a minute. space pauses it, and f hurries it to the end."


def lay_out(column: Column, stage: Stage, rows: int) -> None:
    """`rows` is the room without scrolling. Pictures take what the text leaves of it."""
    kind, page, attempt = stage
    if kind in (Kind.READ, Kind.PREDICT):
        column.prose(page.text)
        column.words(page.words)
        if page.board:
            _board(column, page.board, 0 if attempt else rows - column.height - 1, always=True)
    if attempt is None:
        return
    question = attempt.question
    if kind == Kind.PREDICT:
        column.prose(question.text, "bold accent")
        column.choices([choice.text for choice in question.choices], attempt.chosen)
        if not page.board:
            _board(column, question.experiment.game, rows - column.height - 1)
    elif kind == Kind.LOOK:
        column.prose(question.look or question.hint)
        column.labelled([("You predict", _said(attempt, attempt.chosen))], "bold accent")
        column.prose(_RUNNING, "muted")
    elif attempt.outcome:
        _explain(column, attempt, attempt.outcome)
        if (spare := rows - column.height - 1) >= _FIGURE_ROWS[0]:
            paint = partial(draw_result, experiment=attempt.experiment, views=attempt.views)
            column.picture(min(spare, _FIGURE_ROWS[1]), paint)
    else:
        column.prose(attempt.note, "muted")


def _board(column: Column, game: Game, spare: int, always: bool = False) -> None:
    if (world := map_of(game)) is None or too_large_to_draw(game):
        return
    least = world.shape[0] + 1
    if always or spare >= least:
        wanted = view_of(game).rows_wanted(column.width, max(spare, least))
        column.picture(max(least, min(wanted, spare)), partial(draw_board, game=game))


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
