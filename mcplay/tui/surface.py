"""What all screens and dialogs share."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from typing import TypeVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import Screen
from textual.widgets import Static

from mcplay.errors import McplayError
from mcplay.tui.shared import SharedApp
from mcplay.tui.widgets.canvas import Canvas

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
    app: SharedApp
    _busy = False

    def compose(self) -> ComposeResult:
        yield from self.contents()
        yield Static(
            "mcplay needs a terminal of 80 × 24.\nMake this one larger, or q quits.", id="small"
        )

    def contents(self) -> ComposeResult:
        raise NotImplementedError

    def bind(self, bindings: Iterable[Binding]) -> None:
        """Add keys to this screen alone, ahead of its class's."""
        own = {one.key: [one] for one in Binding.make_bindings(bindings)}
        self._bindings.key_to_bindings = own | self._bindings.key_to_bindings | own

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
