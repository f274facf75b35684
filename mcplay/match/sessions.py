"""A person's time at a game, with no screen: a match against an agent, or play and drill."""

import datetime
import random
from collections.abc import Sequence

from mcplay.match.levels import RUNGS, next_rung
from mcplay.match.opponents import Opponent
from mcplay.match.review import Review
from mcplay.match.round import Decision, Round, new_round
from mcplay.mdp.game import Game
from mcplay.storage.record import MatchResult, Record


class MatchSession:
    """The agent never moves before the person, so nothing it does can show them what is to come."""

    def __init__(
        self,
        opponent: Opponent,
        length: int,
        rng: random.Random,
        on_new_maps: Sequence[Opponent] = (),
    ) -> None:
        """If each round has a map of its own, `on_new_maps` has the opponent for each."""
        self.opponent, self.length, self.on_new_maps = opponent, length, on_new_maps
        self.rounds: list[tuple[Round, Round]] = []  # the person's and the agent's
        self.news = Record()  # what the latest deal or move adds to their record
        self._luck = random.Random(rng.getrandbits(64))
        self._whims = random.Random(rng.getrandbits(64))
        self.next_round()

    @property
    def game(self) -> Game:
        return self.opponent.game

    @property
    def person(self) -> Round:
        return self.rounds[-1][0]

    @property
    def agent(self) -> Round:
        return self.rounds[-1][1]

    @property
    def finished(self) -> list[tuple[Round, Round]]:
        return self.rounds if self.person.done else self.rounds[:-1]

    @property
    def over(self) -> bool:
        return len(self.finished) == self.length

    def next_round(self) -> None:
        if self.on_new_maps:
            self.opponent = self.on_new_maps[len(self.rounds)]
        luck = self._luck.getrandbits(64)
        self.rounds.append((new_round(self.game, luck), new_round(self.game, luck)))
        self._take_stock()  # a natural can settle a hand at once

    def act(self, action: int) -> Decision:
        """The person's move. On a board the agent answers it; with cards it waits for the end."""
        decision = self.person.act(action)
        if not self.game.opponent_waits and not self.agent.done:
            self.opponent.move(self.agent, self._whims)
        self._take_stock()
        return decision

    def review(self) -> Review:
        return Review(self.finished)

    @property
    def unfinished(self) -> bool:
        """Whether leaving now would drop a match that has begun."""
        return not self.over and any(person.decisions for person, _ in self.rounds)

    @property
    def climbs_to(self) -> str:
        """The rung above the one that this match has beaten, if any."""
        rung = self.opponent.rung
        return next_rung([rung]) if rung in RUNGS[:-1] and not self.why_not_climbed() else ""

    def why_not_climbed(self) -> str:
        """For an opponent on the ladder. Empty if this match beats it."""
        if not self.over:
            return "Finish a match to climb the ladder."
        if self.length < self.game.usual_rounds:
            least = f"{self.game.usual_rounds} {self.game.episode_noun}s"
            return f"It takes a match of {least} to climb the ladder."
        if any(decision.hinted for person, _ in self.rounds for decision in person.decisions):
            return "A match with hints does not count for the ladder."
        if not self.review().holds_on_decisions:
            return f"To beat {self.opponent.rung}, your decisions must cost no more than its do."
        return ""

    def _take_stock(self) -> None:
        while self.person.done and not self.agent.done:
            self.opponent.move(self.agent, self._whims)
        self.news = record_of(self.person, scored=True)
        if self.on_new_maps:
            self.news.spots.clear()  # the map will not come again, so there is nothing to drill
        if self.over:
            self.news.matches.append(self._result())

    def _result(self) -> MatchResult:
        review = self.review()
        return MatchResult(
            datetime.date.today().isoformat(),
            self.opponent.name,
            self.length,
            review.person.score,
            None if review.times_lost else review.agent.score,
            review.person.cost,
            None if review.times_lost else review.agent.cost,
            "" if self.why_not_climbed() else self.opponent.rung,
        )


class PlaySession:
    """Playing alone: ordinary rounds, or a drill of the situations that the person gets wrong."""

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


def drill_start(game: Game, record: Record, rng: random.Random) -> int | None:
    """A situation that the person gets wrong, the likelier the more it has cost them."""
    spots = {s: spot.urgency for s, spot in record.owed.items() if s in game.live}
    return rng.choices(list(spots), list(spots.values()))[0] if spots else None


def record_of(played: Round, scored: bool) -> Record:
    """What a round's latest move adds to the record or, before any move, what its deal does.

    A round that is not `scored` has no result.
    """
    record = Record()
    if scored and played.done:
        record.add_round(played.reward)
    for decision in played.decisions[-1:]:
        if decision.cost or not decision.hinted:
            record.add_decision(decision.observation, decision.cost, decision.wrong)
    # A cost joins the total with its round's score, so that optimal play less the one is the other.
    record.cost = played.account().cost if record.rounds else 0.0
    return record
