"""Scoring many saves, tables and built-in policies: one row each, whatever is wrong with some."""

import json
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mcplay.errors import McplayError, named, reason
from mcplay.files import places
from mcplay.files.spreadsheet import as_text, csv_bytes
from mcplay.files.tables.draft import Table
from mcplay.files.tables.reading import UnreadableError, open_file
from mcplay.files.writing import check_free, writing
from mcplay.games.catalog import get_game
from mcplay.games.game import Game
from mcplay.solver.policies import built_in_policy, policy_names
from mcplay.solver.scoring import Mistake, Score, exact_score, mistakes
from mcplay.training.run import Run

COSTLIEST = 5
_CLUTTER = (".", "~$", "__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini")


@dataclass(frozen=True)
class Grade:
    """One input's result: a `score`, or else the `error` that prevented one."""

    path: str
    game: Game | None = None
    score: Score | None = None
    mistakes: tuple[Mistake, ...] = ()  # the costliest first
    wrong_states: int | None = None  # of those that the policy reaches, if the optimum is known
    notes: tuple[str, ...] = ()
    error: str | None = None

    def as_dict(self) -> dict[str, object]:
        game, score = self.game, self.score
        if game is None or score is None:
            return {"path": self.path, "error": self.error}
        costliest = [
            {
                "state": game.observations.text(mistake.observation),
                "where": game.describe(mistake.observation),
                "action": game.action_name(mistake.action),
                "better": game.action_name(mistake.better),
                "cost": mistake.cost if score.finishes else None,
            }
            for mistake in self.mistakes
        ]
        found = {"wrong_states": self.wrong_states, "mistakes": costliest, "notes": [*self.notes]}
        return {"path": self.path, "game": game.name, **score.as_dict(), **found}

    def costliest(self, count: int = COSTLIEST) -> list[str]:
        if self.game is None or self.score is None:
            return []
        # Where the walk never ends, a cost would depend on how long one watched it.
        return [
            mistake.describe(self.game) + f" (costs {_rounded(mistake.cost)})" * self.score.finishes
            for mistake in self.mistakes[:count]
        ]


def _rounded(cost: float) -> str:
    return f"{cost:,.0f}" if cost >= 10 else f"{cost:.2g}"


def inputs(names: Iterable[str], leave_out: Path | None = None) -> list[str]:
    """The names, with each folder replaced by the files in it and in its subfolders."""
    unwanted = leave_out and os.path.realpath(leave_out)
    found = []
    for name in names:
        inside = _files_in(name) if name and os.path.isdir(name) else []  # noqa: PTH112
        found += [f for f in inside if not unwanted or os.path.realpath(f) != unwanted] or [name]
    return found


def _files_in(folder: str) -> list[str]:
    found: list[str] = []
    walk = os.walk(folder, onerror=lambda error: found.append(error.filename))
    for parent, folders, files in walk:
        folders[:] = [name for name in folders if not name.startswith(_CLUTTER)]
        # Links to folders are not followed, but they get a row, so that no work is passed over.
        links = [name for name in folders if Path(parent, name).is_symlink()]
        found += [str(Path(parent, n)) for n in files + links if not n.startswith(_CLUTTER)]
    return sorted(found, key=lambda path: (path.casefold(), path))


def grade(name: str, game: Game | None = None, folder: places.PathLike | None = None) -> Grade:
    """Score a file, a save by its name, or with a `game` a built-in policy."""
    try:
        if game and not os.path.isfile(name):  # noqa: PTH113 - False for a name that is too long
            built_in = built_in_policy(game, name)
            if built_in is not None:
                return _graded(name, game, built_in, exact_score(game, built_in), ())
        path = _locate(name, game, folder)
        name = name if path == Path(name) else str(path)
        opened = open_file(path, game)
        if isinstance(opened, Table):
            run, notes = Run.imported(opened.game, opened.q, path.name), opened.notes
        else:
            run, notes = opened, ()
        return _graded(name, run.game, run.policy, run.score(), notes)
    except UnreadableError as error:
        return Grade(name, error=error.cause[0].upper() + error.cause[1:])
    except McplayError as error:
        return Grade(name, error=str(error))
    except Exception as error:  # one student's file must not cost the others their grades
        if os.environ.get("MCPLAY_DEBUG"):
            raise
        return Grade(name, error=f"It cannot be read ({named(error)}).")


def _graded(
    name: str, game: Game, policy: np.ndarray, score: Score, notes: tuple[str, ...]
) -> Grade:
    # With no regret, any gap is an artefact of the time limit or of rounding.
    wrong = mistakes(game, policy) if game.table and score.regret != 0 else []
    known = score.optimal_value is not None
    states = len({mistake.observation for mistake in wrong}) if known else None
    return Grade(name, game, score, tuple(wrong[:COSTLIEST]), states, notes)


def _locate(name: str, game: Game | None, folder: places.PathLike | None) -> Path:
    path = Path(os.path.expanduser(name))  # noqa: PTH111 - leaves ~nobody alone
    try:
        save = places.save_path(name, folder)
    except McplayError:
        save = None
    is_save = save is not None and os.path.isfile(save)  # noqa: PTH113
    if name and os.path.isdir(path):  # noqa: PTH112
        if path.is_symlink() and _files_in(name):
            raise McplayError("It is a link to a folder. Name it by itself to score its files.")
        try:
            os.listdir(path)  # noqa: PTH208
        except OSError as error:
            raise McplayError(f"The folder cannot be listed: {reason(error)}.") from None
        raise McplayError("The folder holds no files.")
    if name and os.path.lexists(path):
        if save and is_save and not name.lower().endswith(places.SUFFIX):
            raise McplayError(f"It is both a file and a save. Write ./{name} or {save}.")
        return path
    if save and is_save:
        return save
    if game is None and name.lower() in policy_names(get_game("blackjack")):
        raise McplayError("A built-in policy needs --game, such as --game blackjack.")
    known = f", nor is it one of {', '.join(policy_names(game))}" if game else ""
    raise McplayError(f"There is no such file or save{known * name.replace('-', '').isalnum()}.")


def csv_rows(grades: Iterable[Grade]) -> Iterator[Sequence[object]]:
    figures = ("value", "optimal_value", "regret", "finishes", "exact")
    yield ["path", "game", *figures, "wrong_states", "mistakes", "notes", "error"]
    for one in grades:
        facts = one.as_dict()
        texts = (" | ".join(one.costliest()), " | ".join(one.notes), one.error or "")
        yield [
            as_text(one.path),
            as_text(one.game.name if one.game else ""),
            *(facts.get(name) for name in (*figures, "wrong_states")),
            *map(as_text, texts),
        ]


def check_report(path: Path, force: bool = False) -> None:
    """Refuse before the grading what `write_report` would refuse after it."""
    if path.suffix.lower() not in (".csv", ".json"):
        raise McplayError(f"Cannot write grades as {path.name}. End it in .csv or .json.")
    check_free(path, force)


def write_report(grades: list[Grade], path: Path, force: bool = False) -> None:
    with writing(path, force) as file:
        if path.suffix.lower() == ".csv":
            file.write(csv_bytes(csv_rows(grades)))
        else:
            file.write(json.dumps([one.as_dict() for one in grades], indent=1).encode() + b"\n")
