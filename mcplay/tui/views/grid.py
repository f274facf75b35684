"""The view of a grid."""

from mcplay.games.grid import GridGame
from mcplay.mdp.outcomes import END, Event
from mcplay.tui.pictures.sheet import Box, Inked, Sheet
from mcplay.tui.views.board import BoardView
from mcplay.tui.views.plain import CellStyle, MoveKey, Scene, quiet
from mcplay.words import number, plural

_COMPASS = Box(0, 0, 12, 3)  # four figures around an arrow, and a gap before the next
_WAYS = ("left", "up", "down", "right")  # also the names of their keys


class GridView(BoardView):
    game: GridGame

    def write_square(
        self, sheet: Sheet, box: Box, cell: Inked, style: CellStyle, observation: int
    ) -> None:
        """A large square has each move's Q on that side of its arrow, and its mark in a corner."""
        if box.width < _COMPASS.width or box.height < _COMPASS.height:
            return super().write_square(sheet, box, cell, style, observation)
        q = dict(zip(self.game.action_names, style.action_values(observation), strict=True))
        arrow, mark, ink = cell[0][0], cell[0][1:], cell[1].partition("on ")[0]
        figures = quiet(ink)
        rows = [
            [(f"{q['up']:^8}", figures), (mark, ink)],
            [(f"{q['left']:>4} ", figures), (arrow, ink), (f" {q['right']:<4}", figures)],
            [(f"{q['down']:^8}", figures)],
        ]
        x, y = box.x + (box.width - _COMPASS.width + 1) // 2, box.y + (box.height - 3) // 2
        for down, (indent, row) in enumerate(zip((2, 0, 2), rows, strict=True)):
            sheet.line(x + indent, y + down, row)

    @property
    def move_keys(self) -> list[MoveKey]:
        actions = {way: self.game.action_names.index(way) for way in _WAYS}
        return [MoveKey(a, way, self.game.symbol(a), "") for way, a in actions.items()]

    @property
    def again(self) -> str:
        return "Walk again"

    def round_legend(self, scene: Scene) -> list[Inked]:
        panel = self.game.panels[0]
        dangers = [
            key
            for letter, key in (("C", "╱ cliff"), ("H", "○ hole"))
            if letter in "".join(panel.tiles)
        ]
        legend = [("  ".join([*dangers, "× fall  "]), "error")] if dangers else []
        if self.game.map.slip:
            legend.append(("slippery  ", "accent"))
        return [*legend, ("↑ wind", "secondary")] if panel.wind else legend

    def news(self, scene: Scene) -> Inked:
        person, agent = scene.person, scene.agent
        last = person.play.moves[-1] if person.play.moves else None
        lost = " The agent is lost." if agent and agent.lost and not scene.unshown else ""
        steps, score = plural(len(person.decisions), "step"), number(person.reward)
        if person.out_of_time:
            return super().news(scene)
        if last and Event.ARRIVED in last.event:
            return f"Home in {steps}: {score}.{lost}", "success"
        if last and Event.FELL in last.event:
            fell = "You slipped and fell" if Event.SLIPPED in last.event else "You fell"
            if last.following == END:
                return f"{fell} into a hole, after {steps}: {score}.{lost}", "error"
            return f"{fell}! {number(last.reward)}, and back to the start.", "error"
        slipped = "You slipped. " if last and Event.SLIPPED in last.event else ""
        its = agent.play.moves[-1].event if agent and agent.play.moves else Event.NOTHING
        if lost or Event.ARRIVED in its:
            return slipped + (lost.strip() or "The agent is home.") + " Walk on.", ""
        if Event.FELL in its:
            return slipped + "The agent fell!", ""
        if last is None and (slip := self.game.map.slip):
            return f"It is slippery: {slip:.0%} of steps go sideways.", "accent"
        return slipped + "Walk to the goal.", ""
