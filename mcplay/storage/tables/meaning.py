"""What a table's entries mean: which states they are for, what conflicts, what may be filled in."""

import itertools
import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from mcplay.errors import McplayError
from mcplay.mdp import policy
from mcplay.mdp.game import Game
from mcplay.solver.evaluation import reachable
from mcplay.storage.tables.cells import number_reader
from mcplay.storage.tables.entries import Entry, RawTable, ReadingLog
from mcplay.storage.tables.notation import Notation
from mcplay.words import some

LARGEST = 1e99  # a save holds values below 1e100
_MOST_AXES = 4  # in a state whose other orders are tried


@dataclass(frozen=True, eq=False)
class ImportedTable:
    """A table with its gaps filled. A choice is 1 for the action taken and 0 for the others."""

    game: Game
    q: np.ndarray  # (observations, actions), and -inf where an action is not allowed
    given: np.ndarray  # (observations, actions) whether the file itself had the entry
    notes: tuple[str, ...]  # all that was filled in, skipped or interpreted

    @property
    def policy(self) -> np.ndarray:
        return policy.from_table(self.game, self.q)


@dataclass(frozen=True, eq=False)
class GivenNumbers:
    """A table's numbers as they stand."""

    game: Game
    values: np.ndarray  # (observations, actions) for Q or (observations,) for V; NaN if not given
    notes: tuple[str, ...]

    @property
    def given(self) -> np.ndarray:
        return ~np.isnan(self.values)


def playable_table(notation: Notation, log: ReadingLog, table: RawTable) -> ImportedTable:
    game = notation.game
    q, moves = _gathered(notation, log, table)
    q, given = _policy(notation, log, moves) if moves else _action_values(notation, log, q)
    return ImportedTable(game, np.where(game.legal, q, -np.inf), given, log.notes)


def given_numbers(notation: Notation, log: ReadingLog, table: RawTable) -> GivenNumbers:
    q, by_state = _gathered(notation, log, table)
    values = _numbers(notation, log, by_state, 1).ravel() if by_state else q
    return GivenNumbers(notation.game, values, log.notes)


def _gathered(
    notation: Notation, log: ReadingLog, table: RawTable
) -> tuple[np.ndarray, list[Entry]]:
    """Action values, with NaN where none is given, or else the entries that have no action."""
    game = notation.game
    if isinstance(table, np.ndarray):
        q, by_state = table, []
    else:
        entries = _with_keys_read(notation, log, table)
        by_pair = [entry for entry in entries if entry.action is not None]
        by_state = [entry for entry in entries if entry.action is None]
        q = _numbers(notation, log, by_pair, game.actions.size)
    log.where = ""
    if by_state and not np.isnan(q).all():
        raise McplayError("it gives some states an action and others values")
    _check_indexing(notation, log, _as_column(game, by_state) if by_state else q)
    if not by_state and np.isnan(q[game.live]).all():
        raise McplayError(f"it has no values for any state that arises in {game.name}")
    return q, by_state


def _with_keys_read(notation: Notation, log: ReadingLog, table: Iterable[Entry]) -> list[Entry]:
    """What the key of an entry with no action holds depends on the others, so those wait."""
    entries = [e if e.action is None else _key_read(notation, log, e, False) for e in table]
    with_action = notation.keys_hold_actions(entries)
    return [_key_read(notation, log, e, with_action) if e.action is None else e for e in entries]


def _key_read(notation: Notation, log: ReadingLog, entry: Entry, with_action: bool) -> Entry:
    if not isinstance(entry.state, str):
        return entry
    log.where, game = entry.where, notation.game
    key = notation.key(entry.state, with_action)
    if key is None or (key.action is not None) != with_action:
        what = "a state and an action" if with_action and key else "a state"
        raise McplayError(f"{entry.state[:60]!r} is not {what} of {game.name}. {game.state_hint}")
    log.recognised = True
    if key.note:
        log.note(key.note)
    action = key.action if with_action else entry.action
    return Entry(key.state, action, entry.value, entry.where, entry.more)


def _numbers(notation: Notation, log: ReadingLog, entries: list[Entry], width: int) -> np.ndarray:
    """(observations, width) the entries' values. One may be given twice, but must be the same."""
    game, written = notation.game, [(entry.value, *entry.more) for entry in entries]
    read_number = number_reader(itertools.chain.from_iterable(written))
    values = np.full((game.observations.size, width), np.nan)
    cells: Any = values.reshape(-1).data  # which is several times quicker to index than the array
    first_given: dict[int, str] = {}
    for (place, action, _, where, _), texts in zip(entries, written, strict=True):
        log.where = where
        for state in notation.states_at(place, log):
            earlier = first_given.setdefault(state, where)
            for cell, value in enumerate(map(read_number, texts), state * width + (action or 0)):
                if math.isnan(cells[cell]):
                    cells[cell] = value
                elif cells[cell] != value and not math.isnan(value):
                    raise McplayError(f"{game.describe(state)} has other values in {earlier}")
    return values


def _as_column(game: Game, entries: list[Entry]) -> np.ndarray | None:
    """(observations, 1) what is written for each state, if every one is there."""
    written, states = {entry.state: entry.value for entry in entries}, range(game.observations.size)
    if not all(state in written for state in states):
        return None
    return np.array([[written[state]] for state in states])


