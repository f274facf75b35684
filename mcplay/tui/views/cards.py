"""The view of Blackjack."""

from collections.abc import Sequence

from mcplay.games.blackjack.dealing import Card, hand_of
from mcplay.tui.pictures.cards import Face
from mcplay.tui.views.card_table import CardTableView


class CardsView(CardTableView):
    FIRST_CARDS = 2

    def faces(self, cards: Sequence[Card]) -> list[Face]:
        return list(cards)

    def total(self, cards: Sequence[Card]) -> str:
        hand = hand_of(cards)
        if hand.bust or hand.natural:
            return f"{hand.total}, {'bust' if hand.bust else 'a natural'}"
        return f"{'soft' if hand.soft else 'hard'} {hand.total}"

    def is_bust(self, cards: Sequence[Card]) -> bool:
        return hand_of(cards).bust
