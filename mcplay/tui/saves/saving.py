"""Naming a file, and the questions that keep work from being lost."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from concurrent import futures
from functools import partial
from pathlib import Path
from typing import Any

from mcplay.errors import McplayError
from mcplay.runs.trainer import Trainer
from mcplay.storage import places, saves
from mcplay.storage.autosave import Autosave, OpenMap, OpenRun
from mcplay.storage.writing import TakenError, check_free, move
from mcplay.tui import keys
from mcplay.tui.page import Page
from mcplay.tui.widgets.dialog import Question
from mcplay.tui.widgets.form import Field, Form, T
from mcplay.words import plural

Call = Callable[[Callable[[], Path]], Awaitable[Path]]
"""Runs a function where it is safe to touch the runs."""

_PATIENCE = 2  # seconds to wait for training to pause; a person's own game may never return


class PathForm(Form[T]):
    """It closes only on a place where a file can be written."""

    _problem: tuple[Path, str] | None = None  # a place that was tried, and why it would not do

    def path_in(self, result: T) -> Path:
        raise NotImplementedError

    def line_about(self, path: Path) -> str:
        return f"✗ {self._problem[1]}" if self._problem and path == self._problem[0] else str(path)

    def action_submit(self) -> None:
        if (result := self.review()) is None:
            return
        try:
            check_free(self.path_in(result), force=True)
        except McplayError as error:
            self._problem = self.path_in(result), str(error)
            self.review()
        else:
            self.action_close(result)


class _NameForm(PathForm[Path]):
    """`locate` turns what is typed into a path. `problem` is why `path` would not do."""

    def __init__(
        self, verb: str, about: str, locate: Callable[[str], Path], path: Path, problem: str = ""
    ) -> None:
        self._locate, self._problem = locate, (path, problem) if problem else None
        at_home = path.parent == locate("name").parent and not path.stem.endswith(path.suffix)
        shown = {"name": path.stem if at_home else path}
        super().__init__(verb, verb, [Field("name", "Name", about)], shown)

    def defaults(self, chosen: dict[str, str]) -> Mapping[str, Any]:
        return {"name": ""}

    def read(self, values: dict[str, str]) -> tuple[Path, str]:
        path = self._locate(values["name"])
        return path, self.line_about(path)

    def path_in(self, result: Path) -> Path:
        return result


class NameForm(_NameForm):
    def __init__(self, verb: str, path: Path, folder: str | None, problem: str = "") -> None:
        about = "A name in the saves folder, or a path that ends in .npz."
        super().__init__(verb, about, partial(places.save_path, folder=folder), path, problem)


class MapNameForm(_NameForm):
    def __init__(self, path: Path, problem: str) -> None:
        about = "A name in the maps folder, or a path that ends in .toml."
        super().__init__("Save", about, places.map_path, path, problem)


class RenameMapForm(_NameForm):
    def __init__(self, path: Path) -> None:
        about = "It stays in its folder."
        super().__init__("Rename", about, partial(places.renamed_map, path), path)


async def rename(page: Page, path: Path, form: Form[Path]) -> Path | None:
    """Ask for a save's or a map's new name. Return its new path, if it has one."""
    new = await page.ask(form)
    if new is None or new == path:
        return None
    if not await write_asking(page, lambda force: asyncio.to_thread(move, path, new, force)):
        return None
    page.app.follow_rename(path, new)
    return new


async def delete(page: Page, path: Path) -> bool:
    """Delete a save or a map, by consent."""
    text = f"{path} will be gone for good."
    if not await page.ask(Question("Delete?", text, [(keys.YES, "Delete")], "Keep")):
        return False
    saves.delete(path)
    return True


async def write_asking(page: Page, write: Callable[[bool], Awaitable[object]]) -> bool:
    """Call `write(force)`, with force only by consent. Say whether the file was written."""
    try:
        await write(False)
    except TakenError as taken:
        text, answers = f"{taken.path} exists already.", [(keys.YES, "Replace it")]
        if not await page.ask(Question("Replace?", text, answers, "Keep it")):
            return False
        await write(True)
    return True


async def at_once(function: Callable[[], Path]) -> Path:
    """The `Call` for work that no other thread is changing."""
    return function()


async def save_as(page: Page, call: Call, work: Autosave) -> bool:
    """Ask where, until the file is written or the person gives up."""
    path, problem = work.path, ""

    async def write(force: bool) -> None:
        await call(partial(work.save, path, force))

    def form() -> Form[Path]:
        if isinstance(work, OpenMap):
            return MapNameForm(path, problem)
        return NameForm("Save", path, page.app.saves, problem)

    while chosen := await page.ask(form()):
        path, problem = chosen, ""
        try:
            if await write_asking(page, write):
                page.app.remember_work(work, path)
                if isinstance(work, OpenMap):
                    page.app.prefer(game=str(path))
                page.app.say(f"Saved in {path}")
                return True
        except McplayError as error:
            problem = f"{error} Try another place."
    return False


async def settle(page: Page, call: Call, open_runs: Sequence[OpenRun], also: str = "") -> bool:
    """Have each unsaved run saved or given up. False if the person would rather stay.

    Nobody is asked about runs that their settings repeat in a moment. `also` is a sentence on what
    else would go with them.
    """
    unsaved = [open_run for open_run in open_runs if open_run.unsaved]
    if not any(open_run.costly for open_run in unsaved):
        return True
    runs = f"These {len(unsaved)} runs of {plural(unsaved[0].run.episodes, 'episode')}"
    text = f"{unsaved[0].at_stake if len(unsaved) == 1 else runs} would be lost. {also}".strip()
    return await _save_or_discard(page, text, call, unsaved)


async def settle_map(page: Page, open_map: OpenMap) -> bool:
    """As `settle`, for a map."""
    text = f"{open_map.at_stake} would be lost."
    return not open_map.unsaved or await _save_or_discard(page, text, at_once, [open_map])


async def rescue_or_ask(page: Page) -> bool:
    """Before quitting, write down all unsaved work. False if that fails and the person stays."""
    app = page.app
    trainers = [job for job in app.jobs if isinstance(job, Trainer) and not job.cancelled]
    pauses = [trainer.pause() for trainer in trainers]
    await asyncio.to_thread(futures.wait, pauses, _PATIENCE)
    if failures := app.rescue():
        unsaved = [work for work in app.open_work if work.unsaved]
        text = f"{failures[0]} Make room or choose another place, or it will be lost."
        if not await _save_or_discard(page, text, at_once, unsaved):
            for trainer, pause in zip(trainers, pauses, strict=True):
                if pause.done() and pause.result():
                    trainer.resume()
            return False
    for work in list(app.open_work):
        app.let_go(work)
    return True


async def _save_or_discard(page: Page, text: str, call: Call, unsaved: Sequence[Autosave]) -> bool:
    answers = [(keys.SAVE, "Save"), (keys.YES, "Discard")]
    answer = await page.ask(Question("Not saved", text, answers, "Stay"))
    if answer == keys.SAVE.cap:
        for work in unsaved:
            if not await save_as(page, call, work):
                return False
    return answer is not None
