"""How a game's observations are arranged when a table of them is shown."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Panel:
    """A table with labelled rows and columns or, if it has `tiles`, a board."""

    title: str
    rows: tuple[str, ...]
    columns: tuple[str, ...]
    cells: np.ndarray  # (rows, columns) of observations' numbers
    down: str = ""  # what the rows are
    across: str = ""
    tiles: tuple[str, ...] = ()  # a letter of `TILES` for each cell, row by row


TILES = {".": "floor", "S": "start", "G": "goal", "H": "hole", "C": "cliff", "#": "wall"}
