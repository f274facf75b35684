"""Casino Blackjack card by card, and as a game."""

import itertools
import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, cached_property
from typing import Any, ClassVar

import numpy as np

from mcplay.games.blackjack.casino_rules import (
    ACTION_NAMES,
    DOUBLE,
    LETTERS,
    NATURAL,
    OBSERVATIONS,
    SPLIT,
    SURRENDER,
    SURRENDER_LOSES,
    CasinoRules,
    HandStage,
    Situation,
    outcome_table,
)
from mcplay.games.blackjack.family import CHART_CARDS, CHART_COLUMNS, CHART_PAIRS, Blackjack
from mcplay.games.blackjack.game import Card, Cards, Deal, card_worth, dealer_hand, hand_of
from mcplay.games.blackjack.rules import CARD_CHANCES, CARD_NAMES, HIT, STICK, Hand, showdown
from mcplay.mdp.episode import Playthrough, Step
from mcplay.mdp.outcomes import END, OutcomeTable
from mcplay.mdp.panels import Panel
from mcplay.mdp.space import Space

PAGES = {
    HandStage.DEALT: "first two cards",
    HandStage.DRAWN: "after a hit",
    HandStage.SPLIT: "after a split",
    HandStage.SPLIT_DRAWN: "split and hit",
}
"""The panels come in threes, one three for each of these."""

_NUMBERS = np.arange(OBSERVATIONS.size).reshape(OBSERVATIONS.shape)
_PILE = 42  # cards: enough for two hands of nothing but aces


@dataclass
class PlayerHand:
    cards: list[Card]
    pile: list[Card]  # its own, so that two players who split get the same cards in each hand
    stage: HandStage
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
        stage = HandStage.PAIR if deal.player[0].value == deal.player[1].value else HandStage.DEALT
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
            splits = situation.stage.is_split and self.hands[0].stage == HandStage.PAIR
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
        return [PlayerHand([c], p, HandStage.SPLIT) for c, p in zip(pair.cards, piles, strict=True)]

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
        return [PlayerHand(pair.cards[:1], pair.pile, HandStage.SPLIT, stake=2)]


