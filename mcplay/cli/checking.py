"""`mcplay check`."""

from functools import partial
from typing import TYPE_CHECKING, Any

import click

from mcplay.cli import options, output
from mcplay.cli.batch import Batch, out_option, print_rows
from mcplay.cli.games import with_game_options
from mcplay.errors import unknown
from mcplay.learning.settings import EPISODES, OPTIONS

if TYPE_CHECKING:
    from mcplay.checking.marking import Checked


@click.command()
@click.argument("names", metavar="FILE_OR_FOLDER...", nargs=-1, required=True)
@click.option("--game", metavar="GAME", help="Require episodes that this game could have given.")
@click.option("--method", metavar="RULE", help="Require this rule, such as first-visit or sarsa.")
@options.declared("gamma", OPTIONS["gamma"], "Require this discount.")
@options.declared("alpha", OPTIONS["alpha"], "Require this constant step size.")
@options.declared("epsilon", OPTIONS["epsilon"], "Require ε-greedy play with this ε.")
@options.declared("episodes", EPISODES, "Require at least this many episodes.")
@options.json_option
@options.data_option("csv", "Print CSV.")
@out_option
@options.force_option
@with_game_options
def check(
    names: tuple[str, ...], as_json: bool, as_csv: bool, out: str | None, force: bool, **wanted: Any
) -> None:
    """Check hand-ins again from their episodes, and mark a class.

    A hand-in is what report.save writes after mcplay.check. Nobody's code is run. Each gets a row
    with the rules that reproduce its table, or with the reason why it cannot be read. The exit
    status is 1 if none can be.

    With any requirement, each row says whether it passed and what it did not meet. The exit status
    is then 1 if some row did not pass.
    """
    from mcplay.checking.marking import Assignment, Checked, Marked, check_file, with_copies_marked
    from mcplay.checking.rules import RULE_NAMES

    batch, assignment = Batch(as_json, as_csv, out, force), Assignment(**wanted)
    if assignment.method not in (None, *RULE_NAMES):
        raise unknown("method", assignment.method, RULE_NAMES)
    if assignment.game:
        assignment.game.require_table("--game")
    row_of, kind = (
        partial(check_file, assignment=assignment),
        Marked if assignment.required else Checked,
    )
    rows = with_copies_marked(batch.results(names, row_of, kind, "checking"))
    batch.report(rows, lambda: _print(rows), "check", "checked")
    if assignment.required:
        passed = sum(isinstance(row, Marked) and row.passed for row in rows)
        output.note(f"Passed {passed:,} of {len(rows):,}.")
        if passed < len(rows):
            raise click.exceptions.Exit(1)


def _print(rows: list["Checked"]) -> None:
    print_rows(rows, _print_one)
    results = {row.report["result"] for row in rows if not row.error}
    if len(rows) > 1 and results - {"correct", "not correct"}:
        output.say("")
        output.say("Check one file alone for its whole report, with what is left in doubt.")


def _print_one(row: "Checked") -> None:
    for line in row.text.splitlines():
        output.say(line)
    for remark in row.remarks():
        output.say(f"Not met: {remark}")
