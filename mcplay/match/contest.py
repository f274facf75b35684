"""A match: a person and an agent, with the same luck."""

import random
from collections import defaultdict
from dataclasses import dataclass

from mcplay.files.record import Record
from mcplay.match.dealing import new_round, record_of
from mcplay.match.opponent import Opponent
from mcplay.match.round import Account, Decision, Round
from mcplay.words import number


@dataclass(frozen=True)
class Habit:
    """One wrong move, however often it was made."""

    decision: Decision
    times: int
    cost: float


class Contest:
    """The agent never moves before the person, so nothing it does can show them what is to come."""

    def __init__(self, opponent: Opponent, length: int, rng: random.Random) -> None:
        self.opponent, self.length, self.game = opponent, length, opponent.game
        self.rounds: list[tuple[Round, Round]] = []  # the person's and the agent's
        self.news = Record()  # what the person's latest move adds to their record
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
        luck = self._luck.getrandbits(64)
        self.rounds.append((new_round(self.game, luck), new_round(self.game, luck)))

    def act(self, action: int) -> Decision:
        """The person's move. On a board the agent answers it; with cards it waits for the end."""
        decision = self.person.act(action)
        self.news = record_of(self.person, scored=True)
        if not self.game.opponent_waits and not self.agent.done:
            self.opponent.move(self.agent, self._whims)
        while self.person.done and not self.agent.done:
            self.opponent.move(self.agent, self._whims)
        return decision

    def accounts(self) -> tuple[Account, Account]:
        return (
            Account.of(person for person, _ in self.finished),
            Account.of(agent for _, agent in self.finished),
        )

    @property
    def times_lost(self) -> int:
        return sum(agent.lost for _, agent in self.finished)

    def habits(self) -> list[Habit]:
        """The person's mistakes, costliest first."""
        made = defaultdict(list)
        for person, _ in self.finished:
            for decision in person.decisions:
                if decision.cost:
                    made[decision.observation, decision.action].append(decision)
        habits = [Habit(same[0], len(same), sum(d.cost for d in same)) for same in made.values()]
        return sorted(habits, key=lambda habit: -habit.cost)

    def headline(self) -> str:
        person, agent = self.accounts()
        if self.times_lost:
            return "You win: the agent got lost."
        lead = person.score - agent.score
        by = number(abs(lead))
        return "A draw." if not lead else f"You win by {by}." if lead > 0 else f"You lose by {by}."

    def moral(self) -> str:
        """Whether it was skill or luck."""
        person, agent = self.accounts()
        skill, luck = round(agent.cost - person.cost, 2), round(person.luck - agent.luck, 2)
        if self.times_lost:
            return "Its policy goes round in circles, so it was stopped."
        if not skill and not luck:
            return "You played equally well, and had the same luck."
        played = f"{abs(skill):.2f} {_how(skill)} than" if skill else "as well as"
        if not luck:
            return f"You played {played} the agent, and had the same luck."
        return (
            f"You played {played} the agent. Your luck was {abs(luck):.2f} {_how(luck)} than its."
        )


def _how(lead: float) -> str:
    return "better" if lead > 0 else "worse"
