"""What the views of games on a board share."""

from collections.abc import Sequence

import numpy as np

from mcplay.mdp.episode import Playthrough
from mcplay.mdp.outcomes import END
from mcplay.mdp.panels import Panel, Slices
from mcplay.reports.grid import Mark
from mcplay.tui.pictures.board import Board, board_on
from mcplay.tui.pictures.sheet import Box, Inked, Sheet
from mcplay.tui.pictures.walkers import (
    AGENT,
    PERSON,
    Look,
    Piece,
    Stride,
    draw_walkers,
    walker_legend,
)
from mcplay.tui.views.plain import (
    CURSOR,
    MARK_INKS,
    ROWS_ABOVE_A_CHART,
    UNSEEN,
    CellStyle,
    Looking,
    Scene,
    View,
    write_cell,
)

ON_PATH = dict(zip("↑→↓←", "▲▶▼◀", strict=True))
_STEPS = {"↑": (-1, 0), "→": (0, 1), "↓": (1, 0), "←": (0, -1)}  # rows and columns
_MOST_STEPS_SHOWN = 30
_TRAIL = 300  # steps


class BoardView(View):
    HAS_STAGE = True
    HAS_BOARD = True

    @property
    def is_tall(self) -> bool:
        rows, columns = self.game.panels[0].cells.shape
        return rows > ROWS_ABOVE_A_CHART and columns <= 2 * rows

    def square(self, observation: int) -> int:
        panels = self.game.panels
        return int(panels.locate(observation)[1]) if isinstance(panels, Slices) else observation

    def panel_at(self, observation: int) -> Panel:
        return self.panels_shown(Looking(observation))[0]

    def cells_shown(self, style: CellStyle, looking: Looking) -> np.ndarray:
        """(squares,) the observation that each square shows, or -1."""
        return self.panels_shown(looking)[0].cells.ravel()

    def draw_cells(self, sheet: Sheet, box: Box, style: CellStyle, looking: Looking) -> int:
        panel, cells = self.panels_shown(looking)[0], self.cells_shown(style, looking)
        live = np.isin(cells, self.game.live).tolist()
        focus = self._focus(cells, looking)
        with board_on(sheet, box, panel, focus, labels=False, numbers=looking.numbered) as board:
            self.draw_paths(board, style.paths)
            for square, observation in enumerate(cells.tolist()):
                if live[square] and square in board.squares:
                    self._draw_cell(board, square, observation, style, looking.cursor)
            if looking.walker and (looking.slice, looking.cursor) == (None, None):
                self._draw_agent(board, looking.walker)
        return board.size[0]

    def draw_paths(self, board: Board, paths: Sequence[Sequence[int]]) -> None:
        """Where the cells themselves do not show them."""

    def write_square(
        self, sheet: Sheet, box: Box, cell: Inked, style: CellStyle, observation: int
    ) -> None:
        write_cell(sheet, box, *cell, style.figure(observation))

    def policy_cell(self, action: int, mark: Mark, on_path: bool) -> Inked:
        symbol = self.game.symbol(action)
        if on_path:
            return f"{ON_PATH.get(symbol, symbol)}{mark:1}", "bold on cool"
        return f"{symbol}{mark:1}", MARK_INKS.get(mark, "")

    def policy_legend(self, has_paths: bool) -> list[Inked]:
        return [("▶", "bold on cool"), (" path ", "muted")] if has_paths else []

    def left_to_show(self, scene: Scene) -> int:
        ahead = len(scene.agent.decisions) - len(scene.person.decisions) if scene.agent else 0
        return min(max(ahead, 0), _MOST_STEPS_SHOWN)

    def draw_round(self, sheet: Sheet, scene: Scene) -> None:
        self.draw_players(sheet, sheet.box._replace(height=sheet.height - 1), scene)
        legend = walker_legend(self.walkers(scene)) + self.round_legend(scene)
        sheet.centre(Box(0, sheet.height - 1, sheet.width, 1), legend)

    def draw_players(self, sheet: Sheet, box: Box, scene: Scene) -> None:
        walkers, panel = self.walkers(scene), self.panel_at(scene.person.play.last_observation)
        with board_on(sheet, box, panel, walkers[0].square) as board:
            draw_walkers(board, walkers)
            if not scene.person.done:
                self.offer_moves(board, scene.person.play)

    def offer_moves(self, board: Board, played: Playthrough) -> None:
        """A click on a square beside the walker steps that way. No other plainly means a move."""
        rows, columns = board.panel.cells.shape
        row, column = divmod(self.square(played.observation), columns)
        for action in range(self.game.actions.size):
            if step := _STEPS.get(self.game.symbol(action)):
                to_row, to_column = row + step[0], column + step[1]
                if 0 <= to_row < rows and 0 <= to_column < columns:
                    board.link(to_row * columns + to_column, f"move({action})")

    def round_legend(self, scene: Scene) -> list[Inked]:
        return []

    def draw_episode(self, sheet: Sheet, played: Playthrough) -> None:
        walker = self.walker(AGENT, played)
        with board_on(sheet, sheet.box, self.panel_at(played.last_observation), walker.square) as b:
            draw_walkers(b, [walker])

    def walkers(self, scene: Scene) -> list[Piece]:
        person = self.walker(PERSON, scene.person.play)
        if scene.agent is None:
            return [person]
        return [person, self.walker(AGENT, scene.agent.play, scene.unshown)]

    def walker(self, look: Look, played: Playthrough, unshown: int = 0) -> Piece:
        moves = played.moves[: len(played.moves) - unshown][-_TRAIL:]
        if not moves:
            return Piece(look, self.square(played.first_observation))
        last = moves[-1]
        square = last.place if last.following == END else self.square(last.following)
        strides = [Stride(self.square(move.observation), move.place, move.event) for move in moves]
        return Piece(look, square, strides)

    def _focus(self, cells: np.ndarray, looking: Looking) -> int | None:
        """With a cursor or a chosen slice, a person wants to read the cells."""
        if looking.cursor is not None:
            return self.square(looking.cursor)
        if looking.slice is None:
            return None
        live = np.flatnonzero(np.isin(cells, self.game.live))
        return int(live[len(live) // 2]) if len(live) else 0

    def _draw_cell(
        self, board: Board, square: int, observation: int, style: CellStyle, cursor: int | None
    ) -> None:
        text, ink = style.cell(observation, board.size[0])
        if observation == cursor:
            ink = CURSOR
        elif (text, ink) == UNSEEN:
            ink = "faint"
        if style.figure(observation):
            board.put(square, "", ink)
            self.write_square(board.sheet, board.squares[square], (text, ink), style, observation)
        else:
            board.put(square, text, ink)
        board.link(square, f"select({observation})")

    def _draw_agent(self, board: Board, played: Playthrough) -> None:
        """Beside the cell's own sign, where there is room for both."""
        box = board.squares[self.walker(AGENT, played).square]
        width = box.width if box.width < 4 else 2 if box.width > 6 else 1
        board.sheet.put(box.x, box.y, AGENT.sign.ljust(width), "bold background on accent")
