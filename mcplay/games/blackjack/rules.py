"""Blackjack as in Sutton & Barto's example 5.1 and Gymnasium's `Blackjack-v1`.

The deck is infinite. Court cards count 10; an ace counts 11 unless that would bust the hand, and
a hand that counts one so is soft. The player sees one of the dealer's two cards, and hits until
they stick or pass 21; reaching 21 does not end the turn. The dealer then draws to 17 and sticks
on soft 17. The higher total wins 1 and equal totals draw. There is no doubling or splitting.
A natural is 21 in the first two cards, and the three rule sets differ only in what it is worth.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import NamedTuple

from mcplay.mdp.outcomes import OutcomeTable
from mcplay.mdp.space import Space

STICK, HIT = 0, 1
OBSERVATIONS = Space.of(32, 11, 2)  # player's total, dealer's card (ace = 1), soft
CARD_CHANCES = {card: (4 if card == 10 else 1) / 13 for card in range(1, 11)}
CARD_NAMES = {card: "A" if card == 1 else str(card) for card in CARD_CHANCES}


class Hand(NamedTuple):
    """All that matters about some cards."""

    total: int = 0
    soft: bool = False
    natural: bool = False

    @classmethod
    def of(cls, *cards: int) -> "Hand":
        hand = cls()
        for card in cards:
            hand = hand.plus(card)
        return hand._replace(natural=len(cards) == 2 and hand.total == 21)

    def plus(self, card: int) -> "Hand":
        low = self.total - 10 * self.soft + card
        soft = (self.soft or card == 1) and low + 10 <= 21
        return Hand(low + 10 * soft, soft)

    @property
    def bust(self) -> bool:
        return self.total > 21

    @property
    def name(self) -> str:
        return f"{'soft' if self.soft else 'hard'} {self.total}"

    def dealer_draws(self, hit_soft_17: bool = False) -> bool:
        return self.total < 17 or (hit_soft_17 and self.soft and self.total == 17)

    def observation(self, dealer_card: int) -> int:
        return OBSERVATIONS.index((self.total, dealer_card, self.soft))


def showdown(player: Hand, dealer: Hand) -> float:
    """1, 0 or -1, by the totals alone."""
    if player.bust:
        return -1.0
    if dealer.bust or player.total > dealer.total:
        return 1.0
    return 0.0 if player.total == dealer.total else -1.0


@dataclass(frozen=True)
class HouseRules:
    natural_beats_21: bool
    natural_pays: float
    summary: str

    def payout(self, player: Hand, dealer: Hand) -> float:
        if self.natural_beats_21 and player.natural and not dealer.natural:
            return self.natural_pays
        result = showdown(player, dealer)
        return self.natural_pays if player.natural and result > 0 else result


RULES = {
    "blackjack": HouseRules(True, 1.0, "A natural wins 1 unless the dealer has one too."),
    "blackjack-plain": HouseRules(False, 1.0, "A natural is an ordinary 21."),
    "blackjack-natural": HouseRules(
        False, 1.5, "A natural wins 1.5, but draws with any dealer's 21."
    ),
}

OnTheTable = tuple[Hand, int]  # the player's hand and the dealer's face-up card


def outcome_table(rules: HouseRules) -> OutcomeTable:
    def outcomes(
        state: OnTheTable, action: int
    ) -> Iterator[tuple[float, OnTheTable | None, float]]:
        player, showing = state
        endings: dict[float, float] = defaultdict(float)
        if action == STICK:
            for dealer, chance in dealer_endings(showing).items():
                endings[rules.payout(player, dealer)] += chance
        else:
            for card, chance in CARD_CHANCES.items():
                hand = player.plus(card)
                if hand.bust:
                    endings[rules.payout(hand, Hand())] += chance
                else:
                    yield chance, (hand, showing), 0.0
        yield from ((chance, None, reward) for reward, chance in endings.items())

    deals: dict[OnTheTable, float] = defaultdict(float)
    for (first, p), (second, q) in product(CARD_CHANCES.items(), repeat=2):
        hand = Hand.of(first, second)
        for showing, r in CARD_CHANCES.items():
            deals[hand, showing] += p * q * r
    return OutcomeTable.explore(deals, 2, outcomes, lambda state: state[0].observation(state[1]))


@cache
def dealer_endings(dealer: Hand | int, hit_soft_17: bool = False) -> dict[Hand, float]:
    """The chance of each hand that the dealer ends with, from a hand or a lone face-up card."""
    if isinstance(dealer, Hand) and not dealer.dealer_draws(hit_soft_17):
        return {dealer: 1.0}
    endings: dict[Hand, float] = defaultdict(float)
    for card, chance in CARD_CHANCES.items():
        hand = dealer.plus(card) if isinstance(dealer, Hand) else Hand.of(dealer, card)
        for ending, onward in dealer_endings(hand, hit_soft_17).items():
            endings[ending] += chance * onward
    return endings
