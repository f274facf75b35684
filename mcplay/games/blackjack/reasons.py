"""Why one move in Blackjack is better than another, in a player's words and from exact chances."""

from collections.abc import Callable
from dataclasses import dataclass

from mcplay.games.blackjack.rules import CARD_CHANCES, CARD_NAMES, Hand, showdown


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


def reason(odds: Odds, chosen: str, best: str) -> str:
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
