"""What the views of card games against a dealer share."""

from collections.abc import Sequence
from typing import Any, ClassVar, Protocol, cast

from mcplay.games.playthrough import Move, Playthrough
from mcplay.games.table import END
from mcplay.tui.pictures.cards import Face, Seat, draw_table
from mcplay.tui.pictures.sheet import Part, Sheet
from mcplay.tui.views.plain import MoveKey, Scene, View
from mcplay.words import number

_STICK, _HIT = 0, 1


class Dealt(Protocol):
    """A playthrough that has cards."""

    cards: Sequence[Any]
    dealer: Sequence[Any]  # played out; the first is face up
    moves: list[Move]
    reward: float
    state: int


class CardTableView(View):
    BEAT = 0.4
    HAS_STAGE = True
    COUNTS_WINS = True
    FIRST_CARDS: ClassVar[int]  # that each side is dealt

    def faces(self, cards: Sequence[Any]) -> list[Face]:
        raise NotImplementedError

    def total(self, cards: Sequence[Any]) -> str:
        raise NotImplementedError

    def is_bust(self, cards: Sequence[Any]) -> bool:
        raise NotImplementedError

    @property
    def move_keys(self) -> list[MoveKey]:
        return [
            MoveKey(_HIT, "h", "h", "Take another card."),
            MoveKey(_STICK, "s", "s", "Stop, and let the dealer play."),
        ]

    def left_to_show(self, scene: Scene) -> int:
        person, agent = _hands(scene)
        drawn = len(agent.cards) - self.FIRST_CARDS if agent else 0
        return self._dealer_cards(person, agent) - 1 + drawn

    def draw_round(self, sheet: Sheet, scene: Scene) -> None:
        self._draw(sheet, *_hands(scene), scene.unshown, ("You", "accent"))

    def draw_episode(self, sheet: Sheet, played: Playthrough) -> None:
        self._draw(sheet, cast(Dealt, played), None, 0, ("Agent", "primary"))

    def news(self, scene: Scene) -> Part:
        person, agent = _hands(scene)
        if not scene.person.done:
            return f"You have {self.total(person.cards)}. Hit or stick?", ""
        if scene.unshown:
            agents_turn = agent and scene.unshown >= self._dealer_cards(person, agent)
            return "The agent plays…" if agents_turn else "The dealer plays…", "muted"
        won, lost, size = person.reward > 0, person.reward < 0, number(abs(person.reward))
        text = f"You win {size}." if won else f"You lose {size}." if lost else "A draw."
        if agent:
            moves = ", ".join(self.game.action_name(move.action) for move in agent.moves)
            text += f" Agent: {moves}, for {number(agent.reward, signed=True)}."
        return text, "success" if won else "error" if lost else ""

    def _dealer_cards(self, person: Dealt, agent: Dealt | None) -> int:
        """With nobody left to beat, the dealer draws no more."""
        all_bust = all(self.is_bust(side.cards) for side in (person, agent) if side)
        return self.FIRST_CARDS if all_bust else len(person.dealer)

    def _seat(self, player: Part, cards: Sequence[Any], reward: float | None = None) -> Seat:
        label = [(player[0], f"bold {player[1]}"), (f"  {self.total(cards)}", "")]
        if reward is not None:
            label.append((f"  {number(reward, signed=True)}", "bold"))
        return Seat(label, self.faces(cards))

    def _draw(
        self, sheet: Sheet, person: Dealt, agent: Dealt | None, unshown: int, player: Part
    ) -> None:
        done = person.state == END
        dealt = self._dealer_cards(person, agent) - unshown if done else 1
        settled = done and not unshown
        dealer = self._seat(("Dealer", ""), person.dealer[: max(dealt, 1)])
        if dealt < self.FIRST_CARDS > 1:  # the hole card is still face down
            face_up = dealer.cards[0]
            assert face_up is not None
            dealer = Seat([("Dealer", "bold"), (f"  shows {face_up[0]}", "")], [face_up, None])
        seats = [self._seat(player, person.cards, person.reward if settled else None)]
        if agent:
            cards = agent.cards[: len(agent.cards) + min(dealt - 1, 0)]
            seats.append(self._seat(("Agent", "primary"), cards, agent.reward if settled else None))
        draw_table(sheet, sheet.box, dealer, seats)


def _hands(scene: Scene) -> tuple[Dealt, Dealt | None]:
    return cast(Dealt, scene.person.play), cast(Dealt, scene.agent.play) if scene.agent else None
