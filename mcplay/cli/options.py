"""Options that several commands share. Those for settings are made from their declarations."""

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import click

from mcplay.cli import output
from mcplay.errors import McplayError
from mcplay.games.registry import BUILT_IN
from mcplay.learning.settings import EPISODES, ESTIMATOR, OPTIONS
from mcplay.mdp.recipe import read_options
from mcplay.options import Option
from mcplay.own_code.named import split_methods

if TYPE_CHECKING:
    from mcplay.mdp.game import Game

F = TypeVar("F", bound=Callable[..., Any])

POLICY_HELP = (
    "optimal, random, always-ACTION, a save, a table's file, or for Blackjack stick-20 or dealer."
)


def data_option(kind: str, help_text: str) -> Any:
    """A flag such as --json, under which stdout carries nothing but the data."""

    def reserve(_: click.Context, __: click.Parameter, chosen: bool) -> bool:
        if chosen:
            output.reserve_stdout()
        return chosen

    return click.option(f"--{kind}", f"as_{kind}", is_flag=True, callback=reserve, help=help_text)


json_option = data_option("json", "Print one JSON value.")
resume_option = click.option("--resume", metavar="SAVE", help="Go on from this save.")
file_game_option = click.option(
    "--game", metavar="GAME", help="Needed unless the file names its game or is for Blackjack."
)
force_option = click.option("--force", is_flag=True, help="Replace a file that exists.")


def _remember_folder(context: click.Context, _: click.Parameter, folder: str | None) -> None:
    if folder is not None:
        context.meta["saves"] = folder


saves_option = click.option(
    "--saves",
    metavar="DIR",
    expose_value=False,
    callback=_remember_folder,
    help="The saves folder. Else MCPLAY_SAVES, else ./saves if it exists, else your data folder.",
)


def chosen_folder() -> str | None:
    """What --saves said, before the command's name or after it."""
    return click.get_current_context().meta.get("saves")


def declared(name: str, option: Option, help_text: str = "") -> Callable[[F], F]:
    """The command-line option for a declared setting. Left out, it is None."""
    flag = "--" + name.replace("_", "-")
    if option.kind is bool:
        return click.option(flag, is_flag=True, default=None, help=option.help)
    choices = f" One of: {', '.join(option.choices)}." if option.choices else ""
    return click.option(
        flag,
        metavar="NAME" if option.choices else "N" if option.kind is int else "X",
        help=(help_text or option.help) + choices,
        callback=lambda _, __, text: None if text is None else option.check(flag, text),
    )


def _together(*options: Callable[[F], F]) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


class OneOrSeveral(Option):
    """Several values, with commas between them, are left for a comparison to read."""

    def check(self, name: str, value: Any) -> Any:
        return value if "," in value else super().check(name, value)


class _MethodOrLearner(Option):
    """A plain learner that has no compiled form, such as td0, may stand as a method."""

    def check(self, name: str, value: Any) -> Any:
        compiled, plain = split_methods([value])
        return (compiled or plain)[0]


def setting_options(*names: str) -> Callable[[F], F]:
    """Options for these settings, or with no names for all of them."""
    options = OPTIONS | {"method": _MethodOrLearner(**vars(OPTIONS["method"]))}
    return _together(*(declared(name, options[name]) for name in names or options))


episodes_option: Any = declared("episodes", EPISODES, "How many episodes; 1e6 is a million.")

prediction_options: Any = _together(
    click.option("--behavior", "--behaviour", metavar="P", help="Learn off-policy, from P's play."),
    declared("behavior_epsilon", OPTIONS["epsilon"], "Add this much random play to the behaviour."),
    declared("estimator", ESTIMATOR),
    click.option("--from", "start", metavar="STATE", help="Start there: 13,2,1 or 36."),
    click.option(
        "--exploring-starts",
        is_flag=True,
        default=None,
        help="Start every second episode at a random pair, so that all get an estimate.",
    ),
)


def given(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


_game_option = click.option(
    "--game-option",
    "game_options",
    metavar="KEY=VALUE",
    multiple=True,
    help="Change one of the game's rules, as in is_slippery=False. Give it once for each.",
)


def _named_game(name: str | None, game_options: tuple[str, ...]) -> "Game | None":
    from mcplay.catalog import get_game

    if name is None and game_options:
        raise McplayError("--game-option needs a game to be named.")
    return None if name is None else get_game(name, **read_options(game_options))


def with_game_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add --game-option. The command's `game` is then a `Game`, or None if none was named."""

    @_game_option
    @functools.wraps(command)
    def with_game(game: str | None, game_options: tuple[str, ...], **others: Any) -> Any:
        return command(game=_named_game(game, game_options), **others)

    return with_game


def with_solutions(command: Callable[..., Any]) -> Callable[..., Any]:
    """Let the command's `save` be a solution: `optimal --game GAME`, or a built-in game's name."""

    @click.option("--game", metavar="GAME", help="With SAVE as `optimal`: the game to solve.")
    @_game_option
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
            game_options or not save_path(save or "", chosen_folder()).exists()
        ):
            game = name
        named = _named_game(game, game_options)
        return command(save=save if named is None else mcplay.solve(named), **more)

    return run
