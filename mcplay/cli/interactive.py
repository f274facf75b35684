"""The commands that open the app."""

import sys
from typing import Any

import click

from mcplay.cli import options
from mcplay.cli.predict import POLICY_HELP
from mcplay.cli.train import open_run, resume_option
from mcplay.errors import McplayError


@click.command()
def play() -> None:
    """Play."""


watch = match = play


def launch() -> None: ...
