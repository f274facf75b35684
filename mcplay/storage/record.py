"""The player's record: results, matches, accuracy and trouble spots, for each game."""

import math
import threading
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated, Any

import msgspec

from mcplay.schemas import Strict
from mcplay.storage.store import Store
from mcplay.words import NOISE

_OWED_PER_MISTAKE, _MOST_OWED = 2, 6
_SPELL = 10  # moves that are counted together, for the trend
_LARGEST = 1e100  # a bound also keeps NaN out of the file

Count = Annotated[int, msgspec.Meta(ge=0)]
Cost = Annotated[float, msgspec.Meta(ge=0)]  # infinite for a move that leaves no way to finish
TotalCost = Annotated[float, msgspec.Meta(gt=-_LARGEST)]  # stopping at a time limit can gain
Amount = Annotated[float, msgspec.Meta(gt=-_LARGEST, lt=_LARGEST)]


class Spot(Strict):
    """One situation."""

    met: Count = 0
    wrong: Count = 0
    cost: Cost = 0.0
    owed: Count = 0  # right answers still to give before the drill lets it go

    @property
    def urgency(self) -> float:
        """A weight, and so neither 0 nor infinite."""
        return self.owed * min(self.cost, _LARGEST) / max(self.wrong, 1) + 1e-300


class MatchResult(Strict):
    day: str  # as 2027-01-31
    opponent: str
    rounds: Count
    score: Amount
    its_score: Amount | None  # None if the agent got lost
    cost: TotalCost | None = None  # of each side's decisions; None where they are not judged
    its_cost: TotalCost | None = None
    beaten: str = ""  # the rung of the ladder that it won

    @property
    def outcome(self) -> str:
        """By score."""
        if self.its_score is None:
            return "won"
        if math.isclose(self.score, self.its_score, rel_tol=1e-12, abs_tol=NOISE):
            return "drew"
        return "won" if self.score > self.its_score else "lost"


class Record(Strict):
    """One game's. This is also its layout in the file, in format 2."""

    rounds: Count = 0
    wins: Count = 0
    losses: Count = 0
    score: Amount = 0.0
    spots: dict[int, Spot] = msgspec.field(default_factory=dict)  # by the observation's number
    decisions: Count = 0
    mistakes: Count = 0
    cost: TotalCost = 0.0
    # The moves and mistakes of each spell of play, oldest first.
    stretches: list[tuple[Count, Count]] = msgspec.field(default_factory=list)
    matches: list[MatchResult] = msgspec.field(default_factory=list)

    @property
    def accuracy(self) -> float | None:
        return 1 - self.mistakes / self.decisions if self.decisions else None

    def trend(self, points: int) -> list[tuple[int, float]]:
        """At most that many spells of play: the moves made by the end of each, and its accuracy."""
        spells = list(self.stretches)
        if len(spells) > 1 and spells[-1][0] < _SPELL / 2:  # alone, it could show as 0% or 100%
            spells[-2:] = [_summed(spells[-2:])]
        size = max(math.ceil(len(spells) / points), 1)
        made, trend = self.decisions, []
        for end in range(len(spells), 0, -size):
            moves, mistakes = _summed(spells[max(end - size, 0) : end])
            if moves:
                trend.append((made, 1 - mistakes / moves))
            made -= moves
        return trend[::-1]

    @property
    def beaten(self) -> set[str]:
        """The rungs of the ladder that have been won."""
        return {match.beaten for match in self.matches if match.beaten}

    @property
    def owed(self) -> dict[int, Spot]:
        """The situations that are waiting to be drilled."""
        return {observation: spot for observation, spot in self.spots.items() if spot.owed}

    @property
    def trouble(self) -> list[tuple[int, Spot]]:
        """Situations that were ever got wrong: those still owed first, then by cost."""
        wrong = [(observation, spot) for observation, spot in self.spots.items() if spot.wrong]
        return sorted(wrong, key=lambda item: (not item[1].owed, -item[1].cost))

    def add_round(self, reward: float) -> None:
        self.merge(Record(1, int(reward > 0), int(reward < 0), reward))

    def add_decision(self, observation: int, cost: float, wrong: bool) -> None:
        move = Record(decisions=1, mistakes=int(wrong), cost=cost, stretches=[(1, int(wrong))])
        move.spots[observation] = Spot(1, int(wrong), cost)
        self.merge(move)

    def merge(self, later: "Record") -> None:
        self.rounds += later.rounds
        self.wins += later.wins
        self.losses += later.losses
        self.score += later.score
        self.decisions += later.decisions
        self.mistakes += later.mistakes
        self.cost += later.cost
        self.matches += later.matches
        for moves, mistakes in later.stretches:
            unfilled = self.stretches and self.stretches[-1][0] < _SPELL
            before = self.stretches.pop() if unfilled else (0, 0)
            self.stretches.append((before[0] + moves, before[1] + mistakes))
        for observation, new in later.spots.items():
            spot = self.spots.setdefault(observation, Spot())
            spot.met += new.met
            spot.wrong += new.wrong
            spot.cost += new.cost
            paid = max(spot.owed - (new.met - new.wrong), 0)
            spot.owed = min(paid + _OWED_PER_MISTAKE * new.wrong, _MOST_OWED)


