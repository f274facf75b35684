"""What Home shows of a game once it has been made: its board and its size, or its fault."""

import contextlib
from dataclasses import dataclass
from typing import Any

from mcplay.catalog import get_game, record_key
from mcplay.errors import McplayError, named
from mcplay.games.maps import map_files
from mcplay.mdp.panels import Panel
from mcplay.paths import map_file
from mcplay.tui.pictures.board import board_on
from mcplay.tui.pictures.sheet import Box, Sheet
from mcplay.tui.pictures.thumbnail import draw_thumbnail
from mcplay.words import plural


@dataclass(frozen=True)
class Preview:
    """It holds no outcome table, so that many can be kept."""

    board: Panel | None = None
    size: str = ""
    fault: str = ""
    record_key: str = ""
    episode_noun: str = "episode"
    has_map: bool = True  # one that can be drawn on

    @classmethod
    def of(cls, source: str, options: dict[str, Any]) -> "Preview":
        try:
            game = get_game(source, **options)
        except Exception as error:  # one game that cannot be made must not take Home with it
            return cls._of_faulty(source, named(error))
        board = game.panels[0] if game.panels and game.panels[0].tiles else None
        size = f"{plural(len(game.live), 'state')}, {plural(game.actions.size, 'action')}"
        has_map = map_files.map_of(game) is not None
        return cls(board, size, "", record_key(game), game.episode_noun, has_map)

    @classmethod
    def _of_faulty(cls, source: str, fault: str) -> "Preview":
        board = None
        if file := map_file(source):
            fault = fault.removeprefix(f"Cannot use the map {file}. ")
            with contextlib.suppress(McplayError):
                board = Panel.board(map_files.read(file).rows)
        return cls(board, fault=fault)

    def draw(self, sheet: Sheet, box: Box) -> None:
        if self.board is None:
            return
        rows, columns = self.board.cells.shape
        if rows + bool(self.board.wind) <= box.height and 2 * columns <= box.width:
            with board_on(sheet, box, self.board, labels=False) as board:
                for square, tile in enumerate("".join(self.board.tiles)):
                    if tile == "S":
                        board.put(square, "S", "bold accent")
        else:
            draw_thumbnail(sheet, box, self.board.tiles)
