"""An episode is a sequence of `Step`s. A `Playthrough` plays one, a move at a time."""

import random
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mcplay.mdp.outcomes import END, Event, OutcomeTable
from mcplay.words import plural

_COUNTED = {Event.FELL: "fall", Event.CRASHED: "crash"}


class Step(NamedTuple):
    """One move and what came of it. The kernels keep the same in an `EpisodeBuffer`."""

    observation: int
    action: int
    reward: float
    following: int  # an observation, or END
    event: Event = Event.NOTHING
    place: int = -1  # the square that the move reached, before any return to a start
    chance: float = 1.0  # that the player had of choosing this action


class Playthrough:
    """Two with the same `luck` meet the same chances at each step, whatever is played in them."""

    def __init__(self, table: OutcomeTable, luck: int, start: int | None = None) -> None:
        """Begin at the observation `start`, or else as the game does."""
        self.table, self._luck = table, random.Random(luck)
        if start is None:
            starts = table.start.nonzero()[0].tolist()
            self.state = self._luck.choices(starts, table.start[starts].tolist())[0]
        else:
            self.state = table.entries[start]
        self.first_observation = self.observation
        self.moves: list[Step] = []
        self.reward = 0.0

    @property
    def observation(self) -> int:
        return END if self.state == END else int(self.table.observed[self.state])

    @property
    def last_observation(self) -> int:
        """The present one or, after the end, the one in which the last move was made."""
        return self.moves[-1].observation if self.state == END else self.observation

    @property
    def share(self) -> float:
        """How much of what the table has at stake rides on the next move: half, after a split."""
        return 1.0

    def aim(self, action: int) -> Step:
        """What an action would do, if it did not slip."""
        return _move(self.table, _aimed(self.table, self.state, action))

    def move(self, action: int) -> Step:
        """Take a legal action."""
        self.moves.append(move := self._advance(action))
        self.reward += move.reward
        return move

    def story(self) -> str:
        """How it went, in a few words."""
        counts = {noun: sum(e in move.event for move in self.moves) for e, noun in _COUNTED.items()}
        mishaps = [plural(count, noun) for noun, count in counts.items() if count]
        return ", ".join([plural(len(self.moves), "step"), *mishaps])

    def _advance(self, action: int) -> Step:
        outcome = self._outcome(self.table.outcomes(self.state, action))
        self.state = int(self.table.next[outcome])
        return _move(self.table, outcome)

    def _outcome(self, outcomes: range) -> int:
        return self._luck.choices(outcomes, self.table.chance[outcomes].tolist())[0]


class Replay(Playthrough):
    """An episode that was played elsewhere, each move as the likeliest outcome that fits it."""

    def __init__(self, table: OutcomeTable, moves: Sequence[Step]) -> None:
        super().__init__(table, 0, moves[0].observation)
        self._given = moves

    def _outcome(self, outcomes: range) -> int:
        table, given = self.table, self._given[len(self.moves)]
        fitting = [outcome for outcome in outcomes if _move(table, outcome)[:4] == given[:4]]
        return max(fitting, key=lambda o: (round(table.chance[o], 9), -int(table.event[o])))


def _move(table: OutcomeTable, outcome: int) -> Step:
    state, action = divmod(int(table.pair[outcome]), table.n_actions)
    following = int(table.next[outcome])
    return Step(
        int(table.observed[state]),
        action,
        float(table.reward[outcome]),
        END if following == END else int(table.observed[following]),
        Event(int(table.event[outcome])),
        int(table.place[outcome]),
    )


def _aimed(table: OutcomeTable, state: int, action: int) -> int:
    return min(table.outcomes(state, action), key=lambda o: int(table.event[o]) & Event.SLIPPED)


def aimed_paths(table: OutcomeTable, actions: np.ndarray, per_square: int = 1) -> list[list[int]]:
    """From each start, the squares that `actions` lead through if no move slips.

    A path stops at the end, at a crash, or where it would go round again. A board's square holds
    `per_square` observations in a row.
    """
    paths = []
    for state in table.start.nonzero()[0].tolist():
        path, been = [int(table.observed[state]) // per_square], set()
        while state != END and state not in been:
            been.add(state)
            outcome = _aimed(table, state, actions[table.observed[state]])
            path.append(int(table.place[outcome]))
            mishap = int(table.event[outcome]) & (Event.CRASHED | Event.FELL)
            state = END if mishap else int(table.next[outcome])
        paths.append(path)
    return paths
