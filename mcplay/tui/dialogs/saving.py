"""Naming a file, and the questions that keep work from being lost."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from mcplay.errors import McplayError
from mcplay.files import places
from mcplay.files.open_map import OpenMap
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


class _PathForm(Form[Path]):
    """`locate` turns what is typed into a path. `problem` is why `path` would not do."""

    def __init__(
        self, verb: str, about: str, locate: Callable[[str], Path], path: Path, problem: str
    ) -> None:
        self._locate, self._problem, self._first = locate, problem, path
        at_home = path.parent == locate("name").parent and not path.stem.endswith(path.suffix)
        shown = {"name": path.stem if at_home else path}
        super().__init__(verb, verb, [Field("name", "Name", about)], shown)

    def defaults(self, chosen: dict[str, str]) -> Mapping[str, Any]:
        return {"name": ""}

    def read(self, values: dict[str, str]) -> tuple[Path, str]:
        path = self._locate(values["name"])
        return path, f"✗ {self._problem}" if self._problem and path == self._first else str(path)


class NameForm(_PathForm):
    def __init__(self, verb: str, path: Path, folder: str | None, problem: str = "") -> None:
        about = "A name in the saves folder, or a path that ends in .npz."
        super().__init__(verb, about, partial(places.save_path, folder=folder), path, problem)


class MapNameForm(_PathForm):
    def __init__(self, path: Path, problem: str) -> None:
        about = "A name in the maps folder, or a path that ends in .toml."
        super().__init__("Save", about, places.map_path, path, problem)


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
    async def write(path: Path, force: bool) -> None:
        page.app.remember_save(await call(partial(open_run.save, path, force)))

    def form(path: Path, problem: str) -> NameForm:
        return NameForm("Save", path, page.app.saves, problem)

    return await _save_somewhere(page, form, open_run.path, write)


async def save_map_as(page: Page, open_map: OpenMap) -> bool:
    async def write(path: Path, force: bool) -> None:
        open_map.save(path, force)
        page.app.remember_map("edit", path)
        page.app.prefer(game=str(path))

    return await _save_somewhere(page, MapNameForm, open_map.path, write)


async def _save_somewhere(
    page: Page,
    form: Callable[[Path, str], Form[Path]],
    path: Path,
    write: Callable[[Path, bool], Awaitable[None]],
) -> bool:
    """Ask where, until the file is written or the person gives up."""
    problem = ""
    while chosen := await page.ask(form(path, problem)):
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
    answer = await _save_or_discard(page, text)
    if answer == "s":
        for open_run in unsaved:
            if not await save_as(page, call, open_run):
                return False
    return answer is not None


async def settle_map(page: Page, open_map: OpenMap) -> bool:
    """As `settle`, for a map."""
    if not open_map.unsaved:
        return True
    answer = await _save_or_discard(page, f"What you drew on {open_map.path.stem} would be lost.")
    return await save_map_as(page, open_map) if answer == "s" else answer is not None


async def _save_or_discard(page: Page, text: str) -> str | None:
    return await page.ask(Question("Not saved", text, [("s", "Save"), ("d", "Discard")], "Stay"))


async def settle_if_costly(page: Page, call: Call, open_runs: Sequence[OpenRun]) -> bool:
    """Before starting afresh. Nobody is asked about a run that its settings repeat in a moment."""
    runs = [one.run for one in open_runs if one.unsaved and isinstance(one.run, Run)]
    if any(run.seconds > _COSTLY or run.epsilon_changes or run.map_changes for run in runs):
        return await settle(page, call, open_runs)
    return True
