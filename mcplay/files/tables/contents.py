"""What a file says, whatever its format: values of actions, or one entry for each place."""

import itertools
import math
from collections.abc import Callable, Sequence

import numpy as np

from mcplay.errors import McplayError
from mcplay.files.tables.csv_text import lone_number
from mcplay.games.cells import Entry, ReadingLog, is_data
from mcplay.games.game import Game
from mcplay.games.notation import Key
from mcplay.words import plural

_MOST_AXES = 4  # in a state whose other orders are tried


class Contents:
    """`entries` are a policy's choices or, if the caller asks for them, `state_values`."""

    def __init__(self, game: Game, state_values: bool = False) -> None:
        self.game, self.state_values, self.log = game, state_values, ReadingLog()
        self.q = np.full(game.shape, np.nan)  # NaN where nothing is given
        self.entries: list[Entry] = []
        self.flattened = False  # whether only their order says which states the entries are for
        self._first_given: dict[int, str] = {}

    def is_entry(self, text: str) -> bool:
        return is_data(text) if self.state_values else self.game.notation.action(text) is not None

    def key(self, text: str, with_action: bool = False) -> Key:
        game = self.game
        key = game.notation.key(text, with_action)
        if key is None or (key.action is not None) != with_action:
            what = "a state and an action" if with_action and key else "a state"
            raise McplayError(f"{text[:60]!r} is not {what} of {game.name}. {game.state_hint}")
        self.log.recognised = True
        if key.note:
            self.log.note(key.note)
        return key

    def add_values(self, state: int, values: Sequence[float]) -> None:
        """A value for each action, in order. NaN is no value."""
        count = self.game.actions.size
        if len(values) != count:
            raise McplayError(
                f"there are {plural(len(values), 'value')}, "
                f"and {self.game.name} has {plural(count, 'action')}"
            )
        if state in self._first_given:
            for action, value in enumerate(values):
                self.add_value(state, action, value)
        else:
            self.q[state], self._first_given[state] = values, self.log.where

    def add_value(self, state: int, action: int, value: float) -> None:
        before, where = self.q[state, action], self._first_given.setdefault(state, self.log.where)
        if math.isnan(before):
            self.q[state, action] = value
        elif before != value and not math.isnan(value):
            raise McplayError(f"{self.game.describe(state)} has other values in {where}")

    def add_singles(
        self, singles: list[Entry], read_number: Callable[[str], float] = lone_number
    ) -> None:
        """Entries whose places are keys as text: all states, or all states with an action."""
        keys = [str(single.place) for single in singles]
        by_pair = self._all_fit(keys[:1], with_action=True) and not self._all_fit(keys, False)
        if by_pair and not self._all_fit(keys, with_action=True):
            by_pair = not self._all_fit(keys[:1], with_action=False)  # to name the odd one out
        for key, (_, text, where) in zip(keys, singles, strict=True):
            self.log.where = where
            state, action, _ = self.key(key, by_pair)
            if action is None:
                self.entries.append(Entry(state, text, where))
            else:
                self.add_value(state, action, read_number(text))

    def _all_fit(self, texts: list[str], with_action: bool) -> bool:
        keys = (self.game.notation.key(text, with_action) for text in texts)
        try:
            return all(key and (key.action is not None) == with_action for key in keys)
        except McplayError:
            return False

    def add_array(self, array: np.ndarray) -> None:
        """A table that is indexed by position."""
        game, (states, actions) = self.game, self.game.shape
        array = game.notation.padded(array)
        by_state = game.notation.state_shapes()
        by_pair = [s + a for s in by_state for a in (game.actions.shape, (actions,))]
        numeric = array.dtype.kind != "U"
        if numeric and array.shape not in by_pair + by_state and array.shape == (actions, states):
            self.log.note("read its rows as actions and its columns as states")
            array = array.T
        self.log.recognised = array.ndim > 1 and array.shape[-2:] == by_pair[0][-2:]
        self.flattened = array.shape[:1] == (states,)
        if numeric and array.shape in by_pair:
            with np.errstate(over="ignore"):
                self.q = array.astype(np.float64).reshape(game.shape)
        elif array.shape in [*by_state, (states, 1)]:
            cells = (array + 0 if array.dtype.kind == "b" else array).ravel().tolist()
            self.entries = [Entry(state, str(cell).strip(), "") for state, cell in enumerate(cells)]
        else:
            raise McplayError(
                f"its array has shape {array.shape}. A table for {game.name} is indexed by "
                f"Gymnasium's observation, and has shape {by_pair[0]} for values or {by_state[0]} "
                "for actions"
            )
        self.log.recognised = True

    def check_indexing(self) -> None:
        """Refuse entries that lie at states which never arise, and would fit if numbered anew."""
        game, table = self.game, self.q
        live = np.zeros(len(table), bool)
        live[game.live] = True
        if self.entries:
            texts = {entry.place: entry.text for entry in self.entries}
            if live.all() or not all(state in texts for state in range(len(table))):
                return
            table = np.array([[texts[state]] for state in range(len(table))])
        # What the last impossible state holds is what the table was filled with.
        filler = table[np.flatnonzero(~live)[-1]] if not live.all() else table
        marked = ((table != filler) & (table == table)).any(axis=1)
        astray, shape = (marked & ~live).sum(), game.observations.shape
        if not astray:
            return
        if self.flattened and 4 * astray > marked.sum() >= 20 and len(shape) <= _MOST_AXES:
            for axes in itertools.permutations(range(len(shape))):
                if 4 * (marked & ~live.reshape(shape).transpose(axes).ravel()).sum() < astray:
                    raise McplayError(
                        "its numbers lie at states that cannot arise, as if it were flattened in "
                        "another order. Write each state beside its numbers, or keep the array's "
                        f"shape {shape}"
                    )
        game.notation.check_indexing(table, marked)
