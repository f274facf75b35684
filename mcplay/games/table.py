"""The outcome table: all that can follow each state and action. Sampler and solver share it."""

import graphlib
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np

from mcplay.errors import McplayError

END = -1
"""The state, and the observation, that follows the last step of an episode."""

MAX_OUTCOMES = 8_000_000
MAX_REWARD = 1e15

S = TypeVar("S", bound=Hashable)


@dataclass(frozen=True, eq=False)
class OutcomeTable:
    """The states that play can reach, numbered from 0, and their outcomes in order of `pair`.

    A state is all that decides what happens next; an observation is what the player sees of it.
    They differ in Blackjack alone, where a natural looks like any other soft 21.
    """

    n_actions: int
    start: np.ndarray  # (states,) the chance that an episode begins there
    observed: np.ndarray  # (states,) the observation's number
    pair: np.ndarray  # (outcomes,) state * n_actions + action
    chance: np.ndarray  # (outcomes,)
    next: np.ndarray  # (outcomes,) a state, or END
    reward: np.ndarray  # (outcomes,)

    def __post_init__(self) -> None:
        # Compiled code indexes with these numbers and checks no bounds.
        n_pairs = self.n_states * self.n_actions
        sound = (
            self.start.shape == self.observed.shape == (self.n_states,)
            and self.pair.shape == self.chance.shape == self.next.shape == self.reward.shape
            and self.pair.ndim == 1
            and 0 < n_pairs <= len(self.pair)
            and np.all(np.diff(self.pair) >= 0)
            and np.all((self.pair >= 0) & (self.pair < n_pairs))
            and np.all((self.next >= END) & (self.next < self.n_states))
            and np.all(np.abs(self.reward) <= MAX_REWARD)
            and np.all(self.chance > 0)
            and np.all(self.start >= 0)
            and np.allclose(np.bincount(self.pair, self.chance, n_pairs), 1, rtol=0, atol=1e-6)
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
