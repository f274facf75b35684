"""A full screen, with its title bar, its footer and its help."""

from dataclasses import replace
from typing import ClassVar

from rich.cells import cell_len
from textual import events
from textual.app import ComposeResult
from textual.binding import ActiveBinding, Binding
from textual.content import Content
from textual.widgets import Footer, Static

from mcplay.tui import keys
from mcplay.tui.pictures.sheet import Part
from mcplay.tui.surface import Bindings, Surface, name_of
from mcplay.tui.widgets.canvas import Perform
from mcplay.tui.widgets.dialog import Help
from mcplay.tui.widgets.text import styled

_WAYS_OUT = ("escape", "question_mark", "q")  # these keys end the footer, and are never left off
_GAP = 2  # columns between the footer's keys


class _TitleBar(Static):
    """Where this is, and at the right the status. As one line, it changes with no new layout."""

    ALLOW_SELECT = False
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


class _Footer(Footer):
    """Textual builds its footer afresh whenever it is asked, which is too slow for every frame."""

    _built_for: tuple[Binding, ...] = ()

    def compose(self) -> ComposeResult:
        shown = list(super().compose())  # none, until the screen has told of its bindings
        self._built_for = self._wanted() if shown else ()
        for key in shown:
            yield key.add_class("-compact", update=False)  # else each is styled twice

    async def recompose(self) -> None:
        if self.is_attached and self._wanted() != self._built_for:
            await super().recompose()

    def keep_up(self) -> None:
        if self._wanted() != self._built_for:
            self.screen.refresh_bindings()

    def _wanted(self) -> tuple[Binding, ...]:
        bindings = (active.binding for active in self.screen.active_bindings.values())
        return tuple(binding for binding in bindings if binding.show)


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

    def contents(self) -> ComposeResult:
        self._mark_room()
        yield _TitleBar(self)
        yield from self.body()
        yield _Footer(compact=True, show_command_palette=False)

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def heading(self) -> list[str]:
        return []

    def status(self) -> list[Part]:
        return []

    async def may_leave(self) -> bool:
        """Settle what would be lost by leaving. False means stay."""
        return True

    def leaving(self) -> None:
        """The person has chosen to leave, and has been asked whatever there was to ask."""

    def action_back(self) -> None:
        async def leave() -> None:
            if await self.may_leave() and self.is_active:
                self.leaving()
                self.dismiss()

        self.converse(leave)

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

    @property
    def active_bindings(self) -> dict[str, ActiveBinding]:
        """The footer shows these in order, so only those that fit in it are marked as shown."""
        active = super().active_bindings
        shown = {one.key: active[one.key] for one in self._fitting(active)}
        return shown | {
            name: one._replace(binding=replace(one.binding, show=False))
            for name, one in active.items()
            if name not in shown
        }

    def _fitting(self, active: dict[str, ActiveBinding]) -> tuple[Binding, ...]:
        def rank(binding: Binding) -> tuple[bool, int]:
            name = name_of(binding)
            return name == "app.command_palette", (*self.FOOTER, name).index(name)

        def width(binding: Binding) -> int:
            return cell_len(f"{self.app.get_key_display(binding)} {binding.description}") + _GAP

        offered: dict[str, Binding] = {}
        for one in active.values():
            if one.enabled and one.binding.show:
                offered.setdefault(one.binding.action, one.binding)
        last = [binding for binding in offered.values() if binding.key in _WAYS_OUT]
        room = self.app.size.width - 1 + _GAP - sum(map(width, last))
        first = []
        for binding in sorted((one for one in offered.values() if one not in last), key=rank):
            room -= width(binding)
            if room >= 0:
                first.append(binding)
        return (*first, *sorted(last, key=lambda binding: _WAYS_OUT.index(binding.key)))

    def redraw(self, *ids: str) -> None:
        super().redraw(*ids)
        if not ids or "title" in ids:
            for title in self.query_children(_TitleBar):
                title.keep_up()
        if not ids or "footer" in ids:
            for footer in self.query_children(_Footer):
                footer.keep_up()

    def on_resize(self) -> None:
        self._mark_room()
        self.redraw("footer")

    def _mark_room(self) -> None:
        """A crowded screen has frames only where it is roomy."""
        self.set_class(self.app.size.width >= 100 and self.app.size.height >= 30, "-roomy")

    def commands(self) -> list[Binding]:
        """The named keys that work now, one for each action, with the focused widget's own."""
        named: dict[str, Binding] = {}
        for node, binding, enabled, _ in super().active_bindings.values():
            if node is self and enabled and binding.description:
                named.setdefault(binding.action, binding)
            elif node is self.focused and enabled and binding.show:
                action = f"focused.{binding.action}"
                named.setdefault(action, replace(binding, action=action))
        shared = [binding.action for binding in Binding.make_bindings(Page.BINDINGS)]
        return sorted(named.values(), key=lambda binding: binding.action in shared)
