"""`mcplay solve`, `show` and `list`."""

from typing import TYPE_CHECKING

import click

from mcplay.cli import options, output, recovered
from mcplay.cli.games import with_game_options
from mcplay.cli.train import run_json
from mcplay.words import number

if TYPE_CHECKING:
    from mcplay.mdp.game import Game

all_option = click.option("--all", "everything", is_flag=True, help="List Q for every state.")


@click.command()
@click.argument("game")
@options.setting_options("gamma")
@all_option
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
@all_option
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

    recovered.offer()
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