def _check_indexing(notation: Notation, log: ReadingLog, table: np.ndarray | None) -> None:
    """Refuse entries that lie at states which never arise, and would fit if numbered anew."""
    game = notation.game
    live = np.zeros(game.observations.size, bool)
    live[game.live] = True
    if table is None or live.all():
        return
    # What the last impossible state holds is what the table was filled with.
    filler = table[np.flatnonzero(~live)[-1]]
    marked = ((table != filler) & (table == table)).any(axis=1)
    astray, shape = (marked & ~live).sum(), game.observations.shape
    if not astray:
        return
    if log.flattened and 4 * astray > marked.sum() >= 20 and len(shape) <= _MOST_AXES:
        for axes in itertools.permutations(range(len(shape))):
            if 4 * (marked & ~live.reshape(shape).transpose(axes).ravel()).sum() < astray:
                raise McplayError(
                    "its numbers lie at states that cannot arise, as if it were flattened in "
                    "another order. Write each state beside its numbers, or keep the array's "
                    f"shape {shape}"
                )
    notation.check_indexing(table, marked)


def _describe(game: Game, states: np.ndarray) -> str:
    return some(map(game.describe, states.tolist()), len(states))


def _first(game: Game, states: np.ndarray) -> str:
    return game.action_name(0) if game.legal[states, 0].all() else "the first action allowed"


def _action_values(
    notation: Notation, log: ReadingLog, values: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    game, live = notation.game, notation.game.live
    q = np.where(game.legal, values, np.nan)
    given = ~np.isnan(q)
    if (masked := np.isneginf(q)).any():
        q[masked] = -LARGEST
        log.note(f"read -inf as {-LARGEST:g}")
    if len(huge := np.flatnonzero((np.abs(q) > LARGEST).any(axis=1))):
        raise McplayError(f"a value is infinite or beyond {LARGEST:g} in {_describe(game, huge)}")
    notation.fill_values(q, log)

    lacking = np.isnan(q)
    absent = np.asarray(lacking.all(axis=1))
    if len(states := live[absent[live]]):
        filled = (
            f"filled {len(states):,} of {len(live):,} states with 0 (so {_first(game, states)})"
        )
        log.note(f"{filled}: {_describe(game, states)}")
    if len(states := live[((lacking & game.legal).any(axis=1) & ~absent)[live]]):
        log.note(f"ranked missing actions below those given: {_describe(game, states)}")
    # 0 is what a defaultdict would hold, and serves wherever it is below the given values.
    lowest = np.where(lacking, np.inf, q).min(axis=1, keepdims=True)
    below = np.maximum(2 * np.minimum(lowest, 0) - 1, -LARGEST)
    beats_0 = absent[:, None] | ((lowest >= 0) & (q > 0).any(axis=1, keepdims=True))
    q = np.where(lacking, np.where(beats_0, 0, below), q)

    allowed = np.where(game.legal, q, np.nan)[live]
    best = np.nanmax(allowed, axis=1)
    if policy.is_policy(game, q):
        if (best % 1).any():
            log.note("its rows sum to 1, so they are chances. An agent takes the likeliest action")
    elif game.actions.size > 1 and (best == np.nanmin(allowed, axis=1)).all():
        log.note("every state is a tie, so nothing was learned, and the lowest action is taken")
    return q, given


def _policy(
    notation: Notation, log: ReadingLog, moves: list[Entry]
) -> tuple[np.ndarray, np.ndarray]:
    game = notation.game
    chosen: dict[int, tuple[int, str]] = {}
    for state, action in notation.choices(moves, log):
        before, where = chosen.setdefault(state, (action, log.where))
        if before != action:
            other = "in another column" if where == log.where else f"in {where}"
            raise McplayError(
                f"{game.describe(state)} is {game.action_name(action)} here, but "
                f"{game.action_name(before)} {other}{notation.conflict_hint}"
            )
    log.where = ""
    actions = np.full(game.observations.size, -1)
    actions[list(chosen)] = [action for action, _ in chosen.values()]
    given = np.broadcast_to((actions >= 0)[:, None], game.shape)
    notation.fill_choices(actions, log)

    # A state with no action, or one that is not allowed, matters only if play gets there.
    chances = policy.deterministic(actions, game.actions.size) * game.legal
    needed = missing = game.live[~chances[game.live].any(axis=1)]
    if len(missing) and game.table:
        by_state = chances[game.table.observed]
        first = game.table.start[:, None] * np.where(by_state.any(1, keepdims=True), by_state, 1)
        met = game.table.observed[reachable(game.table, by_state, first)]
        needed = np.intersect1d(missing, met)
    if len(forbidden := needed[actions[needed] >= 0]):
        raise McplayError(f"its action is not allowed in {_describe(game, forbidden)}")
    if len(needed):
        raise McplayError(f"it has no action for {_describe(game, needed)}")
    if len(missing):
        filled = f"filled states that the policy never reaches with {_first(game, missing)}"
        log.note(f"{filled}: {_describe(game, missing)}")
    return chances, given
