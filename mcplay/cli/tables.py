"""`mcplay score`, `export` and `import`."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

from mcplay.cli import options, output
from mcplay.cli.batch import Batch, out_option, print_rows
from mcplay.cli.games import with_game_options
from mcplay.cli.subjects import with_solutions
from mcplay.learning.settings import EPISODES, ESTIMATOR, OPTIONS
from mcplay.paths import expanded
from mcplay.reports.report import Report, at_gamma, score_facts

if TYPE_CHECKING:
    from mcplay.grading.grades import Grade
    from mcplay.grading.value_grades import ValueGrade
    from mcplay.mdp.game import Game


game_option = click.option(
    "--game", metavar="GAME", help="Needed unless the file names its game or is for Blackjack."
)


@click.command()
@click.argument("names", metavar="SAVE_OR_FILE...", nargs=-1, required=True)
@game_option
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
@options.json_option
@options.data_option("csv", "Print CSV.")
@out_option
@options.force_option
@options.saves_option
@with_game_options
def score(
    names: tuple[str, ...],
    game: "Game | None",
    gamma: float | None,
    values_of: str | None,
    as_json: bool,
    as_csv: bool,
    out: str | None,
    force: bool,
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
    from mcplay.api.tables import grader

    batch = Batch(as_json, as_csv, out, force)
    how = options.given(how)
    if how and values_of is None:
        raise click.UsageError("To say how a table's episodes were played, give --values-of too.")
    row_of, kind = grader(game, gamma, values_of, options.chosen_folder(), how)
    rows = batch.results(names, row_of, kind, "scoring")
    print_one = _print_one if values_of is None else _print_one_error
    batch.report(rows, lambda: print_rows(rows, print_one), "score", "scored")


def _print_one(grade: "Grade") -> None:
    assert grade.game and grade.score
    facts = [("scored", grade.path), ("game", grade.game.name), *score_facts(grade.score)]
    output.print_report(Report(facts=facts + grade.regret_facts(), notes=grade.notes))
    if grade.has_values and grade.wrong_states:
        output.note(
            "That grades its greedy policy. If it holds a policy's values, use --values-of."
        )


def _print_one_error(grade: "ValueGrade") -> None:
    assert grade.game and grade.accuracy
    report = grade.accuracy.report()
    facts = [("scored", grade.path), ("game", grade.game.name + at_gamma(grade.gamma))]
    output.print_report(replace(report, facts=[*facts, *report.facts]))


@click.command()
@click.argument("save")
@click.argument("file")
@click.option(
    "--what",
    type=click.Choice(["q", "policy", "curve"], case_sensitive=False),
    default="q",
    help="The Q-table (the default), the policy as a chart, or the learning curve.",
)
@options.force_option
@options.saves_option
@options.json_option
@with_solutions
def export(save: Any, file: str, what: str, force: bool, as_json: bool) -> None:
    """Write a save's Q-table, policy or learning curve.

    FILE ends in .csv, or for a Q-table in .json or .npy. In place of a save, a built-in game's
    name gives its exact solution, and so does `optimal` with --game.
    """
    import mcplay
    from mcplay.storage.export import TITLES

    path = mcplay.export(save, file, what, force=force, saves=options.chosen_folder())
    if as_json:
        output.print_json({"what": what, "path": str(path)})
    else:
        output.say(f"Wrote the {TITLES[what]} to {path}")


@click.command("import")
@click.argument("file")
@game_option
@click.option("--save", metavar="SAVE", help="Keep it there. By default, under the file's name.")
@options.force_option
@options.saves_option
@options.json_option
@with_game_options
def import_table(
    file: str, game: "Game | None", save: str | None, force: bool, as_json: bool
) -> None:
    """Make a save of a table or a strategy chart.

    FILE is a NumPy array, JSON or CSV. The save can be shown, inspected and played against.
    """
    import mcplay
    from mcplay.reports.run_report import run_report

    agent = mcplay.import_table(file, game)
    name = expanded(file).name.rpartition(".")[0] or expanded(file).name
    path = agent.save(name if save is None else save, force=force, saves=options.chosen_folder())
    run = agent.run
    if as_json:
        facts = {"game": run.game.name, **run.score().as_dict()}
        output.print_json({**facts, "path": str(path), "notes": agent.notes})
    else:
        notes = [("note", note) for note in agent.notes]
        output.print_report(run_report(run.scored_table()), *notes, ("saved", str(path)))


COMMANDS: list[click.Command] = [score, export, import_table]
