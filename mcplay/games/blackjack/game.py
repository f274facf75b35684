"""Gymnasium's Blackjack card by card, and as a game."""

import itertools
import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import ClassVar, NamedTuple

import numpy as np

from mcplay.games.blackjack.family import CHART_CARDS, CHART_COLUMNS, Blackjack
from mcplay.games.blackjack.rules import (
    HIT,
    OBSERVATIONS,
    RULES,
    STICK,
    Hand,
    HouseRules,
    dealer_endings,
    outcome_table,
)
from mcplay.mdp.episode import Playthrough, Step
from mcplay.mdp.outcomes import END, OutcomeTable
from mcplay.mdp.panels import Panel
from mcplay.mdp.space import Space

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
    def shuffled(
        cls, rng: random.Random, pile: int = _MOST_DRAWS, hit_soft_17: bool = False
    ) -> "Deal":
        player, hits = rng.choices(DECK, k=2), rng.choices(DECK, k=pile)
        return cls(tuple(player), tuple(hits), dealer_hand(rng.choice(DECK), rng, hit_soft_17))

    @classmethod
    def showing(cls, observation: int, rng: random.Random) -> "Deal":
        """A random deal that puts the player in this situation."""
        face_up = int(np.unravel_index(observation, OBSERVATIONS.shape)[1])
        values = rng.choice(_ways_to_deal(face_up, observation))
        player = tuple(card_worth(value, rng) for value in values)
        dealer = dealer_hand(card_worth(face_up, rng), rng)
        return replace(cls.shuffled(rng), player=player, dealer=dealer)


@cache
def _ways_to_deal(face_up: int, observation: int) -> list[tuple[int, ...]]:
    """The values that the player's cards may have. Only hard 21 needs three."""
    for count in (2, 3):
        hands = itertools.product(range(1, 11), repeat=count)
        if fits := [one for one in hands if Hand.of(*one).observation(face_up) == observation]:
            break
    return fits


class HandPlay(Playthrough):
    def __init__(self, table: OutcomeTable, rules: HouseRules, deal: Deal) -> None:
        self.rules, self.deal, self.cards = rules, deal, list(deal.player)
        self.dealer = deal.dealer
        super().__init__(table, 0, self.hand.observation(deal.dealer[0].value))
        self.state = self._state_of_hand()

    @property
    def hand(self) -> Hand:
        return hand_of(self.cards)

    def story(self) -> str:
        dealer = hand_of(self.deal.dealer)
        if self.hand.bust:
            return f"bust with {self.hand.total}"
        return f"{self.hand.total}, dealer {'bust' if dealer.bust else dealer.total}"

    def _advance(self, action: int) -> Step:
        before, reward = self.observation, 0.0
        if action == HIT:
            self.cards.append(self.deal.hits[len(self.moves)])
        if action == HIT and not self.hand.bust:
            self.state = self._state_of_hand()
        else:
            self.state, reward = END, self.rules.payout(self.hand, hand_of(self.deal.dealer))
        return Step(before, action, reward, self.observation)

    def _state_of_hand(self) -> int:
        table = self.table
        alike = np.flatnonzero(table.observed == self.hand.observation(self.deal.dealer[0].value))
        # Of the two states that look like soft 21, the natural is the one that can be dealt.
        return int(max(alike, key=lambda state: (table.start[state] > 0) == self.hand.natural))


def deal_behind(rules: HouseRules, steps: Sequence[Step], rng: random.Random) -> Deal:
    """Cards that give these steps. Training itself deals totals."""
    deal = Deal.showing(steps[0].observation, rng)
    face_up, hand, hits = deal.dealer[0], hand_of(deal.player), []
    for t, (_, action, reward, *_) in enumerate(steps):
        if action == STICK:
            while rules.payout(hand, hand_of(deal.dealer)) != reward:
                deal = replace(deal, dealer=dealer_hand(face_up, rng))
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


def dealer_hand(face_up: Card, rng: random.Random, hit_soft_17: bool = False) -> Cards:
    cards = [face_up]
    while hand_of(cards).dealer_draws(hit_soft_17):
        cards.append(rng.choice(DECK))
    return tuple(cards)


def card_worth(value: int, rng: random.Random) -> Card:
    return rng.choice([card for card in DECK if card.value == value])


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class CardGame(Blackjack):
    """The observation is (player's total, dealer's card, soft)."""

    rules: HouseRules

    family: ClassVar[str] = "cards"
    state_parts: ClassVar[tuple[str, ...]] = ("player", "dealer", "usable_ace")
    highest_total: ClassVar[int] = 21

    @property
    def state_hint(self) -> str:
        return "Write it as 13,2,1: the total, the dealer's card (ace = 1), and 1 if soft or 0."

    @cached_property
    def panels(self) -> list[Panel]:
        by_hand = np.arange(self.observations.size).reshape(self.observations.shape)
        return [
            Panel(
                title,
                tuple(map(str, totals)),
                CHART_COLUMNS,
                by_hand[list(totals), :, soft][:, CHART_CARDS],
                down="you",
                across="dealer",
            )
            for title, totals, soft in (
                ("hard, low", range(11, 3, -1), 0),
                ("hard", range(21, 11, -1), 0),
                ("soft", range(21, 11, -1), 1),
            )
        ]

    def chart_cell(
        self, actions: Sequence[int], hand: Hand, showing: int, pair: bool
    ) -> tuple[str, tuple[int, ...]]:
        """A pair is played as its total, which has a row of its own unless it is two aces."""
        observation = hand.observation(showing)
        return self.symbol(actions[observation]), () if pair and not hand.soft else (observation,)

    def dealer_endings(self, showing: int) -> dict[Hand, float]:
        return dealer_endings(showing)

    def house_rules(self) -> list[tuple[str, str]]:
        return [
            ("Moves", "Hit or stick. For doubles and splits, play casino Blackjack."),
            ("Dealer", "Draws to 17, and sticks on soft 17."),
            ("Pay", "A win pays 1, a loss costs 1, and equal totals draw."),
            ("Natural", f"An ace and a ten-card, as dealt. {self.rules.summary}"),
        ]

    def play(self, luck: int, start: int | None = None) -> HandPlay:
        rng = random.Random(luck)
        deal = Deal.shuffled(rng) if start is None else Deal.showing(start, rng)
        return HandPlay(self.require_table("Blackjack"), self.rules, deal)

    def replay(self, moves: Sequence[Step], luck: int) -> HandPlay:
        deal = deal_behind(self.rules, moves, random.Random(luck))
        return HandPlay(self.require_table("Blackjack"), self.rules, deal)


def make_game(name: str) -> CardGame:
    table, moves = outcome_table(RULES[name]), ("stick", "hit")
    return CardGame(name, OBSERVATIONS, Space.of(2), table, action_names=moves, rules=RULES[name])
