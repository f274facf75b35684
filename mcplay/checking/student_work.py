"""All that a check needs, as plain numbers: the episodes, the table, and how it was made."""

import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from mcplay.checking.episodes import SHORTEST_LIMIT, Ending, Episodes
from mcplay.checking.own_words import Words
from mcplay.errors import McplayError, unknown
from mcplay.learning.settings import ESTIMATORS
from mcplay.mdp.game import Game

OFF_POLICY = (*ESTIMATORS, "off-policy")
RULE_NAMES = (
    *("first-visit", "every-visit", *OFF_POLICY),
    *("td0", "n-step-td", "td-lambda"),
    *("sarsa", "q-learning", "expected-sarsa", "n-step-sarsa", "sarsa-lambda"),
)
"""The correct rules, which `method` may name."""


@dataclass(frozen=True, eq=False)
class StudentWork:
    game: Game
    episodes: Episodes
    table: np.ndarray  # (observations, actions) for Q, (observations, 1) for V; NaN if not given
    legal: np.ndarray  # (observations, actions)
    gamma: float
    method: str | None = None  # the rule that the code is meant to follow
    n: int | None = None  # the steps of n-step Sarsa
    lam: float | None = None  # λ
    # The step size for 1, 2, 3...: an episode's number or an entry's count. The last goes on.
    alpha: np.ndarray | None = None
    target: np.ndarray | None = None  # (observations, actions) chances
    greedy_target: bool = False
    behavior: np.ndarray | None = None  # (observations, actions) chances
    epsilon: np.ndarray | None = None  # for the first episode, the second...; the last goes on
    n0: float | None = None  # ε is n0 / (n0 + visits to the state)
    initial: np.ndarray | None = None  # shaped as the table
    unseen_starts: int = 0
    may_be_joined: bool = False  # whether two episodes may have been recorded as one
    same_seeds: int = 0
    illegal_moves: int = 0
    notes: tuple[str, ...] = ()  # on how the table was read
    words: Words = ()

    def __post_init__(self) -> None:
        if self.method not in (None, *RULE_NAMES):
            raise unknown("method", self.method, RULE_NAMES)
        for name, sound, wanted in (
            ("gamma", 0 <= self.gamma <= 1, "from 0 to 1"),
            (
                "alpha",
                self.alpha is None or (_are_chances(self.alpha) and self.alpha.any()),
                "above 0 and at most 1",
            ),
            ("n", self.n is None or self.n >= 1, "1 or more"),
            ("lam", self.lam is None or 0 <= self.lam <= 1, "from 0 to 1"),
            ("n0", self.n0 is None or 0 < self.n0 < np.inf, "above 0"),
            ("epsilon", _are_chances(self.epsilon), "from 0 to 1"),
            ("target", _are_chances(self.target), "chances"),
            ("behavior", _are_chances(self.behavior), "chances"),
        ):
            if not sound:
                raise McplayError(f"{name} must be {wanted}.")
        if self.epsilon is not None and self.n0 is not None:
            raise McplayError("Give epsilon or n0, not both.")
        if self.target is not None and self.behavior is None:
            raise McplayError("A target needs behavior= too: the policy that played the episodes.")
        if self.greedy_target and self.behavior is None and not self.states_epsilon:
            raise McplayError("A greedy target needs behavior= or epsilon= too: how it was played.")
        if self.greedy_target and self.width == 1:
            raise McplayError("A greedy target needs Q, and this table has state values.")

    @property
    def horizon(self) -> float:
        """The most that the discounts in one return add up to."""
        return min(self.episodes.longest, 1 / max(1 - self.gamma, 1e-9))

    @property
    def game_name(self) -> str:
        """As its owner calls it. The mark tells only mcplay that the name cannot make the game."""
        return self.game.name.removesuffix(" (object)")

    @property
    def width(self) -> int:
        return self.table.shape[1]

    @property
    def letter(self) -> str:
        return "Q" if self.width > 1 else "V"

    @property
    def constant_alpha(self) -> float | None:
        return None if self.alpha is None or np.ptp(self.alpha) else float(self.alpha[0])

    @property
    def states_epsilon(self) -> bool:
        return self.epsilon is not None or self.n0 is not None

    @cached_property
    def entries(self) -> np.ndarray:
        """(steps,) each step's place in the flat table."""
        states = self.episodes.states.astype(np.int64)
        return states * self.width + self.episodes.actions if self.width > 1 else states

    @cached_property
    def visited(self) -> np.ndarray:
        return np.bincount(self.entries, minlength=self.table.size) > 0

    @cached_property
    def single(self) -> bool:
        """Whether the table was kept in single precision, whatever type it has now."""
        values = self.table[np.isfinite(self.table)]
        with np.errstate(over="ignore"):
            return bool((values.astype(np.float32) == values).all())

    @cached_property
    def has_own_time_limit(self) -> bool:
        """Whether the environment reports as an end what looks like a limit on the steps.

        Then the only episodes that end where play can go on are the longest ones.
        """
        played = self.episodes
        goes_on = np.append(self.visited.reshape(self.table.shape).any(axis=1), False)
        lengths = played.lengths[
            (played.endings == Ending.TERMINATED) & goes_on[played.last_states]
        ]
        return len(lengths) > 0 and lengths.min() == played.longest >= SHORTEST_LIMIT

    @cached_property
    def repeats(self) -> bool:
        """Whether any episode is in one state twice."""
        visits = np.sort(self.episodes.episode_of * len(self.table) + self.episodes.states)
        return bool((visits[1:] == visits[:-1]).any())

    def with_settings(self, **settings: Any) -> "StudentWork":
        """With another γ or α. What was worked out from the episodes is kept."""
        other = copy.copy(self)
        vars(other).update(settings)
        return other

    def state_name(self, state: int) -> str:
        """A state as the person's code has it."""
        value = self.game.observations.value(state)
        parts: list[object] = list(value) if isinstance(value, tuple) else [value]
        for part, labels in enumerate(self.words):
            if labels:
                parts[part] = labels[np.unravel_index(state, self.game.observations.shape)[part]]
        return str(parts[0]) if len(parts) == 1 else f"({', '.join(map(str, parts))})"

    def name_of(self, entry: int) -> str:
        """An entry as the person's code has it: `(36, left)`, or `state 36`."""
        state, action = divmod(entry, self.width)
        name = self.state_name(state)
        return f"({name}, {self.game.action_name(action)})" if self.width > 1 else f"state {name}"


def _are_chances(array: np.ndarray | None) -> bool:
    return array is None or (array.size > 0 and bool(((array >= 0) & (array <= 1 + 1e-9)).all()))
