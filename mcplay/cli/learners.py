"""`--learner`, on every command that takes one, and `mcplay starter`."""

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from mcplay.cli import output
from mcplay.errors import McplayError
from mcplay.words import command_line, printable

if TYPE_CHECKING:
    from mcplay.api.side_by_side import Lineup
    from mcplay.runs.run import Run


def learner_option(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add --learner, and show the traceback of whatever error the person's code raises."""

    @click.option(
        "--learner",
        metavar="FILE:CLASS",
        multiple=True,
        help="Run your own learner, as in mine.py:Mine. mcplay starter writes one.",
    )
    @functools.wraps(command)
    def with_learner(**given: Any) -> Any:
        try:
            return command(**given)
        except McplayError as error:
            print_traceback(error)
            raise

    return with_learner


def print_traceback(error: BaseException) -> None:
    """The person's own, if their code is the cause of `error`."""
    _print_lines(getattr(error, "traceback", "") or getattr(error.__cause__, "traceback", ""))


def _print_lines(text: str) -> None:
    for line in text.expandtabs().splitlines():
        click.echo(printable(line), err=True)


def check_alone(**others: object) -> None:
    for name, value in others.items():
        if value is not None:
            instead = " To set a method beside it, use --race." if name == "method" else ""
            raise click.UsageError(f"--learner does not go with --{name}.{instead}")


def loaded_runs(lineup: "Lineup") -> list["Run"]:
    """Wait for the learners to load, so that a mistake is shown before the screen is taken over."""
    lineup.method_runs(taken=lineup.shared if lineup.learners else ())
    processes = lineup.start_learners()
    try:
        for process in processes:
            told = False
            while not process.is_loaded(wait=0.1):
                if process.is_in_own_code and process.delay and not told:
                    output.note(f"mcplay: {process.delay} Ctrl+C gives up.")
                    told = True
        return lineup.runs(processes)
    except BaseException:
        for process in processes:
            process.end()
            _print_lines(process.printed)
        raise


@click.command()
@click.argument("file", default="mine.py")
@click.option(
    "--from",
    "origin",
    metavar="NAME",
    help="Start from another of the plain learners than on-policy-control, such as sarsa.",
)
def starter(file: str, origin: str | None) -> None:
    """Write a learner of your own to start from, in FILE or mine.py.

    It is short, plain Python that already works. A file that exists is never replaced.
    """
    from mcplay.own_code.starter import class_name, write_starter

    path = write_starter(file, origin)
    watch = command_line(
        ["mcplay", "watch", "blackjack", "--learner", f"{path}:{class_name(path)}"]
    )
    output.print_facts([("wrote", path), ("next", watch)])
