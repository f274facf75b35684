"""Which notation each family of games has, and the two small ones: boards and Easy21."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from mcplay.errors import McplayError
from mcplay.games.grid import GridGame
from mcplay.mdp.game import Game
from mcplay.mdp.panels import TILES
from mcplay.mdp.space import Space
from mcplay.storage.tables.blackjack import CardNotation
from mcplay.storage.tables.casino import CasinoNotation
from mcplay.storage.tables.cells import Row, is_counter, is_data, whole
from mcplay.storage.tables.entries import Entry, ReadingLog
from mcplay.storage.tables.notation import Notation, TableKey, index_in


@lru_cache(maxsize=8)  # a notation remembers the labels that it has read
def notation_of(game: Game) -> Notation:
    by_family: dict[str, type[Notation]] = {
        "cards": CardNotation,
        "casino": CasinoNotation,
        "easy21": Easy21Notation,
        "grid": GridNotation,
    }
    return by_family.get(game.family, Notation)(game)


class Easy21Notation(Notation):
    def padded(self, array: np.ndarray) -> np.ndarray:
        """People index by the card and the total themselves, and put either first."""
        if array.shape[:2] in ((21, 10), (22, 11)):
            array = array.swapaxes(0, 1)
        if array.shape[:2] != (11, 22):
            return array
        # No card or total is 0. If anything was written there, the array is counted another way.
        unused = np.concatenate([array[0], array[:, 0]])
        return array[1:, 1:] if len(np.unique(unused)) == 1 else array


class GridNotation(Notation):
    """Squares as a row and a column, and a policy as a board of moves."""

    def __init__(self, game: GridGame) -> None:
        super().__init__(game)
        self.tiles = game.map.rows
        self.height, self.width = game.map.shape

    def state_shapes(self) -> list[tuple[int, ...]]:
        return [*super().state_shapes(), (self.height, self.width)]

    def column_patterns(self) -> dict[str, str]:
        return {"row": r"rows?", "column": r"col(umn)?s?", "x": "x", "y": "y"}

    def key_parts(self, found: Sequence[str]) -> list[str]:
        if {"x", "y"} & set(found) and not {"state", "row"} & set(found):
            raise McplayError("x and y could be either way round. Name the columns row and column")
        return ["row", "column"] if {"row", "column"} <= set(found) else []

    def _parts_in_state(self, parts: list[str], with_action: bool) -> int:
        """`(3, 0)` is a row and a column, unless `with_action` makes it a state and an action."""
        return 2 if len(parts) >= 2 + with_action and whole(parts[1]) is not None else 1

    def _state_in(self, parts: list[str]) -> TableKey | None:
        if len(parts) == 1:
            return super()._state_in(parts)
        state = index_in(Space.of(self.height, self.width), parts)
        return None if state is None else TableKey(state)

    def read_layout(self, rows: list[Row], log: ReadingLog) -> list[Entry] | None:
        rows = [row for row in rows if len(row.filled) > 1 or self.is_value(row.filled[0], log)]
        if not rows:
            return None
        if len(rows) != self.height and is_counter(rows[0].cells[-self.width :]):
            rows = rows[1:]
        if rows and _widest(rows) > self.width and is_counter([row.at(0) for row in rows]):
            if re.search(r"\d[.,]\d", " ".join(rows[0].cells)) and not log.state_values:
                return None  # with labels and decimals, it is the first few rows of a Q-table
            rows = [Row(row.where, row.cells[1:]) for row in rows]
        cells = [cell for row in rows for cell in row.filled]
        moves = [cell for cell in cells if self.is_value(cell, log)]
        if (len(rows), _widest(rows)) == (self.height, self.width) and 2 * len(moves) > len(cells):
            squares = ((row.at(column), row.where) for row in rows for column in range(self.width))
            return [Entry(state, None, *square) for state, square in enumerate(squares)]
        spelled = sum(not is_data(move) for move in moves)
        # Numbers may be a Q-table, and a state with its move is half moves.
        if min(len(rows), _widest(rows)) > 1 and 3 * spelled > 2 * len(cells):
            raise McplayError(
                f"its board is {len(rows)} × {_widest(rows)}, "
                f"and this game's is {self.height} × {self.width}"
            )
        return None

    def policy_rows(self, actions: list[int], labels: list[str]) -> Iterator[Sequence[object]]:
        yield ["row", *range(self.width)]
        for row, tiles in enumerate(self.tiles):
            squares = enumerate(tiles, row * self.width)
            yield [row, *(labels[actions[s]] if t in "S." else TILES[t] for s, t in squares)]


def _widest(rows: list[Row]) -> int:
    return max((len(row.cells) for row in rows), default=0)
