"""What a match came to: who won on score and on decisions, where the sides differed, and why."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from mcplay.match.round import Account, Decision, Round, decimals_shown
from mcplay.solver import rounding
from mcplay.words import amount, listed, plural

_ROUNDS_NAMED = 4


@dataclass(frozen=True)
class Disagreement:
    """A situation in which the agent chose otherwise, or the person went wrong."""

    round: int  # from 0
    person: Decision
    agent: Decision | None  # None if it was never there
    times: int  # that the person chose so in this round


class Review:
    def __init__(self, rounds: Sequence[tuple[Round, Round]]) -> None:
        """Each of `rounds` is the person's and the agent's, and is over."""
        self.rounds = rounds
        self._table = rounds[0][0].game.table if rounds else None
        self.decimals = decimals_shown(rounds[0][0].game) if rounds else 2
        self.person = Account.of([person for person, _ in rounds])
        self.agent = Account.of([agent for _, agent in rounds])
        self.times_lost = sum(agent.lost for _, agent in rounds)
        self.differences = [
            found for index, pair in enumerate(rounds) for found in _differences(index, *pair)
        ]

    @property
    def lead(self) -> float:
        return rounding.beyond(
            self.person.score - self.agent.score, rounding.tie(self._table, self.person.score)
        )

    @property
    def skill(self) -> float:
        """The lead that the person's decisions would give them on average. It is as it is shown."""
        its, mine = self._shown(self.agent.cost), self._shown(self.person.cost)
        return 0.0 if its == mine else self._shown(its - mine)  # both may be infinite

    @property
    def holds_on_decisions(self) -> bool:
        """Whether the person chose at least as well. Near ties alone never fail them."""
        faultless = not any(person.mistakes or person.out_of_time for person, _ in self.rounds)
        return self.skill >= 0 or faultless or bool(self.times_lost)

    def on_score(self) -> str:
        return "You win: the agent got lost." if self.times_lost else _verdict(self.lead)

    def on_decisions(self) -> str:
        if self.times_lost:
            cost = amount(self._shown(self.person.cost))
            return f"Yours cost {cost}. The agent's were not added up."
        return _verdict(self.skill)

    def moral(self) -> str:
        """Why the two verdicts differ, if they do."""
        noun = self.rounds[0][0].game.episode_noun
        if self.times_lost:
            return "The agent was going round in circles, or wandering, so it was stopped."
        parted = [
            str(index)
            for index, (person, agent) in enumerate(self.rounds, 1)
            if _actions(person) != _actions(agent)
        ]
        if not parted:
            return "You made the same choices with the same luck, so the scores had to be equal."
        if math.isinf(self.person.cost + self.agent.cost):
            whose = "yours" if math.isinf(self.person.cost) else "the agent's"
            return f"A move of {whose} risked never finishing, and no score is worth that risk."
        luck = self._shown(self._shown(self.lead) - self.skill)
        if not luck:
            return "Luck favoured neither side, so the decisions alone made the score."
        where = f"the {plural(len(parted), noun)} in which you differed"
        if len(parted) <= _ROUNDS_NAMED:
            nouns = noun if len(parted) == 1 else f"{noun}s"
            where = f"{nouns} {listed(parted)}, where you differed"
        return (
            f"On average these choices would leave you {_standing(self.skill)}. This time you "
            f"ended {_standing(self.lead)}, because chance favoured "
            f"{'you' if luck > 0 else 'the agent'} by {amount(abs(luck))} in {where}."
        )

    def _shown(self, value: float) -> float:
        return round(value, self.decimals)


def _differences(index: int, person: Round, agent: Round) -> list[Disagreement]:
    """In the order met. A side's nth visit to a situation is set beside the other's nth or last."""
    theirs: dict[int, list[Decision]] = {}
    for decision in agent.decisions:
        theirs.setdefault(decision.observation, []).append(decision)
    visits: Counter[int] = Counter()
    found: dict[tuple[int, int], Disagreement] = {}
    for mine in person.decisions:
        there = theirs.get(mine.observation)
        its = there[min(visits[mine.observation], len(there) - 1)] if there else None
        visits[mine.observation] += 1
        if mine.cost or (its and its.action != mine.action):
            key = mine.observation, mine.action
            first = found.get(key, Disagreement(index, mine, its, 0))
            found[key] = replace(first, times=first.times + 1)
    return list(found.values())


def _actions(played: Round) -> list[int]:
    return [decision.action for decision in played.decisions]


def _verdict(lead: float) -> str:
    return f"You {'win' if lead > 0 else 'lose'} by {amount(abs(lead))}." if lead else "A draw."


def _standing(lead: float) -> str:
    return f"{amount(abs(lead))} {'ahead' if lead > 0 else 'behind'}" if lead else "level"
