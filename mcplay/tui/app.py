"""The app itself: its theme, its palette, and what must be kept when it ends."""

import dataclasses
from collections.abc import Callable, Iterable
from functools import cache, partial
from typing import TYPE_CHECKING, Any, ClassVar

from textual import events
from textual.app import App, SystemCommand
from textual.await_complete import AwaitComplete
from textual.binding import Binding
from textual.command import CommandPalette
from textual.screen import Screen

from mcplay.errors import McplayError
from mcplay.files.preferences import preferences_store
from mcplay.files.record import RecordBook
from mcplay.tui.screens.base import Bindings, Page
from mcplay.tui.screens.home import Home
from mcplay.tui.themes import DARK, LIGHT
from mcplay.words import printable

if TYPE_CHECKING:
    from mcplay.files.keeper import Keeper
    from mcplay.training.trainer import Trainer


class _Palette(CommandPalette):
    def dismiss(self, result: None = None) -> AwaitComplete:
        """Textual's raises if enter is pressed twice in quick succession."""
        return super().dismiss() if self.is_active else AwaitComplete.nothing()


class McplayApp(App[None], inherit_bindings=False):
    TITLE = "mcplay"
    CSS_PATH = "app.tcss"
    HORIZONTAL_BREAKPOINTS = [(0, "-too-narrow"), (80, "-narrow"), (120, "-wide")]  # noqa: RUF012
    VERTICAL_BREAKPOINTS = [(0, "-too-short"), (24, "-short"), (38, "-tall"), (56, "-very-tall")]  # noqa: RUF012
    BINDINGS: ClassVar[Bindings] = [
        Binding("ctrl+q,ctrl+c", "quit", show=False, priority=True),
        Binding("ctrl+p", "command_palette", show=False),  # not over a dialog, as Textual's would
    ]

    def __init__(
        self, screen: str | None = None, *arguments: Any, saves: str | None = None
    ) -> None:
        """Begin on that screen, as `Home.open` does. `saves` is the saves folder."""
        super().__init__()
        self.saves = saves
        self.trainers: list[Trainer[Any, Any]] = []
        self.keepers: list[Keeper] = []  # of the runs that are open
        self.farewell: list[str] = []  # to print once the terminal is back
        self.records = RecordBook(self._warn_once)
        self._start, self._warned = (screen, arguments), set[str]()
        self._held_back: list[Callable[[], object]] | None = []  # None once a frame is out
        self._preferences_file = preferences_store(self._warn_once)
        self.preferences = self._preferences_file.read()
        self.register_theme(DARK)
        self.register_theme(LIGHT)
        self.theme = (DARK if self.preferences.dark else LIGHT).name

    def get_default_screen(self) -> Screen[Any]:
        self.home = Home(self.preferences.game)
        return self.home

    def on_mount(self) -> None:
        screen, arguments = self._start
        if screen:
            self.home.open(screen, *arguments)

    def after_first_frame(self, work: Callable[[], object]) -> None:
        """Keep work from delaying the start. `call_after_refresh` calls too early for that."""
        if self._held_back is None:
            work()
        else:
            self._held_back.append(work)

    def post_display_hook(self) -> None:
        if self._held_back is not None and not self._batch_count:  # a batch drops its frames
            held_back, self._held_back = self._held_back, None
            for work in held_back:
                work()

    async def on_event(self, event: events.Event) -> None:
        """While the terminal is too small to show the screen, keys do not act on it."""
        if not isinstance(event, events.Key) or (self.size.width >= 80 and self.size.height >= 24):
            await super().on_event(event)
        elif event.key in ("q", "ctrl+q", "ctrl+c"):
            self.exit()

    def on_unmount(self) -> None:
        self.keep_everything()

    def keep_everything(self) -> None:
        """Stop all training, and write down whatever has been neither saved nor discarded."""
        for trainer in self.trainers:
            trainer.stop(wait=0)
        for trainer in self.trainers:
            trainer.stop()
        for keeper in self.keepers:
            try:
                if keeper.unsaved:
                    self.farewell.append(f"Your run is saved in {keeper.rescue()}")
            except McplayError as error:
                self.farewell.append(f"Your run could not be saved. {error}")
        self.records.close()

    def enlist(self, trainer: "Trainer[Any, Any]") -> None:
        """Start a trainer, which is then sure to be stopped at the end."""
        self.trainers = [*(known for known in self.trainers if known.alive), trainer]
        trainer.start()

    def prefer(self, **changes: Any) -> None:
        """Change some preferences, now and for next time."""
        if dataclasses.replace(self.preferences, **changes) != self.preferences:
            vars(self.preferences).update(changes)
            self._preferences_file.update(lambda saved: vars(saved).update(changes))

    def say(self, text: str, seconds: float = 4) -> None:
        self.clear_notifications()
        self.notify(printable(text), timeout=seconds, markup=False)

    def complain(self, text: str) -> None:
        self.notify(printable(text), severity="error", timeout=8, markup=False)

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

    def _warn_once(self, text: str) -> None:
        if text not in self._warned:
            self._warned.add(text)
            self.complain(text)
