"""`mcplay edit`."""

import os

import click

from mcplay.cli import interactive, options
from mcplay.paths import map_file


@click.command()
@click.argument("source", metavar="[FILE_OR_GAME]", required=False)
@options.saves_option
def edit(source: str | None) -> int:
    """Draw a grid or a racetrack, and see its best way change as you draw."""
    from mcplay.catalog import get_game
    from mcplay.tui.editor import editor
    from mcplay.tui.watch import watch

    if source is None:
        start = editor.Start.blank()
    elif file := map_file(source.strip()):
        path = file.absolute()
        start = editor.Start.of_file(path) if os.path.lexists(path) else editor.Start.blank(path)
    else:
        start = editor.Start.of_game(get_game(source))
    return interactive.launch(lambda app: watch.show_editor(app, start))
