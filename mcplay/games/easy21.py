"""Easy21, from the assignment of David Silver's course on reinforcement learning.

Cards are 1 to 10, evenly, from an infinite deck. Two in three are black and add, and the rest are
red and subtract. Player and dealer each begin with one black card. A total above 21 or below 1 is
bust. After the player sticks, the dealer hits below 17. The higher total wins 1.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import product
from typing import Any, ClassVar

import numpy as np

from mcplay.games.blackjack.rules import HIT, STICK
from mcplay.mdp.episode import Playthrough, Step
from mcplay.mdp.game import Game
from mcplay.mdp.outcomes import END, OutcomeTable
from mcplay.mdp.panels import Panel, by_parts
from mcplay.mdp.space import Space

OBSERVATIONS = Space((10, 21), (1, 1), True)  # the dealer's card and the player's total
_DECK = (*range(1, 11), *range(1, 11), *range(-10, 0))  # a red card is a negative number
_DEALER_STICKS = 17


def is_bust(total: int) -> bool:
    return not 1 <= total <= 21


def _payout(player: int, dealer: int) -> float:
    if is_bust(player):
        return -1.0
    return 1.0 if is_bust(dealer) else float(np.sign(player - dealer))


@cache
def _dealer_endings() -> np.ndarray:
    """(totals below 17, endings) the chance of ending on 17 to 21, or last of going bust.

    Red cards can bring the dealer back to a total, so these solve a set of equations.
    """
    drawing, ending = np.zeros((_DEALER_STICKS - 1,) * 2), np.zeros((_DEALER_STICKS - 1, 6))
    for total, card in product(range(1, _DEALER_STICKS), _DECK):
        if 1 <= total + card < _DEALER_STICKS:
            drawing[total - 1, total + card - 1] += 1 / len(_DECK)
        else:
            column = -1 if is_bust(total + card) else total + card - _DEALER_STICKS
            ending[total - 1, column] += 1 / len(_DECK)
    return np.linalg.solve(np.eye(len(drawing)) - drawing, ending)


def _outcomes(state: Any, action: int) -> Iterator[tuple[float, Any, float]]:
    showing, total = state
    chances: dict[tuple[Any, float], float] = defaultdict(float)
    if action == STICK:
        for dealer, chance in enumerate(_dealer_endings()[showing - 1], _DEALER_STICKS):
            chances[None, _payout(total, dealer)] += chance
    else:
        for card in _DECK:
            outcome = (None, -1.0) if is_bust(total + card) else ((showing, total + card), 0.0)
            chances[outcome] += 1 / len(_DECK)
    return ((chance, following, reward) for (following, reward), chance in chances.items())


class Easy21Play(Playthrough):
    """Card by card. Each side has its own pile, so the dealer's hand is fixed at the deal."""

    def __init__(self, table: OutcomeTable, luck: int, start: int | None = None) -> None:
        super().__init__(table, luck, start)
        showing, total = np.add(np.unravel_index(self.observation, OBSERVATIONS.shape), 1).tolist()
        self.cards = [*[10] * ((total - 1) // 10), (total - 1) % 10 + 1]
        self.dealer = self._dealer_hand(showing)

    def story(self) -> str:
        total, dealer = sum(self.cards), sum(self.dealer)
        if is_bust(total):
            return f"bust with {total}"
        return f"{total}, dealer {'bust' if is_bust(dealer) else dealer}"

    def _advance(self, action: int) -> Step:
        before, reward = self.observation, 0.0
        if action == HIT:
            self.cards.append(self._next_card())
        total = sum(self.cards)
        if action == HIT and not is_bust(total):
            self.state = self.table.entries[OBSERVATIONS.index((self.dealer[0], total))]
        else:
            self.state, reward = END, _payout(total, sum(self.dealer))
        return Step(before, action, reward, self.observation)

    def _next_card(self) -> int:
        return self._luck.choice(_DECK)

    def _dealer_hand(self, showing: int) -> list[int]:
        cards = [showing]
        while 1 <= sum(cards) < _DEALER_STICKS:
            cards.append(self._luck.choice(_DECK))
        return cards


class _Easy21Replay(Easy21Play):
    """Cards that give an episode of totals, such as training plays."""

    def __init__(self, table: OutcomeTable, moves: Sequence[Step], luck: int) -> None:
        super().__init__(table, luck, moves[0].observation)
        self._given, last = moves, moves[-1]
        total = last.observation % OBSERVATIONS.shape[1] + 1
        while last.action == STICK and _payout(total, sum(self.dealer)) != last.reward:
            self.dealer = self._dealer_hand(self.dealer[0])

    def _next_card(self) -> int:
        move = self._given[len(self.moves)]
        if move.following != END:
            return move.following - move.observation
        return self._luck.choice([card for card in _DECK if is_bust(sum(self.cards) + card)])


@dataclass(frozen=True, eq=False, repr=False)
class Easy21(Game):
    family: ClassVar[str] = "easy21"
    state_parts: ClassVar[tuple[str, ...]] = ("dealer", "player")
    episode_noun: ClassVar[str] = "hand"
    usual_rounds: ClassVar[int] = 10
    opponent_waits: ClassVar[bool] = True
    usual_prediction: ClassVar[dict[str, Any]] = {"policy": "optimal", "behavior": "random"}

    @property
    def state_hint(self) -> str:
        return "Write it as 6,15: the dealer's card, then your total."

    def describe(self, observation: int) -> str:
        showing, total = np.add(np.unravel_index(observation, OBSERVATIONS.shape), 1)
        return f"{total} against {showing}"

    @cached_property
    def panels(self) -> Sequence[Panel]:
        return by_parts(OBSERVATIONS, ("dealer", "you"))

    def rule_book(self, value_of: Callable[[str], float | None]) -> list[tuple[str, str]]:
        return [
            ("Aim", "End with a higher total than the dealer. Above 21 or below 1 you are bust."),
            ("Cards", "1 to 10. Two in three are black and add. The rest are red and subtract."),
            ("Deal", "You and the dealer each begin with one black card."),
            ("Dealer", "Draws until 17 or more, once you stick."),
            ("Pay", "A win pays 1, a loss costs 1, and equal totals draw."),
            *super().rule_book(value_of),
        ]

    def play(self, luck: int, start: int | None = None) -> Easy21Play:
        return Easy21Play(self.require_table("Easy21"), luck, start)

    def replay(self, moves: Sequence[Step], luck: int) -> Easy21Play:
        return _Easy21Replay(self.require_table("Easy21"), moves, luck)


def make_game(name: str) -> Easy21:
    deals = dict.fromkeys(product(range(1, 11), repeat=2), 1 / 100)
    table = OutcomeTable.explore(deals, 2, _outcomes, OBSERVATIONS.index)
    return Easy21(name, OBSERVATIONS, Space.of(2), table, action_names=("stick", "hit"))
