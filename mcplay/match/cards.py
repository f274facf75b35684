"""Blackjack card by card."""

import itertools
import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from mcplay.games.blackjack import HIT, STICK, Hand
from mcplay.games.game import Game
from mcplay.games.table import END
from mcplay.match.round import Round

RANKS = ("A", *map(str, range(2, 11)), "J", "Q", "K")
SUITS = "♠♥♦♣"
_MOST_DRAWS = 21  # aces all the way


class Card(NamedTuple):
    rank: str
    suit: str

    @property
    def value(self) -> int:
        return min(RANKS.index(self.rank) + 1, 10)


DECK = tuple(Card(rank, suit) for rank in RANKS for suit in SUITS)
Cards = tuple[Card, ...]


def hand_of(cards: Sequence[Card]) -> Hand:
    return Hand.of(*(card.value for card in cards))


@dataclass(frozen=True)
class Deal:
    """All the luck of one hand.

    Player and dealer draw from separate piles, so the dealer's hand is the same however many cards
    the player takes. With an infinite deck that changes no chances.
    """

    player: Cards
    hits: Cards
    dealer: Cards  # played out; the first is face up

    @classmethod
    def shuffled(cls, rng: random.Random) -> "Deal":
        player, hits = rng.choices(DECK, k=2), rng.choices(DECK, k=_MOST_DRAWS)
        return cls(tuple(player), tuple(hits), _dealer_hand(rng.choice(DECK), rng))

    @classmethod
    def showing(cls, game: Game, observation: int, rng: random.Random) -> "Deal":
        """A random deal that puts the player in this situation."""
        face_up = int(np.unravel_index(observation, game.observations.shape)[1])
        for count in (2, 3):  # only hard 21 needs three
            fits = [
                values
                for values in itertools.product(range(1, 11), repeat=count)
                if Hand.of(*values).observation(face_up) == observation
            ]
            if fits:
                break
        player = tuple(_worth(value, rng) for value in rng.choice(fits))
        dealer = _dealer_hand(_worth(face_up, rng), rng)
        return replace(cls.shuffled(rng), player=player, dealer=dealer)


class CardRound(Round):
    def __init__(self, game: Game, deal: Deal) -> None:
        self.deal, self.cards = deal, list(deal.player)
        super().__init__(game, self._state_in(game))

    @property
    def hand(self) -> Hand:
        return hand_of(self.cards)

    def story(self) -> str:
        dealer = hand_of(self.deal.dealer)
        if self.hand.bust:
            return f"bust with {self.hand.total}"
        return f"{self.hand.total} v {'bust' if dealer.bust else dealer.total}"

    def _move(self, action: int) -> tuple[int, float]:
        if action == HIT:
            self.cards.append(self.deal.hits[len(self.decisions)])
            if not self.hand.bust:
                return self._state_in(self.game), 0.0
        assert self.game.rules is not None
        return END, self.game.rules.payout(self.hand, hand_of(self.deal.dealer))

    def _state_in(self, game: Game) -> int:
        table = game.require_table("Blackjack")
        alike = np.flatnonzero(table.observed == self.hand.observation(self.deal.dealer[0].value))
        # Of the two states that look like soft 21, the natural is the one that can be dealt.
        return int(max(alike, key=lambda state: (table.start[state] > 0) == self.hand.natural))


def deal_behind(game: Game, steps: Sequence[tuple[int, int, float]], rng: random.Random) -> Deal:
    """Cards that give these (observation, action, reward) steps. Training itself deals totals."""
    assert game.rules is not None
    deal = Deal.showing(game, steps[0][0], rng)
    face_up, hand, hits = deal.dealer[0], hand_of(deal.player), []
    for t, (_, action, reward) in enumerate(steps):
        if action == STICK:
            while game.rules.payout(hand, hand_of(deal.dealer)) != reward:
                deal = replace(deal, dealer=_dealer_hand(face_up, rng))
            break
        fits = [
            card
            for card in DECK
            for drawn in [hand.plus(card.value)]
            if drawn.bust == (reward < 0)
            and (t + 1 == len(steps) or drawn.observation(face_up.value) == steps[t + 1][0])
        ]
        hits.append(rng.choice(fits))
        hand = hand.plus(hits[-1].value)
    return replace(deal, hits=(*hits, *deal.hits))


def _dealer_hand(face_up: Card, rng: random.Random) -> Cards:
    cards = [face_up]
    while hand_of(cards).dealer_draws:
        cards.append(rng.choice(DECK))
    return tuple(cards)


def _worth(value: int, rng: random.Random) -> Card:
    return rng.choice([card for card in DECK if card.value == value])
