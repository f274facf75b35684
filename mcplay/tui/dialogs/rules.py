"""The rules in force."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.containers import HorizontalGroup
from textual.widgets import Static

from mcplay.games.catalog import get_game
from mcplay.match.rules import rule_book
from mcplay.tui.dialogs.dialog import Dialog
from mcplay.tui.screens.base import Bindings, quiet_key


class Rules(Dialog[None]):
    BINDINGS: ClassVar[Bindings] = [quiet_key("r,q,enter", "close")]

    def __init__(self, game: str) -> None:
        super().__init__(f"Rules: {game}")
        self._game = get_game(game)

    def body(self) -> ComposeResult:
        for heading, text in rule_book(self._game):
            yield HorizontalGroup(Static(heading, classes="term"), Static(text, classes="meaning"))
