"""The list of saves."""

import asyncio
import contextlib
import itertools
import time
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import ClassVar

import numpy as np
from rich.cells import cell_len
from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.widgets import DataTable

from mcplay.errors import McplayError
from mcplay.match.terms import Terms
from mcplay.mdp.panels import Slices
from mcplay.reports.run_report import Snapshot
from mcplay.runs.q_table import QTable
from mcplay.storage import places, saves, writing
from mcplay.storage.autosave import OpenRun
from mcplay.storage.export import export
from mcplay.storage.saves import Listed, Origin
from mcplay.tui.page import Page
from mcplay.tui.pictures.facts import brief_value
from mcplay.tui.pictures.sheet import Box, Part, Sheet, clip, width_of
from mcplay.tui.play import match
from mcplay.tui.saves.export import ExportForm
from mcplay.tui.saves.saving import NameForm, write_asking
from mcplay.tui.shared import SharedApp
from mcplay.tui.surface import Bindings, key
from mcplay.tui.views import view_of
from mcplay.tui.views.cell_styles import PolicyCells
from mcplay.tui.views.cells import draw_grid, draw_list
from mcplay.tui.views.plain import Looking
from mcplay.tui.watch.watch import Watch
from mcplay.tui.widgets.canvas import Canvas
from mcplay.tui.widgets.dialog import Question
from mcplay.tui.widgets.pane import Pane
from mcplay.words import compact, number, plural, printable

_COLUMNS = {"game": 17, "method": 16, "episodes": 8, "value": 8}
_BATCH = 40
_PREVIEW_DELAY = 0.04  # seconds; so that a held key does not open every save that it passes


def show(app: SharedApp) -> None:
    app.push_screen(Saves())


