"""Choosing what to export from a save, and where to."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mcplay.paths import expanded
from mcplay.storage.export import SUFFIXES, TITLES
from mcplay.tui.widgets.form import Field, Form

_WHAT = {title: what for what, title in TITLES.items()}


class ExportForm(Form[tuple[Path, str]]):
    def __init__(self, name: str) -> None:
        self._save = name
        fields = [
            Field("what", "What", "A Q-table can be imported again.", list(_WHAT)),
            Field("file", "File", f"A Q-table can end in {' or '.join(SUFFIXES['q'])}."),
        ]
        super().__init__(f"Export {name}", "Export", fields, {"what": TITLES["q"]})

    def defaults(self, chosen: dict[str, str]) -> Mapping[str, Any]:
        return {"what": "", "file": f"{self._save}-{_WHAT[chosen['what']]}.csv"}

    def read(self, values: dict[str, str]) -> tuple[tuple[Path, str], str]:
        path = expanded(values["file"].strip()).absolute()
        return (path, _WHAT[values["what"]]), str(path)
