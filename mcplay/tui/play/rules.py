"""The rules in force, and choosing others."""

from collections.abc import Mapping
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.containers import HorizontalGroup
from textual.widgets import Static

from mcplay.catalog import get_game
from mcplay.games.registry import BUILT_IN
from mcplay.mdp.game import Game
from mcplay.mdp.options import GameOption, read_options
from mcplay.solver.policies import built_in_policy
from mcplay.solver.scoring import exact_value, optimal_value
from mcplay.tui.surface import Bindings, quiet_key
from mcplay.tui.widgets.dialog import Button, Dialog
from mcplay.tui.widgets.form import YES_NO, Field, Form
from mcplay.words import number


def _options(game: Game) -> Mapping[str, GameOption]:
    entry = BUILT_IN.get(game.recipe.source) if game.recipe else None
    return entry.options if entry else {}


def can_be_changed(game: Game) -> bool:
    return bool(_options(game))


class RulesDialog(Dialog[str]):
    """If it is to `offer_change`, its result is "change_rules" when the person wants that."""

    BINDINGS: ClassVar[Bindings] = [quiet_key("r,q,enter", "close")]

    def __init__(self, game: Game, offer_change: bool = False) -> None:
        change = Button("g", "Change the rules", "close('change_rules')")
        super().__init__(f"Rules: {game.name}", *([change] if offer_change else []))
        self._game = game

    def body(self) -> ComposeResult:
        for heading, text in self._game.rule_book(self._value_of):
            yield HorizontalGroup(Static(heading, classes="term"), Static(text, classes="meaning"))

    def _value_of(self, name: str) -> float | None:
        policy = built_in_policy(self._game, name)
        return None if policy is None else exact_value(self._game, policy)


class RulesForm(Form[Game]):
    """The options of a built-in game. Its result is the game that has those rules."""

    DEFAULT_CSS = "RulesForm HorizontalGroup > Static.label { min-width: 24; }"

    def __init__(self, game: Game) -> None:
        assert game.recipe is not None
        self._source, self._options = game.recipe.source, _options(game)
        fields = [
            Field(name, o.label or name.capitalize(), o.help, YES_NO if o.kind is bool else ())
            for name, o in self._options.items()
        ]
        super().__init__("Change the rules", "Use these rules", fields, game.recipe.options)

    def defaults(self, chosen: dict[str, str]) -> Mapping[str, Any]:
        return {name: option.default for name, option in self._options.items()}

    def read(self, values: dict[str, str]) -> tuple[Game, str]:
        game = get_game(self._source, **read_options(f"{k}={text}" for k, text in values.items()))
        value = optimal_value(game)
        if value is not None and (edge := game.house_edge(value)):
            return game, f"House edge against optimal play: {edge}."
        return game, f"Optimal play scores {number(value)} on average."
