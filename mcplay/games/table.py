"""The outcome table: all that can follow each state and action. Sampler and solver share it."""

import graphlib
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from enum import IntFlag
from functools import cached_property
from typing import TypeVar

import numpy as np

from mcplay.errors import McplayError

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
            and np.all(np.diff(self.pair) >= 0)
            and np.all((self.pair >= 0) & (self.pair < n_pairs))
            and np.all((self.next >= END) & (self.next < self.n_states))
            and np.all(np.abs(self.reward) <= MAX_REWARD)
            and np.all(self.chance > 0)
            and np.all(self.start >= 0)
            and self.legal.any(axis=1).all()
            and np.allclose(np.bincount(self.pair, self.chance)[self.pair], 1, rtol=0, atol=1e-6)
            and abs(self.start.sum() - 1) < 1e-6
        )
        if not sound:
            raise McplayError("The game's outcomes are not chances that sum to 1, with rewards.")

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
        rows = []
        for number, state in enumerate(states):  # which grows as new states turn up
            for action in range(n_actions):
                for chance, following, reward in outcomes(state, action):
                    if chance == 0:
                        continue
                    if following is not None and following not in numbers:
                        numbers[following] = len(states)
                        states.append(following)
                    rows.append((number * n_actions + action, chance, numbers[following], reward))
            if len(rows) > MAX_OUTCOMES:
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
        )

    @classmethod
    def reached(cls, n_actions: int, start: np.ndarray, **outcomes: np.ndarray) -> "OutcomeTable":
        """The part of a whole game that play can reach, numbered just as `explore` would.

        `start` is by observation. `outcomes` are this class's columns in order of `pair`, with
        observations in the place of states.
        """
        outcomes = {name: column[outcomes["chance"] > 0] for name, column in outcomes.items()}
        first = np.searchsorted(outcomes["pair"], np.arange(len(start) + 1) * n_actions)
        bounds, following = first.tolist(), outcomes["next"].tolist()
        order = np.flatnonzero(start).tolist()
        seen = {END, *order}
        for observation in order:  # which grows as new states turn up
            for there in following[bounds[observation] : bounds[observation + 1]]:
                if there not in seen:
                    seen.add(there)
                    order.append(there)
        observed = np.array(order)
        numbers = np.full(len(start) + 1, END)
        numbers[observed] = np.arange(len(observed))
        sizes = np.diff(first)[observed]
        rows = np.arange(sizes.sum()) + np.repeat(first[observed] - sizes.cumsum() + sizes, sizes)
        kept = {name: column[rows] for name, column in outcomes.items()}
        kept["pair"] = numbers[kept["pair"] // n_actions] * n_actions + kept["pair"] % n_actions
        kept["next"] = numbers[kept["next"]]
        return cls(n_actions, start[observed], observed, **kept)

    @property
    def n_states(self) -> int:
        return len(self.start)

    @cached_property
    def state(self) -> np.ndarray:
        """(outcomes,) the state that each outcome leaves."""
        return self.pair // self.n_actions

    @cached_property
    def first_outcome(self) -> np.ndarray:
        """(pairs + 1,) where each pair's outcomes begin."""
        return np.searchsorted(self.pair, np.arange(self.n_states * self.n_actions + 1))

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
    def longest(self) -> int | None:
        """The most steps that an episode can have; None if it can come back to a state."""
        order: graphlib.TopologicalSorter[int] = graphlib.TopologicalSorter()
        for state, following in zip(self.state.tolist(), self.next.tolist(), strict=True):
            order.add(state, following)
        try:
            order.prepare()
        except graphlib.CycleError:
            return None
        steps = -1  # the first round holds END alone
        while order.is_active():
            order.done(*order.get_ready())
            steps += 1
        return steps

    @property
    def has_cycles(self) -> bool:
        return self.longest is None

    def outcomes(self, state: int, action: int) -> range:
        pair = state * self.n_actions + action
        return range(self.first_outcome[pair], self.first_outcome[pair + 1])


def ways_to(table: OutcomeTable, used: np.ndarray, goals: list[int]) -> np.ndarray:
    """(states,) the first action on a shortest chain of `used` outcomes to a goal, or -1."""
    arrivals = defaultdict(list)
    for pair, following in zip(table.pair[used].tolist(), table.next[used].tolist(), strict=True):
        arrivals[following].append(divmod(pair, table.n_actions))
    way = [-1] * table.n_states
    reached = list(goals)
    for goal in reached:
        for state, action in arrivals.pop(goal, ()):
            if way[state] < 0:
                way[state] = action
                reached.append(state)
    return np.array(way)
