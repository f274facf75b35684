"""GAME and its --game-option, on every command that takes a game."""

import functools
from collections.abc import Callable
from typing import Any

import click

from mcplay.errors import McplayError
from mcplay.mdp.recipe import read_options


def with_game_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add --game-option. The command's `game` is then a `Game`, or None if none was named."""

    @click.option(
        "--game-option",
        "game_options",
        metavar="KEY=VALUE",
        multiple=True,
        help="Change one of the game's rules, as in is_slippery=False. Give it once for each.",
    )
    @functools.wraps(command)
    def with_game(game: str | None, game_options: tuple[str, ...], **others: Any) -> Any:
        from mcplay.catalog import get_game

        if game is None and game_options:
            raise McplayError("--game-option needs a game to be named.")
        options = read_options(game_options)
        return command(game=None if game is None else get_game(game, **options), **others)

    return with_game
