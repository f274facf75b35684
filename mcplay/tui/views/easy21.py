"""The view of Easy21."""

from collections.abc import Sequence
from typing import Any

from mcplay.games.easy21 import is_bust
from mcplay.tui.pictures.cards import Face
from mcplay.tui.views.card_table import CardTableView


class Easy21View(CardTableView):
    FIRST_CARDS = 1

    def faces(self, cards: Sequence[Any]) -> list[Face]:
        return [(f"+{card}", "♠") if card > 0 else (str(card), "♥") for card in cards]

    def total(self, cards: Sequence[Any]) -> str:
        return f"{sum(cards)}, bust" if self.is_bust(cards) else str(sum(cards))

    def is_bust(self, cards: Sequence[Any]) -> bool:
        return is_bust(sum(cards))
