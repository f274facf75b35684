"""Casino Blackjack in people's tables."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from mcplay.errors import McplayError
from mcplay.games.blackjack.chart_codes import code_of
from mcplay.games.blackjack.hand_labels import Spot
from mcplay.games.blackjack.notation import ChartCell, HandNotation
from mcplay.games.casino.rules import LETTERS, NATURAL, STAND, CasinoRules, Situation
from mcplay.games.casino.strategy import WrittenStrategy
from mcplay.games.cells import Entry, ReadingLog, Row
from mcplay.games.chart import Chart
from mcplay.games.notation import GameFacts

_EXCEPT = "except"


class CasinoNotation(HandNotation):
    """A chart's cell speaks for a hand at every stage.

    A learned policy need not be so consistent. Below its chart come the exceptions, each a
    situation in words and its move, so that the file holds all of the policy.
    """

    def __init__(
        self, game: GameFacts, rules: CasinoRules, chart: Callable[[Sequence[int]], Chart]
    ) -> None:
        super().__init__(game, ("player", "dealer", "usable_ace", "stage"))
        self._rules, self._chart = rules, chart

    @cached_property
    def action_words(self) -> dict[str, int]:
        letters = {letter.lower(): action for action, letter in enumerate(LETTERS)}
        return super().action_words | letters | {"stick": STAND, "stay": STAND}

    def column_patterns(self) -> dict[str, str]:
        return {"stage": "stage", **super().column_patterns()}

    def key_parts(self, found: Sequence[str]) -> list[str]:
        parts = super().key_parts(found)
        return [*parts, "stage"] if parts and "stage" in found else parts

    def places(self, cells: dict[str, str], names: dict[str, str]) -> list[Hashable] | None:
        return None if "stage" in cells else super().places(cells, names)

    def states_at(self, place: Any, log: ReadingLog) -> list[int]:
        if isinstance(place, Spot):
            raise McplayError(
                "a hand's values depend on its stage. Give the columns "
                + ", ".join(self.state_columns)
            )
        return [place]

    def read_layout(
        self, rows: list[Row], log: ReadingLog, is_entry: Callable[[str], bool]
    ) -> list[Entry] | None:
        named = {self.game.describe(state).lower(): state for state in self.game.live.tolist()}
        chart, exceptions = [], []
        for row in rows:
            if row.at(0).lower() != _EXCEPT:
                chart.append(row)
            elif row.at(1).lower() in named:
                exceptions.append(Entry(named[row.at(1).lower()], row.at(2), row.where))
            else:
                log.where = row.where
                raise McplayError(f"{row.at(1)[:40]!r} is not a situation of this game")
        entries = super().read_layout(chart, log, is_entry)
        return None if entries is None else entries + exceptions

    def choices(self, entries: list[Entry], log: ReadingLog) -> Iterator[tuple[int, int]]:
        chart = [
            ChartCell(place, code_of(text), text, where)
            for place, text, where in entries
            if isinstance(place, Spot)
        ]
        by_state = super().choices(entries, log)
        if not chart:
            return by_state
        allowed = {s: a for s, a in by_state if a in self._rules.moves(Situation.numbered(s))}
        return iter((self._played(chart, log) | allowed).items())

    def fill_choices(self, actions: np.ndarray, log: ReadingLog) -> None:
        actions[NATURAL.number] = STAND

    def policy_rows(self, actions: list[int], labels: list[str]) -> Iterator[Sequence[object]]:
        chart, rows = self._chart(actions), []
        for table in chart.tables:
            rows += [[table.title, *chart.columns], *([r.label, *r.codes] for r in table.rows)]
        yield from rows
        log = ReadingLog()
        entries = self.read_layout([Row("", row) for row in rows], log, bool) or []
        for state, move in self.choices(entries, log):
            if move != actions[state]:
                yield [_EXCEPT, self.game.describe(state), labels[actions[state]]]

    def _played(self, chart: list[ChartCell], log: ReadingLog) -> dict[int, int]:
        strategy = WrittenStrategy(chart, self._rules, log)
        choosing = (state for state in self.game.live.tolist() if state != NATURAL.number)
        moves = {state: strategy.move(Situation.numbered(state)) for state in choosing}
        return {state: move for state, move in moves.items() if move is not None}
