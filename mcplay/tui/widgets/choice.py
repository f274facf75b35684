"""One of a few words."""

from collections.abc import Sequence
from typing import ClassVar

from textual import events
from textual.content import Content
from textual.message import Message
from textual.widget import Widget

from mcplay.tui import keys
from mcplay.tui.surface import Bindings
from mcplay.words import printable


class Choice(Widget, can_focus=True):
    BINDINGS: ClassVar[Bindings] = [
        keys.RIGHT.unlisted("turn(1)"),
        keys.GO_ON.unlisted("turn(1)"),
        keys.LEFT.unlisted("turn(-1)"),
    ]

    class Changed(Message):
        def __init__(self, choice: "Choice") -> None:
            super().__init__()
            self.choice = choice

    def __init__(self, choices: Sequence[str], name: str) -> None:
        super().__init__(name=name)
        self.choices, self.value = list(choices), choices[0]

    def render(self) -> Content:
        return Content.assemble(("◀ ", "dim"), printable(self.value), (" ▶", "dim"))

    def show(self, value: str) -> None:
        self.value = value
        self.refresh()

    def action_turn(self, by: int) -> None:
        at = self.choices.index(self.value) if self.value in self.choices else 0
        self.show(self.choices[(at + by) % len(self.choices)])
        self.post_message(self.Changed(self))

    def on_click(self, event: events.Click) -> None:
        self.action_turn(-1 if event.x < 2 else 1)
