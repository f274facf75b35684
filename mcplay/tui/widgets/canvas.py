"""A widget that shows a sheet, and repaints only the rows that changed."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import groupby

from rich.color import Color as RichColor
from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.color import Color
from textual.filter import ANSIToTruecolor, LineFilter
from textual.geometry import Region, Size
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from mcplay.tui.pictures.sheet import Sheet
from mcplay.tui.themes import DARK, LIGHT

_EFFECTS = ("bold", "italic", "underline", "reverse")
_THEMES = {theme.name: theme for theme in (DARK, LIGHT)}


class Perform(Message):
    """Something was clicked that stands for this action of the screen."""

    def __init__(self, action: str) -> None:
        super().__init__()
        self.action = action


class Canvas(Widget):
    """For boards, cards and charts. Words and lists go in the widgets of `text`."""

    def __init__(self, paint: Callable[[Sheet], None], id: str | None = None) -> None:
        super().__init__(id=id)
        self._paint = paint
        self._sheet = Sheet(0, 0)
        self._strips: dict[int, Strip] = {}
        self._painted_for: tuple[Size, str, Color] | None = None

    def redraw(self) -> None:
        if not self.is_mounted or not self.display or self._painted_for != self._conditions():
            self._painted_for = None  # it is painted when it is next seen
            self.refresh()
            return
        old, new = self._sheet, self._new_sheet()
        changed = [
            y
            for y in range(new.height)
            if (old.text[y], old.inks[y], old.papers[y])
            != (new.text[y], new.inks[y], new.papers[y])
        ]
        for y in changed:
            self._strips.pop(y, None)
        if changed:
            self.refresh(*(Region(0, y, new.width, 1) for y in changed))

    def render_lines(self, crop: Region) -> list[Strip]:
        if self._painted_for != self._conditions():
            self._painted_for = self._conditions()
            self._new_sheet()
            self._strips.clear()
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        sheet = self._sheet
        if y >= sheet.height or self._painted_for is None:
            return Strip.blank(sheet.width)
        if y not in self._strips:
            segments, x, (_, theme, base) = [], 0, self._painted_for
            for (ink, paper), run in groupby(zip(sheet.inks[y], sheet.papers[y], strict=True)):
                start, x = x, x + len(list(run))
                text = "".join(sheet.text[y][start:x])
                segments.append(Segment(text, _style(theme, ink, paper, base)))
            self._strips[y] = Strip(segments, sheet.width)
        return self._strips[y]

    def get_line_filters(self) -> Sequence[LineFilter]:
        """Its colours are exact already, and converting would copy every line."""
        return [one for one in super().get_line_filters() if not isinstance(one, ANSIToTruecolor)]

    def on_click(self, event: events.Click) -> None:
        if action := self._action_under(event):
            self.post_message(Perform(action))

    def on_mouse_move(self, event: events.MouseMove) -> None:
        self.styles.pointer = "pointer" if self._action_under(event) else "default"

    def _action_under(self, event: events.MouseEvent) -> str | None:
        offset = event.get_content_offset(self)
        return None if offset is None else self._sheet.action_at(*offset)

    def _conditions(self) -> tuple[Size, str, Color]:
        return self.size, self.app.theme, self.background_colors[1]

    def _new_sheet(self) -> Sheet:
        self._sheet = Sheet(*self.size)
        if self.size.area:
            self._paint(self._sheet)
        return self._sheet


def style_of(theme: str, ink: str, base: Color) -> Style:
    """For an ink that may name its own paper."""
    ink, _, paper = f" {ink}".partition(" on ")
    return _style(theme, ink, paper, base)


@lru_cache(maxsize=4096)
def _style(theme: str, ink: str, paper: str, base: Color) -> Style:
    words = ink.split()
    color = next((word for word in words if word not in _EFFECTS), "foreground")
    effects = Style.parse(" ".join(word for word in words if word in _EFFECTS))
    background = _color(theme, paper) if paper else base.rich_color
    return Style.from_color(_color(theme, color), background) + effects


def _color(theme: str, name: str) -> RichColor:
    def named(name: str) -> Color:
        return Color.parse(_THEMES[theme].variables.get(name) or getattr(_THEMES[theme], name))

    if "/" not in name:
        return named(name).rich_color
    first, second, share = name.split("/")
    return named(first).blend(named(second), float(share)).rich_color
