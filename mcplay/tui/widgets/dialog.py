"""The frame of a dialog, and a question."""

from collections.abc import Sequence
from typing import ClassVar, NamedTuple, TypeVar

from textual import events
from textual.app import ComposeResult
from textual.containers import HorizontalGroup, Vertical
from textual.screen import ModalScreen
from textual.widgets import Static

from mcplay.tui.surface import Bindings, Surface, quiet_key
from mcplay.tui.widgets.text import KeyButton, styled

T = TypeVar("T")


class Button(NamedTuple):
    key: str
    label: str
    action: str


class Dialog(Surface[T | None], ModalScreen[T | None], inherit_bindings=False):
    """Its result is None if it is cancelled."""

    BINDINGS: ClassVar[Bindings] = [quiet_key("escape", "close")]

    def __init__(self, title: str, *buttons: Button, cancel: str = "Close") -> None:
        super().__init__()
        self._title, self._buttons = title, [*buttons, Button("esc", cancel, "close")]
        self.bind(quiet_key(button.key, button.action) for button in buttons)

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


class Question(Dialog[str]):
    """Its result is the key of the answer."""

    def __init__(
        self, title: str, text: str, answers: Sequence[tuple[str, str]], cancel: str
    ) -> None:
        buttons = (Button(key, label, f"close({key!r})") for key, label in answers)
        super().__init__(title, *buttons, cancel=cancel)
        self._text = text

    def body(self) -> ComposeResult:
        yield Static(styled((self._text, "")))
