"""Casino Blackjack in people's tables: a chart is played as written, under one table's rules."""

from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from mcplay.errors import McplayError
from mcplay.games.blackjack.casino import CasinoGame
from mcplay.games.blackjack.casino_rules import (
    ACTION_NAMES,
    LETTERS,
    NATURAL,
    CasinoRules,
    HandStage,
    Situation,
)
from mcplay.games.blackjack.family import HARD, PAIRS, SOFT
from mcplay.games.blackjack.rules import CARD_NAMES, STICK
from mcplay.storage.tables.blackjack import HandNotation, instead_of_doubling, unwritten_rows
from mcplay.storage.tables.cells import Row
from mcplay.storage.tables.chart_words import TOTALS, ChartCell, Code, code_of
from mcplay.storage.tables.entries import Entry, ReadingLog

_EXCEPT = "except"
_Key = tuple[str, int, int]  # the kind of hand, its total or paired card, and the dealer's card
_NUMBERED: dict[str, Code] = {"0": ("stand",), "1": ("hit",)}


class CasinoNotation(HandNotation):
    """A chart's cell speaks for a hand at every stage.

    A learned policy need not be so consistent. Below its chart come the exceptions, each a
    situation in words and its move, so that the file holds all of the policy.
    """

    game: CasinoGame

    @cached_property
    def action_words(self) -> dict[str, int]:
        letters = {letter.lower(): action for action, letter in enumerate(LETTERS)}
        return super().action_words | letters | {"stick": STICK, "stay": STICK}

    def column_patterns(self) -> dict[str, str]:
        return {"stage": "stage", **super().column_patterns()}

    def key_parts(self, found: Sequence[str]) -> list[str]:
        parts = super().key_parts(found)
        return [*parts, "stage"] if parts and "stage" in found else parts

    def places(self, cells: dict[str, str], names: dict[str, str]) -> list[Hashable]:
        return [] if "stage" in cells else super().places(cells, names)

    def states_at(self, place: Any, log: ReadingLog) -> list[int]:
        if isinstance(place, ChartCell):
            raise McplayError(
                "a hand's values depend on its stage. Give the columns "
                + ", ".join(self.state_columns)
            )
        return [place]

    def read_layout(self, rows: list[Row], log: ReadingLog) -> list[Entry] | None:
        named = {self.game.describe(state).lower(): state for state in self.game.live.tolist()}
        chart, exceptions = [], []
        for row in rows:
            if row.at(0).lower() != _EXCEPT:
                chart.append(row)
            elif row.at(1).lower() in named:
                exceptions.append(Entry(named[row.at(1).lower()], None, row.at(2), row.where))
            else:
                log.where = row.where
                raise McplayError(f"{row.at(1)[:40]!r} is not a situation of this game")
        entries = super().read_layout(chart, log)
        return None if entries is None else entries + exceptions

    def choices(self, entries: list[Entry], log: ReadingLog) -> Iterator[tuple[int, int]]:
        chart = [entry for entry in entries if isinstance(entry.state, ChartCell)]
        by_state = super().choices(entries, log)
        if not chart:
            return by_state
        log.played_as_chart = True
        allowed = {s: a for s, a in by_state if a in self.game.rules.moves(Situation.numbered(s))}
        return iter((self._played(chart, log) | allowed).items())

    def fill_choices(self, actions: np.ndarray, log: ReadingLog) -> None:
        actions[NATURAL.number] = STICK

    def policy_rows(self, actions: list[int], labels: list[str]) -> Iterator[Sequence[object]]:
        chart, rows = self.game.chart(actions), []
        for table in chart.tables:
            rows += [[table.title, *chart.columns], *([r.label, *r.codes] for r in table.rows)]
        yield from rows
        log = ReadingLog()
        entries = self.read_layout([Row("", row) for row in rows], log) or []
        for state, move in self.choices(entries, log):
            if move != actions[state]:
                yield [_EXCEPT, self.game.describe(state), labels[actions[state]]]

    def _played(self, chart: list[Entry], log: ReadingLog) -> dict[int, int]:
        strategy = WrittenStrategy(chart, self.game.rules, log)
        choosing = (state for state in self.game.live.tolist() if state != NATURAL.number)
        moves = {state: strategy.move(Situation.numbered(state)) for state in choosing}
        return {state: move for state, move in moves.items() if move is not None}


