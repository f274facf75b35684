"""Playing alone: ordinary rounds, or a drill of the situations that the person gets wrong."""

import random

from mcplay.match.dealing import drill_start, new_round, record_of
from mcplay.match.round import Decision, Round
from mcplay.mdp.game import Game
from mcplay.storage.record import Record


class Practice:
    def __init__(self, game: Game, record: Record, rng: random.Random, drill: bool = False) -> None:
        """`record` is the person's so far. Each move is added to it, and steers the drill."""
        self.game, self.record, self._rng = game, record, rng
        self.scored: list[Round] = []  # the ordinary rounds that are over
        self.drilled: list[Decision] = []
        self.news = Record()  # what the latest deal or move added to the record
        self.drilling = drill
        self._interrupted: Round | None = None  # an ordinary round that waits for the drill's end
        self.next_round()

    def set_drilling(self, drilling: bool) -> None:
        """Begin or end the drill. A round that it interrupts goes on afterwards."""
        if not self.drilling and not self.person.done:
            self._interrupted = self.person
        self.drilling = drilling
        self.next_round()

    def next_round(self) -> None:
        """Deal again. The drill ends when no situation is left in it."""
        start = drill_start(self.game, self.record, self._rng) if self.drilling else None
        self.drilling = start is not None
        if self._interrupted and not self.drilling:
            self.person, self._interrupted, self.news = self._interrupted, None, Record()
        else:
            self.person = new_round(self.game, self._rng.getrandbits(64), start)
            self._take_note()  # a deal may settle the round by itself

    def act(self, action: int) -> Decision:
        decision = self.person.act(action)
        if self.drilling:
            self.drilled.append(decision)
        self._take_note()
        return decision

    def _take_note(self) -> None:
        self.news = record_of(self.person, scored=not self.drilling)
        self.record.merge(self.news)
        if self.person.done and not self.drilling:
            self.scored.append(self.person)
