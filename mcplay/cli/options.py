"""Options that several commands share. Those for settings are made from their declarations."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from mcplay.cli import output
from mcplay.learning.settings import EPISODES, ESTIMATOR, OPTIONS
from mcplay.options import Option

F = TypeVar("F", bound=Callable[..., Any])


def data_option(kind: str, help_text: str) -> Any:
    """A flag such as --json, under which stdout carries nothing but the data."""

    def reserve(_: click.Context, __: click.Parameter, chosen: bool) -> bool:
        if chosen:
            output.reserve_stdout()
        return chosen

    return click.option(f"--{kind}", f"as_{kind}", is_flag=True, callback=reserve, help=help_text)


json_option = data_option("json", "Print one JSON value.")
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


def setting_options(*names: str) -> Callable[[F], F]:
    """Options for these settings, or with no names for all of them."""
    return _together(*(declared(name, OPTIONS[name]) for name in names or OPTIONS))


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
