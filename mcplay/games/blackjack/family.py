"""What every Blackjack has in common: its hands in words, its chart and its coach's reasons."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from mcplay.games.blackjack.rules import CARD_CHANCES, CARD_NAMES, HIT, STICK, Hand, showdown
from mcplay.mdp.game import Game
from mcplay.mdp.panels import Chart, ChartRow, ChartTable

HARD, SOFT, PAIRS = "hard", "soft", "pairs"  # the tables of a chart
CHART_CARDS = (*range(2, 11), 1)  # the dealer's, as charts have them: with the ace last
CHART_COLUMNS = tuple(CARD_NAMES[card] for card in CHART_CARDS)
CHART_PAIRS = {
    f"{CARD_NAMES[card]},{CARD_NAMES[card]}": Hand.of(card, card) for card in reversed(CHART_CARDS)
}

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
        odds = Odds(hand, showing, self.dealer_endings(showing), worth)
        return _reason(odds, self.action_name(chosen), self.action_name(best))

    def chart(self, actions: Sequence[int]) -> Chart:
        def row(label: str, hand: Hand, pair: bool = False) -> ChartRow:
            cells = [self.chart_cell(actions, hand, card, pair) for card in CHART_CARDS]
            return ChartRow(label, *zip(*cells, strict=True))

        totals = range(self.highest_total, 3, -1)
        hard = [row(str(total), Hand(total)) for total in totals]
        soft = [row(f"A,{total - 11}", Hand(total, True)) for total in totals if total > 12]
        pairs = [row(label, hand, pair=True) for label, hand in CHART_PAIRS.items()]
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


# Why one move is better than another, in a player's words and from exact chances


@dataclass(frozen=True)
class Odds:
    hand: Hand
    showing: int
    endings: dict[Hand, float]  # the dealer's
    worth: dict[str, float]  # of each move, by its name

    @property
    def dealer_busts(self) -> str:
        chance = sum(p for ending, p in self.endings.items() if ending.bust)
        card = {1: "an ace", 8: "an 8"}.get(self.showing, f"a {CARD_NAMES[self.showing]}")
        return f"The dealer busts {chance:.0%} of the time with {card}"

    def next_card(self, gives: Callable[[Hand], bool]) -> float:
        return sum(p for card, p in CARD_CHANCES.items() if gives(self.hand.plus(card)))

    def record(self, one_more_card: bool) -> str:
        """How often the hand wins and loses, if it sticks now or after one more card."""
        drawn = [(self.hand.plus(card), chance) for card, chance in CARD_CHANCES.items()]
        results = [
            (showdown(hand, ending), p * q)
            for hand, p in (drawn if one_more_card else [(self.hand, 1.0)])
            for ending, q in self.endings.items()
        ]
        wins, losses = (sum(p for result, p in results if result == side) for side in (1, -1))
        return f"wins {wins:.0%} and loses {losses:.0%}"


def _reason(odds: Odds, chosen: str, best: str) -> str:
    """If `chosen` is `best`, why that move is good."""
    if "surrender" in (chosen, best):
        playing_on = max(worth for move, worth in odds.worth.items() if move != "surrender")
        return f"Surrender loses half your bet. Playing on {_gain(playing_on)} on average."
    if "split" in (chosen, best):
        return _for_a_pair(odds)
    if "double" in (chosen, best):
        return _for_a_double(odds, best)
    return _for_a_hit(odds) if best == "hit" else _for_sticking(odds)


def _for_a_pair(odds: Odds) -> str:
    card = "aces" if odds.hand.soft else f"{odds.hand.total // 2}s"
    kept = max(worth for move, worth in odds.worth.items() if move not in ("split", "surrender"))
    return (
        f"On average a split of {card} {_gain(odds.worth['split'])}, "
        f"and one {odds.hand.name} {_gain(kept)}."
    )


def _for_a_double(odds: Odds, best: str) -> str:
    doubled = f"With one more card this hand {odds.record(one_more_card=True)}"
    if best == "double":
        return f"{doubled}, which is worth a second bet."
    if odds.worth["double"] <= 0:
        return f"{doubled}, so a second bet only adds to the loss."
    if best == "hit":
        return f"{doubled}, but a double cannot draw again to a poor card."
    return f"{doubled}. As it is, it {odds.record(one_more_card=False)}."


def _for_a_hit(odds: Odds) -> str:
    hand, bust = odds.hand, odds.next_card(lambda drawn: drawn.bust)
    risk = f"A card busts you {bust:.0%}" if bust else "No card can bust you"
    if hand.total >= 17:
        return f"As it is, {hand.name} {odds.record(one_more_card=False)}. {risk}."
    if not bust:
        return f"{odds.dealer_busts}, and only then does {hand.total} win. {risk}."
    made = odds.next_card(lambda drawn: 17 <= drawn.total <= 21)
    return (
        f"{odds.dealer_busts}, and only then does {hand.total} win. {made:.0%} of cards make 17-21."
    )


def _for_sticking(odds: Odds) -> str:
    hand = odds.hand
    if bust := odds.next_card(lambda drawn: drawn.bust):
        risk = f"{bust:.0%} of cards would bust you"
    else:
        risk = (
            f"{odds.next_card(lambda drawn: drawn.total < hand.total):.0%} of cards would lower it"
        )
    if hand.total < 17 or hand.total == 21:  # 21 may be a natural, which has its own chances
        return f"{odds.dealer_busts}, and {risk}."
    return f"As it is, {hand.name} {odds.record(one_more_card=False)}, and {risk}."


def _gain(worth: float) -> str:
    return f"{'wins' if worth > 0 else 'loses'} {abs(worth):.1%} of a bet"
