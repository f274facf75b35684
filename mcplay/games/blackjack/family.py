"""What every Blackjack has in common: its hands in words, its chart and its coach."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from mcplay.games.blackjack import reasons
from mcplay.games.blackjack.rules import CARD_NAMES, HIT, STICK, Hand
from mcplay.mdp.chart import Chart, ChartRow, ChartTable
from mcplay.mdp.game import Game

HARD, SOFT, PAIRS = "hard", "soft", "pairs"  # the tables of a chart
CHART_CARDS = (*range(2, 11), 1)  # the dealer's, as charts have them: with the ace last
CHART_COLUMNS = tuple(CARD_NAMES[card] for card in CHART_CARDS)

_MEANINGS = {
    "Dh": "double, or else hit",
    "Ds": "double, or else stick",
    "P": "split",
    "Rh": "surrender, or else hit",
    "Rs": "surrender, or else stick",
    "Rp": "surrender, or else split",
}


@dataclass(frozen=True, eq=False, repr=False)
class Blackjack(Game):
    """An observation begins with the player's total, the dealer's card, and whether it is soft."""

    episode_noun: ClassVar[str] = "hand"
    usual_rounds: ClassVar[int] = 10
    opponent_waits: ClassVar[bool] = True
    usual_prediction: ClassVar[dict[str, Any]] = {"policy": "stick-20", "behavior": "random"}
    highest_total: ClassVar[int]  # on which the player has a choice

    def dealer_endings(self, showing: int) -> dict[Hand, float]:
        """The chance of each hand that the dealer ends with, as the player must reckon it."""
        raise NotImplementedError

    def chart_cell(
        self, actions: Sequence[int], hand: Hand, showing: int, pair: bool
    ) -> tuple[str, tuple[int, ...]]:
        """A cell's code, and the observations that it speaks for."""
        raise NotImplementedError

    def seen(self, observation: int) -> tuple[Hand, int]:
        """The player's hand, and the dealer's card."""
        parts = np.unravel_index(int(observation), self.observations.shape)
        total, showing, soft = map(int, parts[:3])
        return Hand(total, bool(soft)), showing

    def describe(self, observation: int) -> str:
        hand, showing = self.seen(observation)
        return f"{hand.name} v {CARD_NAMES.get(showing, showing)}"

    def house_edge(self, value: float) -> str:
        return f"{-value:z.2%}"

    def reason(self, state: int, chosen: int, best: int, q: np.ndarray) -> str:
        table = self.require_table("A reason")
        hand, showing = self.seen(table.observed[state])
        worth = dict(zip(self.action_names, q.tolist(), strict=True))
        odds = reasons.Odds(hand, showing, self.dealer_endings(showing), worth)
        return reasons.reason(odds, self.action_name(chosen), self.action_name(best))

    def chart(self, actions: Sequence[int]) -> Chart:
        def row(label: str, hand: Hand, pair: bool = False) -> ChartRow:
            cells = [self.chart_cell(actions, hand, card, pair) for card in CHART_CARDS]
            return ChartRow(label, *zip(*cells, strict=True))

        totals = range(self.highest_total, 3, -1)
        hard = [row(str(total), Hand(total)) for total in totals]
        soft = [row(f"A,{total - 11}", Hand(total, True)) for total in totals if total > 12]
        pairs = [
            row(f"{CARD_NAMES[card]},{CARD_NAMES[card]}", Hand.of(card, card), pair=True)
            for card in reversed(CHART_CARDS)
        ]
        tables = [ChartTable(HARD, hard), ChartTable(SOFT, soft), ChartTable(PAIRS, pairs)]
        used = {code for row in hard + soft + pairs for code in row.codes}
        key = {"H": "hit", "S": "stick"}
        key |= {code: meaning for code, meaning in _MEANINGS.items() if code in used}
        return Chart(CHART_COLUMNS, tables, key, "the dealer's card", in_ranges=2)

    @property
    def policy_names(self) -> list[str]:
        return ["stick-20", "dealer", *super().policy_names]

    def named_actions(self, name: str) -> np.ndarray | None:
        total, _, soft = (part.ravel() for part in np.indices(self.observations.shape)[:3])
        if name == "dealer":
            hits = np.vectorize(self.dealer_draws)(total, soft)
        elif threshold := re.fullmatch(r"stick-(\d\d?)", name):
            hits = total < int(threshold[1])
        else:
            return super().named_actions(name)
        return np.where(hits & self.legal[:, HIT], HIT, STICK)

    def dealer_draws(self, total: int, soft: bool) -> bool:
        return Hand(total, soft).dealer_draws()

    def rule_book(self, value_of: Callable[[str], float | None]) -> list[tuple[str, str]]:
        best, copying = (-(value_of(name) or 0) for name in ("optimal", "dealer"))
        ace = "An ace counts 11 (a soft hand) unless that would bust it."
        return [
            ("Aim", "Get nearer to 21 than the dealer. Over 21 you are bust, and lose at once."),
            ("Cards", f"J, Q and K count 10. {ace} There is no shoe, so no counting."),
            *self.house_rules(),
            (
                "House edge",
                f"{best:.2%} against optimal play, {copying:.2%} if you copy the dealer.",
            ),
        ]

    def house_rules(self) -> list[tuple[str, str]]:
        """The part of the rule book in which one Blackjack differs from another."""
        raise NotImplementedError
