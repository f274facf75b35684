"""The view of a racetrack."""

import itertools
from collections.abc import Sequence

import numpy as np

from mcplay.games.racetrack import CHANGES, SPEEDS
from mcplay.match.round import Round
from mcplay.mdp.episode import Playthrough, Step
from mcplay.mdp.outcomes import Event
from mcplay.mdp.panels import Slices
from mcplay.reports.grid import Mark
from mcplay.tui.pictures.board import Board, board_on
from mcplay.tui.pictures.sheet import Box, Inked, Sheet
from mcplay.tui.pictures.walkers import Look, Piece, draw_walkers
from mcplay.tui.views.board import BoardView
from mcplay.tui.views.plain import CellStyle, Looking, MoveKey, Scene
from mcplay.words import number, plural

# An action's digit is where it lies on a number pad. Four of them are also the arrows.
_ARROWS = {1: "down", 3: "left", 5: "right", 7: "up"}
_UP, _RIGHT = ("slower up", "", "faster up"), ("slower right", "", "faster right")


class RacetrackView(BoardView):
    def slice_shown(self, looking: Looking) -> int | None:
        return super().slice_shown(looking._replace(walker=None))

    def slice_title(self, looking: Looking) -> str:
        return "all speeds" if _all_speeds(looking) else super().slice_title(looking)

    def cells_shown(self, style: CellStyle, looking: Looking) -> np.ndarray:
        """Over all speeds, a policy is its paths, and any other figure the usual speed's."""
        panels = self.game.panels
        assert isinstance(panels, Slices)
        if not _all_speeds(looking):
            return super().cells_shown(style, looking)
        cells = panels.cells.reshape(len(panels), -1)
        if style.paths or looking.visits is None:
            return np.full(cells.shape[1], -1)
        return cells[looking.visits[cells].argmax(axis=0), np.arange(cells.shape[1])]

    def draw_paths(self, board: Board, paths: Sequence[Sequence[int]]) -> None:
        """A line for each lap, with a dot wherever a step ends."""
        columns, tiles = len(board.panel.columns), "".join(board.panel.tiles)
        for start, end in {step for path in paths for step in itertools.pairwise(path)}:
            ends = np.array([divmod(start, columns), divmod(end, columns)])
            for row, column in (
                np.linspace(ends[0], ends[1], 2 * SPEEDS).round().astype(int).tolist()
            ):
                if tiles[row * columns + column] == ".":
                    board.put(row * columns + column, "", "on cool")
        for square in {square for path in paths for square in path[1:] if tiles[square] != "G"}:
            crashed = tiles[square] == "#"
            board.put(square, "×" if crashed else "•", "bold error" if crashed else "primary")

    def policy_cell(self, action: int, mark: Mark, on_path: bool) -> Inked:
        return super().policy_cell(action, mark, on_path=False)

    def policy_legend(self, has_paths: bool) -> list[Inked]:
        return [("•", "primary on cool"), (" laps ", "muted")]

    @property
    def move_keys(self) -> list[MoveKey]:
        keys = []
        for action in (6, 7, 8, 3, 4, 5, 0, 1, 2):
            up, right = CHANGES[action]
            tip = ", ".join(filter(None, (_UP[up + 1], _RIGHT[right + 1]))) or "keep the speed"
            digit = str(action + 1)
            both = ",".join(filter(None, (digit, _ARROWS.get(action))))
            keys.append(MoveKey(action, both, digit, f"{tip.capitalize()}."))
        return keys

    def hint(self, played: Round) -> str:
        """Of moves that are as good, the gentlest, whose digit is the one on the square."""
        optimal = np.flatnonzero(played.solution.state_gaps[played.state] == 0).tolist()
        best = min(optimal, key=lambda action: np.abs(CHANGES[action]).sum())
        return f"Press {best + 1}. {played.hint()}"

    def move_label(self, action: int, scene: Scene) -> str:
        played = scene.person.play
        crashes = not scene.person.done and Event.CRASHED in played.aim(action).event
        return "×" if crashes else self.game.symbol(action)

    def walker(self, look: Look, played: Playthrough, unshown: int = 0) -> Piece:
        return super().walker(look._replace(trail="••••"), played, unshown)

    def draw_players(self, sheet: Sheet, box: Box, scene: Scene) -> None:
        """If only the road ahead fits, a small map of the whole track goes beside it."""
        panel = self.game.panels[0]
        rows, columns = panel.cells.shape
        if rows > box.height and box.width > 3 * columns:
            side = Box(box.x + box.width - columns - 1, box.y, columns, box.height)
            with board_on(sheet, side, panel) as whole:
                draw_walkers(whole, self.walkers(scene))
            box = box._replace(width=box.width - columns - 2)
        super().draw_players(sheet, box, scene)

    def offer_moves(self, board: Board, played: Playthrough) -> None:
        """Each action's digit, on the square where it would take the car."""
        car = self.square(played.observation)
        for action in sorted(range(len(CHANGES)), key=lambda a: -np.abs(CHANGES[a]).sum()):
            move = played.aim(action)
            if move.place != car:
                board.put(move.place, *_landing(move))
                board.link(move.place, f"move({action})")

    def round_legend(self, scene: Scene) -> list[Inked]:
        up, right = divmod(scene.person.play.last_observation % SPEEDS**2, SPEEDS)
        return [(f"speed ↑{up} →{right}  ", "bold"), ("× crash", "error")]

    def news(self, scene: Scene) -> Inked:
        person = scene.person
        event = person.play.moves[-1].event if person.play.moves else Event.NOTHING
        if Event.ARRIVED in event:
            steps = plural(len(person.decisions), "step")
            return f"Over the line in {steps}: {number(person.reward)}.", "success"
        if Event.CRASHED in event:
            how = "skidded and crashed" if Event.SLIPPED in event else "crashed"
            return f"You {how}! Back to the start line.", "error"
        if Event.SLIPPED in event:
            return "You skidded: your speed did not change.", "accent"
        return "Press the number of the square to drive to.", ""


def _all_speeds(looking: Looking) -> bool:
    return looking.slice is None and looking.cursor is None


def _landing(move: Step) -> Inked:
    digit = move.action + 1
    if Event.CRASHED in move.event:
        return f"{digit}×", "bold background on error"
    if Event.ARRIVED in move.event:
        return f"{digit}✓", "bold background on success"
    return f"{digit} ", "bold on cool"
