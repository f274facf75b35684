"""The commands that open a match. Each checks what it was given before the screen is taken over."""

from typing import TYPE_CHECKING, Any

import click

from mcplay.cli import interactive, options
from mcplay.cli.games import with_game_options
from mcplay.learning.settings import OPTIONS
from mcplay.match import levels

if TYPE_CHECKING:
    from mcplay.mdp.game import Game

_luck_option: Any = options.declared("seed", OPTIONS["seed"], "The same seed deals the same luck.")


@click.command()
@click.argument("game", required=False)
@options.declared("opponent", levels.OPPONENT)
@click.option("--agent", metavar="SAVE", help="Play against this save, and not a new agent.")
@options.declared("level", levels.LEVEL)
@options.declared("length", levels.LENGTH)
@options.declared("maps", levels.MAPS)
@_luck_option
@options.saves_option
@with_game_options
def match(game: "Game | None", opponent: str | None, agent: str | None, **chosen: Any) -> int:
    """Play against an agent, with the same luck for both.

    With no options, it is your next opponent on the game's ladder.
    """
    from mcplay.catalog import get_game
    from mcplay.match.terms import Terms
    from mcplay.storage import places, saves
    from mcplay.tui.play.match import show

    if chosen["maps"] and game:
        raise click.UsageError("--maps makes its own maps, so name no game.")
    if chosen["maps"]:
        game = get_game("cliff")  # which is what the form offers in their place
    if agent is not None:
        if opponent in (levels.OPTIMAL, levels.LADDER) or chosen["level"]:
            raise click.UsageError(
                "--agent goes with neither --level nor --opponent optimal or ladder."
            )
        path = places.save_path(agent, options.chosen_folder())
        chosen["agent"] = path.stem, saves.load(path)
        game = game or chosen["agent"][1].game
    if game is None:
        raise click.UsageError("Name a game, such as blackjack or cliff.")
    terms = Terms(game, **options.given(chosen | {"kind": opponent}))
    if terms.agent:
        terms.opponents()  # to refuse an agent for another game
    return interactive.launch(lambda app: show(app, terms, at_once=True))


@click.command()
@options.declared("method", levels.BLIND_METHOD)
@options.declared("map", levels.BLIND_MAP)
@options.declared("size", levels.BLIND_SIZE)
@options.declared("episodes", levels.BLIND_EPISODES)
@options.declared("seed", OPTIONS["seed"], "The same seed hides the same map.")
def blind(**chosen: Any) -> int:
    """Learn a hidden map faster than an untrained agent does."""
    from mcplay.match.blind import BlindTerms
    from mcplay.tui.play.blind import show

    terms = BlindTerms(**options.given(chosen))
    return interactive.launch(lambda app: show(app, terms))


COMMANDS = (match, blind)
