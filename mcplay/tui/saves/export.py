"""Exporting from a save: to a file or, in a browser, as a download."""

import asyncio
import io
import re
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mcplay.errors import McplayError
from mcplay.paths import expanded
from mcplay.runs.q_table import QTable
from mcplay.storage.export import SUFFIXES, TITLES, export
from mcplay.tui.page import Page
from mcplay.tui.saves.saving import PathForm, write_asking
from mcplay.tui.widgets.form import Field

_WHAT = {title: what for what, title in TITLES.items()}
_ABOUT = {
    "q": "What it has learned each action to be worth. It can be imported again.",
    "policy": "Its choice in each situation, to read or change in a spreadsheet.",
    "curve": "Its reward and its value as training went on, to chart elsewhere.",
}


async def export_asking(page: Page, table: QTable, name: str) -> None:
    """Ask what to export of the save of that name, and where to."""
    if page.app.is_web:
        await _download(page, table, name)
    elif chosen := await page.ask(ExportForm(name)):
        path, what = chosen
        if await write_asking(page, lambda f: asyncio.to_thread(export, table, path, what, f)):
            page.app.say(f"Wrote {path}")


async def _download(page: Page, table: QTable, name: str) -> None:
    """A path on the server would be of no use to someone at a browser."""
    with tempfile.TemporaryDirectory() as folder:
        if chosen := await page.ask(ExportForm(name, Path(folder))):
            path, what = chosen
            await asyncio.to_thread(export, table, path, what)
            page.app.deliver_binary(io.BytesIO(path.read_bytes()), save_filename=path.name)
            page.app.say(f"Your browser is downloading {path.name}")


class ExportForm(PathForm[tuple[Path, str]]):
    """Its result is a path, and what to write. A download is written to `downloads` first."""

    def __init__(self, name: str, downloads: Path | None = None) -> None:
        self._save, self._downloads = name, downloads
        fields = [
            Field("what", "What", "", list(_WHAT)),
            Field("file", "File", ""),
        ]
        verb = "Download" if downloads else "Export"
        super().__init__(f"Export {name}", verb, fields, {"what": TITLES["q"]})

    def defaults(self, chosen: dict[str, str]) -> Mapping[str, Any]:
        return {"what": "", "file": f"{self._save}-{_WHAT[chosen['what']]}.csv"}

    def explain(self, field: Field, value: str) -> str:
        what = _WHAT[self.chosen["what"]]
        if field.name == "what":
            return _ABOUT[what]
        return f"A name or a path that ends in {' or '.join(SUFFIXES[what])}."

    def read(self, values: dict[str, str]) -> tuple[tuple[Path, str], str]:
        file, what = values["file"].strip(), _WHAT[values["what"]]
        if Path(file).suffix.lower() not in SUFFIXES[what]:
            raise McplayError(f"End the name of a {TITLES[what]} in {' or '.join(SUFFIXES[what])}.")
        if self._downloads:
            # textual-serve puts the name in a header unquoted, where a comma or a space breaks it.
            file = re.sub(r"[^\w.-]+", "-", file)[-50:]
            return (self._downloads / file, what), f"Your browser will download {file}"
        path = expanded(file).absolute()
        return (path, what), self.line_about(path)

    def path_in(self, result: tuple[Path, str]) -> Path:
        return result[0]
