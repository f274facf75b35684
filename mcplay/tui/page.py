"""A full screen, with its title bar, its footer and its help."""

from dataclasses import replace
from typing import ClassVar

from rich.cells import cell_len
from textual.app import ComposeResult
from textual.binding import ActiveBinding, Binding
from textual.widgets import Footer

from mcplay.tui.pictures.sheet import Part, Sheet, clip, width_of
from mcplay.tui.surface import Bindings, Surface, key, name_of, quiet_key
from mcplay.tui.widgets.canvas import Canvas

_WAYS_OUT = ("escape", "question_mark", "q")  # these keys end the footer, and are never left off
_GAP = 2  # columns between the footer's keys


class _Footer(Footer):
    """Textual builds its footer afresh whenever it is asked, which is too slow for every frame."""

    _built_for: tuple[Binding, ...] = ()

    def compose(self) -> ComposeResult:
        self._built_for = self._wanted()
        yield from super().compose()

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
        key("escape", "back", "Back"),
        key("question_mark", "help", "Help"),
        key("ctrl+p", "app.command_palette", "Commands", "Search all commands."),
        quiet_key("ctrl+t", "app.switch_theme", "Theme", "Switch between dark and light."),
        quiet_key("q", "quit", "Quit"),
    ]

    def contents(self) -> ComposeResult:
        yield Canvas(self.paint_title, "title")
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
        from mcplay.tui.widgets.help import Help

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
        if not ids or "footer" in ids:
            for footer in self.query_children(_Footer):
                footer.keep_up()

    def on_resize(self) -> None:
        self.redraw("footer")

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

    def paint_title(self, sheet: Sheet) -> None:
        status = self.status()
        x = sheet.link(1, 0, [("mcplay", "bold accent")], "back")
        end = sheet.width - width_of(status) - 1
        for level, words in enumerate(self.heading()):
            x = sheet.put(x, 0, " › " if level < 2 else " · ", "muted")
            x = sheet.put(x, 0, clip(words, end - x - 1), "" if level else "bold")
        sheet.line(end, 0, status)
