"""How a game's states, actions and policies are written in people's tables.

`Notation` serves any game. A family with layouts or habits of its own has a subclass.
"""

from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from mcplay.errors import McplayError
from mcplay.games.grid import ARROWS
from mcplay.mdp.game import Game
from mcplay.mdp.space import TRUTH_VALUES, Space
from mcplay.storage.tables.cells import Row, is_data, parts_of, whole, words
from mcplay.storage.tables.entries import Entry, ReadingLog

_COMPASS = {"north": "up", "east": "right", "south": "down", "west": "left"}
_SYNONYMS = {"stand": "stick", "stay": "stick", "^": "up", ">": "right", "v": "down", "<": "left"}
_SYNONYMS |= _COMPASS | {arrow: name for name, arrow in ARROWS.items()}
_BESIDE_AN_ACTION = {"q", "value", "values", "val", "action", "actions", "act", "a", "s", "state"}


class TableKey(NamedTuple):
    """A state, or a state and an action."""

    state: int
    action: int | None = None
    note: str = ""  # if it took some interpreting


class Notation:
    conflict_hint = ""  # for a policy that gives one state two actions

    def __init__(self, game: Game) -> None:
        self.game, self.state_columns = game, game.state_parts

    # States

    def state_cells(self, state: int) -> Sequence[object]:
        """What stands under `state_columns`."""
        value = self.game.observations.value(state)
        return value if isinstance(value, tuple) and len(self.state_columns) > 1 else [value]

    def usual_states(self) -> np.ndarray:
        """The states that a table lists even if it has nothing to say of them."""
        return np.arange(self.game.observations.size)

    def state_shapes(self) -> list[tuple[int, ...]]:
        """The shapes of an array with one entry for each state. The first is Gymnasium's."""
        return [self.game.observations.shape, (self.game.observations.size,)]

    def padded(self, array: np.ndarray) -> np.ndarray:
        """An array at full size, where people leave off states that never arise."""
        return array

    def column_patterns(self) -> dict[str, str]:
        """For each part of a state, what the words in its column's name may be."""
        return {name: " ".join(words(name)) for name in self.state_columns}

    def key_parts(self, found: Sequence[str]) -> list[str]:
        """Of the parts that a table has columns for, those that together say the state."""
        return list(self.state_columns) if set(self.state_columns) <= set(found) else []

    def places(self, cells: dict[str, str], names: dict[str, str]) -> list[Hashable]:
        """What a row's `key_parts` stand for. Nothing, if they are simply a state in pieces."""
        return []

    def states_at(self, place: Any, log: ReadingLog) -> list[int]:
        """The states that an entry speaks for. A chart's cell may speak for several, or none."""
        return [place]

    @lru_cache(maxsize=16_384)  # noqa: B019 - a class's tables repeat the same few labels
    def key(self, text: str, with_action: bool = False) -> TableKey | None:
        """The state in `(13, 2, False)` or `36`, and any action that follows it.

        None if the text is not a whole state. A state that the game lacks is an error.
        """
        parts = parts_of(text)
        count = self._parts_in_state(parts, with_action)
        action = self.action(",".join(parts[count:])) if parts[count:] else None
        if len(parts) < count or (parts[count:] and action is None):
            return None
        key = self._known_state(*parts[:count])
        return key and TableKey(key.state, action, key.note)

    @lru_cache(maxsize=64)  # noqa: B019 - the keys of a state's actions come one after another
    def _known_state(self, *parts: str) -> TableKey | None:
        return self._state_in(list(parts))

    def fits(self, text: str, with_action: bool) -> bool:
        """Whether the text is just a state, or `with_action` just a state and an action."""
        try:
            key = self.key(text, with_action)
        except McplayError:
            return False
        return key is not None and (key.action is not None) == with_action

    def keys_hold_actions(self, entries: list[Entry]) -> bool:
        """Whether the entries' keys are as in `Q[state, action]`. `(3, 0)` alone cannot tell."""
        keys = [entry.state for entry in entries if isinstance(entry.state, str)]
        if all(self.fits(key, with_action=False) for key in keys):
            return False
        if all(self.fits(key, with_action=True) for key in keys):
            return True
        # Go by the first, so that the refusal names the odd one out.
        return self.fits(keys[0], with_action=True) and not self.fits(keys[0], with_action=False)

    def _parts_in_state(self, parts: list[str], with_action: bool) -> int:
        return len(self.game.observations.shape)

    def _state_in(self, parts: list[str]) -> TableKey | None:
        state = index_in(self.game.observations, parts)
        return None if state is None else TableKey(state)

    # Actions

    @cached_property
    def action_words(self) -> dict[str, int]:
        """The words that can mean only one action."""
        spelled = ["".join(words(name)) for name in self.game.action_names]
        names = {name: a for a, name in enumerate(spelled) if spelled.count(name) == 1}
        initials = [name[:1] for name in spelled]
        short = {n[0]: a for n, a in names.items() if n[:1].isalpha() and initials.count(n[0]) == 1}
        others = {word: names[name] for word, name in _SYNONYMS.items() if name in names}
        return others | short | names

    @property
    def action_list(self) -> str:
        """For a message: `0 stick, 1 hit`."""
        actions, names = self.game.actions, self.game.action_names
        named = ", ".join(f"{actions.text(action)} {name}" for action, name in enumerate(names))
        return named or f"{actions.value(0)} to {actions.value(actions.size - 1)}"

    @lru_cache(maxsize=4_096)  # noqa: B019
    def action(self, text: str) -> int | None:
        """The action in `hit`, `→`, `1`, `Q(s, hit)` or `action_1`, or None."""
        if text in self.game.action_names:  # `up+1` and `up-1` differ in no word
            return self.game.action_names.index(text)
        said = words(text)
        bare = [word for word in said if word not in _BESIDE_AN_ACTION]
        for name in ("".join(said), "".join(bare), said[-1] if said[:1] == ["q"] else "?"):
            if name in self.action_words:
                return self.action_words[name]
        try:
            found = index_in(self.game.actions, bare)
            return index_in(self.game.actions, parts_of(text)) if found is None else found
        except McplayError:
            return None

    def need_action(self, text: str, place: str = "") -> int:
        action = self.action(text)
        if action is None:
            within = f" in {place}" if place else ""
            a_value = place and is_data(text) and "." in text
            hint = " A table of state values holds no policy" if a_value else ""
            raise McplayError(
                f"{text[:30]!r}{within} is not one of the actions, {self.action_list}.{hint}"
            )
        return action

    def actions_in(self, labels: list[str]) -> list[int | None]:
        """For a set of labels. pandas numbers columns from 0, whatever the actions are called."""
        return list(self._actions_in(*labels))

    @lru_cache(maxsize=64)  # noqa: B019 - each state of a nested dict has the same labels
    def _actions_in(self, *labels: str) -> list[int | None]:
        points = {name[0]: name for name in _COMPASS}
        if set(points) <= set(map(str.lower, labels)):  # by itself, S is a state or the start
            labels = tuple(points.get(label.lower(), label) for label in labels)
        counted = [str(action) for action in range(self.game.actions.size)]
        if [label for label in labels if whole(label) is not None] == counted:
            return [int(label) if label.isdecimal() else self.action(label) for label in labels]
        return list(map(self.action, labels))

    # Whole tables

    def is_value(self, text: str, log: ReadingLog) -> bool:
        """Whether this could be a state's one entry: its worth if that is wanted, else a move."""
        return is_data(text) if log.state_values else self.action(text) is not None

    def read_layout(self, rows: list[Row], log: ReadingLog) -> list[Entry] | None:
        """The entries, if the rows are in a layout of the family's own, such as a chart."""
        return None

    def policy_rows(self, actions: list[int], labels: list[str]) -> Iterator[Sequence[object]]:
        """A policy as people like to see it. `labels` are the actions' names."""
        yield [*self.state_columns, "action"]
        for state in self.game.live.tolist():
            yield [*self.state_cells(state), labels[actions[state]]]

    def choices(self, entries: list[Entry], log: ReadingLog) -> Iterator[tuple[int, int]]:
        """Each state with the action that a policy's entries choose there."""
        live = set(self.game.live.tolist())
        for state, _, text, where, _ in entries:
            if isinstance(state, int) and state in live:
                log.where = where
                yield state, self.chosen(text, state, log)

    def chosen(self, text: str, state: int, log: ReadingLog) -> int:
        if not text:
            raise McplayError(f"{self.game.describe(state)} has no action")
        action = self.action(text)
        if action is None:
            action = self.need_action(text, self.game.describe(state))
        if self.game.action_names and is_data(text):
            log.note(f"read numbers as Gymnasium's actions: {self.action_list}")
        return action

    def check_indexing(self, table: np.ndarray, marked: np.ndarray) -> None:
        """Refuse a table whose `marked` states, those with entries, show a usual misnumbering."""

    def fill_values(self, q: np.ndarray, log: ReadingLog) -> None:
        """Write into a Q-table what goes without saying. It is NaN where nothing was given."""

    def fill_choices(self, actions: np.ndarray, log: ReadingLog) -> None:
        """Write into a policy what goes without saying. It is -1 where nothing was given."""


def index_in(space: Space, parts: list[str]) -> int | None:
    values = tuple(whole(TRUTH_VALUES.get(part, part)) for part in parts)
    if None in values or len(values) != len(space.shape):
        return None
    return space.index(values if space.is_tuple else values[0])
