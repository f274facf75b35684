"""What every layout is turned into, and the log that is kept while a table is read."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from mcplay.errors import McplayError
from mcplay.mdp.game import Game
from mcplay.storage.tables.cells import Row
from mcplay.words import plural, some


class Entry(NamedTuple):
    """One thing that a table says.

    With no `action`, the `value` is about the state as a whole: the move to make, or its worth.
    """

    state: Hashable  # its number, a key as it is written, or a `Spot` in a strategy chart
    action: int | None
    value: Any  # the text as it is written; an action's value may be a float already
    where: str
    more: Sequence[
        str | float
    ] = ()  # the values of the next actions, where a state's stand together


# An array of action values is already what entries would add up to, and may have millions.
RawTable = Iterable[Entry] | np.ndarray


def for_each_action(
    game: Game, state: Hashable, values: Sequence[str | float], where: str
) -> Entry:
    """A state's values, in the order of the actions."""
    count = game.actions.size
    if len(values) != count:
        raise McplayError(
            f"there are {plural(len(values), 'value')}, "
            f"and {game.name} has {plural(count, 'action')}"
        )
    return Entry(state, 0, values[0], where, values[1:])


class ReadingLog:
    """A reader sets `where` as it goes, so that any error can name the row."""

    def __init__(self, state_values: bool = False) -> None:
        self.state_values = state_values  # whether a state's one entry is its worth, or a move
        self.where = ""
        self.recognised = False  # whether anything in the file has fitted the game
        self.flattened = False  # whether only their order says which states the entries are for
        self.played_as_chart = False  # if so, a fault is in the chart and not in the choice of game
        self._notes: dict[str, dict[str, None]] = {}

    def note(self, text: str, thing: str = "") -> None:
        """Things noted under one text are listed together."""
        self._notes.setdefault(text, {}).update({thing[:40]: None} if thing else {})

    def located(self, phrase: str) -> str:
        return f"in {self.where}, {phrase}" if self.where else phrase

    def skip(self, row: Row) -> None:
        """A title, a key or a footnote. A rule of dashes is not worth a note."""
        if any(map(str.isalnum, text := " ".join(row.filled)[:100])):
            self.note("skipped text", text)

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(
            f"{text}: {some(things, len(things))}" if things else text
            for text, things in self._notes.items()
        )
