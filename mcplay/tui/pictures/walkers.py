"""Players on a board, and their trails."""

from collections.abc import Sequence
from typing import NamedTuple

from mcplay.mdp.outcomes import Event
from mcplay.tui.pictures.board import Board
from mcplay.tui.pictures.sheet import Box, Inked


class Stride(NamedTuple):
    """A move, in squares."""

    start: int
    end: int  # before any return to a start
    event: Event


class Look(NamedTuple):
    sign: str
    name: str
    ink: str
    trail: str  # its marks for a step up, right, down and left


PERSON = Look("●", "you", "accent", "↑→↓←")
AGENT = Look("◆", "agent", "primary", "△▷▽◁")


class Piece(NamedTuple):
    look: Look
    square: int
    strides: Sequence[Stride] = ()
    load: str = ""  # a sign for what it carries

    @property
    def is_in_a_hole(self) -> bool:
        """From a cliff it would have gone back to a start."""
        last = self.strides[-1] if self.strides else None
        return last is not None and Event.FELL in last.event and last.end == self.square


def draw_walkers(board: Board, walkers: Sequence[Piece]) -> None:
    """Each walker has its own lane within a square, so that two never hide each other."""
    sheet, columns = board.sheet, len(board.panel.columns)

    def lane(square: int, number: int) -> Box:
        box = board.squares.get(square, Box(-99, -99, 1, 1))
        if box.height >= len(walkers):
            height = box.height // len(walkers)
            return box._replace(y=box.y + number * height, height=height)
        width = max(box.width // len(walkers), 1)
        return box._replace(x=box.x + min(number * width, box.width - 1), width=width)

    for number, (look, _, strides, _) in enumerate(walkers):
        for stride in strides:
            (row, column), (to_row, to_column) = (divmod(s, columns) for s in stride[:2])
            if stride.start != stride.end:
                way = (to_row < row, to_column > column, to_row > row, True).index(True)
                sheet.centre(lane(stride.start, number), [(look.trail[way], look.ink)])
            if stride.event & (Event.FELL | Event.CRASHED):
                ink = "bold background on error" if stride is strides[-1] else f"bold {look.ink}"
                place = lane(stride.end, number)
                sheet.centre(place, [(" × " if place.width > 2 else "×", ink)])
    for number, walker in enumerate(walkers):
        place, (sign, name, ink, _) = lane(walker.square, number), walker.look
        if walker.is_in_a_hole:
            labels, ink = [f"× {name} fell", f"× {name}", "×"], "error"
        else:
            labels = [
                f"{sign} {name} {walker.load}".strip(),
                sign + walker.load,
                walker.load or sign,
            ]
        label = next((text for text in labels if len(text) < place.width), labels[-1])
        sheet.fill(place, f"on {ink}")
        sheet.centre(place, [(label, "bold background")])


def walker_legend(walkers: Sequence[Piece]) -> list[Inked]:
    return [(f"{look.sign} {look.name}  ", look.ink) for look, *_ in walkers]
