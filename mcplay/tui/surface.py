"""What all screens and dialogs share."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable, Iterable, Mapping
from pathlib import Path
from typing import TypeVar

from textual import events, on
from textual.app import ComposeResult
from textual.binding import ActiveBinding, Binding, BindingType
from textual.geometry import Size
from textual.screen import Screen
from textual.widgets import Static

from mcplay.errors import McplayError
from mcplay.tui.shared import SharedApp
from mcplay.tui.widgets.canvas import Canvas, Perform

T = TypeVar("T")
A = TypeVar("A")
Bindings = list[BindingType]


def name_of(binding: Binding) -> str:
    """Its action without the arguments."""
    return binding.action.partition("(")[0]


class Surface(Screen[T], inherit_bindings=False):
    app: SharedApp
    _busy = False
    _sized_for: Size | None = None
    _own_keys: Mapping[str, Binding] = {}

    def compose(self) -> ComposeResult:
        self.app.read_styles(Path(inspect.getfile(type(self))).parent)
        self._take_size_classes()
        yield from self.contents()
        yield Static(
            "mcplay needs a terminal of 80 × 24.\nMake this one larger, or q quits.", id="small"
        )

    def contents(self) -> ComposeResult:
        raise NotImplementedError

    def _take_size_classes(self) -> None:
        """Textual adds them after the first layout, and then styles and lays out all again."""
        across, down = self.app.HORIZONTAL_BREAKPOINTS, self.app.VERTICAL_BREAKPOINTS
        for length, breakpoints in zip(self.app.size, (across, down), strict=True):
            reached = [name for least, name in breakpoints or () if length >= least]
            for _, name in breakpoints or ():
                self.set_class(name == reached[-1], name, update=False)
        self.set_class(self._is_roomy, "-roomy", update=False)
        self._sized_for = self.app.size

    @property
    def _is_roomy(self) -> bool:
        """A crowded screen has frames only then."""
        return self.app.size.width >= 100 and self.app.size.height >= 30

    @on(events.Resize)
    def _lay_out_once(self, event: events.Resize) -> None:
        """A screen's first layout sends this, and Textual would answer with a second."""
        if event.size == self._sized_for:
            event.prevent_default()
        self._sized_for = event.size
        self.set_class(self._is_roomy, "-roomy")

    @on(events.ScreenResume)
    def _style_once(self, event: events.ScreenResume) -> None:
        event.refresh_styles = False  # its widgets were styled as they were mounted

    @property
    def is_current(self) -> bool:
        """Whether it can be seen. Textual would also keep the screen under a full one drawn."""
        return super().is_current and (self.is_active or self.app.screen.is_modal)

    def bind(self, bindings: Iterable[Binding]) -> None:
        """Add keys to this screen alone, ahead of its class's."""
        added = {one.key: one for one in Binding.make_bindings(bindings)}
        self._own_keys = {**self._own_keys, **added}

    @property
    def active_bindings(self) -> dict[str, ActiveBinding]:
        own = {
            name: ActiveBinding(self, binding, True, binding.tooltip)
            for name, binding in self._own_keys.items()
            if not self.why_not(name_of(binding))
        }
        # The keys of a focused widget come before the screen's.
        others = {
            name: active
            for name, active in super().active_bindings.items()
            if name not in own or active.node not in (self, self.app)
        }
        return own | others

    def why_not(self, action: str) -> str:
        """Why the action of that name cannot be taken now, as a sentence; nothing if it can.

        Its key then leaves the footer and the help, and answers with this when it is pressed.
        """
        return ""

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return not self.why_not(action)

    async def answer_key(self, event: events.Key) -> None:
        """Deal with what Textual's bindings do not: Caps Lock, `bind`, and keys that cannot act."""
        typed = event.character or ""
        name = typed.lower() if typed.isupper() else event.key
        active = self.active_bindings.get(name)
        if active is None:
            self._explain(name, typed)
        elif name != event.key or (name in self._own_keys and active.node is self):
            event.prevent_default()
            await self.app.run_action(active.binding.action, active.node)

    def _explain(self, name: str, typed: str) -> None:
        declared = [one for kind in type(self).mro() for one in vars(kind).get("BINDINGS", ())]
        for binding in (*self._own_keys.values(), *Binding.make_bindings(declared)):
            if binding.key == name and (why := self.why_not(name_of(binding))):
                self.app.refuse(why)
                return
        if typed.isalnum() and not self.is_modal:
            self.app.refuse(f"{typed} does nothing here. ? lists the keys.", 2)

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
                self.app.refuse(str(error), 8)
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

    @on(Perform)
    def _clicked(self, message: Perform) -> None:
        self.perform(message.action)
