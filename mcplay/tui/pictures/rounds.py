"""A round as the person may see it, in a picture and a sentence.

`unshown` counts the last cards or steps, which are played already but have not appeared yet.
"""

from typing import TYPE_CHECKING, Any

from mcplay.tui.pictures.board import Walker, draw_board, draw_walkers, walker_legend
from mcplay.tui.pictures.cards import Face, Seat, draw_table, total
from mcplay.tui.pictures.sheet import Box, Part, Sheet
from mcplay.words import number, plural

if TYPE_CHECKING:
    from mcplay.match.cards import CardRound
    from mcplay.match.walk import Walk

AnyRound = Any  # a CardRound or a Walk; both sides of a match are of one kind
_MOST_STEPS_SHOWN = 30


def left_to_show(person: AnyRound, agent: AnyRound) -> int:
    """What happens after the person's last move."""
    if person.game.board:
        ahead = len(agent.strides) - len(person.strides) if agent else 0
        return min(max(ahead, 0), _MOST_STEPS_SHOWN)
    return _dealer_cards(person, agent) - 1 + (len(agent.cards) - 2 if agent else 0)


def draw_waiting(sheet: Sheet, with_cards: bool) -> None:
    if with_cards:
        dealer, you = (Seat([(name, "bold")], [None, None]) for name in ("Dealer", "You"))
        draw_table(sheet, sheet.box, dealer, [you])
    else:
        draw_board(sheet, sheet.box, ["F" * 12] * 4)


def draw_round(sheet: Sheet, box: Box, person: AnyRound, agent: AnyRound, unshown: int) -> None:
    if person.game.board:
        _draw_walks(sheet, box, person, agent, unshown)
    else:
        _draw_cards(sheet, box, person, agent, unshown)


def draw_solo_hand(sheet: Sheet, hand: "CardRound") -> None:
    """An agent's hand, with no person at the table."""
    _draw_cards(sheet, sheet.box, hand, None, 0, ("Agent", "primary"))


def news(person: AnyRound, agent: AnyRound, unshown: int) -> Part:
    if person.game.board:
        return _walk_news(person, agent, unshown)
    if not person.done:
        return f"You have {total(person.hand)}. Hit or stick?", ""
    if unshown:
        agents_turn = agent and unshown >= _dealer_cards(person, agent)
        return "The agent plays…" if agents_turn else "The dealer plays…", "muted"
    won, lost, size = person.reward > 0, person.reward < 0, number(abs(person.reward))
    text = f"You win {size}." if won else f"You lose {size}." if lost else "A draw."
    if agent:
        moves = ", ".join(agent.game.action_name(move.action) for move in agent.decisions)
        text += f" Agent: {moves}, for {number(agent.reward, signed=True)}."
    return text, "success" if won else "error" if lost else ""


def hand_seat(name: str, ink: str, cards: Any, hidden: bool = False, reward: Any = None) -> Seat:
    from mcplay.match.cards import hand_of

    worth = f"shows {cards[0].rank}" if hidden else total(hand_of(cards))
    label = [(name, f"bold {ink}"), (f"  {worth}", "")]
    if reward is not None:
        label.append((f"  {number(reward, signed=True)}", "bold"))
    faces: list[Face] = [cards[0], None] if hidden else list(cards)
    return Seat(label, faces)


def _dealer_cards(person: "CardRound", agent: "CardRound | None") -> int:
    """With nobody left to beat, the dealer only turns the hole card over."""
    all_bust = person.hand.bust and (agent is None or agent.hand.bust)
    return 2 if all_bust else len(person.deal.dealer)


def _draw_cards(
    sheet: Sheet,
    box: Box,
    person: "CardRound",
    agent: "CardRound | None",
    unshown: int,
    player: Part = ("You", "accent"),
) -> None:
    dealt = _dealer_cards(person, agent) - unshown if person.done else 1
    settled = person.done and not unshown
    dealer = hand_seat("Dealer", "", person.deal.dealer[: max(dealt, 1)], dealt < 2)
    seats = [hand_seat(*player, person.cards, reward=person.reward if settled else None)]
    if agent:
        cards = agent.cards[: len(agent.cards) + min(dealt - 1, 0)]
        seats.append(hand_seat("Agent", "primary", cards, reward=agent.reward if settled else None))
    draw_table(sheet, box, dealer, seats)


def _draw_walks(sheet: Sheet, box: Box, person: "Walk", agent: "Walk | None", unshown: int) -> None:
    walkers = [Walker.person(person.first_square, person.strides)]
    if agent:
        strides = agent.strides[: len(agent.strides) - unshown]
        walkers.append(Walker.agent(agent.first_square, strides))
    squares = draw_board(sheet, box._replace(height=box.height - 2), person.game.board)
    draw_walkers(sheet, squares, walkers)
    below = squares[-1].y + squares[-1].height + 1
    sheet.centre(Box(box.x, below, box.width, 1), walker_legend(walkers))
    if not person.done:
        here = squares[person.observation]
        for square in squares:
            across, down = (square.x - here.x) // here.width, (square.y - here.y) // here.height
            if across or down:
                sideways, upright = "right" if across > 0 else "left", "down" if down > 0 else "up"
                way = sideways if abs(across) > abs(down) else upright
                sheet.targets.append((square, f"walk('{way}')"))


def _walk_news(person: "Walk", agent: "Walk | None", unshown: int) -> Part:
    last = person.strides[-1] if person.strides else None
    lost = " The agent is lost." if agent and agent.lost and not unshown else ""
    if person.done:
        steps = plural(len(person.strides), "step")
        return f"Home in {steps}: {number(person.reward)}.{lost}", "success"
    if last and last.fell_at is not None:
        return f"You {'slipped and ' * last.slipped}fell! -100, and back to the start.", "error"
    slipped = "You slipped. " if last and last.slipped else ""
    if lost or (agent and agent.done):
        return slipped + (lost.strip() or "The agent is home.") + " Walk on.", ""
    if agent and agent.strides and agent.strides[-1].fell_at is not None:
        return slipped + "The agent fell!", ""
    return slipped + "Walk to the goal. Each step costs 1.", ""
