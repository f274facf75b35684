"""The view of Blackjack."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from mcplay.games.blackjack.dealing import Card, hand_of
from mcplay.games.blackjack.family import Blackjack
from mcplay.games.blackjack.rules import CARD_CHANCES, Hand
from mcplay.mdp.episode import Playthrough
from mcplay.mdp.outcomes import END
from mcplay.tui.pictures.cards import Face, draw_chances
from mcplay.tui.pictures.sheet import Box, Sheet
from mcplay.tui.views.card_table import CardTableView, Dealt

_SIDE = 27  # columns for a list of chances
_ROOM_FOR_CHANCES = (130, 20)


class CardsView(CardTableView):
    FIRST_CARDS = 2
    HAS_CHART = True
    game: Blackjack

    def policy_in_words(self, name: str) -> str:
        if name.startswith("stick-") and (total := name.removeprefix("stick-")).isdigit():
            return f"“hit below {total}”"
        return "the dealer's rule" if name == "dealer" else super().policy_in_words(name)

    def faces(self, cards: Sequence[Card]) -> list[Face]:
        return list(cards)

    def total(self, cards: Sequence[Card]) -> str:
        return in_words(hand_of(cards))

    def is_bust(self, cards: Sequence[Card]) -> bool:
        return hand_of(cards).bust

    def draw_beside(self, sheet: Sheet, played: Dealt) -> Box:
        if sheet.width < _ROOM_FOR_CHANCES[0] or sheet.height < _ROOM_FOR_CHANCES[1]:
            return sheet.box
        assert isinstance(played, Playthrough)
        up, middle = played.dealer[0], sheet.height // 2
        endings = _by_total(self.game.dealer_endings(up.value).items())
        box = Box(3, middle - 12, _SIDE - 3, 9)
        draw_chances(sheet, box, f"Dealer's {up.rank} ends on", endings)
        if played.state != END:
            hand, _ = self.game.seen(played.observation)
            drawn = _by_total([(hand.plus(card), p) for card, p in CARD_CHANCES.items()])
            box = box._replace(x=sheet.width - _SIDE, y=middle + 3)
            draw_chances(sheet, box, "One more card makes", drawn)
        return Box(_SIDE, 0, sheet.width - 2 * _SIDE, sheet.height)


def in_words(hand: Hand) -> str:
    if hand.bust or hand.natural:
        return f"{hand.total}, {'bust' if hand.bust else 'a natural'}"
    return hand.name


def _by_total(hands: Iterable[tuple[Hand, float]]) -> dict[str, float]:
    chances: dict[str, float] = defaultdict(float)
    for hand, chance in sorted(hands):
        chances["bust" if hand.bust else "<17" if hand.total < 17 else str(hand.total)] += chance
    return chances
