"""The view of a grid."""

from collections.abc import Sequence

from mcplay.mdp.outcomes import END, Event
from mcplay.tui.pictures.board import Board
from mcplay.tui.pictures.sheet import Box, Part
from mcplay.tui.views.board import ROOM_FOR_VALUES, BoardView
from mcplay.tui.views.plain import MoveKey, Scene
from mcplay.words import number, plural

_KEYS = {"left": ("a", "h"), "up": ("w", "k"), "down": ("s", "j"), "right": ("d", "l")}


class GridView(BoardView):
    def draw_action_values(self, board: Board, square: int, values: Sequence[str]) -> None:
        box, sheet = board.squares[square], board.sheet
        if not values:
            return
        value, middle = (
            dict(zip(self.game.action_names, values, strict=True)),
            (box.height - 1) // 2,
        )
        ink = sheet.inks[box.y][box.x].strip()  # the cursor's and the path's suit their paper
        ink = "background" if "background" in ink else "foreground" if "bold" in ink else "muted"
        sheet.centre(Box(box.x, box.y + middle - 1, box.width, 1), [(value["up"], ink)])
        sheet.centre(Box(box.x, box.y + middle + 1, box.width, 1), [(value["down"], ink)])
        gap = (box.width - ROOM_FOR_VALUES[0]) // 2
        sheet.put(box.x + gap, box.y + middle, value["left"], ink)
        sheet.put(
            box.x + box.width - gap - len(value["right"]), box.y + middle, value["right"], ink
        )

    @property
    def move_keys(self) -> list[MoveKey]:
        keys = []
        for way, (one, other) in _KEYS.items():
            action = self.game.action_names.index(way)
            tip = f"Or {one}, or {other}."
            keys.append(MoveKey(action, f"{way},{one},{other}", self.game.symbol(action), tip))
        return keys

    @property
    def again(self) -> str:
        return "Walk again"

    def round_legend(self, scene: Scene) -> list[Part]:
        panel = self.game.panels[0]
        dangers = [
            key
            for letter, key in (("C", "╱ cliff"), ("H", "○ hole"))
            if letter in "".join(panel.tiles)
        ]
        legend = [("  ".join([*dangers, "× fall  "]), "error")] if dangers else []
        return [*legend, ("↑ wind", "secondary")] if panel.wind else legend

    def news(self, scene: Scene) -> Part:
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
        return slipped + "Walk to the goal.", ""
