"""GAME and its --game-option, on every command that takes a game."""

import ast
import functools
from collections.abc import Callable
from typing import Any

import click

from mcplay.errors import McplayError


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
        from mcplay.games.catalog import get_game

        if game is None and game_options:
            raise McplayError("--game-option needs a game to be named.")
        options = dict(map(_option, game_options))
        return command(game=None if game is None else get_game(game, **options), **others)

    return with_game


def _option(pair: str) -> tuple[str, Any]:
    key, equals, text = (part.strip() for part in pair.partition("="))
    if not equals:
        raise McplayError(
            f"Write --game-option as KEY=VALUE, as in is_slippery=False, not {pair!r}."
        )
    try:
        return key, ast.literal_eval(text.title() if text.lower() in ("true", "false") else text)
    except (ValueError, SyntaxError):
        return key, text
