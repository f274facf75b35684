"""Scoring a V or Q table against a policy's true values, as one row of a batch."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mcplay.catalog import get_game
from mcplay.errors import McplayError
from mcplay.grading.accuracy import Accuracy, TrueValues
from mcplay.grading.batch import Row
from mcplay.grading.grades import HandIn, locate
from mcplay.mdp.game import Game
from mcplay.paths import PathLike
from mcplay.runs.q_table import QTable
from mcplay.storage.tables.meaning import GivenNumbers, ImportedTable
from mcplay.storage.tables.reading import USUAL_GAME, open_file, read_numbers
from mcplay.words import number


@dataclass(frozen=True)
class ValueGrade(Row):
    """How near one input's numbers are to the truth."""

    game: Game | None = None
    gamma: float = 1.0
    accuracy: Accuracy | None = None

    columns = (
        *("path", "game", "gamma", "table", "entries", "rms_error", "episodes"),
        *("low", "typical", "high", "verdict", "furthest", "notes", "error"),
    )
    headings = ("name", "game", "table", "values", "RMS error", "correct code", "verdict")
    alignment = "<<<>>><"

    def found(self) -> dict[str, object]:
        assert self.game and self.accuracy
        return {"game": self.game.name, "gamma": self.gamma, **self.accuracy.as_dict()}

    def in_words(self) -> dict[str, list[str]]:
        return {"furthest": list(map(str, self.accuracy.furthest))} if self.accuracy else {}

    def summary(self) -> list[str]:
        found = self.accuracy
        assert self.game and found
        figures = f"{found.entries:,}", number(found.rms_error), found.range_text
        return [self.path, self.game.name, found.table, *figures, found.verdict or ""]

    def remarks(self) -> tuple[str, ...]:
        return self.accuracy.notes if self.accuracy else ()


def grade(
    name: str,
    truth: Callable[[Game], TrueValues],
    game: Game | None = None,
    folder: PathLike | None = None,
    hand_in: HandIn | None = None,
) -> ValueGrade:
    """Score a file, or a save by its name, against the `truth` for its game."""
    path = locate(name, None, folder)
    name = name if path == Path(name) else str(path)
    numbers = (hand_in and hand_in(path, game)) or numbers_in(path, game)
    true = truth(numbers.game)
    return ValueGrade(name, numbers.game, true.gamma, true.accuracy(numbers))


def numbers_in(path: Path, game: Game | None) -> GivenNumbers:
    """With no `game`, it is the one that the file names, or else Blackjack."""
    opened = None
    with suppress(McplayError):  # state values are no table to play by
        opened = open_file(path, game)
    if opened is None:
        return read_numbers(path, game or get_game(USUAL_GAME))
    if isinstance(opened, ImportedTable):
        return read_numbers(path, opened.game)
    return numbers_of(opened)


def numbers_of(table: QTable) -> GivenNumbers:
    return GivenNumbers(table.game, np.where(table.visited[:, None], table.q, np.nan), ())
