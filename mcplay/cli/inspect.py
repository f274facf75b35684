"""`mcplay solve`, `show` and `list`."""

from typing import TYPE_CHECKING

import click

from mcplay.cli import options, output
from mcplay.cli.games import with_game_options
from mcplay.cli.train import run_facts, run_json
from mcplay.words import number

if TYPE_CHECKING:
    import numpy as np

    from mcplay.games.game import Game

_ROWS_SHOWN = 30
_MISTAKES_SHOWN = 5
_TILES = {"C": "#", "H": "#", "#": "#", "G": "G"}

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
                "policy": {t: solved.actions.value(solution.actions[s]) for t, s in states.items()},
                "q": {text: solution.flat_q[s].tolist() for text, s in states.items()},
            }
        )
        return
    _print_policy(solved, solution.flat_q, solution.actions, {}, everything)
    within = f" within {solved.time_limit:,} steps" if solved.time_limit else ""
    optimum = f"{round(solution.value, 8):.10g}{within}, at γ = {solution.gamma:g}"
    output.print_facts([("game", solved.name), ("optimum", optimum)])


@click.command()
@click.argument("save")
@all_option
@options.saves_option
@options.json_option
def show(save: str, everything: bool, as_json: bool) -> None:
    """Print a save's policy, its score and its costliest mistakes."""
    import mcplay
    from mcplay.learning.defaults import command_options
    from mcplay.solver.scoring import mistakes, wrong_cells

    agent = mcplay.load(save, saves=options.chosen_folder())
    run, game = agent.run, agent.run.game
    if as_json:
        path = agent.origin.path if agent.origin else None
        output.print_json(run_json(run, path) | {"epsilon_changes": run.epsilon_changes})
        return
    marks = dict.fromkeys(wrong_cells(game, run.actions).nonzero()[0].tolist(), "*")
    marks |= dict.fromkeys((~run.visited).nonzero()[0].tolist(), "?")
    _print_policy(game, run.q, run.actions, marks, everything)
    facts = run_facts(run)
    if run.imported_from is None:
        facts.append(("settings", " ".join(command_options(game, run.settings))))
    facts += [("ε", f"{a:g} to {b:g} at episode {n:,}") for n, a, b in run.epsilon_changes]
    facts += output.score_facts(run.score())
    for mistake in mistakes(game, run.policy)[:_MISTAKES_SHOWN]:
        cost = f" (costs {mistake.cost:.2g} an episode)" if run.score().finishes else ""
        facts.append(("mistake", mistake.describe(game) + cost))
    output.print_facts(facts)


@click.command("list")
@options.saves_option
@options.json_option
def list_saves(as_json: bool) -> None:
    """List the saves, newest first."""
    from mcplay.files import places, saves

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


def _print_policy(
    game: "Game", q: "np.ndarray", actions: "np.ndarray", marks: dict[int, str], everything: bool
) -> None:
    panels = game.panels
    if everything or not panels:
        states = game.live[: None if everything else _ROWS_SHOWN].tolist()
        names = [game.action_name(action) for action in range(game.actions.size)]
        rows = (
            [game.describe(s), names[actions[s]] + marks.get(s, ""), *map(number, q[s].tolist())]
            for s in states
        )
        output.print_table(("state", "best", *names), rows, "<<" + ">" * len(names))
        if len(states) < len(game.live):
            output.say(f"… of {len(game.live):,} states. --all lists them all.")
    else:
        tiles = "".join(panels[0].tiles)

        def cell(s: int) -> str:
            if tiles and tiles[s] in _TILES:
                return _TILES[tiles[s]] + " "
            return game.symbol(actions[s]) + marks.get(s, " ")

        blocks = [
            [f"   {panel.title}", "   " + "".join(f"{c[-2:]:<2}" for c in panel.columns)]
            * bool(panel.title)
            + [
                f"{label:>2} " * bool(panel.title) + "".join(map(cell, row))
                for label, row in zip(panel.rows, panel.cells.tolist(), strict=True)
            ]
            for panel in panels
        ]
        for line in range(max(map(len, blocks))):
            output.say("".join(f"{''.join(b[line : line + 1]):<26}" for b in blocks).rstrip())
    key = []
    if panels and not panels[0].tiles and not everything:
        letters = (f"{game.symbol(a)} {game.action_name(a)}" for a in range(game.actions.size))
        key += [", ".join(letters), f"{panels[0].across} is across"]
    if marks:
        key.append("* not optimal, ? never visited")
    output.say("; ".join(key))
