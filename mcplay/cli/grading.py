"""`mcplay score` and `check`: a row for each input, printed and perhaps written to a file."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

from mcplay.cli import options, output, progress
from mcplay.cli.options import with_game_options
from mcplay.errors import McplayError, unknown
from mcplay.learning.settings import EPISODES, ESTIMATOR, OPTIONS
from mcplay.reports.report import Report, at_gamma, score_facts

if TYPE_CHECKING:
    from mcplay.checking.marking import Checked
    from mcplay.grading.accuracy import ValueGrade
    from mcplay.grading.batch import Batch, ResultRow
    from mcplay.grading.grades import Grade
    from mcplay.mdp.game import Game


def _with_batch(command: Callable[..., Any]) -> Callable[..., Any]:
    """The command gets its `names` as a `batch`, and the `form` to print: json, csv or text."""

    @options.json_option
    @options.data_option("csv", "Print CSV.")
    @click.option(
        "--out", metavar="FILE", help="Also write the results to this .csv or .json file."
    )
    @options.force_option
    @functools.wraps(command)
    def with_batch(
        names: Sequence[str], as_json: bool, as_csv: bool, out: str | None, force: bool, **rest: Any
    ) -> Any:
        from mcplay.grading.batch import Batch

        if as_json and as_csv:
            raise click.UsageError("Choose --json or --csv, not both.")
        form = "json" if as_json else "csv" if as_csv else "text"
        return command(batch=Batch(names, out, force), form=form, **rest)

    return with_batch


@click.command()
@click.argument("names", metavar="SAVE_OR_FILE...", nargs=-1, required=True)
@options.file_game_option
@options.declared(
    "gamma", OPTIONS["gamma"], "Discount returns by this much; by default, not at all."
)
@click.option("--values-of", metavar="P", help="Score V or Q against this policy's true values.")
@options.declared("episodes", EPISODES, "With --values-of: how many it was learned from.")
@options.declared("epsilon", OPTIONS["epsilon"], "With --values-of: P's share of random play.")
@click.option("--behavior", "--behaviour", metavar="B", help="With --values-of: who played.")
@options.declared("behavior_epsilon", OPTIONS["epsilon"], "B's share of random play.")
@options.declared("estimator", ESTIMATOR)
@click.option("--from", "start", metavar="STATE", help="With --values-of: where episodes began.")
@options.setting_options("visits", "max_steps")
@_with_batch
@options.saves_option
@with_game_options
def score(
    batch: "Batch",
    form: str,
    game: "Game | None",
    gamma: float | None,
    values_of: str | None,
    **how: Any,
) -> None:
    """Score saves, tables and strategy charts exactly.

    Give saves, files (.npy, .npz, JSON, CSV), folders, or with --game built-in policies such as
    optimal, random and stick-20. Each gets a row with its value, its regret and its costliest
    mistakes, or with the reason why it cannot be read. The exit status is 1 if none can be.

    Regret grades the greedy policy, not the code that learned it: `mcplay check` does that.
    With --values-of, a V or Q table's numbers get their RMS error instead, and with --episodes
    the range that correct code gives.
    """
    from mcplay.api.scoring import grader

    how = options.given(how)
    if how and values_of is None:
        raise click.UsageError("To say how a table's episodes were played, give --values-of too.")
    row_of, kind = grader(game, gamma, values_of, options.chosen_folder(), how)
    with progress.progress_bar("scoring") as show:
        rows = batch.rows(row_of, kind, show)
    _print_rows(rows, form, _print_grade if values_of is None else _print_accuracy)
    _finish(batch, rows, "score", "scored")


def _print_grade(grade: "Grade") -> None:
    assert grade.game and grade.score
    facts = [("scored", grade.path), ("game", grade.game.name), *score_facts(grade.score)]
    output.print_report(Report(facts=facts + grade.regret_facts(), notes=grade.notes))
    if grade.has_values and grade.wrong_states:
        output.note(
            "That grades its greedy policy. If it holds a policy's values, use --values-of."
        )


def _print_accuracy(grade: "ValueGrade") -> None:
    assert grade.game and grade.accuracy
    report = grade.accuracy.report()
    facts = [("scored", grade.path), ("game", grade.game.name + at_gamma(grade.gamma))]
    output.print_report(replace(report, facts=[*facts, *report.facts]))


@click.command()
@click.argument("names", metavar="FILE_OR_FOLDER...", nargs=-1, required=True)
@click.option("--game", metavar="GAME", help="Require episodes that this game could have given.")
@click.option("--method", metavar="RULE", help="Require this rule, such as first-visit or sarsa.")
@options.declared("gamma", OPTIONS["gamma"], "Require this discount.")
@options.declared("alpha", OPTIONS["alpha"], "Require this constant step size.")
@options.declared("epsilon", OPTIONS["epsilon"], "Require ε-greedy play with this ε.")
@options.declared("episodes", EPISODES, "Require at least this many episodes.")
@_with_batch
@with_game_options
def check(batch: "Batch", form: str, **wanted: Any) -> None:
    """Check hand-ins again from their episodes, and mark a class.

    A hand-in is what report.save writes after mcplay.check. Nobody's code is run. Each gets a row
    with the rules that reproduce its table, or with the reason why it cannot be read. The exit
    status is 1 if none can be.

    With any requirement, each row says whether it passed and what it did not meet. The exit status
    is then 1 if some row did not pass.
    """
    from mcplay.checking.marking import Assignment, Checked, Marked, check_file, with_copies_marked
    from mcplay.checking.student_work import RULE_NAMES

    assignment = Assignment(**wanted)
    if assignment.method not in (None, *RULE_NAMES):
        raise unknown("method", assignment.method, RULE_NAMES)
    if assignment.game:
        assignment.game.require_table("--game")
    kind = Marked if assignment.required else Checked
    with progress.progress_bar("checking") as show:
        rows = with_copies_marked(batch.rows(lambda name: check_file(name, assignment), kind, show))
    _print_rows(rows, form, _print_checked)
    results = {row.report["result"] for row in rows if not row.error}
    if form == "text" and len(rows) > 1 and results - {"correct", "not correct"}:
        output.say("")
        output.say("Check one file alone for its whole report, with what is left in doubt.")
    _finish(batch, rows, "check", "checked")
    if assignment.required:
        passed = sum(isinstance(row, Marked) and row.passed for row in rows)
        output.note(f"Passed {passed:,} of {len(rows):,}.")
        if passed < len(rows):
            raise click.exceptions.Exit(1)


def _print_checked(row: "Checked") -> None:
    for line in row.text.splitlines():
        output.say(line)
    for remark in row.remarks():
        output.say(f"Not met: {remark}")


def _print_rows(rows: "Sequence[ResultRow]", form: str, print_one: Callable[[Any], None]) -> None:
    """As text: a table, or all that is known of a lone row. A lone error is left for `_finish`."""
    from mcplay.grading.batch import csv_rows, rows_report
    from mcplay.storage.export import csv_text

    if form == "json":
        output.print_json([row.as_dict() for row in rows])
    elif form == "csv":
        output.print_data(csv_text(csv_rows(type(rows[0]), rows)))
    elif len(rows) > 1:
        output.print_report(rows_report(rows))
    elif not rows[0].error:
        print_one(rows[0])


def _finish(batch: "Batch", rows: "Sequence[ResultRow]", verb: str, done: str) -> None:
    """It is an error only if every input failed. `verb` and `done` are as score and scored."""
    batch.write(type(rows[0]), rows)
    count, failed = len(rows), [row for row in rows if row.error]
    written = f" The results are in {batch.out}." if batch.out else ""
    if count == len(failed) == 1:
        raise McplayError(f"Cannot {verb} {failed[0].path}. {failed[0].error}{written}")
    if count == len(failed):
        raise McplayError(f"None of the {count:,} could be {done}.{written}")
    if failed or batch.out:
        output.note(f"{done.capitalize()} {count - len(failed):,} of {count:,}.{written}")


COMMANDS: list[click.Command] = [score, check]
