"""Scoring many saves, tables and built-in policies: one row each, whatever is wrong with some."""

import json
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from mcplay.errors import McplayError, named, reason
from mcplay.files import places
from mcplay.files.spreadsheet import as_text, csv_bytes
from mcplay.files.tables.meaning import ImportedTable
from mcplay.files.tables.reading import UnreadableError, open_file, read_numbers
from mcplay.files.writing import check_free, writing
from mcplay.games.catalog import get_game
from mcplay.games.game import Game
from mcplay.games.policy import is_policy
from mcplay.grading import other_rules
from mcplay.gym.p_table import as_played
from mcplay.paths import PathLike, expanded
from mcplay.solver.policies import built_in_policy, policy_names
from mcplay.solver.scoring import Mistake, Score, exact_score, mistakes
from mcplay.training.environment_player import sampled_score
from mcplay.training.finished_table import Learned

COSTLIEST = 5
USUAL_GAME = "blackjack"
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
    has_values: bool = False  # whether it is someone's Q-table, which may be a prediction
    at_own_gamma: "Grade | None" = (
        None  # for a save that learned at a γ below 1, which the app uses
    )

    def as_dict(self) -> dict[str, object]:
        game, score = self.game, self.score
        if game is None or score is None:
            return {"path": self.path, "error": self.error}
        costliest = [
            {
                "state": game.observations.text(game.state(mistake.observation)),
                **dict(zip(("where", "action", "better"), mistake.names(game), strict=True)),
                "cost": mistake.cost if score.finishes else None,
            }
            for mistake in self.mistakes
        ]
        found = {"wrong_states": self.wrong_states, "mistakes": costliest, "notes": [*self.notes]}
        own = {"at_own_gamma": self.at_own_gamma.as_dict()} if self.at_own_gamma else {}
        about = {"path": self.path, "game": game.name, "gamma": score.gamma}
        return {**about, **score.as_dict(), **found, **own}

    def costliest(self, count: int = COSTLIEST) -> list[str]:
        if self.game is None or self.score is None:
            return []
        # Where the walk never ends, a cost would depend on how long one watched it.
        return [
            mistake.describe(self.game)
            + (f" (costs {_rounded(mistake.cost)})" if self.score.finishes else "")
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


def grade(
    name: str,
    game: Game | None = None,
    folder: PathLike | None = None,
    gamma: float | None = None,
) -> Grade:
    """Score a file, a save by its name, or with a `game` a built-in policy. By default γ is 1."""
    discount = 1.0 if gamma is None else gamma
    try:
        if game and not os.path.isfile(name):  # noqa: PTH113 - False for a name that is too long
            built_in = built_in_policy(game, name, discount)
            if built_in is not None:
                return _graded(name, game, built_in, score_of(game, built_in, discount))
        path = locate(name, game, folder)
        name = name if path == Path(name) else str(path)
        opened = _open(path, game)
        if not isinstance(opened, ImportedTable):
            return grade_run(name, opened, gamma)
        game, policy = opened.game, opened.policy
        score = score_of(game, policy, discount)
        has_values = not is_policy(game, opened.q)
        notes = (*opened.notes, *other_rules.notes_on(game, policy, score))
        return replace(_graded(name, game, policy, score), notes=notes, has_values=has_values)
    except Exception as error:  # one student's file must not cost the others their grades
        return Grade(name, error=why_ungraded(error))


def why_ungraded(error: Exception) -> str:
    if isinstance(error, UnreadableError):
        return error.cause[0].upper() + error.cause[1:]
    if isinstance(error, McplayError):
        return str(error)
    if os.environ.get("MCPLAY_DEBUG"):
        raise error
    return f"It cannot be read ({named(error)})."


def _open(path: Path, game: Game | None) -> ImportedTable | Learned:
    try:
        return open_file(path, game)
    except UnreadableError:
        if not _holds_state_values(path, game or get_game(USUAL_GAME)):
            raise
    raise McplayError("It holds state values. Say of which policy, as in --values-of random.")


def _holds_state_values(path: Path, game: Game) -> bool:
    try:
        numbers = read_numbers(path, game)
    except McplayError:
        return False
    given = numbers.values[numbers.given]
    not_actions = ~np.isin(given, np.arange(game.actions.size))
    return numbers.values.ndim == 1 and len(np.unique(given[not_actions])) > 2


def score_of(game: Game, policy: np.ndarray, gamma: float) -> Score:
    """Exact if the game has an outcome table that holds for this policy, else sampled."""
    game = as_played(game, policy)
    if game.table:
        return exact_score(game, policy, gamma)
    return replace(sampled_score(game, policy, gamma=gamma), gamma=gamma)


def score_of_run(run: Learned, gamma: float) -> Score:
    if gamma == 1 and not run.game.table:
        return run.score()  # which a save remembers, as its environment may be gone
    return score_of(run.game, run.policy, gamma)


def grade_run(name: str, run: Learned, gamma: float | None = None) -> Grade:
    """With no `gamma`: undiscounted, so that all runs compare, and `at_own_gamma` as well."""
    game, own = run.game, run.gamma
    score = score_of_run(run, 1.0 if gamma is None else gamma)
    found = _graded(name, game, run.policy, score)
    if gamma is None and own != 1 and score.exact:
        return replace(found, at_own_gamma=grade_run(name, run, own))
    return found


def _graded(name: str, game: Game, policy: np.ndarray, score: Score) -> Grade:
    # With no regret, any gap is an artefact of rounding.
    wrong = mistakes(game, policy, score.gamma) if score.exact and score.regret != 0 else []
    known = score.optimal_value is not None
    states = len({game.state(mistake.observation) for mistake in wrong}) if known else None
    return Grade(name, game, score, tuple(wrong[:COSTLIEST]), states)


def locate(name: str, game: Game | None, folder: PathLike | None) -> Path:
    path = expanded(name)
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
    could_be_built_in = name.replace("-", "").isalnum()
    raise McplayError(f"There is no such file or save{known if could_be_built_in else ''}.")


def csv_rows(grades: Iterable[Grade]) -> Iterator[Sequence[object]]:
    figures = ("value", "optimal_value", "regret", "finishes", "exact")
    added = ("gamma", "clock_regret")
    yield ["path", "game", *figures, "wrong_states", "mistakes", "notes", "error", *added]
    for one in grades:
        facts = one.as_dict()
        texts = (" | ".join(one.costliest()), " | ".join(one.notes), one.error or "")
        yield [
            as_text(one.path),
            as_text(one.game.name if one.game else ""),
            *(facts.get(name) for name in (*figures, "wrong_states")),
            *map(as_text, texts),
            *(facts.get(name) for name in added),
        ]


def check_report(path: Path, force: bool = False) -> None:
    """Refuse before the grading what `write_rows` would refuse after it."""
    if path.suffix.lower() not in (".csv", ".json"):
        raise McplayError(f"Cannot write grades as {path.name}. End it in .csv or .json.")
    check_free(path, force)


def write_rows(
    dicts: list[dict], rows: Iterable[Sequence[object]], path: Path, force: bool = False
) -> None:
    """Write `rows` to a .csv file, or `dicts` to a .json file."""
    with writing(path, force) as file:
        if path.suffix.lower() == ".csv":
            file.write(csv_bytes(rows))
        else:
            file.write(json.dumps(dicts, indent=1).encode() + b"\n")
