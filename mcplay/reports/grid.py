"""A policy or state values laid out: for each observation a text, a value and a mark.

What a cell says is decided here. The command line, the figures and the app only draw it.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mcplay.mdp.game import Game
from mcplay.mdp.outcomes import END
from mcplay.mdp.panels import ChartTable, Panel
from mcplay.mdp.policy import deterministic
from mcplay.runs.q_table import QTable
from mcplay.solver.evaluation import may_never_finish
from mcplay.solver.exploring import best_while_exploring
from mcplay.solver.optimum import Solution
from mcplay.words import compact, number

_QUICKLY_SOLVED = 5_000  # states; a live screen cannot wait for the ε-greedy optimum of more


class Mark(StrEnum):
    """How a choice stands against optimal play. Its value is the sign that follows the choice."""

    NONE = ""
    WRONG = "*"
    EXPLORING = "ε"
    NEAR_TIE = "~"
    UNVISITED = "?"


MEANINGS = {
    Mark.WRONG: "wrong",
    Mark.EXPLORING: "suits exploring",
    Mark.NEAR_TIE: "near tie",
    Mark.UNVISITED: "unvisited",
}


class Block(NamedTuple):
    """A panel with its cells filled in. Each array is (rows, columns)."""

    panel: Panel
    live: np.ndarray  # whether play can be there; elsewhere there is no text, value or mark
    texts: np.ndarray
    values: np.ndarray
    marks: np.ndarray
    actions: np.ndarray


@dataclass(frozen=True, eq=False)
class Grid:
    """Each array is (observations,)."""

    game: Game
    values: np.ndarray  # NaN where there is none
    marks: np.ndarray
    actions: np.ndarray
    q: np.ndarray | None = None  # (observations, actions)

    @classmethod
    def of(cls, table: QTable) -> "Grid":
        q = table.q if table.has_values else None
        return cls(table.game, table.values, marks_of(table), table.actions, q)

    @classmethod
    def of_solution(cls, solution: Solution) -> "Grid":
        q, marks = solution.flat_q, np.full(len(solution.actions), Mark.NONE)
        return cls(solution.game, q.max(axis=1), marks, solution.actions, q)

    @classmethod
    def of_values(cls, game: Game, values: np.ndarray) -> "Grid":
        values = np.where(np.isfinite(values), values, np.nan).ravel()
        marks = np.where(np.isnan(values), Mark.UNVISITED, Mark.NONE)
        return cls(game, values, marks, np.zeros(len(values), np.int64))

    def mark(self, observation: int) -> Mark:
        return Mark(self.marks[observation])

    @cached_property
    def marks_used(self) -> list[Mark]:
        """For a key."""
        return marks_among(self.marks[self.game.live])

    @cached_property
    def paths(self) -> list[list[int]]:
        return self.game.paths(self.actions)

    # In panels

    def block(self, panel: Panel) -> Block:
        cells = panel.cells
        live, actions = np.isin(cells, self.game.live), self.actions[cells]
        texts = np.vectorize(self.game.symbol)(actions)
        return Block(
            panel,
            live,
            np.where(live, texts, ""),
            np.where(live, self.values[cells], np.nan),
            np.where(live, self.marks[cells], Mark.NONE),
            actions,
        )

    def strategy_chart(self) -> tuple[list[Block], dict[str, str]]:
        """The tables of the game's chart, if it has one, and what each code in them means.

        A cell is judged by its move on two cards. With nothing to mark, like rows are joined.
        """
        chart = self.game.chart(self.actions.tolist())
        if chart is None:
            return [], {}

        def block(table: ChartTable) -> Block:
            rows = [row for row in table.rows if all(row.cells)]  # the others repeat a total's row
            firsts = np.array([[cell[0] for cell in row.cells] for row in rows])
            labels = tuple(row.label for row in rows)
            panel = Panel(table.title, labels, chart.columns, firsts, across=chart.across)
            return self.block(panel)._replace(texts=np.array([row.codes for row in rows]))

        blocks = [block(table) for table in chart.tables]
        if not any(marks_among(whole.marks) for whole in blocks):
            blocks = [block(table) for table in chart.shortened().tables]
        return blocks, chart.key

    # As a list, in plain text

    @property
    def listed(self) -> np.ndarray:
        """The states worth a row. With no outcome table, only a visit shows that one can arise."""
        return self.game.live if self.game.table else np.flatnonzero(self.marks != Mark.UNVISITED)

    def columns(self, most_actions: int | None = None) -> list[str]:
        actions = range(self.game.actions.size)[:most_actions] if self.q is not None else ()
        return ["state", "best", *map(self.game.action_name, actions)]

    def rows(self, states: Iterable[int], most_actions: int | None = None) -> Iterator[list[str]]:
        """Under `columns`: each state in words, its choice and mark, and each action's Q."""
        game = self.game
        for state in map(int, states):
            row = [game.describe(state), game.action_name(self.actions[state]) + self.mark(state)]
            if self.q is not None:
                pairs = zip(self.q[state, :most_actions].tolist(), game.legal[state], strict=False)
                row += [number(q if legal else None) for q, legal in pairs]
            yield row


