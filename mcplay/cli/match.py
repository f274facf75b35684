"""The commands that open a match. Each checks what it was given before the screen is taken over."""

from typing import TYPE_CHECKING, Any

import click

from mcplay.cli import interactive, options
from mcplay.cli.games import with_game_options
from mcplay.learning.settings import OPTIONS
from mcplay.match import levels

if TYPE_CHECKING:
    from mcplay.games.game import Game

_luck_option: Any = options.declared("seed", OPTIONS["seed"], "The same seed deals the same luck.")


@click.command()
@click.argument("game", required=False)
@options.declared("opponent", levels.OPPONENT)
@click.option("--agent", metavar="SAVE", help="Play against this save, and not a new agent.")
@options.declared("level", levels.LEVEL)
@options.declared("length", levels.LENGTH)
@_luck_option
@options.saves_option
@with_game_options
def match(game: "Game | None", opponent: str | None, agent: str | None, **chosen: Any) -> int:
    """Play against an agent, with the same luck for both."""
    from mcplay.files import places, saves
    from mcplay.match.terms import Terms
    from mcplay.tui.screens.match import show

    if agent is not None:
        if opponent == "optimal" or chosen["level"]:
            raise click.UsageError("--agent goes with neither --level nor --opponent optimal.")
        path = places.save_path(agent, options.chosen_folder())
        chosen["agent"] = path.stem, saves.load(path)
        game = game or chosen["agent"][1].game
    if game is None:
        raise click.UsageError("Name a game, such as blackjack or cliff.")
    terms = Terms(game, **options.given(chosen | {"kind": opponent}))
    terms.ready_opponent()
    return interactive.launch(lambda app: show(app, terms, at_once=True))


COMMANDS = (match,)
