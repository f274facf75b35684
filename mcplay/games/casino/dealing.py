"""Casino Blackjack card by card."""

import itertools
import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

from mcplay.games.blackjack.dealing import DECK, Card, Cards, Deal, card_worth, dealer_hand, hand_of
from mcplay.games.blackjack.rules import CARD_CHANCES, HIT, Hand, showdown
from mcplay.games.casino.rules import (
    DOUBLE,
    NATURAL,
    SPLIT,
    SURRENDER,
    SURRENDER_LOSES,
    CasinoRules,
    Situation,
    Stage,
)
from mcplay.mdp.episode import Playthrough, Step
from mcplay.mdp.outcomes import END, OutcomeTable

_PILE = 42  # cards: enough for two hands of nothing but aces


@dataclass
class PlayerHand:
    cards: list[Card]
    pile: list[Card]  # its own, so that two players who split get the same cards in each hand
    stage: Stage
    stake: int = 1
    doubled: bool = False
    surrendered: bool = False
    finished: bool = False
    payout: float = 0.0  # once the whole round is over

    @property
    def hand(self) -> Hand:
        hand = hand_of(self.cards)
        return hand._replace(natural=False) if self.stage.is_split else hand

    @property
    def meets_dealer(self) -> bool:
        """Whether its result depends on what the dealer draws."""
        return not (self.hand.bust or self.hand.natural or self.surrendered)

    def draw(self) -> None:
        self.cards.append(self.pile.pop(0))
        self.finished = self.hand.total >= 21


class CasinoPlay(Playthrough):
    """A round as a person plays it: a natural is over at once, and a split makes two hands."""

    def __init__(self, table: OutcomeTable, rules: CasinoRules, deal: Deal) -> None:
        super().__init__(table, 0, NATURAL.number)
        self.rules, self.deal, self.dealer = rules, deal, deal.dealer
        stage = Stage.PAIR if deal.player[0].value == deal.player[1].value else Stage.DEALT
        self.hands = [PlayerHand(list(deal.player), list(deal.hits), stage)]
        self.has_natural = hand_of(deal.player).natural or hand_of(deal.dealer).natural
        self._begin()

    @property
    def in_play(self) -> PlayerHand | None:
        return next((hand for hand in self.hands if not hand.finished), None)

    @property
    def share(self) -> float:
        return 1 / len(self.hands)

    def story(self) -> str:
        first, dealer = self.hands[0], hand_of(self.dealer)
        if self.has_natural:
            whose = "dealer's" if dealer.natural else "your"
            return "two naturals" if dealer.natural and first.hand.natural else f"{whose} natural"
        if first.surrendered:
            return f"surrendered {first.hand.total}"
        if not any(held.meets_dealer for held in self.hands):
            return f"bust with {first.hand.total}" if len(self.hands) == 1 else "bust twice"
        totals = "/".join("bust" if h.hand.bust else str(h.hand.total) for h in self.hands)
        return f"{totals}, dealer {'bust' if dealer.bust else dealer.total}"

    def begin_at(self, situation: Situation) -> None:
        """Split and hit until a deal that was made for this situation has reached it."""
        while self.observation != situation.number:
            splits = situation.stage.is_split and self.hands[0].stage == Stage.PAIR
            self._advance(SPLIT if splits else HIT)
        self.first_observation = self.observation

    def _begin(self) -> None:
        self.hands[0].finished = self.has_natural
        self.reward = self._go_on()
        self.first_observation = NATURAL.number if self.has_natural else self.observation

    def _advance(self, action: int) -> Step:
        before, held = self.observation, self.in_play
        assert held is not None
        if action == SPLIT:
            self.hands = self._split(held)
        elif action == HIT:
            held.stage = held.stage.after_a_hit
            held.draw()
        else:
            if action == DOUBLE:
                held.stake, held.doubled = 2 * held.stake, True
                held.draw()
            held.finished, held.surrendered = True, action == SURRENDER
        reward = self._go_on()
        return Step(before, action, reward, self.observation)

    def _split(self, pair: PlayerHand) -> list[PlayerHand]:
        piles = pair.pile, pair.pile[::-1]
        return [PlayerHand([c], p, Stage.SPLIT) for c, p in zip(pair.cards, piles, strict=True)]

    def _go_on(self) -> float:
        """Find the next decision. If none is left, settle, and return what the player wins."""
        while (held := self.in_play) and len(held.cards) == 1:
            held.draw()
            held.finished |= held.cards[0].value == 1
        if held:
            here = Situation(held.hand.total, self.dealer[0].value, held.hand.soft, held.stage)
            self.state = self.table.entries[here.number]
            return 0.0
        self.state = END
        for held in self.hands:
            held.payout = self._payout(held)
        return sum(held.payout for held in self.hands)

    def _payout(self, held: PlayerHand) -> float:
        dealer = hand_of(self.dealer)
        if self.has_natural:
            return self.rules.natural_payout(held.hand, dealer)
        return -SURRENDER_LOSES if held.surrendered else held.stake * showdown(held.hand, dealer)


