"""Help, made from a screen's own keys."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Static

from mcplay.tui import keys
from mcplay.tui.surface import Bindings
from mcplay.tui.widgets.dialog import Dialog
from mcplay.tui.widgets.text import Menu


class Help(Dialog[str]):
    """Its result is the action of a line that was chosen."""

    BINDINGS: ClassVar[Bindings] = [keys.HELP.unlisted("close")]

    def __init__(self, title: str, about: str, commands: list[Binding]) -> None:
        super().__init__(f"Help: {title}")
        self._about, self._commands = about, commands

    def body(self) -> ComposeResult:
        width = max(len(binding.description) for binding in self._commands) + 2
        yield Static(self._about, markup=False, id="about")
        rows = [
            [
                (f"{self.app.get_key_display(binding):>5} ", "bold accent"),
                (binding.description.ljust(width), "bold"),
                (binding.tooltip, ""),
            ]
            for binding in self._commands
        ]
        yield Menu(rows)

    def on_option_list_option_selected(self, event: Menu.OptionSelected) -> None:
        self.action_close(self._commands[event.option_index].action)
