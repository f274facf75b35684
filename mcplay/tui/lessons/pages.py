"""What stands on each kind of a lesson's pages, and the picture below it."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from rich.text import Text
from textual.content import Content
from textual.widget import Widget
from textual.widgets import DataTable, Static

from mcplay.games.maps.map_files import map_of
from mcplay.lessons.lesson import (
    Answering,
    Findings,
    Kind,
    LessonQuestion,
    Stage,
    paragraphs,
    too_large_to_draw,
)
from mcplay.mdp.game import Game
from mcplay.runs.prediction import Prediction
from mcplay.runs.q_table import QTable
from mcplay.tui.pictures.chart import LineChart, Series
from mcplay.tui.pictures.sheet import Box, Inked, Sheet
from mcplay.tui.themes import SERIES
from mcplay.tui.views import view_of
from mcplay.tui.views.cell_styles import PolicyCells
from mcplay.tui.views.cells import draw_grid
from mcplay.tui.views.plain import CellStyle
from mcplay.tui.widgets.canvas import Canvas
from mcplay.tui.widgets.text import Labelled, Menu, styled

_LEAST_FIGURE_ROWS = 11
_ROOM_FOR_BOARD = (76, 10)  # the columns and rows that a short text leaves in the smallest terminal
_RUNNING = "The run takes half a minute. space pauses it, and f hurries it to the end."


class NumberTable(DataTable[Text], can_focus=False):
    """The first row names the columns, unless it is blank."""

    def __init__(self, cells: Sequence[Sequence[str]]) -> None:
        super().__init__(show_header=any(cells[0]), cursor_type="none")
        self._cells = cells

    def on_mount(self) -> None:
        header, *body = self._cells
        self.add_columns(*(Text(name, justify="right") for name in header))
        for label, *figures in body:
            self.add_row(Text(label), *(Text(one, "bold", justify="right") for one in figures))


def glossary(words: Mapping[str, str]) -> Content:
    """For a narrow column: each meaning runs on from its word."""
    entries = (styled((f"{word}  ", "bold secondary"), (text, "")) for word, text in words.items())
    return Content("\n\n").join(entries)


def widgets_of(stage: Stage) -> Iterator[Widget]:
    kind, page, attempt = stage
    if kind in (Kind.READ, Kind.PREDICT):
        yield from _prose(page.text)
        if page.words:
            yield Labelled(page.words)
        if page.board:
            board = Canvas(partial(_draw_board, page.board))
            least = _rows_for_board(page.board)
            board.styles.height = max(view_of(page.board).rows_wanted(*_ROOM_FOR_BOARD), least)
            yield board
    if attempt is None:
        return
    question = attempt.question
    if kind == Kind.PREDICT:
        yield from _prose(question.text, "bold accent")
        yield _choices(attempt)
    elif kind == Kind.LOOK:
        yield from _prose(question.look or question.hint)
        yield Labelled({"You predict": attempt.said(attempt.chosen)}, "bold accent")
        yield from _prose(_RUNNING, "muted")
    elif attempt.outcome:
        yield from _explanation(attempt, attempt.outcome)
    else:
        yield from _prose(attempt.note, "muted")


def _prose(text: str, ink: str = "") -> Iterator[Static]:
    if found := paragraphs(text):
        yield Static(Content("\n\n").join(styled((paragraph, ink)) for paragraph in found))


def _choices(attempt: Answering) -> Menu:
    choices = enumerate(attempt.question.choices, 1)
    menu = Menu([[(f"{n}  ", "bold accent"), (one.text, "")] for n, one in choices], "choices")
    menu.can_focus = False  # the arrows scroll the page as well
    menu.highlighted = attempt.chosen
    return menu


def _explanation(attempt: Answering, outcome: Findings) -> Iterator[Widget]:
    said = attempt.said(attempt.chosen)
    if attempt.right:
        yield Labelled({"✓ As you said": said}, "bold success")
    else:
        yield Labelled({"You said": said, "It was": attempt.said(outcome.answer)}, "bold accent")
    yield from _prose(attempt.note, "italic muted")
    if len(outcome.table) > 1:
        yield NumberTable(outcome.table)
    yield from _prose("\n\n".join(outcome.paragraphs))


def draw_picture(sheet: Sheet, stage: Stage) -> None:
    """The board of a question or the result of its run, if the text has left room for it."""
    kind, page, attempt = stage
    if attempt is None:
        return
    game = attempt.experiment.game
    if kind == Kind.PREDICT and not page.board and 0 < _rows_for_board(game) <= sheet.height:
        _draw_board(game, sheet)
    elif kind == Kind.EXPLAIN and attempt.outcome and sheet.height >= _LEAST_FIGURE_ROWS:
        _draw_result(sheet, attempt.question, attempt.views)


def _rows_for_board(game: Game) -> int:
    """0 if it has no board that a page can draw."""
    world = map_of(game)
    return 0 if world is None or too_large_to_draw(game) else world.shape[0] + 1


class _StartsAlone(CellStyle):
    def __init__(self, game: Game) -> None:
        table = game.require_table("A board")
        self.starts = set(table.observed[table.start > 0].tolist())

    def cell(self, observation: int, width: int) -> Inked:
        word = "START" if width >= 5 else "S"
        return (word if observation in self.starts else ""), "bold accent"


def _draw_board(game: Game, sheet: Sheet) -> None:
    draw_grid(sheet, sheet.box, game, _StartsAlone(game))
    sheet.targets.clear()  # there is nothing to inspect here


def _draw_result(sheet: Sheet, question: LessonQuestion, views: Sequence[Any]) -> None:
    """The policy that was watched, if there is room for it, or else a chart."""
    experiment = question.experiment
    game, rows = experiment.game, sheet.height - 1
    fits = game.panels and view_of(game).rows_wanted(sheet.width, rows) <= rows
    if experiment.screen == "predict":
        # Estimators that the lesson says nothing of would only hide those that it is about.
        cited = {views[0].estimator, *(fact.subject for fact in question.facts)}
        _estimates([view for view in views if view.estimator in cited]).draw(sheet)
    elif experiment.screen == "watch" and fits and not too_large_to_draw(game):
        style = PolicyCells(views[0])
        width = draw_grid(sheet, sheet.box._replace(height=rows), game, style)
        sheet.centre(Box(0, rows, sheet.width, 1), style.legend(width))
    else:
        _regrets(views).draw(sheet)
    sheet.targets.clear()


def _estimates(predictions: Sequence[Prediction]) -> LineChart:
    series = []
    for prediction, ink in zip(predictions, SERIES, strict=False):
        episodes, values = np.array(prediction.curve).reshape(-1, 2).T
        name = prediction.estimator if len(predictions) > 1 else "estimate"
        series.append(Series(name, episodes, values, ink))
    first = predictions[0]
    # The first is the one that the lesson is about, so it is drawn last, over the others.
    return LineChart(series[::-1], first.episodes, (), ("exact", first.exact), skips_start=True)


def _regrets(tables: Sequence[QTable]) -> LineChart:
    series = [
        Series(table.label, table.curve().episodes, table.regrets(), ink, str(n))
        for n, (table, ink) in enumerate(zip(tables, SERIES, strict=False), 1)
    ]
    title = [("Regret", "bold primary")]
    return LineChart(series, tables[0].episodes, title, logarithmic=True)
