"""What a person's learner has printed, and the traceback of its error."""

import re
from collections.abc import Callable
from typing import ClassVar

from textual.app import ComposeResult

from mcplay.tui.dialogs.dialog import Button, Dialog
from mcplay.tui.pictures.sheet import Part, Sheet
from mcplay.tui.surface import Bindings, quiet_key
from mcplay.tui.widgets.canvas import Canvas

_PAGE = 10**6  # stands for as many lines as are in view
_MOST_LINES = 2_000
_COLOUR = re.compile(r"\x1b\[[\d;]*[A-Za-z]")


class Printed(Dialog[str]):
    """It follows the end of the text, until the person scrolls. Its result is "reload" or None."""

    DEFAULT_CSS = """
    Printed #dialog { min-width: 100%; min-height: 100%; }
    Printed #printed { padding: 0; }
    """
    BINDINGS: ClassVar[Bindings] = [
        quiet_key("up,k", "look(-1)"),
        quiet_key("down,j", "look(1)"),
        quiet_key("pageup", f"look({-_PAGE})"),
        quiet_key("pagedown,space", f"look({_PAGE})"),
        quiet_key("home", "look_at(0)"),
        quiet_key("end", "look_at(None)"),
        quiet_key("p,q", "close"),
    ]

    def __init__(self, title: str, read: Callable[[], list[Part]]) -> None:
        """`read` gives the texts as they are now, each with its ink."""
        super().__init__(title, Button("r", "Reload and restart", "close('reload')"))
        self._read, self._texts = read, read()
        self._rows: list[Part] = []
        self._wrapped_at = self._height = 0
        self._top: int | None = None  # None follows the end

    def body(self) -> ComposeResult:
        yield Canvas(self._paint_text, "printed")

    def on_mount(self) -> None:
        self.set_interval(0.25, self._follow)

    def action_look(self, lines: int) -> None:
        by = max(-self._height, min(lines, self._height))
        top = max((self._last_top if self._top is None else self._top) + by, 0)
        self.action_look_at(top if top < self._last_top else None)

    def action_look_at(self, top: int | None) -> None:
        self._top = top
        self.redraw("printed")

    def on_mouse_scroll_up(self) -> None:
        self.action_look(-3)

    def on_mouse_scroll_down(self) -> None:
        self.action_look(3)

    @property
    def _last_top(self) -> int:
        return max(len(self._rows) - self._height, 0)

    def _follow(self) -> None:
        if self._top is None and (texts := self._read()) != self._texts:
            self._texts, self._wrapped_at = texts, 0
            self.redraw("printed")

    def _paint_text(self, sheet: Sheet) -> None:
        width, self._height = sheet.width, max(sheet.height - 1, 1)
        if self._wrapped_at != width:
            self._wrapped_at = width
            self._rows = [
                (line[start : start + width], ink)
                for text, ink in self._texts
                for line in lines_of(text)
                for start in range(0, max(len(line), 1), width)
            ]
        top = self._last_top if self._top is None else self._top
        for y, (text, ink) in enumerate(self._rows[top : top + self._height]):
            sheet.put(0, y, text, ink)
        if not self._rows:
            sheet.put(0, 0, "It has printed nothing. Whatever it prints will appear here.", "muted")
        elif self._last_top:
            moving = "End follows the latest" if self._top is not None else "↑ shows earlier lines"
            sheet.put(width - len(moving), self._height, moving, "muted")


def lines_of(text: str) -> list[str]:
    """As a terminal would leave them: a progress bar's last state, and no codes for colours."""
    lines = _COLOUR.sub("", text).rstrip().split("\n") if text.strip() else []
    return [line.rstrip("\r").rpartition("\r")[2].expandtabs() for line in lines[-_MOST_LINES:]]
