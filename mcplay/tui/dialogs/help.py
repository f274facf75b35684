"""Help, made from a screen's own keys."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widgets import OptionList, Static
from textual.widgets.option_list import Option

from mcplay.tui.dialogs.dialog import Dialog
from mcplay.tui.surface import Bindings, quiet_key


class Help(Dialog[str]):
    """Its result is the action of a line that was chosen."""

    BINDINGS: ClassVar[Bindings] = [quiet_key("question_mark,q", "close")]

    def __init__(self, title: str, about: str, commands: list[Binding]) -> None:
        super().__init__(f"Help: {title}")
        self._about, self._commands = about, commands

    def body(self) -> ComposeResult:
        width = max(len(binding.description) for binding in self._commands) + 2
        yield Static(self._about, markup=False, id="about")
        yield OptionList(
            *(
                Option(
                    Content.assemble(
                        (f"{self.app.get_key_display(binding):>5} ", "bold $accent"),
                        (binding.description.ljust(width), "bold"),
                        binding.tooltip,
                    ),
                    id=binding.action,
                )
                for binding in self._commands
            ),
            compact=True,
        )

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.action_close(event.option.id)
