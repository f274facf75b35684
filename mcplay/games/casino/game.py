"""Casino Blackjack as a game."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from mcplay.games.blackjack.family import CHART_CARDS, CHART_COLUMNS, Blackjack
from mcplay.games.blackjack.rules import CARD_NAMES, HIT, STICK, Hand
from mcplay.games.casino import dealing
from mcplay.games.casino.dealing import CasinoPlay
from mcplay.games.casino.rules import (
    ACTION_NAMES,
    DOUBLE,
    LETTERS,
    NATURAL,
    OBSERVATIONS,
    SPLIT,
    SURRENDER,
    CasinoRules,
    Situation,
    Stage,
    outcome_table,
)
from mcplay.mdp.episode import Step
from mcplay.mdp.panels import Panel
from mcplay.mdp.space import Space

PAGES = {
    Stage.DEALT: "first two cards",
    Stage.DRAWN: "after a hit",
    Stage.SPLIT: "after a split",
    Stage.SPLIT_DRAWN: "split and hit",
}
"""The panels come in threes, one three for each of these."""

_NUMBERS = np.arange(OBSERVATIONS.size).reshape(OBSERVATIONS.shape)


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
        if here.stage == Stage.PAIR and observation in self._in_play:
            card = CARD_NAMES[here.paired_card]
            return words.replace(here.hand.name, f"{card},{card}")
        drawn = ", 3+ cards" if here.stage in (Stage.DRAWN, Stage.SPLIT_DRAWN) else ""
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
        def panel(title: str, hands: dict[str, Hand], stage: Stage) -> Panel:
            cells = [_NUMBERS[h.total, CHART_CARDS, int(h.soft), stage] for h in hands.values()]
            return Panel(title, tuple(hands), CHART_COLUMNS, np.array(cells), "you", "dealer")

        def totals(highest: int, lowest: int, soft: bool = False) -> dict[str, Hand]:
            return {str(total): Hand(total, soft) for total in range(highest, lowest - 1, -1)}

        aces = {f"A,{card}": Hand.of(1, card) for card in range(9, 1, -1)}
        pairs = {
            f"{CARD_NAMES[card]},{CARD_NAMES[card]}": Hand.of(card, card)
            for card in reversed(CHART_CARDS)
        }
        panels = [
            panel("hard", totals(19, 5), Stage.DEALT),
            panel("soft", aces, Stage.DEALT),
            panel("pair", pairs, Stage.PAIR),
        ]
        for stage, name in list(PAGES.items())[1:]:
            panels += [
                panel(f"hard, low, {name}", totals(11, 4 if stage == Stage.SPLIT else 6), stage),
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
        stages = [Stage.PAIR] if pair else [stage for stage in Stage if stage != Stage.PAIR]
        cell = tuple(here[stage] for stage in stages if here[stage] in self._in_play)
        move = actions[cell[0]]
        if move not in (DOUBLE, SURRENDER):
            return LETTERS[move], cell
        otherwise = actions[here[Stage.DRAWN]] if here[Stage.DRAWN] in self._in_play else HIT
        # A policy has no second choice for a pair, so go by what it does against other cards.
        splits = sum(actions[observation] == SPLIT for observation in by_stage[1:, Stage.PAIR])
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
            return CasinoPlay(table, self.rules, dealing.shuffled(self.rules, rng))
        situation = Situation.numbered(start)
        played = CasinoPlay(table, self.rules, dealing.deal_for(self.rules, situation, rng))
        if situation != NATURAL:
            played.begin_at(situation)
        return played

    def replay(self, moves: Sequence[Step], luck: int) -> CasinoPlay:
        table = self.require_table("Blackjack")
        return dealing.replay(table, self.rules, moves, random.Random(luck))


def make_game(name: str, **options: Any) -> CasinoGame:
    rules = CasinoRules(**options)
    actions, table = Space.of(len(ACTION_NAMES)), outcome_table(rules)
    return CasinoGame(name, OBSERVATIONS, actions, table, action_names=ACTION_NAMES, rules=rules)
