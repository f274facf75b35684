"""How results look in a notebook: a short table, and a picture if matplotlib is there."""

import base64
import html
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import singledispatch
from typing import Any

import numpy as np

from mcplay.api.agent import Agent
from mcplay.api.figures import figure
from mcplay.api.progress import notebook
from mcplay.api.scoring import GradeRow, GradeRows, score
from mcplay.checking.report import CheckResult
from mcplay.errors import McplayError
from mcplay.experiments.comparison import Comparison
from mcplay.experiments.figures.result import FigureResult
from mcplay.experiments.report import comparison_report
from mcplay.grading.accuracy import Accuracy
from mcplay.grading.batch import rows_report
from mcplay.mdp.game import Game
from mcplay.reports.exact_report import prediction_report, solution_report
from mcplay.reports.report import Report, score_facts
from mcplay.reports.run_report import run_report
from mcplay.runs.estimates import Estimates
from mcplay.runs.history import Curve
from mcplay.runs.prediction import Prediction
from mcplay.solver.optimum import Solution
from mcplay.solver.scoring import Score
from mcplay.words import clipped, number

MOST_ROWS = 40
_LONGEST_CELL = 400  # characters


def register() -> None:
    """In a notebook, have IPython show each kind of result by `as_html`."""
    if (shell := notebook()) is None:
        return
    for kind in as_html.registry.keys() - {object}:
        shell.display_formatter.formatters["text/html"].for_type(kind, as_html)
    shell.display_formatter.formatters["image/png"].for_type(FigureResult, as_png)


def as_png(picture: FigureResult) -> Any:
    try:
        return picture.figure._repr_png_()
    except McplayError:
        return None


@singledispatch
def as_html(result: object) -> str | None:
    return None


@as_html.register
def _agent(agent: Agent) -> str:
    report = run_report(agent.run.scored_table())
    report = replace(report, notes=[*agent.notes, *report.notes])
    return _report(report) + _image(lambda: figure("policy", of=agent).figure)


@as_html.register
def _report(report: Report) -> str:
    notes = [*report.notes]
    if report.remedy:
        notes.append(f"Try {report.remedy.name}: {report.remedy.as_call()}")
    facts = _across(dict(report.facts)) if report.facts else ""
    return facts + "".join(_table(t.columns, t.rows) for t in report.tables) + _notes(notes)


@as_html.register
def _check(result: CheckResult) -> str:
    return _report(result.report)


@as_html.register
def _solution(solution: Solution) -> str:
    return _report(solution_report(solution)) + _image(lambda: figure("policy", of=solution).figure)


@as_html.register
def _prediction(prediction: Prediction) -> str:
    picture = _image(lambda: figure("values", of=prediction).figure)
    return _report(prediction_report(prediction)) + picture


@as_html.register
def _estimates(estimates: Estimates) -> str:
    facts = {"shape": " × ".join(map(str, estimates.estimate.shape))}
    facts["estimated"] = f"{np.isfinite(estimates.estimate).sum():,}"
    facts["with a standard error"] = f"{np.isfinite(estimates.standard_error).sum():,}"
    return _across(facts) + _notes([f"Its arrays are {', '.join(vars(estimates))}."])


@as_html.register
def _score(result: Score) -> str:
    return _report(Report(facts=score_facts(result)))


@as_html.register
def _curve(curve: Curve) -> str:
    """Its tenfolds, and its end."""
    rows = [*curve]
    shown = [row for row in rows[:-1] if str(row["episodes"]).rstrip("0") == "1"] + rows[-1:]
    cells = [
        [
            f"{row['episodes']:,}",
            number(row["reward"]),
            f"{row['cut']:.0%}",
            _value(row["value"]),
            number(row["rms_error"]),
        ]
        for row in shown
    ]
    return _table(["episodes", "reward", "cut", "value", "RMS error"], cells)


def _value(value: float) -> str:
    return "never finishes" if value == -np.inf else number(value)


@as_html.register
def _comparison(comparison: Comparison) -> str:
    if not comparison.finished:
        return _notes(["No run has finished."])
    report = comparison_report(comparison, comparison.final)
    return _report(report) + _image(lambda: comparison.figure)


@as_html.register
def _rows(rows: GradeRows) -> str:
    return _report(rows_report(rows)) if rows else ""


@as_html.register
def _row(row: GradeRow) -> str:
    return _rows(GradeRows([row]))


@as_html.register
def _accuracy(accuracy: Accuracy) -> str:
    return _report(accuracy.report())


@as_html.register
def _game(game: Game) -> str:
    actions = ", ".join(map(game.action_name, range(min(game.actions.size, MOST_ROWS))))
    table = _across({"game": game.name, "states": f"{len(game.live):,}", "actions": actions})
    if game.table is None:
        return table + _notes([f"It has no outcome table: {game.why_no_table}."])

    def value_of(policy: str) -> float | None:
        try:
            return score(policy, game).value
        except McplayError:  # a game may have no optimum
            return None

    return table + _notes(f"{heading}: {text}" for heading, text in game.rule_book(value_of))


@as_html.register
def _figure(picture: FigureResult) -> str | None:
    """Nothing if it can be drawn, as a notebook prefers HTML to a PNG. Else its numbers."""
    try:
        _ = picture.figure
    except McplayError as error:
        return _table(["data", ""], [*_described(picture.data)]) + _notes([str(error)])
    return None


def _described(data: Mapping[str, Any], prefix: str = "") -> Iterable[list[str]]:
    for name, value in data.items():
        if isinstance(value, Mapping):
            yield from _described(value, f"{prefix}{name}: ")
        elif isinstance(value, np.ndarray | list):
            size = " × ".join(map(str, getattr(value, "shape", [len(value)])))
            yield [f"{prefix}{name}", f"{size} entries"]
        else:
            yield [f"{prefix}{name}", number(value) if isinstance(value, float) else str(value)]


def _image(draw: Callable[[], Any]) -> str:
    """Nothing without matplotlib, or if there is nothing to draw yet."""
    try:
        png, size = draw()._repr_png_()
    except McplayError:
        return ""
    source = f"data:image/png;base64,{base64.b64encode(png).decode()}"
    return f'<img src="{source}" alt="figure" width="{size["width"]}" style="max-width:100%">'


def _across(facts: Mapping[str, str]) -> str:
    return _table([*facts], [[*facts.values()]])


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    def line(tag: str, cells: Sequence[str]) -> str:
        return "<tr>" + "".join(f"<{tag}>{_text(cell)}</{tag}>" for cell in cells) + "</tr>"

    body = "".join(line("td", row) for row in rows[:MOST_ROWS])
    more = len(rows) - MOST_ROWS
    rest = [f"And {more:,} more. pandas.DataFrame takes them all."] if more > 0 else []
    return f"<table><thead>{line('th', header)}</thead><tbody>{body}</tbody></table>{_notes(rest)}"


def _notes(notes: Iterable[str]) -> str:
    return "".join(f"<p>{_text(note, 5 * _LONGEST_CELL)}</p>" for note in notes)


def _text(text: str, longest: int = _LONGEST_CELL) -> str:
    """A notebook would read markup, and would set all between two dollar signs as a formula."""
    return html.escape(clipped(text, longest)).replace("$", "<span>$</span>")
