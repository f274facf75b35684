"""Blackjack in people's tables.

A policy, however it is laid out, is first read as a chart: codes for hands against dealer's cards,
pairs and surrenders included. Only `choices` and `fill_choices` know which moves a game allows.
"""

from collections.abc import Hashable, Iterator, Sequence
from typing import Any

import numpy as np

from mcplay.errors import McplayError
from mcplay.games.blackjack.family import CHART_CARDS, CHART_COLUMNS, HARD, PAIRS, SOFT
from mcplay.games.blackjack.rules import HIT, OBSERVATIONS, STICK
from mcplay.storage.tables import charts
from mcplay.storage.tables.cells import Row, is_data, whole, words
from mcplay.storage.tables.chart_words import (
    ANSWERS,
    TOTALS,
    ChartCell,
    Hands,
    code_of,
    dealer_cards,
    hands_of,
    kind_of,
)
from mcplay.storage.tables.entries import Entry, ReadingLog
from mcplay.storage.tables.notation import Notation, TableKey

_STATES = np.arange(OBSERVATIONS.size).reshape(OBSERVATIONS.shape).tolist()
_CASINO_MOVES = {"double", "split", "surrender", "yes"}
_LOW_HANDS = {Hands.one(HARD, total) for total in range(4, 12)}


class HandNotation(Notation):
    """What is alike in every Blackjack. An entry is for a state, or a `ChartCell` in a chart."""

    conflict_hint = ". Hard and soft tables need the headings Hard and Soft"

    def usual_states(self) -> np.ndarray:
        return self.game.live

    def column_patterns(self) -> dict[str, str]:
        return {
            "dealer": r".*(dealer|up ?card|showing).*",
            "pair": r"(is )?pairs?( of| card| rank| value)?",
            "soft": r".*\b(use?able|ace|soft|type|kind|class|group|category)\b.*"
            r"|.*(use?able|issoft|handtype).*|(is )?hard( hand)?",
            "hand": r".*(player|total|sum|hand).*",
        }

    def key_parts(self, found: Sequence[str]) -> list[str]:
        parts = [part for part in ("hand", "dealer", "soft", "pair") if part in found]
        return parts if parts[:2] == ["hand", "dealer"] else []

    def places(self, cells: dict[str, str], names: dict[str, str]) -> list[Hashable]:
        kind = None
        if "soft" in cells:
            kind = kind_of(cells["soft"], " ".join(words(names["soft"])))
            if kind is None:
                raise McplayError(f"{cells['soft'][:30]!r} says neither hard nor soft")
        hand, dealer = (str(whole(cells[part]) or cells[part]) for part in ("hand", "dealer"))
        pair = cells.get("pair", "")
        if ANSWERS.get(pair.lower()):
            kind = PAIRS
        elif dealer_cards(pair):
            hand, kind = f"pair of {pair}", PAIRS
        hands, cards = hands_of(hand, kind), dealer_cards(dealer)
        if kind in TOTALS and hand.isdecimal() and (len(cards) == 1 or dealer == "0"):
            return [self.place_of(int(hand), cards[0] if cards else 0, kind)]
        if hands and cards:
            return [ChartCell(hands, card, hand) for card in cards]
        raise McplayError(f"cannot tell which hand {hand[:30]!r} against {dealer[:30]!r} is")

    def place_of(self, total: int, dealer: int, kind: str) -> Hashable:
        return ChartCell(Hands.one(kind, total), dealer, str(total))

    def read_layout(self, rows: list[Row], log: ReadingLog) -> list[Entry] | None:
        return charts.read(self, log, rows)