class WrittenStrategy:
    """A hand is looked up for surrender, then as a pair, then by its total."""

    def __init__(self, chart: list[Entry], rules: CasinoRules, log: ReadingLog) -> None:
        self._rules, self._log = rules, log
        self._codes: dict[_Key, tuple[Code, str]] = {}  # each with where it is written
        self._surrenders: set[_Key] = set()
        for spot, _, text, where, _ in chart:
            assert isinstance(spot, ChartCell)
            log.where = where
            self._add(spot, text, where)
        log.where = ""
        self._rows = {
            kind: [number for of, number, _ in self._codes if of == kind]
            for kind in (HARD, SOFT, PAIRS)
        }
        self._unwritten = {kind: unwritten_rows(kind, self._rows[kind]) for kind in TOTALS}
        asked = {move for code, _ in self._codes.values() for move in code}
        if not rules.surrender and (self._surrenders or "surrender" in asked):
            log.note("did not surrender, which takes --game-option surrender=true")

    def move(self, here: Situation) -> int | None:
        """None if the chart has nothing to say."""
        allowed = [ACTION_NAMES[move] for move in self._rules.moves(here)]
        by_total = (SOFT if here.soft else HARD, here.total, here.showing)
        as_pair = (PAIRS, here.paired_card, here.showing) if here.stage == HandStage.PAIR else None
        wishes = [*self._for_pair(as_pair)] if as_pair else []
        # A surrender table's 16 is not meant for the 8,8 that the table of pairs splits.
        if as_pair in self._surrenders or (by_total in self._surrenders and "split" not in wishes):
            wishes.insert(0, "surrender")
        if not set(wishes) & set(allowed):
            wishes += self._for_total(by_total)
        return next((ACTION_NAMES.index(move) for move in wishes if move in allowed), None)

    def _add(self, spot: ChartCell, text: str, where: str) -> None:
        hands, code = spot.hands, code_of(text) or _NUMBERED.get(text)
        keys = [(hands.kind, number, spot.dealer) for number in hands.totals]
        if hands.kind == PAIRS and not keys:
            raise McplayError(f"cannot tell which pair {spot.label[:30]!r} is. Write it as 8,8")
        if not text.strip("-–—.") and (spot.surrender or hands.kind == PAIRS):
            return  # these tables may mark only the cells in which the answer is yes
        if code is None or (text in _NUMBERED and spot.surrender):
            said = f"{text[:30]!r} is not a move" if text else "a cell has no move"
            raise McplayError(f"{said}. Write H, S, D, P or R")
        if text in _NUMBERED:
            self._log.note("read 0 as stick and 1 as hit")
        if spot.surrender:
            self._surrenders.update(keys if code[0] in ("yes", "surrender") else ())
            return
        if hands.kind != PAIRS and {"split", "yes", "no"} & set(code):
            raise McplayError(f"{text!r} is for a pair, but the hand is not written as 8,8 is")
        for key in keys:
            before, earlier = self._codes.setdefault(key, (code, where))
            if before != code:
                other = "another column" if earlier == where else earlier
                hint = "" if hands.kind == PAIRS else HandNotation.conflict_hint
                raise McplayError(
                    f"{_name(key)} is {' or '.join(code)} here, but {' or '.join(before)} in "
                    f"{other}{hint}"
                )

    def _for_pair(self, key: _Key) -> Code:
        """What it says before any look at the total."""
        if key not in self._codes:
            if key[1] not in self._rows[PAIRS]:
                card = CARD_NAMES[key[1]]
                self._log.note("played by their totals the pairs that it lacks", f"{card},{card}")
            return ()
        code, _ = self._codes[key]
        if code[0] in ("split", "yes"):  # Ph and Y/N split only if a double may follow
            return ("split",) if len(code) == 1 or self._rules.double_after_split else code[1:]
        return code

    def _for_total(self, key: _Key) -> Code:
        """It ends in a move that is always allowed, unless the cell is missing."""
        kind, total, _ = key
        if key not in self._codes:
            return self._without_saying(kind, total)
        code, _ = self._codes[key]
        if code[-1] == "double":
            self._log.note("where D is not allowed, hit, but stick from soft 18 up")
            return *code, instead_of_doubling(kind == SOFT, total)
        if code[-1] == "surrender":
            self._log.note("where R is not allowed, hit, but stick from hard 17 up")
            return *code, "stand" if kind == HARD and total >= 17 else "hit"
        return code

    def _without_saying(self, kind: str, total: int) -> Code:
        hit, stand = self._unwritten[kind]
        if total in stand:
            self._log.note("filled with stick", f"{kind} {stand[0]} and up")
            return ("stand",)
        if total in hit:
            rows = f"hard {hit[-1]} and less" if kind == HARD else f"soft {hit[-1]}"
            self._log.note("filled with hit", rows)
            return ("hit",)
        return ()


def _name(key: _Key) -> str:
    kind, number, showing = key
    hand = f"{CARD_NAMES[number]},{CARD_NAMES[number]}" if kind == PAIRS else f"{kind} {number}"
    return f"{hand} v {CARD_NAMES[showing]}"
