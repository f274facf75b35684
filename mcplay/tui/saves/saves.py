"""The list of saves."""

import asyncio
import contextlib
import itertools
import time
from collections.abc import Awaitable, Callable, Iterable
from pathlib import Path
from typing import ClassVar

from rich.cells import cell_len
from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import DataTable, Static

from mcplay.errors import McplayError
from mcplay.games.registry import title_of
from mcplay.match.terms import Terms
from mcplay.mdp.panels import Slices
from mcplay.reports.run_report import Snapshot
from mcplay.runs.q_table import QTable
from mcplay.storage import places, saves
from mcplay.storage.autosave import OpenRun
from mcplay.storage.saves import ListedSave, Origin
from mcplay.tui import keys
from mcplay.tui.page import Page
from mcplay.tui.pictures.facts import brief_value
from mcplay.tui.pictures.sheet import Inked, Sheet, clip
from mcplay.tui.play import match
from mcplay.tui.saves import saving
from mcplay.tui.saves.export import export_asking
from mcplay.tui.saves.saving import NameForm
from mcplay.tui.shared import SharedApp
from mcplay.tui.surface import Bindings
from mcplay.tui.views import view_of
from mcplay.tui.views.cell_styles import PolicyCells
from mcplay.tui.views.cells import draw_grid
from mcplay.tui.views.plain import Looking
from mcplay.tui.watch.watch import Watch
from mcplay.tui.widgets.canvas import Canvas
from mcplay.tui.widgets.table import LIST_CELL, StateList
from mcplay.tui.widgets.text import framed, lines, styled
from mcplay.words import compact, number, plural, printable

_PADDING = 13  # columns around the cells of a row, with the scroll bar
_ROOMY_NAME, _WIDEST_METHOD = 30, 20  # columns
_DAMAGED = "✗ cannot open"
_BATCH = 40
_PREVIEW_DELAY = 0.04  # seconds; so that a held key does not open every save that it passes


def show(app: SharedApp) -> None:
    app.push_screen(Saves())


class _Table(DataTable[Text]):
    BINDINGS: ClassVar[Bindings] = [
        keys.NEXT.does("select_cursor", "Look at it without training.", label="Inspect")
    ]


