"""What the rest of mcplay knows about a game."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from mcplay.errors import McplayError
from mcplay.games.space import Space
from mcplay.games.table import OutcomeTable

if TYPE_CHECKING:
    import gymnasium

    from mcplay.games.blackjack import Rules

MAX_PAIRS = 2_000_000
"""The most observations × actions. A run holds about 50 bytes for each."""

ARROWS = {"up": "↑", "right": "→", "down": "↓", "left": "←"}


def check_size(name: str, observations: Space, actions: Space) -> None:
    pairs = observations.size * actions.size
    if pairs > MAX_PAIRS:
        raise McplayError(
            f"{name} has {pairs:,} state-action pairs and the limit is {MAX_PAIRS:,}. "
            "Group its states with an observation wrapper."
        )


@dataclass(frozen=True, eq=False, repr=False)
class Game:
    """A game with an outcome table, or else an environment that has to be stepped."""

    name: str
    observations: Space
    actions: Space
    table: OutcomeTable | None = None
    time_limit: int | None = None
    action_names: tuple[str, ...] = ()
    board: tuple[str, ...] = ()  # rows of S (start), G (goal), C (cliff), H (hole) and F (free)
    rules: "Rules | None" = None  # Blackjack's
    make_env: "Callable[[], gymnasium.Env] | None" = None
    why_no_table: str = ""

    def __post_init__(self) -> None:
        check_size(self.name, self.observations, self.actions)

    def __repr__(self) -> str:
        return f"Game({self.name!r})"

    @property
    def shape(self) -> tuple[int, int]:
        """The shape of a flat Q-table: (observations, actions)."""
        return self.observations.size, self.actions.size

    @cached_property
    def live(self) -> np.ndarray:
        """The observations in which a player can have to choose."""
        if self.table is None:
            return np.arange(self.observations.size)
        return np.unique(self.table.observed)

    def require_table(self, purpose: str, instead: str = "") -> OutcomeTable:
        if self.table is None:
            raise McplayError(
                f"{purpose} needs an outcome table, and {self.name} has none: "
                f"{self.why_no_table}. {instead}".rstrip()
            )
        return self.table

    @property
    def state_hint(self) -> str:
        """For a message about a state that cannot be read."""
        if self.rules is not None:
            return "Write it as 13,2,1: the total, the dealer's card (ace = 1), and 1 if soft or 0."
        return f"Write it as {self.observations.text(self.live[len(self.live) // 2])}."

    def state(self, given: Any) -> int:
        """The number of an observation that someone gives, as a value or as text."""
        space = self.observations
        try:
            return space.parse(given) if isinstance(given, str) else space.index(given)
        except McplayError as error:
            raise McplayError(f"{error} {self.state_hint}") from None

    def action_name(self, action: int) -> str:
        return self.action_names[action] if self.action_names else self.actions.text(action)

    def describe(self, observation: int) -> str:
        """An observation in words: `soft 18 v A`, `row 3, column 0`, `state 328`."""
        if self.rules is not None:
            total, dealer, soft = np.unravel_index(observation, self.observations.shape)
            return f"{'soft' if soft else 'hard'} {total} v {'A' if dealer == 1 else dealer}"
        if self.board:
            return "row {}, column {}".format(*divmod(observation, len(self.board[0])))
        return f"state {self.observations.text(observation)}"
