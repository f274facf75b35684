"""The app itself: its theme, its palette, its double clicks and its first screen."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from textual import events
from textual.app import App, SystemCommand
from textual.await_complete import AwaitComplete
from textual.command import CommandPalette
from textual.screen import Screen
from textual.widget import Widget

from mcplay.tui import keys
from mcplay.tui.home.screen import Home
from mcplay.tui.page import Page
from mcplay.tui.shared import SharedApp
from mcplay.tui.surface import Bindings, Surface
from mcplay.tui.themes import DARK, LIGHT

if TYPE_CHECKING:
    from mcplay.tui.play.record import RecordPage

Opening = Callable[[SharedApp], object]
_REPEATABLE = "Input, Choice, DataTable, MapCanvas"
"""Widgets that are meant to be clicked twice, and whose first click brings up nothing new."""


class DoubleClicks:
    """Counts each as one click, as the first may deal a hand that the second would play unseen."""

    def __init__(self, app: App[None]) -> None:
        self._app = app
        self._first: events.MouseDown | None = None
        self._first_widget: Widget | None = None
        self._dropping = False

    def drops(self, event: events.Event) -> bool:
        """Whether this is the press or the release of a second click."""
        if isinstance(event, events.MouseDown):
            under = self._app.screen.get_widgets_at(*event.screen_offset)
            widget = next((widget for widget, _ in under), None)
            self._dropping = self._follows_first(event) and not self._may_repeat(widget)
            if not self._dropping:
                self._first, self._first_widget = event, widget
        return self._dropping and isinstance(event, events.MouseDown | events.MouseUp)

    def _follows_first(self, press: events.MouseDown) -> bool:
        if self._first is None:
            return False
        across, down = press.screen_offset - self._first.screen_offset
        near = abs(across) <= 1 and abs(down) <= 1  # a hand may shake across a cell's edge
        return near and press.time - self._first.time <= self._app.CLICK_CHAIN_TIME_THRESHOLD

    def _may_repeat(self, widget: Widget | None) -> bool:
        return widget is self._first_widget and widget in list(self._app.screen.query(_REPEATABLE))


class _Palette(CommandPalette):
    def dismiss(self, result: None = None) -> AwaitComplete:
        """Textual's raises if enter is pressed twice in quick succession."""
        return super().dismiss() if self.is_active else AwaitComplete.nothing()


class McplayApp(SharedApp, inherit_bindings=False):
    TITLE = "mcplay"
    # No key copies what Textual selects, and it raises at a click on words that have just gone.
    ALLOW_SELECT = False
    CSS_PATH = Path(__file__).with_name("app.tcss")
    HORIZONTAL_BREAKPOINTS = [(0, "-too-narrow"), (80, "-narrow"), (120, "-wide")]  # noqa: RUF012
    VERTICAL_BREAKPOINTS = [(0, "-too-short"), (24, "-short"), (38, "-tall"), (56, "-very-tall")]  # noqa: RUF012
    BINDINGS: ClassVar[Bindings] = [
        replace(keys.QUIT_NOW.unlisted("quit"), priority=True),
        keys.COMMANDS.unlisted("command_palette"),  # not over a dialog, as Textual's would
    ]

    def __init__(self, first: Opening | None = None, saves: str | None = None) -> None:
        """`first` opens a screen over Home. `saves` is the saves folder."""
        super().__init__(saves)
        self._first = first
        self._quitting = False
        self._double_clicks = DoubleClicks(self)
        self.register_theme(DARK)
        self.register_theme(LIGHT)
        # Assigning the theme would have Textual parse every style twice before the first frame.
        self.set_reactive(McplayApp.theme, (DARK if self.preferences.dark else LIGHT).name)
        self.stylesheet.set_variables(self.get_css_variables())

    def get_default_screen(self) -> Screen[Any]:
        return Home(covered=self._first is not None)

    def on_mount(self) -> None:
        if self._first:
            self._first(self)

    async def on_event(self, event: events.Event) -> None:
        """While the terminal is too small to show the screen, keys do not act on it."""
        fresh = isinstance(event, events.InputEvent) and not event.is_forwarded
        if fresh and self._double_clicks.drops(event):
            return
        if fresh and isinstance(event, events.Key):
            self.drop_refusal()
        if not isinstance(event, events.Key) or (self.size.width >= 80 and self.size.height >= 24):
            await super().on_event(event)
        elif event.key in ("q", "ctrl+q", "ctrl+c"):
            self.exit()

    async def on_key(self, event: events.Key) -> None:
        if isinstance(self.screen, Surface) and self.screen.is_mounted:
            await self.screen.answer_key(event)

    def on_record_page_rung_chosen(self, message: "RecordPage.RungChosen") -> None:
        from mcplay.tui.play import match

        match.show(self, message.terms, at_once=True)

    async def action_quit(self) -> None:
        """Leave at once, and ask only about work that cannot be rescued."""
        if not any(work.unsaved for work in self.open_work):
            self.exit()
        elif not self._quitting:
            self._quitting = True
            self.run_worker(self._rescue_and_quit())

    async def _rescue_and_quit(self) -> None:
        from mcplay.tui.saves import saving

        home = self.screen_stack[0]
        assert isinstance(home, Page)
        if await saving.rescue_or_ask(home):
            self.exit()
        else:
            self._quitting = False

    def action_switch_theme(self) -> None:
        self.prefer(dark=not self.preferences.dark)
        self.theme = (DARK if self.preferences.dark else LIGHT).name

    def action_command_palette(self) -> None:
        if isinstance(self.screen, Page):
            self.push_screen(_Palette())

    async def run_action(self, *action: Any, **more: Any) -> bool:
        # A key that was pressed on one screen can arrive just as the next is being set up.
        return self.screen.is_mounted and await super().run_action(*action, **more)

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        if not isinstance(screen, Page):
            return
        for binding in screen.commands():
            if binding.action != "app.command_palette":
                tip = f"{binding.tooltip} Key: {self.get_key_display(binding)}".strip()
                once = cache(partial(screen.perform, binding.action))  # however often enter comes
                yield SystemCommand(binding.description, tip, once)
