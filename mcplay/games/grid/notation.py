"""Squares as a row and a column, and a policy as a board of moves."""

import re
from collections.abc import Callable, Iterator, Sequence

from mcplay.errors import McplayError
from mcplay.games.cells import Entry, ReadingLog, Row, is_counter, is_data, whole
from mcplay.games.notation import GameFacts, Key, Notation, index_in
from mcplay.games.panels import TILES
from mcplay.games.space import Space


class GridNotation(Notation):
    def __init__(self, game: GameFacts, tiles: tuple[str, ...]) -> None:
        super().__init__(game)
        self.tiles, self.height, self.width = tiles, len(tiles), len(tiles[0])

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

    def _state_in(self, parts: list[str]) -> Key | None:
        if len(parts) == 1:
            return super()._state_in(parts)
        state = index_in(Space.of(self.height, self.width), parts)
        return None if state is None else Key(state)

    def read_layout(
        self, rows: list[Row], log: ReadingLog, is_entry: Callable[[str], bool]
    ) -> list[Entry] | None:
        rows = [row for row in rows if len(row.filled) > 1 or is_entry(row.filled[0])]
        if not rows:
            return None
        if len(rows) != self.height and is_counter(rows[0].cells[-self.width :]):
            rows = rows[1:]
        if rows and _widest(rows) > self.width and is_counter([row.at(0) for row in rows]):
            if re.search(r"\d[.,]\d", " ".join(rows[0].cells)) and not is_entry("0.5"):
                return None  # with labels and decimals, it is the first few rows of a Q-table
            rows = [Row(row.where, row.cells[1:]) for row in rows]
        cells = [cell for row in rows for cell in row.filled]
        moves = [cell for cell in cells if is_entry(cell)]
        if (len(rows), _widest(rows)) == (self.height, self.width) and 2 * len(moves) > len(cells):
            squares = ((row.at(column), row.where) for row in rows for column in range(self.width))
            return [Entry(state, *square) for state, square in enumerate(squares)]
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
