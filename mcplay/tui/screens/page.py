"""A full screen, with its title bar, its footer and its help."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding

from mcplay.tui.pictures.sheet import Part, Sheet, clip, width_of
from mcplay.tui.surface import Bindings, Surface, key, quiet_key
from mcplay.tui.widgets.canvas import Canvas
from mcplay.tui.widgets.footer import KeyFooter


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
        yield KeyFooter(self.FOOTER)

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
        from mcplay.tui.dialogs.help import Help

        self.app.push_screen(Help(self.heading()[0], self.ABOUT, self.commands()), self.perform)

    def commands(self) -> list[Binding]:
        """The named keys that work now, one for each action."""
        named: dict[str, Binding] = {}
        for node, binding, enabled, _ in self.active_bindings.values():
            if node is self and enabled and binding.description:
                named.setdefault(binding.action, binding)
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