class Saves(Page):
    ABOUT = (
        "Value is the exact worth of the save's best play, or with ≈ a sampled one. "
        "With a γ beside it, it is discounted, and is not the game's own score."
    )
    AUTO_FOCUS = "DataTable"
    FOOTER = ("select_cursor",)
    BINDINGS: ClassVar[Bindings] = [
        keys.GO_ON.does("open(False)", "Go on training it.", label="Resume"),
        keys.MATCH.does("match", "Play against it."),
        keys.EXPORT.does("export", "Write its Q-table, policy or learning curve to a file."),
        keys.RENAME.does("rename"),
        keys.DELETE.does("delete"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.listed: list[ListedSave] = []
        self.complete = False
        self._preview: QTable | None = None
        self._widths: dict[str, int] = {}
        self._canvas, self._list = Canvas(self._paint_preview, "board"), StateList()
        self._policy = framed("Policy", self._canvas, self._list, id="save-preview")
        self._table = _Table(cursor_type="row", cell_padding=1)
        self._details = Static(id="details")

    def body(self) -> ComposeResult:
        yield framed("Saves", self._table, id="saves")
        yield self._policy
        yield self._details

    def heading(self) -> list[str]:
        return ["Saves"]

    def status(self) -> list[Inked]:
        return [(plural(len(self.listed), "save") + ("" if self.complete else "…"), "muted")]

    @property
    def chosen(self) -> ListedSave | None:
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
        self._show_preview(None)
        self._policy.display = bool(self.listed)
        self._details.update(self._describe())
        self.redraw()
        self._load_preview()

    @work(exclusive=True, group="listing")
    async def reload(self, select: Path | None = None) -> None:
        """Read the folder a few saves at a time, so that a long list shows at once."""
        row, self.complete = self._table.cursor_row, False
        found = saves.listing(places.saves_folder(self.app.saves))

        def next_batch() -> list[ListedSave]:
            return list(itertools.islice(found, _BATCH))

        try:
            self.listed = await asyncio.to_thread(next_batch)  # the old rows serve until then
            self._fill(select if any(one.path == select for one in self.listed) else None)
            while batch := await asyncio.to_thread(next_batch):
                self.listed += batch
                if self._fitting_widths() == self._widths:
                    self._table.add_rows(map(self._cells, batch))
                else:
                    self._fill(self.chosen.path if self.chosen else None)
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
            self.app.remember_save(path)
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
            if new := await saving.rename(self, path, NameForm("Rename", path, self.app.saves)):
                self.reload(new)

        self._with_chosen(rename)

    def action_delete(self) -> None:
        async def delete(path: Path) -> None:
            if await saving.delete(self, path):
                self.reload()

        self._with_chosen(delete)

    def action_export(self) -> None:
        async def write(path: Path) -> None:
            run = await asyncio.to_thread(saves.load, path)
            await export_asking(self, run.table(), path.stem)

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
                table = await asyncio.to_thread(lambda: Snapshot.of(saves.load(chosen.path)).table)
                self._show_preview(table)

    def _show_preview(self, table: QTable | None) -> None:
        self._preview, self._policy.border_title = table, "Policy"
        self._list.display = bool(table and not table.game.panels)
        self._canvas.display = not self._list.display
        self._canvas.redraw()
        if table and self._list.display:
            game, style = table.game, PolicyCells(table)
            self._list.show(
                style.grid.listed,
                ["state", "policy"],
                lambda state: [(game.describe(state), ""), style.cell(state, LIST_CELL)],
            )
            self._policy.border_title = styled(("Policy  ", ""), *style.legend(LIST_CELL))

    def _fitting_widths(self) -> dict[str, int]:
        """Of each column. The last is for a γ, and the name and the game share what is left."""
        opened = [one for one in self.listed if one.score]
        name = _longest(one.path.stem for one in self.listed)
        game = _longest(title_of(one.game) for one in opened)
        method = min(_longest(one.method for one in opened), _WIDEST_METHOD)
        discounts = _longest(_discount(one) for one in opened)
        fixed = {"method": max(method, 6), "episodes": 8, "value": 8, "": discounts}
        frame = 2 if self.has_class("-wide") else 0
        left = max(self.app.size.width - frame - sum(fixed.values()) - _PADDING, 16)
        game = min(max(game, len(_DAMAGED)), max(left // 2, left - name))
        return {"name": min(max(name, _ROOMY_NAME), left - game), "game": game} | fixed

    def _fill(self, select: Path | None) -> None:
        self._widths = self._fitting_widths()
        self._table.clear(columns=True)
        for label, width in self._widths.items():
            side = "right" if label in ("episodes", "value") else "left"
            self._table.add_column(Text(label, justify=side), width=width)  # type: ignore[arg-type]
        self._table.add_rows(map(self._cells, self.listed))
        if select:
            self._table.move_cursor(row=[listed.path for listed in self.listed].index(select))

    def _cells(self, listed: ListedSave) -> list[Text]:
        stem, score = printable(listed.path.stem), listed.score
        room = self._widths["name"]
        if cell_len(stem) > room:  # names that begin alike differ at the end
            stem = clip(stem, room - cell_len(stem[-6:])) + stem[-6:]
        name = Text(stem)
        if score is None:
            return [name, Text(_DAMAGED), Text(), Text(), Text(), Text()]
        figures = (
            Text(text, justify="right") for text in (compact(listed.episodes), brief_value(score))
        )
        game, method = printable(title_of(listed.game)), printable(listed.method)
        words = (Text(text, no_wrap=True, overflow="ellipsis") for text in (game, method))
        return [name, *words, *figures, Text(_discount(listed))]

    def _paint_preview(self, sheet: Sheet) -> None:
        if self._preview is None or not self._preview.game.panels:
            return
        game, style = self._preview.game, PolicyCells(self._preview)
        width = draw_grid(sheet, sheet.box, game, style)
        sheet.targets.clear()
        part = view_of(game).slice_title(Looking()) if isinstance(game.panels, Slices) else ""
        title = [("Policy  ", ""), (part and f"{part}  ", "muted"), *style.legend(width)]
        self._policy.border_title = styled(*title)

    def _describe(self) -> Content:
        chosen = self.chosen
        if chosen is None:
            folder = places.saves_folder(self.app.saves)
            text = f"No saves yet. Watch an agent learn, and press s. They go in {folder}"
            return styled((text if self.complete else "", "accent"))
        if chosen.score is None:
            return styled((f"It cannot be opened: {chosen.error}", "error"))
        score = chosen.score
        value = f"value {score}" if score.finishes else str(score)
        regret = f", regret {number(score.regret)}" if score.regret is not None else ""
        discount = f", scored at γ = {score.gamma:g}" if score.gamma < 1 else ""
        stamp = Origin.of(chosen.path).stamp
        when = time.strftime("%Y-%m-%d %H:%M  ", time.localtime(stamp[-1] / 1e9)) if stamp else ""
        figures = f"{plural(chosen.episodes, 'episode')}, {value}{regret}{discount}"
        return lines([(figures, ""), (f"{when}{chosen.path}", "muted")])


def _longest(texts: Iterable[str]) -> int:
    return max(map(cell_len, texts), default=0)


def _discount(listed: ListedSave) -> str:
    return f"γ {listed.score.gamma:g}" if listed.score and listed.score.gamma < 1 else ""
