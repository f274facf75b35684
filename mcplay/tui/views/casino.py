"""The view of casino Blackjack."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from mcplay.games.blackjack.casino import PAGES, CasinoGame, CasinoPlay
from mcplay.games.blackjack.casino_rules import DOUBLE, SPLIT, SURRENDER, HandStage
from mcplay.games.blackjack.game import hand_of
from mcplay.mdp.panels import Panel
from mcplay.tui.pictures.sheet import Box, Inked, Sheet
from mcplay.tui.views.cards import CardsView, Holding, in_words
from mcplay.tui.views.plain import CellStyle, Looking, MoveKey, Scene, draw_panels, paper_of

_ON_A_PAGE = 3  # panels
_ROWS = 10
_TOP_OF_A_CHART = "17"  # the hard totals above it go without saying


class CasinoView(CardsView):
    BANKROLL = 100
    game: CasinoGame

    # A table of the whole game. It is drawn a page at a time, and the cursor turns the pages.

    def panels_shown(self, looking: Looking) -> Sequence[Panel]:
        if looking.cursor is not None:
            return self.game.panels
        return [_fitted(panel, None) for panel in self.game.panels[:_ON_A_PAGE]]

    def draw_cells(self, sheet: Sheet, box: Box, style: CellStyle, looking: Looking) -> int:
        panels, cursor = self.game.panels, looking.cursor
        page = next((n // _ON_A_PAGE for n, p in enumerate(panels) if cursor in p.cells), 0)
        shown = [
            _fitted(panel, cursor) for panel in panels[page * _ON_A_PAGE : (page + 1) * _ON_A_PAGE]
        ]
        places = draw_panels(sheet, box, shown, cursor, style.least_width)
        width = self.fill_cells(sheet, places, style, cursor)

        shortest = min(shown, key=lambda panel: len(panel.rows))
        corner, is_whole = places.get(int(shortest.cells[-1, 0])), shortest.cells[-1, -1] in places
        if corner and is_whole and corner.y + corner.height < box.y + box.height:
            name = [*PAGES.values()][page]
            parts = [(name, "bold primary"), (" ▶" if page + 1 < len(PAGES) else " ◀", "accent")]
            following = panels[(page + 1) % len(PAGES) * _ON_A_PAGE].cells[0, 0]
            sheet.link(corner.x - 3, corner.y + corner.height, parts, f"select({following})")
        return width

    def policy_legend(self, has_paths: bool) -> list[Inked]:
        legend = []
        for action in sorted(key.action for key in self.move_keys):
            letter = self.game.symbol(action)
            before, _, after = self.game.action_name(action).partition(letter.lower())
            legend += [(before, ""), (letter, paper_of(action)), (f"{after} ", "")]
        return legend

    # One round

    @property
    def move_keys(self) -> list[MoveKey]:
        keys = [
            *super().move_keys,
            MoveKey(DOUBLE, "d", "d", "Double your bet, and take exactly one more card."),
            MoveKey(SPLIT, "p", "p", "Play a pair as two hands, each with a bet of its own."),
        ]
        surrender = MoveKey(SURRENDER, "u", "u", "Give up the hand, and half of your bet.")
        return [*keys, surrender] if self.game.rules.surrender else keys

    def refusal(self, action: int, scene: Scene) -> str:
        if action == SPLIT:
            return "You can split only two cards of equal value, and only once."
        if action == SURRENDER:
            return "You can surrender only as your first move."
        after = "" if self.game.rules.double_after_split else ", and not after a split"
        return f"You can double only on two cards{after}."

    @property
    def inscription(self) -> str:
        return f"Natural pays {self.game.natural_pays} · Dealer {self.game.soft_17}"

    def holdings(self, played: Any, hidden: int = 0) -> list[Holding]:
        hands, several = played.hands, len(played.hands) > 1
        left = sum(len(held.cards) for held in hands) - hidden
        if hidden and left <= self.FIRST_CARDS:
            return [Holding(played.deal.player, self.total(played.deal.player), 0)]
        holdings = []
        for place, held in enumerate(hands):
            cards = held.cards[: max(left - (len(hands) - place - 1), 1)]
            left -= len(cards)
            total = in_words(replace(held, cards=cards).hand) if len(cards) > 1 else "up next"
            in_play = several and held is played.in_play
            holdings.append(Holding(cards, total, held.payout, held.stake, in_play))
        return holdings

    def meets_dealer(self, played: Any) -> bool:
        return any(held.meets_dealer for held in played.hands)

    def question(self, played: Any) -> str:
        held = played.in_play
        if len(played.hands) == 1:
            pair = "a pair, " if held.stage == HandStage.PAIR else ""
            return f"You have {pair}{held.hand.name}. Your move?"
        return (
            f"{'First' if held is played.hands[0] else 'Second'} hand: {held.hand.name}. Your move?"
        )

    def result(self, played: Any) -> str:
        return f"{_how_it_ended(played)} {super().result(played)}".strip()


def _how_it_ended(played: CasinoPlay) -> str:
    mine, dealers = played.hands[0].hand.natural, hand_of(played.dealer).natural
    if dealers:
        return "Two naturals." if mine else "The dealer has a natural."
    return "A natural!" if mine else "Surrendered." if played.hands[0].surrendered else ""


def _fitted(panel: Panel, cursor: int | None) -> Panel:
    """Of a tall panel, the rows that a printed chart has, moved as far as the cursor needs."""
    if len(panel.rows) <= _ROWS:
        return panel
    first = panel.rows.index(_TOP_OF_A_CHART)
    for row, _ in np.argwhere(panel.cells == cursor).tolist():
        first = max(min(first, row), row - _ROWS + 1)
    rows = slice(first, first + _ROWS)
    return replace(panel, rows=panel.rows[rows], cells=panel.cells[rows])