def shuffled(rules: CasinoRules, rng: random.Random) -> Deal:
    return Deal.shuffled(rng, _PILE, rules.hit_soft_17)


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
def _cards_for(hand: Hand, stage: HandStage) -> list[tuple[int, ...]]:
    """The values that one hand's cards may have, in order."""
    count = 3 if stage in (HandStage.DRAWN, HandStage.SPLIT_DRAWN) else 2
    return [
        values
        for values in itertools.product(CARD_CHANCES, repeat=count)
        if Hand.of(*values) == hand and not Hand.of(*values[:2]).natural
        if not (stage.is_split and values[0] == 1)
        if stage > HandStage.PAIR or (values[0] == values[1]) == (stage == HandStage.PAIR)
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


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class CasinoGame(Blackjack):
    """The observation is (player's total, dealer's card, soft, stage)."""

    rules: CasinoRules

    family: ClassVar[str] = "casino"
    state_parts: ClassVar[tuple[str, ...]] = ("player", "dealer", "usable_ace", "stage")
    highest_total: ClassVar[int] = 20

    @property
    def state_hint(self) -> str:
        return (
            "Write it as 16,10,0,0: the total, the dealer's card (ace = 1), 1 if soft or 0, and "
            "0 for two cards, 1 for a pair, 2 after a hit, 3 after a split or 4 after both."
        )

    def describe(self, observation: int) -> str:
        here = Situation.numbered(observation)
        if here == NATURAL:
            return "a natural"
        words = super().describe(observation)
        if here.stage == HandStage.PAIR and observation in self._in_play:
            card = CARD_NAMES[here.paired_card]
            return words.replace(here.hand.name, f"{card},{card}")
        drawn = ", 3+ cards" if here.stage in (HandStage.DRAWN, HandStage.SPLIT_DRAWN) else ""
        return ("split " if here.stage.is_split else "") + words + drawn

    def action_name(self, action: int) -> str:
        """Programs and files know action 0 as "stand". People read one word in every Blackjack."""
        return "stick" if action == STICK else super().action_name(action)

    def named_actions(self, name: str) -> np.ndarray | None:
        return super().named_actions("always-stand" if name == "always-stick" else name)

    def symbol(self, action: int) -> str:
        return LETTERS[action]

    @cached_property
    def panels(self) -> list[Panel]:
        def panel(title: str, hands: dict[str, Hand], stage: HandStage) -> Panel:
            cells = [_NUMBERS[h.total, CHART_CARDS, int(h.soft), stage] for h in hands.values()]
            return Panel(title, tuple(hands), CHART_COLUMNS, np.array(cells), "you", "dealer")

        def totals(highest: int, lowest: int, soft: bool = False) -> dict[str, Hand]:
            return {str(total): Hand(total, soft) for total in range(highest, lowest - 1, -1)}

        aces = {f"A,{card}": Hand.of(1, card) for card in range(9, 1, -1)}
        panels = [
            panel("hard", totals(19, 5), HandStage.DEALT),
            panel("soft", aces, HandStage.DEALT),
            panel("pair", CHART_PAIRS, HandStage.PAIR),
        ]
        for stage, name in list(PAGES.items())[1:]:
            panels += [
                panel(
                    f"hard, low, {name}", totals(11, 4 if stage == HandStage.SPLIT else 6), stage
                ),
                panel(f"hard, {name}", totals(20, 12), stage),
                panel(f"soft, {name}", totals(20, 13, soft=True), stage),
            ]
        return panels

    @cached_property
    def _in_play(self) -> set[int]:
        return set(self.live.tolist())

    def chart_cell(
        self, actions: Sequence[int], hand: Hand, showing: int, pair: bool
    ) -> tuple[str, tuple[int, ...]]:
        by_stage = _NUMBERS[hand.total, :, int(hand.soft)]
        here = by_stage[showing].tolist()
        stages = (
            [HandStage.PAIR] if pair else [stage for stage in HandStage if stage != HandStage.PAIR]
        )
        cell = tuple(here[stage] for stage in stages if here[stage] in self._in_play)
        move = actions[cell[0]]
        if move not in (DOUBLE, SURRENDER):
            return LETTERS[move], cell
        otherwise = (
            actions[here[HandStage.DRAWN]] if here[HandStage.DRAWN] in self._in_play else HIT
        )
        # A policy has no second choice for a pair, so go by what it does against other cards.
        splits = sum(actions[observation] == SPLIT for observation in by_stage[1:, HandStage.PAIR])
        if pair and move == SURRENDER and 2 * splits > len(CHART_CARDS):
            otherwise = SPLIT
        return LETTERS[move] + LETTERS[otherwise].lower(), cell

    def dealer_endings(self, showing: int) -> dict[Hand, float]:
        return self.rules.dealer_endings(showing)

    def dealer_draws(self, total: int, soft: bool) -> bool:
        return Hand(total, soft).dealer_draws(self.rules.hit_soft_17)

    @property
    def natural_pays(self) -> str:
        """`3 to 2`, or `1.23 to 1`."""
        odds = Fraction(str(self.rules.pays))
        if odds.denominator > 5:
            return f"{self.rules.pays:g} to 1"
        return f"{odds.numerator} to {odds.denominator}"

    @property
    def soft_17(self) -> str:
        return f"{'hits' if self.rules.hit_soft_17 else 'sticks on'} soft 17"

    def house_rules(self) -> list[tuple[str, str]]:
        after = "also" if self.rules.double_after_split else "but not"
        surrender = "Give up half your bet, as your first move."
        natural = f"An ace and a ten-card, as dealt. Yours pays {self.natural_pays}"
        return [
            ("Natural", f"{natural}, the dealer's wins, and two draw, all at once. No insurance."),
            ("Double", f"On two cards, {after} after a split: twice the bet, one more card."),
            ("Split", "Two cards of equal value, once. Split aces get one card each."),
            ("Surrender", surrender if self.rules.surrender else "Not at this table."),
            ("Dealer", f"Draws to 17, and {self.soft_17}. Equal totals draw."),
        ]

    def play(self, luck: int, start: int | None = None) -> CasinoPlay:
        table, rng = self.require_table("Blackjack"), random.Random(luck)
        if start is None:
            return CasinoPlay(table, self.rules, shuffled(self.rules, rng))
        situation = Situation.numbered(start)
        played = CasinoPlay(table, self.rules, deal_for(self.rules, situation, rng))
        if situation != NATURAL:
            played.begin_at(situation)
        return played

    def replay(self, moves: Sequence[Step], luck: int) -> CasinoPlay:
        table = self.require_table("Blackjack")
        return replay(table, self.rules, moves, random.Random(luck))


def make_game(name: str, **options: Any) -> CasinoGame:
    rules = CasinoRules(**options)
    actions, table = Space.of(len(ACTION_NAMES)), outcome_table(rules)
    return CasinoGame(name, OBSERVATIONS, actions, table, action_names=ACTION_NAMES, rules=rules)