class CardNotation(HandNotation):
    """Gymnasium's Blackjack, which has only hit and stick."""

    def place_of(self, total: int, dealer: int, kind: str) -> Hashable:
        return self.game.state((total, dealer, kind == SOFT))

    def padded(self, array: np.ndarray) -> np.ndarray:
        """A table need not go on past 21."""
        if array.shape[1:3] != (11, 2) or not 22 <= len(array) < 32:
            return array
        return np.concatenate([array, np.broadcast_to(array[0, 0, 1], (32, *array.shape[1:]))])[:32]

    def states_at(self, place: Any, log: ReadingLog) -> list[int]:
        if not isinstance(place, ChartCell):
            return [place]
        if place.surrender:
            log.note("skipped the surrender table")
        elif place.hands.kind == PAIRS:
            log.note("skipped pairs, as the game has no splitting", place.label)
        else:
            soft = place.hands.kind == SOFT
            return [_STATES[total][place.dealer][soft] for total in place.hands.totals]
        return []

    def _state_in(self, parts: list[str]) -> TableKey | None:
        """Also `soft 18 v A`."""
        at = next((i for i, part in enumerate(parts) if part in TOTALS), 2)
        kind, (total, dealer) = kind_of(parts[at]), parts[:at] + parts[at + 1 :]
        card = next(iter(dealer_cards(dealer)), whole(dealer))
        if kind not in TOTALS or card is None or whole(total) is None:
            return None
        note = "read the dealer's 11 as an ace" if whole(dealer) == 11 else ""
        return TableKey(self.game.state((whole(total), card, int(kind == SOFT))), note=note)

    def policy_rows(self, actions: list[int], labels: list[str]) -> Iterator[Sequence[object]]:
        yield ["hand", *CHART_COLUMNS]
        for kind, totals in TOTALS.items():
            for total in reversed(totals):
                states = (_STATES[total][card][kind == SOFT] for card in CHART_CARDS)
                yield [f"{kind} {total}", *(labels[actions[s]][0].upper() for s in states)]

    def choices(self, entries: list[Entry], log: ReadingLog) -> Iterator[tuple[int, int]]:
        """Each state with its action, where there is only hit and stick."""
        chart = _without_blank_low_totals(entries)
        live = set(self.game.live.tolist())
        if any(_CASINO_MOVES.intersection(code_of(cell.value) or ()) for cell in chart):
            log.note("--game blackjack-casino scores its doubles, splits and surrenders as written")
        for place, _, text, where, _ in chart:
            log.where = where
            for state in self.states_at(place, log):
                if state in live:
                    yield state, self._hit_or_stick(text, state, log)

    def _hit_or_stick(self, text: str, state: int, log: ReadingLog) -> int:
        if not text or is_data(text):
            return self.chosen(text, state, log)
        code = code_of(text)
        if code is None or "yes" in code or "no" in code:
            raise McplayError(f"{text[:30]!r} is not a move. Write H or S")
        if "split" in code:
            raise McplayError(
                f"{text!r} means split, but the hand is not written as a pair, as 8,8 is"
            )
        wanted, move = code[0], code[-1]
        if move == "double":
            log.note("read a double as a hit, but as a stick from soft 18 up")
            total, _, soft = np.unravel_index(state, OBSERVATIONS.shape)
            move = instead_of_doubling(bool(soft), int(total))
        elif move == "surrender":
            log.note("read surrender as a hit")
        elif wanted != move:
            instead = "a double" if wanted == "double" else wanted
            log.note(f"read {instead} as a {move} where it says so")
        return STICK if move == "stand" else HIT

    def check_indexing(self, table: np.ndarray, marked: np.ndarray) -> None:
        """Entries for hands that cannot be, and none for their like that can."""
        marked = marked.reshape(OBSERVATIONS.shape)
        if marked[:, 0].any() and not marked[:, 10].any():
            raise McplayError("its dealer's cards run from 0. Number them 1 (ace) to 10")
        # Few kinds of entry there may come from a slice, as in `hit[:17] = 1`.
        if len(np.unique(table[: _STATES[4][0][0]])) > 4 and not marked[21].any():
            raise McplayError("its totals run from 0. Index it by the total itself, 4 to 21")
        if marked[4:11, :, 1].any() and not marked[4:11, :, 0].any() and marked[12:22, :, 0].any():
            raise McplayError(
                "it has soft totals below 12, which cannot be, and no hard ones. Mark a usable "
                "ace with 1 or True, and not the lack of one"
            )

    def fill_values(self, q: np.ndarray, log: ReadingLog) -> None:
        """The book's table begins at 12, because below that the player always hits.

        A dict leaves the lower totals out, and an array leaves them as they began: in a tie.
        """
        by_hand = q.reshape(*OBSERVATIONS.shape, 2)
        stick, hit = by_hand[..., STICK], by_hand[..., HIT]
        decided = (stick != hit) & ~(np.isnan(stick) & np.isnan(hit))
        if not decided[4:12, 1:, 0].any() and decided[12:22].any(axis=(1, 2)).all():
            stick[4:12, 1:, 0], hit[4:12, 1:, 0] = -1, 0
            log.note("filled with hit: hard 4-11")

    def fill_choices(self, actions: np.ndarray, log: ReadingLog) -> None:
        by_hand = actions.reshape(OBSERVATIONS.shape)
        for soft, (kind, totals) in enumerate(TOTALS.items()):
            given = [total for total in totals if (by_hand[total, :, soft] >= 0).any()]
            for rows, action in zip(unwritten_rows(kind, given), (HIT, STICK), strict=True):
                if rows:
                    by_hand[rows.start : rows.stop, 1:, soft] = action
                    span = f"{rows[0]}-{rows[-1]}" if len(rows) > 1 else rows[0]
                    log.note(f"filled with {self.game.action_names[action]}", f"{kind} {span}")


def unwritten_rows(kind: str, written: Sequence[int]) -> tuple[range, range]:
    """The totals that go without saying, given those in a chart: low ones hit, high ones stand."""
    if not written:
        example = "A,7 or soft 18" if kind == SOFT else "16 or hard 16"
        raise McplayError(f"it has no {kind} hands, such as {example}")
    totals, lowest = TOTALS[kind], min(written)
    # Of the soft hands, only two aces may be left out: the others are all worth a row.
    hit = range(totals.start, min(lowest, 13) if kind == SOFT else lowest)
    return hit, range(max(written) + 1, totals.stop)


def instead_of_doubling(soft: bool, total: int) -> str:
    """What a lone D means where no double is allowed."""
    return "stand" if soft and total >= 18 else "hit"


def _spot(place: Any) -> ChartCell:
    if isinstance(place, ChartCell):
        return place
    total, dealer, soft = map(int, np.unravel_index(place, OBSERVATIONS.shape))
    return ChartCell(Hands.one(SOFT if soft else HARD, total), dealer)


def _without_blank_low_totals(chart: list[Entry]) -> list[Entry]:
    """In a zeroed array, a policy that begins at 12 has 0 for every lower total."""
    spots = {cell: _spot(cell.state) for cell in chart}
    low = {cell: at.hands for cell, at in spots.items() if at.hands in _LOW_HANDS and at.dealer}
    blank = set(low.values()) == _LOW_HANDS and all(whole(cell.value) == 0 for cell in low)
    if blank and any(whole(cell.value) == 1 for cell in chart):
        return [cell for cell in chart if cell not in low]
    return chart
