"""The views of card games against a dealer: what they share, Blackjack's and Easy21's."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, ClassVar, NamedTuple, Protocol, cast

from mcplay.games.blackjack.family import Blackjack
from mcplay.games.blackjack.game import Card, hand_of
from mcplay.games.blackjack.rules import CARD_CHANCES, Hand
from mcplay.games.easy21 import is_bust
from mcplay.mdp.episode import Playthrough, Step
from mcplay.mdp.outcomes import END
from mcplay.tui.pictures.cards import Face, Seat, draw_chances, draw_table
from mcplay.tui.pictures.sheet import Box, Inked, Sheet
from mcplay.tui.views.plain import MoveKey, Scene, View
from mcplay.words import number

_STICK, _HIT = 0, 1
_SIDE = 27  # columns for a list of chances
_ROOM_FOR_CHANCES = (130, 20)


class Dealt(Protocol):
    """A playthrough that has cards."""

    cards: Sequence[Any]
    dealer: Sequence[Any]  # played out; the first is face up
    moves: list[Step]
    reward: float
    state: int


class Holding(NamedTuple):
    """One hand of a player's."""

    cards: Sequence[Any]
    total: str
    payout: float
    stake: int = 1
    in_play: bool = False  # among several


class CardTableView(View):
    BEAT = 0.4
    HAS_STAGE = True
    SHOWS_NEWS = True
    COUNTS_WINS = True
    FIRST_CARDS: ClassVar[int]  # that each side is dealt

    def faces(self, cards: Sequence[Any]) -> list[Face]:
        raise NotImplementedError

    def total(self, cards: Sequence[Any]) -> str:
        raise NotImplementedError

    def is_bust(self, cards: Sequence[Any]) -> bool:
        raise NotImplementedError

    def holdings(self, played: Dealt, hidden: int = 0) -> list[Holding]:
        """A player's hands, without the last cards drawn if some are `hidden`."""
        cards = played.cards[: len(played.cards) - hidden]
        return [Holding(cards, self.total(cards), played.reward)]

    def meets_dealer(self, played: Dealt) -> bool:
        """Whether the result depends on what the dealer draws."""
        return not self.is_bust(played.cards)

    def question(self, played: Dealt) -> str:
        return f"You have {self.total(played.cards)}. Hit or stick?"

    def result(self, played: Dealt) -> str:
        size = f"{abs(played.reward):g}"
        if not played.reward:
            return "A draw."
        return f"You win {size}." if played.reward > 0 else f"You lose {size}."

    def draw_beside(self, sheet: Sheet, played: Dealt) -> Box:
        """Use the sides of a large table, and return the room that is left for the cards."""
        return sheet.box

    @property
    def inscription(self) -> str:
        """What is printed on the felt."""
        return ""

    @property
    def move_keys(self) -> list[MoveKey]:
        return [
            MoveKey(_HIT, "h", "h", "Take another card."),
            MoveKey(_STICK, "s", "s", "Stop, and let the dealer play."),
        ]

    def left_to_show(self, scene: Scene) -> int:
        person, agent = _sides(scene)
        held = sum(len(holding.cards) for holding in self.holdings(agent)) if agent else 0
        return self._dealer_cards(person, agent) - 1 + max(held - self.FIRST_CARDS, 0)

    def draw_round(self, sheet: Sheet, scene: Scene) -> None:
        person, agent = _sides(scene)
        sheet.fill(sheet.box, "on felt")
        box = self.draw_beside(sheet, person)
        seats = self._seats(person, agent, scene.unshown, ("You", "accent"))
        draw_table(sheet, box, *seats, scene.heading or self.news(scene), self.inscription)

    def draw_episode(self, sheet: Sheet, played: Playthrough) -> None:
        sheet.fill(sheet.box, "on felt")
        draw_table(
            sheet, sheet.box, *self._seats(cast(Dealt, played), None, 0, ("Agent", "primary"))
        )

    def news(self, scene: Scene) -> Inked:
        person, agent = _sides(scene)
        if not scene.person.done:
            return self.question(person), ""
        if scene.unshown:
            agents_turn = agent and scene.unshown >= self._dealer_cards(person, agent)
            return "The agent plays…" if agents_turn else "The dealer plays…", "muted"
        text = self.result(person)
        if agent and agent.moves:
            moves = ", ".join(self.game.action_name(move.action) for move in agent.moves)
            text += f" Agent: {moves}, for {_signed(agent.reward)}."
        return text, "success" if person.reward > 0 else "error" if person.reward < 0 else ""

    def _dealer_cards(self, person: Dealt, agent: Dealt | None) -> int:
        """With nobody left to beat, the dealer draws no more."""
        draws = any(self.meets_dealer(side) for side in (person, agent) if side)
        return len(person.dealer) if draws else self.FIRST_CARDS

    def _seat(self, player: Inked, holding: Holding, settled: bool) -> Seat:
        mark = "▶ " if holding.in_play else ""
        name = [(mark + player[0], f"bold {player[1]}")]
        if settled:
            outcome = [(f"  {_signed(holding.payout)}", "bold")]
        else:
            outcome = [(f"  bet {holding.stake}", "muted")] if holding.stake > 1 else []
        return Seat(name, holding.total, outcome, self.faces(holding.cards))

    def _seats(
        self, person: Dealt, agent: Dealt | None, unshown: int, player: Inked
    ) -> tuple[Seat, list[Seat]]:
        """The dealer's and the players'. The agent's cards appear first, then the dealer's."""
        done = person.state == END
        dealt = self._dealer_cards(person, agent) - unshown if done else 1
        settled, cards = done and not unshown, person.dealer[: max(dealt, 1)]
        dealer = Seat([("Dealer", "bold")], self.total(cards), [], self.faces(cards))
        if dealt < self.FIRST_CARDS > 1:  # the hole card is still face down
            face_up = dealer.cards[0]
            assert face_up is not None
            dealer = dealer._replace(total=f"shows {face_up[0]}", cards=[face_up, None])
        seats = [self._seat(player, holding, settled) for holding in self.holdings(person)]
        for holding in self.holdings(agent, max(1 - dealt, 0)) if agent else ():
            seats.append(self._seat(("Agent", "primary"), holding, settled))
        return dealer, seats


