"""The footer."""

from typing import Any

from textual.app import ComposeResult
from textual.screen import Screen
from textual.timer import Timer
from textual.widgets import Footer
from textual.widgets._footer import FooterKey

from mcplay.tui.shared import SharedApp

_ALWAYS = ("escape", "question_mark", "q")


class KeyFooter(Footer):
    """As many of the keys as fit, those for the `first` actions before the others.

    Help and the way out are never left off.
    """

    app: SharedApp

    def __init__(self, first: tuple[str, ...]) -> None:
        super().__init__(compact=True, show_command_palette=False)
        self._first = first
        self._rebuilding: Timer | None = None

    def compose(self) -> ComposeResult:
        keys = [key for key in super().compose() if isinstance(key, FooterKey)]
        keys.sort(key=lambda key: (*self._first, _name(key)).index(_name(key)))
        keys.sort(key=lambda key: key.key == self.app.COMMAND_PALETTE_BINDING)
        kept = [key for key in keys if key.key in _ALWAYS]
        room = self.app.size.width - 1 - sum(map(_width, kept))
        for key in keys:
            if key not in kept and (room := room - _width(key)) >= -2:
                yield key
        yield from kept

    def on_resize(self) -> None:
        self.bindings_changed(self.screen)

    def bindings_changed(self, screen: Screen[Any]) -> None:
        """Rebuilding holds up all drawing, so it is done once, just after the screen is shown."""
        self._bindings_ready = True
        self.app.after_first_frame(self._rebuild_soon)

    def _rebuild_soon(self) -> None:
        if self._rebuilding:
            self._rebuilding.stop()
        self._rebuilding = self.set_timer(0.02, self.recompose)


def _name(key: FooterKey) -> str:
    return key.action.partition("(")[0]


def _width(key: FooterKey) -> int:
    return len(key.key_display) + len(key.description) + 3
