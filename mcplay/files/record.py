"""The player's record: results, accuracy and trouble spots, for each game."""

import threading
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field
from typing import Any

from mcplay.files.store import Store

_OWED_PER_MISTAKE, _MOST_OWED = 2, 6


@dataclass
class Spot:
    """One situation."""

    met: int = 0
    wrong: int = 0
    cost: float = 0.0
    owed: int = 0  # right answers still to give before the drill lets it go

    @property
    def urgency(self) -> float:
        return self.owed * self.cost / max(self.wrong, 1) + 1e-12


@dataclass
class Record:
    rounds: int = 0
    wins: int = 0
    losses: int = 0
    score: float = 0.0
    spots: dict[int, Spot] = field(default_factory=dict)  # by the observation's number

    @property
    def decisions(self) -> int:
        return sum(spot.met for spot in self.spots.values())

    @property
    def accuracy(self) -> float | None:
        wrong = sum(spot.wrong for spot in self.spots.values())
        return 1 - wrong / self.decisions if self.decisions else None

    @property
    def cost(self) -> float:
        return sum(spot.cost for spot in self.spots.values())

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
        self.merge(Record(spots={observation: Spot(1, int(wrong), cost)}))

    def merge(self, later: "Record") -> None:
        self.rounds += later.rounds
        self.wins += later.wins
        self.losses += later.losses
        self.score += later.score
        for observation, new in later.spots.items():
            spot = self.spots.setdefault(observation, Spot())
            spot.met += new.met
            spot.wrong += new.wrong
            spot.cost += new.cost
            paid = max(spot.owed - (new.met - new.wrong), 0)
            spot.owed = min(paid + _OWED_PER_MISTAKE * new.wrong, _MOST_OWED)


Records = defaultdict[str, Record]
"""By the game's name."""


class RecordBook:
    """The record on disk. Additions are written on a thread, so a slow disk delays no player."""

    def __init__(self, warn: Callable[[str], None]) -> None:
        self._store = Store("record", _decode, _encode, warn)
        self._unwritten: list[tuple[str, Record]] = []
        self._writing = threading.RLock()
        self._scribe = ThreadPoolExecutor(1, "record")

    def read(self) -> Records:
        with self._writing:
            records = self._store.read()
            _merge(records, self._unwritten)
            return records

    def add(self, game: str, record: Record) -> None:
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
        record = records[game] = Record(**fields | {"spots": spots})
        counts = [record.rounds, record.wins, record.losses, abs(record.score)]
        counts += [count for spot in spots.values() for count in vars(spot).values()]
        if not all(0 <= count < 1e15 for count in counts):
            raise ValueError(game)
    return records
