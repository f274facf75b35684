"""The view of Blackjack."""

from collections.abc import Collection, Sequence

from mcplay.games.blackjack.dealing import Card, HandPlay, hand_of
from mcplay.games.blackjack.rules import HIT, STICK, Hand
from mcplay.games.playthrough import Playthrough
from mcplay.games.table import END
from mcplay.tui.pictures.cards import Face, Seat, draw_table
from mcplay.tui.pictures.sheet import Part, Sheet
from mcplay.tui.views.plain import MoveKey, Scene, View
from mcplay.words import number

_PAPERS = {STICK: "on cool", HIT: "on warm"}


class CardsView(View):
    BEAT = 0.4
    HAS_STAGE = True
    COUNTS_WINS = True

    def policy_cell(self, action: int, mark: str, on_path: bool, width: int) -> Part:
        paper = "bold error on chasm" if mark == "*" else _PAPERS[action]
        return self.game.symbol(action) + mark, paper

    def policy_legend(self, path: Collection[int]) -> list[Part]:
        return [("H", _PAPERS[HIT]), ("it ", ""), ("S", _PAPERS[STICK]), ("tick ", "")]

    @property
    def move_keys(self) -> list[MoveKey]:
        return [
            MoveKey(HIT, "h", "h", "Take another card."),
            MoveKey(STICK, "s", "s", "Stop, and let the dealer play."),
        ]

    def left_to_show(self, scene: Scene) -> int:
        person, agent = _hands(scene)
        return _dealer_cards(person, agent) - 1 + (len(agent.cards) - 2 if agent else 0)

    def draw_round(self, sheet: Sheet, scene: Scene) -> None:
        _draw(sheet, *_hands(scene), scene.unshown, ("You", "accent"))

    def draw_episode(self, sheet: Sheet, played: Playthrough) -> None:
        assert isinstance(played, HandPlay)
        _draw(sheet, played, None, 0, ("Agent", "primary"))

    def news(self, scene: Scene) -> Part:
        person, agent = _hands(scene)
        if not scene.person.done:
            return f"You have {_total(person.hand)}. Hit or stick?", ""
        if scene.unshown:
            agents_turn = agent and scene.unshown >= _dealer_cards(person, agent)
            return "The agent plays…" if agents_turn else "The dealer plays…", "muted"
        won, lost, size = person.reward > 0, person.reward < 0, number(abs(person.reward))
        text = f"You win {size}." if won else f"You lose {size}." if lost else "A draw."
        if agent:
            moves = ", ".join(self.game.action_name(move.action) for move in agent.moves)
            text += f" Agent: {moves}, for {number(agent.reward, signed=True)}."
        return text, "success" if won else "error" if lost else ""


def _hands(scene: Scene) -> tuple[HandPlay, HandPlay | None]:
    person, agent = scene.person.play, scene.agent.play if scene.agent else None
    assert isinstance(person, HandPlay) and isinstance(agent, HandPlay | None)
    return person, agent


def _total(hand: Hand) -> str:
    if hand.bust or hand.natural:
        return f"{hand.total}, {'bust' if hand.bust else 'a natural'}"
    return f"{'soft' if hand.soft else 'hard'} {hand.total}"


def _seat(
    name: str, ink: str, cards: Sequence[Card], hidden: bool = False, reward: float | None = None
) -> Seat:
    worth = f"shows {cards[0].rank}" if hidden else _total(hand_of(cards))
    label = [(name, f"bold {ink}"), (f"  {worth}", "")]
    if reward is not None:
        label.append((f"  {number(reward, signed=True)}", "bold"))
    faces: list[Face] = [cards[0], None] if hidden else list(cards)
    return Seat(label, faces)


def _dealer_cards(person: HandPlay, agent: HandPlay | None) -> int:
    """With nobody left to beat, the dealer only turns the hole card over."""
    all_bust = person.hand.bust and (agent is None or agent.hand.bust)
    return 2 if all_bust else len(person.deal.dealer)


def _draw(
    sheet: Sheet, person: HandPlay, agent: HandPlay | None, unshown: int, player: Part
) -> None:
    done = person.state == END
    dealt = _dealer_cards(person, agent) - unshown if done else 1
    settled = done and not unshown
    dealer = _seat("Dealer", "", person.deal.dealer[: max(dealt, 1)], dealt < 2)
    seats = [_seat(*player, person.cards, reward=person.reward if settled else None)]
    if agent:
        cards = agent.cards[: len(agent.cards) + min(dealt - 1, 0)]
        seats.append(_seat("Agent", "primary", cards, reward=agent.reward if settled else None))
    draw_table(sheet, sheet.box, dealer, seats)
