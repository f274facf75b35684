"""The pictures on a lesson's pages: an empty board, and what a run came to."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mcplay.lessons.experiment import Experiment
from mcplay.lessons.lesson import too_large_to_draw
from mcplay.mdp.game import Game
from mcplay.runs.prediction import Prediction
from mcplay.runs.q_table import QTable
from mcplay.tui.pictures.chart import Chart, Series
from mcplay.tui.pictures.sheet import Box, Part, Sheet
from mcplay.tui.themes import SERIES
from mcplay.tui.views import view_of
from mcplay.tui.views.cell_styles import PolicyCells
from mcplay.tui.views.cells import draw_grid
from mcplay.tui.views.plain import CellStyle


class _StartsAlone(CellStyle):
    def __init__(self, game: Game) -> None:
        table = game.require_table("A board")
        self.starts = set(table.observed[table.start > 0].tolist())

    def cell(self, observation: int, width: int) -> Part:
        word = "START" if width >= 5 else "S"
        return (word if observation in self.starts else ""), "bold accent"


def draw_board(sheet: Sheet, game: Game) -> None:
    draw_grid(sheet, sheet.box, game, _StartsAlone(game))
    sheet.targets.clear()  # there is nothing to inspect here


def draw_result(sheet: Sheet, experiment: Experiment, views: Sequence[Any]) -> None:
    """The policy that was watched, if there is room for it, or else a chart."""
    game, rows = experiment.game, sheet.height - 1
    fits = game.panels and view_of(game).rows_wanted(sheet.width, rows) <= rows
    if experiment.screen == "predict":
        _estimates(views).draw(sheet)
    elif experiment.screen == "watch" and fits and not too_large_to_draw(game):
        style = PolicyCells(views[0])
        width = draw_grid(sheet, sheet.box._replace(height=rows), game, style)
        sheet.centre(Box(0, rows, sheet.width, 1), style.legend(width))
    else:
        _regrets(views).draw(sheet)
    sheet.targets.clear()


def _estimates(predictions: Sequence[Prediction]) -> Chart:
    series = []
    for prediction, ink in zip(predictions, SERIES, strict=False):
        episodes, values = np.array(prediction.curve).reshape(-1, 2).T
        name = prediction.estimator if len(predictions) > 1 else "estimate"
        series.append(Series(name, episodes, values, ink))
    first = predictions[0]
    # The first is the one that the lesson is about, so it is drawn last, over the others.
    return Chart(series[::-1], first.episodes, (), ("exact", first.exact), skips_start=True)


def _regrets(tables: Sequence[QTable]) -> Chart:
    series = [
        Series(table.label, table.curve().episodes, table.regrets(), ink, str(n))
        for n, (table, ink) in enumerate(zip(tables, SERIES, strict=False), 1)
    ]
    title = [("Regret", "bold primary")]
    return Chart(series, tables[0].episodes, title, logarithmic=True)
