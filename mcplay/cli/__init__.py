"""The `mcplay` command: parse, call, show.

Each command imports what it needs when it runs, so that help and the app start at once.
"""

import io
import os
import sys
from typing import NoReturn

import click

from mcplay.cli import experiments, grading, interactive, tables, train
from mcplay.cli.options import saves_option
from mcplay.errors import McplayError, named
from mcplay.games.registry import BUILT_IN
from mcplay.words import printable

_HELP = f"""
Play, watch and measure Monte Carlo reinforcement learning. With no command, open the app.

GAME is {", ".join(BUILT_IN)}, a map file, or a Gymnasium id such as FrozenLake-v1. SAVE is a name
in the saves folder, or a path that ends in .npz.
"""


@click.group(
    help=_HELP,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="mcplay")
@saves_option
@click.pass_context
def mcplay(context: click.Context) -> None:
    if context.invoked_subcommand in (None, *(command.name for command in interactive.COMMANDS)):
        interactive.prepare(context)
    if context.invoked_subcommand is None:
        interactive.launch()


for module in (interactive, train, tables, grading, experiments):
    for command in module.COMMANDS:
        mcplay.add_command(command)


def main(arguments: list[str] | None = None) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a terminal that has no ε still gets the rest
    try:
        sys.exit(mcplay.main(arguments, prog_name="mcplay", standalone_mode=False))
    except click.ClickException as error:
        _fail(" ".join(error.format_message().split()), error.exit_code)
    except click.Abort:
        _fail("Interrupted.", 130)
    except Exception as error:
        if os.environ.get("MCPLAY_DEBUG"):
            raise
        if isinstance(error, McplayError):
            _fail(str(error), 1)
        _fail(f"{named(error)}. Set MCPLAY_DEBUG=1 to see where.", 1)


def _fail(message: str, status: int) -> NoReturn:
    click.echo(f"mcplay: {printable(message)}", err=True)
    sys.exit(status)
