"""The view of a grid."""

from collections.abc import Collection

from mcplay.games.playthrough import Playthrough
from mcplay.games.table import END, Event
from mcplay.tui.pictures.board import Walker, draw_board, draw_walkers, walker_legend
from mcplay.tui.pictures.sheet import Box, Part, Sheet
from mcplay.tui.views.plain import MoveKey, Scene, View
from mcplay.words import number, plural

_ON_PATH = dict(zip("↑→↓←", "▲▶▼◀", strict=True))
_KEYS = {"left": ("a", "h"), "up": ("w", "k"), "down": ("s", "j"), "right": ("d", "l")}
_MOST_STEPS_SHOWN = 30


class GridView(View):
    HAS_STAGE = True
    FITS_IN_A_LANE = True
    UNVISITED = ("·", "faint")

    @property
    def _tiles(self) -> tuple[str, ...]:
        return self.game.panels[0].tiles

    def place_cells(self, sheet: Sheet, box: Box) -> dict[int, Box]:
        squares = draw_board(sheet, box, self._tiles, bare=True)
        return {square: squares[square] for square in self.game.live.tolist()}

    def policy_cell(self, action: int, mark: str, on_path: bool, width: int) -> Part:
        arrow = self.game.symbol(action)
        if on_path:
            return _ON_PATH[arrow] + mark, "bold on cool"
        return arrow + mark, "error" if mark == "*" and width > 1 else ""

    def policy_legend(self, path: Collection[int]) -> list[Part]:
        return [("▶", "bold on cool"), (" path ", "muted")] if path else []

    @property
    def move_keys(self) -> list[MoveKey]:
        return [
            MoveKey(
                action, f"{way},{one},{other}", self.game.symbol(action), f"Or {one}, or {other}."
            )
            for way, (one, other) in _KEYS.items()
            for action in [self.game.action_names.index(way)]
        ]

    @property
    def again(self) -> str:
        return "Walk again"

    def left_to_show(self, scene: Scene) -> int:
        ahead = len(scene.agent.decisions) - len(scene.person.decisions) if scene.agent else 0
        return min(max(ahead, 0), _MOST_STEPS_SHOWN)

    def draw_round(self, sheet: Sheet, scene: Scene) -> None:
        person = scene.person.play
        walkers = [Walker.person(person.first_observation, person.moves)]
        if scene.agent:
            agent = scene.agent.play
            shown = agent.moves[: len(agent.moves) - scene.unshown]
            walkers.append(Walker.agent(agent.first_observation, shown))
        squares = draw_board(sheet, sheet.box._replace(height=sheet.height - 2), self._tiles)
        draw_walkers(sheet, squares, walkers)
        below = squares[-1].y + squares[-1].height + 1
        sheet.centre(Box(0, below, sheet.width, 1), walker_legend(walkers, self._tiles))
        if not scene.person.done:
            self._walk_on_a_click(sheet, squares, squares[person.observation])

    def draw_episode(self, sheet: Sheet, played: Playthrough) -> None:
        walker = Walker.agent(played.first_observation, played.moves)
        draw_walkers(sheet, draw_board(sheet, sheet.box, self._tiles), [walker])

    def news(self, scene: Scene) -> Part:
        person, agent = scene.person, scene.agent
        last = person.play.moves[-1] if person.play.moves else None
        lost = " The agent is lost." if agent and agent.lost and not scene.unshown else ""
        steps, score = plural(len(person.decisions), "step"), number(person.reward)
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

    def _walk_on_a_click(self, sheet: Sheet, squares: list[Box], here: Box) -> None:
        for square in squares:
            across, down = (square.x - here.x) // here.width, (square.y - here.y) // here.height
            if across or down:
                sideways, upright = "right" if across > 0 else "left", "down" if down > 0 else "up"
                way = sideways if abs(across) > abs(down) else upright
                sheet.targets.append((square, f"move({self.game.action_names.index(way)})"))
