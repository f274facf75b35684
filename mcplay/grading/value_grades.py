"""Scoring many V and Q tables against a policy's true values: one row each."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mcplay.errors import McplayError
from mcplay.files.spreadsheet import as_text
from mcplay.files.tables.meaning import GivenNumbers, ImportedTable
from mcplay.files.tables.reading import open_file, read_numbers
from mcplay.games.catalog import get_game
from mcplay.games.game import Game
from mcplay.grading.accuracy import Accuracy, TrueValues
from mcplay.grading.grades import USUAL_GAME, locate, why_ungraded
from mcplay.paths import PathLike
from mcplay.training.finished_table import Learned


@dataclass(frozen=True)
class ValueGrade:
    """One input's result: an `accuracy`, or else the `error` that prevented one."""

    path: str
    game: Game | None = None
    gamma: float = 1.0
    accuracy: Accuracy | None = None
    error: str | None = None

    def as_dict(self) -> dict[str, object]:
        if self.game is None or self.accuracy is None:
            return {"path": self.path, "error": self.error}
        about = {"path": self.path, "game": self.game.name, "gamma": self.gamma}
        return about | self.accuracy.as_dict()


def grade(
    name: str,
    truth: Callable[[Game], TrueValues],
    game: Game | None = None,
    folder: PathLike | None = None,
) -> ValueGrade:
    """Score a file, or a save by its name, against the `truth` for its game."""
    try:
        path = locate(name, None, folder)
        name = name if path == Path(name) else str(path)
        numbers = numbers_in(path, game)
        true = truth(numbers.game)
        return ValueGrade(name, numbers.game, true.gamma, true.accuracy(numbers))
    except Exception as error:  # one student's file must not cost the others their grades
        return ValueGrade(name, error=why_ungraded(error))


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


def numbers_of(run: Learned) -> GivenNumbers:
    return GivenNumbers(run.game, np.where(run.visited[:, None], run.q, np.nan), ())


def csv_rows(grades: Iterable[ValueGrade]) -> Iterator[Sequence[object]]:
    figures = ("gamma", "table", "entries", "rms_error", "episodes", "low", "typical", "high")
    yield ["path", "game", *figures, "verdict", "furthest", "notes", "error"]
    for one in grades:
        facts, found = one.as_dict(), one.accuracy
        lists = (map(str, found.furthest), found.notes) if found else ((), ())
        yield [
            as_text(one.path),
            as_text(one.game.name if one.game else ""),
            *(facts.get(name) for name in (*figures, "verdict")),
            *(as_text(" | ".join(texts)) for texts in lists),
            as_text(one.error or ""),
        ]
