"""What a person's learner has printed, and the traceback of its error."""

import re
from collections.abc import Callable
from typing import ClassVar

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from mcplay.tui.pictures.sheet import Part
from mcplay.tui.surface import Bindings, quiet_key
from mcplay.tui.widgets.dialog import Button, Dialog
from mcplay.tui.widgets.text import lines

_MOST_LINES = 2_000
_COLOUR = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
_NOTHING = "It has printed nothing. Whatever it prints will appear here."


class Printed(Dialog[str]):
    """It follows the end of the text, until the person scrolls. Its result is "reload" or None."""

    AUTO_FOCUS: ClassVar[str | None] = "VerticalScroll"
    BINDINGS: ClassVar[Bindings] = [
        quiet_key("k", "focused.scroll_up"),
        quiet_key("j", "focused.scroll_down"),
        quiet_key("space", "focused.page_down"),
        quiet_key("p,q", "close"),
    ]

    def __init__(self, title: str, read: Callable[[], list[Part]]) -> None:
        """`read` gives the texts as they are now, each with its ink."""
        super().__init__(title, Button("r", "Reload and restart", "close('reload')"))
        self._read, self._texts = read, read()
        self._text = Static(_content(self._texts))
        self._scroll = VerticalScroll(self._text)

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


def _content(texts: list[Part]) -> Content:
    parts = [(line, ink) for text, ink in texts for line in lines_of(text)]
    return lines(parts or [(_NOTHING, "muted")])


def lines_of(text: str) -> list[str]:
    """As a terminal would leave them: a progress bar's last state, and no codes for colours."""
    raw = _COLOUR.sub("", text).rstrip().split("\n") if text.strip() else []
    return [line.rstrip("\r").rpartition("\r")[2].expandtabs() for line in raw[-_MOST_LINES:]]
