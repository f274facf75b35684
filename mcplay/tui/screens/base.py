"""What all screens and dialogs share."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, ClassVar, TypeVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import Screen
from textual.widgets import Static

from mcplay.errors import McplayError
from mcplay.tui.pictures.sheet import Part, Sheet, clip, width_of
from mcplay.tui.widgets.canvas import Canvas
from mcplay.tui.widgets.footer import KeyFooter

if TYPE_CHECKING:
    from mcplay.tui.app import McplayApp

T = TypeVar("T")
A = TypeVar("A")
Bindings = list[BindingType]


def key(keys: str, action: str, name: str, tip: str = "", shown_as: str = "") -> Binding:
    """A key that is offered in the footer, room permitting, the help and the palette."""
    return Binding(keys, action, name, tooltip=tip, key_display=shown_as or None)


def quiet_key(keys: str, action: str, name: str = "", tip: str = "", shown_as: str = "") -> Binding:
    """A key that stays out of the footer and, if it has no name, out of the help too."""
    return Binding(keys, action, name, False, shown_as or None, tooltip=tip)


class Surface(Screen[T], inherit_bindings=False):
    app: "McplayApp"
    _busy = False

    def compose(self) -> ComposeResult:
        yield from self.contents()
        yield Static(
            "mcplay needs a terminal of 80 × 24.\nMake this one larger, or q quits.", id="small"
        )

    def contents(self) -> ComposeResult:
        raise NotImplementedError

    def redraw(self, *ids: str) -> None:
        """Bring those canvases up to date, or with no ids all of them."""
        for canvas in self.walk_children(Canvas):
            if not ids or canvas.id in ids:
                canvas.redraw()

    def converse(self, steps: Callable[[], Awaitable[object]]) -> None:
        """Run steps that wait for dialogs or threads. Asked again meanwhile, do nothing."""

        async def guarded() -> None:
            try:
                await steps()
            except McplayError as error:
                self.app.complain(str(error))
            finally:
                self._busy = False

        if not self._busy:
            self._busy = True
            self.run_worker(guarded())

    async def ask(self, screen: Screen[A]) -> A:
        """Within `converse`, open a screen and wait for its result.

        Textual's `push_screen_wait` also runs the app's own pending work, which quitting would then
        cancel along with the conversation.
        """
        return await asyncio.shield(self.app.push_screen(screen, wait_for_dismiss=True))

    def perform(self, action: str | None) -> None:
        """Run an action in its turn among the keys, if this is still the screen in front."""

        async def run() -> None:
            if action and self.is_active:
                await self.app.run_action(action, self)

        self.app.call_later(run)

    @on(Canvas.Clicked)
    def _clicked(self, message: Canvas.Clicked) -> None:
        self.perform(message.action)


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

        self.app.push_screen(Help(self), self.perform)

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