def _sides(scene: Scene) -> tuple[Dealt, Dealt | None]:
    return cast(Dealt, scene.person.play), cast(Dealt, scene.agent.play) if scene.agent else None


def _signed(amount: float) -> str:
    return f"{amount:+g}" if amount else number(0)


class CardsView(CardTableView):
    FIRST_CARDS = 2
    HAS_CHART = True
    game: Blackjack

    def policy_in_words(self, name: str) -> str:
        if name.startswith("stick-") and (total := name.removeprefix("stick-")).isdigit():
            return f"“hit below {total}”"
        return "the dealer's rule" if name == "dealer" else super().policy_in_words(name)

    def faces(self, cards: Sequence[Card]) -> list[Face]:
        return list(cards)

    def total(self, cards: Sequence[Card]) -> str:
        return in_words(hand_of(cards))

    def is_bust(self, cards: Sequence[Card]) -> bool:
        return hand_of(cards).bust

    def draw_beside(self, sheet: Sheet, played: Dealt) -> Box:
        if sheet.width < _ROOM_FOR_CHANCES[0] or sheet.height < _ROOM_FOR_CHANCES[1]:
            return sheet.box
        assert isinstance(played, Playthrough)
        up, middle = played.dealer[0], sheet.height // 2
        endings = _by_total(self.game.dealer_endings(up.value).items())
        box = Box(3, middle - 12, _SIDE - 3, 9)
        draw_chances(sheet, box, f"Dealer's {up.rank} ends on", endings)
        if played.state != END:
            hand, _ = self.game.seen(played.observation)
            drawn = _by_total([(hand.plus(card), p) for card, p in CARD_CHANCES.items()])
            box = box._replace(x=sheet.width - _SIDE, y=middle + 3)
            draw_chances(sheet, box, "One more card makes", drawn)
        return Box(_SIDE, 0, sheet.width - 2 * _SIDE, sheet.height)


def in_words(hand: Hand) -> str:
    if hand.bust or hand.natural:
        return f"{hand.total}, {'bust' if hand.bust else 'a natural'}"
    return hand.name


def _by_total(hands: Iterable[tuple[Hand, float]]) -> dict[str, float]:
    chances: dict[str, float] = defaultdict(float)
    for hand, chance in sorted(hands):
        chances["bust" if hand.bust else "<17" if hand.total < 17 else str(hand.total)] += chance
    return chances


class Easy21View(CardTableView):
    FIRST_CARDS = 1

    def faces(self, cards: Sequence[Any]) -> list[Face]:
        return [(f"+{card}", "♠") if card > 0 else (str(card), "♥") for card in cards]

    def total(self, cards: Sequence[Any]) -> str:
        return f"{sum(cards)}, bust" if self.is_bust(cards) else str(sum(cards))

    def is_bust(self, cards: Sequence[Any]) -> bool:
        return is_bust(sum(cards))
