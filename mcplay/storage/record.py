"""The player's record: results, matches, accuracy and trouble spots, for each game."""

import math
import threading
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field
from typing import Any

from mcplay.storage.store import Store
from mcplay.words import NOISE

_OWED_PER_MISTAKE, _MOST_OWED = 2, 6
_STRETCH = 10  # moves that are counted together, for the trend
_LARGEST = 1e100  # of any number in the file


@dataclass
class Spot:
    """One situation."""

    met: int = 0
    wrong: int = 0
    cost: float = 0.0
    owed: int = 0  # right answers still to give before the drill lets it go

    @property
    def urgency(self) -> float:
        return self.owed * self.cost / max(self.wrong, 1) + 1e-300  # never 0, as it is a weight


@dataclass(frozen=True)
class MatchResult:
    day: str  # as 2027-01-31
    opponent: str
    rounds: int
    score: float
    its_score: float | None  # None if the agent got lost
    cost: float | None = None  # of each side's decisions; None where they are not judged
    its_cost: float | None = None
    beaten: str = ""  # the rung of the ladder that it won

    @property
    def outcome(self) -> str:
        """By score."""
        if self.its_score is None:
            return "won"
        if math.isclose(self.score, self.its_score, rel_tol=1e-12, abs_tol=NOISE):
            return "drew"
        return "won" if self.score > self.its_score else "lost"


@dataclass
class Record:
    rounds: int = 0
    wins: int = 0
    losses: int = 0
    score: float = 0.0
    spots: dict[int, Spot] = field(default_factory=dict)  # by the observation's number
    decisions: int = 0
    mistakes: int = 0
    cost: float = 0.0
    stretches: list[tuple[int, int]] = field(default_factory=list)  # moves, mistakes; oldest first
    matches: list[MatchResult] = field(default_factory=list)

    @property
    def accuracy(self) -> float | None:
        return 1 - self.mistakes / self.decisions if self.decisions else None

    def trend(self, points: int) -> list[tuple[int, float]]:
        """At most that many equal spells of play: the moves made by its end, and its accuracy."""
        size = max(math.ceil(len(self.stretches) / points), 1)
        made, trend = self.decisions, []
        for end in range(len(self.stretches), 0, -size):
            moves, mistakes = map(sum, zip(*self.stretches[max(end - size, 0) : end], strict=True))
            if moves >= _STRETCH / 2:  # a move or two would show as 0% or 100%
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
            unfilled = self.stretches and self.stretches[-1][0] < _STRETCH
            before = self.stretches.pop() if unfilled else (0, 0)
            self.stretches.append((before[0] + moves, before[1] + mistakes))
        for observation, new in later.spots.items():
            spot = self.spots.setdefault(observation, Spot())
            spot.met += new.met
            spot.wrong += new.wrong
            spot.cost += new.cost
            paid = max(spot.owed - (new.met - new.wrong), 0)
            spot.owed = min(paid + _OWED_PER_MISTAKE * new.wrong, _MOST_OWED)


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


def _encode(records: Records) -> dict[str, Any]:
    return {game: asdict(record) for game, record in records.items()}


def _decode(saved: dict[str, Any]) -> Records:
    records: Records = defaultdict(Record)
    for game, fields in saved.items():
        spots = {int(observation): Spot(**spot) for observation, spot in fields["spots"].items()}
        stretches = [(moves, mistakes) for moves, mistakes in fields["stretches"]]
        matches = [MatchResult(**match) for match in fields["matches"]]
        records[game] = Record(
            **fields | {"spots": spots, "stretches": stretches, "matches": matches}
        )
        _check(records[game])
    return records


def _check(record: Record) -> None:
    counts = [record.rounds, record.wins, record.losses, record.decisions, record.mistakes]
    counts += [count for stretch in record.stretches for count in stretch]
    amounts, words = [record.score, record.cost], []
    for spot in record.spots.values():
        counts += vars(spot).values()
    for match in record.matches:
        counts.append(match.rounds)
        amounts += [match.score, match.its_score or 0, match.cost or 0, match.its_cost or 0]
        words += [match.day, match.opponent, match.beaten]
    if not all(0 <= count < _LARGEST for count in [*counts, *map(abs, amounts)]):
        raise ValueError("a number is out of range")
    if not all(isinstance(word, str) for word in words):
        raise TypeError("a name is not text")


def _from_format_1(saved: dict[str, Any]) -> dict[str, Any]:
    """It had no matches or trend, and its totals of moves were the sums over its spots."""
    sums = {"decisions": "met", "mistakes": "wrong", "cost": "cost"}
    for fields in saved.values():
        for total, part in sums.items():
            fields[total] = sum(spot[part] for spot in fields["spots"].values())
        fields |= {"stretches": [], "matches": []}
    return saved