class Saves(Page):
    ABOUT = "Value is the exact worth of the save's best play, or with ≈ a sampled one."
    AUTO_FOCUS = "DataTable"
    DEFAULT_CSS = """
    Saves #save-preview { height: 12; }
    Saves.-tall #save-preview, Saves.-very-tall #save-preview { height: 55%; }
    """
    BINDINGS: ClassVar[Bindings] = [
        key("r,space", "open(False)", "Resume", "Go on training it."),
        key("m", "match", "Match", "Play against it."),
        key("n", "rename", "Rename"),
        key("d,delete", "delete", "Delete"),
        key("x", "export", "Export", "Write its Q-table, policy or learning curve to a file."),
        key("i", "open(True)", "Inspect", "Look at it without training. Enter does the same."),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.listed: list[Listed] = []
        self.complete = False
        self._preview: QTable | None = None
        self._canvas = Pane(self._paint_preview, "save-preview")
        self._table = DataTable[Text](cursor_type="row", cell_padding=1)

    def body(self) -> ComposeResult:
        yield self._table
        yield self._canvas
        yield Canvas(self._paint_details, "details")

    def heading(self) -> list[str]:
        return ["Saves"]

    def status(self) -> list[Part]:
        return [(plural(len(self.listed), "save") + ("" if self.complete else "…"), "muted")]

    @property
    def chosen(self) -> Listed | None:
        return self.listed[self._table.cursor_row] if self.listed else None

    def on_mount(self) -> None:
        self.reload()

    def why_not(self, action: str) -> str:
        if action in ("open", "match", "rename", "delete", "export") and not self.listed:
            return "There is no save to do that with."
        return ""

    def on_resize(self) -> None:
        self._fill(self.chosen.path if self.chosen else None)

    def on_data_table_row_selected(self) -> None:
        self.perform("open(True)")

    def on_data_table_row_highlighted(self) -> None:
        self._preview = None
        self.redraw()
        self._load_preview()

    @work(exclusive=True, group="listing")
    async def reload(self, select: Path | None = None) -> None:
        """Read the folder a few saves at a time, so that a long list shows at once."""
        row, self.listed, self.complete = self._table.cursor_row, [], False
        self._fill(None)
        found = saves.listing(places.saves_folder(self.app.saves))
        try:
            while batch := await asyncio.to_thread(lambda: list(itertools.islice(found, _BATCH))):
                self.listed += batch
                self._table.add_rows(map(self._cells, batch))
                self.redraw("title", "footer")
        except McplayError as error:
            self.app.complain(str(error))
        paths = [listed.path for listed in self.listed]
        if select in paths or row:
            self._table.move_cursor(row=paths.index(select) if select in paths else row)
        self.complete = True
        self.on_data_table_row_highlighted()

    def action_open(self, paused: bool) -> None:
        async def watch(path: Path) -> None:
            origin, run = Origin.of(path), await asyncio.to_thread(saves.load, path)
            open_run = OpenRun(run, origin, self.app.saves, self.app.warn_once)
            await self.ask(Watch(open_run, None, paused))
            self.reload(path)

        self._with_chosen(watch)

    def action_match(self) -> None:
        async def challenge(path: Path) -> None:
            run = await asyncio.to_thread(saves.load, path)
            match.show(self.app, Terms(run.game, agent=(path.stem, run.table())), at_once=True)

        self._with_chosen(challenge)

    def action_rename(self) -> None:
        async def rename(path: Path) -> None:
            new = await self.ask(NameForm("Rename", path, self.app.saves))
            if new and new != path:
                moved = await write_asking(
                    self, lambda force: asyncio.to_thread(writing.move, path, new, force)
                )
                if moved:
                    self.reload(new)

        self._with_chosen(rename)

    def action_delete(self) -> None:
        async def delete(path: Path) -> None:
            question = Question(
                "Delete?", f"{path} will be gone for good.", [("y", "Delete")], "Keep"
            )
            if await self.ask(question):
                saves.delete(path)
                self.reload()

        self._with_chosen(delete)

    def action_export(self) -> None:
        async def write(path: Path) -> None:
            run = await asyncio.to_thread(saves.load, path)
            chosen = await self.ask(ExportForm(path.stem))
            if chosen and await write_asking(
                self, lambda f: asyncio.to_thread(export, run.table(), *chosen, f)
            ):
                self.app.say(f"Wrote {chosen[0]}")

        self._with_chosen(write)

    def _with_chosen(self, steps: Callable[[Path], Awaitable[None]]) -> None:
        if chosen := self.chosen:
            self.converse(lambda: steps(chosen.path))

    @work(exclusive=True, group="preview")
    async def _load_preview(self) -> None:
        chosen = self.chosen
        if chosen and not chosen.error:
            await asyncio.sleep(_PREVIEW_DELAY)
            with contextlib.suppress(McplayError):
                self._preview = await asyncio.to_thread(
                    lambda: Snapshot.of(saves.load(chosen.path)).table
                )
                self.redraw("save-preview")

    @property
    def _name_width(self) -> int:
        return min(max(self.app.size.width - sum(_COLUMNS.values()) - 12, 8), 60)

    def _fill(self, select: Path | None) -> None:
        self._table.clear(columns=True)
        for label, width in ({"name": self._name_width} | _COLUMNS).items():
            side = "right" if label in ("episodes", "value") else "left"
            self._table.add_column(Text(label, justify=side), width=width)  # type: ignore[arg-type]
        self._table.add_rows(map(self._cells, self.listed))
        if select:
            self._table.move_cursor(row=[listed.path for listed in self.listed].index(select))

    def _cells(self, listed: Listed) -> list[Text]:
        stem, score = printable(listed.path.stem), listed.score
        if cell_len(stem) > self._name_width:  # names that begin alike differ at the end
            stem = clip(stem, self._name_width - cell_len(stem[-6:])) + stem[-6:]
        name = Text(stem)
        if score is None:
            return [name, Text("✗ cannot open"), Text(), Text(), Text()]
        figures = (
            Text(text, justify="right") for text in (compact(listed.episodes), brief_value(score))
        )
        return [name, Text(printable(listed.game)), Text(listed.method), *figures]

    def _paint_preview(self, sheet: Sheet) -> None:
        if self._preview is None:
            return
        game, style = self._preview.game, PolicyCells(self._preview)
        box = Box(0, 1, sheet.width, sheet.height - 1)
        if game.panels:
            width = draw_grid(sheet, box, game, style)
        else:
            states = game.live if game.table else np.flatnonzero(self._preview.visited)
            width = draw_list(sheet, box, game, style, None, states, (), lambda _: ())
        sheet.targets.clear()
        x = sheet.put(0, 0, "Policy ", "bold primary")
        if isinstance(game.panels, Slices):
            x = sheet.put(x, 0, f"{view_of(game).slice_title(Looking())}  ", "muted")
        legend = style.legend(width)
        if x + width_of(legend) <= sheet.width:
            sheet.line(sheet.width - width_of(legend), 0, legend)

    def _paint_details(self, sheet: Sheet) -> None:
        chosen = self.chosen
        if chosen is None:
            folder = places.saves_folder(self.app.saves)
            text = f"No saves yet. Watch an agent learn, and press s. They go in {folder}"
            sheet.wrap(0, 0, sheet.width, text if self.complete else "", "accent")
        elif chosen.score is None:
            sheet.wrap(0, 0, sheet.width, f"It cannot be opened: {chosen.error}", "error")
        else:
            score = chosen.score
            regret = f", regret {number(score.regret)}" if score.regret is not None else ""
            value = f"value {score}" if score.finishes else str(score)
            sheet.put(0, 0, f"{plural(chosen.episodes, 'episode')}, {value}{regret}")
            if stamp := Origin.of(chosen.path).stamp:
                when = time.strftime("%Y-%m-%d %H:%M", time.localtime(stamp[-1] / 1e9))
                sheet.put(sheet.width - len(when), 0, when, "muted")
            sheet.wrap(0, 1, sheet.width, str(chosen.path), "muted")
