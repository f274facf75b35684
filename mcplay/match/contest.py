"""A match: a person and an agent, with the same luck."""

import datetime
import random
from collections.abc import Sequence

from mcplay.match.dealing import new_round, record_of
from mcplay.match.opponent import Opponent
from mcplay.match.review import Review
from mcplay.match.round import Decision, Round
from mcplay.storage.record import MatchResult, Record


class Contest:
    """The agent never moves before the person, so nothing it does can show them what is to come."""

    def __init__(
        self,
        opponent: Opponent,
        length: int,
        rng: random.Random,
        on_new_maps: Sequence[Opponent] = (),
    ) -> None:
        """If each round has a map of its own, `on_new_maps` has the opponent for each."""
        self.opponent, self.length, self.game = opponent, length, opponent.game
        self.on_new_maps = on_new_maps
        self.rounds: list[tuple[Round, Round]] = []  # the person's and the agent's
        self.news = Record()  # what the latest deal or move adds to their record
        self._luck = random.Random(rng.getrandbits(64))
        self._whims = random.Random(rng.getrandbits(64))
        self.next_round()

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
            self.game = self.opponent.game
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
