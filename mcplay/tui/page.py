"""A full screen, with its title bar, its footer and its help."""

from dataclasses import replace
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.geometry import Region
from textual.strip import Strip
from textual.widgets import Static

from mcplay.tui import keys
from mcplay.tui.pictures.sheet import Inked, width_of
from mcplay.tui.surface import Bindings, Surface, name_of
from mcplay.tui.widgets.canvas import Perform
from mcplay.tui.widgets.dialog import Help
from mcplay.tui.widgets.text import Link, Links, styled

_WAYS_OUT = ("escape", "question_mark", "q")  # these keys end the footer, and are never left off
_GAP = "  "  # after each of the footer's keys


class _TitleBar(Static):
    """Where this is, and at the right the status. As one line, it changes with no new layout."""

    _NAME = "mcplay"
    _shown: object = None

    def __init__(self, page: "Page") -> None:
        super().__init__(id="title")
        self._page = page

    def render(self) -> Content:
        heading, status = self._shown = self._page.heading(), self._page.status()
        parts = [(self._NAME, "bold accent")]
        for level, words in enumerate(heading):
            parts += [(" › " if level < 2 else " · ", "muted"), (words, "" if level else "bold")]
        right = styled((" ", ""), *status)
        room = max(self.size.width - right.cell_length, 1)
        return styled(*parts).truncate(room, ellipsis=True, pad=True) + right

    def keep_up(self) -> None:
        if self._shown and self._shown != (self._page.heading(), self._page.status()):
            self.refresh()

    def on_click(self, event: events.Click) -> None:
        if event.x <= len(self._NAME):
            self.post_message(Perform("back"))


class Page(Surface[bool | None]):
    """A full screen: title bar, `body`, footer."""

    ABOUT: ClassVar[str] = ""
    FOOTER: ClassVar[tuple[str, ...]] = ()  # the actions that have first call on the footer's room
    AUTO_FOCUS: ClassVar[str | None] = ""
    BINDINGS: ClassVar[Bindings] = [
        keys.BACK.does("back"),
        keys.HELP.does("help"),
        keys.COMMANDS.does("app.command_palette", "Search all commands."),
        keys.THEME.does("app.switch_theme", "Switch between dark and light.", footer=False),
        keys.QUIT.does("quit", footer=False),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._title_bar, self._footer = _TitleBar(self), Links("footer")

    def contents(self) -> ComposeResult:
        yield self._title_bar
        yield from self.body()
        yield self._footer

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def render_lines(self, crop: Region) -> list[Strip]:
        """Only the background, whose lines are all alike."""
        return super().render_lines(crop._replace(height=1)) * crop.height

    def heading(self) -> list[str]:
        return []

    def status(self) -> list[Inked]:
        return []

    async def may_leave(self) -> bool:
        """Settle what would be lost by leaving. False means stay."""
        return True

    def leaving(self) -> None:
        """The person has chosen to leave, and has been asked whatever there was to ask."""

    def action_back(self) -> None:
        self.leave()

    def leave(self, result: bool | None = None) -> None:
        async def steps() -> None:
            if await self.may_leave() and self.is_active:
                self.leaving()
                self.dismiss(result)

        self.converse(steps)

    def action_quit(self) -> None:
        async def leave() -> None:
            pages = [page for page in reversed(self.app.screen_stack) if isinstance(page, Page)]
            for page in pages:
                if not await page.may_leave():
                    return
            for page in pages:
                page.leaving()
            self.app.exit()

        self.converse(leave)

    def action_help(self) -> None:
        self.app.push_screen(Help(self.heading()[0], self.ABOUT, self.commands()), self.perform)

    def _footer_keys(self) -> list[Link]:
        """As many as fit whole, and then the ways out."""

        def rank(binding: Binding) -> tuple[bool, int]:
            name = name_of(binding)
            return name == "app.command_palette", (*self.FOOTER, name).index(name)

        def link(binding: Binding) -> Link:
            key, label = self.app.get_key_display(binding), f" {binding.description}{_GAP}"
            press = f"app.simulate_key({binding.key!r})"
            return Link([(key, "bold accent"), (label, "")], press, binding.tooltip)

        by_action: dict[str, Binding] = {}
        for one in self.active_bindings.values():
            if one.enabled and one.binding.show:
                by_action.setdefault(one.binding.action, one.binding)
        offered = sorted(by_action.values(), key=rank)
        last = [link(one) for key in _WAYS_OUT for one in offered if one.key == key]
        room = self.app.size.width - 1 + len(_GAP) - sum(width_of(one.parts) for one in last)
        first = []
        for other in (link(one) for one in offered if one.key not in _WAYS_OUT):
            room -= width_of(other.parts)
            if room >= 0:
                first.append(other)
        return first + last

    def redraw(self, *ids: str) -> None:
        super().redraw(*ids)
        if not ids or "title" in ids:
            self._title_bar.keep_up()
        if not ids or "footer" in ids:
            self._footer.show(self._footer_keys())

    def refresh_bindings(self) -> None:
        """Textual calls this when the screen comes to the front, and when the focus moves."""
        if self.is_active:
            self.redraw("footer")

    def on_resize(self) -> None:
        self.redraw("footer")

    def commands(self) -> list[Binding]:
        """The named keys that work now, one for each action, with the focused widget's own."""
        named: dict[str, Binding] = {}
        for node, binding, enabled, _ in self.active_bindings.values():
            if node is self and enabled and binding.description:
                named.setdefault(binding.action, binding)
            elif node is self.focused and enabled and binding.show:
                action = f"focused.{binding.action}"
                named.setdefault(action, replace(binding, action=action))
        shared = [binding.action for binding in Binding.make_bindings(Page.BINDINGS)]
        return sorted(named.values(), key=lambda binding: binding.action in shared)
