"""`mcplay solve`, `show`, `list`, `export` and `import`."""

from typing import TYPE_CHECKING, Any

import click

from mcplay.cli import options, output
from mcplay.cli.options import with_game_options, with_solutions
from mcplay.cli.train import offer_recovered, run_json
from mcplay.paths import expanded
from mcplay.words import number

if TYPE_CHECKING:
    from mcplay.mdp.game import Game

_all_option = click.option("--all", "everything", is_flag=True, help="List Q for every state.")


@click.command()
@click.argument("game")
@options.setting_options("gamma")
@_all_option
@options.saves_option
@options.json_option
@with_game_options
def solve(game: "Game", gamma: float | None, everything: bool, as_json: bool) -> None:
    """Print a game's exact solution."""
    import mcplay
    from mcplay.cli.charts import print_policy
    from mcplay.reports.exact_report import solution_report
    from mcplay.reports.grid import Grid

    solution = mcplay.solve(game, 1.0 if gamma is None else gamma)
    solved = solution.game
    if as_json:
        states = {solved.observations.text(s): s for s in solved.live.tolist()}
        output.print_json(
            {
                "game": solved.name,
                "gamma": solution.gamma,
                "time_limit": solved.time_limit,
                "optimal_value": solution.value,
                "clock_regret": solution.clock_regret,
                "policy": {t: solved.actions.value(solution.actions[s]) for t, s in states.items()},
                "q": {text: solution.flat_q[s].tolist() for text, s in states.items()},
            }
        )
        return
    print_policy(Grid.of_solution(solution), everything)
    output.print_report(solution_report(solution))


@click.command()
@click.argument("save")
@_all_option
@options.saves_option
@options.json_option
def show(save: str, everything: bool, as_json: bool) -> None:
    """Print a save's policy, its score and its costliest mistakes."""
    import mcplay
    from mcplay.cli.charts import print_policy
    from mcplay.grading.grades import grade_table
    from mcplay.learning.defaults import command_options
    from mcplay.reports.grid import Grid
    from mcplay.reports.run_report import run_report

    agent = mcplay.load(save, saves=options.chosen_folder())
    run = agent.run
    if as_json:
        path = agent.origin.path if agent.origin else None
        output.print_json(run_json(run, path) | {"epsilon_changes": run.epsilon_changes})
        return
    table = run.scored_table()
    print_policy(Grid.of(table), everything, table.score_gamma)
    facts = grade_table(save, table, table.score_gamma).regret_facts()
    if table.settings:
        facts.append(("settings", " ".join(command_options(table.game, table.settings))))
    output.print_report(run_report(table), *facts)


@click.command("list")
@options.saves_option
@options.json_option
def list_saves(as_json: bool) -> None:
    """List the saves, newest first."""
    from mcplay.storage import places, saves

    offer_recovered()
    folder = places.saves_folder(options.chosen_folder())
    found = list(saves.listing(folder))
    if as_json:
        output.print_json([listed.as_dict() for listed in found])
    elif not found:
        output.say(f"There are no saves in {folder}. Try: mcplay train blackjack --save mine")
    else:
        rows = [
            [s.path.stem, s.game, s.method, f"{s.episodes:,}", str(s.score), number(s.score.regret)]
            if s.score
            else [s.path.stem, s.error]
            for s in found
        ]
        output.print_table(
            ("name", "game", "method", "episodes", "value", "regret"), rows, "<<<>>>"
        )
        output.say(f"in {folder}")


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
@options.file_game_option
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


COMMANDS: list[click.Command] = [solve, show, list_saves, export, import_table]
