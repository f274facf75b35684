"""The frame of a dialog, a question, and the help."""

from collections.abc import Sequence
from typing import ClassVar, NamedTuple, TypeVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import HorizontalGroup, Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Static

from mcplay.tui import keys
from mcplay.tui.pictures.sheet import wrapped
from mcplay.tui.surface import Bindings, Surface
from mcplay.tui.widgets.text import KeyButton, Menu, styled

T = TypeVar("T")
_HELP_WIDTH = 75  # columns, within its frame and scroll bar


class Button(NamedTuple):
    key: keys.Key | str
    label: str
    action: str


def _key(key: keys.Key | str) -> keys.Key:
    return keys.named(key) if isinstance(key, str) else key


class Dialog(Surface[T | None], ModalScreen[T | None], inherit_bindings=False):
    """Its result is None if it is cancelled."""

    BINDINGS: ClassVar[Bindings] = [keys.BACK.unlisted("close")]

    def __init__(self, title: str, *buttons: Button, cancel: str = "Close") -> None:
        super().__init__()
        self._title, self._buttons = title, [*buttons, Button(keys.BACK, cancel, "close")]
        self.bind(_key(button.key).unlisted(button.action) for button in buttons)

    def contents(self) -> ComposeResult:
        with Vertical(id="dialog") as frame:
            frame.border_title = styled((self._title, ""))
            yield from self.body()
            yield HorizontalGroup(*(KeyButton(*button) for button in self._buttons), id="buttons")

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def action_close(self, result: T | None = None) -> None:
        if self.is_active:
            self.dismiss(result)

    def on_click(self, event: events.Click) -> None:
        if event.widget is self:
            self.perform("close")
        elif event.widget and event.widget.has_class("label"):
            event.widget.siblings[0].focus()  # the field beside it


class Question(Dialog[str]):
    """Its result is the key of the answer."""

    def __init__(
        self, title: str, text: str, answers: Sequence[tuple[keys.Key | str, str]], cancel: str
    ) -> None:
        buttons = (Button(key, label, f"close({_key(key).cap!r})") for key, label in answers)
        super().__init__(title, *buttons, cancel=cancel)
        self._text = text

    def body(self) -> ComposeResult:
        yield Static(styled((self._text, "")))


class Help(Dialog[str]):
    """Its result is the action of a line that was chosen."""

    BINDINGS: ClassVar[Bindings] = [keys.HELP.unlisted("close")]

    def __init__(self, title: str, about: str, commands: list[Binding]) -> None:
        super().__init__(f"Help: {title}")
        self._about, self._commands = about, commands

    def body(self) -> ComposeResult:
        width = max(len(binding.description) for binding in self._commands) + 2
        yield Static(self._about, markup=False, id="about")
        menu = Menu()
        for binding in self._commands:
            key = f"{self.app.get_key_display(binding):>5} "
            name = styled((key, "bold accent"), (binding.description.ljust(width), "bold"))
            tip = wrapped(binding.tooltip, _HELP_WIDTH - name.cell_length)
            menu.add_option(name + Content(("\n" + " " * name.cell_length).join(tip)))
        menu.highlighted = 0
        yield menu

    def on_option_list_option_selected(self, event: Menu.OptionSelected) -> None:
        self.action_close(self._commands[event.option_index].action)
