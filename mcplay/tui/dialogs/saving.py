"""Naming a file, and the questions that keep work from being lost."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from mcplay.errors import McplayError
from mcplay.files import places
from mcplay.files.open_run import OpenRun
from mcplay.files.writing import TakenError
from mcplay.training.run import Run
from mcplay.tui.dialogs.dialog import Question
from mcplay.tui.dialogs.form import Field, Form
from mcplay.tui.screens.page import Page
from mcplay.words import plural

Call = Callable[[Callable[[], Path]], Awaitable[Path]]
"""Runs a function where it is safe to touch the runs."""

_COSTLY = 2  # seconds of training; a run that took less is as quick to repeat as to load


class NameForm(Form[Path]):
    def __init__(self, verb: str, path: Path, folder: str | None, problem: str = "") -> None:
        self._folder, self._problem, self._first = folder, problem, path
        field = Field("name", "Name", "A name in the saves folder, or a path that ends in .npz.")
        at_home = path.parent == places.saves_folder(folder) and not path.stem.endswith(".npz")
        super().__init__(verb, verb, [field], {"name": path.stem if at_home else path})

    def defaults(self, chosen: dict[str, str]) -> Mapping[str, Any]:
        return {"name": ""}

    def read(self, values: dict[str, str]) -> tuple[Path, str]:
        path = places.save_path(values["name"], self._folder)
        return path, f"✗ {self._problem}" if self._problem and path == self._first else str(path)


async def write_asking(page: Page, write: Callable[[bool], Awaitable[object]]) -> bool:
    """Call `write(force)`, with force only by consent. Say whether the file was written."""
    try:
        await write(False)
    except TakenError as taken:
        text, answers = f"{taken.path} exists already.", [("y", "Replace it")]
        if not await page.ask(Question("Replace?", text, answers, "Keep it")):
            return False
        await write(True)
    return True


async def save_as(page: Page, call: Call, open_run: OpenRun) -> bool:
    """Ask where, until the run is saved or the person gives up."""
    path, problem = open_run.path, ""

    def write(path: Path, force: bool) -> Awaitable[Path]:
        return call(partial(open_run.save, path, force))

    while chosen := await page.ask(NameForm("Save", path, page.app.saves, problem)):
        path, problem = chosen, ""
        try:
            if await write_asking(page, partial(write, path)):
                page.app.say(f"Saved in {path}")
                return True
        except McplayError as error:
            problem = f"{error} Try another place."
    return False


async def settle(page: Page, call: Call, open_runs: Sequence[OpenRun]) -> bool:
    """Have each unsaved run saved or given up. False if the person would rather stay."""
    unsaved = [open_run for open_run in open_runs if open_run.unsaved]
    if not unsaved:
        return True
    runs = f"These {len(unsaved)} runs of {plural(unsaved[0].run.episodes, 'episode')}"
    text = f"{unsaved[0].at_stake if len(unsaved) == 1 else runs} would be lost."
    answers = [("s", "Save"), ("d", "Discard")]
    answer = await page.ask(Question("Not saved", text, answers, "Stay"))
    if answer == "s":
        for open_run in unsaved:
            if not await save_as(page, call, open_run):
                return False
    return answer is not None


async def settle_if_costly(page: Page, call: Call, open_runs: Sequence[OpenRun]) -> bool:
    """Before starting afresh. Nobody is asked about a run that its settings repeat in a moment."""
    runs = [one.run for one in open_runs if one.unsaved and isinstance(one.run, Run)]
    if any(run.seconds > _COSTLY or run.epsilon_changes for run in runs):
        return await settle(page, call, open_runs)
    return True
