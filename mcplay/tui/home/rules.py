"""Choosing a game's rules: one of its named sets, or options of one's own."""

from collections.abc import Sequence

from textual.app import ComposeResult

from mcplay.games.registry import BUILT_IN, ListedGame
from mcplay.tui.home.menu import Chosen
from mcplay.tui.page import Page
from mcplay.tui.widgets.dialog import Dialog
from mcplay.tui.widgets.text import Menu


def has_options(source: str) -> bool:
    return source in BUILT_IN and bool(BUILT_IN[source].options)


async def choose_rules(page: Page, variants: Sequence[ListedGame], now: Chosen) -> Chosen | None:
    sources = [one.source for one in variants]
    if len(variants) == 1:
        return await _choose_options(page, now)
    adjustable = next((c for c in (now, *map(Chosen, sources)) if has_options(c.source)), None)
    names = [one.rules for one in variants] + (["other rules…"] if adjustable else [])
    row: int | None = len(variants) if now.options else sources.index(now.source)
    while (row := await page.ask(RulesList(variants[0].title, names, row))) is not None:
        if row < len(variants):
            return Chosen(sources[row])
        if adjustable and (chosen := await _choose_options(page, adjustable)):
            return chosen
    return None


async def _choose_options(page: Page, now: Chosen) -> Chosen | None:
    from mcplay.tui.play.rules import RulesForm

    game = await page.ask(RulesForm(now.game))
    return Chosen(game.recipe.source, tuple(game.recipe.pairs)) if game and game.recipe else None


class RulesList(Dialog[int]):
    """Its result is the row that was chosen."""

    def __init__(self, title: str, names: Sequence[str], row: int | None) -> None:
        super().__init__(f"Rules: {title}", cancel="Cancel")
        self._menu = Menu([[(name[0].upper() + name[1:], "")] for name in names])
        self._menu.highlighted = row

    def body(self) -> ComposeResult:
        yield self._menu

    def on_option_list_option_selected(self, event: Menu.OptionSelected) -> None:
        self.action_close(event.option_index)