def _summed(spells: list[tuple[int, int]]) -> tuple[int, int]:
    return sum(moves for moves, _ in spells), sum(mistakes for _, mistakes in spells)


Records = defaultdict[str, Record]
"""By `catalog.record_key`."""


class RecordBook:
    """The record on disk. Additions are written on a thread, so a slow disk delays no player."""

    def __init__(self, warn: Callable[[str], None]) -> None:
        self._store = Store("record", _decode, _encode, warn, [_from_format_1])
        self._unwritten: list[tuple[str, Record]] = []
        self._writing = threading.RLock()
        self._scribe = ThreadPoolExecutor(1, "record")

    def read(self) -> Records:
        with self._writing:
            records = self._store.read()
            _merge(records, self._unwritten)
            return records

    def due(self) -> dict[str, int]:
        """How many situations are waiting to be drilled, in each game that has any."""
        return {game: len(record.owed) for game, record in self.read().items() if record.owed}

    def add(self, game: str, record: Record) -> None:
        if record != Record():
            self._unwritten.append((game, record))
            self._scribe.submit(self._write)

    def rename(self, old: str, new: str) -> None:
        """Move a game's record to another key, and add it to any that is there."""

        def move(records: Records) -> None:
            if old in records:
                moved = records.pop(old)
                if new in records:
                    records[new].merge(moved)
                else:
                    records[new] = moved

        with self._writing:
            self._write()
            self._store.update(move)

    def close(self) -> None:
        self._scribe.shutdown()
        self._write()

    def _write(self) -> None:
        with self._writing:
            batch = list(self._unwritten)
            if batch and self._store.update(lambda records: _merge(records, batch)) is not None:
                del self._unwritten[: len(batch)]


def _merge(records: Records, additions: list[tuple[str, Record]]) -> None:
    for game, record in additions:
        records[game].merge(record)


def _encode(records: Records) -> Any:
    return msgspec.to_builtins(dict(records), enc_hook=lambda numpy_number: numpy_number.item())


def _decode(saved: object) -> Records:
    return defaultdict(Record, _converted(saved, dict[str, Record]))


def _converted(saved: object, schema: Any) -> Any:
    try:
        return msgspec.convert(saved, schema, str_keys=True)
    except msgspec.ValidationError as error:
        raise ValueError(error) from None  # which tells the store that the file is damaged


class _Format1(Strict):
    """It had no matches or trend, and its totals of moves were the sums over its spots."""

    spots: dict[int, Spot]
    rounds: Count = 0
    wins: Count = 0
    losses: Count = 0
    score: Amount = 0.0

    def upgraded(self) -> Record:
        spots = self.spots.values()
        return Record(
            **msgspec.structs.asdict(self),
            decisions=sum(spot.met for spot in spots),
            mistakes=sum(spot.wrong for spot in spots),
            cost=sum(spot.cost for spot in spots),
        )


def _from_format_1(saved: object) -> Any:
    old = _converted(saved, dict[str, _Format1])
    upgraded = {game: record.upgraded() for game, record in old.items()}
    return msgspec.to_builtins(upgraded, str_keys=True)
