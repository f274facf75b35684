"""Offering, at the start of a command, the runs that were cut off."""

from pathlib import Path

from mcplay.cli import options, output
from mcplay.words import command_line, printable


def offer() -> None:
    from mcplay.storage.recovery import recover

    for run in recover(options.chosen_folder(), warn):
        left = run.goal - run.episodes
        how = f" To finish: {resuming(run.game_arguments, run.path, left)}" if left > 0 else ""
        warn(f"{run}{how}")


def resuming(game_arguments: list[str], path: Path, episodes: int) -> str:
    rest = ["--resume", str(path), "--episodes", str(episodes)]
    return command_line(["mcplay", "train", *game_arguments, *rest])


def warn(text: str) -> None:
    output.note(f"mcplay: {printable(text)}")
