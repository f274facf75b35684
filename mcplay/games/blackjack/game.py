"""Gymnasium's Blackjack as a game."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from mcplay.games.blackjack.dealing import Deal, HandPlay, deal_behind
from mcplay.games.blackjack.family import CHART_CARDS, CHART_COLUMNS, Blackjack
from mcplay.games.blackjack.rules import (
    OBSERVATIONS,
    RULES,
    Hand,
    HouseRules,
    dealer_endings,
    outcome_table,
)
from mcplay.mdp.episode import Step
from mcplay.mdp.panels import Panel
from mcplay.mdp.space import Space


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
