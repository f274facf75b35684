"""Prose, frames, lists and buttons: Textual's own, given parts that are never read as markup."""

from collections.abc import Iterable, Mapping, Sequence
from typing import ClassVar, NamedTuple

from rich.cells import cell_len, set_cell_size
from textual import events
from textual.containers import Vertical
from textual.content import Content
from textual.geometry import Size
from textual.widget import Widget
from textual.widgets import OptionList, Static

from mcplay.tui import keys
from mcplay.tui.pictures.sheet import Inked, width_of
from mcplay.tui.surface import Bindings
from mcplay.tui.widgets.canvas import Perform
from mcplay.words import printable

_NOT_COLOURS = ("bold", "italic", "underline", "reverse", "on")


def styled(*parts: Inked) -> Content:
    """One paragraph, for any of Textual's widgets. Its colours follow the theme."""
    return Content.assemble(*((printable(text), _style(ink)) for text, ink in parts))


def lines(parts: Iterable[Inked]) -> Content:
    """Each part on a line of its own."""
    return Content("\n").join([styled(part) for part in parts])


def framed(title: str, *contents: Widget, id: str | None = None) -> Vertical:
    frame = Vertical(*contents, id=id, classes="frame")
    frame.border_title = styled((title, ""))
    return frame


def _style(ink: str) -> str:
    return " ".join(word if word in _NOT_COLOURS else f"${word}" for word in ink.split())


class Labelled(Widget):
    """Texts, each with its label beside it. As one widget, a page of them is quick to turn to."""

    def __init__(self, texts: Mapping[str, str], ink: str = "bold secondary") -> None:
        super().__init__()
        self._texts, self._ink = texts, ink

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._lines(width))

    def render(self) -> Content:
        return Content("\n").join(self._lines(self.size.width))

    def _lines(self, width: int) -> list[Content]:
        margin, shown = max(map(cell_len, self._texts), default=0) + 2, []
        for label, text in self._texts.items():
            for row, line in enumerate(styled((text, "")).wrap(max(width - margin, 1))):
                name = set_cell_size("" if row else label, margin)
                shown.append(styled((name, self._ink), (line.plain, "")))
        return shown


class Readout(Static):
    """Words that may change many times a second. A click runs its action, if it has one."""

    def __init__(self, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(id=id, classes=classes)
        self._paragraphs: Sequence[Sequence[Inked]] = ()
        self._action = ""

    def show(self, *paragraphs: Sequence[Inked], action: str = "") -> None:
        """With no words it takes no room."""
        paragraphs = tuple(parts for parts in paragraphs if parts)
        self._action, self.display = action, bool(paragraphs)
        if paragraphs != self._paragraphs:
            self._paragraphs = paragraphs
            text = Content("\n").join([styled(*parts) for parts in paragraphs])
            self.update(text, layout=self._changes_size(text))

    def _changes_size(self, text: Content) -> bool:
        """If it does, the whole screen has to be laid out again."""
        styles, (width, height) = self.styles, self.size
        if styles.is_auto_width or not width:
            return True
        return styles.is_auto_height and text.get_height(styles.get_rules(), width) != height

    def on_click(self, event: events.Click) -> None:
        if self._action:
            event.stop()
            self.post_message(Perform(self._action))


class Link(NamedTuple):
    parts: Sequence[Inked]
    action: str
    tip: str = ""


class Links(Widget):
    """A row of things to click.

    Textual's `Footer` and `Tabs` have a widget for each, and restyle and lay out the screen
    whenever one changes, which is too slow for a key's answer.
    """

    def __init__(self, id: str) -> None:
        super().__init__(id=id)
        self._links: Sequence[Link] = ()

    def show(self, links: Sequence[Link]) -> None:
        if links != self._links:
            self._links = links
            self.refresh()

    def render(self) -> Content:
        return styled(*(part for link in self._links for part in link.parts))

    def on_click(self, event: events.Click) -> None:
        if link := self._link_under(event):
            self.post_message(Perform(link.action))

    def on_mouse_move(self, event: events.MouseMove) -> None:
        link = self._link_under(event)
        self.styles.pointer = "pointer" if link else "default"
        self.tooltip = Content(link.tip) if link and link.tip else None

    def _link_under(self, event: events.MouseEvent) -> Link | None:
        end = self.gutter.left
        for link in self._links:
            end += width_of(link.parts)
            if event.x < end:
                return link
        return None


LIST_KEYS = [
    keys.DOWN.does("cursor_down", "Move in the list that is lit.", label="Choose"),
    keys.UP.unlisted("cursor_up"),
    keys.PAGE_DOWN.unlisted("page_down"),
    keys.PAGE_UP.unlisted("page_up"),
]


class Menu(OptionList, inherit_bindings=False):
    """A list whose keys are in the footer and the help. It leaves ← and → to the screen."""

    BINDINGS: ClassVar[Bindings] = [
        *LIST_KEYS,
        keys.FIRST.unlisted("first"),
        keys.LAST.unlisted("last"),
        keys.NEXT.does("select", "Open what is chosen.", label="Open"),
        keys.GO_ON.unlisted("select"),
    ]

    def __init__(self, rows: Sequence[Sequence[Inked]] = (), id: str | None = None) -> None:
        super().__init__(*(styled(*row) for row in rows), id=id)
        self._rows = rows

    def show(self, rows: Sequence[Sequence[Inked]], chosen: int | None = None) -> None:
        """Replace the rows. The highlight stays where it is, unless another row is `chosen`."""
        chosen = (self.highlighted or 0) if chosen is None else chosen
        if len(rows) != len(self._rows):
            self.set_options([styled(*row) for row in rows])
        else:  # in place, so that the list does not scroll under the mouse
            for index, (old, new) in enumerate(zip(self._rows, rows, strict=True)):
                if new != old:
                    self.replace_option_prompt_at_index(index, styled(*new))
        self._rows, self.highlighted = rows, chosen


class KeyButton(Static):
    """It shows a key, and a click runs that key's action.

    Textual's `Button` would take the keys from the screen, and its styles delay the first frame.
    """

    def __init__(self, key: keys.Key | str, label: str, action: str, id: str | None = None) -> None:
        super().__init__(id=id)
        self._key, self._action = key if isinstance(key, str) else key.cap, action
        self._words: tuple[str, str] | None = None
        self.show(label)

    def show(self, label: str, detail: str = "") -> None:
        """The `detail` goes on a line below."""
        text = styled((f"{self._key} ", "bold accent"), (label, ""))
        if (label, detail) != self._words:  # as an update lays the screen out again
            self._words = label, detail
            self.update(text + "\n  " + styled((detail, "muted")) if detail else text)

    def on_click(self) -> None:
        self.post_message(Perform(self._action))
