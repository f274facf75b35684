"""What a person's learner has printed, and the traceback of its error."""

import re
from collections.abc import Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from mcplay.own_code.process import LearnerProcess
from mcplay.tui import keys
from mcplay.tui.pictures.sheet import Inked
from mcplay.tui.surface import Bindings
from mcplay.tui.widgets.dialog import Button, Dialog
from mcplay.tui.widgets.text import lines

_MOST_LINES = 2_000
_COLOUR = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
_NOTHING = "It has printed nothing. Whatever it prints will appear here."


class Printed(Dialog[str]):
    """It follows the end of the text, until the person scrolls. Its result is "again" or None."""

    AUTO_FOCUS: ClassVar[str | None] = "VerticalScroll"
    BINDINGS: ClassVar[Bindings] = [keys.OUTPUT.unlisted("close")]

    def __init__(self, processes: Sequence[LearnerProcess], error: list[Inked]) -> None:
        names = ", ".join(process.file.path.name for process in processes) or "your learner"
        title = f"Error in {names}" if error else f"Output of {names}"
        super().__init__(title, Button(keys.AGAIN, "Load it again", "close('again')"))
        self._processes, self._error = processes, error
        self._texts = self._read()
        self._text = Static(_content(self._texts))
        self._scroll = VerticalScroll(self._text)

    def _read(self) -> list[Inked]:
        texts: list[Inked] = []
        for process in self._processes:
            if len(self._processes) > 1 and process.printed:
                texts.append((f"{process.name} printed:", "bold primary"))
            texts.append((process.printed, "muted" if self._error else ""))
        return texts + self._error

    def body(self) -> ComposeResult:
        yield self._scroll

    def on_mount(self) -> None:
        self._scroll.anchor()
        self.set_interval(0.25, self._follow)

    def _follow(self) -> None:
        if self._scroll.is_vertical_scroll_end and (texts := self._read()) != self._texts:
            self._texts = texts
            self._text.update(_content(texts))
            self._scroll.anchor()


def _content(texts: list[Inked]) -> Content:
    parts = [(line, ink) for text, ink in texts for line in _lines_of(text)]
    return lines(parts or [(_NOTHING, "muted")])


def last_line(processes: Sequence[LearnerProcess]) -> str:
    latest = [line for process in processes for line in _lines_of(process.printed[-1000:])]
    return latest[-1] if latest else ""


def _lines_of(text: str) -> list[str]:
    """As a terminal would leave them: a progress bar's last state, and no codes for colours."""
    raw = _COLOUR.sub("", text).rstrip().split("\n") if text.strip() else []
    return [line.rstrip("\r").rpartition("\r")[2].expandtabs() for line in raw[-_MOST_LINES:]]
