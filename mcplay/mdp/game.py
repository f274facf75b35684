"""What the rest of mcplay knows about a game.

`Game` is the plain family, whose states are just numbers. Every other family is a subclass that
says what is particular to it, so that no other code has to ask which game it has.
"""

import string
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from mcplay.errors import McplayError
from mcplay.mdp.episode import Playthrough, Replay, Step
from mcplay.mdp.outcomes import Event, OutcomeTable
from mcplay.mdp.panels import Chart, Panel, Slices, by_parts
from mcplay.mdp.recipe import Recipe
from mcplay.mdp.space import Space
from mcplay.words import number

if TYPE_CHECKING:
    import gymnasium

MAX_PAIRS = 2_000_000
"""The most observations × actions. A run holds about 50 bytes for each."""

_NUMERALS = string.digits + string.ascii_lowercase


@dataclass(frozen=True, eq=False, repr=False)
class Game:
    """A game with an outcome table, or else an environment that has to be stepped."""

    name: str
    observations: Space
    actions: Space
    table: OutcomeTable | None = None
    time_limit: int | None = None
    action_names: tuple[str, ...] = ()
    make_env: "Callable[[], gymnasium.Env] | None" = None
    why_no_table: str = ""
    recipe: Recipe | None = None  # None for an environment object

    family: ClassVar[str] = "plain"
    episode_noun: ClassVar[str] = "episode"
    state_parts: ClassVar[tuple[str, ...]] = ("state",)  # their names, as columns of a table
    usual_rounds: ClassVar[int] = 1  # in a match
    opponent_waits: ClassVar[bool] = False  # until the person has finished, to give nothing away
    usual_prediction: ClassVar[dict[str, Any]] = {
        "policy": "optimal",
        "behavior_epsilon": 0.2,
        "gamma": 0.9,
        "exploring_starts": True,
    }

    def __post_init__(self) -> None:
        pairs = self.observations.size * self.actions.size
        if pairs > MAX_PAIRS:
            raise McplayError(
                f"{self.name} has {pairs:,} state-action pairs and the limit is {MAX_PAIRS:,}. "
                "Group its states with an observation wrapper."
            )

    def __repr__(self) -> str:
        return f"Game({self.name!r})"

    @classmethod
    def made_from(cls, game: "Game", **more: Any) -> Self:
        """`game` as one of this family. `more` has the family's own fields, and any that change."""
        return cls(**{field.name: getattr(game, field.name) for field in fields(Game)} | more)

    @property
    def shape(self) -> tuple[int, int]:
        """The shape of a flat Q-table: (observations, actions)."""
        return self.observations.size, self.actions.size

    @property
    def spaces(self) -> tuple[Space, Space]:
        """An agent for one game can play any other that has the same."""
        return self.observations, self.actions

    @cached_property
    def live(self) -> np.ndarray:
        """The observations in which a player can have to choose."""
        if self.table is None:
            return np.arange(self.observations.size)
        return np.unique(self.table.observed)

    @cached_property
    def legal(self) -> np.ndarray:
        """(observations, actions) what a player may choose. Anything, where play never is."""
        legal = np.ones(self.shape, dtype=bool)
        if self.table is not None:
            legal[self.table.observed] = self.table.legal
        return legal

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
        return f"state {self.observations.text(observation)}"

    def place_of(self, observation: int, in_full: bool = False) -> str:
        """For a sentence: its square and, `in_full`, the rest. Off a board, as `describe`."""
        panels = self.panels
        if not isinstance(panels, Slices) or not panels[0].tiles:
            return self.describe(observation)
        index, square = map(int, panels.locate(observation))
        place = "row {}, column {}".format(*divmod(square, len(panels[index].columns)))
        return f"{place} ({panels[index].title})" if in_full else place

    def symbol(self, action: int) -> str:
        """An action in one character, for a cell of a panel."""
        return self._symbols[action % len(self._symbols)]

    @cached_property
    def _symbols(self) -> str:
        """The actions' initials if those tell them apart, and else their numbers, then letters."""
        named = range(min(self.actions.size, len(_NUMERALS) + 1))
        initials = "".join(self.action_name(action)[0].upper()[0] for action in named)
        return initials if len(set(initials)) == self.actions.size else _NUMERALS

    @cached_property
    def panels(self) -> Sequence[Panel]:
        """The observations laid out for the eye. Without any, they are shown as a list."""
        return by_parts(self.observations)

    def chart(self, actions: Sequence[int]) -> Chart | None:
        """A policy in the layout that the game's players know, if they have one."""
        return None

    def house_edge(self, value: float) -> str:
        """A policy's value as a gambler would put it, in a game that is played for a stake."""
        return ""

    def reason(self, state: int, chosen: int, best: int, q: np.ndarray) -> str:
        """Why `best` is the move to make, in a player's words. `q` is each action's worth."""
        return ""

    def paths(self, actions: np.ndarray) -> list[list[int]]:
        """The squares of a board that `actions` lead through from each start, if no move slips."""
        return []

    def has_event(self, event: Event) -> bool:
        return self.table is not None and bool((self.table.event & event).any())

    @property
    def policy_names(self) -> list[str]:
        """The policies that `named_actions` knows."""
        return ["always-" + name.replace(" ", "-") for name in self.action_names]

    def named_actions(self, name: str) -> np.ndarray | None:
        """(observations,) the actions of the policy of that name, if there is one."""
        for action, action_name in enumerate(self.action_names):
            if name == "always-" + action_name.replace(" ", "-"):
                return np.where(self.legal[:, action], action, self.legal.argmax(axis=1))
        return None

    def rule_book(self, value_of: Callable[[str], float | None]) -> list[tuple[str, str]]:
        """Headings and their paragraphs. `value_of` gives a named policy's exact value."""
        limit = [("Time", f"It stops after {self.time_limit:,} steps.")] if self.time_limit else []
        return [*limit, ("Best", f"Optimal play scores {number(value_of('optimal'))} on average.")]

    def play(self, luck: int, start: int | None = None) -> Playthrough:
        """A new episode for a person or an opponent, from the observation `start` if given."""
        return Playthrough(self.require_table("Playing"), luck, start)

    def replay(self, moves: Sequence[Step], luck: int) -> Playthrough:
        """A new episode in which taking the actions of `moves` has just their results."""
        return Replay(self.require_table("Showing an episode"), moves)
