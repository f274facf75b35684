"""`--learner`, on every command that takes one."""

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from mcplay.cli import options, output
from mcplay.errors import McplayError
from mcplay.learning.methods import METHODS
from mcplay.own_code.named import LEARNER_OPTIONS
from mcplay.words import printable

if TYPE_CHECKING:
    from mcplay.api.side_by_side import Lineup
    from mcplay.runs.run import Run


def learner_option(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add --learner and the plain learners' options, and show a traceback of the person's code."""

    @functools.wraps(command)
    def with_learner(**given: Any) -> Any:
        alone = not any(given.get(name) for name in ("learner", "race", "resume", "policy"))
        if alone and given.get("method") not in (None, *METHODS):  # it has no compiled form
            given["learner"], given["method"] = (given["method"],), None
        for name in LEARNER_OPTIONS:
            if given[name] is None:
                del given[name]
            elif not (given["learner"] or given.get("race") or given.get("methods")):
                raise click.UsageError(f"--{name} needs a --learner that has it.")
        try:
            return command(**given)
        except McplayError as error:
            print_traceback(error)
            raise

    decorated: Callable[..., Any] = with_learner
    for name, option in reversed(LEARNER_OPTIONS.items()):
        decorated = options.declared(name, options.OneOrSeveral(**vars(option)))(decorated)
    return click.option(
        "--learner",
        metavar="NAME|FILE",
        multiple=True,
        help="Run a plain learner, such as td0, n-step-sarsa or sarsa-lambda, or your own, as in "
        "mine.py:Mine. mcplay starter writes one.",
    )(decorated)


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
                    output.warn(f"{process.delay} Ctrl+C gives up.")
                    told = True
        return lineup.runs(processes)
    except BaseException:
        for process in processes:
            process.end()
            _print_lines(process.printed)
        raise
