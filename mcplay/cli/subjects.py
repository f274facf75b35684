"""What `export` and `figure` are about: a save, or a game's exact solution."""

import functools
from collections.abc import Callable
from typing import Any

import click

from mcplay.cli import options
from mcplay.errors import McplayError
from mcplay.games.registry import BUILT_IN
from mcplay.mdp.recipe import read_options


def with_solutions(command: Callable[..., Any]) -> Callable[..., Any]:
    """Let the command's `save` be a solution: `optimal --game GAME`, or a built-in game's name."""

    @click.option("--game", metavar="GAME", help="With SAVE as `optimal`: the game to solve.")
    @click.option(
        "--game-option",
        "game_options",
        metavar="KEY=VALUE",
        multiple=True,
        help="Change one of that game's rules. Give it once for each.",
    )
    @functools.wraps(command)
    def run(save: str | None, game: str | None, game_options: tuple[str, ...], **more: Any) -> Any:
        import mcplay
        from mcplay.storage.places import save_path

        name = (save or "").lower()
        if game is not None and name != "optimal":
            raise McplayError(
                "--game is for the exact solution. Give `optimal` in place of a save."
            )
        if name in BUILT_IN and (
            game_options or not save_path(save or "", options.chosen_folder()).exists()
        ):
            game = name
        if game is None and game_options:
            raise McplayError("--game-option needs a game to be named.")
        if game is None:
            return command(save=save, **more)
        return command(save=mcplay.solve(mcplay.game(game, **read_options(game_options))), **more)

    return run
