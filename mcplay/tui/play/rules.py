"""The rules in force, and choosing others: a game's variant, and its options."""

from collections.abc import Mapping
from typing import Any, ClassVar

from textual.app import ComposeResult

from mcplay.catalog import get_game
from mcplay.games.registry import BUILT_IN, LISTED, ListedGame, title_of
from mcplay.mdp.game import Game
from mcplay.mdp.recipe import read_options
from mcplay.options import Option
from mcplay.solver.optimum import built_in_policy
from mcplay.solver.scoring import exact_value, optimal_value
from mcplay.tui import keys
from mcplay.tui.surface import Bindings
from mcplay.tui.widgets.dialog import Button, Dialog
from mcplay.tui.widgets.form import YES_NO, Field, Form
from mcplay.tui.widgets.text import Labelled
from mcplay.words import number


def rule_book(game: Game) -> list[tuple[str, str]]:
    """Headings and their paragraphs."""

    def value_of(name: str) -> float | None:
        policy = built_in_policy(game, name)
        return None if policy is None else exact_value(game, policy)

    return game.rule_book(value_of)


def _options(source: str) -> Mapping[str, Option]:
    return BUILT_IN[source].options if source in BUILT_IN else {}


def _variants(source: str) -> dict[str, ListedGame]:
    """The games that share its title, by what sets each apart."""
    title = next((listed.title for listed in LISTED if listed.source == source), None)
    return {listed.rules: listed for listed in LISTED if listed.title == title and listed.rules}


def can_be_changed(game: Game) -> bool:
    return bool(game.recipe and (_options(game.recipe.source) or _variants(game.recipe.source)))


class RulesDialog(Dialog[bool]):
    """If it is to `offer_change`, its result is True when the person wants that."""

    BINDINGS: ClassVar[Bindings] = [keys.RULES.unlisted("close"), keys.NEXT.unlisted("close")]

    def __init__(self, game: Game, offer_change: bool = False) -> None:
        change = Button(keys.OPTIONS.keys, "Change the rules", "close(True)")
        super().__init__(f"Rules: {title_of(game)}", *([change] if offer_change else []))
        self._game = game

    def body(self) -> ComposeResult:
        yield Labelled(dict(rule_book(self._game)), "bold primary")


class RulesForm(Form[Game]):
    """For a game that `can_be_changed`. Its result is the game that has the chosen rules."""

    def __init__(self, game: Game) -> None:
        assert game.recipe is not None
        self._game, self._source = game, game.recipe.source
        self._variants = _variants(self._source)
        fields = [Field("variant", "Variant", "", list(self._variants))] if self._variants else []
        options: dict[str, Option] = {}
        for source in (self._source, *(listed.source for listed in self._variants.values())):
            options |= _options(source)
        fields += [
            Field(name, o.label or name.capitalize(), o.help, YES_NO if o.kind is bool else ())
            for name, o in options.items()
        ]
        chosen = dict(game.recipe.options)
        for rules, listed in self._variants.items():
            if listed.source == self._source:
                chosen["variant"] = rules
        super().__init__("Change the rules", "Use these rules", fields, chosen)

    def defaults(self, chosen: dict[str, str]) -> Mapping[str, Any]:
        usual = {name: option.default for name, option in _options(self._chosen(chosen)).items()}
        return usual | ({"variant": chosen["variant"]} if self._variants else {})

    def explain(self, field: Field, value: str) -> str:
        return self._variants[value].about if field.name == "variant" else field.help

    def read(self, values: dict[str, str]) -> tuple[Game, str]:
        source = self._chosen(values)
        pairs = [f"{name}={values[name]}" for name in _options(source)]
        unchanged = source == self._source and not pairs  # it keeps options that have no field
        game = self._game if unchanged else get_game(source, **read_options(pairs))
        value = optimal_value(game)
        if value is not None and (edge := game.house_edge(value)):
            return game, f"House edge against optimal play: {edge}."
        return game, f"Optimal play scores {number(value)} on average."

    def _chosen(self, values: dict[str, str]) -> str:
        return self._variants[values["variant"]].source if self._variants else self._source
