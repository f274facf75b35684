"""How a game's observations are arranged when a table of them is shown."""

from dataclasses import dataclass

import numpy as np

from mcplay.games.game import ARROWS, Game
from mcplay.games.table import END

DEALER_CARDS = ("A", *map(str, range(2, 11)))
TILES = {"C": "cliff", "H": "hole", "G": "goal", "S": "start"}


@dataclass(frozen=True)
class Panel:
    title: str
    rows: tuple[str, ...]
    columns: tuple[str, ...]
    cells: np.ndarray  # (rows, columns) of observations' numbers


def panels(game: Game) -> list[Panel]:
    """Blackjack's hard and soft tables, or the board. Other games have no natural picture."""
    numbers = np.arange(game.observations.size)
    if game.rules:
        by_hand = numbers.reshape(game.observations.shape)
        return [
            Panel(title, tuple(map(str, totals)), DEALER_CARDS, by_hand[list(totals), 1:, soft])
            for title, totals, soft in (
                ("hard, low", range(11, 3, -1), 0),
                ("hard", range(21, 11, -1), 0),
                ("soft", range(21, 11, -1), 1),
            )
        ]
    if game.board:
        cells = numbers.reshape(len(game.board), -1)
        rows, columns = (tuple(map(str, range(count))) for count in cells.shape)
        return [Panel("", rows, columns, cells)]
    return []


def symbol(game: Game, action: int) -> str:
    """An action in one character, for a game that has panels."""
    name = game.action_name(action)
    return ARROWS.get(name, name[0].upper())


def tile(game: Game, observation: int) -> str:
    """The board's letter there: S, G, C, H or F."""
    row, column = divmod(observation, len(game.board[0]))
    return game.board[row][column]


def aim(game: Game, observation: int, action: int) -> int:
    """The square that a move heads for, which at an edge is the one it starts from."""
    rows, columns = len(game.board), len(game.board[0])
    row, column = divmod(observation, columns)
    name = game.action_name(action)
    row = min(max(row + (name == "down") - (name == "up"), 0), rows - 1)
    column = min(max(column + (name == "right") - (name == "left"), 0), columns - 1)
    return row * columns + column


def greedy_path(game: Game, actions: np.ndarray) -> list[int]:
    """The observations that `actions` lead through from the start, until they end or repeat.

    Where a move can slip, the path takes the outcome that was aimed for.
    """
    table = game.require_table("A path")
    path, state = {}, int(table.start.argmax())
    while state != END and state not in path:
        path[state] = here = int(table.observed[state])
        outcomes = table.outcomes(state, actions[here])
        state = int(table.next[outcomes[len(outcomes) // 2]])  # P lists a slip to each side of it
    return list(path.values())