def marks_among(marks: np.ndarray) -> list[Mark]:
    return [mark for mark in MEANINGS if (marks == mark).any()]


def marks_of(table: QTable) -> np.ndarray:
    """(observations,) the mark of each greedy choice."""
    marks = np.full(len(table.actions), Mark.NONE, "U1")
    if table.solution is not None:
        # A small loss that is met again and again is no near tie.
        lost = np.maximum(table.gaps, table.costs if table.score.finishes else 0)
        marks[table.gaps > 0] = Mark.WRONG
        marks[_suits_exploring(table)] = Mark.EXPLORING
        marks[(table.gaps > 0) & (lost < table.solution.near_tie)] = Mark.NEAR_TIE
    marks[~table.visited] = Mark.UNVISITED
    return marks


def explores_on_policy(table: QTable) -> bool:
    """Whether the agent's Q is of a policy that goes on making random moves."""
    return bool(table.epsilon and table.settings and table.settings.how.values_its_exploring)


def exploring_gaps(table: QTable) -> np.ndarray | None:
    """(observations, actions) what each action loses, if the agent has to go on exploring."""
    outcomes = table.game.table
    if not explores_on_policy(table) or outcomes is None or outcomes.n_states > _QUICKLY_SOLVED:
        return None
    epsilon = float(f"{table.epsilon:.2g}")  # as shown, so that a falling ε is seldom solved anew
    q = best_while_exploring(table.game, epsilon, table.gamma)[1]
    gaps = np.full(table.game.shape, np.inf)
    entries = outcomes.entries
    here = np.where(outcomes.legal, q, -np.inf)[list(entries.values())]
    with np.errstate(invalid="ignore"):  # where no action ever finishes
        gaps[list(entries)] = here.max(axis=1, keepdims=True) - here
    return gaps


def _suits_exploring(table: QTable) -> np.ndarray:
    """(observations,) where a choice that is not optimal is one that its random moves call for.

    That is the best choice for an agent that explores, or one that overdoes the same caution: it
    then beats a move of optimal play, and loses less than it would with no random moves. A move
    after which its best play may never finish, as one into a wall, is neither.
    """
    worse = (table.gaps > 0) & np.isfinite(table.gaps)
    gaps = exploring_gaps(table) if worse.any() else None
    if gaps is None or table.solution is None:
        return np.zeros_like(worse)
    own, tie = gaps[np.arange(len(gaps)), table.actions], table.solution.tie
    boldest = np.where(table.game.legal & (table.lost.gaps == 0), gaps, 0).max(axis=1)
    suits = worse & ((own <= tie) | (own + tie < np.minimum(boldest, table.gaps)))
    outcomes = table.game.require_table("A mark")
    if suits.any() and (outcomes.next == END).any():
        greedy = deterministic(table.actions[outcomes.observed], outcomes.n_actions)
        suits[outcomes.observed[may_never_finish(outcomes, greedy)]] = False
    return suits


def fitted(value: float, room: int) -> str:
    """A value with as many digits as fit in that many characters."""
    sign = "-" if value < 0 else ""
    forms = [number(value), *(f"{value:z.{decimals}f}" for decimals in (3, 2, 1, 0))]
    forms += [sign + compact(float(f"{abs(value):.{digits}g}")) for digits in (2, 1)]
    return next((form for form in forms if len(form) <= room), forms[-1])
