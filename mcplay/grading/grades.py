"""Scoring a save, a table or a built-in policy, as one row of a batch."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from mcplay.catalog import get_game
from mcplay.errors import McplayError, reason
from mcplay.grading import other_rules
from mcplay.grading.batch import ResultRow, files_in
from mcplay.mdp.game import Game
from mcplay.mdp.policy import is_policy
from mcplay.paths import PathLike, expanded
from mcplay.reports.report import Fact
from mcplay.runs.environment_player import played_score
from mcplay.runs.q_table import QTable
from mcplay.solver.optimum import built_in_policy, policy_names
from mcplay.solver.scoring import Mistake, Score, mistakes
from mcplay.storage import places
from mcplay.storage.tables.meaning import GivenNumbers, ImportedTable
from mcplay.storage.tables.reading import (
    USUAL_GAME,
    UnreadableError,
    open_file,
    read_numbers,
    read_object,
)
from mcplay.words import number

COSTLIEST = 5
_STATE_VALUES = "It holds state values. Say of which policy, as in --values-of random."

HandIn = Callable[[Path, Game | None], GivenNumbers | None]
"""Reads the table in a hand-in, and gives None for any other file."""


@dataclass(frozen=True)
class Grade(ResultRow):
    """How well one input plays."""

    game: Game | None = None
    score: Score | None = None
    mistakes: tuple[Mistake, ...] = ()  # the costliest first
    wrong_states: int | None = None  # of those that the policy reaches, if the optimum is known
    notes: tuple[str, ...] = ()
    has_values: bool = False  # whether it is someone's Q-table, which may be a prediction
    at_own_gamma: "Grade | None" = None  # for a save that learned at a γ below 1

    columns = (
        *("path", "game", "value", "optimal_value", "regret", "finishes", "exact"),
        *("wrong_states", "mistakes", "notes", "error", "gamma", "clock_regret"),
    )
    headings = ("name", "game", "value", "regret", "wrong", "costliest mistakes")
    alignment = "<<>>><"

    def found(self) -> dict[str, object]:
        game, score = self.game, self.score
        assert game and score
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
        return {"game": game.name, "gamma": score.gamma, **score.as_dict(), **found, **own}

    def in_words(self) -> dict[str, list[str]]:
        return {"mistakes": self.costliest(), "notes": [*self.notes]}

    def summary(self) -> list[str]:
        assert self.game and self.score
        figures = str(self.score), number(self.score.regret), number(self.wrong_states)
        return [self.path, self.game.name, *figures, "; ".join(self.costliest(2))]

    def remarks(self) -> tuple[str, ...]:
        if not (self.score and self.score.clock_regret):
            return self.notes
        part = number(self.score.clock_regret)
        return *self.notes, f"Only a player who sees the clock could avoid {part} of the regret."

    def regret_facts(self) -> list[Fact]:
        """What explains the score's regret."""
        game, score, own, facts = self.game, self.score, self.at_own_gamma, []
        assert game and score
        if score.gamma == 1 and score.value is not None and (edge := game.house_edge(score.value)):
            facts.append(("edge", f"{edge} to the house"))
        if self.wrong_states:
            facts.append(("wrong in", f"{self.wrong_states:,} of the states that it reaches"))
        facts += [("mistake", mistake) for mistake in self.costliest()]
        if own and own.score:
            regret = f"at {own.score.gamma:g}, regret {number(own.score.regret)}"
            wrong = f"wrong in {own.wrong_states:,} of the states that it reaches"
            facts.append(("its own γ", f"{regret}; {wrong}"))
        return facts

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


def grade_play(
    name: str, game: Game | None, folder: PathLike | None, gamma: float | None, hand_in: HandIn
) -> Grade:
    """Score a file, a save by its name, or with a `game` a built-in policy. By default γ is 1."""
    discount = 1.0 if gamma is None else gamma
    if game and not os.path.isfile(name):  # noqa: PTH113 - False for a name that is too long
        built_in = built_in_policy(game, name, discount)
        if built_in is not None:
            return _graded(name, game, built_in, played_score(game, built_in, gamma=discount))
    path = locate(name, game, folder)
    name = name if path == Path(name) else str(path)
    handed_in = hand_in(path, game)
    opened = _playable(handed_in) if handed_in else _open(path, game)
    if not isinstance(opened, ImportedTable):
        return grade_table(name, opened, gamma)
    game, policy = opened.game, opened.policy
    score = played_score(game, policy, gamma=discount)
    has_values = not is_policy(game, opened.q)
    notes = (*opened.notes, *other_rules.notes_on(game, policy, score))
    return replace(_graded(name, game, policy, score), notes=notes, has_values=has_values)


def _playable(numbers: GivenNumbers) -> ImportedTable:
    if numbers.values.ndim == 1:
        raise McplayError(_STATE_VALUES)
    states, moves = (space.values() for space in numbers.game.spaces)
    q = {(states[s], moves[a]): numbers.values[s, a] for s, a in np.argwhere(numbers.given)}
    table = read_object(q, numbers.game)
    return replace(table, notes=(*numbers.notes, *table.notes))


def _open(path: Path, game: Game | None) -> ImportedTable | QTable:
    try:
        return open_file(path, game)
    except UnreadableError:
        if not _holds_state_values(path, game or get_game(USUAL_GAME)):
            raise
    raise McplayError(_STATE_VALUES)


def _holds_state_values(path: Path, game: Game) -> bool:
    try:
        numbers = read_numbers(path, game)
    except McplayError:
        return False
    given = numbers.values[numbers.given]
    not_actions = ~np.isin(given, np.arange(game.actions.size))
    return numbers.values.ndim == 1 and len(np.unique(given[not_actions])) > 2


def score_of_table(table: QTable, gamma: float) -> Score:
    if not table.game.table:  # a save remembers its score, as its environment may be gone
        for known in (table.score, table.score.undiscounted):
            if known and known.gamma == gamma:
                return known
    return played_score(table.game, table.policy, gamma=gamma)


def grade_table(name: str, table: QTable, gamma: float | None = None) -> Grade:
    """With no `gamma`: undiscounted, so that all runs compare, and `at_own_gamma` as well."""
    score = score_of_table(table, 1.0 if gamma is None else gamma)
    found = _graded(name, table.game, table.policy, score)
    if gamma is None and table.gamma != 1 and score.exact:
        return replace(found, at_own_gamma=grade_table(name, table, table.gamma))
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
        if path.is_symlink() and files_in(name):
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
