"""The outcome table: all that can follow each state and action. Sampler and solver share it."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntFlag
from functools import cached_property
from typing import TypeVar

import numpy as np

from mcplay.errors import McplayError
from mcplay.mdp import graph

END = -1
"""The state, and the observation, that follows the last step of an episode."""

MAX_OUTCOMES = 8_000_000
MAX_REWARD = 1e15

S = TypeVar("S", bound=Hashable)


class Event(IntFlag):
    """What a person would say of an outcome, besides its reward."""

    NOTHING = 0
    SLIPPED = 1  # the move was not the one that was chosen
    FELL = 2
    CRASHED = 4
    ARRIVED = 8


def _nothing() -> np.ndarray:
    return np.zeros(0, np.int64)


@dataclass(frozen=True, eq=False)
class OutcomeTable:
    """The states that play can reach, numbered from 0, and their outcomes in order of `pair`.

    A state is all that decides what happens next; an observation is what the player sees of it.
    They differ in Blackjack alone, where a natural looks like any other soft 21. An action that
    is not legal in a state has no outcomes there.

    A state that can never be left and pays nothing is an end, whether or not the game says so:
    outcomes that lead there lead to END. `explore` and `reached` then leave the state out.
    """

    n_actions: int
    start: np.ndarray  # (states,) the chance that an episode begins there
    observed: np.ndarray  # (states,) the observation's number
    pair: np.ndarray  # (outcomes,) state * n_actions + action
    chance: np.ndarray  # (outcomes,)
    next: np.ndarray  # (outcomes,) a state, or END
    reward: np.ndarray  # (outcomes,)
    event: np.ndarray = field(default_factory=_nothing)  # (outcomes,) of `Event`
    place: np.ndarray = field(default_factory=_nothing)  # (outcomes,) where on a board, or -1

    def __post_init__(self) -> None:
        if not len(self.event):
            object.__setattr__(self, "event", np.zeros(self.pair.shape, np.uint8))
            object.__setattr__(self, "place", np.full(self.pair.shape, -1))
        # Compiled code indexes with these numbers and checks no bounds.
        n_pairs = self.n_states * self.n_actions
        sound = (
            self.start.shape == self.observed.shape == (self.n_states,)
            and self.pair.shape == self.chance.shape == self.next.shape == self.reward.shape
            and self.pair.ndim == 1
            and 0 < self.n_states <= len(self.pair)
            and self.event.shape == self.place.shape == self.pair.shape
            and np.all(self.pair[1:] >= self.pair[:-1])
            and 0 <= self.pair[0] <= self.pair[-1] < n_pairs
            and np.all((self.next >= END) & (self.next < self.n_states))
            and -MAX_REWARD <= self.reward_range[0] <= self.reward_range[1] <= MAX_REWARD
            and np.all(self.chance > 0)
            and np.all(self.start >= 0)
            and self.legal.any(axis=1).all()
            and np.all(
                np.abs(np.bincount(self.pair, self.chance, n_pairs) - self.legal.ravel()) <= 1e-6
            )
            and abs(self.start.sum() - 1) < 1e-6
        )
        if not sound:
            raise McplayError("The game's outcomes are not chances that sum to 1, with rewards.")
        idle = (self.next == self.state) & (self.reward == 0)
        absorbs = np.logical_and.reduceat(idle, self.first_of_state[:-1])
        if absorbs.any():
            ends = np.append(absorbs, True)[self.next]
            object.__setattr__(self, "next", np.where(ends, END, self.next))

    @classmethod
    def explore(
        cls,
        starts: Mapping[S, float],
        n_actions: int,
        outcomes: Callable[[S, int], Iterable[tuple[float, S | None, float]]],
        observe: Callable[[S], int],
    ) -> "OutcomeTable":
        """Follow `outcomes` (chance, next state or None, reward) from `starts` to every state."""
        states = [state for state, chance in starts.items() if chance > 0]
        numbers: dict[S | None, int] = {state: number for number, state in enumerate(states)}
        numbers[None] = END
        rows: list[float] = []  # four numbers for each outcome
        for number, state in enumerate(states):  # which grows as new states turn up
            for action in range(n_actions):
                for chance, following, reward in outcomes(state, action):
                    if chance == 0:
                        continue
                    if following is not None and following not in numbers:
                        numbers[following] = len(states)
                        states.append(following)
                    rows += number * n_actions + action, chance, numbers[following], reward
            if len(rows) > 4 * MAX_OUTCOMES:
                raise McplayError(f"The game has more than {MAX_OUTCOMES:,} outcomes, the limit.")
        pair, chances, nexts, rewards = np.array(rows, dtype=np.float64).reshape(-1, 4).T.copy()
        return cls(
            n_actions,
            start=np.array([starts.get(state, 0) for state in states], dtype=np.float64),
            observed=np.array([observe(state) for state in states], dtype=np.int64),
            pair=pair.astype(np.int64),
            chance=chances,
            next=nexts.astype(np.int64),
            reward=rewards,
        ).trimmed()

    @classmethod
    def reached(cls, n_actions: int, start: np.ndarray, **outcomes: np.ndarray) -> "OutcomeTable":
        """The part of a whole game that play can reach, numbered just as `explore` would.

        `start` is by observation. `outcomes` are this class's columns in order of `pair`, with
        observations in the place of states.
        """
        first = _beginnings(outcomes["pair"] // n_actions, len(start))
        possible = outcomes["chance"] > 0
        observed = graph.forward(first, outcomes["next"], possible, np.flatnonzero(start))
        numbers = np.full(len(start) + 1, END)
        numbers[observed] = np.arange(len(observed))
        sizes = np.diff(first)[observed]
        rows = np.arange(sizes.sum()) + np.repeat(first[observed] - sizes.cumsum() + sizes, sizes)
        rows = rows[possible[rows]]
        kept = {name: column[rows] for name, column in outcomes.items()}
        left = kept["pair"] // n_actions
        kept["pair"] = kept["pair"] + (numbers[left] - left) * n_actions
        kept["next"] = numbers[kept["next"]]
        return cls(n_actions, start[observed], observed, **kept).trimmed()

    def trimmed(self) -> "OutcomeTable":
        """Without the absorbing states, to which no outcome leads any more."""
        entered = np.append(self.start > 0, True)
        entered[self.next] = True
        if entered.all():
            return self
        names = ("pair", "chance", "next", "reward", "event", "place")
        columns = {name: getattr(self, name) for name in names}
        part = self.reached(self.n_actions, self.start, **columns)
        return replace(part, observed=self.observed[part.observed])

    @property
    def n_states(self) -> int:
        return len(self.start)

    @cached_property
    def reward_range(self) -> tuple[float, float]:
        return float(self.reward.min()), float(self.reward.max())

    @property
    def observed_pair(self) -> np.ndarray:
        """(outcomes,) observation * n_actions + action."""
        return self.observed[self.state] * self.n_actions + self.pair % self.n_actions

    @cached_property
    def state(self) -> np.ndarray:
        """(outcomes,) the state that each outcome leaves."""
        return self.pair // self.n_actions

    @cached_property
    def first_outcome(self) -> np.ndarray:
        """(pairs + 1,) where each pair's outcomes begin."""
        return _beginnings(self.pair, self.n_states * self.n_actions)

    @cached_property
    def first_of_state(self) -> np.ndarray:
        """(states + 1,) where each state's outcomes begin."""
        return self.first_outcome[:: self.n_actions].copy()

    @cached_property
    def legal(self) -> np.ndarray:
        """(states, actions) whether the action can be taken there."""
        return (np.diff(self.first_outcome) > 0).reshape(self.n_states, self.n_actions)

    @cached_property
    def entries(self) -> dict[int, int]:
        """For each observation, the state in which an episode that is made to start there is."""
        observations, states = np.unique(self.observed, return_index=True)
        return dict(zip(observations.tolist(), states.tolist(), strict=True))

    @cached_property
    def heights(self) -> np.ndarray | None:
        """(states,) the most steps that can follow; None if play can come back to a state."""
        return graph.heights(self.first_of_state, self.next)

    @cached_property
    def longest(self) -> int | None:
        """The most steps that an episode can have; None if it can come back to a state."""
        return None if self.heights is None else int(self.heights.max())

    @property
    def has_cycles(self) -> bool:
        return self.longest is None

    def outcomes(self, state: int, action: int) -> range:
        pair = state * self.n_actions + action
        return range(self.first_outcome[pair], self.first_outcome[pair + 1])


def ways_to(table: OutcomeTable, used: np.ndarray, goals: Sequence[int] | np.ndarray) -> np.ndarray:
    """(states,) the first action on a shortest chain of `used` outcomes to a goal, or -1."""
    return search_back(table, used, goals)[1]


def search_back(
    table: OutcomeTable, used: np.ndarray, goals: Sequence[int] | np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The states that have a way to a goal, nearest first, and `ways_to` itself."""
    order, outcome = graph.backward(table.first_of_state, table.next, used, np.asarray(goals))
    return order, np.where(outcome < 0, -1, table.pair[outcome] % table.n_actions)


def _beginnings(numbers: np.ndarray, count: int) -> np.ndarray:
    """(count + 1,) where each number begins among the sorted `numbers`."""
    return np.append(0, np.bincount(numbers, minlength=count).cumsum())
