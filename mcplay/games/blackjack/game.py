"""Blackjack as a game."""

import random
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from mcplay.games.blackjack.dealing import Deal, HandPlay, deal_behind
from mcplay.games.blackjack.notation import DEALER_CARDS, CardNotation
from mcplay.games.blackjack.rules import HIT, OBSERVATIONS, RULES, HouseRules, outcome_table
from mcplay.games.game import Game
from mcplay.games.panels import Panel
from mcplay.games.playthrough import Move
from mcplay.games.space import Space


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class CardGame(Game):
    """The observation is (player's total, dealer's card, soft)."""

    rules: HouseRules

    family: ClassVar[str] = "cards"
    episode_noun: ClassVar[str] = "hand"
    usual_rounds: ClassVar[int] = 10
    opponent_waits: ClassVar[bool] = True
    usual_prediction: ClassVar[dict[str, Any]] = {"policy": "stick-20", "behavior": "random"}

    @property
    def state_hint(self) -> str:
        return "Write it as 13,2,1: the total, the dealer's card (ace = 1), and 1 if soft or 0."

    def describe(self, observation: int) -> str:
        total, dealer, soft = np.unravel_index(observation, self.observations.shape)
        return f"{'soft' if soft else 'hard'} {total} v {DEALER_CARDS[dealer - 1]}"

    @cached_property
    def panels(self) -> list[Panel]:
        by_hand = np.arange(self.observations.size).reshape(self.observations.shape)
        return [
            Panel(
                title,
                tuple(map(str, totals)),
                DEALER_CARDS,
                by_hand[list(totals), 1:, soft],
                down="you",
                across="dealer",
            )
            for title, totals, soft in (
                ("hard, low", range(11, 3, -1), 0),
                ("hard", range(21, 11, -1), 0),
                ("soft", range(21, 11, -1), 1),
            )
        ]

    @cached_property
    def notation(self) -> CardNotation:
        return CardNotation(self)

    @property
    def policy_names(self) -> list[str]:
        return ["stick-20", "dealer", *super().policy_names]

    def named_actions(self, name: str) -> np.ndarray | None:
        threshold = re.fullmatch(r"stick-(\d\d?)", "stick-17" if name == "dealer" else name)
        if threshold is None:
            return super().named_actions(name)
        totals = np.indices(self.observations.shape)[0].ravel()
        return np.where(totals < int(threshold[1]), HIT, 1 - HIT)

    def rule_book(self, value_of: Callable[[str], float | None]) -> list[tuple[str, str]]:
        best, copying = (-(value_of(name) or 0) for name in ("optimal", "dealer"))
        ace = "An ace counts 11 (a soft hand) unless that would bust it."
        edge = f"{best:.2%} against perfect play, {copying:.2%} if you copy the dealer."
        return [
            ("Aim", "Get nearer to 21 than the dealer. Over 21 you are bust, and lose at once."),
            ("Cards", f"J, Q and K count 10. {ace}"),
            ("Moves", "Hit or stick. There is no doubling or splitting. The deck is infinite."),
            ("Dealer", "Draws to 17, and stands on soft 17."),
            ("Pay", "A win pays 1, a loss costs 1, and equal totals draw."),
            ("Natural", f"An ace and a ten-card, as dealt. {self.rules.summary}"),
            ("House edge", edge),
        ]

    def play(self, luck: int, start: int | None = None) -> HandPlay:
        rng = random.Random(luck)
        deal = Deal.shuffled(rng) if start is None else Deal.showing(start, rng)
        return HandPlay(self.require_table("Blackjack"), self.rules, deal)

    def replay(self, moves: Sequence[Move], luck: int) -> HandPlay:
        deal = deal_behind(self.rules, moves, random.Random(luck))
        return HandPlay(self.require_table("Blackjack"), self.rules, deal)


def make_game(name: str) -> CardGame:
    table, moves = outcome_table(RULES[name]), ("stick", "hit")
    return CardGame(name, OBSERVATIONS, Space.of(2), table, action_names=moves, rules=RULES[name])
