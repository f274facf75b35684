"""The rules in force."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.containers import HorizontalGroup
from textual.widgets import Static

from mcplay.games.game import Game
from mcplay.solver.policies import built_in_policy
from mcplay.solver.scoring import exact_value
from mcplay.tui.dialogs.dialog import Dialog
from mcplay.tui.surface import Bindings, quiet_key


class RulesDialog(Dialog[None]):
    BINDINGS: ClassVar[Bindings] = [quiet_key("r,q,enter", "close")]

    def __init__(self, game: Game) -> None:
        super().__init__(f"Rules: {game.name}")
        self._game = game

    def body(self) -> ComposeResult:
        for heading, text in self._game.rule_book(self._value_of):
            yield HorizontalGroup(Static(heading, classes="term"), Static(text, classes="meaning"))

    def _value_of(self, name: str) -> float | None:
        policy = built_in_policy(self._game, name)
        return None if policy is None else exact_value(self._game, policy)