class TrainingPlay(CasinoPlay):
    """A round as the outcome table has it: a natural takes a step, and a split is one hand."""

    def _begin(self) -> None:
        if not self.has_natural:
            super()._begin()

    def _split(self, pair: PlayerHand) -> list[PlayerHand]:
        return [PlayerHand(pair.cards[:1], pair.pile, Stage.SPLIT, stake=2)]


def shuffled(rules: CasinoRules, rng: random.Random) -> Deal:
    player, hits = rng.choices(DECK, k=2), rng.choices(DECK, k=_PILE)
    return Deal(tuple(player), tuple(hits), dealer_hand(rng.choice(DECK), rng, rules.hit_soft_17))


def deal_for(rules: CasinoRules, situation: Situation, rng: random.Random) -> Deal:
    """A random deal from which `begin_at` can reach this situation."""
    if situation == NATURAL:
        while True:
            deal = shuffled(rules, rng)
            if hand_of(deal.player).natural or hand_of(deal.dealer).natural:
                return deal
    values = rng.choice(_cards_for(situation.hand, situation.stage))
    dealt = (values[0], *values) if situation.stage.is_split else values
    cards = tuple(card_worth(value, rng) for value in dealt)
    dealer = _without_natural(rules, card_worth(situation.showing, rng), rng)
    return Deal(cards[:2], cards[2:] + shuffled(rules, rng).hits, dealer)


@cache
def _cards_for(hand: Hand, stage: Stage) -> list[tuple[int, ...]]:
    """The values that one hand's cards may have, in order."""
    count = 3 if stage in (Stage.DRAWN, Stage.SPLIT_DRAWN) else 2
    return [
        values
        for values in itertools.product(CARD_CHANCES, repeat=count)
        if Hand.of(*values) == hand and not Hand.of(*values[:2]).natural
        if not (stage.is_split and values[0] == 1)
        if stage > Stage.PAIR or (values[0] == values[1]) == (stage == Stage.PAIR)
    ]


def _without_natural(rules: CasinoRules, face_up: Card, rng: random.Random) -> Cards:
    while hand_of(dealer := dealer_hand(face_up, rng, rules.hit_soft_17)).natural:
        pass
    return dealer


def replay(
    table: OutcomeTable, rules: CasinoRules, moves: Sequence[Step], rng: random.Random
) -> TrainingPlay:
    """Cards that give these moves. Training itself deals totals."""
    first = Situation.numbered(moves[0].observation)

    def begun(deal: Deal) -> TrainingPlay:
        played = TrainingPlay(table, rules, deal)
        played.begin_at(first)
        return played

    def gives(deal: Deal, count: int) -> bool:
        played = begun(deal)
        return all(played.move(move.action)[:4] == move[:4] for move in moves[:count])

    # One move at a time, keep the cards that fit so far and deal the rest again.
    deal = deal_for(rules, first, rng)
    kept = len(deal.hits) - _PILE
    for count in range(1, len(moves) + 1):
        while not gives(deal, count):
            fresh = deal_for(rules, first, rng) if first == NATURAL else None
            deal = fresh or replace(
                deal,
                hits=deal.hits[:kept] + shuffled(rules, rng).hits,
                dealer=_without_natural(rules, deal.dealer[0], rng),
            )
        kept += 1
    return begun(deal)
