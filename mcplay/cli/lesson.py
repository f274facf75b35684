"""`mcplay lesson`."""

from pathlib import Path

import click

from mcplay.cli import interactive, options, output
from mcplay.learning.settings import OPTIONS
from mcplay.paths import expanded


@click.command()
@click.argument("which", metavar="[NUMBER|NAME|FILE]", required=False)
@click.option("--text", is_flag=True, help="Play its runs, and print it as Markdown.")
@options.declared("seed", OPTIONS["seed"], "With --text, play the runs with this seed.")
@options.saves_option
def lesson(which: str | None, text: bool, seed: int | None) -> int:
    """List the lessons, or take one: built in, or from a .toml file."""
    from mcplay.lessons import course

    if which is None:
        if text or seed is not None:
            raise click.UsageError("Name a lesson, such as 1 or mine.toml.")
        done = course.finished(output.note)
        rows = [
            (str(entry.number), entry.name, entry.title, "done" if entry.name in done else "")
            for entry in course.entries()
        ]
        output.print_table(("", "name", "lesson", ""), rows, "><<<")
        offered = course.next_entry(done) or course.entries()[0]
        output.say(f"Take one with: mcplay lesson {offered.number}")
        return 0
    if seed is not None and not text:
        raise click.UsageError("--seed needs --text. In the app, n tries the next seed.")

    from mcplay.lessons import handout, reading

    is_path = Path(which).suffix or Path(which).name != which
    entry = None if is_path else course.find(which)
    path = entry.path if entry else expanded(which)
    found = reading.read(path)
    if text:
        output.print_data(handout.markdown(found, seed=seed))
        return 0

    from mcplay.tui.lessons import lessons

    if entry:
        return interactive.launch(lambda app: lessons.show(app, entry))
    return interactive.launch(lambda app: lessons.show_own(app, found))
