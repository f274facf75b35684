"""Blackjack with doubles, splits and surrender, from an infinite deck.

The dealer looks for a natural before the player moves, so naturals settle at once: the player's
wins `pays`, the dealer's wins 1, and two draw. The player may double on any first two cards, and
takes exactly one more. Two cards of equal value may be split, once. Split aces get one card each,
and a two-card 21 after a split is no natural. Late surrender, on the first two cards and not
after a split, loses half. A hand that reaches 21 sticks. There is no insurance.

In the outcome table a split is one hand at twice the stake. The deck is infinite, so each of the
two hands has the same chances, and the expected value is the same.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from itertools import product
from typing import NamedTuple

from mcplay.games.blackjack.rules import CARD_CHANCES, HIT, STICK, Hand, dealer_endings, showdown
from mcplay.mdp.outcomes import OutcomeTable
from mcplay.mdp.space import Space

DOUBLE, SPLIT, SURRENDER = 2, 3, 4  # after STICK and HIT
ACTION_NAMES = ("stand", "hit", "double", "split", "surrender")
LETTERS = "SHDPR"  # as strategy charts have them
SURRENDER_LOSES = 0.5


class HandStage(IntEnum):
    """How far a hand has got, which decides what the player may do."""

    DEALT = 0  # its first two cards
    PAIR = 1  # its first two cards, of equal value
    DRAWN = 2  # three cards or more
    SPLIT = 3  # the first two cards of a split hand
    SPLIT_DRAWN = 4

    @property
    def is_split(self) -> bool:
        return self in (HandStage.SPLIT, HandStage.SPLIT_DRAWN)

    @property
    def after_a_hit(self) -> "HandStage":
        return HandStage.SPLIT_DRAWN if self.is_split else HandStage.DRAWN


OBSERVATIONS = Space.of(22, 11, 2, len(HandStage))


class Situation(NamedTuple):
    """An observation."""

    total: int
    showing: int  # the dealer's card, with ace = 1
    soft: bool
    stage: HandStage

    @classmethod
    def numbered(cls, observation: int) -> "Situation":
        rest, stage = divmod(int(observation), len(HandStage))
        rest, soft = divmod(rest, 2)
        return cls(*divmod(rest, OBSERVATIONS.shape[1]), bool(soft), HandStage(stage))

    @classmethod
    def dealt(cls, first: int, second: int, showing: int) -> "Situation":
        hand = Hand.of(first, second)
        return cls(
            hand.total, showing, hand.soft, HandStage.PAIR if first == second else HandStage.DEALT
        )

    @property
    def number(self) -> int:
        return OBSERVATIONS.index(self)

    @property
    def hand(self) -> Hand:
        return Hand(self.total, self.soft)

    @property
    def paired_card(self) -> int:
        return 1 if self.soft else self.total // 2


NATURAL = Situation(21, 0, True, HandStage.DEALT)
"""One side or both have a natural. An episode needs a step, so the only action, stick, is paid."""


@dataclass(frozen=True)
class CasinoRules:
    hit_soft_17: bool
    double_after_split: bool
    surrender: bool
    pays: float

    def moves(self, situation: Situation) -> list[int]:
        stage, first_move = situation.stage, situation.stage in (HandStage.DEALT, HandStage.PAIR)
        if situation == NATURAL:
            return [STICK]
        allowed = {
            DOUBLE: first_move or (stage == HandStage.SPLIT and self.double_after_split),
            SPLIT: stage == HandStage.PAIR,
            SURRENDER: first_move and self.surrender,
        }
        return [STICK, HIT, *(move for move, may in allowed.items() if may)]

    def natural_payout(self, player: Hand, dealer: Hand) -> float:
        """When either side has one."""
        if dealer.natural:
            return 0.0 if player.natural else -1.0
        return float(self.pays)

    def dealer_endings(self, showing: int) -> dict[Hand, float]:
        """Given that the dealer has looked, and has no natural."""
        endings = dealer_endings(showing, self.hit_soft_17)
        playing = {hand: chance for hand, chance in endings.items() if not hand.natural}
        in_all = sum(playing.values())
        return {hand: chance / in_all for hand, chance in playing.items()}


def outcome_table(rules: CasinoRules) -> OutcomeTable:
    deals: dict[Situation, float] = defaultdict(float)
    naturals: dict[float, float] = defaultdict(float)  # the chance of each payout
    for first, second, showing, hole in product(CARD_CHANCES, repeat=4):
        chance = CARD_CHANCES[first] * CARD_CHANCES[second]
        chance *= CARD_CHANCES[showing] * CARD_CHANCES[hole]
        if {1, 10} in ({first, second}, {showing, hole}):
            naturals[rules.natural_payout(Hand.of(first, second), Hand.of(showing, hole))] += chance
            deals[NATURAL] += chance
        else:
            deals[Situation.dealt(first, second, showing)] += chance

    results = {showing: _results(rules.dealer_endings(showing)) for showing in CARD_CHANCES}

    def outcomes(here: Situation, action: int) -> Iterator[tuple[float, Situation | None, float]]:
        if action not in rules.moves(here):
            return
        if here == NATURAL:
            yield from ((p / deals[NATURAL], None, payout) for payout, p in naturals.items())
            return
        if action == SURRENDER:
            yield 1.0, None, -SURRENDER_LOSES
            return
        stake = (2 if here.stage.is_split or action == SPLIT else 1) * (1 + (action == DOUBLE))
        endings: dict[float, float] = defaultdict(float)
        for chance, hand, stage in _hands_after(here, action):
            if stage is None or hand.total >= 21:
                for result, p in results[here.showing][min(hand.total, 22)].items():
                    endings[stake * result] += chance * p
            else:
                yield chance, Situation(hand.total, here.showing, hand.soft, stage), 0.0
        yield from ((chance, None, reward) for reward, chance in endings.items())

    return OutcomeTable.explore(deals, len(ACTION_NAMES), outcomes, OBSERVATIONS.index)


def _hands_after(here: Situation, action: int) -> list[tuple[float, Hand, HandStage | None]]:
    """The chance of each hand, and its stage: None if it may take no more cards."""
    if action == STICK:
        return [(1.0, here.hand, None)]
    if action == SPLIT:
        hand, stage = Hand.of(here.paired_card), None if here.paired_card == 1 else HandStage.SPLIT
    else:
        hand, stage = here.hand, None if action == DOUBLE else here.stage.after_a_hit
    return [(chance, hand.plus(card), stage) for card, chance in CARD_CHANCES.items()]


def _results(endings: dict[Hand, float]) -> list[dict[float, float]]:
    """For each of the player's totals up to 22, the chances of 1, 0 and -1."""
    by_total: list[dict[float, float]] = [defaultdict(float) for _ in range(23)]
    for (total, chances), (dealer, chance) in product(enumerate(by_total), endings.items()):
        chances[showdown(Hand(total), dealer)] += chance
    return by_total
